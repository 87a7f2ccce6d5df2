package render

import (
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// valueKind is what kind of value an option of a line-based file was given.
type valueKind int

const (
	kindText valueKind = iota
	kindBoolean
	kindInteger
	kindFraction
	kindList
	kindCSV         // {type: csv, values: […]}
	kindMultistring // {type: multistring, values: […]}
	kindMap
)

// value is what a layer gives to one option of a line-based file.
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

// allText joins the value's text and that of its items.
func (v value) allText() textValue {
	var all textValue
	all.append(v.text)
	for _, item := range v.items {
		all.append(item.allText())
	}
	return all
}

// value reads n. It reports false if it has refused n, or n reads something that is not at hand.
func (r *resolver) value(at location, n *node) (value, bool) {
	switch {
	case n.is('['):
		return r.list(at, kindList, n.items)
	case isTypedList(n):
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
	case n.is('0'):
		v.kind = kindInteger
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

func isTypedList(n *node) bool { return n.get("type").is('"') && n.get("values") != nil }

// typedList reads openstack-helm's spelling of a list.
func (r *resolver) typedList(at location, n *node) (value, bool) {
	ok := r.onlyFields(at, n, "type", "values")
	kind, known := map[string]valueKind{"csv": kindCSV, "multistring": kindMultistring}[n.get("type").text]
	if !known {
		r.report.refuse(at.key("type"), "%s is not a type of list; use multistring or csv",
			describe(n.get("type").text, ""))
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

// lines returns one value for each item of a list that is written one item a line.
func (r *resolver) lines(v value, line func(value) (textValue, bool)) ([]value, bool) {
	if len(v.items) == 0 {
		r.report.refuse(v.at, "no lines read back as an empty list here; use {unset: true} to get the default")
		return nil, false
	}
	return r.each(v, line)
}

// each returns a list's items, with the text that convert gives them.
func (r *resolver) each(v value, convert func(value) (textValue, bool)) ([]value, bool) {
	items, ok := make([]value, len(v.items)), true
	for i, item := range v.items {
		t, read := convert(item)
		items[i], ok = value{at: item.at, text: t}, ok && read
		if item.isScalar() {
			items[i].kind = item.kind
		}
	}
	return items, ok
}

// joined writes a list on one line, with a comma or a space between its items.
func (r *resolver) joined(v value, separator string) (textValue, bool) {
	items, ok := make([]textValue, len(v.items)), true
	for i, item := range v.items {
		t, read := r.scalar(item)
		fault := ""
		switch s := t.String(); {
		case !read:
		case separator == " " && (s == "" || strings.ContainsFunc(s, format.IsSpace)):
			fault = "is empty or holds white space, so it would not be one item; give each name as its own item"
		case strings.Contains(s, separator):
			fault = "holds a comma, so it would be read as two items; " +
				"for an option that takes one item a line, use {type: multistring, values: […]}"
		case format.TrimSpace(s) != s:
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
