package tree

// style is the way in which a file spells a collection.
type style uint8

const (
	// bracketed is JSON's only style, YAML's flow style, and TOML's arrays and inline tables.
	bracketed style = iota
	// block is YAML's style of one entry a line.
	block
	// stream is the documents of a YAML file that has several.
	stream
	// sections is a TOML table or array of tables that headers and dotted keys spell out.
	sections
	// irregular is a rare spelling, such as YAML's [a: b], that is written anew when it is edited.
	irregular
)

// layout is where a collection stands in the file.
type layout struct {
	style style
	// open is the offset of a bracketed collection's opening bracket.
	open int
	// slots are in the file's order, and include repeated keys and YAML's merge keys.
	slots []*slot
	// inherited are the entries that merge keys bring.
	inherited []Entry
	// table is set for the style sections.
	table *tomlTable
}

// slot is where one entry stands in the file, and what it holds there.
type slot struct {
	key, value *Node
	// start and end enclose the entry: from its key or dash to the end of its value.
	start, end int
	// lead is just past the colon or dash, and valueStart is at the value or its anchor.
	lead, valueStart int
	// alias says that the value is written as a YAML alias.
	alias bool
	// merge says that the key is YAML's <<.
	merge bool
	// bare says that a YAML key has no colon, as in {a, b}.
	bare bool
}

// add appends a slot to a collection that is being read.
func (n *Node) add(s *slot) {
	n.layout.slots = append(n.layout.slots, s)
	if !s.merge {
		n.Entries = append(n.Entries, Entry{Key: s.key, Value: s.value, slot: s})
	}
}

// changes is what an edit does to one collection of the file.
type changes struct {
	// values has the new value of each slot, or nil if the slot goes.
	values []*Node
	// kept counts the slots that stay.
	kept int
	// before and after are the new entries. If no slot stays, all are in after.
	before, after []Entry
}

// compare matches the entries of an edited copy with the slots of the original.
func compare(original, edited *Node) changes {
	slots := original.layout.slots
	c := changes{values: make([]*Node, len(slots))}
	if original == edited {
		for i, s := range slots {
			c.values[i] = s.value
		}
		c.kept = len(slots)
		return c
	}

	inherited := stillInherited(original, edited)
	values := map[*slot]*Node{}
	keptKeys := map[string]bool{}
	for _, entry := range edited.Entries {
		switch {
		case entry.slot != nil:
			values[entry.slot] = entry.Value
			if entry.Key != nil {
				keptKeys[entry.Key.Text] = true
			}
		case entry.Key == nil && len(values) == 0:
			c.before = append(c.before, entry)
		case entry.Key == nil || inherited[entry.Key.Text] != entry.Value:
			c.after = append(c.after, entry)
		}
	}
	for i, s := range slots {
		c.values[i] = values[s]
		shadowed := c.values[i] == nil && s.key != nil && keptKeys[s.key.Text]
		if s.merge && inherited != nil || !s.merge && shadowed {
			c.values[i] = s.value
		}
		if c.values[i] != nil {
			c.kept++
		}
	}
	if c.kept == 0 {
		c.before, c.after = nil, append(c.before, c.after...)
	}
	return c
}

// stillInherited returns the values that merge keys bring. It returns nil if the merge
// keys must go, because they would bring back a key that the edit removes.
func stillInherited(original, edited *Node) map[string]*Node {
	inherited := map[string]*Node{}
	for _, entry := range original.layout.inherited {
		inherited[entry.Key.Text] = entry.Value
	}
	wanted := 0
	for _, entry := range edited.Entries {
		if entry.Key != nil && inherited[entry.Key.Text] != nil {
			wanted++
		}
	}
	if wanted < len(inherited) {
		return nil
	}
	return inherited
}

// editsInPlace reports whether n is the collection that the slot spells out, or an edited copy of it.
func (s *slot) editsInPlace(n *Node) bool {
	if s.alias || n.layout == nil || n.layout != s.value.layout {
		return false
	}
	return n.layout.style != irregular || n == s.value
}
