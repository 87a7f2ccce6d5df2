package tree

import (
	"regexp"
	"strings"
)

type yamlWriter struct {
	*editor
	// intact holds the anchored nodes that stay as they are, so that aliases can go on naming them.
	intact map[*Node]bool
	// unterminated is the file's, and keptUnterminated says that the edit leaves it there.
	unterminated     *blockScalar
	keptUnterminated bool
}

func writeYAML(e *editor, d *Document, root *Node) {
	w := &yamlWriter{editor: e, intact: map[*Node]bool{}, unterminated: d.unterminated}
	if d.top == nil {
		w.insertLines(len(w.content), wholeLines)
		w.printBlock(root, "")
		w.print(w.eol)
		return
	}
	w.editDocument(d.top, root)

	appends := w.deletedUpTo() == len(w.content)
	if w.keptUnterminated && appends {
		w.stripFinalBreak(w.unterminated.header)
	}
}

// stripFinalBreak keeps a block scalar from gaining the line break that now follows it.
func (w *yamlWriter) stripFinalBreak(header int) {
	end := header + 1
	for strings.IndexByte("+-123456789", w.at(end)) >= 0 {
		end++
	}
	w.replace(header+1, end)
	w.print(strings.Trim(string(w.content[header+1:end]), "+-"), "-")
}

// keep edits a slot's value where it stands, if n is that value or an edited copy of it.
// It reports false if the value has to be written anew.
func (w *yamlWriter) keep(s *slot, n *Node, inFlow bool) bool {
	old := s.value
	if s.key != nil && s.key.anchored {
		w.intact[s.key] = true
	}
	switch {
	case s.alias:
		return w.intact[old] && Equal(n, old)
	case !s.editsInPlace(n):
		if !Equal(n, old) {
			return false
		}
		if old.isCollection() {
			return w.keep(s, old, inFlow)
		}
		n = old
		w.keptUnterminated = w.keptUnterminated || w.unterminated != nil && w.unterminated.value == old
	case old.layout.style == block:
		w.editBlock(old, n)
	case old.layout.style == stream:
		for _, document := range n.Entries {
			w.editDocument(document.slot, document.Value)
		}
	case n == old:
		for _, inner := range old.layout.slots {
			w.editItem(inner, inner.value, false)
		}
	case !inFlow && s.end-s.valueStart == len("{}"):
		return false // An empty collection is a placeholder, and its first entries make it a block.
	default:
		w.editBrackets(w, old, n)
	}
	if old.anchored && n == old {
		w.intact[old] = true
	}
	return true
}

func (w *yamlWriter) editDocument(s *slot, n *Node) {
	if w.keep(s, n, false) {
		return
	}
	w.replace(s.valueStart, s.end)
	if w.beginsLine(s.valueStart) {
		w.printBlock(n, w.column(s.valueStart))
	} else {
		w.print(w.eol)
		w.printBlock(n, "")
	}
	if s.end == len(w.content) {
		w.print(w.eol)
	}
}

// editBlock edits a block mapping or sequence, whose entries each start a line or follow a dash.
func (w *yamlWriter) editBlock(original, edited *Node) {
	slots, c := original.layout.slots, compare(original, edited)
	first, last := slots[0], slots[len(slots)-1]

	if len(c.before) > 0 && w.beginsLine(first.start) {
		w.insertEntries(w.aboveComments(first.start), c.before, w.column(first.start))
	} else if len(c.before) > 0 {
		indent := w.column(first.start)
		w.insert(first.start)
		w.printEntries(c.before, indent)
		w.print(w.eol, indent)
	}

	for i, s := range slots {
		switch {
		case c.values[i] != nil:
			if !w.keep(s, c.values[i], false) {
				w.replaceInBlock(s, c.values[i])
			}
		case w.beginsLine(s.start):
			w.deleteLines(s.start, s.end)
		default:
			w.replace(s.start, w.lineEnd(s.end))
		}
	}

	if len(c.after) > 0 {
		w.insertEntries(w.nextLine(last.end), c.after, w.column(first.start))
	} else if c.kept == 0 {
		// A block cannot be empty. A sequence may be level with its key, but its brackets may not.
		indent := w.column(first.start)
		if edited.Kind == List {
			indent += "  "
		}
		opening, closing := edited.brackets()
		w.insertLines(w.nextLine(last.end), wholeLines)
		w.print(indent, opening, closing, w.eol)
	}
}

func (w *yamlWriter) insertEntries(at int, entries []Entry, indent string) {
	w.insertLines(at, wholeLines)
	w.print(indent)
	w.printEntries(entries, indent)
	w.print(w.eol)
}

