package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
	"github.com/inlay-k8s/inlay/internal/text"
)

var backendsKey = format.Key{Section: format.DefaultSection, Name: schema.BackendsOption}

// findDynamicSections takes every backend that any input names, since a section's
// types are needed before it is known which input wins.
func (f *osloFile) findDynamicSections(layers []layer, dropIns []otherFile) {
	s := f.r.in.Schema
	if s == nil {
		return
	}
	f.dynamic = map[string]*schema.Section{}
	lists := f.backendLists(layers, dropIns)
	if len(lists) == 0 {
		lists = f.apparentBackends(layers)
	}
	for _, list := range lists {
		maps.Copy(f.dynamic, s.Backends(list))
	}
	maps.DeleteFunc(f.dynamic, func(name string, _ *schema.Section) bool { return s.Section(name) != nil })

	for _, name := range slices.Sorted(maps.Keys(f.r.in.Sections)) {
		model := f.r.in.Sections[name]
		f.dynamic[format.Oslo.SectionID(sectionName(name))] = s.Section(model)
		if s.Section(model) == nil {
			f.r.report.refuse(f.r.field("sections").key(name), "schema %q has no section %q%s",
				s.Name(), model, f.sectionHint(model))
		}
	}
}

// backendLists returns each value that an input gives to enabled_backends, and each item that one adds to it.
func (f *osloFile) backendLists(layers []layer, dropIns []otherFile) []string {
	var lists []string
	for _, file := range append([]otherFile{{lineFile: f.lineFile}}, dropIns...) {
		e := file.last(backendsKey)
		if e != nil {
			lists = append(lists, e.Values[0])
		}
	}
	// The faults in these values are reported when they are set.
	quiet := &osloFile{editor: &editor{r: newRendering(f.r.in)}}
	quiet.r.values.refs = f.r.values.refs
	for _, l := range layers {
		for _, key := range l.conf.keys() {
			if sectionName(key) != backendsKey.Section {
				continue
			}
			given := l.conf.get(key).get(backendsKey.Name)
			edit := given.get(editListKey)
			for _, n := range []*node{given, edit.get("prepend"), edit.get("append")} {
				if v, ok := quiet.r.values.value(l.at, n); ok {
					line, _ := quiet.optionLine(nil, v)
					lists = append(lists, line.String())
				}
			}
		}
	}
	return lists
}

// apparentBackends returns the sections that set an option of cinder's backends. It serves a file such as
// backends.conf, whose sections another file enables.
func (f *osloFile) apparentBackends(layers []layer) []string {
	model := f.r.in.Schema.Section(schema.BackendDefaults)
	if model == nil {
		return nil
	}
	sections := map[string]bool{}
	note := func(section, option string) {
		if model.BackendOption(option) != nil {
			sections[section] = true
		}
	}
	for e := range f.doc.Options() {
		note(e.ID.Section, e.ID.Name)
	}
	for _, l := range layers {
		for _, key := range l.conf.keys() {
			for _, option := range l.conf.get(key).keys() {
				note(sectionName(key), option)
			}
		}
	}
	return slices.Collect(maps.Keys(sections))
}

// model returns the schema's section whose options a section takes, or nil.
func (f *osloFile) model(section string) *schema.Section {
	if f.r.in.Schema == nil {
		return nil
	}
	if model := f.dynamic[section]; model != nil {
		return model
	}
	// Schema.Section also takes "default", which in a file is not DEFAULT.
	if model := f.r.in.Schema.Section(section); model != nil && model.Name == section {
		return model
	}
	return nil
}

func (f *osloFile) option(id format.Key) *schema.Option {
	if model := f.dynamic[id.Section]; model != nil {
		return model.BackendOption(id.Name)
	}
	return f.model(id.Section).Option(id.Name)
}

// oldNames returns the other names under which the service reads an option.
func (f *osloFile) oldNames(id format.Key) []format.Key {
	option := f.option(id)
	if option == nil {
		return nil
	}
	names := slices.Clone(option.OldNames)
	for i, old := range names {
		if old.Section == f.model(id.Section).Name {
			names[i].Section = id.Section
		}
	}
	return names
}

// newNames returns the options that read an old name.
func (f *osloFile) newNames(old format.Key) []format.Key {
	model := f.dynamic[old.Section]
	if model == nil {
		return f.r.in.Schema.Renamed(old)
	}
	var names []format.Key
	for _, name := range f.r.in.Schema.Renamed(format.Key{Section: model.Name, Name: old.Name}) {
		if name.Section == model.Name {
			names = append(names, format.Key{Section: old.Section, Name: name.Name})
		}
	}
	return names
}

