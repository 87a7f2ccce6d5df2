package inputs

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/labels"
	apischema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/panics"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// View is one namespace for the length of one request, whose context it carries. It implements inject.Source.
// It looks each object up once, so all that is planned through it sees the same inputs.
type View struct {
	*Cache
	// Listers are the cache's watched or live ones.
	*Listers
	Namespace string

	ctx  context.Context
	live bool
	// seen has a *Metadata, which may be nil, for each objectKey.
	seen    *sync.Map
	catalog *Catalog
	cluster func() (*Catalog, error)
	// derived is true for a view that In has made.
	derived bool
}

type objectKey struct {
	gvk apischema.GroupVersionKind
	types.NamespacedName
}

// View returns a view that answers from watches, or from the API server until they have synced.
// It asks the API server only for the data of an object that it does not hold.
func (c *Cache) View(ctx context.Context, namespace string) *View {
	if !c.Synced() {
		return c.LiveView(ctx, namespace)
	}
	v := &View{Cache: c, Listers: c.Watched, Namespace: namespace, ctx: ctx, seen: new(sync.Map)}
	v.cluster = sync.OnceValues(func() (*Catalog, error) {
		return c.watchedCatalog(clusterKey{}, func() (*Catalog, error) { return c.readCluster(ctx, c.Watched) })
	})
	return v
}

// LiveView returns a view that sees every write made before now.
func (c *Cache) LiveView(ctx context.Context, namespace string) *View {
	v := &View{Cache: c, Listers: c.Live, Namespace: namespace, ctx: ctx, live: true, seen: new(sync.Map)}
	v.cluster = sync.OnceValues(func() (*Catalog, error) { return c.readCluster(ctx, c.Live) })
	return v
}

// Context returns the request's context.
func (v *View) Context() context.Context { return v.ctx }

// IsLive reports whether the view asks the API server.
func (v *View) IsLive() bool { return v.live }

// Catalog returns the configs that apply to the namespace.
func (v *View) Catalog() (*Catalog, error) {
	var err error
	switch {
	case v.catalog != nil:
	case v.IsLive() || v.derived:
		v.catalog, err = v.readCatalog()
	default:
		// A view of its own reads nothing that is older than the cache's entry.
		v.catalog, err = v.watchedCatalog(v.Namespace, func() (*Catalog, error) {
			return v.View(v.ctx, v.Namespace).readCatalog()
		})
	}
	return v.catalog, err
}

