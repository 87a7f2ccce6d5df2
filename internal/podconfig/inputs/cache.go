package inputs

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
)

// KeptFor is how long the cache holds an object's data, or a rendered file, that nobody asks for.
const KeptFor = 10 * time.Minute

// Cache is all that one process has read from a cluster and rendered from that. It is read through views.
type Cache struct {
	inject.Renderer
	// Client reads from the API server itself, and writes.
	Client client.Client
	// Live asks the API server. Watched does too, unless the cache was made by Watch.
	Live, Watched *Listers
	Scope         *podconfig.Scope

	kinds    []ConfigKind
	reads    *sharedReads
	contents contents
	// configMetadata lists the metadata of each kind of config, live.
	configMetadata map[string]Lister[*Metadata]

	watches  *watches
	synced   atomic.Bool
	handlers []func(Event)
	// catalogs has a func() (*Catalog, error) for each namespace and for the cluster, until an event outdates it.
	catalogs sync.Map
}

// NewCache returns a cache that watches nothing, for a command.
func NewCache(api client.Client, kinds []ConfigKind, scope *podconfig.Scope) *Cache {
	c := &Cache{Client: api, Scope: scope, kinds: kinds, reads: newSharedReads()}
	live := backend{api: api, reads: c.reads}
	c.Live = newListers(live, kinds)
	c.Watched = c.Live
	c.contents = newContents(live)
	c.configMetadata = map[string]Lister[*Metadata]{}
	for _, k := range kinds {
		c.configMetadata[k.Name] = newLister(live, metadataKind(v1alpha1.GroupVersion.WithKind(k.Name)))
	}
	return c
}

// Watch returns a cache that watches the namespaces of a scope. It must be started.
func Watch(api client.WithWatch, kinds []ConfigKind, scope *podconfig.Scope) *Cache {
	c := NewCache(api, kinds, scope)
	c.watches = &watches{api: api, namespaces: scope.Only, handle: c.handle}
	switch {
	case len(scope.Only) == 0:
		c.watches.namespaces = []string{metav1.NamespaceAll}
	case c.Has(v1alpha1.ClusterPodConfigKind) && !slices.Contains(scope.Only, scope.Own):
		c.watches.own = scope.Own
	}
	c.Watched = newListers(backend{watches: c.watches}, kinds)
	return c
}

// Has reports whether a kind of config is in use.
func (c *Cache) Has(kind string) bool {
	return slices.ContainsFunc(c.kinds, func(k ConfigKind) bool { return k.Name == kind })
}

// OnEvent adds a handler for watch events, before the cache is started. It must not block.
func (c *Cache) OnEvent(handler func(Event)) { c.handlers = append(c.handlers, handler) }

func (c *Cache) handle(e Event) {
	switch object := e.Object().(type) {
	case *Config:
		if e.SpecChanged() {
			c.outdate(object.GetNamespace())
		}
	case *Version:
		c.outdate(object.Namespace)
	case *Metadata:
		if object.GroupVersionKind() == NamespaceKind {
			c.catalogs.Delete(object.Name)
		}
	}
	for _, handler := range c.handlers {
		handler(e)
	}
}

// outdate drops the catalogs that a config or a version in a namespace is part of.
func (c *Cache) outdate(namespace string) {
	if namespace != "" && namespace != c.Scope.Own {
		c.catalogs.Delete(namespace)
		return
	}
	// The cluster's goes first, so that no namespace's is built from it again.
	c.catalogs.Delete(clusterKey{})
	c.catalogs.Clear()
}

// SpecChanged is false for an event that changes only an object's status or metadata.
func (e Event) SpecChanged() bool {
	return e.Before == nil || e.After == nil || specID(e.Before) != specID(e.After)
}

type uidAndGeneration struct {
	uid        types.UID
	generation int64
}

func specID(object metav1.Object) uidAndGeneration {
	return uidAndGeneration{object.GetUID(), object.GetGeneration()}
}

// Start watches until ctx ends, and forgets what is no longer asked for.
func (c *Cache) Start(ctx context.Context) error {
	var synced []cache.InformerSynced
	for _, informer := range c.watches.informers {
		go informer.RunWithContext(ctx)
		synced = append(synced, informer.HasSynced)
	}
	c.synced.Store(cache.WaitForCacheSync(ctx.Done(), synced...))
	wait.UntilWithContext(ctx, func(context.Context) {
		c.Forget(KeptFor)
		c.contents.forget(time.Now().Add(-KeptFor))
		c.catalogs.Range(func(key, _ any) bool {
			namespace, isNamespace := key.(string)
			meta, _ := c.Watched.Metadata[NamespaceKind].Get(ctx, "", namespace)
			if isNamespace && meta == nil {
				c.catalogs.Delete(namespace)
			}
			return true
		})
	}, time.Minute)
	return nil
}

// NeedLeaderElection is false, because every replica admits pods.
func (*Cache) NeedLeaderElection() bool { return false }

// Synced reports whether every watch has delivered its first list.
func (c *Cache) Synced() bool { return c.synced.Load() }

// ReadyCheck fails until the cache has synced.
func (c *Cache) ReadyCheck(*http.Request) error {
	if !c.Synced() {
		return errors.New("not synced")
	}
	return nil
}

// watchedCatalog builds a catalog once for each change. The key is a namespace, or clusterKey.
func (c *Cache) watchedCatalog(key any, read func() (*Catalog, error)) (*Catalog, error) {
	build, found := c.catalogs.Load(key)
	if !found {
		build, _ = c.catalogs.LoadOrStore(key, sync.OnceValues(read))
	}
	catalog, err := build.(func() (*Catalog, error))()
	// A made-up review can name any namespace.
	if err != nil || catalog.Empty() && catalog.filter != nil && !catalog.filter.inScope {
		c.catalogs.Delete(key)
	}
	return catalog, err
}
