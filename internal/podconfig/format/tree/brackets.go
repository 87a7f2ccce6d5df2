package tree

// bracketWriter is what editBrackets needs of a syntax.
type bracketWriter interface {
	// editItem gives a slot of a bracketed collection its new value.
	editItem(s *slot, n *Node, ownLine bool)
	// printItem prints a new entry. If it has a line of its own, indent is that line's.
	printItem(entry Entry, ownLine bool, indent string)
}

// editBrackets edits a collection of comma-separated entries in place. New entries follow
// their neighbours: on lines of their own if those are, and with a trailing comma if there was one.
func (e *editor) editBrackets(w bracketWriter, original, edited *Node) {
	slots, c := original.layout.slots, compare(original, edited)
	if len(slots) == 0 {
		e.insertItems(w, original.layout.open+1, c.after, false)
		return
	}
	first, last := slots[0], slots[len(slots)-1]
	trailingComma := e.comma(last) >= 0

	if len(c.before) > 0 && e.beginsLine(first.start) {
		e.insertItemLines(w, e.lineStart(first.start), first, c.before, true)
	} else if len(c.before) > 0 {
		e.insertItems(w, first.start, c.before, true)
		e.print(" ")
	}

	keptSoFar := 0
	for i, s := range slots {
		if c.values[i] == nil {
			e.deleteItem(s, keptSoFar > 0, s == last)
			continue
		}
		keptSoFar++
		w.editItem(s, c.values[i], e.beginsLine(s.start))
		comma := e.comma(s)
		needsComma := keptSoFar < c.kept || len(c.after) > 0 || trailingComma
		if needsComma && comma < 0 {
			e.insert(s.end)
			e.print(",")
		} else if !needsComma && comma >= 0 {
			e.replace(comma, comma+1)
		}
	}

	end := e.itemEnd(last)
	switch {
	case len(c.after) == 0:
	case e.beginsLine(last.start) && e.endsLine(end):
		e.insertItemLines(w, e.nextLine(e.skipComments(end)), last, c.after, trailingComma)
	case c.kept > 0:
		e.insert(end)
		e.print(" ")
		fallthrough
	default:
		e.insertItems(w, end, c.after, trailingComma)
	}
}

// comma returns the offset of the comma that follows a slot, or -1.
func (e *editor) comma(s *slot) int {
	next := e.nextToken(s.end)
	if e.at(next) != ',' {
		return -1
	}
	return next
}

// itemEnd returns the end of a slot with its comma.
func (e *editor) itemEnd(s *slot) int { return max(s.end, e.comma(s)+1) }

// deleteItem removes a slot and its comma. Within a line it takes the spaces on one side along.
func (e *editor) deleteItem(s *slot, followsAnother, isLast bool) {
	end := e.itemEnd(s)
	switch {
	case e.beginsLine(s.start) && e.endsLine(end):
		e.deleteLines(s.start, e.skipComments(end))
	case followsAnother && !e.beginsLine(s.start):
		e.replace(max(e.skipSpacesBack(s.start), e.deletedUpTo()), end)
	case !isLast && !e.endsLine(end):
		e.replace(s.start, e.skipSpaces(end))
	default:
		e.replace(s.start, end)
	}
}

// deletedUpTo returns the end of the latest splice.
func (e *editor) deletedUpTo() int {
	if len(e.splices) == 0 {
		return 0
	}
	return e.splices[len(e.splices)-1].end
}

func (e *editor) insertItems(w bracketWriter, at int, entries []Entry, finalComma bool) {
	for i, entry := range entries {
		if i == 0 {
			e.insert(at)
		} else {
			e.print(" ")
		}
		w.printItem(entry, false, "")
		if i < len(entries)-1 || finalComma {
			e.print(",")
		}
	}
}

func (e *editor) insertItemLines(w bracketWriter, at int, neighbour *slot, entries []Entry, finalComma bool) {
	indent := e.indentation(neighbour.start)
	e.insertLines(at, wholeLines)
	for i, entry := range entries {
		e.print(indent)
		w.printItem(entry, true, indent)
		if i < len(entries)-1 || finalComma {
			e.print(",")
		}
		e.print(e.eol)
	}
}