// resolveName finds the option that t means, and reports a name that is unknown or on its
// way out. An option that a layer sets moves to the name that wins; a line stays as it is.
// hidden is set for a line that may be part of a secret, and so must not be quoted.
func (f *osloFile) resolveName(t target, hidden string) (target, *schema.Option) {
	if f.r.in.Schema == nil {
		return t, nil
	}
	id, movable := f.id(t.section, t.key), t.at.line == 0
	dashless := strings.ReplaceAll(id.Name, "-", "_")
	if movable && f.option(id) == nil && f.option(f.id(t.section, dashless)) != nil {
		t.key, id.Name = dashless, dashless
	}
	option := f.option(id)
	if option != nil {
		if option.Deprecated {
			f.r.report.refuseIfStrict(t.at, "%s is deprecated for removal%s",
				format.SettingName(id), deprecationReason(option))
		}
		return t, option
	}

	names := f.newNames(id)
	if len(names) == 0 {
		f.reportUnknown(t.at, id, hidden)
		return t, nil
	}
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = OptionPath(f.fileKey(t.at), name.Section, name.Name)
	}
	f.r.report.refuseIfStrict(t.at, "%s is a deprecated name; use %s",
		format.SettingName(id), strings.Join(paths, " or "))
	if movable && len(names) == 1 {
		t.section, t.key = names[0].Section, names[0].Name
	}
	return t, f.option(names[0])
}

// fileKey returns the key under conf to suggest to whoever wrote at.
func (f *osloFile) fileKey(at location) string {
	if at.file != "" {
		return at.file
	}
	return f.r.file.file
}

func deprecationReason(option *schema.Option) string {
	reason, _, _ := strings.Cut(option.DeprecatedReason, "\n\n")
	if reason == "" {
		return "; stop setting it"
	}
	return ": " + format.Printable(strings.Join(strings.Fields(reason), " "))
}

func (f *osloFile) reportUnknown(at location, id format.Key, hidden string) {
	model := f.model(id.Section)
	if model != nil {
		hint, subject := f.optionHint(at, model, id.Name), format.SettingName(id)
		if hidden != "" && hint == "" {
			subject = "this key (not shown, as the text is secret)"
		}
		f.r.report.refuseIfStrict(at, "%s is not in schema %q%s", subject, f.r.in.Schema.Name(), hint)
		return
	}

	// A section's fault is reported once, at the section.
	if at.line > 0 && at.atLine(0) == f.base.at {
		at.line = cmp.Or(f.doc.SectionBlocks(id.Section)[0].Line, at.line)
	}
	hint, subject := f.sectionHint(id.Section), "section ["+format.Printable(id.Section)+"]"
	if hint == "" {
		hint = fmt.Sprintf("; if it takes another section's options, say so in files.%s.sections",
			escapeKey(f.fileKey(at)))
		if hidden != "" {
			subject = "this section (not shown, as the text is secret)"
		}
	}
	// A base that is not at hand may name the section as a backend.
	at.warnOnly = at.warnOnly || f.r.incomplete() && f.option(backendsKey) != nil
	f.r.report.refuseIfStrict(at, "%s is not in schema %q%s", subject, f.r.in.Schema.Name(), hint)
}

func (f *osloFile) optionHint(at location, model *schema.Section, name string) string {
	if f.r.report.full() {
		return ""
	}
	hint := text.Hint(name, model.Names())
	if hint != "" {
		return hint
	}
	var elsewhere []string
	for _, section := range f.r.in.Schema.Sections() {
		if section.Option(name) != nil {
			elsewhere = append(elsewhere, OptionPath(f.fileKey(at), section.Name, name))
		}
	}
	// A name that many sections have, such as timeout, says nothing about the one meant.
	if len(elsewhere) != 1 {
		return ""
	}
	return "; the only option of that name is " + elsewhere[0]
}

func (f *osloFile) sectionHint(name string) string {
	if f.r.report.full() {
		return ""
	}
	var names []string
	for _, section := range f.r.in.Schema.Sections() {
		names = append(names, section.Name)
	}
	return text.Hint(name, names)
}

// dropOldNames removes the old names that only this option reads. Within one file the new
// name wins, so one in another section goes only if it must: the schema may not know all its readers.
func (f *osloFile) dropOldNames(id format.Key, must bool) {
	for _, old := range f.oldNames(id) {
		unshared := f.option(old) == nil && slices.Equal(f.newNames(old), []format.Key{id})
		if unshared && (must || old.Section == id.Section) {
			f.doc.Remove(old)
		}
	}
}

// checkOldNames reports the old names that still reach an option because other options need them.
func (f *osloFile) checkOldNames() {
	for _, t := range f.touched {
		id := f.id(t.section, t.key)
		for _, old := range f.oldNames(id) {
			switch e := f.last(old); {
			case e == nil || e.misc:
			case f.last(id) == nil:
				f.r.report.warn(t.at, "the service still reads this from its old name %s, which other options share; "+
					"unset that too, or set a value here", format.SettingName(old))
			case f.option(id).Repeats():
				f.r.report.refuse(t.at, "the service would add the values of its old name %s, "+
					"which other options share; unset that too", format.SettingName(old))
			}
		}
		if f.r.in.Schema == nil || f.option(id) != nil || f.last(id) == nil {
			continue
		}
		for _, name := range f.newNames(id) {
			winner := f.last(name)
			if winner != nil && winner.at.config != t.at.config {
				f.r.report.refuse(t.at, "has no effect on %s, which the file sets under its new name; set that instead",
					format.SettingName(name))
			}
		}
	}
}
