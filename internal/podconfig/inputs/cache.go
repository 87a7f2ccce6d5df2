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
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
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

	kinds    []ConfigKind
	reads    *sharedReads
	contents contents
	// configMetadata lists the metadata of each kind of config, live.
	configMetadata []Lister[*Metadata]

	watches  *watches
	synced   atomic.Bool
	handlers []func(Event)
	// catalogs has a func() (*Catalog, error) for each namespace, until an event outdates it.
	catalogs sync.Map
}

// NewCache returns a cache that watches nothing, for a command.
func NewCache(api client.Client, kinds []ConfigKind) *Cache {
	c := &Cache{Client: api, kinds: kinds, reads: newSharedReads()}
	live := backend{api: api, reads: c.reads}
	c.Live = newListers(live, kinds)
	c.Watched = c.Live
	c.contents = newContents(live)
	for _, k := range kinds {
		c.configMetadata = append(c.configMetadata, newLister(live, metadataKind(v1alpha1.GroupVersion.WithKind(k.Name))))
	}
	return c
}

// Watch returns a cache that watches some namespaces, or all if none is given. It must be started.
func Watch(api client.WithWatch, kinds []ConfigKind, namespaces []string) *Cache {
	c := NewCache(api, kinds)
	if len(namespaces) == 0 {
		namespaces = []string{metav1.NamespaceAll}
	}
	c.watches = &watches{api: api, namespaces: namespaces, handle: c.handle}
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
			c.catalogs.Delete(object.GetNamespace())
		}
	case *Version:
		c.catalogs.Delete(object.Namespace)
	}
	for _, handler := range c.handlers {
		handler(e)
	}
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
		c.catalogs.Range(func(namespace, _ any) bool {
			if meta, _ := c.Watched.Metadata[NamespaceKind].Get(ctx, "", namespace.(string)); meta == nil {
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

// watchedCatalog builds a namespace's catalog once for each change.
func (c *Cache) watchedCatalog(ctx context.Context, namespace string) (*Catalog, error) {
	build, found := c.catalogs.Load(namespace)
	if !found {
		build, _ = c.catalogs.LoadOrStore(namespace, sync.OnceValues(func() (*Catalog, error) {
			return c.readCatalog(ctx, c.Watched, namespace)
		}))
	}
	catalog, err := build.(func() (*Catalog, error))()
	// An empty one is quick to build again, and a made-up review can name any namespace.
	if err != nil || catalog.Empty() {
		c.catalogs.Delete(namespace)
	}
	return catalog, err
}

func (c *Cache) readCatalog(ctx context.Context, listers *Listers, namespace string) (*Catalog, error) {
	var written []*plan.Config
	for _, lister := range listers.Configs {
		configs, err := lister.List(ctx, namespace)
		if err != nil {
			return nil, err
		}
		for _, config := range configs {
			written = append(written, config.Compiled())
		}
	}
	stored, err := listers.Versions.List(ctx, namespace)
	if err != nil {
		return nil, err
	}
	// A kind that has been switched off has not been deleted.
	stored = slices.DeleteFunc(slices.Clone(stored), func(v *Version) bool { return !c.Has(v.Config.Kind) })
	return NewCatalog(written, stored), nil
}
