package tree

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/internal/text"
)

// Syntax is the language of a file.
type Syntax uint8

// The syntaxes.
const (
	// YAML is read as both YAML 1.1 and 1.2 readers do. A file that is JSON stays JSON.
	YAML Syntax = iota
	// JSON may have comments and trailing commas.
	JSON
	TOML
)

func (s Syntax) String() string { return [...]string{YAML: "YAML", JSON: "JSON", TOML: "TOML"}[s] }

// Error says why a file cannot be read.
type Error struct {
	// Line is zero if the fault is the whole file's.
	Line int
	// Message holds nothing of the file's text.
	Message string
	// Detail replaces Message where the file's text may be shown. It may be empty.
	Detail string
}

func (e *Error) Error() string {
	message := e.Message
	if e.Detail != "" {
		message = e.Detail
	}
	if e.Line == 0 {
		return message
	}
	return fmt.Sprintf("line %d: %s", e.Line, message)
}

// The errors of Write.
var (
	ErrTooLarge = errors.New("the file would be over the limit of 1 MiB")
	ErrInexact  = errors.New("the file's layout does not allow this edit to be made in place")
)

// Document is a parsed file.
type Document struct {
	// Root is nil for a file that has no value, or cannot be read.
	Root *Node
	// Stream says that the file has several YAML documents. Root is then the List of those that are not empty.
	Stream bool
	// Repeats are the lines that repeat a key. The last value counts.
	Repeats []int
	// Err is set for a file that cannot be read.
	Err *Error

	syntax Syntax
	source source
	// top is where Root stands. It is nil if the file has no value.
	top *slot
	// unterminated is a YAML block scalar that ends the file, with no line break after it.
	unterminated *blockScalar
}

// Parse implements format.Format.
func (s Syntax) Parse(content []byte) format.Document { return s.Read(content) }

// Read parses a file.
func (s Syntax) Read(content []byte) *Document {
	content = text.Decode(content)
	if s == YAML && isJSONDocument(content) {
		s = JSON
	}
	return s.read(content)
}

func (s Syntax) read(content []byte) *Document {
	d := &Document{syntax: s, source: source{content: content, slashes: s == JSON}}
	switch s {
	case YAML:
		d.Err = readYAML(d)
	case JSON:
		d.Err = readJSON(d)
	case TOML:
		d.Err = readTOML(d)
	}
	if d.Err != nil {
		return &Document{syntax: s, source: d.source, Err: d.Err}
	}
	if d.top != nil && d.top.value.Kind != Null {
		d.Root = d.top.value
	}
	return d
}

// Bytes returns the file as it was read, in UTF-8 and without a byte-order mark.
func (d *Document) Bytes() []byte { return d.source.content }

// Settings implements format.Document.
func (d *Document) Settings() format.Settings {
	if d.Err != nil {
		return nil
	}
	return Settings(d.Root, nil)
}

// Canonical implements format.Document. A file with no value is the same as an empty map.
func (d *Document) Canonical() (string, bool) {
	if d.Err != nil {
		return "", false
	}
	root := cmp.Or(d.Root, &Node{Kind: Map})
	canonical := root.String()
	if d.syntax != TOML {
		canonical += fmt.Sprint(d.Stream, placeholderQuotes(nil, root))
	}
	// A lone scalar is more likely a file of another format, whose line breaks YAML would not see.
	return canonical, root.isCollection()
}

// placeholderQuotes says of each string that holds a $ whether it is quoted. Many programs
// put variables in before they parse, and the quotes then decide between text and a number.
func placeholderQuotes(quoted []bool, n *Node) []bool {
	if n.Kind == String && strings.Contains(n.Text, "$") {
		return append(quoted, n.Quoted)
	}
	for _, entry := range n.sorted() {
		quoted = placeholderQuotes(quoted, entry.Value)
	}
	return quoted
}

// Write returns the file with root in place of Root. What root shares with Root keeps its bytes.
// For TOML, root must be a Map, and hold no Null.
func (d *Document) Write(root *Node) ([]byte, error) {
	if root == d.Root {
		return d.Bytes(), nil
	}
	content, err := d.splice(root)
	if err != nil {
		return nil, err
	}
	if len(content) > maxFileBytes {
		return nil, ErrTooLarge
	}
	written := d.syntax.read(content)
	if written.Err.IsLimit() {
		return nil, fmt.Errorf("the edited file is too large: %w", written.Err)
	}
	if !Equal(written.Root, root) {
		return nil, ErrInexact
	}
	return content, nil
}

func (d *Document) splice(root *Node) ([]byte, error) {
	e := newEditor(d.source)
	switch d.syntax {
	case YAML:
		writeYAML(e, d, root)
	case JSON:
		writeJSON(e, d, root)
	case TOML:
		writeTOML(e, d, root)
	}
	return e.result()
}

func (d *Document) noteRepeat(entry Entry) { d.Repeats = append(d.Repeats, int(entry.Key.Line)) }
