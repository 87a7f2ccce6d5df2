package bundle

import (
	"slices"

	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// Namespace is what a bundle holds for one namespace.
type Namespace struct {
	Name    string
	Configs []*plan.Config

	bundle *Bundle
	// labels is nil unless the input has the Namespace.
	labels    map[string]string
	documents map[podconfig.Key]manifest.Document
	objects   map[objectID]*plan.Object
	renderer  inject.Renderer
}

type objectID struct {
	kind render.RefKind
	name string
}

func (n *Namespace) addConfig(config *plan.Config, from manifest.Document) {
	n.Configs = append(n.Configs, config)
	n.documents[config.Key] = from
}

func (n *Namespace) addObject(object *plan.Object) {
	// A manifest saved from the cluster and then edited still has the live object's version,
	// and would be given the live object's cached render.
	object.Version = "manifest"
	n.objects[objectID{object.Kind, object.Name}] = object
}

// Document returns the document of one of the configs, with any --set values in its JSON.
func (n *Namespace) Document(config *plan.Config) manifest.Document { return n.documents[config.Key] }

// Active returns the configs, with each preview as it would be if it were not one.
func (n *Namespace) Active() []*plan.Config {
	active := slices.Clone(n.Configs)
	for i, config := range active {
		if config.Preview() {
			active[i] = config.Active()
			applyCRD(active[i], n.Document(config))
		}
	}
	return active
}

// Over returns the namespace's inputs laid over a cluster's, or by themselves if cluster is nil.
func (n *Namespace) Over(cluster inject.Source) inject.Source { return source{n, cluster} }

type source struct {
	namespace *Namespace
	cluster   inject.Source
}

func (s source) Object(kind render.RefKind, name string) (*plan.Object, error) {
	object := s.namespace.objects[objectID{kind, name}]
	if object != nil || s.cluster == nil {
		return object, nil
	}
	return s.cluster.Object(kind, name)
}

func (s source) Keys(kind render.RefKind, name string) (*plan.Object, error) {
	return s.Object(kind, name)
}

func (s source) Schema(name string) (*schema.Schema, error) {
	found := s.namespace.bundle.schemas[name]
	if found != nil || s.cluster == nil {
		return found, nil
	}
	return s.cluster.Schema(name)
}

func (s source) NodeLabels(name string) (map[string]string, error) {
	if labels, given := s.namespace.bundle.nodes[name]; given {
		return labels, nil
	}
	if s.cluster == nil {
		return s.namespace.bundle.options.NodeLabels, nil
	}
	return s.cluster.NodeLabels(name)
}
