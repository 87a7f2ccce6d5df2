package format

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
)

func propertiesAssignment(lines []string) statement {
	var s statement
	var joined strings.Builder
	for {
		line := strings.TrimLeftFunc(lines[s.extra], isJavaSpace)
		backslashes := len(line) - len(strings.TrimRight(line, `\`))
		joined.WriteString(line[:len(line)-backslashes%2])
		s.open = backslashes%2 == 1
		if !s.open || s.extra+1 == len(lines) {
			break
		}
		s.extra++
	}

	line := joined.String()
	end := 0
	for end < len(line) && !strings.ContainsRune("=: \t\f", rune(line[end])) {
		if line[end] == '\\' {
			end++
		}
		end++
	}
	end = min(end, len(line))
	s.source = strings.TrimLeftFunc(line[end:], isJavaSpace)
	if s.source != "" && (s.source[0] == '=' || s.source[0] == ':') {
		s.source = strings.TrimLeftFunc(s.source[1:], isJavaSpace)
	}

	var nameOK, valueOK bool
	s.name, nameOK = unescapeProperties(line[:end])
	s.value, valueOK = unescapeProperties(s.source)
	if !nameOK || !valueOK {
		s.kind, s.problem = unreadable, `has a \u without four hex digits; write \\u for a plain one`
	} else if s.name == "" {
		s.kind, s.problem = unreadable, notAnOption
	}
	return s
}

func unescapeProperties(s string) (string, bool) {
	if !strings.Contains(s, `\`) {
		return s, true
	}
	var out strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] != '\\' || i+1 == len(s) {
			out.WriteByte(s[i])
			continue
		}
		// A character beyond 16 bits is two escapes, so a run of them is decoded together.
		var units []uint16
		for ; strings.HasPrefix(s[i:], `\u`); i += len(`\u0000`) {
			unit, err := strconv.ParseUint(s[i+2:min(i+6, len(s))], 16, 16)
			if err != nil || i+6 > len(s) {
				return "", false
			}
			units = append(units, uint16(unit))
		}
		if units != nil {
			out.WriteString(string(utf16.Decode(units)))
			i--
			continue
		}
		i++
		control := strings.IndexByte("tnrf", s[i])
		if control >= 0 {
			out.WriteByte("\t\n\r\f"[control])
		} else {
			out.WriteByte(s[i])
		}
	}
	return out.String(), true
}

// escapeProperties writes only ASCII, so that it does not matter whether the program loads the file
// as Latin-1 or as UTF-8. It puts a backslash before each character of special.
func escapeProperties(s, special string) string {
	var out strings.Builder
	for i, r := range s {
		switch control := strings.IndexRune("\t\n\r\f", r); {
		case control >= 0:
			out.WriteString(`\` + "tnrf"[control:control+1])
		case r == '\\' || r == ' ' && i == 0 || strings.ContainsRune(special, r):
			out.WriteString(`\` + string(r))
		case r < ' ' || r > '~':
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\u%04X`, unit)
			}
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func escapePropertiesKey(key string) string { return escapeProperties(key, "=: #!") }

func encodeProperties(_ Key, v Value) (string, error) {
	return escapeProperties(v.Text.String(), ""), nil
}
