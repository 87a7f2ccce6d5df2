package render

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// editor lays layers on a line-based file.
type editor struct {
	lineFile
	r *rendering
	// misc holds the lines that go at the end of each section once every option is set.
	misc []miscLines
	// cleared is the priority below which a section's misc lines are dropped.
	cleared map[string]int32
}

// target is an option as a layer names it.
type target struct {
	at           location
	section, key string
	// edited says that the value came of an editList, which builds on those of equal priority.
	edited bool
}

// rules are what one format does with a layer's options.
type rules interface {
	setOption(t target, v value)
	unsetOption(t target)
	editList(t target, edit listEdit)
}

// lineFormat makes the row of a line-based format.
func lineFormat(x *format.Dialect, merge func(*editor, []layer) format.Document) fileFormat {
	return fileFormat{
		syntax: x,
		merge: func(r *rendering, base source, layers []layer) format.Document {
			e := &editor{lineFile: parseLineFile(x, base), r: r, cleared: map[string]int32{}}
			if !e.checkBase(slices.ContainsFunc(layers, layer.setsAnything)) {
				return e
			}
			return merge(e, layers)
		},
		toConf: func(content []byte) ([]byte, error) { return linesToConf(x.ParseFile(content)) },
	}
}

// checkBase reports the base's faults, and whether options can be laid on it.
func (e *editor) checkBase(hasOptions bool) bool {
	report := e.r.report
	switch {
	case hasOptions && e.doc.Truncated:
		report.refuse(e.r.file, "%s has over %d sections, options and references; "+
			"split it, or replace it with override",
			e.base.at, format.MaxStatements)
		return false
	case hasOptions && e.doc.IsForeign():
		report.refuse(e.r.file, "%s is not of this format; %s", e.base.at, e.r.suggestFormat(e.doc, e.base.content))
		return false
	case e.doc.Marked && e.base.override:
		report.refuse(e.base.at.atLine(1),
			"starts with a byte-order mark, which most parsers reject; save the file without one")
	}
	for _, problem := range e.doc.Problems {
		report.refuse(e.base.at.atLine(problem.Line), "%s", problem.Message)
	}
	return true
}

func (e *editor) merge(layers []layer, rules rules) {
	for _, l := range layers {
		if e.doc.Dialect.Sections != format.SectionsNone {
			e.mergeSections(l, rules)
		} else if e.r.isMap(l, "options") {
			e.mergeOptions(l.at, "", "", l.conf, rules)
		}
	}
	for _, m := range e.misc {
		floor, found := e.cleared[m.section]
		if !found || m.at.priority >= floor {
			e.appendMisc(m)
		}
	}
}

func (e *editor) mergeSections(l layer, rules rules) {
	if !e.r.isMap(l, "sections") {
		return
	}
	// Removals go first, so that an option moved here by its old name is not removed with them.
	var open []string
	for _, key := range l.conf.keys() {
		at, n := l.at.key(key), l.conf.get(key)
		if key == miscKey && n.is('"') && e.doc.Dialect.Sections == format.SectionsOptional && !e.doc.HasHeaders() {
			e.readMisc(target{at: at}, n)
		} else if e.openSection(at, sectionName(key), n) {
			open = append(open, key)
		}
	}
	for _, key := range open {
		options := l.conf.get(key)
		flag := options.get("unset")
		if flag.is('t') || flag.is('f') {
			options = options.without("unset")
		}
		e.mergeOptions(l.at.key(key), sectionName(key), "", options, rules)
	}
}

// sectionName gives the section that a key of conf.<file> stands for. Brackets give a name exactly.
func sectionName(key string) string {
	if strings.EqualFold(key, format.DefaultSection) {
		return format.DefaultSection
	}
	if len(key) >= 2 && key[0] == '[' && key[len(key)-1] == ']' {
		return key[1 : len(key)-1]
	}
	return key
}

// openSection checks a section, and clears it if it has unset: true.
func (e *editor) openSection(at location, name string, n *node) bool {
	report, x := e.r.report, e.doc.Dialect
	switch {
	case !n.is('{'):
		report.refuse(at, "is %s, but a section belongs here; an option goes under its section, as in %s",
			n.kindName(), e.underSection(at))
		return false
	case name == "" && x.Sections == format.SectionsRequired:
		report.refuse(at, "is the part before the first section, where this format has no options; name a section")
		return false
	case name != "" && (!format.IsPrintable(name) || format.TrimSpace(name) != name || strings.Contains(name, "]")):
		report.refuse(at, "cannot name a section; remove any ], control character and white space at its ends")
		return false
	case len(n.members) == 0 && len(n.nulls) > 0:
		return false
	}
	id, clears := x.SectionID(name), n.get("unset").is('t')
	if e.r.conflicts.record(at, "section "+id, fmt.Sprint(clears)) && clears {
		e.doc.RemoveSection(name)
		e.cleared[id] = at.priority
	}
	if len(n.members) == 0 {
		e.doc.AddSection(name)
	}
	return true
}

