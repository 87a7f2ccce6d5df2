package render

import (
	"slices"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// plainFile is a line-based file that has no checks beyond its syntax.
type plainFile struct{ *editor }

func mergePlain(e *editor, layers []layer) format.Document {
	e.merge(layers, plainFile{e})
	return e
}

// mergeINI is mergePlain for a file whose reader is not known, where a new section may be a mistake.
func mergeINI(e *editor, layers []layer) format.Document {
	for _, l := range layers {
		for _, key := range l.conf.keys() {
			n := l.conf.get(key)
			if n.is('{') && !n.setsNothing() {
				checkNewSection(e, l.at.key(key), key)
			}
		}
	}
	return mergePlain(e, layers)
}

func checkNewSection(e *editor, at location, key string) {
	name, named := sectionName(key), FormatFromName(e.r.in.Path)
	switch {
	case name == "" || e.doc.HasSection(name):
	case isSectionless(named) && !e.doc.HasHeaders():
		e.r.report.refuse(at, "would add a section, which this file cannot have; "+
			"set %s to %s, and put the options directly under %s", e.r.field("format"), named, at.root)
	case key != "default":
	case e.doc.HasSection("default"):
		// In files such as AWS's credentials, [default] is an ordinary section, which would beat the override.
		e.r.report.refuse(at, `means [DEFAULT], but the file has a section [default]; `+
			`write "[default]" for that one, or DEFAULT for the other`)
	case e.doc.HasTopOptions():
		e.r.report.refuse(at, `would add a section [DEFAULT], but the file has options outside any section; `+
			`write "[]" for those, or DEFAULT to add the section`)
	}
}

func (f plainFile) setOption(t target, v value) {
	// In Redis's files each such line is a setting of its own, but for those of save.
	id := f.id(t.section, t.key)
	if f.doc.Dialect == format.Redis && v.isScalar() && f.takesLines(id) && f.doc.Repeated(id) && id.Name != "save" {
		f.r.report.refuse(t.at, "would replace each of the file's %s lines; "+
			"to add a line, write {editList: {append: […]}}, "+
			"or to replace them all, give a list", id.Name)
		return
	}
	if !f.setQuoted(t, v) {
		f.setValue(t, v, ",")
	}
}

// setQuoted serves "format: ini" for a reader that has quotes. There, quotes around inline text are the file's
// syntax and no part of the value. It reports whether v is such text.
func (f plainFile) setQuoted(t target, v value) bool {
	x, segments := f.doc.Dialect, slices.Clone(v.text.segments)
	quote := x.QuoteAround(v.text.String())
	if f.r.in.Format != v1alpha1.FormatINI || quote == "" {
		return false
	}
	first, last := &segments[0], &segments[len(segments)-1]
	if first.Literal || len(first.Text) < len(quote) || len(last.Text) < len(quote) {
		return false
	}
	encoded, ok := x.AsWritten(first.Text)
	if ok && len(segments) == 1 {
		f.set(t, "", encoded)
		return true
	}
	first.Text = first.Text[len(quote):]
	last.Text = last.Text[:len(last.Text)-len(quote)]
	v.text.segments = segments
	f.assign(t, v)
	return true
}

// takesLines reports whether a list for an option is written as one line for each item.
func (e *editor) takesLines(id format.Key) bool {
	x := e.doc.Dialect
	return x.IsRepeating(id) || x == format.INI && e.doc.Repeated(id)
}

// setValue sets an option. A list that goes on one line gets separator between its items.
func (e *editor) setValue(t target, v value, separator string) {
	x, values := e.doc.Dialect, e.r.values
	isLines := v.kind == kindMultistring || v.kind == kindList && e.takesLines(e.id(t.section, t.key))
	var lines []value
	var ok bool
	switch {
	case isLines && x.Repeats == format.RepeatsFatal && len(v.items) > 1:
		e.r.report.refuse(t.at, "a repeated key is fatal in this format; give a plain list")
	case isLines:
		lines, ok = values.lines(v, values.scalar)
	case v.kind == kindList && x.NativeLists:
		_, ok = values.each(v, values.scalar)
		lines = []value{v}
	case v.kind == kindList:
		lines, ok = oneLine(values.joined(v, separator))
	case v.kind == kindCSV:
		lines, ok = oneLine(values.joined(v, ","))
	default:
		_, ok = values.scalar(v)
		lines = []value{v}
	}
	if ok {
		e.assign(t, lines...)
	}
}

func oneLine(t textValue, ok bool) ([]value, bool) { return []value{{text: t}}, ok }

func (f plainFile) editList(t target, edit listEdit) { f.editValue(t, edit, ",") }

// editValue edits an option's list, which if it is on one line has separator between its items.
func (e *editor) editValue(t target, edit listEdit, separator string) {
	id := e.id(t.section, t.key)
	last, kind := e.last(id), kindList
	var items []value
	switch {
	case e.takesLines(id):
		items, kind = e.lineItems(id), kindMultistring
		// Redis spells an empty list as one empty item.
		items = slices.DeleteFunc(items, func(item value) bool { return item.text.String() == `""` })
	case last == nil:
		if e.refuseUnknownList(edit, "give the whole list") {
			return
		}
	case e.doc.Dialect.NativeLists:
		items = e.nativeItems(last)
	default:
		items = e.splitItems(id, last.Values[len(last.Values)-1], separator, last.secretLabel)
	}

	items, ok := e.applyListEdit(edit, items)
	switch {
	case !ok || last == nil && len(items) == 0:
	case kind == kindMultistring && len(items) == 0:
		e.unsetOption(t)
	default:
		e.setValue(t, value{kind: kind, at: t.at, items: items}, separator)
	}
}

// nativeItems returns the items of an entry's last value, in a format that has lists of its own.
func (e *editor) nativeItems(last *entry) []value {
	v := e.doc.Dialect.DecodeList(last.ID, last.Values[len(last.Values)-1])
	return fileValue(v, last.secretLabel).items
}

func isSectionless(name v1alpha1.Format) bool {
	return slices.Contains([]v1alpha1.Format{
		v1alpha1.FormatProperties, v1alpha1.FormatPostgreSQL, v1alpha1.FormatRedis,
		v1alpha1.FormatRabbitMQ, v1alpha1.FormatLibvirt,
	}, name)
}
