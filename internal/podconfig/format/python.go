package format

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// cutAssignment splits a line at its first = or :, as Python's parsers do.
func cutAssignment(line string) (key, value string, found bool) {
	i := strings.IndexAny(line, "=:")
	if i < 0 {
		return TrimSpace(line), "", false
	}
	return TrimSpace(line[:i]), TrimSpace(line[i+1:]), true
}

func isPythonComment(line string) bool {
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";")
}

func indentWidth(line string) int {
	return utf8.RuneCountInString(line[:len(line)-len(strings.TrimLeftFunc(line, IsSpace))])
}

// foldOsloSection ignores case, except that only the exact spelling reaches the default group.
func foldOsloSection(name string) string {
	if name == DefaultSection {
		return name
	}
	return strings.ToLower(name)
}

func osloAssignment(lines []string) statement {
	key, value, found := cutAssignment(lines[0])
	if !found || key == "" {
		return unreadableLine(notAnAssignment)
	}
	if IsQuoted(value) {
		value = value[1:max(1, len(value)-1)]
	}
	extra := 0
	for _, line := range lines[1:] {
		if TrimSpace(line) == "" || line[0] != ' ' && line[0] != '\t' {
			break
		}
		extra++
	}
	value = joinContinued(value, lines[1:1+extra], func(string) bool { return false })
	return statement{name: key, source: value, value: value, extra: extra}
}

// joinContinued adds a value's later lines to its first, without their indents and those that skip rejects.
func joinContinued(first string, later []string, skip func(string) bool) string {
	if len(later) == 0 {
		return first
	}
	value := []byte(first)
	for _, line := range later {
		line = TrimSpace(line)
		if !skip(line) {
			value = append(append(value, '\n'), line...)
		}
	}
	return string(value)
}

// looseAssignment reads as configparser does, and also takes a key that has no value.
func looseAssignment(lines []string) statement {
	key, value, found := cutAssignment(lines[0])
	s := statement{name: key, bare: !found}
	indent := indentWidth(lines[0])
	for i := 1; i < len(lines); i++ {
		line := TrimSpace(lines[i])
		if line == "" || isPythonComment(line) {
			continue
		}
		if indentWidth(lines[i]) <= indent {
			break
		}
		s.extra = i
	}
	s.value = joinContinued(value, lines[1:1+s.extra], isPythonComment)
	s.source = s.value
	if key == "" {
		s.kind, s.problem = unreadable, notAnAssignment
	}
	return s
}

func configparserAssignment(lines []string) statement {
	s := looseAssignment(lines)
	if s.bare {
		s.kind, s.problem = unreadable, notAnAssignment
	}
	return s
}

// pythonLines splits a value into the lines that Python's parsers would join again.
func pythonLines(v Value) ([]string, error) {
	value := v.Text.String()
	switch {
	case strings.Contains(value, "\r"):
		return nil, errCarriageReturn
	case strings.HasSuffix(value, "\n"):
		return nil, errors.New("ends with an empty line, which cannot be read back; remove it")
	}
	return strings.Split(value, "\n"), nil
}

func hasOuterSpace(line string) bool { return TrimSpace(line) != line }

func encodeOslo(_ Key, v Value) (string, error) {
	lines, err := pythonLines(v)
	switch {
	case err != nil:
		return "", err
	case slices.Contains(lines[1:], ""):
		return "", errors.New("holds an empty line, which would end it; " +
			"remove the line, or put the text in a file of its own")
	case slices.ContainsFunc(lines[1:], hasOuterSpace):
		return "", errors.New("has white space at an end of a later line, which oslo.config drops; " +
			"remove it, or put the text in a file of its own")
	case hasOuterSpace(lines[0]) || IsQuoted(lines[0]):
		lines[0] = `"` + lines[0] + `"`
	}
	return strings.Join(lines, "\n"), nil
}

func encodeConfigparser(_ Key, v Value) (string, error) {
	lines, err := pythonLines(v)
	switch {
	case err != nil:
		return "", err
	case slices.ContainsFunc(lines, hasOuterSpace):
		return "", errors.New("has white space at an end of a line, which the parser drops; remove it")
	case slices.ContainsFunc(lines[1:], isPythonComment):
		return "", errors.New("has a later line that starts with # or ;, which the parser drops as a comment; " +
			"join it to the line above")
	}
	return v.Text.String(), nil
}

func encodePaste(id Key, v Value) (string, error) {
	if strings.Contains(v.Text.String(), "\n\n") {
		return "", errors.New("holds an empty line, which fails where nova also reads this file with oslo.config; " +
			"remove the line")
	}
	return encodeConfigparser(id, v)
}
