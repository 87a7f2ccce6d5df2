package render

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
	"github.com/inlay-k8s/inlay/internal/text"
)

// checkLines checks what came as lines: misc, an override, and last the base.
func (f *osloFile) checkLines() {
	for _, excused := range []bool{false, true} {
		for e := range f.entries() {
			if e.at.line == 0 || e.at.warnOnly != excused || e.id.Section == "" {
				continue
			}
			_, option := f.resolveName(target{e.at, e.id.Section, e.key}, e.secretLabel)
			// The service never converts a line that a later one replaces.
			if option != nil && (option.Repeats() || f.last(e.id) == e) {
				f.checkValue(e, option)
			}
		}
	}
}

func (f *osloFile) checkValue(e *entry, option *schema.Option) {
	if option == nil {
		return
	}
	subject := ""
	if e.at.line > 0 {
		subject = option.Name + ": "
	}
	for _, value := range f.read(e) {
		// What a reference gives is known only in the running service.
		if len(value.references()) > 0 {
			continue
		}
		s := value.String()
		if err := option.Check(s); err != nil {
			f.report.refuse(e.at, "%s%s %v", subject, value.describe(), err)
		} else if choice, ok := option.Choice(s); ok && choice != s && !slices.Contains(option.Default, s) {
			f.report.warn(e.at, "%s%s differs in case from the option's choice, which most options reject; spell it as `inlay explain` does", subject, value.describe())
		}
	}
}

// checkMisc reports misc lines that beat what another layer set.
func (f *osloFile) checkMisc() {
	previous := map[schema.Key]*entry{}
	for e := range f.entries() {
		earlier := previous[e.id]
		previous[e.id] = e
		if !e.misc {
			continue
		}
		f.touched = append(f.touched, target{e.at, e.id.Section, e.key})
		option := f.option(e.id)
		switch {
		case earlier == nil || earlier.at.line > 0 && !earlier.misc || slices.Equal(earlier.values, e.values):
		case option != nil && option.Repeats():
		case earlier.at.config != e.at.config && earlier.at.priority == e.at.priority:
			f.report.refuse(e.at, "%s", conflictMessage(earlier.at, e.at))
		case !earlier.misc:
			f.report.warn(earlier.at, "%s sets this too, and comes later in the file; remove one of them", e.at)
		}
	}
}

// referent returns the option that $name means in a section, and whether the service has it.
func (f *osloFile) referent(section, name string) (schema.Key, bool) {
	candidates := []schema.Key{{Section: section, Name: name}, {Section: schema.DefaultSection, Name: name}}
	if group, option, dotted := strings.Cut(name, "."); dotted {
		if group == schema.DefaultSection {
			return schema.Key{}, false
		}
		candidates = []schema.Key{{Section: group, Name: option}}
	}
	for _, id := range candidates {
		if f.option(id) != nil || f.model(id.Section) == nil && f.last(id) != nil {
			return id, true
		}
	}
	return schema.Key{}, false
}

// referents returns the options that an option's value, or else its default, refers to.
func (f *osloFile) referents(id schema.Key) []schema.Key {
	var values []string
	option := f.option(id)
	for _, e := range f.options[id] {
		if option == nil || !option.Repeats() {
			values = nil
		}
		values = append(values, e.values...)
	}
	if values == nil && option != nil {
		values = option.Default
	}
	var ids []schema.Key
	for _, value := range values {
		for _, reference := range dollars.read(value).references() {
			if target, known := f.referent(id.Section, reference.reference); known {
				ids = append(ids, target)
			}
		}
	}
	return ids
}

func (f *osloFile) checkReferences() {
	circles := cycles{targets: f.referents, endless: map[schema.Key]bool{}}
	for e := range f.entries() {
		for _, value := range f.read(e) {
			for _, reference := range value.references() {
				target, known := f.referent(e.id.Section, reference.reference)
				if !known {
					f.reportReference(e, value, reference)
					break
				}
				if circles.reachedFrom(target) {
					at := e.at
					// Without the base, a default on the way may not be what the service sees.
					at.warnOnly = at.warnOnly || f.incomplete() && target != e.id
					f.report.refuse(at, endlessReferences)
				}
			}
		}
	}
}

func (f *osloFile) reportReference(e *entry, value textValue, reference segment) {
	name, offer := describeReference(e, reference), offerLiteral(e, dollars, value)
	if f.in.Schema == nil {
		f.report.warn(e.at, "%s refers to an option that this file does not set, and fails unless the service has it; %s", name, offer)
		return
	}
	if name == reference.text && !f.report.full() {
		var names []string
		for _, section := range []string{e.id.Section, schema.DefaultSection} {
			if model := f.model(section); model != nil {
				names = append(names, model.Names()...)
			}
		}
		offer += text.Hint(reference.reference, names)
	}
	at := e.at
	at.warnOnly = at.warnOnly || f.incomplete() && f.model(e.id.Section) == nil
	f.report.refuse(at, "%s names no option in schema %q; %s", name, f.in.Schema.Name(), offer)
}

// visibleDropIns returns the drop-ins that have the suffix, in the order that the service reads them.
func (r *rendering) visibleDropIns(suffix string) []DropIn {
	visible := slices.DeleteFunc(slices.Clone(r.in.DropIns), func(d DropIn) bool {
		return !strings.HasSuffix(d.Path, suffix) || strings.HasPrefix(path.Base(d.Path), ".")
	})
	slices.SortFunc(visible, func(a, b DropIn) int { return cmp.Compare(a.Path, b.Path) })
	return visible
}

func (f *osloFile) readDropIns() []*document {
	var documents []*document
	for _, dropIn := range f.visibleDropIns(".conf") {
		documents = append(documents, f.parse(source{content: dropIn.Content, at: location{root: printable(dropIn.Path)}}, ""))
	}
	return documents
}

// checkShadows warns of overrides that a later file beats, under any of their names.
func (f *osloFile) checkShadows(dropIns []*document) {
	for _, t := range f.touched {
		id := f.id(t.section, t.key)
		effect := "wins"
		if option := f.option(id); option != nil && option.Repeats() {
			effect = "adds its values"
		}
		names := append(f.oldNames(id), id)
		for _, d := range dropIns {
			if slices.ContainsFunc(names, func(name schema.Key) bool { return d.last(name) != nil }) {
				f.report.warn(t.at, "%s also sets this, and %s when its directory is read after this file; make the change in that file", d.source.at, effect)
			}
		}
	}
}
