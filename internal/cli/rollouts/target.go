package rollouts

import (
	"context"
	"fmt"
	"strings"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/text"
)

// Target is a config in a cluster. It may have been deleted, as long as its versions are left.
type Target struct {
	Cache *inputs.Cache
	// Namespace is empty for a ClusterPodConfig.
	Namespace string
	Key       podconfig.Key
}

// NewTarget returns the config that an argument names: a PodConfig's name, or KIND/NAME.
func NewTarget(cache *inputs.Cache, namespace, argument string) (*Target, error) {
	kind, name, hasKind := strings.Cut(argument, "/")
	if !hasKind {
		kind, name = v1alpha1.PodConfigKind, argument
	}
	// kubectl's `-o name` puts the group after the kind.
	kind, _, _ = strings.Cut(strings.ToLower(kind), ".")
	t := &Target{Cache: cache, Namespace: namespace}
	switch strings.TrimSuffix(kind, "s") {
	case "podconfig":
		t.Key = podconfig.KeyOf(name)
	case "clusterpodconfig":
		t.Key, t.Namespace = podconfig.ClusterKeyOf(name), ""
	default:
		return nil, cli.Usagef("%q has no rollout; give a PodConfig's name, or clusterpodconfig/NAME", argument)
	}
	if !cache.Has(t.Key.Kind) {
		return nil, fmt.Errorf("%s cannot be read: %s", t.Key, inputs.WhyHidden)
	}
	return t, nil
}

func (t *Target) history(ctx context.Context) (*inputs.History, error) {
	return t.historyIn(t.Cache.LiveView(ctx, t.Namespace))
}

func (t *Target) historyIn(view *inputs.View) (*inputs.History, error) {
	read, holder := view.Catalog, "namespace "+t.Namespace
	if t.Key.ClusterWide() {
		read, holder = view.Cluster, "the cluster"
	}
	catalog, err := read()
	if err != nil {
		return nil, err
	}
	if h := catalog.History(t.Key); h != nil {
		return h, nil
	}
	if catalog.History(podconfig.ClusterKeyOf(t.Key.Name)) != nil {
		return nil, fmt.Errorf("%s has no %s; did you mean clusterpodconfig/%s?", holder, t.Key, t.Key.Name)
	}
	var names []string
	for _, h := range catalog.Histories() {
		if h.Key.Kind == t.Key.Kind {
			names = append(names, h.Key.Name)
		}
	}
	return nil, fmt.Errorf("%s has no %s%s", holder, t.Key, text.Hint(t.Key.Name, names))
}

// observe observes the namespaces that the config concerns. memos is what the last call left, by namespace.
func (t *Target) observe(
	view *inputs.View, memos map[string]observe.Memo,
) (observe.Shared, []*observe.Namespace, error) {
	cluster, err := view.Cluster()
	if err != nil {
		return nil, nil, err
	}
	views := []*inputs.View{view}
	if t.Key.ClusterWide() {
		views, err = viewsOfReached(view, cluster)
	}
	if err != nil {
		return nil, nil, err
	}
	shared, namespaces := observe.Share(cluster), make([]*observe.Namespace, len(views))
	err = observe.InParallel(views, func(i int, view *inputs.View) error {
		// Host paths were checked when the config was written.
		n, err := observe.New(view, &plan.Options{AllowHostPath: true})
		if err != nil {
			return err
		}
		n.Shared, n.Memo, namespaces[i] = shared, memos[view.Namespace], n
		return n.Observe()
	})
	if err != nil {
		return nil, nil, err
	}
	for _, n := range namespaces {
		memos[n.View.Namespace] = n.Memo
	}
	return shared, namespaces, nil
}

func viewsOfReached(root *inputs.View, cluster *inputs.Catalog) ([]*inputs.View, error) {
	reached, err := root.Reached(cluster)
	views := make([]*inputs.View, len(reached))
	for i, namespace := range reached {
		views[i] = root.In(namespace.Name)
	}
	return views, err
}
