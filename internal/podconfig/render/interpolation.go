package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// This file holds what paste and logging files share: configparser's % references,
// and faults that show only in the file as a whole.

// percentSyntax leaves out the keys that logging reads raw. A paste file may hold them too.
func percentSyntax(id schema.Key) *syntax {
	if strings.HasPrefix(id.Section, "formatter_") && slices.Contains([]string{"format", "datefmt", "style", "defaults"}, id.Name) {
		return nil
	}
	return percents
}

// flaw is something that keeps a file from loading.
type flaw struct {
	id      schema.Key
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
func (f iniFile) mergeChecked(layers []layer, rules rules, find func() []flaw) {
	inherited := map[flaw]bool{}
	for _, found := range find() {
		inherited[found] = true
	}
	f.merge(layers, rules)
	for _, found := range find() {
		e := f.last(found.id)
		switch {
		case f.incomplete() && found.alone == unlikely:
		case f.incomplete() && found.alone == likely:
			f.report.warn(e.at, "%s", found.message)
		case inherited[found] || !e.at.warnOnly:
			f.report.refuse(e.at, "%s", found.message)
		default:
			f.report.refuse(f.file, "this breaks %s: %s", e.at, found.message)
		}
	}
}

// inherit finds the entry that a section sees for a key, its own or DEFAULT's.
func (f iniFile) inherit(section, key string) *entry {
	if e := f.last(f.id(section, key)); e != nil {
		return e
	}
	return f.last(f.id(schema.DefaultSection, key))
}

// interpolationFlaws finds the % references that fail. given names what the loader itself defines.
func (f iniFile) interpolationFlaws(given ...string) []flaw {
	circles := cycles{endless: map[schema.Key]bool{}, targets: func(id schema.Key) (ids []schema.Key) {
		for _, reference := range f.read(f.last(id))[0].references() {
			if target := f.inherit(id.Section, reference.reference); target != nil {
				ids = append(ids, target.id)
			}
		}
		return ids
	}}
	var flaws []flaw
	for e := range f.entries() {
		if f.syntax(e.id) == nil {
			continue
		}
		value := f.read(e)[0]
		if strings.Contains(percents.token.ReplaceAllString(e.values[0], ""), "%") {
			flaws = append(flaws, flaw{e.id, "holds a % that starts no reference; write %% for a plain one", certain})
		}
		for _, reference := range value.references() {
			if f.inherit(e.id.Section, reference.reference) == nil && !slices.Contains(given, reference.reference) {
				flaws = append(flaws, flaw{e.id, fmt.Sprintf("%s names no key of this section or of [DEFAULT]; %s",
					describeReference(e, reference), offerLiteral(e, percents, value)), likely})
				break
			}
		}
		if circles.reachedFrom(e.id) {
			flaws = append(flaws, flaw{e.id, endlessReferences, certain})
		}
	}
	return flaws
}

// plainValue returns an entry's value, unless it holds references.
func (f iniFile) plainValue(e *entry) (string, bool) {
	value := f.read(e)[0]
	return value.String(), len(value.references()) == 0
}
