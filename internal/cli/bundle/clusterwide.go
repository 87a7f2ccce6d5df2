package bundle

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// DefaultInlayNamespace is where the docs install Inlay.
const DefaultInlayNamespace = "inlay-system"

// ClusterWide returns the ClusterPodConfigs, as a namespace with no name. Offline, it has only those
// that select none of the input's namespaces: each of the others is among the configs of those that it selects.
func (b *Bundle) ClusterWide() *Namespace { return b.clusterWide }

// Namespace returns what the bundle holds for a namespace, which may be nothing.
func (b *Bundle) Namespace(name string) *Namespace { return b.namespace(name) }

// Labels returns the labels that a Namespace document gives it, or nil.
func (n *Namespace) Labels() map[string]string { return n.labels }

// HasShared reports whether the input has a Secret or a ConfigMap in Inlay's namespace.
func (b *Bundle) HasShared() bool {
	own := b.namespaces[b.options.InlayNamespace]
	return own != nil && len(own.objects) > 0
}

// distribute gives each ClusterPodConfig to the namespaces that it selects.
func (b *Bundle) distribute() {
	if len(b.clusterWide.Configs) == 0 {
		return
	}
	for _, w := range b.Workloads {
		b.namespace(w.Namespace)
	}
	scope := podconfig.Scope{Own: b.options.InlayNamespace}
	b.clusterWide.Configs = slices.DeleteFunc(b.clusterWide.Configs, func(config *plan.Config) (given bool) {
		for _, name := range slices.Sorted(maps.Keys(b.namespaces)) {
			n := b.namespaces[name]
			if scope.Excludes(name) == "" && n.selectedBy(config) {
				n.addConfig(config, b.clusterWide.Document(config))
				given = true
			}
		}
		return given
	})
}

// selectedBy takes a namespace of which only the name is known to have whatever other labels are asked for.
func (n *Namespace) selectedBy(config *plan.Config) bool {
	known := labels.Merge(n.labels, labels.Set{corev1.LabelMetadataName: n.Name})
	requirements, selectable := config.Namespaces.Requirements()
	assumed := false
	for _, r := range requirements {
		switch {
		case n.labels == nil && r.Key() != corev1.LabelMetadataName:
			assumed = true
		case !r.Matches(known):
			return false
		}
	}
	if assumed {
		n.bundle.Notes = append(n.bundle.Notes, fmt.Sprintf(
			"%s is taken to select namespace %s; to try its namespaceSelector, add that Namespace", config.Key, n.Name))
	}
	return selectable
}

func (s source) Shared(kind render.RefKind, name string) (*plan.Object, error) {
	b := s.namespace.bundle
	var object *plan.Object
	if own := b.namespaces[b.options.InlayNamespace]; own != nil {
		object = own.objects[objectID{kind, name}]
	}
	if object != nil || s.cluster == nil {
		return object, nil
	}
	return s.cluster.Shared(kind, name)
}
