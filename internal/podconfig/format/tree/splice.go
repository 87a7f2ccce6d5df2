package tree

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// splice replaces a range of the file.
type splice struct {
	start, end int
	text       []byte
	kind       spliceKind
}

// spliceKind orders the splices that start at one offset.
type spliceKind uint8

const (
	withinLine spliceKind = iota
	wholeLines
	// wholeSections are TOML tables, which would capture any key that came after them.
	wholeSections
)

// editor collects splices. The print methods add to the text of the latest one.
type editor struct {
	source
	// eol is the file's line break.
	eol     string
	splices []splice
	printed int
}

func newEditor(s source) *editor {
	e := &editor{source: s, eol: "\n"}
	if s.at(s.lineEnd(0)) == '\r' {
		e.eol = string(s.content[s.lineEnd(0):s.nextLine(0)])
	}
	return e
}

func (e *editor) replace(start, end int) {
	e.splices = append(e.splices, splice{start: start, end: end})
}

func (e *editor) insert(at int) { e.replace(at, at) }

// insertLines starts new lines at the start of a line, or at the end of the file.
func (e *editor) insertLines(at int, kind spliceKind) {
	e.splices = append(e.splices, splice{start: at, end: at, kind: kind})
}

// deleteLines removes every line that the range touches.
func (e *editor) deleteLines(start, end int) {
	e.splices = append(e.splices, splice{start: e.lineStart(start), end: e.nextLine(end), kind: wholeLines})
}

// full reports that the result is too large already. Writers then stop, since an alias can stand for much text.
func (e *editor) full() bool { return e.printed > maxFileBytes }

func (e *editor) print(texts ...string) {
	last := &e.splices[len(e.splices)-1]
	for _, text := range texts {
		if !e.full() {
			last.text = append(last.text, text...)
			e.printed += len(text)
		}
	}
}

// printFlow prints a collection on one line.
func (e *editor) printFlow(n *Node, printEntry func(Entry)) {
	opening, closing := n.brackets()
	e.print(opening)
	for i, entry := range n.Entries {
		if i > 0 {
			e.print(", ")
		}
		printEntry(entry)
	}
	e.print(closing)
}

// result applies the splices.
func (e *editor) result() ([]byte, error) {
	if e.full() {
		return nil, ErrTooLarge
	}
	slices.SortStableFunc(e.splices, func(a, b splice) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end), cmp.Compare(a.kind, b.kind))
	})
	out := make([]byte, 0, len(e.content)+e.printed)
	done := 0
	for _, s := range e.splices {
		if s.start < done || s.end < s.start || s.end > len(e.content) {
			return nil, ErrInexact
		}
		out = append(out, e.content[done:s.start]...)
		lineIsOpen := len(out) > 0 && !isNewline(out[len(out)-1])
		if s.kind != withinLine && len(s.text) > 0 && lineIsOpen {
			out = append(out, e.eol...)
		}
		if s.kind == wholeSections && len(out) > 0 && !bytes.HasSuffix(out, []byte(e.eol+e.eol)) {
			out = append(out, e.eol...)
		}
		out = append(out, s.text...)
		done = s.end
	}
	return append(out, e.content[done:]...), nil
}

// quote writes a string in double quotes, with only the escapes that JSON, TOML and every version of YAML share.
func quote(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\t':
			b.WriteString(`\t`)
		case r <= 0xffff && !strconv.IsPrint(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}
