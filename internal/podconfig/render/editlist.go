package render

import (
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/internal/text"
)

const editListKey = "editList"

// listEdit is an {editList: …} value: changes to the list that lies below, in any format.
type listEdit struct {
	at location
	// key is the field that names an item in a list of maps. It is empty where items are compared whole.
	key                             string
	change, remove, prepend, append []listOperand
}

// listOperand is one entry of an editList.
type listOperand struct {
	at location
	// name says which item is meant: the value of its key field, or else the whole item.
	name *node
	// value is the item to add, or the changes to merge into one.
	value *node
}

// isListEdit reports whether n is an {editList: …}.
func isListEdit(n *node) bool { return n.get(editListKey) != nil }

// listEdit reads an {editList: …}. It reports false if it has refused it.
func (r *resolver) listEdit(at location, n *node) (listEdit, bool) {
	ok := r.onlyFields(at, n, editListKey)
	at, n = at.key(editListKey), n.get(editListKey)
	refuse := func(at location, format string, args ...any) {
		r.report.refuse(at, format, args...)
		ok = false
	}
	if !n.is('{') {
		refuse(at, "is %s; give a map with change, remove, prepend or append", n.kindName())
		return listEdit{}, false
	}
	ok = r.onlyFields(at, n, "key", "change", "remove", "prepend", "append") && ok

	edit := listEdit{at: at}
	key := n.get("key")
	if key.is('"') {
		edit.key = key.text
	} else if key != nil {
		refuse(at.key("key"), "is %s; give the name of the field that tells the items apart", key.kindName())
	}

	switch change := n.get("change"); {
	case change == nil:
	case !change.is('{'):
		refuse(at.key("change"), "is %s; give a map from an item's name to its changes", change.kindName())
	case edit.key == "":
		refuse(at.key("change"), "needs key beside it, to say which field names an item")
	default:
		for _, name := range change.keys() {
			operand := listOperand{at.key("change").key(name), &node{kind: '"', text: name}, change.get(name)}
			edit.change = append(edit.change, operand)
		}
	}

	operands := func(field string) []listOperand {
		list := n.get(field)
		if list == nil {
			return nil
		}
		if !list.is('[') {
			refuse(at.key(field), "is %s; give a list", list.kindName())
		}
		var operands []listOperand
		for i, item := range list.items {
			operand := listOperand{at.key(field).index(i), item, item}
			if edit.key != "" && field != "remove" {
				operand.name = item.field(edit.key)
			}
			switch {
			case item == nil:
				refuse(operand.at, "is null; leave it out")
			case operand.name == nil:
				refuse(operand.at, "has no %s, which key says that each item has; add it", format.Printable(edit.key))
			}
			operands = append(operands, operand)
		}
		return operands
	}
	edit.remove, edit.prepend, edit.append = operands("remove"), operands("prepend"), operands("append")
	return edit, ok
}

// field returns the member of that name or, failing that, at that dotted path.
func (n *node) field(name string) *node {
	member := n.get(name)
	if member != nil {
		return member
	}
	for part := range strings.SplitSeq(name, ".") {
		n = n.get(part)
	}
	return n
}

// listPlan is what a listEdit does to one list. Indexes are those of the list before the edit.
type listPlan struct {
	change          map[int]listOperand
	remove          map[int]bool
	prepend, append []listOperand
}

// planListEdit matches an edit against a list. ids has the identity of each item in the list, and
// identify gives that of an operand's name in the same form, or false if it has refused the name.
// With secret set, no message quotes an item of the list.
func (r *rendering) planListEdit(
	edit listEdit, ids []string, secret bool, identify func(location, *node) (string, bool),
) listPlan {
	plan := listPlan{change: map[int]listOperand{}, remove: map[int]bool{}}
	indexes := map[string][]int{}
	for i, id := range ids {
		indexes[id] = append(indexes[id], i)
	}
	hint := func(operand listOperand, id string) string {
		if secret || !operand.name.is('"') || r.report.full() {
			return ""
		}
		return text.Hint(id, ids)
	}

	for _, operand := range edit.change {
		id, ok := identify(operand.at, operand.name)
		if ok && indexes[id] == nil && !r.incomplete() {
			r.report.refuse(operand.at, "the list has no item with this %s; to add one, use append%s",
				format.Printable(edit.key), hint(operand, id))
		}
		for _, i := range indexes[id] {
			plan.change[i] = operand
		}
	}

	removed := map[string]bool{}
	for _, operand := range edit.remove {
		id, ok := identify(operand.at, operand.name)
		if !ok {
			continue
		}
		if indexes[id] == nil && !r.incomplete() {
			r.report.warn(operand.at, "is not in the list, so nothing is removed%s", hint(operand, id))
		}
		removed[id] = true
		for _, i := range indexes[id] {
			plan.remove[i] = true
			delete(plan.change, i)
		}
	}

	added := map[string]bool{}
	present := func(operand listOperand) bool {
		id, ok := identify(operand.at, operand.name)
		if !ok || added[id] || indexes[id] != nil && !removed[id] {
			return true
		}
		added[id] = true
		return false
	}
	plan.prepend = slices.DeleteFunc(slices.Clone(edit.prepend), present)
	plan.append = slices.DeleteFunc(slices.Clone(edit.append), present)
	return plan
}
