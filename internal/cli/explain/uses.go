package explain

import (
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/cli/bundle"
	"github.com/inlay-k8s/inlay/internal/cli/effective"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// uses holds the input's settings by the name under which they are written.
type uses map[schema.Key][]effective.Setting

// findUses reads the input's files that have one of the schemas or, if none does, all that could have.
// The input may be nil.
func findUses(input *bundle.Bundle, older, newer *schema.Schema) (uses, []string, error) {
	if input == nil {
		return nil, nil, nil
	}
	all, warnings, err := configurationsOf(input)
	if err != nil {
		return nil, nil, err
	}
	all = slices.DeleteFunc(all, func(c *effective.Configuration) bool {
		if older.IsJSON() {
			return !render.IsTree(c.Format)
		}
		return c.Format != v1alpha1.FormatOslo
	})
	hasOther := func(c *effective.Configuration) bool {
		return c.SchemaName != older.Name() && c.SchemaName != newer.Name()
	}
	named := slices.DeleteFunc(slices.Clone(all), hasOther)
	if len(named) > 0 {
		all = named
	}
	if len(all) == 0 {
		warnings = append(warnings, "no PodConfig of the input gives a file that these schemas could describe")
	}

	found := uses{}
	for _, c := range all {
		warnings = append(warnings, c.Notes...)
		for _, s := range slices.Concat(c.Sources...) {
			for _, key := range older.OptionsOn(s.Keys) {
				found[key] = append(found[key], s)
			}
		}
	}
	slices.Sort(warnings)
	return found, slices.Compact(warnings), nil
}

// configurationsOf returns what each container of the input reads, and the faults that keep a file from being whole.
func configurationsOf(input *bundle.Bundle) (all []*effective.Configuration, faults []string, err error) {
	pods, err := effective.AllOffline(input)
	if err != nil {
		return nil, nil, err
	}
	for _, pod := range pods {
		for _, refusal := range pod.Findings.Refusals() {
			// The schemas to compare need not be in the input.
			if !refusal.Missing || !strings.HasSuffix(refusal.Path, ".schema") {
				faults = append(faults, refusal.String())
			}
		}
		for _, container := range pod.Containers() {
			configurations, err := pod.Configurations(container)
			if err != nil {
				return nil, nil, err
			}
			all = append(all, configurations...)
		}
	}
	return all, faults, nil
}

// of returns the sources that set a changed option, and those of them whose value the newer schema refuses.
func (u uses) of(change schema.Change, newer *schema.Schema) (setBy, refusedIn []string) {
	settings := u[change.Key]
	// A name that is removed while its option stays concerns only those who use that name.
	if change.Old != nil && (change.Kind != schema.Removed || change.NewKey == schema.Key{}) {
		for _, name := range change.Old.OldNames {
			settings = slices.Concat(settings, u[name])
		}
	}
	for _, s := range settings {
		source := s.Origin.String()
		if s.Origin.Kind == effective.FromBase || s.Origin.Kind == effective.FromConfig {
			source += " (" + s.Origin.Path + ")"
		}
		setBy = append(setBy, source)
		refuses := func(value string) bool { return !strings.Contains(value, "$") && change.New.Check(value) != nil }
		if change.Kind == schema.Restricted && !newer.IsJSON() && slices.ContainsFunc(s.Values, refuses) {
			refusedIn = append(refusedIn, source)
		}
	}
	slices.Sort(setBy)
	slices.Sort(refusedIn)
	return slices.Compact(setBy), slices.Compact(refusedIn)
}
