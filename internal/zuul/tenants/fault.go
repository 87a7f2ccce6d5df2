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

// maxListed keeps an error readable when one slip breaks every project.
const maxListed = 200

// Fault is something wrong, at its place in the source.
type Fault struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitzero"`
	Message string `json:"message"`
}

// String returns the fault as file:line: message, on one line that is safe for a terminal.
func (f Fault) String() string {
	return (&yamldoc.Error{File: printable(f.File), Line: f.Line, Message: printable(f.Message)}).Error()
}

// Faults is everything that is wrong, ordered by file and line.
type Faults []Fault

func (f Faults) Error() string {
	var lines []string
	for _, fault := range f[:min(len(f), maxListed)] {
		lines = append(lines, fault.String())
	}
	if len(f) > maxListed {
		lines = append(lines, fmt.Sprintf("and %d more", len(f)-maxListed))
	}
	return strings.Join(lines, "\n")
}

// sorted also drops repeats, which arise when an anchor or a file is used twice.
func (f Faults) sorted() Faults {
	slices.SortFunc(f, func(a, b Fault) int {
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
	faults, warnings Faults
	// partial is set when some input could not be read, so a name that seems undeclared may not be.
	partial bool
}

func faultAt(at *yaml11.Node, format string, args ...any) Fault {
	fault := Fault{Line: int(at.Line), Message: fmt.Sprintf(format, args...)}
	if at.File != nil {
		fault.File = *at.File
	}
	return fault
}

// place returns file:line, for a message that names a second place.
func place(at *yaml11.Node) string {
	fault := faultAt(at, "")
	return fmt.Sprintf("%s:%d", fault.File, fault.Line)
}

func (r *report) fail(at *yaml11.Node, format string, args ...any) {
	r.faults = append(r.faults, faultAt(at, format, args...))
}

func (r *report) warn(at *yaml11.Node, format string, args ...any) {
	r.warnings = append(r.warnings, faultAt(at, format, args...))
}

// missing is fail for something that unread input might have supplied.
func (r *report) missing(at *yaml11.Node, format string, args ...any) {
	if !r.partial {
		r.fail(at, format, args...)
	}
}

// unreadable records input that could not be read at all.
func (r *report) unreadable(file string, err error) {
	fault := Fault{File: file, Message: err.Error()}
	if placed, ok := errors.AsType[*yamldoc.Error](err); ok {
		fault = Fault(*placed)
	}
	r.faults, r.partial = append(r.faults, fault), true
}

// parsed returns the root of what yaml11.Parse gave, or null if it failed.
func (r *report) parsed(doc *yaml11.Document, err error) *yaml11.Node {
	if err != nil {
		r.unreadable("", err)
		return &yaml11.Node{}
	}
	for _, repeat := range doc.Repeats {
		r.warnings = append(r.warnings, Fault{repeat.File, repeat.Line, repeat.Message + ", and only the last value counts"})
	}
	return &doc.Root
}

var kindNames = [...]string{
	yaml11.Null: "empty", yaml11.Bool: "true or false", yaml11.Int: "a whole number", yaml11.Float: "a number",
	yaml11.Special: "a date or other special value", yaml11.Text: "text", yaml11.List: "a list", yaml11.Map: "a map",
}

// expect reports whether n, which the message calls what, is of that kind.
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
