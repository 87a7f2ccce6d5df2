package render

import (
	"regexp"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
	"github.com/inlay-k8s/inlay/internal/text"
)

// checkLines checks what came as lines: misc, an override, and last the base.
func (f *osloFile) checkLines() {
	for _, excused := range []bool{false, true} {
		for e := range f.entries() {
			if e.at.line == 0 || e.at.warnOnly != excused || e.ID.Section == "" {
				continue
			}
			_, option := f.resolveName(e.target(), f.hiddenName(e))
			// The service never converts a line that a later one replaces.
			if option != nil && (option.Repeats() || f.doc.Last(e.ID) == e.Entry) {
				f.checkValue(e, option)
			}
		}
	}
}

// optionName matches what can be told from the rest of a secret that runs over several lines.
var optionName = regexp.MustCompile(`^[a-z][a-z0-9]*([-_.][a-z0-9]+)*$`)

// hiddenName returns the label of an entry whose names must not be shown. Those of a Secret base are shown
// where they plainly are names, since whoever mends the base must know them.
func (f *osloFile) hiddenName(e *entry) string {
	plain := optionName.MatchString(e.Key) && strings.Trim(e.Values[0], "=") != "" &&
		(f.model(e.ID.Section) != nil || f.isSectionName(e.ID.Section))
	if plain && !f.base.override && len(f.doc.Problems) == 0 {
		return ""
	}
	return e.secretLabel
}

func (f *osloFile) isSectionName(section string) bool {
	blocks := f.doc.SectionBlocks(section)
	return len(blocks) > 0 && optionName.MatchString(blocks[0].Name)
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
			f.r.report.refuse(e.at, "%s%s %v", subject, value.describe(), err)
		} else if choice, ok := option.Choice(s); ok && choice != s && !slices.Contains(option.Default, s) {
			f.r.report.warn(e.at, "%s%s differs in case from the option's choice, which most options reject; "+
				"spell it as `inlay explain` does", subject, value.describe())
		}
	}
}

// checkMisc reports misc lines that beat what another layer set.
func (f *osloFile) checkMisc() {
	previous := map[format.Key]*entry{}
	for e := range f.entries() {
		earlier := previous[e.ID]
		previous[e.ID] = e
		if !e.misc {
			continue
		}
		f.touched = append(f.touched, e.target())
		option := f.option(e.ID)
		switch {
		case earlier == nil || earlier.at.line > 0 && !earlier.misc || slices.Equal(earlier.Values, e.Values):
		case option != nil && option.Repeats():
		case earlier.at.config != e.at.config && earlier.at.priority == e.at.priority:
			f.r.report.refuse(e.at, "%s", conflictMessage(earlier.at, e.at))
		case !earlier.misc:
			f.r.report.warn(earlier.at, "%s sets this too, and comes later in the file; remove one of them", e.at)
		}
	}
}

// referent returns the option that $name means in a section, and whether the service has it.
func (f *osloFile) referent(section, name string) (format.Key, bool) {
	candidates := []format.Key{{Section: section, Name: name}, {Section: format.DefaultSection, Name: name}}
	group, option, dotted := strings.Cut(name, ".")
	if dotted {
		if group == format.DefaultSection {
			return format.Key{}, false
		}
		candidates = []format.Key{{Section: group, Name: option}}
	}
	for _, id := range candidates {
		if f.option(id) != nil || f.model(id.Section) == nil && f.last(id) != nil {
			return id, true
		}
	}
	return format.Key{}, false
}

// referents returns the options that an option's value, or else its default, refers to.
func (f *osloFile) referents(id format.Key) []format.Key {
	var values []string
	option := f.option(id)
	for _, e := range f.doc.Find(id) {
		if option == nil || !option.Repeats() {
			values = nil
		}
		values = append(values, e.Values...)
	}
	if values == nil && option != nil {
		values = option.Default
	}
	var ids []format.Key
	for _, value := range values {
		for _, reference := range format.Dollars.Read(value).References() {
			target, known := f.referent(id.Section, reference.Reference)
			if known {
				ids = append(ids, target)
			}
		}
	}
	return ids
}

func (f *osloFile) checkReferences() {
	circles := cycles{targets: f.referents, endless: map[format.Key]bool{}}
	for e := range f.entries() {
		for _, value := range f.read(e) {
			for _, reference := range value.references() {
				target, known := f.referent(e.ID.Section, reference.Reference)
				if !known {
					f.reportReference(e, value, reference)
					break
				}
				if circles.reachedFrom(target) {
					at := e.at
					// Without the base, a default on the way may not be what the service sees.
					at.warnOnly = at.warnOnly || f.r.incomplete() && target != e.ID
					f.r.report.refuse(at, endlessReferences)
				}
			}
		}
	}
}

func (f *osloFile) reportReference(e *entry, value textValue, reference format.Segment) {
	name, offer := describeReference(e, reference), offerLiteral(e, format.Dollars, value)
	if f.r.in.Schema == nil {
		f.r.report.warn(e.at, "%s refers to an option that this file does not set, "+
			"and fails unless the service has it; %s", name, offer)
		return
	}
	if name == reference.Text && !f.r.report.full() {
		var names []string
		for _, section := range []string{e.ID.Section, format.DefaultSection} {
			model := f.model(section)
			if model != nil {
				names = append(names, model.Names()...)
			}
		}
		offer += text.Hint(reference.Reference, names)
	}
	at := e.at
	at.warnOnly = at.warnOnly || f.r.incomplete() && f.model(e.ID.Section) == nil
	f.r.report.refuse(at, "%s names no option in schema %q; %s", name, f.r.in.Schema.Name(), offer)
}
