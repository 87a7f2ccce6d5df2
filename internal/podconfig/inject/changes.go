package inject

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// Change is a file, mount, variable or argument that some containers would get differently.
type Change struct {
	// Kind is "file", "mount", "env" or "argument", and Name the path, the variable or the flag.
	Kind       string            `json:"kind"`
	Name       string            `json:"name"`
	How        render.ChangeKind `json:"change"`
	Containers []string          `json:"containers"`
	// Options are the differences within a file.
	Options []render.Change `json:"options,omitempty"`
	// AtStart is true for a file that the pod renders. Its Options are then the changes laid on nothing.
	AtStart bool `json:"atStart,omitzero"`
}

// String says what changes and where, without the options.
func (c Change) String() string {
	return fmt.Sprintf("%s %s %s in %s",
		c.Kind, c.Name, strings.ToLower(string(c.How)), strings.Join(c.Containers, ", "))
}

// Changes returns what differs between two outcomes for one pod. A refused one counts as giving nothing.
// It shows nothing from a Secret.
func Changes(before, after *Outcome) []Change { return compare(before, after, render.Diff) }

// ChangesWithBases is Changes for a user who has read the bases with their own rights. See render.DiffWithBase.
func ChangesWithBases(before, after *Outcome) []Change {
	return compare(before, after, render.DiffWithBase)
}

type differ func(before, after render.Result) []render.Change

func compare(before, after *Outcome, diff differ) []Change {
	old, wanted := injections(before), injections(after)
	var changes []Change
	note := func(g plan.Injection, how render.ChangeKind) {
		c := Change{Kind: g.Kind, Name: g.Name, How: how}
		if g.Kind == "file" {
			c.How, c.Options = diffFile(g, before, after, how, diff)
			c.AtStart = how != render.Removed && revisionOf(after, g).atStart
		}
		i := slices.IndexFunc(changes, func(other Change) bool {
			return other.Kind == c.Kind && other.Name == c.Name && other.How == c.How &&
				other.AtStart == c.AtStart && slices.Equal(other.Options, c.Options)
		})
		if i < 0 {
			i, changes = len(changes), append(changes, c)
		}
		changes[i].Containers = append(changes[i].Containers, g.Container)
	}

	for _, g := range wanted {
		i := indexOfInjection(old, g)
		switch {
		case i < 0:
			note(g, render.Added)
		case old[i].Detail != g.Detail || g.Kind == "file" && !revisionOf(before, g).Equal(revisionOf(after, g)):
			note(g, render.Changed)
		}
	}
	for _, g := range old {
		if indexOfInjection(wanted, g) < 0 {
			note(g, render.Removed)
		}
	}
	return changes
}

func injections(o *Outcome) []plan.Injection {
	if o.Findings.Refused() {
		return nil
	}
	return o.Injections
}

func indexOfInjection(injections []plan.Injection, g plan.Injection) int {
	return slices.IndexFunc(injections, func(other plan.Injection) bool {
		return other.Kind == g.Kind && other.Container == g.Container && other.Name == g.Name
	})
}

func indexOfFile(o *Outcome, g plan.Injection) int {
	return slices.IndexFunc(o.Files, func(f *plan.File) bool {
		return f.Spec.Path == g.Name && slices.Contains(f.Containers, g.Container)
	})
}

func revisionOf(o *Outcome, g plan.Injection) *Revision {
	return o.Revisions[indexOfFile(o, g)]
}

// diffFile compares what the container reads.
// A file that takes the place of the container's own, or gives that back, counts as changed.
func diffFile(
	g plan.Injection, before, after *Outcome, how render.ChangeKind, diff differ,
) (render.ChangeKind, []render.Change) {
	if how == render.Changed {
		return how, diff(*revisionOf(before, g).Rendered(), *revisionOf(after, g).Rendered())
	}
	giving := after
	if how == render.Removed {
		giving = before
	}
	given, base := *revisionOf(giving, g).Rendered(), giving.Files[indexOfFile(giving, g)].Replaces()
	own := render.Stored(base.Content(), base.Secret())
	own.Format = given.Format

	from, to := own, given
	if how == render.Removed {
		from, to = given, own
	}
	if base.Object != nil {
		how = render.Changed
	}
	return how, diff(from, to)
}
