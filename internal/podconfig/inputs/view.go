package inputs

import (
	"context"
	"errors"
	"maps"
	"sync"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/labels"
	apischema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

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

	ctx     context.Context
	live    bool
	mu      sync.Mutex
	seen    map[objectKey]*Metadata
	catalog *Catalog
}

type objectKey struct {
	gvk apischema.GroupVersionKind
	types.NamespacedName
}

// View returns a view that answers from watches, or from the API server until they have synced.
// It asks the API server only for the data of an object that it does not hold.
func (c *Cache) View(ctx context.Context, namespace string) *View {
	v := c.LiveView(ctx, namespace)
	if c.Synced() {
		v.Listers, v.live = c.Watched, false
	}
	return v
}

// LiveView returns a view that sees every write made before now.
func (c *Cache) LiveView(ctx context.Context, namespace string) *View {
	return &View{Cache: c, Listers: c.Live, Namespace: namespace, ctx: ctx, live: true, seen: map[objectKey]*Metadata{}}
}

// Context returns the request's context.
func (v *View) Context() context.Context { return v.ctx }

// IsLive reports whether the view asks the API server.
func (v *View) IsLive() bool { return v.live }

// Catalog returns the namespace's configs.
func (v *View) Catalog() (*Catalog, error) {
	var err error
	switch {
	case v.catalog != nil:
	case !v.IsLive():
		v.catalog, err = v.watchedCatalog(v.ctx, v.Namespace)
	default:
		v.catalog, err = v.readCatalog(v.ctx, v.Listers, v.Namespace)
	}
	return v.catalog, err
}

func (v *View) key(name string) types.NamespacedName {
	return types.NamespacedName{Namespace: v.Namespace, Name: name}
}

// Object implements plan.Inputs.
func (v *View) Object(kind render.RefKind, name string) (*plan.Object, error) {
	if kind == render.Secret {
		return v.contents.secrets.get(v, v.key(name))
	}
	return v.contents.configMaps.get(v, v.key(name))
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
	v.mu.Lock()
	meta, seen := v.seen[key]
	v.mu.Unlock()
	if seen {
		return meta, nil
	}
	meta, err := v.Metadata[gvk].Get(v.ctx, name.Namespace, name.Name)
	if err != nil {
		return nil, err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.seen[key] = meta
	return meta, nil
}

var errOutdated = errors.New("a watch is behind")

// Confirm asks the API server, in one round, whether all that the view has read is current.
func (v *View) Confirm() (bool, error) {
	if v.IsLive() {
		return true, nil
	}
	var checks errgroup.Group
	for i, lister := range v.configMetadata {
		checks.Go(panics.AsError(func() error { return v.confirmConfigs(v.kinds[i].Name, lister) }))
	}
	for key, seen := range v.seen {
		checks.Go(panics.AsError(func() error { return v.confirmObject(key, seen) }))
	}
	err := checks.Wait()
	if errors.Is(err, errOutdated) {
		return false, nil
	}
	return err == nil, err
}

func (v *View) confirmConfigs(kind string, lister Lister[*Metadata]) error {
	listed, err := lister.List(v.ctx, v.Namespace)
	if err != nil {
		return err
	}
	live, watched := sets.New[uidAndGeneration](), sets.New[uidAndGeneration]()
	for _, config := range listed {
		live.Insert(specID(config))
	}
	for _, config := range v.catalog.Written.All() {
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
