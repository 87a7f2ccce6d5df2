package inputs

import (
	"context"
	"fmt"
	"slices"
	"time"

	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Event is a change of a watched object. Before is nil for a new one, and After for one that has gone.
// Each is of the type that the kind's Lister returns.
type Event struct{ Before, After client.Object }

// Object returns the object as it was last seen.
func (e Event) Object() client.Object {
	if e.After != nil {
		return e.After
	}
	return e.Before
}

// watches are the informers of one process.
type watches struct {
	api client.WithWatch
	// namespaces are those to watch. One that is empty stands for all.
	namespaces []string
	// own is Inlay's own namespace, if ClusterPodConfigs are in use and namespaces does not cover it.
	own       string
	informers []cache.Controller
	handle    func(Event)
}

// watchedLister answers from informers, one for each watched namespace.
type watchedLister[T client.Object] []cache.Indexer

func newWatchedLister[T client.Object](w *watches, k kind[T]) watchedLister[T] {
	namespaces := w.namespaces
	switch {
	case k.clusterScoped:
		namespaces = []string{metav1.NamespaceAll}
	case k.shared && w.own != "":
		namespaces = append(slices.Clip(namespaces), w.own)
	}
	var lister watchedLister[T]
	for _, namespace := range namespaces {
		store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
			ListerWatcher: listWatch(w.api, k, namespace),
			ObjectType:    k.newObject(),
			Indexers:      cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc},
			Handler:       eventHandler(w),
			Transform: func(item any) (any, error) {
				if done, ok := item.(kept); ok {
					return done, nil
				}
				return kept{k.keep(item.(client.Object))}, nil
			},
		})
		lister = append(lister, store.(cache.Indexer))
		w.informers = append(w.informers, informer)
	}
	return lister
}

// kept marks an object that has been trimmed, since an informer may transform an item twice.
type kept struct{ client.Object }

// listWatch trims a list page by page. Where the API server can stream the first objects, an informer does not list.
func listWatch[T client.Object](api client.WithWatch, k kind[T], namespace string) *cache.ListWatch {
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			items, version, err := k.list(ctx, api, namespace)
			list := &metainternalversion.List{ListMeta: metav1.ListMeta{ResourceVersion: version}}
			for _, item := range items {
				list.Items = append(list.Items, kept{item})
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, raw metav1.ListOptions) (watch.Interface, error) {
			options := k.options(namespace)
			options.Raw = &raw
			return api.Watch(ctx, k.newList(), options)
		},
	}
}

func eventHandler(w *watches) cache.ResourceEventHandler {
	unwrap := func(item any) client.Object {
		if tombstone, ok := item.(cache.DeletedFinalStateUnknown); ok {
			item = tombstone.Obj
		}
		return item.(kept).Object
	}
	return cache.ResourceEventHandlerFuncs{
		AddFunc:    func(item any) { w.handle(Event{After: unwrap(item)}) },
		UpdateFunc: func(before, after any) { w.handle(Event{unwrap(before), unwrap(after)}) },
		DeleteFunc: func(item any) { w.handle(Event{Before: unwrap(item)}) },
	}
}

func (l watchedLister[T]) List(_ context.Context, namespace string) ([]T, error) {
	var objects []T
	for _, store := range l {
		items, err := store.ByIndex(cache.NamespaceIndex, namespace)
		if err != nil {
			return nil, err
		}
		if namespace == metav1.NamespaceAll {
			items = store.List()
		}
		for _, item := range items {
			objects = append(objects, item.(kept).Object.(T))
		}
	}
	return objects, nil
}

func (l watchedLister[T]) Get(_ context.Context, namespace, name string) (T, error) {
	var none T
	for _, store := range l {
		item, found, err := store.GetByKey(cache.NewObjectName(namespace, name).String())
		if err != nil {
			return none, err
		}
		if found {
			return item.(kept).Object.(T), nil
		}
	}
	return none, nil
}

// Await returns once a lister has an object as it was written, or later. Without that, the next
// decision could be made as if the write had not happened.
func Await[T interface {
	client.Object
	comparable
}](ctx context.Context, lister Lister[T], written client.Object) error {
	var none T
	arrived := func(ctx context.Context) (bool, error) {
		seen, err := lister.Get(ctx, written.GetNamespace(), written.GetName())
		if err != nil || seen == none {
			return false, err
		}
		order, err := resourceversion.CompareResourceVersion(seen.GetResourceVersion(), written.GetResourceVersion())
		return order >= 0, err
	}
	err := wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, 10*time.Second, true, arrived)
	if err != nil {
		return fmt.Errorf("waiting for the watch event of %q: %w", written.GetName(), err)
	}
	return nil
}
