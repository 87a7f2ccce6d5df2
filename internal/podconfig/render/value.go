package render

import (
	"strings"
	"unicode"
)

// valueKind is what kind of value an option of a sectioned file was given.
type valueKind int

const (
	kindText valueKind = iota
	kindBoolean
	kindFraction
	kindList
	kindCSV         // {type: csv, values: […]}
	kindMultistring // {type: multistring, values: […]}
	kindMap
)

// value is what a layer gives to one option of a sectioned file.
type value struct {
	kind valueKind
	at   location
	// text is a scalar's value.
	text textValue
	// items are a list's items, or a map's values in the order of keys.
	items []value
	keys  []string
}

func (v value) isScalar() bool { return v.kind <= kindFraction }

// value reads n. It reports false if it has refused n, or n reads something that is not at hand.
func (r *resolver) value(at location, n *node) (value, bool) {
	switch {
	case n.is('['):
		return r.list(at, kindList, n.items)
	case n.get("type").is('"') && n.get("values") != nil:
		return r.typedList(at, n)
	case n.is('{') && textForm(n) == "":
		return r.dict(at, n)
	}
	t, ok := r.text(at, n, trimNewline)
	v := value{at: at, text: t}
	switch {
	case n.is('t') || n.is('f'):
		v.kind = kindBoolean
	case n.is('0') && strings.Contains(t.String(), "."):
		v.kind = kindFraction
	}
	return v, ok
}

func (r *resolver) list(at location, kind valueKind, items []*node) (value, bool) {
	v, ok := value{kind: kind, at: at}, true
	for i, n := range items {
		item, read := r.value(at.index(i), n)
		v.items, ok = append(v.items, item), ok && read
	}
	return v, ok
}

// typedList reads openstack-helm's spelling of a list.
func (r *resolver) typedList(at location, n *node) (value, bool) {
	ok := r.onlyFields(at, n, "type", "values")
	kind, known := map[string]valueKind{"csv": kindCSV, "multistring": kindMultistring}[n.get("type").text]
	if !known {
		r.report.refuse(at.key("type"), "%s is not a type of list; use multistring or csv", describe(n.get("type").text, ""))
		return value{}, false
	}
	values := n.get("values")
	if kind == kindCSV && values.is('"') {
		return value{at: at, text: inline(trimNewline(values.text))}, ok
	}
	if !values.is('[') {
		r.report.refuse(at.key("values"), "is %s; give a list", values.kindName())
		return value{}, false
	}
	v, read := r.list(at.key("values"), kind, values.items)
	v.at = at
	return v, ok && read
}

func (r *resolver) dict(at location, n *node) (value, bool) {
	v, ok := value{kind: kindMap, at: at, keys: n.keys()}, true
	for _, key := range v.keys {
		member := n.get(key)
		if member.is('[') || member.is('{') && textForm(member) == "" {
			r.report.refuse(at, "is a map that holds %s, which no option takes%s", member.kindName(), formHint(v.keys))
			return v, false
		}
		item, read := r.value(at.key(key), member)
		v.items, ok = append(v.items, item), ok && read
	}
	return v, ok
}

// scalar refuses a list or a map.
func (r *resolver) scalar(v value) (textValue, bool) {
	switch {
	case v.isScalar():
		return v.text, true
	case v.kind == kindMap:
		r.report.refuse(v.at, "is a map, but one value belongs here%s", formHint(v.keys))
	default:
		r.report.refuse(v.at, "is a list, but one value belongs here")
	}
	return textValue{}, false
}

// lines returns one text for each item of a list that is written one item a line.
func (r *resolver) lines(v value, line func(value) (textValue, bool)) ([]textValue, bool) {
	if len(v.items) == 0 {
		r.report.refuse(v.at, "no lines read back as an empty list here; use {unset: true} to get the default")
		return nil, false
	}
	lines, ok := make([]textValue, len(v.items)), true
	for i, item := range v.items {
		var read bool
		lines[i], read = line(item)
		ok = ok && read
	}
	return lines, ok
}

// joined writes a list on one line, with a comma or a space between its items.
func (r *resolver) joined(v value, separator string) (textValue, bool) {
	items, ok := make([]textValue, len(v.items)), true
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
			r.report.refuse(item.at, "%s %s", t.describe(), fault)
		}
		items[i], ok = t, ok && read && fault == ""
	}
	return join(items, separator), ok
}

// isSpace is Python's idea of white space.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

func trim(s string) string { return strings.TrimFunc(s, isSpace) }
