package tree

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/jsonc"

	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

// isJSONDocument reports whether content is a JSON object or array that has entries. YAML parsers refuse
// some valid JSON. An empty one is how Helm writes an empty YAML file, so that is not taken for JSON.
func isJSONDocument(content []byte) bool {
	value := jsontext.Value(bytes.TrimSpace(content))
	isCollection := value.Kind() == '{' || value.Kind() == '['
	return isCollection && len(value) > len("{}") && value.IsValid(jsontext.AllowDuplicateNames(true))
}

var errTooDeep = &Error{Message: fmt.Sprintf("nesting is deeper than the limit of %d", yamldoc.MaxDepth)}

type jsonReader struct {
	document *Document
	// plain is the file with spaces for its comments and trailing commas, so that offsets stay the same.
	plain   []byte
	decoder *jsontext.Decoder
	lines   lineCounter
	values  int
}

func readJSON(d *Document) *Error {
	plain := jsonc.ToJSON(d.source.content)
	if len(bytes.TrimSpace(plain)) == 0 {
		return nil
	}
	r := &jsonReader{
		document: d,
		plain:    plain,
		decoder:  jsontext.NewDecoder(bytes.NewBuffer(plain), jsontext.AllowDuplicateNames(true)),
		lines:    lineCounter{content: plain},
	}
	d.top = &slot{}
	if err := r.value(d.top); err != nil {
		return r.fault(err)
	}
	rest := r.nextStart()
	if _, err := r.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return r.fault(&jsontext.SyntacticError{ByteOffset: int64(rest)})
	}
	return nil
}

// fault drops the library's message, which quotes the text.
func (r *jsonReader) fault(err error) *Error {
	if limit, ok := errors.AsType[*Error](err); ok {
		return limit
	}
	fault := &Error{Message: "not valid JSON"}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		fault.Line = int(r.lines.line(min(int(syntax.ByteOffset), len(r.plain))))
	}
	return fault
}

// nextStart returns the offset of the token that the decoder reads next.
func (r *jsonReader) nextStart() int {
	return len(r.plain) - len(bytes.TrimLeft(r.plain[r.decoder.InputOffset():], " \t\r\n,:"))
}

// token reads a scalar, or the opening bracket of a collection.
func (r *jsonReader) token() (*Node, error) {
	start := r.nextStart()
	token, err := r.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	n := &Node{Line: r.lines.line(start)}
	switch token.Kind() {
	case '{':
		n.Kind, n.layout = Map, &layout{open: start}
	case '[':
		n.Kind, n.layout = List, &layout{open: start}
	case '"':
		n.Kind, n.Text, n.Quoted = String, token.String(), true
	case '0':
		n.Kind, n.Text = Number, token.String()
	case 'n':
		n.Kind, n.Text = Null, "null"
	default:
		n.Kind, n.Text = Bool, token.String()
	}
	return n, nil
}

// value reads the next value into a slot.
func (r *jsonReader) value(s *slot) (err error) {
	r.values++
	switch {
	case r.values > MaxValues:
		return errTooManyValues
	case r.decoder.StackDepth() >= yamldoc.MaxDepth:
		return errTooDeep
	}
	s.valueStart = r.nextStart()
	s.value, err = r.token()
	if err == nil && s.value.isCollection() {
		err = r.entries(s.value)
	}
	s.end = int(r.decoder.InputOffset())
	return err
}

func (r *jsonReader) entries(n *Node) (err error) {
	for r.decoder.PeekKind() != '}' && r.decoder.PeekKind() != ']' {
		s := &slot{start: r.nextStart()}
		if n.Kind == Map {
			s.key, err = r.token()
			if err != nil {
				return err
			}
		}
		if err := r.value(s); err != nil {
			return err
		}
		n.add(s)
	}
	if n.Kind == Map {
		n.Entries = lastWins(n.Entries, r.document.noteRepeat)
	}
	_, err = r.decoder.ReadToken()
	return err
}

type jsonWriter struct {
	*editor
	// step is one level of the file's indentation.
	step string
}

func writeJSON(e *editor, d *Document, root *Node) {
	w := jsonWriter{editor: e, step: "  "}
	if d.top == nil {
		e.insertLines(len(e.content), wholeLines)
		w.printValue(root, true, "")
		e.print(e.eol)
		return
	}
	if top := d.top.value.layout; top != nil && len(top.slots) > 0 && e.beginsLine(top.slots[0].start) {
		w.step = cmp.Or(e.indentation(top.slots[0].start), w.step)
	}
	w.editItem(d.top, root, true)
}

func (w jsonWriter) editItem(s *slot, n *Node, ownLine bool) {
	inPlace := s.editsInPlace(n)
	switch {
	case n == s.value || !inPlace && Equal(n, s.value):
	case inPlace && !w.isBlank(s):
		w.editBrackets(w, s.value, n)
	default:
		// A collection that was on one line stays on one.
		wasOneLine := len(s.value.Entries) > 0 && w.lineEnd(s.valueStart) >= s.end
		indent := ""
		if ownLine {
			indent = w.indentation(s.start)
		}
		w.replace(s.valueStart, s.end)
		w.printValue(n, ownLine && !wasOneLine, indent)
	}
}

// isBlank reports whether a collection has neither entries nor comments.
func (w jsonWriter) isBlank(s *slot) bool {
	return len(bytes.TrimSpace(w.content[s.valueStart+1:s.end-1])) == 0
}

func (w jsonWriter) printItem(entry Entry, ownLine bool, indent string) {
	if entry.Key != nil {
		w.print(quote(entry.Key.Text), ": ")
	}
	w.printValue(entry.Value, ownLine, indent)
}

func (w jsonWriter) printValue(n *Node, multiline bool, indent string) {
	switch {
	case w.full():
	case n.Kind == String:
		w.print(quote(n.Text))
	case !n.isCollection():
		w.print(n.Text)
	case !multiline || len(n.Entries) == 0:
		w.printFlow(n, func(entry Entry) { w.printItem(entry, false, "") })
	default:
		opening, closing := n.brackets()
		inner := indent + w.step
		w.print(opening)
		for i, entry := range n.Entries {
			if i > 0 {
				w.print(",")
			}
			w.print(w.eol, inner)
			w.printItem(entry, true, inner)
		}
		w.print(w.eol, indent, closing)
	}
}
