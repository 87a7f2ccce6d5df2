package tree

import (
	"regexp"
	"slices"
	"strings"
)

type tomlWriter struct{ *editor }

func writeTOML(e *editor, d *Document, root *Node) {
	w := tomlWriter{e}
	original := d.top.value
	if root.layout != original.layout {
		root = original.With(root.Entries)
	}
	w.editTable(nil, original, root)
}

// editTable edits a table that headers or dotted keys spell out. path has its keys, as they are written.
func (w tomlWriter) editTable(path []string, original, edited *Node) {
	c := compare(original, edited)
	var added []Entry
	for i, s := range original.layout.slots {
		n := c.values[i]
		switch {
		case n == nil:
			w.deleteSlot(s)
		case Equal(n, s.value):
		case !s.isSpread():
			w.editItem(s, n, false)
		case s.editsInPlace(n) && n.Kind == List && isSection(Entry{Value: n}):
			w.editTables(subpath(path, s.key), s.value, n)
		case s.editsInPlace(n) && n.Kind == Map && (len(n.Entries) > 0 || n.layout.table.header >= 0):
			w.editTable(subpath(path, s.key), s.value, n)
		default:
			w.deleteSlot(s)
			added = append(added, Entry{Key: s.key, Value: n})
		}
	}
	w.addMembers(path, original, append(added, c.after...))
}

func (w tomlWriter) addMembers(path []string, original *Node, entries []Entry) {
	table := original.layout.table
	keys := slices.DeleteFunc(slices.Clone(entries), isSection)
	switch home := table.home; {
	case len(keys) == 0:
	case home == nil:
		w.insertLines(w.sectionEnd(table.last), wholeSections)
		w.print("[", strings.Join(path, "."), "]", w.eol)
		w.printKeys("", nil, keys)
	case home.last < 0:
		w.insertLines(w.sectionEnd(home), wholeLines)
		w.printKeys("", nil, keys)
	default:
		w.insertLines(home.end, wholeLines)
		w.printKeys(w.indentation(home.last), path[home.depth:], keys)
	}
	w.insertSections(w.sectionEnd(table.last), path, entries)
}

// sectionEnd returns where a new key of a section goes. If the top of the file has none,
// that is above the first header.
func (w tomlWriter) sectionEnd(section *tomlSection) int {
	if section.last >= 0 {
		return section.end
	}
	header := w.nextToken(0)
	if header == len(w.content) {
		return header
	}
	return w.aboveComments(header)
}

// editTables edits an array of tables.
func (w tomlWriter) editTables(path []string, original, edited *Node) {
	c := compare(original, edited)
	first := original.Entries[0].Value.layout.table
	for _, item := range c.before {
		w.insertTable(w.aboveComments(first.header), path, item.Value, "[[", "]]")
	}
	for i, s := range original.layout.slots {
		if c.values[i] == nil {
			w.deleteSlot(s)
		} else if c.values[i] != s.value {
			w.editTable(path, s.value, c.values[i])
		}
	}
	for _, item := range c.after {
		w.insertTable(original.layout.table.last.end, path, item.Value, "[[", "]]")
	}
}

// deleteSlot removes the lines of a key, or those of a table and all that is in it.
func (w tomlWriter) deleteSlot(s *slot) {
	if !s.isSpread() {
		w.deleteLines(s.start, s.end)
		return
	}
	if header := s.value.layout.table.header; header >= 0 {
		w.deleteLines(header, header)
	}
	for _, inner := range s.value.layout.slots {
		w.deleteSlot(inner)
	}
}

func (w tomlWriter) editItem(s *slot, n *Node, _ bool) {
	switch {
	case Equal(n, s.value):
	case s.editsInPlace(n):
		w.editBrackets(w, s.value, n)
	default:
		w.replace(s.valueStart, s.end)
		w.printValue(n)
	}
}

// isSection reports whether a new entry gets headers of its own.
func isSection(entry Entry) bool {
	n := entry.Value
	isNotTable := func(item Entry) bool { return item.Value.Kind != Map }
	return n.Kind == Map || n.Kind == List && len(n.Entries) > 0 && !slices.ContainsFunc(n.Entries, isNotTable)
}

// insertSections adds those of a table's entries that get headers.
func (w tomlWriter) insertSections(at int, path []string, entries []Entry) {
	for _, entry := range entries {
		switch {
		case w.full() || !isSection(entry):
		case entry.Value.Kind == Map:
			w.insertTable(at, subpath(path, entry.Key), entry.Value, "[", "]")
		default:
			for _, item := range entry.Value.Entries {
				w.insertTable(at, subpath(path, entry.Key), item.Value, "[[", "]]")
			}
		}
	}
}

func (w tomlWriter) insertTable(at int, path []string, n *Node, opening, closing string) {
	keys := slices.DeleteFunc(slices.Clone(n.Entries), isSection)
	// The headers of its subtables imply a table that has nothing else.
	if len(keys) > 0 || len(n.Entries) == 0 || opening == "[[" {
		w.insertLines(at, wholeSections)
		w.print(opening, strings.Join(path, "."), closing, w.eol)
		w.printKeys("", nil, keys)
	}
	w.insertSections(at, path, n.Entries)
}

func (w tomlWriter) printKeys(indent string, prefix []string, entries []Entry) {
	for _, entry := range entries {
		w.print(indent)
		for _, key := range prefix {
			w.print(key, ".")
		}
		w.printItem(entry, false, "")
		w.print(w.eol)
	}
}

func (w tomlWriter) printItem(entry Entry, _ bool, _ string) {
	if entry.Key != nil {
		w.print(tomlKey(entry.Key), " = ")
	}
	w.printValue(entry.Value)
}

func (w tomlWriter) printValue(n *Node) {
	switch {
	case n.Kind == String:
		w.print(quote(n.Text))
	case n.isCollection():
		w.printFlow(n, func(entry Entry) { w.printItem(entry, false, "") })
	default:
		w.print(n.Text)
	}
}

var bareTOMLKey = regexp.MustCompile(`^[\w-]+$`)

func tomlKey(key *Node) string {
	if bareTOMLKey.MatchString(key.Text) {
		return key.Text
	}
	return quote(key.Text)
}

func subpath(path []string, key *Node) []string { return append(slices.Clip(path), tomlKey(key)) }
