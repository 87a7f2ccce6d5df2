package format

import (
	"bytes"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/inlay-k8s/inlay/internal/text"
)

// MaxStatements bounds the memory that one file takes. Comments and blank lines do not count.
// Where values can hold references, each $ and % does.
const MaxStatements = 100_000

// maxProblems is more than anyone reads.
const maxProblems = 1000

// File is a line-based file. It keeps the lines that it was read from, with their ends, so that an
// edit changes no other byte.
type File struct {
	Dialect *Dialect
	// Blocks starts with the one that has no header.
	Blocks []*Block
	// Comments are those at the end of the file.
	Comments []string
	// Problems are the lines that the reader would reject.
	Problems []Problem
	// Marked says that the content had a byte-order mark, which Bytes leaves out.
	Marked bool
	// Truncated says that parsing stopped at MaxStatements. The rest of the file is in Comments.
	Truncated bool

	lineEnd string
	// blank says that there was no content.
	blank    bool
	sections map[string][]*Block
	options  map[Key][]*Entry
}

// Block is a section header and what follows it.
type Block struct {
	// Comments are the comment lines and blank lines above the header.
	Comments []string
	// Header is the whole line, and Name what stands in its brackets.
	Header, Name string
	// Line is 0 for a block that was added.
	Line    int
	Entries []*Entry
}

// Entry is an assignment, several from one list, a directive, or a line that cannot be read.
type Entry struct {
	// Comments are the comment lines and blank lines above it.
	Comments []string
	// Lines is empty once the entry is removed.
	Lines []string
	// Line is where it starts in the text that it was parsed from, and 0 if it was set.
	Line int
	// ID has a name only for an assignment. Key is that name as it is written.
	ID  Key
	Key string
	// Values are as the reader gives them, with references and their escapes still in them.
	Values []string
	// Bare marks a key that has no value.
	Bare bool

	kind           statementKind
	sources        []string
	comment        string
	open, unclosed bool
}

// IsOption reports whether the entry is an assignment that has not been removed.
func (e *Entry) IsOption() bool { return e.kind == assignment && len(e.Lines) > 0 }

// Problem is a line that the reader would reject.
type Problem struct {
	Line    int
	Message string
}

// Parse implements Format.
func (x *Dialect) Parse(content []byte) Document { return x.ParseFile(content) }

// ParseFile never fails: a line that the reader would reject is kept, and listed in Problems.
func (x *Dialect) ParseFile(content []byte) *File { return x.ParseFragment(content, "") }

// ParseFragment parses lines that are to stand in a section.
func (x *Dialect) ParseFragment(content []byte, section string) *File {
	decoded := text.Decode(content)
	source := string(decoded)
	f := &File{
		Dialect: x, Blocks: []*Block{{Name: section}}, Marked: !bytes.Equal(decoded, content),
		lineEnd: LineEnd(source), blank: len(content) == 0,
		sections: map[string][]*Block{}, options: map[Key][]*Entry{},
	}
	whole, lines := x.splitLines(source)
	if len(lines) == 1 && strings.Contains(lines[0], "\r") {
		f.addProblem(1, "holds the whole file, as a carriage return alone ends no line here; "+
			"save it with Unix line ends")
	}
	if x.needsUTF8 && !utf8.ValidString(source) {
		for i, line := range lines {
			if !utf8.ValidString(line) {
				f.addProblem(i+1, "is not UTF-8; convert the file")
			}
		}
	}

	// done is the index just past the last statement, and so where the pending comments start.
	done := 0
	for next, count := 0, 0; next < len(lines); {
		s := x.scan(lines[next:])
		if s.kind == comment {
			next++
			continue
		}
		count++
		if x.references != nil {
			count += strings.Count(s.source, "$") + strings.Count(s.source, "%")
		}
		if count > MaxStatements {
			f.Truncated = true
			f.addProblem(next+1, fmt.Sprintf("is past the limit of %d sections, options and references; split the file",
				MaxStatements))
			break
		}
		end := next + 1 + s.extra
		f.addStatement(s, next+1, whole[done:next:next], whole[next:end:end])
		next, done = end, end
	}
	f.Comments = whole[done:]
	return f
}

