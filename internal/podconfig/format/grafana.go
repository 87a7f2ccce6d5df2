package format

import (
	"errors"
	"strings"
	"unicode"
)

// grafanaVariables are Grafana's own, and go-ini's references to other keys.
var grafanaVariables = withoutEscape(`\$(?:__\w+)?\{[^}]+\}|%\([^)]+\)s`, "${…}, $__file{…} or %(…)s")

// foldGrafanaSection makes [DEFAULT] one with the part before the first section, as go-ini does.
func foldGrafanaSection(name string) string {
	if name == DefaultSection {
		return ""
	}
	return name
}

func grafanaAssignment(lines []string) statement {
	i := strings.IndexAny(lines[0], "=:")
	key := strings.TrimSpace(lines[0][:max(i, 0)])
	if key == "" {
		return unreadableLine(notAnAssignment)
	}
	rest := strings.TrimLeftFunc(lines[0][i+1:], unicode.IsSpace)
	var s statement
	switch {
	case strings.HasPrefix(rest, `"""`):
		s = quotedLines(rest, lines, `"""`)
	case strings.HasPrefix(rest, "`"):
		s = quotedLines(rest, lines, "`")
	case strings.HasSuffix(strings.TrimSpace(rest), `\`):
		s = grafanaContinued(rest, lines)
	default:
		s.source, s.comment = cutComment(rest, strings.IndexAny(rest, "#;"), unicode.IsSpace)
		s.value = s.source
		if IsQuoted(s.source) && strings.Count(s.source, s.source[:1]) == 2 {
			s.value = s.source[1 : len(s.source)-1]
		}
	}
	s.name = key
	return s
}

// grafanaContinued joins the lines that end in a backslash.
func grafanaContinued(first string, lines []string) statement {
	var s statement
	var value strings.Builder
	line, more := strings.CutSuffix(strings.TrimSpace(first), `\`)
	value.WriteString(line)
	for more && s.extra+1 < len(lines) {
		s.extra++
		line, more = strings.CutSuffix(strings.TrimSpace(lines[s.extra]), `\`)
		value.WriteString(line)
	}
	s.value, s.source, s.open = value.String(), value.String(), more
	return s
}

func encodeGrafana(_ Key, v Value) (string, error) {
	value := v.Text.String()
	source, ok := firstThatReadsBack(value, grafanaAssignment, value, `"""`+value+`"""`, "`"+value+"`")
	if !ok {
		return "", errors.New("has several lines with both kinds of quote, which go-ini cannot read back; " +
			"put it in a file of its own")
	}
	return source, nil
}
