package tree

import (
	"slices"
	"strconv"
	"strings"
)

// Kind is the type of a Node.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Bool
	Number
	String
	// Verbatim is a scalar that only its spelling describes: a date, or a YAML word
	// such as "off", which is a boolean to some readers and text to others.
	Verbatim
	List
	Map
)

// Node is a value. It must not be changed once it is part of a tree.
type Node struct {
	Kind Kind
	// Quoted says that a String is written in quotes even where YAML needs none.
	Quoted bool
	// anchored says that YAML aliases may refer to the node.
	anchored bool
	// Line is where the file has the value, or zero for a new one.
	Line int32
	// Text is a String's value, and any other scalar's spelling.
	Text string
	// Tag is an explicit YAML tag, such as !include.
	Tag string
	// Entries are a List's items or a Map's members. A Map has each key once.
	Entries []Entry

	// layout is set for a List or Map of the file, and for its edited copies.
	layout *layout
}

// Entry is an item of a List or a member of a Map.
type Entry struct {
	// Key is a scalar, and nil in a List.
	Key   *Node
	Value *Node

	// slot is nil for an entry that the file does not spell out in this collection.
	slot *slot
}

// Text returns a String.
func Text(s string) *Node { return &Node{Kind: String, Text: s} }

// Is reports whether n, which may be nil, is of that kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

func (n *Node) isCollection() bool { return n.Kind == List || n.Kind == Map }

// Get returns the value of a Map's key, or nil. It takes time in proportion to the Map's size.
func (n *Node) Get(key string) *Node {
	if !n.Is(Map) {
		return nil
	}
	for _, entry := range n.Entries {
		if entry.Key.Text == key {
			return entry.Value
		}
	}
	return nil
}

// With returns an edited copy of a List or Map. Entries taken from n keep their place in the file,
// whatever their new Value. They must stay in order, and new entries may only stand before or after them.
func (n *Node) With(entries []Entry) *Node {
	edited := *n
	edited.Entries = entries
	return &edited
}

// Edit returns a copy of a Map in which each of keys has the value that edit returns for it.
// A nil value is an absent key. If no value changes, it returns n itself.
func (n *Node) Edit(keys []*Node, edit func(key string, old *Node) *Node) *Node {
	entries := slices.Clone(n.Entries)
	positions := make(map[string]int, len(entries))
	for i, entry := range entries {
		positions[entry.Key.Text] = i
	}
	for _, key := range keys {
		i, found := positions[key.Text]
		if found {
			entries[i].Value = edit(key.Text, entries[i].Value)
		} else {
			entries = append(entries, Entry{Key: key, Value: edit(key.Text, nil)})
		}
	}
	entries = slices.DeleteFunc(entries, func(entry Entry) bool { return entry.Value == nil })
	if slices.Equal(entries, n.Entries) {
		return n
	}
	return n.With(entries)
}

// Equal reports whether two trees hold the same values. The order of a Map's keys does not count.
func Equal(a, b *Node) bool {
	switch {
	case a == b:
		return true
	case a == nil || b == nil:
		return false
	case a.Kind != b.Kind || a.Text != b.Text || a.Tag != b.Tag || len(a.Entries) != len(b.Entries):
		return false
	}
	return slices.EqualFunc(a.sorted(), b.sorted(), func(a, b Entry) bool {
		return Equal(a.Key, b.Key) && Equal(a.Value, b.Value)
	})
}

// sorted returns a Map's entries by key, and a List's as they are.
func (n *Node) sorted() []Entry {
	byKey := func(a, b Entry) int { return strings.Compare(a.Key.Text, b.Key.Text) }
	if n.Kind != Map || slices.IsSortedFunc(n.Entries, byKey) {
		return n.Entries
	}
	entries := slices.Clone(n.Entries)
	slices.SortFunc(entries, byKey)
	return entries
}

// String gives the tree as one printable line, which is the same for trees that are Equal.
func (n *Node) String() string { return string(n.appendText(nil)) }

func (n *Node) appendText(out []byte) []byte {
	if n.Tag != "" {
		out = append(out, printable(n.Tag)+" "...)
	}
	switch {
	case n.Kind == String:
		return strconv.AppendQuote(out, n.Text)
	case !n.isCollection():
		return append(out, printable(n.Text)...)
	}
	opening, closing := n.brackets()
	out = append(out, opening...)
	for i, entry := range n.sorted() {
		if i > 0 {
			out = append(out, ", "...)
		}
		if entry.Key != nil {
			out = append(entry.Key.appendText(out), ": "...)
		}
		out = entry.Value.appendText(out)
	}
	return append(out, closing...)
}

func (n *Node) brackets() (opening, closing string) {
	if n.Kind == Map {
		return "{", "}"
	}
	return "[", "]"
}

func printable(s string) string {
	if s == "" || strings.ContainsFunc(s, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(s)
	}
	return s
}

// lastWins keeps each key once, at its first position and with its last value.
// It calls repeated for each entry that replaces another.
func lastWins(entries []Entry, repeated func(Entry)) []Entry {
	positions := make(map[string]int, len(entries))
	unique := entries[:0]
	for _, entry := range entries {
		i, seen := positions[entry.Key.Text]
		if seen {
			unique[i] = entry
			repeated(entry)
			continue
		}
		positions[entry.Key.Text] = len(unique)
		unique = append(unique, entry)
	}
	return unique
}
