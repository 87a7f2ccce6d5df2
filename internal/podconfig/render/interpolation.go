package render

import (
	"fmt"
	"slices"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// This file holds what paste and logging files share: configparser's % references,
// and faults that show only in the file as a whole.

// flaw is something that keeps a file from loading.
type flaw struct {
	id      format.Key
	message string
	alone   certainty
}

// certainty is how far a flaw can be trusted while part of the file is not at hand.
type certainty int

const (
	unlikely certainty = iota // the rest of the file is expected to mend it
	likely
	certain // the option's own value is enough to tell
)

// mergeChecked merges, and blames the layers only for the flaws that they bring.
func (f plainFile) mergeChecked(layers []layer, rules rules, find func() []flaw) {
	inherited := map[flaw]bool{}
	for _, found := range find() {
		inherited[found] = true
	}
	f.merge(layers, rules)
	for _, found := range find() {
		e := f.last(found.id)
		switch {
		case f.r.incomplete() && found.alone == unlikely:
		case f.r.incomplete() && found.alone == likely:
			f.r.report.warn(e.at, "%s", found.message)
		case inherited[found] || !e.at.warnOnly:
			f.r.report.refuse(e.at, "%s", found.message)
		default:
			f.r.report.refuse(f.r.file, "this breaks %s: %s", e.at, found.message)
		}
	}
}

// inherit finds the entry that a section sees for a key, its own or DEFAULT's.
func (f plainFile) inherit(section, key string) *entry {
	e := f.last(f.id(section, key))
	if e != nil {
		return e
	}
	return f.last(f.id(format.DefaultSection, key))
}

// interpolationFlaws finds the % references that fail. given names what the loader itself defines.
func (f plainFile) interpolationFlaws(given ...string) []flaw {
	circles := cycles{endless: map[format.Key]bool{}, targets: func(id format.Key) (ids []format.Key) {
		for _, reference := range f.read(f.last(id))[0].references() {
			target := f.inherit(id.Section, reference.Reference)
			if target != nil {
				ids = append(ids, target.ID)
			}
		}
		return ids
	}}
	var flaws []flaw
	for e := range f.entries() {
		if f.doc.Dialect.References(e.ID) == nil {
			continue
		}
		value := f.read(e)[0]
		if format.Percents.HasStrayMark(e.Values[0]) {
			flaws = append(flaws, flaw{e.ID, "holds a % that starts no reference; write %% for a plain one", certain})
		}
		for _, reference := range value.references() {
			if f.inherit(e.ID.Section, reference.Reference) == nil && !slices.Contains(given, reference.Reference) {
				flaws = append(flaws, flaw{e.ID, fmt.Sprintf("%s names no key of this section or of [DEFAULT]; %s",
					describeReference(e, reference), offerLiteral(e, format.Percents, value)), likely})
				break
			}
		}
		if circles.reachedFrom(e.ID) {
			flaws = append(flaws, flaw{e.ID, endlessReferences, certain})
		}
	}
	return flaws
}

// plainValue returns an entry's value, unless it holds references.
func (f plainFile) plainValue(e *entry) (string, bool) {
	value := f.read(e)[0]
	return value.String(), len(value.references()) == 0
}
