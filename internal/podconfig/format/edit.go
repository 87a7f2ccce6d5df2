package format

import (
	"regexp"
	"slices"
	"strings"
)

// AddSection returns the last block of a section, which it adds if there is none.
// The empty name is the part before the first section.
func (f *File) AddSection(name string) *Block {
	blocks := f.SectionBlocks(name)
	if len(blocks) > 0 {
		return blocks[len(blocks)-1]
	}
	if f.Dialect.SectionID(name) == "" {
		return f.top()
	}

	b := &Block{Comments: f.Comments, Header: "[" + name + "]" + f.lineEnd, Name: name}
	f.Comments = nil
	last := f.Blocks[len(f.Blocks)-1]
	if len(b.Comments) == 0 && (len(f.Blocks) > 1 || len(last.Entries) > 0) {
		b.Comments = []string{f.lineEnd}
	}
	f.addBlock(b)
	// A new file opens with [DEFAULT], as its readers expect.
	if name == DefaultSection && f.blank && len(f.Blocks) > 2 {
		f.Blocks[1].Comments, b.Comments = b.Comments, nil
		f.Blocks = slices.Insert(f.Blocks[:len(f.Blocks)-1], 1, b)
	}
	return b
}

// top returns the block that has no header, arranged so that what is added to it follows the file's opening comments.
func (f *File) top() *Block {
	top := f.Blocks[0]
	var above []string
	switch {
	case len(f.Blocks) == 1:
		above, f.Comments = f.Comments, nil
	case len(top.Entries) == 0:
		// The comments after the last blank line describe the first section.
		first, end := f.Blocks[1], 0
		for i, line := range first.Comments {
			if TrimSpace(line) == "" || strings.HasPrefix(line, "#!") {
				end = i + 1
			}
		}
		above, first.Comments = first.Comments[:end], first.Comments[end:]
	}
	if len(above) > 0 {
		top.Entries = append(top.Entries, &Entry{Comments: above, kind: comment})
	}
	return top
}

var tightAssignment = regexp.MustCompile(`^[^=]*[^\s=]=`)

// Set gives an option one line for each value, which Dialect.Encode has made. They take the place of the
// option's last line, with its indent and comments, or else go at the end of the section.
func (f *File) Set(section, key string, values []Encoded) *Entry {
	x := f.Dialect
	id := x.ID(section, key)
	e := f.Last(id)
	// model is the line whose layout the new ones take.
	var model string
	if e != nil {
		model = e.Lines[0]
		f.Remove(id)
	} else {
		block := f.AddSection(section)
		for _, above := range slices.Backward(block.Entries) {
			if above.IsOption() {
				model = above.Lines[0]
				break
			}
		}
		e = &Entry{}
		block.add(e)
	}
	indent, separator := model[:len(model)-len(strings.TrimLeft(model, " \t"))], x.separator
	// Options outside any section may be read by a shell, which allows no spaces.
	if x == INI && section == "" && tightAssignment.MatchString(model) {
		separator = "="
	}

	inline := e.comment
	*e = Entry{Comments: e.Comments, ID: id, Key: key}
	f.options[id] = []*Entry{e}
	for _, value := range values {
		lines := x.assignmentLines(indent, key, separator, value.source)
		if inline != "" {
			lines = f.keepComment(e, lines, inline, value)
			inline = ""
		}
		for _, line := range lines {
			e.Lines = append(e.Lines, line+f.lineEnd)
		}
		e.Values, e.sources = append(e.Values, value.Value), append(e.sources, value.source)
	}
	return e
}

// add puts an entry at the end of the block, but not into a condition that is never closed.
func (b *Block) add(e *Entry) {
	end := len(b.Entries)
	if end > 0 && b.Entries[end-1].unclosed {
		end--
	}
	b.Entries = slices.Insert(b.Entries, end, e)
}

// keepComment puts the comment that followed the old value after the new one, or above it if it would be read
// as part of it.
func (f *File) keepComment(e *Entry, lines []string, inline string, value Encoded) []string {
	commented := slices.Clone(lines)
	commented[len(lines)-1] += inline
	s := f.Dialect.scan(commented)
	if s.kind == assignment && s.value == value.Value && !s.open {
		e.comment = inline
		return commented
	}
	e.Comments = append(slices.Clip(e.Comments), TrimSpace(inline)+f.lineEnd)
	return lines
}

// Append adds the lines of a fragment at the end of its section, except for the options that skip rejects.
// It returns what it added.
func (f *File) Append(fragment *File, skip func(*Entry) bool) []*Entry {
	block := f.AddSection(fragment.Blocks[0].Name)
	entries := slices.Clone(fragment.Blocks[0].Entries)
	if len(fragment.Comments) > 0 {
		entries = append(entries, &Entry{Comments: fragment.Comments, kind: comment})
	}
	var added []*Entry
	for _, e := range entries {
		if e.IsOption() && skip(e) {
			continue
		}
		e.Comments, e.Lines = f.withLineEnds(e.Comments), f.withLineEnds(e.Lines)
		f.addEntry(block, e)
		added = append(added, e)
	}
	return added
}

func (f *File) withLineEnds(lines []string) []string {
	ended := make([]string, len(lines))
	for i, line := range lines {
		ended[i] = TrimLineEnd(line) + f.lineEnd
	}
	return ended
}

// Remove removes every line of an option. The comments above them stay.
func (f *File) Remove(id Key) {
	for _, e := range f.options[id] {
		e.Lines = nil
	}
	delete(f.options, id)
}

// RemoveSection removes a section's headers and all that stands under them.
func (f *File) RemoveSection(name string) {
	id := f.Dialect.SectionID(name)
	blocks := f.sections[id]
	if id == "" {
		blocks = append(blocks, f.Blocks[0])
	}
	for _, b := range blocks {
		for _, e := range b.Entries {
			f.Remove(e.ID)
		}
		b.Header, b.Entries = "", nil
	}
	delete(f.sections, id)
}
