package inputs

import (
	"cmp"
	"maps"
	"slices"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
)

// Catalog is the configs that apply to a namespace, and their versions. It is read-only.
type Catalog struct {
	// Written are the configs as they are written now.
	Written *plan.Configs
	// Newest has the newest version of each config that has not failed. A new template gets these.
	Newest *plan.Configs

	// written and stored include the ClusterPodConfigs that do not select the namespace.
	written   []*plan.Config
	stored    []*Version
	filter    *namespaceFilter
	histories map[podconfig.Key]*History
	// labelsMatter is true if other labels could give the namespace's new pods other configs.
	labelsMatter bool
}

// History is the versions of one config, which may have been deleted.
type History struct {
	Key podconfig.Key
	// Written is nil if the config has been deleted. A ClusterPodConfig may no longer select the namespace.
	Written *plan.Config
	// Versions are oldest first. The last is the config as it is now, and may not be stored yet.
	Versions []*Version
}

// newCatalog joins configs and their stored versions. Of two configs with one key, the later counts.
func newCatalog(written []*plan.Config, stored []*Version, filter *namespaceFilter) *Catalog {
	c := &Catalog{written: written, stored: stored, filter: filter, histories: map[podconfig.Key]*History{}}
	history := func(key podconfig.Key) *History {
		if c.histories[key] == nil {
			c.histories[key] = &History{Key: key}
		}
		return c.histories[key]
	}
	for _, v := range stored {
		if v.Config.HasVersions() {
			h := history(v.Config)
			h.Versions = append(h.Versions, v)
		}
	}
	var unversioned []*plan.Config
	for _, config := range written {
		if config.Key.HasVersions() {
			history(config.Key).Written = config
		} else {
			unversioned = append(unversioned, config)
		}
	}

	current, newest := slices.Clone(unversioned), unversioned
	for key, h := range c.histories {
		h.complete()
		if key.ClusterWide() && cmp.Or(h.Written, h.newest()) != nil {
			c.labelsMatter = true
		}
		if !filter.mayHaveVersionOf(h) {
			delete(c.histories, key)
		}
		if filter.gets(h.Written) {
			current = append(current, h.Written)
		}
		if filter.gets(h.newest()) {
			newest = append(newest, h.newest())
		}
	}
	c.Written, c.Newest = plan.NewConfigs(current...), plan.NewConfigs(newest...)
	return c
}

// With returns the catalog as it would be after some configs were written and others deleted.
func (c *Catalog) With(written, deleted []*plan.Config) *Catalog {
	kept := slices.DeleteFunc(slices.Clone(c.written), func(old *plan.Config) bool {
		return slices.ContainsFunc(deleted, func(other *plan.Config) bool { return other.Key == old.Key })
	})
	// A config that is deleted before its first version is stored still has a last word on onChange.
	stored := slices.Clone(c.stored)
	for _, h := range c.histories {
		if !h.Latest().Stored() {
			stored = append(stored, h.Latest())
		}
	}
	return newCatalog(append(kept, written...), stored, c.filter)
}

// History returns a config's history, or nil.
func (c *Catalog) History(key podconfig.Key) *History { return c.histories[key] }

// Histories returns all histories, sorted by config.
func (c *Catalog) Histories() []*History {
	return slices.SortedFunc(maps.Values(c.histories), func(a, b *History) int { return a.Key.Compare(b.Key) })
}

// Empty reports whether the namespace has no config, and no version of a deleted one.
func (c *Catalog) Empty() bool { return len(c.Written.All())+len(c.histories) == 0 }

