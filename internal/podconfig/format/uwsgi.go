package format

import (
	"regexp"
	"strings"
)

var (
	// uwsgiLogic matches a line that opens or closes a conditional block or a loop.
	uwsgiLogic = regexp.MustCompile(`^(if-[\w-]+|if(env|dir)|for|for-(glob|times|readline)|end-?(if|for))\s*(=|$)`)

	// uwsgiVariables takes %% for a reference, so that what is typed as uWSGI's manual shows it stays as it is.
	uwsgiVariables = &References{
		Mark: "%", Escaped: "%%",
		token:       regexp.MustCompile(`([$@%]\([^)]*\)|%[%\w\[])`),
		unescapable: regexp.MustCompile(`[$@%]\(.*\)`), examples: "$(…), @(…) or %(…)",
	}
)

var uwsgiHeader = regexp.MustCompile(`(?m)^\x{FEFF}?[ \t]*\[uwsgi\]`)

// HasUWSGISection reports whether content has the section that uWSGI reads.
func HasUWSGISection(content []byte) bool { return uwsgiHeader.Match(content) }

func uwsgiAssignment(lines []string) statement {
	key, value, found := strings.Cut(lines[0], "=")
	key, value = strings.TrimFunc(key, isBlank), strings.TrimFunc(value, isBlank)
	if key == "" {
		return unreadableLine(notAnAssignment)
	}
	return statement{name: key, source: value, value: value, bare: !found}
}

// uwsgiBlockEnd returns the index of the last line of the block that starts at the first. Blocks do not nest.
func uwsgiBlockEnd(lines []string) (last int, closed bool) {
	for i, line := range lines {
		line = strings.TrimFunc(line, isBlank)
		if strings.HasPrefix(line, "end") && uwsgiLogic.MatchString(line) {
			return i, true
		}
		if strings.HasPrefix(line, "[") {
			return i - 1, false
		}
	}
	return len(lines) - 1, false
}

func encodeUWSGI(_ Key, v Value) (string, error) {
	return v.Text.String(), checkUnquoted(v.Text.String())
}
