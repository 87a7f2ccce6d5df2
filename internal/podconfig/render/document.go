package render

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/internal/text"

	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// dialect is what one parser of sectioned files does in its own way.
type dialect struct {
	// scan reads lines into an empty document.
	scan func(d *document, lines []string)
	// sectionID and keyID give the forms in which the parser compares names.
	sectionID, keyID func(string) string
	// syntax gives the references that a value may hold.
	syntax func(schema.Key) *syntax
	// spell gives the lines of a value that is already escaped, or why there are none.
	spell func(value string) ([]string, error)
	// unique says that a repeated key or section is fatal, and loose that a
	// key may lack a value or a section.
	unique, loose bool
}

// document is a sectioned file. It keeps the lines that it was read from, so that
// what is not edited keeps its meaning even where the parser has a quirk.
type document struct {
	*dialect
	source source
	// blocks starts with the one that has no header.
	blocks []*block
	// comments are those that nothing follows yet.
	comments []string
	sections map[string][]*block
	options  map[schema.Key][]*entry
	faults   []fault
}

// block is a section header and what follows it.
type block struct {
	comments []string
	// header is the whole line, and name what stands in its brackets.
	header, name string
	at           location
	entries      []*entry
	removed      bool
}

// entry is an assignment, several from one list, or a line that cannot be read.
type entry struct {
	comments []string
	// lines is empty once the entry is removed.
	lines []string
	// id has no name for a line that cannot be read.
	id schema.Key
	// key is the name as it is written.
	key string
	// values are as the parser gives them, with references and escapes still in them.
	values      []string
	at          location
	secretLabel string
	misc        bool
}

// fault is something wrong in a document.
type fault struct {
	at      location
	message string
}

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// parse never fails: a line that the parser would reject is kept, and listed in faults.
// within names the section that a fragment stands in, and is empty for a whole file.
func (x *dialect) parse(src source, within string) *document {
	first := &block{name: within}
	d := &document{dialect: x, source: src, blocks: []*block{first}, sections: map[string][]*block{}, options: map[schema.Key][]*entry{}}
	content := text.Decode(src.content)
	if !bytes.Equal(content, src.content) && src.override {
		d.fault(1, "starts with a byte-order mark, which Python's parsers reject; save the file without one")
	}
	if len(content) == 0 {
		return d
	}
	lines := strings.Split(strings.TrimSuffix(lineEnds.Replace(string(content)), "\n"), "\n")
	for i, line := range lines {
		if !utf8.ValidString(line) {
			d.fault(i+1, "is not UTF-8; convert the file")
		}
	}
	x.scan(d, lines)
	return d
}

func (d *document) fault(line int, message string) {
	d.faults = append(d.faults, fault{d.source.at.atLine(line), message})
}

func (d *document) takeComments() []string {
	comments := d.comments
	d.comments = nil
	return comments
}

// scanHeader starts a block. A scan calls it, scanEntry and scanFault in the order of the lines.
func (d *document) scanHeader(number int, line, name string) {
	if d.unique && d.has(name) && name != schema.DefaultSection {
		d.fault(number, "repeats a section, which is fatal in this format; merge the two")
	}
	d.addBlock(&block{comments: d.takeComments(), header: line, name: name, at: d.source.at.atLine(number)})
}

func (d *document) scanEntry(number int, lines []string, key, value string) {
	b := d.blocks[len(d.blocks)-1]
	e := &entry{comments: d.takeComments(), lines: lines, key: key, values: []string{value}, at: d.source.at.atLine(number), secretLabel: d.source.secretLabel}
	e.id = d.id(b.name, key)
	switch {
	case b.name == "" && !d.loose:
		d.fault(number, "comes before any section; put a header such as [DEFAULT] above it")
	case d.unique && d.last(e.id) != nil:
		d.fault(number, "repeats a key, which is fatal in this format; keep one")
	}
	d.addEntry(b, e)
}

func (d *document) scanFault(number int, lines []string, message string) {
	d.fault(number, message)
	b := d.blocks[len(d.blocks)-1]
	b.entries = append(b.entries, &entry{comments: d.takeComments(), lines: lines})
}

func (d *document) addBlock(b *block) {
	id := d.sectionID(b.name)
	d.blocks = append(d.blocks, b)
	d.sections[id] = append(d.sections[id], b)
}

func (d *document) addEntry(b *block, e *entry) {
	b.entries = append(b.entries, e)
	if e.id.Name != "" {
		d.options[e.id] = append(d.options[e.id], e)
	}
}

func (d *document) id(section, key string) schema.Key {
	return schema.Key{Section: d.sectionID(section), Name: d.keyID(key)}
}

