package revision

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// KeptFor is how long the cache holds what nobody asks for.
const KeptFor = 10 * time.Minute

// Kinds says which kinds of config are in use.
type Kinds struct{ PodConfigs, Zuul bool }

// Cache holds the objects that plans have asked for, and only those. It is read through views.
type Cache struct {
	inject.Renderer
	Kinds Kinds

	client client.Client

	configs             table[*plan.Configs]
	secrets, configMaps table[*plan.Object]
	schemas             table[loadedSchema]
	nodes               table[map[string]string]
	revisions           table[*stored]
	// counts has how many configs each namespace holds, and specs the version of single ones by their ID.
	counts table[int]
	specs  table[string]

	precedents precedents
	bursts     sync.Map // by namespace
	writes     singleflight.Group
}

// NewCache returns a cache over a client that reads from the API server itself.
func NewCache(live client.Client, kinds Kinds) *Cache {
	c := &Cache{client: live, Kinds: kinds}
	c.configs.load, c.configs.listed = c.loadConfigs, true
	c.counts.load, c.counts.listed = c.loadCount, true
	c.specs.load = c.loadSpecVersion
	c.secrets.load = loader(live, SecretKind, plan.SecretObject)
	c.configMaps.load = loader(live, ConfigMapKind, plan.ConfigMapObject)
	c.schemas.load = loader(live, SchemaKind, loadSchema)
	c.nodes.load = c.loadNode
	c.revisions.load = loader(live, SecretKind, storedIn)
	return c
}

// View is one namespace as it is from some moment on. It lasts for one request, whose context it carries.
type View struct {
	*Cache
	ctx       context.Context
	namespace string
	burst     *burst
	began     time.Duration
	// maxAge is how long before that a check may have begun and still count. It is zero outside a burst.
	maxAge time.Duration
	// guessing says that the view gives what the cache holds, and only starts the checks.
	guessing bool
}

// View returns a view that sees every write made before now.
func (c *Cache) View(ctx context.Context, namespace string) *View {
	b, ok := c.bursts.Load(namespace)
	if !ok {
		b, _ = c.bursts.LoadOrStore(namespace, new(burst))
	}
	return &View{Cache: c, ctx: ctx, namespace: namespace, burst: b.(*burst), began: now()}
}

// sharing returns the view with checks shared for that long, if they are shared at all.
func (v *View) sharing(maxAge time.Duration) *View {
	longer := *v
	if v.maxAge > 0 {
		longer.maxAge = maxAge
	}
	return &longer
}

func (v *View) key(name string) types.NamespacedName {
	return types.NamespacedName{Namespace: v.namespace, Name: name}
}

// Configs returns the namespace's configs.
func (v *View) Configs() (*plan.Configs, error) {
	return v.configs.get(v, v.key(""))
}

// Object implements plan.Inputs.
func (v *View) Object(kind render.RefKind, name string) (*plan.Object, error) {
	if kind == render.Secret {
		return v.secrets.get(v, v.key(name))
	}
	return v.configMaps.get(v, v.key(name))
}

// NodeLabels implements plan.Inputs.
func (v *View) NodeLabels(name string) (map[string]string, error) {
	return v.nodes.get(v, types.NamespacedName{Name: name})
}

// Schema implements Source.
func (v *View) Schema(name string) (*schema.Schema, error) {
	loaded, err := v.schemas.get(v, types.NamespacedName{Name: name})
	if err != nil {
		return nil, err
	}
	return loaded.schema, loaded.err
}

// Changed tells the cache of a watch event, and returns whether a plan has asked for that object.
// Events only hasten what checks would find, so one that is late or lost does no harm.
func (c *Cache) Changed(kind string, key types.NamespacedName) bool {
	var used bool
	switch kind {
	case v1alpha1.PodConfigKind, v1alpha1.ZuulTenantConfigKind:
		used = c.configs.doubt(types.NamespacedName{Namespace: key.Namespace})
	case v1alpha1.ConfigSchemaKind:
		used = c.schemas.doubt(key)
	case string(render.ConfigMap):
		used = c.configMaps.doubt(key)
	case string(render.Secret):
		asRevision := c.revisions.doubt(key)
		used = c.secrets.doubt(key) || asRevision
	}
	if b, ok := c.bursts.Load(key.Namespace); ok && used {
		b.(*burst).end()
	}
	return used
}

// Start forgets what is no longer asked for, until ctx ends.
func (c *Cache) Start(ctx context.Context) error {
	ticker := time.NewTicker(time.Minute)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
			c.forget(now() - KeptFor)
		}
	}
}

// NeedLeaderElection is false, because every replica admits pods.
func (*Cache) NeedLeaderElection() bool { return false }

func (c *Cache) forget(before time.Duration) {
	c.precedents.forget()
	c.Renderer.Forget(KeptFor)
	c.configs.forget(before)
	c.counts.forget(before)
	c.specs.forget(before)
	c.secrets.forget(before)
	c.configMaps.forget(before)
	c.schemas.forget(before)
	c.nodes.forget(before)
	c.revisions.forget(before)
	for namespace, b := range c.bursts.Range {
		if time.Duration(b.(*burst).last.Load()) < before {
			c.bursts.Delete(namespace)
		}
	}
}
