package render

import (
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"

	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// osloFile is a file for oslo.config, with what its schema says about it.
type osloFile struct {
	*editor
	// dynamic holds the sections that take another's options.
	dynamic map[string]*schema.Section
	// touched holds what the layers set or unset.
	touched []target
}

func mergeOslo(e *editor, layers []layer) format.Document {
	f := &osloFile{editor: e}
	dropIns := f.readDropIns()
	f.findDynamicSections(layers, dropIns)
	f.merge(layers, f)
	f.checkMisc()
	f.checkOldNames()
	f.checkShadows(dropIns)
	f.checkDebug(dropIns)
	f.checkReferences()
	f.checkLines()
	return f
}

func (f *osloFile) setOption(t target, v value) {
	t, option := f.resolveName(t, "")
	if option == nil && v.kind == kindList && len(v.items) > 1 && f.doc.Repeated(f.id(t.section, t.key)) {
		f.r.report.refuse(v.at, "is a list, which would go on one line, but the file repeats this option; "+
			"say which it takes, with {type: multistring, values: […]} or {type: csv, values: […]}")
		return
	}
	values, ok := f.optionLines(option, v)
	if !ok {
		return
	}
	set := f.assign(t, values...)
	if set != nil {
		f.checkValue(set, option)
		f.dropOldNames(set.ID, option != nil && option.Repeats())
		f.touched = append(f.touched, t)
	}
}

// editList edits the list that the service would otherwise read: the file's, or else the schema's default.
func (f *osloFile) editList(t target, edit listEdit) {
	t, option := f.resolveName(t, "")
	id := f.id(t.section, t.key)
	if option != nil && option.Type != schema.List && !option.Repeats() {
		f.r.report.refuse(edit.at, "the option is of type %s, and not a list; give the whole value", option.Type)
		return
	}
	source := f.sourceOf(id)
	if source == nil && option == nil && f.refuseUnknownList(edit, "give the whole list, or give the file a schema") {
		return
	}

	repeats := option != nil && option.Repeats() || option == nil && f.doc.Repeated(id)
	items, ok := f.applyListEdit(edit, f.currentItems(id, option, source, repeats))
	switch {
	case !ok:
	case !repeats:
		f.setOption(t, value{kind: kindCSV, at: t.at, items: items})
	case len(items) == 0 && (option == nil || len(option.Default) == 0):
		f.unsetOption(t)
	default:
		f.setOption(t, value{kind: kindMultistring, at: t.at, items: items})
	}
}

// sourceOf returns the entry that the service reads an option from, or nil. It may have an old name, or stand
// in the section that a backend falls back to.
func (f *osloFile) sourceOf(id format.Key) *entry {
	names := append([]format.Key{id}, f.oldNames(id)...)
	if model := f.dynamic[id.Section]; model != nil && model.Name == schema.BackendDefaults {
		names = append(names, format.Key{Section: model.Name, Name: id.Name})
	}
	for _, name := range names {
		e := f.last(name)
		if e != nil {
			return e
		}
	}
	return nil
}

func (f *osloFile) currentItems(id format.Key, option *schema.Option, source *entry, repeats bool) []value {
	var lines []string
	var secretLabel string
	switch {
	case source != nil && repeats:
		return f.lineItems(source.ID)
	case source != nil:
		lines, secretLabel = source.Values[len(source.Values)-1:], source.secretLabel
	case option != nil:
		lines = option.Default
	}
	var items []value
	for _, line := range lines {
		if repeats {
			items = append(items, fileValue(format.Oslo.Decode(id, line), ""))
			continue
		}
		if option != nil && option.Bracketed() {
			line = strings.Trim(line, "[], ")
		}
		items = append(items, f.splitItems(id, line, ",", secretLabel)...)
	}
	return items
}

func (f *osloFile) unsetOption(t target) {
	// Removing a name that the base misspells, or that is deprecated, is no mistake.
	id := f.id(t.section, t.key)
	if f.option(id) == nil && f.last(id) == nil && !f.r.incomplete() {
		t, _ = f.resolveName(t, "")
		id = f.id(t.section, t.key)
	}
	f.editor.unsetOption(t)
	f.dropOldNames(id, true)
	f.touched = append(f.touched, t)
}

// optionLines gives a value the form that its option reads. option is nil if it is not known.
func (f *osloFile) optionLines(option *schema.Option, v value) ([]value, bool) {
	line := func(v value) (textValue, bool) { return f.optionLine(option, v) }
	repeats := option != nil && option.Repeats()
	dicts := option != nil && option.Type == schema.Dict && len(v.items) > 0 && v.items[0].kind == kindMap
	if v.kind == kindMultistring || v.kind == kindList && (repeats || dicts) {
		// The generator does not mark every option that repeats, so this cannot refuse.
		if option != nil && !repeats && len(v.items) > 1 {
			f.r.report.warn(v.at, "the schema does not say that this option repeats; "+
				"if it does not, only the last value counts")
		}
		return f.r.values.lines(v, line)
	}
	return oneLine(line(v))
}

func (f *osloFile) optionLine(option *schema.Option, v value) (textValue, bool) {
	var kind schema.Type
	if option != nil {
		kind = option.Type
	}
	isText := kind == schema.String || kind == schema.Multi
	switch {
	case v.kind == kindMap && option == nil:
		f.r.report.warn(v.at, "is a map, and is written as key:value pairs, which only a dict option reads")
		return f.pairs(v)
	case v.kind == kindMap && kind == schema.Dict:
		return f.pairs(v)
	case v.kind == kindList && kind != schema.Multi || v.kind == kindCSV:
		list, ok := f.r.values.joined(v, ",")
		if option != nil && option.Bracketed() {
			list = join([]textValue{literal("["), list, literal("]")}, "")
		}
		return list, ok
	case v.kind == kindFraction && isText:
		f.r.report.refuse(v.at, "%s is a number, but the option takes text, and YAML drops the zero of 2.10; quote it",
			v.text)
		return textValue{}, false
	case v.kind == kindBoolean && isText:
		f.r.report.warn(v.at, "the option takes text and gets %q; "+
			"YAML reads yes, no, on and off as booleans, so quote the word that you mean", v.text)
	case v.isScalar() && !v.text.segments[0].Literal:
		// These parse without an error, into garbage.
		s := v.text.String()
		if kind == schema.List && !option.Bracketed() && strings.HasPrefix(s, "[") && strings.HasSuffix(s, "]") ||
			kind == schema.Dict && strings.HasPrefix(s, "{") {
			f.r.report.refuse(v.at, `%s is text, so its brackets would become part of the items; `+
				`give a YAML list or map, "" for an empty one, or {literal: …} if the option needs brackets`,
				v.text.describe())
			return textValue{}, false
		}
	}
	return f.r.values.scalar(v)
}

// pairs writes a map as k:v,k:v.
func (f *osloFile) pairs(v value) (textValue, bool) {
	pairs, ok := make([]textValue, len(v.items)), true
	for i, item := range v.items {
		key, s := v.keys[i], item.text.String()
		switch {
		case key == "" || format.TrimSpace(key) != key || strings.ContainsAny(key, ":,"):
			f.r.report.refuse(item.at, "cannot be a key of a dict, which holds no colon or comma "+
				"and has no white space at its ends")
			ok = false
		case format.TrimSpace(s) != s || strings.Contains(s, ","):
			f.r.report.refuse(item.at, "%s cannot be a value of a dict, which holds no comma "+
				"and has no white space at its ends", item.text.describe())
			ok = false
		}
		pairs[i] = join([]textValue{literal(key), item.text}, ":")
	}
	return join(pairs, ","), ok
}

// Settings implements format.Document, with what the schema says of each option.
func (f *osloFile) Settings() format.Settings {
	settings := f.editor.Settings()
	for name, s := range settings {
		option := f.option(format.Key{Section: s.Keys[0], Name: s.Keys[1]})
		if option != nil {
			s.LastWins, s.Credential, s.PublicName = !option.Repeats(), option.Secret, true
			settings[name] = s
		}
	}
	return settings
}
