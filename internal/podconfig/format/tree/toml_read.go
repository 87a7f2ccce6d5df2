package tree

import (
	"errors"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

// tomlSection is a header and the keys below it, or the keys above the first header.
type tomlSection struct {
	// depth is the number of keys in the header.
	depth int
	// last is the start of its last key or else of its header, or -1. end is the start of the line after that.
	last, end int
}

// tomlTable is where a table or an array of tables stands. Its parts may be spread over the file.
type tomlTable struct {
	// home is the section that has its keys. It is nil if only the headers of its subtables mention it.
	home *tomlSection
	// header is the offset of its own header, or -1.
	header int
	// last is the last section that has a part of it.
	last *tomlSection
	// members serves the reader.
	members map[string]*Node
}

type tomlReader struct {
	source
	lines  lineCounter
	values int
	err    *Error
}

func readTOML(d *Document) *Error {
	content := d.source.content
	r := &tomlReader{source: d.source, lines: lineCounter{content: content}}
	section := &tomlSection{last: -1}
	root := r.newTable(Map, 0)
	root.layout.table.home, root.layout.table.last = section, section
	d.top = &slot{value: root}

	var parser unstable.Parser
	parser.Reset(content)
	current := root
	for r.err == nil && parser.NextExpression() {
		expression := parser.Expression()
		if expression.Kind == unstable.KeyValue {
			r.keyValue(current, section, expression, section.depth)
			section.last = int(expression.Raw.Offset)
			section.end = r.nextLine(section.last + int(expression.Raw.Length))
		} else {
			current, section = r.header(root, expression)
		}
	}
	if r.err != nil {
		return r.err
	}
	return checkTOML(content)
}

// checkTOML has the library judge the file as a whole, since its parser alone lets a table be defined twice.
func checkTOML(content []byte) *Error {
	var values map[string]any
	err := toml.Unmarshal(content, &values)
	if err == nil {
		return nil
	}
	fault := &Error{Message: "not valid TOML", Detail: "not valid TOML: " + printable(err.Error())}
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		fault.Line, _ = decode.Position()
	}
	return fault
}

// count notes one more value, and reports whether the file is still within the limits.
func (r *tomlReader) count(depth int) bool {
	r.values++
	if r.values > MaxValues {
		r.err = errTooManyValues
	} else if depth >= yamldoc.MaxDepth {
		r.err = errTooDeep
	}
	return r.err == nil
}

func (r *tomlReader) addKey(table *Node, s *slot) {
	table.add(s)
	if len(table.Entries) > maxTOMLKeys {
		r.err = errTableTooWide
	}
}

func (r *tomlReader) newTable(kind Kind, offset int) *Node {
	return &Node{
		Kind:   kind,
		Line:   r.lines.line(offset),
		layout: &layout{style: sections, table: &tomlTable{header: -1}},
	}
}

// keys returns the parts of a dotted key, with the offsets of its start and end.
func (r *tomlReader) keys(n *unstable.Node, depth int) (keys []*Node, start, end int) {
	for parts := n.Key(); parts.Next(); {
		part := parts.Node()
		if keys == nil {
			start = int(part.Raw.Offset)
		}
		end = int(part.Raw.Offset + part.Raw.Length)
		keys = append(keys, &Node{Kind: String, Text: string(part.Data), Line: r.lines.line(start)})
		if depth+len(keys) >= yamldoc.MaxDepth {
			r.err = errTooDeep
			break
		}
	}
	return keys, start, end
}

// subtable returns the table or array of tables at a key, and makes one of that kind if there is none.
func (r *tomlReader) subtable(parent, key *Node, kind Kind, offset int) *Node {
	table := parent.layout.table
	if table.members[key.Text] == nil {
		if table.members == nil {
			table.members = map[string]*Node{}
		}
		r.count(0)
		table.members[key.Text] = r.newTable(kind, offset)
		r.addKey(parent, &slot{key: key, value: table.members[key.Text]})
	}
	return table.members[key.Text]
}

// header reads [a.b] or [[a.b]], and returns the table that the following keys belong to.
func (r *tomlReader) header(root *Node, n *unstable.Node) (*Node, *tomlSection) {
	keys, start, end := r.keys(n, 0)
	section := &tomlSection{depth: len(keys), last: start, end: r.nextLine(end)}
	current := root
	for i, key := range keys {
		current.layout.table.last = section
		appends := i == len(keys)-1 && n.Kind == unstable.ArrayTable
		if appends {
			current = r.subtable(current, key, List, start)
			r.count(0)
			current.add(&slot{value: r.newTable(Map, start)})
		} else {
			current = r.subtable(current, key, Map, start)
		}
		if current.Kind == List {
			current.layout.table.last = section
			current = current.Entries[len(current.Entries)-1].Value
		}
	}
	table := current.layout.table
	table.home, table.header, table.last = section, start, section
	return current, section
}

// keyValue reads a key and its value into a table, and returns its end.
func (r *tomlReader) keyValue(table *Node, section *tomlSection, n *unstable.Node, depth int) int {
	keys, start, keyEnd := r.keys(n, depth)
	for _, key := range keys[:len(keys)-1] {
		table = r.subtable(table, key, Map, start)
		table.layout.table.home, table.layout.table.last = section, section
	}
	s := &slot{key: keys[len(keys)-1], start: start}
	s.valueStart = r.skipSpaces(r.skipSpaces(keyEnd) + len("="))
	r.value(s, n.Value(), depth+len(keys))
	r.addKey(table, s)
	return s.end
}

// value reads n into a slot whose valueStart is known.
func (r *tomlReader) value(s *slot, n *unstable.Node, depth int) {
	s.value = &Node{Kind: Verbatim, Text: string(n.Data), Line: r.lines.line(s.valueStart)}
	s.end = s.valueStart + int(n.Raw.Length)
	if !r.count(depth) {
		return
	}
	switch n.Kind {
	case unstable.String:
		s.value.Kind = String
	case unstable.Bool:
		s.value.Kind = Bool
	case unstable.Integer, unstable.Float:
		s.value.Kind = Number
	case unstable.Array, unstable.InlineTable:
		r.collection(s, n, depth)
	default:
	}
}

func (r *tomlReader) collection(s *slot, n *unstable.Node, depth int) {
	value := s.value
	value.Kind, value.layout = List, &layout{open: s.valueStart}
	if n.Kind == unstable.InlineTable {
		value.Kind, value.layout.table = Map, &tomlTable{}
	}
	end := s.valueStart + 1
	for children := n.Children(); r.err == nil && children.Next(); {
		if value.Kind == Map {
			end = r.keyValue(value, nil, children.Node(), depth)
			continue
		}
		start := r.nextItem(end)
		item := &slot{start: start, valueStart: start}
		r.value(item, children.Node(), depth+1)
		value.add(item)
		end = item.end
	}
	s.end = r.nextItem(end) + 1
	if slices.ContainsFunc(value.layout.slots, (*slot).isSpread) {
		value.layout.style = irregular
	}
}

// isSpread reports whether headers or dotted keys spell the slot's value out, so that it has no range of its own.
func (s *slot) isSpread() bool { return s.value.layout != nil && s.value.layout.style == sections }
