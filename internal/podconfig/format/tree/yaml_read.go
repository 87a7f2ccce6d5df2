package tree

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

// yamlReader converts the parser's nodes. They say where each value starts, and it finds where each ends.
type yamlReader struct {
	source
	document *Document
	anchors  map[*yaml.Node]*Node
	// inherited counts the entries that merge keys have copied.
	inherited int
	// cursor is at the line and column of the latest node.
	cursor struct{ offset, line, column int }
}

// blockScalar is a value that starts with | or >.
type blockScalar struct {
	value *Node
	// header is the offset of the | or >.
	header int
}

func readYAML(d *Document) *Error {
	content := d.source.content
	if countYAMLIndicators(content) > MaxValues {
		return errTooManyValues
	}
	if !utf8.Valid(content) || bytes.HasPrefix(content, []byte("\xef\xbb\xbf")) {
		return &Error{Message: "not valid YAML: it is not UTF-8 text, or has a second byte-order mark"}
	}
	roots, err := yamldoc.ParseStream(content)
	if err != nil {
		return yamlFault(content, err)
	}
	r := &yamlReader{source: d.source, document: d, anchors: map[*yaml.Node]*Node{}}
	r.cursor.line, r.cursor.column = 1, 1
	documents := &Node{Kind: List, layout: &layout{style: stream}}
	for _, root := range roots {
		s := &slot{start: r.offset(root)}
		s.lead = s.start
		r.value(s, root)
		if s.value.Kind != Null {
			documents.add(s)
		} else if s.end > s.start {
			d.top = s
		}
	}
	switch len(documents.Entries) {
	case 0:
	case 1:
		d.top = documents.layout.slots[0]
	default:
		d.top, d.Stream = &slot{value: documents}, true
	}
	if r.inherited > MaxValues || !new(extent).fits(documents) {
		return errExpandsTooFar
	}
	slices.Sort(d.Repeats)
	return nil
}

func yamlFault(content []byte, err error) *Error {
	fault := &Error{Detail: err.Error()}
	if syntax, ok := errors.AsType[*yamldoc.Error](err); ok {
		fault.Line, fault.Detail = syntax.Line, syntax.Message
	}
	cause := yamldoc.LikelyCause(content, fault.Line)
	fault.Message = "not valid YAML" + cmp.Or(cause, ", or past the limits on nesting and aliases")
	return fault
}

// offset converts a node's line and column, which count characters. Nodes come in the file's order.
func (r *yamlReader) offset(n *yaml.Node) int {
	c := &r.cursor
	for c.offset < len(r.content) && (c.line < n.Line || c.line == n.Line && c.column < n.Column) {
		char, size := utf8.DecodeRune(r.content[c.offset:])
		c.offset += size
		c.column++
		if isYAMLBreak(char) && (char != '\r' || r.at(c.offset) != '\n') {
			c.line, c.column = c.line+1, 1
		}
	}
	return c.offset
}

func isYAMLBreak(r rune) bool {
	return r == '\n' || r == '\r' || r == 0x85 || r == 0x2028 || r == 0x2029
}
func isYAMLSpace(r rune) bool { return r == ' ' || r == '\t' || isYAMLBreak(r) }

// yamlProperty matches an anchor or a tag.
var yamlProperty = regexp.MustCompile(`^(!<[^>]*>|[&!][^\s,\[\]{}]*)`)

// value reads n into a slot whose lead is known.
func (r *yamlReader) value(s *slot, n *yaml.Node) {
	if n.Kind == yaml.AliasNode {
		s.value, s.alias = r.anchors[n.Alias], true
		s.valueStart = r.offset(n)
		s.end = s.valueStart + len("*") + len(n.Value)
		return
	}

	value := &Node{Line: int32(n.Line), anchored: n.Anchor != ""}
	if n.Style&yaml.TaggedStyle != 0 || n.Tag == "!" {
		value.Tag = n.Tag
	}
	isEmpty := n.Kind == yaml.ScalarNode && n.Value == "" && n.Style&^yaml.TaggedStyle == 0
	s.value, s.valueStart = value, s.lead
	if !isEmpty || value.anchored || value.Tag != "" {
		s.valueStart = r.offset(n)
	}
	body := s.valueStart
	s.end = body
	for _, present := range []bool{value.anchored, value.Tag != ""} {
		if present && body < len(r.content) {
			s.end = body + len(yamlProperty.Find(r.content[body:]))
			body = r.nextToken(s.end)
		}
	}

	if n.Kind != yaml.ScalarNode {
		s.end = r.collection(value, n, body)
	} else {
		describeScalar(value, n)
		if !isEmpty {
			s.end = r.scalarEnd(value, n, body)
		}
	}
	if value.anchored {
		r.anchors[n] = value
	}
}

// ambiguous matches the plain scalars that YAML 1.1 reads as something else than the parser's string.
var ambiguous = regexp.MustCompile(`^((?i:y|n|yes|no|on|off)|=|[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+(\.[0-9_]*)?` +
	`|[-+]?0b[01_]+|[-+]?0x[0-9a-fA-F_]+|[-+]?[0-9][0-9_]*|\d{4}-\d\d?-\d\d?[Tt ][-+:.\d Z]+)$`)