func (f *File) addStatement(s statement, line int, comments, lines []string) {
	x := f.Dialect
	if s.kind == header {
		if x.Repeats == RepeatsFatal && f.HasSection(s.name) && s.name != DefaultSection {
			f.addProblem(line, "repeats a section, which is fatal in this format; merge the two")
		}
		f.addBlock(&Block{Comments: comments, Header: lines[0], Name: s.name, Line: line})
		return
	}

	block := f.Blocks[len(f.Blocks)-1]
	e := &Entry{
		Comments: comments, Lines: lines, Line: line, Key: s.name, Values: []string{s.value}, Bare: s.bare,
		kind: s.kind, sources: []string{s.source}, comment: s.comment, open: s.open, unclosed: s.unclosed,
	}
	if s.kind == assignment {
		e.ID = x.ID(block.Name, s.name)
	}
	switch {
	case s.kind == unreadable:
		f.addProblem(line, s.problem)
	case s.kind == directive:
	case block.Name == "" && x.Sections == SectionsRequired:
		f.addProblem(line, "comes before any section; put a header such as [DEFAULT] above it")
	case x.Repeats == RepeatsFatal && f.Last(e.ID) != nil:
		f.addProblem(line, "repeats a key, which is fatal in this format; keep one")
	}
	f.addEntry(block, e)
}

func (f *File) addProblem(line int, message string) {
	if len(f.Problems) < maxProblems {
		f.Problems = append(f.Problems, Problem{line, message})
	}
}

func (f *File) addBlock(b *Block) {
	id := f.Dialect.SectionID(b.Name)
	f.Blocks = append(f.Blocks, b)
	f.sections[id] = append(f.sections[id], b)
}

func (f *File) addEntry(b *Block, e *Entry) {
	b.add(e)
	if e.IsOption() {
		f.options[e.ID] = append(f.options[e.ID], e)
	}
}

// HasHeaders reports whether the file has any section header.
func (f *File) HasHeaders() bool { return len(f.Blocks) > 1 }

// HasTopOptions reports whether the file has options before its first section.
func (f *File) HasTopOptions() bool {
	return slices.ContainsFunc(f.Blocks[0].Entries, (*Entry).IsOption)
}

// HasSection reports whether the file has a header for a section.
func (f *File) HasSection(name string) bool { return len(f.SectionBlocks(name)) > 0 }

// SectionBlocks returns the blocks that have a section's header.
func (f *File) SectionBlocks(name string) []*Block { return f.sections[f.Dialect.SectionID(name)] }

// SectionIDs returns the sections that have a header, in no fixed order.
func (f *File) SectionIDs() []string { return slices.Collect(maps.Keys(f.sections)) }

// Find returns the entries of an option, in the order of the file.
func (f *File) Find(id Key) []*Entry { return f.options[id] }

// Last returns the last entry of an option, or nil.
func (f *File) Last(id Key) *Entry {
	entries := f.options[id]
	if len(entries) == 0 {
		return nil
	}
	return entries[len(entries)-1]
}

// Repeated reports whether the file has several lines for an option.
func (f *File) Repeated(id Key) bool {
	entries := f.options[id]
	return len(entries) > 1 || len(entries) == 1 && len(entries[0].Values) > 1
}

// statements yields the entries that stand, with their blocks, in the order of the file.
func (f *File) statements() iter.Seq2[*Block, *Entry] {
	return func(yield func(*Block, *Entry) bool) {
		for _, b := range f.Blocks {
			for _, e := range b.Entries {
				if len(e.Lines) > 0 && !yield(b, e) {
					return
				}
			}
		}
	}
}

// Options yields the assignments that stand, in the order of the file.
func (f *File) Options() iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		for _, e := range f.statements() {
			if e.IsOption() && !yield(e) {
				return
			}
		}
	}
}
