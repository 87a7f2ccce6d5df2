package yaml11

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// Kind is the type that PyYAML gives a value.
type Kind uint8

// The kinds of value. Special is a date, = or <<, none of which Zuul can load.
const (
	Null Kind = iota
	Bool
	Int
	Float
	Special
	Text
	List
	Map
)

// Node is a value. The zero Node is null, and comes from nowhere.
type Node struct {
	Kind  Kind
	Line  int32
	File  *string // shared by all the nodes of a file
	Text  string  // a scalar as it was written, so that 1.10 can still become text
	Items []Node  // a list's items; a map's keys and values in turn
}

// NewText returns text with n's file and line.
func (n *Node) NewText(text string) Node {
	return Node{Kind: Text, Line: n.Line, File: n.File, Text: text}
}

// NewList returns a list with n's file and line.
func (n *Node) NewList(items ...Node) Node {
	return Node{Kind: List, Line: n.Line, File: n.File, Items: items}
}

// NewMap returns a map, of keys and values in turn, with n's file and line.
func (n *Node) NewMap(items ...Node) Node {
	return Node{Kind: Map, Line: n.Line, File: n.File, Items: items}
}

// Is reports whether n is there, and of that kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Absent reports whether n is not there, or null.
func (n *Node) Absent() bool { return n == nil || n.Kind == Null }

// Scalar returns what was written for a scalar other than null, and otherwise nothing.
func (n *Node) Scalar() string {
	if n.Absent() {
		return ""
	}
	return n.Text
}

// True reports whether n is the boolean true.
func (n *Node) True() bool { return n.Is(Bool) && booleans[n.Text] }

// Pairs yields a map's keys and values, and nothing for anything else.
func (n *Node) Pairs() iter.Seq2[*Node, *Node] {
	return func(yield func(*Node, *Node) bool) {
		for i := 0; n.Is(Map) && i < len(n.Items); i += 2 {
			if !yield(&n.Items[i], &n.Items[i+1]) {
				return
			}
		}
	}
}

// Each yields a list's items. Any other value but null counts as a list of itself, as it does for Zuul.
func (n *Node) Each() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if !n.Absent() && n.Kind != List {
			yield(n)
		}
		for i := 0; n.Is(List) && i < len(n.Items); i++ {
			if !yield(&n.Items[i]) {
				return
			}
		}
	}
}

// Get returns the value of a map's key, or nil.
func (n *Node) Get(key string) *Node {
	for k, v := range n.Pairs() {
		if k.Text == key {
			return v
		}
	}
	return nil
}

// SortKeys orders the keys of every map in n.
func (n *Node) SortKeys() {
	for i := range n.Items {
		n.Items[i].SortKeys()
	}
	if n.Kind != Map || len(n.Items) <= 2 {
		return
	}
	n.Items = slices.Concat(slices.SortedFunc(slices.Chunk(n.Items, 2), func(a, b []Node) int {
		return strings.Compare(a[0].Text, b[0].Text)
	})...)
}

var booleans = map[string]bool{
	"yes": true, "Yes": true, "YES": true, "true": true, "True": true, "TRUE": true,
	"on": true, "On": true, "ON": true,
	"no": false, "No": false, "NO": false, "false": false, "False": false, "FALSE": false,
	"off": false, "Off": false, "OFF": false,
}

// These follow PyYAML, which departs from the letter of YAML 1.1: for one, 1e3 is text.
var (
	integer = regexp.MustCompile(`^[-+]?(0b_*[01][01_]*|0x_*[[:xdigit:]][[:xdigit:]_]*|` +
		`0[0-7_]*|[1-9][\d_]*(:[0-5]?\d)*)$`)
	float = regexp.MustCompile(`^(([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?|` +
		`[-+]?\d[\d_]*(:[0-5]?\d)+\.[\d_]*|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
	special = regexp.MustCompile(`^(=|<<|[-+]?0[bx]_+|\d{4}-\d\d-\d\d|` +
		`\d{4}-\d\d?-\d\d?([Tt]|[ \t]+)\d\d?:\d\d:\d\d(\.\d*)?([ \t]*(Z|[-+]\d\d?(:\d\d)?))?)$`)
)

// resolve types an unquoted scalar.
func resolve(text string) Kind {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Null
	}
	if _, ok := booleans[text]; ok {
		return Bool
	}
	switch {
	case !strings.ContainsAny(text[:1], "+-.0123456789=<"):
		return Text
	case integer.MatchString(text):
		return Int
	case float.MatchString(text):
		return Float
	case special.MatchString(text):
		return Special
	}
	return Text
}
