package render

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/inlay-k8s/inlay/internal/podconfig/format/tree"
)

// editListExample ends the messages about a list that was about to be lost.
const editListExample = "{editList: {key: FIELD, change: {NAME: {…}}, append: […]}}"

// byPosition, as the key of an editList, names each item by its index.
const byPosition = "#"

// merge returns the value that results from laying n on below. Nil stands for no value.
func (f *treeFile) merge(at location, below *tree.Node, n *node) *tree.Node {
	isUnset, removes := f.r.values.unset(at, n)
	switch {
	case removes:
		f.r.conflicts.record(at, at.keys, "unset")
		return nil
	case isUnset || n == nil:
		return below
	case isListEdit(n):
		return f.editList(at, below, n)
	case n.is('{') && treeForm(n) == "":
		return f.mergeMap(at, below, n)
	case f.isStream(below):
		f.refuseStream(at)
		return below
	}
	built, ok := f.build(at, n, false)
	if !ok {
		return below
	}
	f.r.conflicts.record(at, at.keys, built.String())
	return built
}

func (f *treeFile) mergeMap(at location, below *tree.Node, n *node) *tree.Node {
	onList := below.Is(tree.List) && len(below.Entries) > 0
	switch {
	case len(n.members) == 0 && len(n.nulls) > 0, onList && n.setsNothing():
		return below
	case f.isStream(below):
		f.refuseStream(at)
		return below
	case onList:
		f.r.report.refuse(at, "is a map, but the file has a list here, and every item of it would be lost; "+
			"to change items, write %s, or to replace the list, {literal: {…}}", editListExample)
		return below
	}

	f.r.conflicts.record(at, at.keys, "map")
	mapping := below
	if !below.Is(tree.Map) {
		mapping = f.made(at, &tree.Node{Kind: tree.Map})
	}
	f.checkDottedKeys(at, mapping, n)
	edited := mapping.Edit(keyNodes(n.keys(), false), func(key string, old *tree.Node) *tree.Node {
		return f.merge(at.key(key), old, n.get(key))
	})
	// Removing a key must not create the maps on the way to it.
	if mapping != below && len(edited.Entries) == 0 && len(n.members) > 0 {
		return below
	}
	return f.edited(at, mapping, edited)
}

func keyNodes(names []string, quoted bool) []*tree.Node {
	keys := make([]*tree.Node, len(names))
	for i, name := range names {
		keys[i] = &tree.Node{Kind: tree.String, Text: name, Quoted: quoted}
	}
	return keys
}

// made notes that a layer gave a new node.
func (f *treeFile) made(at location, n *tree.Node) *tree.Node {
	f.origins[n] = origin{at: at}
	return n
}

// edited notes that a layer changed something within a collection.
func (f *treeFile) edited(at location, original, edited *tree.Node) *tree.Node {
	if edited != original {
		f.origins[edited] = origin{at, f.origin(original).secretLabel}
	}
	return edited
}

// isStream reports whether n is the list of a YAML file's documents.
func (f *treeFile) isStream(n *tree.Node) bool { return f.document.Stream && n == f.root }

func (f *treeFile) refuseStream(at location) {
	f.r.report.refuse(at, "%s has %d documents; name the one to change by a field, as in "+
		`{editList: {key: kind, change: {NAME: {…}}}}, or by its position, as in {editList: {key: "#", change: {"0": {…}}}}`,
		f.base.at, len(f.root.Entries))
}

func (f *treeFile) editList(at location, below *tree.Node, n *node) *tree.Node {
	edit, ok := f.r.values.listEdit(at, n)
	list := below
	switch {
	case !ok:
		return below
	case below == nil || below.Is(tree.Null):
		list = f.made(at, &tree.Node{Kind: tree.List})
	case !below.Is(tree.List):
		f.r.report.refuse(edit.at, "the file has no list here; give the whole value")
		return below
	case f.isStream(below) && len(edit.remove)+len(edit.prepend)+len(edit.append) > 0:
		f.r.report.refuse(edit.at, "a file's documents can only be changed; to add or remove one, use override")
		return below
	}
	f.r.conflicts.record(at, at.keys, editListKey)

	ids := make([]string, len(list.Entries))
	for i, item := range list.Entries {
		ids[i] = itemID(item.Value, i, edit.key)
	}
	plan := f.r.planListEdit(edit, ids, f.holdsSecret(list), func(at location, name *node) (string, bool) {
		built, ok := f.build(at, name, false)
		if !ok {
			return "", false
		}
		return valueID(built), true
	})

	entries := f.buildItems(plan.prepend)
	for i, item := range list.Entries {
		if change, found := plan.change[i]; found {
			item.Value = f.merge(change.at, item.Value, change.value)
			if item.Value == nil {
				f.r.report.refuse(change.at, "cannot be unset; to drop an item, use remove")
				return below
			}
		}
		if !plan.remove[i] {
			entries = append(entries, item)
		}
	}
	entries = append(entries, f.buildItems(plan.append)...)
	if slices.Equal(entries, list.Entries) {
		return below
	}
	return f.edited(at, list, list.With(entries))
}

