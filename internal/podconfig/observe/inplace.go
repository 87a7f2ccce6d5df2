package observe

import (
	"slices"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
)

// Why an edit of a base that the container mounts starts no rollout.
const (
	baseInPlace = "the edited base reaches running pods in place"
	baseNextPod = "an edit of a base that pods mount restarts them only under onChange: Restart"
)

// setBaseEditsAside returns the changed files that call for a rollout. Of the others only a base that the container
// itself mounts has changed, and that arrives as it would without Inlay: in place, or with the next pod.
func (n *Namespace) setBaseEditsAside(g *Group, had *plan.Record, files []changedFile) []changedFile {
	return slices.DeleteFunc(files, func(f changedFile) bool {
		if f.reloadable || !n.onlyBaseChanged(g, had, f) {
			return false
		}
		reason := baseNextPod
		if f.wanted.Covers(&f.had) {
			reason = baseInPlace
			g.Covered = append(g.Covered, f.wanted)
		}
		for _, l := range f.wanted.Layers {
			g.baseEdits[l.Config] = reason
			g.markBehind(had, l.Config)
		}
		return true
	})
}

func (n *Namespace) onlyBaseChanged(g *Group, had *plan.Record, f changedFile) bool {
	before, now := f.had.Sources, f.wanted.Sources
	newBase := f.wanted.HasMountedBase() && before.Base != "" && before.Base != now.Base
	if !newBase || !slices.Equal(before.Values, now.Values) {
		return false
	}
	gone := func(c plan.RecordedConfig) bool { return !g.Outcome.Selected(c.Key) }
	sameLayers := !slices.ContainsFunc(had.Configs, gone)
	for _, c := range g.Outcome.Configs {
		policy, isLayer := n.policy(c.Key), f.wanted.From(c.Key)
		if isLayer && policy.Restarts {
			return false
		}
		// An edit of another config may have taken its layer out of the file.
		recorded, _ := had.Config(c.Key)
		if (isLayer || policy.Rolls) && recorded != g.Outcome.ConfigHash(c) {
			sameLayers = false
		}
	}
	return sameLayers || f.wanted.Covers(&f.had)
}

func (n *Namespace) policy(key podconfig.Key) rollout.Policy {
	h := n.Catalog.History(key)
	if h == nil {
		return rollout.Policy{}
	}
	return h.Policy()
}

// reloadOf says how the group's pods stand with their sidecars.
func (g *Group) reloadOf() rollout.Reload {
	record := g.Record()
	if record == nil || g.Comparison == nil {
		return rollout.Reload{}
	}
	return rollout.Reload{
		Possible: g.reloadable, Request: record.Request, Waiting: record.Waiting(), Refusal: record.Refusal,
	}
}

// BaseEdit says how an edit of a base that the pods mount reaches them, or is empty if there is none.
func (c *Comparison) BaseEdit() string {
	reason := ""
	for _, other := range c.baseEdits {
		reason = max(reason, other)
	}
	return reason
}
