package render

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

const miscKey = "misc"

// miscLines are a layer's lines for the end of a section.
type miscLines struct {
	at location
	// section is in the form in which the reader compares it.
	section string
	lines   *format.File
}

func (e *editor) readMisc(t target, n *node) {
	section := e.doc.Dialect.SectionID(t.section)
	isUnset, removes := e.r.values.unset(t.at, n)
	switch {
	case removes:
		e.r.conflicts.record(t.at, "misc "+section, "unset")
		e.cleared[section] = t.at.priority
		return
	case isUnset:
		return
	case !n.is('"'):
		e.r.report.refuse(t.at, "is %s; give the lines as text", n.kindName())
		return
	}
	e.r.conflicts.record(t.at, "misc "+section, "lines")
	lines := e.doc.Dialect.ParseFragment([]byte(n.text), t.section)
	problems := miscProblems(lines, n.text)
	for _, problem := range problems {
		e.r.report.refuse(t.at.atLine(problem.Line), "%s", problem.Message)
	}
	if len(problems) > 0 || format.TrimSpace(n.text) == "" {
		return
	}
	// Two layers of one priority that give the same lines mean them once.
	if e.r.conflicts.record(t.at, fmt.Sprintf("lines %q %q", section, n.text), "") {
		e.misc = append(e.misc, miscLines{t.at, section, lines})
	}
}

// ownLine matches what was meant as a line of its own, and not as more of a value.
var ownLine = regexp.MustCompile(`^\s*([#;]|\[[^\]]*\]\s*$|[\w.-]+\s*=)`)

// miscProblems finds the lines that cannot be read, or that would change the meaning of their neighbours.
func miscProblems(lines *format.File, source string) []format.Problem {
	problems := lines.Problems
	add := func(line int, message string) {
		problems = append(problems, format.Problem{Line: line, Message: message})
	}
	for _, b := range lines.Blocks[1:] {
		add(b.Line, "opens another section; put its lines in that section's own misc")
	}
	if !lines.Dialect.Indented {
		return problems
	}
	for option := range lines.Options() {
		if slices.ContainsFunc(option.Lines[1:], ownLine.MatchString) {
			add(option.Line, "would swallow the indented line below it; "+
				"remove the indent, or set a value of several lines as an option")
		}
	}
	indented := strings.IndexFunc(strings.TrimLeft(source, "\r\n"), format.IsSpace) == 0
	if len(problems) == 0 && indented && format.TrimSpace(source) != "" {
		add(1, "is indented, so it would continue the value above it; remove the indent")
	}
	return problems
}

func (e *editor) appendMisc(m miscLines) {
	added := e.doc.Append(m.lines, func(line *format.Entry) bool {
		at, earlier := m.at.atLine(line.Line), e.last(line.ID)
		if earlier != nil && e.doc.Dialect.Repeats != format.RepeatsAllowed {
			e.r.report.refuse(at, "repeats %q from %s, which this format does not allow; set it as an option instead",
				line.Key, earlier.at)
			return true
		}
		unset := e.r.conflicts.latest[format.SettingName(line.ID)]
		if unset.value == "unset" && unset.at.priority > at.priority {
			e.r.report.warn(unset.at, "%s of %s still sets this, as misc comes last; unset that misc too",
				at, at.config)
		}
		return false
	})
	for _, line := range added {
		e.added[line] = &entry{Entry: line, at: m.at.atLine(line.Line), misc: true}
	}
}