// underSection returns an example of the path that an option given without its section should have.
func (e *editor) underSection(at location) location {
	section := "default"
	switch {
	case e.doc.HasTopOptions():
		section = `"[]"`
	case e.doc.Dialect == format.MySQL:
		section = "mysqld"
	case e.doc.Dialect == format.UWSGI:
		section = "uwsgi"
	}
	at.keys = "." + section + at.keys
	return at
}

// mergeOptions applies a map of options. Where keys are dotted, prefix holds the keys of the maps above.
func (e *editor) mergeOptions(at location, section, prefix string, options *node, rules rules) {
	x := e.doc.Dialect
	for _, key := range options.keys() {
		t, n := target{at: at.key(key), section: section, key: prefix + key}, options.get(key)
		if t.key == miscKey {
			e.readMisc(t, n)
			continue
		}
		if x.DottedKeys && holdsOptions(n) {
			e.mergeOptions(t.at, section, t.key+".", n, rules)
			continue
		}
		rule := x.KeyRule(t.key)
		if rule != "" {
			e.r.report.refuse(t.at, "cannot name an option: %s", rule)
			continue
		}
		e.mergeOption(t, n, rules)
	}
}

// holdsOptions reports whether n is a map that stands for no single value.
func holdsOptions(n *node) bool {
	return n.is('{') && treeForm(n) == "" && n.get("unset") == nil && !isListEdit(n) && !isTypedList(n)
}

func (e *editor) mergeOption(t target, n *node, rules rules) {
	isUnset, removes := e.r.values.unset(t.at, n)
	switch {
	case removes:
		rules.unsetOption(t)
	case isUnset:
	case isListEdit(n):
		t.edited = true
		if edit, ok := e.r.values.listEdit(t.at, n); ok {
			rules.editList(t, edit)
		}
	default:
		if v, ok := e.r.values.value(t.at, n); ok {
			rules.setOption(t, v)
		}
	}
}

func (e *editor) unsetOption(t target) {
	id := e.id(t.section, t.key)
	if e.claim(t, "unset") && !e.wouldLoseLines(t, id) {
		e.doc.Remove(id)
	}
}

// claim records what a layer wants for an option, and reports whether to apply it.
func (e *editor) claim(t target, value string) bool {
	name := format.SettingName(e.id(t.section, t.key))
	if t.edited {
		e.r.conflicts.record(t.at, name, editListKey)
		return true
	}
	return e.r.conflicts.record(t.at, name, value)
}

// assign gives an option one line for each value. It returns nil if it refuses one.
func (e *editor) assign(t target, values ...value) *entry {
	id := e.id(t.section, t.key)
	lines := make([]format.Encoded, len(values))
	for i, v := range values {
		var err error
		lines[i], err = e.doc.Dialect.Encode(id, e.lineValue(t.at, id, v))
		if err != nil {
			e.r.report.refuse(t.at, "%s %v", v.allText().describe(), err)
			return nil
		}
	}
	return e.set(t, value{items: values}.allText().secretLabel, lines...)
}

func (e *editor) set(t target, secretLabel string, lines ...format.Encoded) *entry {
	id := e.id(t.section, t.key)
	set := &entry{Entry: &format.Entry{ID: id}, at: t.at, secretLabel: secretLabel, edited: t.edited}
	for _, line := range lines {
		set.Values = append(set.Values, line.Value)
	}
	if e.claim(t, fmt.Sprintf("%q", set.Values)) && !e.wouldLoseLines(t, id) {
		set.Entry = e.doc.Set(t.section, t.key, lines)
		e.added[set.Entry] = set
	}
	return set
}

var lineKinds = map[valueKind]format.Kind{
	kindBoolean: format.Boolean, kindInteger: format.Number, kindFraction: format.Number, kindList: format.List,
}

// lineValue converts a scalar or a list of them, and finds the references in its inline text.
func (e *editor) lineValue(at location, id format.Key, v value) format.Value {
	resolved, escape := e.doc.Dialect.References(id).Resolve(v.text.segments)
	if escape != "" {
		e.r.report.warn(at, "%s is no escape here, so the service reads both characters; "+
			"{literal: …} gives any text exactly, without this warning", escape)
	}
	converted := format.Value{Kind: lineKinds[v.kind], Text: resolved}
	for _, item := range v.items {
		converted.Items = append(converted.Items, e.lineValue(at, id, item))
	}
	return converted
}

var assignmentLine = regexp.MustCompile(`^\s*[\w.-]+\s*=`)

// wouldLoseLines refuses to replace a value that has what look like other options indented below it.
// Only configparser takes those for more of the value, and a plain ini file may have any reader.
func (e *editor) wouldLoseLines(t target, id format.Key) bool {
	if e.doc.Dialect != format.INI {
		return false
	}
	for _, old := range e.doc.Find(id) {
		startsBelow := strings.HasPrefix(old.Values[0], "\n") && !old.Bare
		if old.Line > 0 && !startsBelow && slices.ContainsFunc(old.Lines[1:], assignmentLine.MatchString) {
			e.r.report.refuse(t.at, "would also remove the indented lines below %s, which may be options; "+
				"change the line with edits", e.withOrigin(old).at)
			return true
		}
	}
	return false
}
