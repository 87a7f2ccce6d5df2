package inputs

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/panics"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// ClusterPodConfigs is the kind of ClusterPodConfigs. A cache that has it must know Inlay's own namespace.
var ClusterPodConfigs = KindOf(v1alpha1.ClusterPodConfigKind, plan.CompileClusterWide)

// Selections is a namespace's inlay.dev/selected-by annotation. For each ClusterPodConfig that the namespace gets,
// or is still losing, it has the namespace selectors that have matched.
//
// Pins follow from pods' records, which a namespace's users can write. So this is what shows that
// a namespace may keep a version that no longer selects it, and the Secrets that the version names.
type Selections map[string][]string

// SelectionsOf reads a namespace's annotation.
func SelectionsOf(namespace *Metadata) Selections {
	var selections Selections
	if json.Unmarshal([]byte(namespace.Annotations[v1alpha1.SelectedByAnnotation]), &selections) != nil {
		return nil
	}
	return selections
}

// namespaceFilter is a namespace as ClusterPodConfigs see it. Nil stands for the cluster, which has them all.
type namespaceFilter struct {
	// inScope is false for a namespace that does not exist, or that Inlay does not work in.
	inScope    bool
	labels     labels.Set
	selections Selections
}

func (c *Cache) filterFor(namespace *Metadata) *namespaceFilter {
	if namespace == nil {
		return new(namespaceFilter)
	}
	inScope := c.Scope.Excludes(namespace.Name) == ""
	return &namespaceFilter{inScope: inScope, labels: namespace.Labels, selections: SelectionsOf(namespace)}
}

// gets reports whether a config, which may be nil, is for the namespace's new pods.
func (f *namespaceFilter) gets(c *plan.Config) bool {
	return c != nil && (f == nil || !c.Key.ClusterWide() || f.inScope && c.Namespaces.Matches(f.labels))
}

// mayKeep reports whether a template may stay pinned to a config, which may be nil.
func (f *namespaceFilter) mayKeep(c *plan.Config) bool {
	return f.gets(c) || c != nil && f.inScope && slices.Contains(f.selections[c.Key.Name], c.Namespaces.String())
}

// mayHaveVersionOf reports whether the namespace's pods may have some version of a config.
func (f *namespaceFilter) mayHaveVersionOf(h *History) bool {
	if !h.Key.ClusterWide() || f == nil {
		return true
	}
	return slices.ContainsFunc(h.Versions, func(v *Version) bool { return f.mayKeep(h.compile(v)) })
}

// Labelled returns the catalog as it would be if its namespace had these labels too.
func (c *Catalog) Labelled(more map[string]string) *Catalog {
	relabelled := *c.filter
	relabelled.labels, relabelled.selections = labels.Merge(relabelled.labels, more), c.Selections(nil)
	return newCatalog(c.written, c.stored, &relabelled)
}

// Selections returns what the namespace's annotation should be. It drops the configs that no longer select the
// namespace and are not in use there. A nil inUse drops none.
func (c *Catalog) Selections(inUse func(podconfig.Key) bool) Selections {
	selections := Selections{}
	for key, h := range c.histories {
		selected := c.Written.Get(key) != nil || c.Newest.Get(key) != nil
		if !key.ClusterWide() || !selected && inUse != nil && !inUse(key) {
			continue
		}
		var selectors []string
		for _, v := range h.Versions {
			config := h.compile(v)
			if c.filter.mayKeep(config) && !config.Preview() {
				selectors = append(selectors, config.Namespaces.String())
			}
		}
		slices.Sort(selectors)
		if len(selectors) > 0 {
			selections[key.Name] = slices.Compact(selectors)
		}
	}
	return selections
}

// HasClusterWide reports whether a ClusterPodConfig concerns the namespace, or may still.
func (c *Catalog) HasClusterWide() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(c.histories)), podconfig.Key.ClusterWide)
}

// clusterKey is the key of the catalog of all ClusterPodConfigs.
type clusterKey struct{}

func (c *Cache) readCluster(ctx context.Context, listers *Listers) (*Catalog, error) {
	if listers.ClusterConfigs == nil {
		return newCatalog(nil, nil, nil), nil
	}
	var written []*plan.Config
	var stored []*Version
	var reads errgroup.Group
	reads.Go(panics.AsError(func() (err error) {
		written, err = compileAll(ctx, listers.ClusterConfigs, "")
		return err
	}))
	reads.Go(func() (err error) {
		stored, err = listers.Versions.List(ctx, c.Scope.Own)
		return err
	})
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	stored = slices.DeleteFunc(slices.Clone(stored), func(v *Version) bool { return !v.Config.ClusterWide() })
	return newCatalog(written, stored, nil), nil
}

// Cluster returns the catalog of all ClusterPodConfigs, whichever namespaces they select.
func (v *View) Cluster() (*Catalog, error) { return v.cluster() }

// In returns a view of a namespace that sees the same ClusterPodConfigs and objects as this one.
func (v *View) In(namespace string) *View {
	return &View{
		Cache: v.Cache, Listers: v.Listers, Namespace: namespace,
		ctx: v.ctx, live: v.live, seen: v.seen, cluster: v.cluster, derived: true,
	}
}

// Reached returns, by name, the namespaces that a catalog of ClusterPodConfigs concerns or may still.
// It leaves out those that are being deleted.
func (v *View) Reached(cluster *Catalog) ([]*Metadata, error) {
	if cluster.Empty() {
		return nil, nil
	}
	listed, err := v.Metadata[NamespaceKind].List(v.ctx, "")
	if err != nil {
		return nil, err
	}
	var reached []*Metadata
	histories := cluster.Histories()
	for _, namespace := range listed {
		if namespace.DeletionTimestamp == nil && slices.ContainsFunc(histories, v.filterFor(namespace).mayHaveVersionOf) {
			v.seen.LoadOrStore(objectKey{NamespaceKind, types.NamespacedName{Name: namespace.Name}}, namespace)
			reached = append(reached, namespace)
		}
	}
	slices.SortFunc(reached, func(a, b *Metadata) int { return cmp.Compare(a.Name, b.Name) })
	return reached, nil
}

// Shared implements plan.Inputs.
func (v *View) Shared(kind render.RefKind, name string) (*plan.Object, error) {
	return v.object(kind, types.NamespacedName{Namespace: v.Scope.Own, Name: name})
}

// NamespaceOf returns the namespace that holds a config's versions.
func (v *View) NamespaceOf(key podconfig.Key) string {
	if key.ClusterWide() {
		return v.Scope.Own
	}
	return v.Namespace
}

// ConfirmClusterWide is Confirm for the ClusterPodConfigs alone, and the labels by which they choose the namespace.
func (v *View) ConfirmClusterWide() (bool, error) {
	return v.confirm(v.confirmClusterWide)
}

func (v *View) confirmClusterWide(run checkRunner) {
	if v.ClusterConfigs == nil {
		return
	}
	run(func() error { return v.confirmConfigs(v1alpha1.ClusterPodConfigKind, "") })
	if !v.catalog.labelsMatter {
		return
	}
	run(func() error {
		live, err := v.Live.Metadata[NamespaceKind].Get(v.ctx, "", v.Namespace)
		if err == nil && !maps.Equal(v.filterFor(live).labels, v.catalog.filter.labels) {
			return errOutdated
		}
		return err
	})
}
