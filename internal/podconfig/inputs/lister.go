package inputs

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/singleflight"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/utils/keymutex"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/internal/panics"
)

const (
	// listPage is how many objects are held whole at a time.
	listPage = 250
	// sharedTimeout bounds a request that belongs to no one caller.
	sharedTimeout = time.Minute
)

// Lister reads the objects of one kind. What it returns is shared, and must not be changed.
type Lister[T client.Object] interface {
	// List returns the objects of a namespace, or of all namespaces if that is empty.
	List(ctx context.Context, namespace string) ([]T, error)
	// Get returns nil if there is no such object.
	Get(ctx context.Context, namespace, name string) (T, error)
}

// kind says how to read one kind of object, and what to keep of it.
type kind[T client.Object] struct {
	gvk           schema.GroupVersionKind
	clusterScoped bool
	metadataOnly  bool
	// shared is true for a kind that ClusterPodConfigs need in Inlay's own namespace.
	shared bool
	labels labels.Selector
	fields fields.Selector
	// keep returns the part of a whole object that Inlay reads.
	keep func(client.Object) T
}

func (k *kind[T]) newObject() client.Object {
	if k.metadataOnly {
		return MetadataOf(k.gvk)
	}
	object, _ := Scheme.New(k.gvk) // Every kind is in the scheme.
	return object.(client.Object)
}

func (k *kind[T]) newList() client.ObjectList {
	if k.metadataOnly {
		return MetadataListOf(k.gvk)
	}
	list, _ := Scheme.New(k.gvk.GroupVersion().WithKind(k.gvk.Kind + "List")) // So is its list.
	return list.(client.ObjectList)
}

func (k *kind[T]) options(namespace string) *client.ListOptions {
	return &client.ListOptions{Namespace: namespace, LabelSelector: k.labels, FieldSelector: k.fields}
}

// list reads page by page, because a whole pod is twenty times what is kept of it.
func (k *kind[T]) list(
	ctx context.Context,
	api client.Reader,
	namespace string,
) (items []T, version string, err error) {
	options := k.options(namespace)
	// One namespace's metadata is small, and a pod may be waiting for it.
	if !k.metadataOnly || namespace == "" {
		options.Limit = listPage
	}
	for {
		page := k.newList()
		if err := api.List(ctx, page, options); err != nil {
			return nil, "", fmt.Errorf("listing %ss: %w", k.gvk.Kind, err)
		}
		err := meta.EachListItemWithAlloc(page, func(item runtime.Object) error {
			items = append(items, k.keep(item.(client.Object)))
			return nil
		})
		if err != nil || page.GetContinue() == "" {
			return items, page.GetResourceVersion(), err
		}
		options.Continue = page.GetContinue()
	}
}

// liveLister reads from the API server itself.
type liveLister[T client.Object] struct {
	kind[T]
	api   client.Reader
	reads *sharedReads
}

func (l *liveLister[T]) List(ctx context.Context, namespace string) ([]T, error) {
	return share(ctx, l.reads, fmt.Sprintf("%p %s", l, namespace), func(ctx context.Context) ([]T, error) {
		items, _, err := l.list(ctx, l.api, namespace)
		return items, err
	})
}

func (l *liveLister[T]) Get(ctx context.Context, namespace, name string) (T, error) {
	var none T
	// Names come from users, and no object has one that a URL cannot hold.
	if name == "" || len(rest.IsValidPathSegmentName(name)) > 0 {
		return none, nil
	}
	return share(ctx, l.reads, fmt.Sprintf("%p %s/%s", l, namespace, name), func(ctx context.Context) (T, error) {
		object := l.newObject()
		err := l.api.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object)
		if apierrors.IsNotFound(err) {
			return none, nil
		}
		if err != nil {
			return none, fmt.Errorf("reading %s %q: %w", l.gvk.Kind, name, err)
		}
		return l.keep(object), nil
	})
}

// sharedReads lets callers who want the same thing at the same time share one request.
type sharedReads struct {
	calls singleflight.Group
	turns keymutex.KeyMutex
}

func newSharedReads() *sharedReads {
	return &sharedReads{turns: keymutex.NewHashed(4096)}
}

// share returns the result of a read that began after the call. A read that is under way may have missed
// the caller's last write, so all who arrive during one wait for it to end, and share the next.
func share[T any](ctx context.Context, s *sharedReads, key string, read func(context.Context) (T, error)) (T, error) {
	var value T
	done := s.calls.DoChan(key, func() (any, error) {
		s.turns.LockKey(key)
		defer func() { _ = s.turns.UnlockKey(key) }() // It never fails.
		s.calls.Forget(key)

		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sharedTimeout)
		defer cancel()
		var result T
		err := panics.AsError(func() (err error) {
			result, err = read(ctx)
			return err
		})()
		return result, err
	})
	select {
	case result := <-done:
		return result.Val.(T), result.Err
	case <-ctx.Done():
		return value, fmt.Errorf("the API server did not answer in time: %w", ctx.Err())
	}
}

// Metadata is an object of which only the metadata is read.
type Metadata = metav1.PartialObjectMetadata

// MetadataOf returns an empty object for reading or patching only the metadata of a kind.
func MetadataOf(gvk schema.GroupVersionKind) *Metadata {
	object := new(Metadata)
	object.SetGroupVersionKind(gvk)
	return object
}

// MetadataListOf is MetadataOf for a list of that kind.
func MetadataListOf(gvk schema.GroupVersionKind) *metav1.PartialObjectMetadataList {
	list := new(metav1.PartialObjectMetadataList)
	list.SetGroupVersionKind(gvk.GroupVersion().WithKind(gvk.Kind + "List"))
	return list
}
