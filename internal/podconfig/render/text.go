package render

import (
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	textutil "github.com/inlay-k8s/inlay/internal/text"
)

// text is a value that remembers which of its parts a format may interpret.
type text struct {
	parts []part
	// hidden is what messages call the value if it must not be shown.
	hidden string
}

type part struct {
	text string
	// literal says that no reference is looked for in it.
	literal bool
	// reference is the option that the part stands for, once a syntax has found it.
	reference string
}

func inline(s string) text  { return text{parts: []part{{text: s}}} }
func literal(s string) text { return text{parts: []part{{text: s, literal: true}}} }

func (t text) String() string {
	var b strings.Builder
	for _, p := range t.parts {
		b.WriteString(p.text)
	}
	return b.String()
}

func (t text) describe() string { return describe(t.String(), t.hidden) }

func (t *text) append(more ...text) {
	for _, other := range more {
		t.parts = append(t.parts, other.parts...)
		if t.hidden == "" {
			t.hidden = other.hidden
		}
	}
}

func join(items []text, separator string) text {
	var joined text
	for i, item := range items {
		if i > 0 {
			joined.append(literal(separator))
		}
		joined.append(item)
	}
	return joined
}

// ending says what becomes of the newline that `echo` and YAML's | leave at the end of a value.
type ending func(string) string

func verbatim(s string) string { return s }
func chomped(s string) string  { return strings.TrimSuffix(s, "\n") }

var textForms = []string{"secretKeyRef", "configMapKeyRef", "template", "literal"}

// textForm returns the key that makes a map stand for one piece of text, if it has one.
func textForm(n *node) string {
	for _, form := range textForms {
		if n.get(form) != nil {
			return form
		}
	}
	return ""
}

// text reads a scalar, or a map that has a textForm. It reports false if it has
// refused n, or if n reads a value that is not at hand.
func (r *renderer) text(at place, n *node, end ending) (text, bool) {
	form := textForm(n)
	switch {
	case n == nil || n.is('[') || n.is('{') && form == "":
		r.refuse(at, "is %s, but one value belongs here%s", n.noun(), formHint(n.keys()))
		return text{}, false
	case n.is('0'):
		number, ok := r.number(at, n.text)
		return literal(number), ok
	case form == "":
		return inline(end(n.text)), true
	case form == "template":
		return r.template(at, n, end)
	}

	ok := r.onlyFields(at, n, form, "urlEncode")
	var value text
	var found bool
	if form == "literal" {
		value, found = r.literal(at.key(form), n.get(form), end)
	} else {
		value, found = r.lookUp(at.key(form), n.get(form), refKinds[form], end)
	}
	switch encode := n.get("urlEncode"); {
	case encode == nil || encode.is('f'):
	case encode.is('t'):
		// A plus means a space only in a query, so it cannot stand for one in a password.
		value.parts = literal(strings.ReplaceAll(url.QueryEscape(value.String()), "+", "%20")).parts
	default:
		r.refuse(at.key("urlEncode"), "is %s; use true or false", encode.noun())
		ok = false
	}
	return value, ok && found
}

// formHint guesses what a map that stands where text belongs was meant to be.
func formHint(keys []string) string {
	if len(keys) == 0 {
		return ""
	}
	for _, key := range keys {
		if hint := textutil.Hint(key, append([]string{"unset"}, textForms...)); hint != "" && key != "unset" {
			return hint
		}
	}
	return `; quote it if it is text, and with --set write a dot in a name as \.`
}

func (r *renderer) literal(at place, n *node, end ending) (text, bool) {
	if n.is('{') {
		r.refuse(at, "is a map, but text belongs here; a value from a Secret or ConfigMap is literal already")
		return text{}, false
	}
	value, ok := r.text(at, n, end)
	return literal(value.String()), ok
}