func (d *document) has(section string) bool { return len(d.sections[d.sectionID(section)]) > 0 }

// last returns the entry that wins for an option, or nil.
func (d *document) last(id schema.Key) *entry {
	if entries := d.options[id]; len(entries) > 0 {
		return entries[len(entries)-1]
	}
	return nil
}

// entries yields the assignments that stand, in the order of the file.
func (d *document) entries() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for _, b := range d.blocks {
			for _, e := range b.entries {
				if len(e.lines) > 0 && e.id.Name != "" && !yield(e) {
					return
				}
			}
		}
	}
}

// section returns the last block of a section, which it adds if there is none.
func (d *document) section(at location, name string) *block {
	if !d.has(name) {
		b := &block{comments: d.takeComments(), header: "[" + name + "]", name: name, at: at}
		if last := d.blocks[len(d.blocks)-1]; b.comments == nil && (last.header != "" || len(last.entries) > 0) {
			b.comments = []string{""}
		}
		d.addBlock(b)
		// A new file opens with [DEFAULT], as its readers expect.
		if name == schema.DefaultSection && len(d.source.content) == 0 && len(d.blocks) > 2 {
			d.blocks[1].comments, b.comments = b.comments, nil
			d.blocks = slices.Insert(d.blocks[:len(d.blocks)-1], 1, b)
		}
	}
	blocks := d.sections[d.sectionID(name)]
	return blocks[len(blocks)-1]
}

// set puts e in place of the option's last entry, or else at the end of its section.
func (d *document) set(section string, e *entry) {
	last := d.last(e.id)
	if last == nil {
		d.addEntry(d.section(e.at, section), e)
		return
	}
	d.remove(e.id)
	e.comments = last.comments
	*last = *e
	d.options[e.id] = []*entry{last}
}

func (d *document) remove(id schema.Key) {
	for _, e := range d.options[id] {
		e.lines = nil
	}
	delete(d.options, id)
}

func (d *document) removeSection(name string) {
	id := d.sectionID(name)
	for _, b := range d.sections[id] {
		for _, e := range b.entries {
			d.remove(e.id)
		}
		b.removed, b.entries = true, nil
	}
	delete(d.sections, id)
}

// read divides each of an entry's values into its literal parts and references.
func (d *document) read(e *entry) []textValue {
	values := make([]textValue, len(e.values))
	for i, raw := range e.values {
		values[i] = d.syntax(e.id).read(raw)
		values[i].secretLabel = e.secretLabel
	}
	return values
}

func (d *document) Bytes() []byte {
	var out []byte
	for _, b := range d.blocks {
		out = appendLines(out, b.comments...)
		if b.header != "" && !b.removed {
			out = appendLines(out, b.header)
		}
		for _, e := range b.entries {
			out = appendLines(appendLines(out, e.comments...), e.lines...)
		}
	}
	return appendLines(out, d.comments...)
}

func appendLines(out []byte, lines ...string) []byte {
	for _, line := range lines {
		out = append(append(out, line...), '\n')
	}
	return out
}

// Parse implements format.Format.
func (x *dialect) Parse(content []byte) format.Document { return x.parse(source{content: content}, "") }

// Canonical implements format.Document.
func (d *document) Canonical() (string, bool) { return "", false }

func (d *document) markSecret() { d.source.secretLabel = hiddenValue }

// Settings is nil for secret text that is not well formed, as what looks like a name in it may be part of a value.
func (d *document) Settings() format.Settings {
	if d.source.secretLabel != "" && (len(d.faults) > 0 || len(d.blocks[0].entries) > 0) {
		return nil
	}
	settings := format.Settings{}
	for e := range d.entries() {
		name := optionName(e.id)
		s := settings[name]
		for _, value := range d.read(e) {
			// One spelling for each meaning. What came from a file can be written again.
			spelt, _ := d.syntax(e.id).write(value)
			s.Values = append(s.Values, spelt)
		}
		s.Secret = s.Secret || e.secretLabel != ""
		settings[name] = s
	}
	return settings
}

func optionName(id schema.Key) string {
	if id.Section == "" {
		return printable(id.Name)
	}
	return schema.Key{Section: printable(id.Section), Name: printable(id.Name)}.String()
}

// cutAssignment splits a line at its first = or :, as all these parsers do.
func cutAssignment(line string) (key, value string, found bool) {
	i := strings.IndexAny(line, "=:")
	if i < 0 {
		return trim(line), "", false
	}
	return trim(line[:i]), trim(line[i+1:]), true
}

func isComment(line string) bool { return strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") }

const notAnAssignment = "is not a key = value line, a [section] or a comment; mend or remove it"