func (v *View) readCatalog() (*Catalog, error) {
	var (
		reads     errgroup.Group
		cluster   *Catalog
		namespace *Metadata
		stored    []*Version
	)
	written := make([][]*plan.Config, len(v.Configs))
	for i, lister := range v.Configs {
		reads.Go(panics.AsError(func() (err error) {
			written[i], err = compileAll(v.ctx, lister, v.Namespace)
			return err
		}))
	}
	reads.Go(func() (err error) {
		stored, err = v.Versions.List(v.ctx, v.Namespace)
		return err
	})
	reads.Go(func() (err error) {
		cluster, err = v.Cluster()
		return err
	})
	if v.ClusterConfigs != nil {
		reads.Go(func() (err error) {
			namespace, err = v.metadata(NamespaceKind, types.NamespacedName{Name: v.Namespace})
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	// A kind that has been switched off has not been deleted. And a namespace's users could write
	// a ClusterPodConfig's version here, which would name any Secret in Inlay's namespace.
	stored = slices.DeleteFunc(slices.Clone(stored), func(version *Version) bool {
		return !v.Has(version.Config.Kind) || version.Config.ClusterWide()
	})
	all := append(slices.Concat(written...), cluster.written...)
	return newCatalog(all, append(stored, cluster.stored...), v.filterFor(namespace)), nil
}

func compileAll(ctx context.Context, lister Lister[*Config], namespace string) ([]*plan.Config, error) {
	configs, err := lister.List(ctx, namespace)
	compiled := make([]*plan.Config, len(configs))
	for i, config := range configs {
		compiled[i] = config.Compiled()
	}
	return compiled, err
}

func (v *View) key(name string) types.NamespacedName {
	return types.NamespacedName{Namespace: v.Namespace, Name: name}
}

// Object implements plan.Inputs.
func (v *View) Object(kind render.RefKind, name string) (*plan.Object, error) {
	return v.object(kind, v.key(name))
}

func (v *View) object(kind render.RefKind, key types.NamespacedName) (*plan.Object, error) {
	if kind == render.Secret {
		return v.contents.secrets.get(v, key)
	}
	return v.contents.configMaps.get(v, key)
}

// Keys implements plan.Inputs.
func (v *View) Keys(kind render.RefKind, name string) (*plan.Object, error) {
	if kind == render.Secret {
		return v.Object(kind, name)
	}
	return v.contents.configMapKeys.get(v, v.key(name))
}

// Node returns a node's metadata, or nil.
func (v *View) Node(name string) (*Metadata, error) {
	return v.metadata(NodeKind, types.NamespacedName{Name: name})
}

// NodeLabels implements plan.Inputs.
func (v *View) NodeLabels(name string) (map[string]string, error) {
	node, err := v.Node(name)
	if node == nil {
		return nil, err
	}
	return node.Labels, nil
}

// Schema implements inject.Source.
func (v *View) Schema(name string) (*schema.Schema, error) {
	loaded, err := v.contents.schemas.get(v, types.NamespacedName{Name: name})
	if err != nil {
		return nil, err
	}
	return loaded.schema, loaded.err
}

// Revision returns what the Secret under a revision's name holds, or nil.
func (v *View) Revision(name string) (*Revision, error) {
	return v.contents.revisions.get(v, v.key(name))
}

// PodsMatching lists the namespace's unfinished pods that a selector matches, live.
func (v *View) PodsMatching(selector labels.Selector) ([]*Pod, error) {
	selected := podKind
	selected.labels = selector
	pods, _, err := selected.list(v.ctx, v.Client, v.Namespace)
	return pods, err
}

func (v *View) metadata(gvk apischema.GroupVersionKind, name types.NamespacedName) (*Metadata, error) {
	key := objectKey{gvk, name}
	if seen, found := v.seen.Load(key); found {
		return seen.(*Metadata), nil
	}
	meta, err := v.Metadata[gvk].Get(v.ctx, name.Namespace, name.Name)
	if err != nil {
		return nil, err
	}
	seen, _ := v.seen.LoadOrStore(key, meta)
	return seen.(*Metadata), nil
}

var errOutdated = errors.New("a watch is behind")

// Confirm asks the API server, in one round, whether all that the view has read is current.
func (v *View) Confirm() (bool, error) {
	return v.confirm(func(run checkRunner) {
		v.confirmClusterWide(run)
		for kind := range v.configMetadata {
			if kind != v1alpha1.ClusterPodConfigKind {
				run(func() error { return v.confirmConfigs(kind, v.Namespace) })
			}
		}
		for key, seen := range v.seen.Range {
			run(func() error { return v.confirmObject(key.(objectKey), seen.(*Metadata)) })
		}
	})
}

// checkRunner starts a check, which returns errOutdated if a watch is behind.
type checkRunner func(check func() error)

func (v *View) confirm(start func(run checkRunner)) (bool, error) {
	if v.IsLive() {
		return true, nil
	}
	var checks errgroup.Group
	start(func(check func() error) { checks.Go(panics.AsError(check)) })
	err := checks.Wait()
	if errors.Is(err, errOutdated) {
		return false, nil
	}
	return err == nil, err
}

func (v *View) confirmConfigs(kind, namespace string) error {
	listed, err := v.configMetadata[kind].List(v.ctx, namespace)
	if err != nil {
		return err
	}
	live, watched := sets.New[uidAndGeneration](), sets.New[uidAndGeneration]()
	for _, config := range listed {
		live.Insert(specID(config))
	}
	for _, config := range v.catalog.written {
		if config.Key.Kind == kind {
			watched.Insert(specID(config.Meta))
		}
	}
	if !live.Equal(watched) {
		return errOutdated
	}
	return nil
}

func (v *View) confirmObject(key objectKey, seen *Metadata) error {
	live, err := v.Live.Metadata[key.gvk].Get(v.ctx, key.Namespace, key.Name)
	switch {
	case err != nil:
		return err
	case live == nil && seen == nil:
		return nil
	case live == nil || seen == nil:
		return errOutdated
	case live.ResourceVersion == seen.ResourceVersion:
		return nil
	case key.gvk == NodeKind && maps.Equal(live.Labels, seen.Labels): // A node's status changes all the time.
		return nil
	}
	return errOutdated
}
