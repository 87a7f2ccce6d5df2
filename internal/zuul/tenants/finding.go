package tenants

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/inlay-k8s/inlay/internal/yamldoc"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants/yaml11"
)

// maxPrintedFindings keeps an error readable when one mistake breaks every project.
const maxPrintedFindings = 200

// Finding is a fault or a warning, with its location in the source if it has one.
type Finding struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitzero"`
	Message string `json:"message"`
}

// String returns the finding as file:line: message, on one line that is safe for a terminal.
func (f Finding) String() string {
	return (&yamldoc.Error{File: printable(f.File), Line: f.Line, Message: printable(f.Message)}).Error()
}

// Findings is a list of findings. As an error, it holds the faults that make a file unacceptable.
type Findings []Finding

func (f Findings) Error() string {
	var lines []string
	for _, finding := range f[:min(len(f), maxPrintedFindings)] {
		lines = append(lines, finding.String())
	}
	if len(f) > maxPrintedFindings {
		lines = append(lines, fmt.Sprintf("and %d more", len(f)-maxPrintedFindings))
	}
	return strings.Join(lines, "\n")
}

// sorted orders the findings by file and line. It drops repeats, which arise when an anchor or a file is used twice.
func (f Findings) sorted() Findings {
	slices.SortFunc(f, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(f)
}

// printable quotes text that holds control characters.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// report gathers what one generation or check finds.
type report struct {
	faults, warnings Findings
	// partial is set when some input could not be read, so a name that seems undeclared may not be.
	partial bool
}

func findingAt(at *yaml11.Node, format string, args ...any) Finding {
	finding := Finding{Line: int(at.Line), Message: fmt.Sprintf(format, args...)}
	if at.File != nil {
		finding.File = *at.File
	}
	return finding
}

// location returns file:line, for a message that names a second location.
func location(at *yaml11.Node) string {
	finding := findingAt(at, "")
	return fmt.Sprintf("%s:%d", finding.File, finding.Line)
}

func (r *report) fail(at *yaml11.Node, format string, args ...any) {
	r.faults = append(r.faults, findingAt(at, format, args...))
}

func (r *report) warn(at *yaml11.Node, format string, args ...any) {
	r.warnings = append(r.warnings, findingAt(at, format, args...))
}

// failUnlessPartial reports something as missing, unless input that could not be read might have supplied it.
func (r *report) failUnlessPartial(at *yaml11.Node, format string, args ...any) {
	if !r.partial {
		r.fail(at, format, args...)
	}
}

// unreadable records input that could not be read at all.
func (r *report) unreadable(file string, err error) {
	fault := Finding{File: file, Message: err.Error()}
	if located, ok := errors.AsType[*yamldoc.Error](err); ok {
		fault = Finding(*located)
	}
	r.faults, r.partial = append(r.faults, fault), true
}

// rootOf returns the root of what yaml11.Parse gave, or null if it failed.
func (r *report) rootOf(doc *yaml11.Document, err error) *yaml11.Node {
	if err != nil {
		r.unreadable("", err)
		return &yaml11.Node{}
	}
	for _, repeat := range doc.Repeats {
		message := repeat.Message + ", and only the last value counts"
		r.warnings = append(r.warnings, Finding{repeat.File, repeat.Line, message})
	}
	return &doc.Root
}

var kindNames = [...]string{
	yaml11.Null: "empty", yaml11.Bool: "true or false", yaml11.Int: "a whole number", yaml11.Float: "a number",
	yaml11.Special: "a date or other special value", yaml11.Text: "text", yaml11.List: "a list", yaml11.Map: "a map",
}

// expect reports whether n is of that kind, and records a fault if not. The fault names n as what.
func (r *report) expect(n *yaml11.Node, kind yaml11.Kind, what string) bool {
	switch {
	case n.Kind == kind:
		return true
	case n.Kind == yaml11.Text:
		r.fail(n, "%s must be %s, not the text %q", what, kindNames[kind], n.Text)
	case n.Scalar() == "":
		r.fail(n, "%s must be %s, not %s", what, kindNames[kind], kindNames[n.Kind])
	case kind == yaml11.Text:
		r.fail(n, "%s must be text, but YAML reads %s as %s; quote it", what, n.Text, kindNames[n.Kind])
	default:
		r.fail(n, "%s must be %s, not %s", what, kindNames[kind], n.Text)
	}
	return false
}

// optional is expect for a value that may be left out or empty. It reports false for one that is.
func (r *report) optional(n *yaml11.Node, kind yaml11.Kind, what string) bool {
	return !n.Absent() && r.expect(n, kind, what)
}

// name returns n as it was written, whatever YAML makes of it: a branch may well be called 1.10.
func (r *report) name(n *yaml11.Node, what string) string {
	if n.Is(yaml11.List) || n.Is(yaml11.Map) {
		r.expect(n, yaml11.Text, what)
	}
	return n.Scalar()
}