// replaceInBlock writes a new value for an entry of a block.
func (w *yamlWriter) replaceInBlock(s *slot, n *Node) {
	old := s.value
	wasFlow := !s.alias && len(old.Entries) > 0 && old.layout.style != block
	wasBlock := !s.alias && len(old.Entries) > 0 && old.layout.style == block
	end := s.end
	if wasBlock {
		end = w.lineEnd(end) // A comment there is about the last entry.
	}
	indent := w.column(s.start)
	switch {
	case !isBlock(n) || wasFlow:
		w.replaceInline(s, end, n)
	case s.key == nil:
		w.replace(s.lead, end)
		w.print(" ")
		w.printBlock(n, indent+"  ")
	case wasBlock && old.Kind == n.Kind && s.valueStart == old.layout.open:
		w.replace(s.valueStart, end)
		w.printBlock(n, w.column(s.valueStart))
	default:
		w.replace(s.lead, end)
		w.insertEntries(w.nextLine(end), n.Entries, nested(indent, n))
	}
}

// replaceInline writes a value on the line of its key or dash.
func (w *yamlWriter) replaceInline(s *slot, end int, n *Node) {
	switch {
	case s.bare:
		w.replace(s.lead, end)
		w.print(": ")
	case s.valueStart > s.lead && s.valueStart == w.skipSpaces(s.lead), s.lead == s.start:
		w.replace(s.valueStart, end)
	default:
		w.replace(s.lead, end)
		w.print(" ")
	}
	w.printInline(n)
}

func (w *yamlWriter) editItem(s *slot, n *Node, _ bool) {
	if !w.keep(s, n, true) {
		w.replaceInline(s, s.end, n)
	}
}

func (w *yamlWriter) printItem(entry Entry, _ bool, _ string) {
	if entry.Key != nil {
		w.printKey(entry.Key, " ")
		w.print(" ")
	}
	w.printInline(entry.Value)
}

// isBlock reports whether a new value is written on lines of its own.
func isBlock(n *Node) bool { return len(n.Entries) > 0 && n.Tag == "" }

// nested returns the indentation of a key's block value. Sequences are level with their key, as in Kubernetes' YAML.
func nested(indent string, n *Node) string {
	if n.Kind == List {
		return indent
	}
	return indent + "  "
}

// printBlock prints a value whose first line is indented already, and leaves its last line open.
func (w *yamlWriter) printBlock(n *Node, indent string) {
	if isBlock(n) {
		w.printEntries(n.Entries, indent)
	} else {
		w.printInline(n)
	}
}

func (w *yamlWriter) printEntries(entries []Entry, indent string) {
	for i, entry := range entries {
		if w.full() {
			return
		}
		if i > 0 {
			w.print(w.eol, indent)
		}
		if entry.Key == nil {
			w.print("- ")
			w.printBlock(entry.Value, indent+"  ")
			continue
		}
		w.printKey(entry.Key, w.eol+indent)
		inner := nested(indent, entry.Value)
		if isBlock(entry.Value) {
			w.print(w.eol, inner)
		} else {
			w.print(" ")
		}
		w.printBlock(entry.Value, inner)
	}
}

// maxSimpleKey is under the 1,024 characters past which YAML wants a question mark before a key.
const maxSimpleKey = 1000

// printKey prints a key and its colon. A long key is parted from the colon by separator.
func (w *yamlWriter) printKey(key *Node, separator string) {
	text := yamlScalar(key)
	if len(text) > maxSimpleKey {
		w.print("? ", text, separator, ":")
	} else {
		w.print(text, ":")
	}
}

func (w *yamlWriter) printInline(n *Node) {
	switch {
	case w.full():
	case n.isCollection():
		w.print(yamlTag(n))
		w.printFlow(n, func(entry Entry) { w.printItem(entry, false, "") })
	default:
		w.print(yamlScalar(n))
	}
}

// No reader of YAML 1.1 or 1.2 takes a plainWord for anything but a string, unless it is a reservedWord.
var (
	plainWord    = regexp.MustCompile(`^[A-Za-z_/][\w./-]*$`)
	reservedWord = regexp.MustCompile(`^(?i)(y|n|yes|no|on|off|true|false|null|_[\d_.]*)$`)
	plainNumber  = regexp.MustCompile(`^[-+]?\.?[0-9][-+\w.]*$`)
)

func yamlScalar(n *Node) string {
	isSafeWord := plainWord.MatchString(n.Text) && !reservedWord.MatchString(n.Text)
	if n.Kind == String && (n.Quoted || n.Tag != "" || !isSafeWord) {
		return yamlTag(n) + quote(n.Text)
	}
	return yamlTag(n) + n.Text
}

func yamlTag(n *Node) string {
	switch {
	case n.Tag == "":
		return ""
	case n.Tag[0] == '!':
		return n.Tag + " "
	}
	return "!<" + n.Tag + "> "
}
