package render

import (
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/internal/text"
)

// resolver reads the values of a conf: text, numbers, references and templates.
type resolver struct {
	report *reporter
	// data holds what the references name, and refs lists the keys that the caller was asked to read.
	data map[Ref][]byte
	refs map[Ref]bool
	// missing says that the base, or a key that a value reads, is not at hand.
	missing bool
	// expanded counts the bytes that references and templates have produced.
	expanded int
}

// ending says what becomes of the newline that `echo` and YAML's | leave at the end of a value.
type ending func(string) string

func unchanged(s string) string   { return s }
func trimNewline(s string) string { return strings.TrimSuffix(s, "\n") }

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
func (r *resolver) text(at location, n *node, end ending) (textValue, bool) {
	form := textForm(n)
	switch {
	case n == nil || n.is('[') || n.is('{') && form == "":
		r.report.refuse(at, "is %s, but one value belongs here%s", n.kindName(), formHint(n.keys()))
		return textValue{}, false
	case n.is('0'):
		number, ok := r.number(at, n.text)
		return literal(number), ok
	case form == "":
		return inline(end(n.text)), true
	case form == "template":
		return r.template(at, n, end)
	}

	ok := r.onlyFields(at, n, form, "urlEncode")
	var value textValue
	var found bool
	if form == "literal" {
		value, found = r.literal(at.key(form), n.get(form), end)
	} else {
		value, found = r.readRef(at.key(form), n.get(form), refKinds[form], end)
	}
	switch encode := n.get("urlEncode"); {
	case encode == nil || encode.is('f'):
	case encode.is('t'):
		// A plus means a space only in a query, so it cannot stand for one in a password.
		value.segments = literal(strings.ReplaceAll(url.QueryEscape(value.String()), "+", "%20")).segments
	default:
		r.report.refuse(at.key("urlEncode"), "is %s; use true or false", encode.kindName())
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
		hint := text.Hint(key, append([]string{"unset"}, textForms...))
		if hint != "" && key != "unset" {
			return hint
		}
	}
	return `; quote it if it is text, and with --set write a dot in a name as \.`
}

func (r *resolver) literal(at location, n *node, end ending) (textValue, bool) {
	if n.is('{') {
		r.report.refuse(at, "is a map, but text belongs here; a value from a Secret or ConfigMap is literal already")
		return textValue{}, false
	}
	value, ok := r.text(at, n, end)
	return literal(value.String()), ok
}

func (r *resolver) readRef(at location, n *node, kind RefKind, end ending) (textValue, bool) {
	ref, ok := n.ref(at.config, kind)
	if !ok {
		if !n.is('{') || r.onlyFields(at, n, "name", "key") {
			r.report.refuse(at, "needs a name and a key, both as text")
		}
		return textValue{}, false
	}
	if !r.refs[ref] {
		r.report.refuse(at, `is not read under a key named "literal"; use misc or override for that name`)
		return textValue{}, false
	}
	data, found := r.data[ref]
	if !found {
		r.missing = true
		return textValue{}, false
	}
	if !r.charge(len(data)) {
		return textValue{}, false
	}
	value := literal(end(string(data)))
	value.secretLabel = fmt.Sprintf("the value from %s %q (key %q)", ref.Kind, ref.Name, ref.Key)
	return value, true
}

// maxExpandedBytes stops a small conf from repeating a large value until memory runs out.
// It leaves room for values that higher layers replace.
const maxExpandedBytes = 8 * MaxBytes

// charge counts bytes against maxExpandedBytes, and reports whether they fit. File refuses what does not.
func (r *resolver) charge(size int) bool {
	r.expanded += size
	return r.expanded <= maxExpandedBytes
}

var placeholder = regexp.MustCompile(`\{[A-Za-z_][-\w]*\}`)

func (r *resolver) template(at location, n *node, end ending) (textValue, bool) {
	ok := r.onlyFields(at, n, "template", "values")
	given := n.get("values")
	if !n.get("template").is('"') || !given.is('{') {
		r.report.refuse(at, "a template needs text as template, and a map as values")
		return textValue{}, false
	}
	names := given.keys()
	values := map[string]textValue{}
	for _, name := range names {
		value, found := r.text(at.key("values").key(name), given.get(name), trimNewline)
		values[name] = textValue{segments: literal(value.String()).segments, secretLabel: value.secretLabel}
		ok = ok && found
	}

	var result textValue
	pattern, done := end(n.get("template").text), 0
	used := map[string]bool{}
	for _, span := range placeholder.FindAllStringIndex(pattern, -1) {
		name, before := pattern[span[0]+1:span[1]-1], pattern[:span[0]]
		value, known := values[name]
		used[name] = true
		switch {
		case known && strings.HasSuffix(before, "$"):
			r.report.refuse(at.key("template"), "${%s} would leave a dollar before the value; write {%s}", name, name)
			ok = false
		case known:
			ok = ok && r.charge(len(value.String()))
			result.append(inline(pattern[done:span[0]]), value)
			done = span[1]
		case !strings.HasSuffix(before, "$") && !strings.HasSuffix(before, "%"):
			// ${name} and %{name} belong to the file's own reader.
			r.report.refuse(at.key("template"), "{%s} is not among the values; add it, as %q if it is plain text",
				name, "{"+name+"}")
			ok = false
		}
	}
	for _, name := range names {
		if !used[name] {
			r.report.refuse(at.key("values").key(name), "is not used; put {%s} in the template, or remove it",
				format.Printable(name))
			ok = false
		}
	}
	if !ok {
		return textValue{}, false
	}
	result.append(inline(pattern[done:]))
	return result, true
}

// number writes a JSON number without an exponent.
func (r *resolver) number(at location, json string) (string, bool) {
	f, _ := strconv.ParseFloat(json, 64) // out of range gives an infinity
	if math.Abs(f) >= 1<<53 {
		r.report.refuse(at, "a number this large may have been rounded on its way here; quote it")
		return "", false
	}
	if f == 0 {
		return "0", true
	}
	return strconv.FormatFloat(f, 'f', -1, 64), true
}

// onlyFields refuses the members of n that are not among fields.
func (r *resolver) onlyFields(at location, n *node, fields ...string) bool {
	ok := true
	for _, key := range n.keys() {
		if !slices.Contains(fields, key) {
			r.report.refuse(at.key(key), "does not belong here; the fields are %s%s",
				andList(fields), text.Hint(key, fields))
			ok = false
		}
	}
	return ok
}

// unset reports whether n is an {unset: …}, and if so whether it removes what lies below.
func (r *resolver) unset(at location, n *node) (is, removes bool) {
	flag := n.get("unset")
	if flag == nil {
		return false, false
	}
	if !flag.is('t') && !flag.is('f') {
		r.report.refuse(at.key("unset"), "is %s; use true or false", flag.kindName())
	}
	return true, r.onlyFields(at, n, "unset") && flag.is('t')
}

// andList joins words as "a, b and c".
func andList(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}
