package format

import (
	"errors"
	"regexp"
	"strings"
)

const libvirtName = `[A-Za-z]\w*`

var (
	libvirtStart  = regexp.MustCompile(`^\s*(` + libvirtName + `)\s*=\s*`)
	libvirtScalar = regexp.MustCompile(`^(?:"""((?s).*?)"""|"([^"\n]*)"|'([^'\n]*)'|([-+]?[0-9]+))`)
	libvirtEnd    = regexp.MustCompile(`^(?:(\s*#.*)|\s*;?\s*)$`)
)

// libvirtScanner reads a value, which may go on over several lines.
type libvirtScanner struct {
	lines []string
	// rest is what is left of lines[index].
	index int
	rest  string
}

func libvirtAssignment(lines []string) statement {
	start := libvirtStart.FindStringSubmatch(lines[0])
	if start == nil {
		return unreadableLine(notAnOption)
	}
	scanner := libvirtScanner{lines: lines, rest: lines[0][len(start[0]):]}
	v, ok := scanner.value()
	end := libvirtEnd.FindStringSubmatch(scanner.rest)
	if !ok || end == nil {
		const problem = "does not give one number, quoted text or list; mend it"
		return statement{kind: unreadable, extra: scanner.index, problem: problem}
	}
	value, _ := spellLibvirt(v) // what was read can be written
	return statement{name: start[1], source: value, value: value, comment: end[1], extra: scanner.index}
}

func (s *libvirtScanner) value() (Value, bool) {
	if !s.accept("[") {
		return s.scalar()
	}
	list := Value{Kind: List}
	for s.skipSpace(); !s.accept("]"); s.skipSpace() {
		item, ok := s.scalar()
		s.skipSpace()
		if !ok || len(list.Items) == MaxStatements || !s.accept(",") && !strings.HasPrefix(s.rest, "]") {
			return Value{}, false
		}
		list.Items = append(list.Items, item)
	}
	return list, true
}

func (s *libvirtScanner) scalar() (Value, bool) {
	if strings.HasPrefix(s.rest, `"""`) && !strings.Contains(s.rest[len(`"""`):], `"""`) {
		first := s.index
		for closed := false; !closed && s.index+1 < len(s.lines); {
			s.index++
			closed = strings.Contains(s.lines[s.index], `"""`)
		}
		s.rest += "\n" + strings.Join(s.lines[first+1:s.index+1], "\n")
	}
	match := libvirtScalar.FindStringSubmatch(s.rest)
	if match == nil {
		return Value{}, false
	}
	s.rest = s.rest[len(match[0]):]
	if match[4] != "" {
		return Value{Kind: Number, Text: Literal(match[4])}, true
	}
	return Value{Text: Literal(match[1] + match[2] + match[3])}, true
}

func (s *libvirtScanner) accept(token string) bool {
	var found bool
	s.rest, found = strings.CutPrefix(s.rest, token)
	return found
}

// skipSpace skips white space, line ends and comments.
func (s *libvirtScanner) skipSpace() {
	s.rest = strings.TrimLeftFunc(s.rest, isBlank)
	for (s.rest == "" || s.rest[0] == '#') && s.index+1 < len(s.lines) {
		s.index++
		s.rest = strings.TrimLeftFunc(s.lines[s.index], isBlank)
	}
}

func encodeLibvirt(_ Key, v Value) (string, error) {
	source, ok := spellLibvirt(v)
	switch {
	case !ok:
		return "", errors.New("mixes quotes or line breaks in a way that libvirt, which has no escapes, cannot read; " +
			"use another value")
	case strings.Contains(source, "\r"):
		return "", errCarriageReturn
	case strings.Contains(source, "\x00"):
		return "", errNUL
	}
	return source, nil
}

func spellLibvirt(v Value) (string, bool) {
	value := v.Text.String()
	switch {
	case v.Kind == List:
		items := make([]string, len(v.Items))
		for i, item := range v.Items {
			var ok bool
			items[i], ok = spellLibvirt(item)
			if !ok {
				return "", false
			}
		}
		return "[" + strings.Join(items, ", ") + "]", true
	case v.Kind == Boolean && value == "true":
		return "1", true
	case v.Kind == Boolean:
		return "0", true
	case v.Kind == Number && !strings.Contains(value, "."):
		return value, true
	case !strings.ContainsAny(value, "\"\n"):
		return `"` + value + `"`, true
	case !strings.ContainsAny(value, "'\n"):
		return `'` + value + `'`, true
	}
	return `"""` + value + `"""`, !strings.Contains(value+`""`, `"""`)
}

func decodeLibvirt(_ Key, value string) Value {
	scanner := libvirtScanner{lines: []string{value}, rest: value}
	v, _ := scanner.value() // spellLibvirt wrote it
	return v
}
