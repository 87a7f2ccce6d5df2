package format

import (
	"regexp"
	"strings"
)

// Family is a broad kind of syntax, which can be told from a file's lines alone.
type Family int

// The families.
const (
	// Unknown is a file with none of the marks below.
	Unknown Family = iota
	JSON
	YAML
	// Blocks have braces or tags, as nginx's, Apache's and XML files do.
	Blocks
	// Sectioned files have [section] headers.
	Sectioned
)

var (
	jsonStart  = regexp.MustCompile(`^\{\s*("|\}|$)`)
	blockLine  = regexp.MustCompile(`^(\}|<[/?]?\w)`)
	yamlLine   = regexp.MustCompile(`^(---$|- \S)`)
	yamlParent = regexp.MustCompile(`^[\w.-]+:$`)
	headerLine = regexp.MustCompile(`^\[[^\]]+\]$`)
)

// Family tells what kind of file this looks like, whatever dialect it was parsed in.
func (f *File) Family() Family {
	first, parentIndent := true, noValue
	family := Unknown
	if f.HasHeaders() {
		family = Sectioned
	}
	for _, e := range f.statements() {
		line := TrimSpace(e.Lines[0])
		nested := parentIndent != noValue && indentWidth(e.Lines[0]) > parentIndent
		parentIndent = noValue
		if yamlParent.MatchString(line) {
			parentIndent = indentWidth(e.Lines[0])
			nested = nested || len(e.Lines) > 1
		}
		switch {
		case first && jsonStart.MatchString(line):
			return JSON
		case blockLine.MatchString(line):
			return Blocks
		case family == Unknown && (nested || yamlLine.MatchString(line)):
			return YAML
		case headerLine.MatchString(line):
			family = Sectioned
		}
		first = false
	}
	return family
}

// IsForeign reports whether the file is plainly not of its dialect: it has the marks of another
// family, or most of its lines cannot be read. A few faulty lines do not make it so.
func (f *File) IsForeign() bool {
	if !f.HasHeaders() && f.Family() != Unknown {
		return true
	}
	total, faulty := 0, 0
	for b, e := range f.statements() {
		total++
		misplaced := e.kind == assignment && b.Name == "" && f.Dialect.Sections == SectionsRequired
		// "name value", where = is the separator, reads as a bare key with a space in it.
		if e.kind == unreadable || misplaced || e.Bare && strings.ContainsAny(e.Key, " \t") {
			faulty++
		}
	}
	return 2*faulty > total
}