func (r *renderer) lookUp(at place, n *node, kind RefKind, end ending) (text, bool) {
	ref, ok := n.ref(kind)
	if !ok {
		if !n.is('{') || r.onlyFields(at, n, "name", "key") {
			r.refuse(at, "needs a name and a key, both as text")
		}
		return text{}, false
	}
	if !r.listed[ref] {
		r.refuse(at, `is not read under a key named "literal"; use misc or override for that name`)
		return text{}, false
	}
	data, found := r.Values[ref]
	if !found {
		r.partial = true
		return text{}, false
	}
	if !r.expand(len(data)) {
		return text{}, false
	}
	value := literal(end(string(data)))
	value.hidden = fmt.Sprintf("the value from %s %q (key %q)", ref.Kind, ref.Name, ref.Key)
	return value, true
}

// expand stops a small conf from repeating a large value until memory runs out. The
// limit leaves room for values that higher layers replace.
func (r *renderer) expand(size int) bool {
	if r.expanded += size; r.expanded > 8*MaxBytes {
		r.tooLarge()
		return false
	}
	return true
}

var placeholder = regexp.MustCompile(`\{[A-Za-z_][-\w]*\}`)

func (r *renderer) template(at place, n *node, end ending) (text, bool) {
	ok := r.onlyFields(at, n, "template", "values")
	given := n.get("values")
	if !n.get("template").is('"') || !given.is('{') {
		r.refuse(at, "a template needs text as template, and a map as values")
		return text{}, false
	}
	names := given.keys()
	values := map[string]text{}
	for _, name := range names {
		value, found := r.text(at.key("values").key(name), given.get(name), chomped)
		values[name] = text{parts: literal(value.String()).parts, hidden: value.hidden}
		ok = ok && found
	}

	var result text
	pattern, done := end(n.get("template").text), 0
	used := map[string]bool{}
	for _, span := range placeholder.FindAllStringIndex(pattern, -1) {
		name, before := pattern[span[0]+1:span[1]-1], pattern[:span[0]]
		value, known := values[name]
		switch used[name] = true; {
		case known && strings.HasSuffix(before, "$"):
			r.refuse(at.key("template"), "${%s} would leave a dollar before the value; write {%s}", name, name)
			ok = false
		case known:
			ok = ok && r.expand(len(value.parts[0].text))
			result.append(inline(pattern[done:span[0]]), value)
			done = span[1]
		case !strings.HasSuffix(before, "$") && !strings.HasSuffix(before, "%"):
			// ${name} and %{name} belong to the file's own reader.
			r.refuse(at.key("template"), "{%s} is not among the values; add it, as %q if it is plain text", name, "{"+name+"}")
			ok = false
		}
	}
	for _, name := range names {
		if !used[name] {
			r.refuse(at.key("values").key(name), "is not used; put {%s} in the template, or remove it", printable(name))
			ok = false
		}
	}
	if !ok {
		return text{}, false
	}
	result.append(inline(pattern[done:]))
	return result, true
}

// number writes a JSON number without an exponent.
func (r *renderer) number(at place, json string) (string, bool) {
	f, _ := strconv.ParseFloat(json, 64) // out of range gives an infinity
	if math.Abs(f) >= 1<<53 {
		r.refuse(at, "a number this large may have been rounded on its way here; quote it")
		return "", false
	}
	if f == 0 {
		return "0", true
	}
	return strconv.FormatFloat(f, 'f', -1, 64), true
}

// onlyFields refuses the members of n that are not among fields.
func (r *renderer) onlyFields(at place, n *node, fields ...string) bool {
	ok := true
	for _, key := range n.keys() {
		if !slices.Contains(fields, key) {
			r.refuse(at.key(key), "does not belong here; the fields are %s%s", strings.Join(fields, " and "), textutil.Hint(key, fields))
			ok = false
		}
	}
	return ok
}

// unset reports whether n is an {unset: …}, and if so whether it removes what lies below.
func (r *renderer) unset(at place, n *node) (is, removes bool) {
	flag := n.get("unset")
	if flag == nil {
		return false, false
	}
	if !flag.is('t') && !flag.is('f') {
		r.refuse(at.key("unset"), "is %s; use true or false", flag.noun())
	}
	return true, r.onlyFields(at, n, "unset") && flag.is('t')
}