func (f *treeFile) buildItems(operands []listOperand) []tree.Entry {
	var items []tree.Entry
	for _, operand := range operands {
		if built, ok := f.build(operand.at, operand.value, false); ok {
			items = append(items, tree.Entry{Value: built})
		}
	}
	return items
}

// itemID returns what an editList with that key calls an item. The key may be a dotted path.
func itemID(item *tree.Node, index int, key string) string {
	switch {
	case key == "":
		return valueID(item)
	case key == byPosition:
		return strconv.Itoa(index)
	case item.Get(key) != nil:
		return valueID(item.Get(key))
	}
	for part := range strings.SplitSeq(key, ".") {
		item = item.Get(part)
	}
	if item == nil {
		return "\x00 has no such field"
	}
	return valueID(item)
}

// valueID is a scalar's text, so that 80 and "80" are one name.
func valueID(n *tree.Node) string {
	if n.Is(tree.Map) || n.Is(tree.List) {
		return "\x00" + n.String()
	}
	return n.Text
}

// treeForm is textForm for files in which "template" is an everyday key.
func treeForm(n *node) string {
	form := textForm(n)
	if form == "template" && (!n.get(form).is('"') || !n.get("values").is('{')) {
		return ""
	}
	return form
}

// build converts a value that replaces what lies below. Under {literal: …} it is plain, and no key is special.
// It reports false if it has refused the value, or a part of it is not at hand.
func (f *treeFile) build(at location, n *node, plain bool) (*tree.Node, bool) {
	form := treeForm(n)
	switch {
	case n == nil:
		return f.buildNull(at, plain)
	case !plain && form == "literal" && len(n.members) == 1:
		return f.build(at.key(form), n.get(form), true)
	case !plain && form != "":
		return f.buildText(at, n)
	case n.is('['):
		return f.buildList(at, n, plain)
	case n.is('{'):
		return f.buildMap(at, n, plain)
	case n.is('"'):
		return f.made(at, tree.Text(n.text)), true
	case n.is('0'):
		number, ok := f.r.values.number(at, n.text)
		return f.made(at, &tree.Node{Kind: tree.Number, Text: number}), ok
	}
	return f.made(at, &tree.Node{Kind: tree.Bool, Text: n.text}), true
}

func (f *treeFile) buildNull(at location, plain bool) (*tree.Node, bool) {
	switch {
	case !plain:
		f.r.report.refuse(
			at,
			"is a hole in a list, as --set with an index leaves, and this list would replace the file's; "+
				"to change one item, write %s, or if null is meant, put the list under {literal: […]}",
			editListExample,
		)
	case f.syntax == tree.TOML:
		f.r.report.refuse(at, "is null, which TOML does not have; to remove a key, use {unset: true}")
	default:
		return f.made(at, &tree.Node{Kind: tree.Null, Text: "null"}), true
	}
	return nil, false
}

// buildText converts a reference or a template, whose value is always a quoted string.
func (f *treeFile) buildText(at location, n *node) (*tree.Node, bool) {
	value, ok := f.r.values.text(at, n, trimNewline)
	if !ok {
		return nil, false
	}
	if !utf8.ValidString(value.String()) {
		f.r.report.refuse(
			at,
			"%s is not UTF-8 text; put binary data in a file of its own, with override",
			value.describe(),
		)
		return nil, false
	}
	built := &tree.Node{Kind: tree.String, Text: value.String(), Quoted: true}
	f.origins[built] = origin{at, value.secretLabel}
	return built, true
}

func (f *treeFile) buildList(at location, n *node, plain bool) (*tree.Node, bool) {
	list, ok := &tree.Node{Kind: tree.List}, true
	for i, item := range n.items {
		built, itemOK := f.build(at.index(i), item, plain)
		if !itemOK && item == nil {
			return nil, false // One message is enough for a list's holes.
		}
		list.Entries = append(list.Entries, tree.Entry{Value: built})
		ok = ok && itemOK
	}
	return f.made(at, list), ok
}

func (f *treeFile) buildMap(at location, n *node, plain bool) (*tree.Node, bool) {
	names := n.keys()
	switch {
	case plain:
		names = append(names, n.nulls...)
		slices.Sort(names)
	case n.get("unset") != nil:
		f.r.report.refuse(at, "a list is replaced as a whole, so nothing in it can be unset; leave the item out")
		return nil, false
	case isListEdit(n):
		f.r.report.refuse(at, "is within a new value, so editList has no list to edit; give the list itself")
		return nil, false
	}
	mapping, ok := &tree.Node{Kind: tree.Map}, true
	for _, key := range keyNodes(names, false) {
		built, memberOK := f.build(at.key(key.Text), n.get(key.Text), plain)
		mapping.Entries = append(mapping.Entries, tree.Entry{Key: key, Value: built})
		ok = ok && memberOK
	}
	return f.made(at, mapping), ok
}