func describeScalar(value *Node, n *yaml.Node) {
	value.Kind, value.Text = String, n.Value
	value.Quoted = n.Style&^yaml.TaggedStyle != 0
	switch tag := n.ShortTag(); {
	case value.Tag == "!!str":
		value.Tag, value.Quoted = "", true
	case value.Quoted:
	case value.Tag != "":
		if n.Value == "" || plainWord.MatchString(n.Value) || plainNumber.MatchString(n.Value) {
			value.Kind = Verbatim
		}
	case tag == "!!null":
		value.Kind, value.Text = Null, "null"
	case tag == "!!bool":
		value.Kind, value.Text = Bool, strings.ToLower(n.Value)
	case tag == "!!int" || tag == "!!float":
		value.Kind = Number
	case tag != "!!str" || mayBeAmbiguous(n.Value) && ambiguous.MatchString(n.Value):
		value.Kind = Verbatim
	}
}

// mayBeAmbiguous spares most words the regular expression.
func mayBeAmbiguous(s string) bool { return len(s) <= len("yes") || s[0] <= '9' }

// scalarEnd returns the end of a scalar that is not empty, and whose anchor and tag end before start.
func (r *yamlReader) scalarEnd(value *Node, n *yaml.Node, start int) int {
	switch {
	case n.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0:
		return r.quotedEnd(start)
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0:
		return r.textEnd(start, n.Value)
	}

	// A block scalar ends with its last line, which may be a blank one that it keeps.
	end := r.lineEnd(r.textEnd(r.lineEnd(start), n.Value))
	words := strings.TrimRightFunc(n.Value, isYAMLSpace)
	blankLines := strings.Count(strings.TrimSuffix(n.Value[len(words):], "\n"), "\n")
	if words == "" && n.Value != "" {
		blankLines++
	}
	for range blankLines {
		end = r.lineEnd(r.nextLine(end))
	}
	if end == len(r.content) {
		r.document.unterminated = &blockScalar{value: value, header: start}
	}
	return end
}

func (r *yamlReader) quotedEnd(start int) int {
	mark := r.at(start)
	for pos := start + 1; pos < len(r.content); pos++ {
		switch c := r.content[pos]; {
		case mark == '"' && c == '\\', mark == '\'' && c == mark && r.at(pos+1) == mark:
			pos++
		case c == mark:
			return pos + 1
		}
	}
	return len(r.content)
}

// textEnd returns the end of unquoted text. The file has the same characters as the value, but for white space.
func (r *yamlReader) textEnd(start int, value string) int {
	left := 0
	for _, char := range value {
		if !isYAMLSpace(char) {
			left++
		}
	}
	end := start
	for left > 0 && end < len(r.content) {
		char, size := utf8.DecodeRune(r.content[end:])
		end += size
		if !isYAMLSpace(char) {
			left--
		}
	}
	return end
}

// collection reads the entries of a sequence or mapping that starts at start, and returns its end.
func (r *yamlReader) collection(value *Node, n *yaml.Node, start int) (end int) {
	value.Kind, value.layout = List, &layout{style: block, open: start}
	step := 1
	if n.Kind == yaml.MappingNode {
		value.Kind, step = Map, 2
	}
	end = start
	opening, _ := value.brackets()
	if n.Style&yaml.FlowStyle != 0 {
		value.layout.style = irregular
		if r.at(start) == opening[0] {
			value.layout.style, end = bracketed, start+1
		}
	}

	value.Entries = make([]Entry, 0, len(n.Content)/step)
	value.layout.slots = make([]*slot, 0, len(n.Content)/step)
	for i := 0; i < len(n.Content); i += step {
		s := &slot{start: r.nextItem(end)}
		s.lead = s.start
		if value.Kind == Map {
			r.key(s, n.Content[i])
		} else if value.layout.style == block {
			s.lead += len("-")
		}
		r.value(s, n.Content[i+step-1])
		value.add(s)
		end = s.end
		// The parser's nodes take more memory than ours, so they are let go at once.
		clear(n.Content[i : i+step])
	}
	if value.Kind == Map {
		value.Entries = lastWins(value.Entries, r.document.noteRepeat)
		r.applyMergeKeys(value)
	}
	if value.layout.style == bracketed {
		end = r.nextItem(end) + 1
	}
	return end
}

// key reads the key of a slot, and moves its lead past the colon.
func (r *yamlReader) key(s *slot, n *yaml.Node) {
	key := slot{lead: s.start}
	if r.at(s.start) == '?' {
		key.lead++
	}
	r.value(&key, n)
	s.key = key.value
	s.merge = yamldoc.IsMergeKey(yamldoc.Resolve(n))
	colon := r.nextToken(key.end)
	s.lead, s.bare = colon+1, r.at(colon) != ':'
	if s.bare {
		s.lead = key.end
	}
}

// applyMergeKeys follows PyYAML: a mapping's own keys win, and an earlier merged mapping beats a later one.
func (r *yamlReader) applyMergeKeys(mapping *Node) {
	var inherited []Entry
	for _, s := range mapping.layout.slots {
		if !s.merge {
			continue
		}
		sources := []Entry{{Value: s.value}}
		if s.value.Kind == List {
			sources = s.value.Entries
		}
		for _, source := range slices.Backward(sources) {
			r.inherited += len(source.Value.Entries)
			if r.inherited > MaxValues {
				return
			}
			for _, entry := range source.Value.Entries {
				inherited = append(inherited, Entry{Key: entry.Key, Value: entry.Value})
			}
		}
	}
	if inherited != nil {
		ignore := func(Entry) {}
		mapping.layout.inherited = lastWins(inherited, ignore)
		mapping.Entries = lastWins(slices.Concat(mapping.layout.inherited, mapping.Entries), ignore)
	}
}
