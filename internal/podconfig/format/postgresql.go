package format

import (
	"regexp"
	"strconv"
	"strings"
)

const postgresName = `[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)?`

var (
	postgresLine = regexp.MustCompile(
		`^\s*(` + postgresName + `)(?:\s*=\s*|\s+)('(?:[^'\\]|\\.|'')*'|[^\s'#=]+)(?:(\s*#.*)|\s*)$`)
	postgresEscape  = regexp.MustCompile(`''|\\[0-7]{1,3}|\\.`)
	postgresEscaper = strings.NewReplacer(`'`, `''`, `\`, `\\`, "\n", `\n`, "\r", `\r`)
)

func postgresAssignment(lines []string) statement {
	match := postgresLine.FindStringSubmatch(lines[0])
	if match == nil {
		return unreadableLine(notAnOption)
	}
	s := statement{name: match[1], source: match[2], value: match[2], comment: match[3]}
	if s.source[0] == '\'' {
		s.value = postgresEscape.ReplaceAllStringFunc(s.source[1:len(s.source)-1], unescapePostgres)
	}
	return s
}

func unescapePostgres(escape string) string {
	octal, err := strconv.ParseUint(escape[1:], 8, 16)
	if err == nil {
		return string([]byte{byte(octal & 0xff)})
	}
	control := strings.IndexByte("bfnrt", escape[1])
	if control >= 0 {
		return "\b\f\n\r\t"[control : control+1]
	}
	return escape[1:]
}

func encodePostgres(_ Key, v Value) (string, error) {
	value := v.Text.String()
	switch {
	case v.Kind != String:
		return value, nil
	case strings.Contains(value, "\x00"):
		return "", errNUL
	}
	return "'" + postgresEscaper.Replace(value) + "'", nil
}
