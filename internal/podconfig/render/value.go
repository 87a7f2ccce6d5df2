package render

import (
	"strings"
	"unicode"
)

// shape is what kind of value an option of a sectioned file was given.
type shape int

const (
	shapeText shape = iota
	shapeBoolean
	shapeFraction
	shapeList
	shapeCSV         // {type: csv, values: […]}
	shapeMultistring // {type: multistring, values: […]}
	shapeMap
)

// value is what a layer gives to one option of a sectioned file.
type value struct {
	shape shape
	at    place
	// text is a scalar's value.
	text text
	// items are a list's items, or a map's values in the order of keys.
	items []value
	keys  []string
}

func (v value) isScalar() bool { return v.shape <= shapeFraction }

// value reads n. It reports false if it has refused n, or n reads something that is not at hand.
func (r *renderer) value(at place, n *node) (value, bool) {
	switch {
	case n.is('['):
		return r.list(at, shapeList, n.items)
	case n.get("type").is('"') && n.get("values") != nil:
		return r.typedList(at, n)
	case n.is('{') && textForm(n) == "":
		return r.dict(at, n)
	}
	t, ok := r.text(at, n, chomped)
	v := value{at: at, text: t}
	switch {
	case n.is('t') || n.is('f'):
		v.shape = shapeBoolean
	case n.is('0') && strings.Contains(t.String(), "."):
		v.shape = shapeFraction
	}
	return v, ok
}

func (r *renderer) list(at place, kind shape, items []*node) (value, bool) {
	v, ok := value{shape: kind, at: at}, true
	for i, n := range items {
		item, read := r.value(at.index(i), n)
		v.items, ok = append(v.items, item), ok && read
	}
	return v, ok
}

// typedList reads openstack-helm's spelling of a list.
func (r *renderer) typedList(at place, n *node) (value, bool) {
	ok := r.onlyFields(at, n, "type", "values")
	kind, known := map[string]shape{"csv": shapeCSV, "multistring": shapeMultistring}[n.get("type").text]
	if !known {
		r.refuse(at.key("type"), "%s is not a type of list; use multistring or csv", describe(n.get("type").text, ""))
		return value{}, false
	}
	values := n.get("values")
	if kind == shapeCSV && values.is('"') {
		return value{at: at, text: inline(chomped(values.text))}, ok
	}
	if !values.is('[') {
		r.refuse(at.key("values"), "is %s; give a list", values.noun())
		return value{}, false
	}
	v, read := r.list(at.key("values"), kind, values.items)
	v.at = at
	return v, ok && read
}

func (r *renderer) dict(at place, n *node) (value, bool) {
	v, ok := value{shape: shapeMap, at: at, keys: n.keys()}, true
	for _, key := range v.keys {
		member := n.get(key)
		if member.is('[') || member.is('{') && textForm(member) == "" {
			r.refuse(at, "is a map that holds %s, which no option takes%s", member.noun(), formHint(v.keys))
			return v, false
		}
		item, read := r.value(at.key(key), member)
		v.items, ok = append(v.items, item), ok && read
	}
	return v, ok
}

// scalar refuses a list or a map.
func (r *renderer) scalar(v value) (text, bool) {
	switch {
	case v.isScalar():
		return v.text, true
	case v.shape == shapeMap:
		r.refuse(v.at, "is a map, but one value belongs here%s", formHint(v.keys))
	default:
		r.refuse(v.at, "is a list, but one value belongs here")
	}
	return text{}, false
}

// lines returns one text for each item of a list that is written one item a line.
func (r *renderer) lines(v value, line func(value) (text, bool)) ([]text, bool) {
	if len(v.items) == 0 {
		r.refuse(v.at, "no lines read back as an empty list here; use {unset: true} to get the default")
		return nil, false
	}
	lines, ok := make([]text, len(v.items)), true
	for i, item := range v.items {
		var read bool
		lines[i], read = line(item)
		ok = ok && read
	}
	return lines, ok
}

// joined writes a list on one line, with a comma or a space between its items.
func (r *renderer) joined(v value, separator string) (text, bool) {
	items, ok := make([]text, len(v.items)), true
	for i, item := range v.items {
		t, read := r.scalar(item)
		fault := ""
		switch s := t.String(); {
		case !read:
		case separator == " " && (s == "" || strings.ContainsFunc(s, isSpace)):
			fault = "is empty or holds white space, so it would not be one item; give each name as its own item"
		case strings.Contains(s, separator):
			fault = "holds a comma, so it would be read as two items; for an option that takes one item a line, use {type: multistring, values: […]}"
		case trim(s) != s:
			fault = "starts or ends with white space, which a list drops; remove it"
		case s == "" && i == len(items)-1:
			fault = "is an empty last item, which a list drops; remove it"
		}
		if fault != "" {
			r.refuse(item.at, "%s %s", t.describe(), fault)
		}
		items[i], ok = t, ok && read && fault == ""
	}
	return join(items, separator), ok
}

// isSpace is Python's idea of white space.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

func trim(s string) string { return strings.TrimFunc(s, isSpace) }