// Pinned returns the configs for a pod whose template is pinned. A config under onChange: None is never pinned.
func (c *Catalog) Pinned(podLabels map[string]string, pins v1alpha1.Versions) *plan.Configs {
	matching := c.Newest.Matching(podLabels)
	configs := map[podconfig.Key]*plan.Config{}
	changed := false
	for _, config := range matching {
		_, pinned := pins[config.Key.ID()]
		h := c.histories[config.Key]
		if pinned || h == nil || !h.Policy().Rolls {
			configs[config.Key] = config
		} else {
			changed = true
		}
	}
	for id, hash := range pins {
		h := c.histories[podconfig.ParseID(id)]
		if h == nil || !h.Policy().Rolls {
			continue
		}
		config := h.compile(h.Find(hash))
		if c.filter.mayKeep(config) && config != configs[h.Key] {
			configs[h.Key], changed = config, true
		}
	}
	if !changed {
		return c.Newest
	}
	return plan.NewConfigs(slices.Collect(maps.Values(configs))...)
}

// At returns the configs at the versions in a pod's record. The newest stands in for one that is not known.
func (c *Catalog) At(versions v1alpha1.Versions) *plan.Configs {
	var configs []*plan.Config
	for id, hash := range versions {
		h := c.histories[podconfig.ParseID(id)]
		if h == nil {
			continue
		}
		if config := cmp.Or(h.compile(h.Find(hash)), h.newest()); config != nil {
			configs = append(configs, config)
		}
	}
	return plan.NewConfigs(configs...)
}

// complete sorts the versions, and adds one for the config as it is now if the last is not that.
func (h *History) complete() {
	slices.SortFunc(h.Versions, func(a, b *Version) int { return cmp.Compare(a.Number, b.Number) })
	now := &Version{VersionData: VersionData{Config: h.Key, Hash: rollout.Absent}, Number: 1}
	if written := h.Written; written != nil {
		now.Hash, now.Spec, now.NamespaceSelector = written.Version, written.Spec, written.NamespaceSelector
		now.compiled = func() *plan.Config { return written }
	}
	if len(h.Versions) > 0 {
		if h.Latest().Hash == now.Hash {
			return
		}
		now.Number = h.Latest().Number + 1
	}
	h.Versions = append(h.Versions, now)
}

// Latest returns the version that the config is now.
func (h *History) Latest() *Version { return h.Versions[len(h.Versions)-1] }

// Newest returns the newest version that has not failed, or nil.
func (h *History) Newest() *Version {
	for _, v := range slices.Backward(h.Versions) {
		// A spec that was written twice is as good as its last try.
		if !h.Find(v.Hash).Failed() {
			return v
		}
	}
	return nil
}

func (h *History) newest() *plan.Config { return h.compile(h.Newest()) }

// Find returns the last version with a hash, or nil.
func (h *History) Find(hash string) *Version {
	for _, v := range slices.Backward(h.Versions) {
		if v.Hash == hash {
			return v
		}
	}
	return nil
}

// compile returns nil for no version, and for a deletion.
func (h *History) compile(v *Version) *plan.Config {
	switch {
	case v == nil || v.Spec == nil:
		return nil
	case h.Written != nil && h.Written.Version == v.Hash:
		return h.Written
	}
	return v.compiled()
}

// LastSpec returns the config's spec, or the last that it had before it was deleted.
func (h *History) LastSpec() *v1alpha1.PodConfigSpec {
	if h.Written != nil {
		return h.Written.Spec
	}
	for _, v := range slices.Backward(h.Versions) {
		if v.Spec != nil {
			return v.Spec
		}
	}
	return new(v1alpha1.PodConfigSpec)
}

// ForRollout returns the config as a rollout sees it.
func (h *History) ForRollout() *rollout.Config {
	c := &rollout.Config{Key: h.Key, Policy: h.Policy()}
	for _, v := range h.Versions {
		c.Versions = append(c.Versions, v.ForRollout())
	}
	return c
}

// Policy says how the config's changes are rolled out.
func (h *History) Policy() rollout.Policy {
	policy := rollout.PolicyOf(h.LastSpec())
	policy.Paused = policy.Paused && h.Written != nil // Nobody could resume a config that has been deleted.
	return policy
}
