package revision

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apischema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// The kinds of a plan's inputs.
var (
	SecretKind    = corev1.SchemeGroupVersion.WithKind("Secret")
	ConfigMapKind = corev1.SchemeGroupVersion.WithKind("ConfigMap")
	NodeKind      = corev1.SchemeGroupVersion.WithKind("Node")
	SchemaKind    = v1alpha1.GroupVersion.WithKind(v1alpha1.ConfigSchemaKind)
)

// loader returns a table's load function. It reads an object whole only when its metadata shows a new version.
func loader[T, O any, P interface {
	*O
	client.Object
}](live client.Reader, kind apischema.GroupVersionKind, derive func(P) T,
) func(context.Context, types.NamespacedName, *versioned[T]) (*versioned[T], error) {
	return func(ctx context.Context, key types.NamespacedName, old *versioned[T]) (*versioned[T], error) {
		if old != nil && old.version != "" {
			meta := Metadata(kind)
			if found, err := get(ctx, live, kind, key, meta); !found {
				return new(versioned[T]), err
			}
			if meta.ResourceVersion == old.version {
				return old, nil
			}
		}
		object := P(new(O))
		if found, err := get(ctx, live, kind, key, object); !found {
			return new(versioned[T]), err
		}
		return &versioned[T]{object.GetResourceVersion(), derive(object)}, nil
	}
}

// Metadata returns an empty object for reading only the metadata of a kind.
func Metadata(kind apischema.GroupVersionKind) *metav1.PartialObjectMetadata {
	meta := new(metav1.PartialObjectMetadata)
	meta.SetGroupVersionKind(kind)
	return meta
}

// MetadataList is Metadata for a list of that kind.
func MetadataList(kind apischema.GroupVersionKind) *metav1.PartialObjectMetadataList {
	list := new(metav1.PartialObjectMetadataList)
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	return list
}

func get(ctx context.Context, live client.Reader, kind apischema.GroupVersionKind, key types.NamespacedName, into client.Object) (found bool, err error) {
	// Names come from users, and no object has one that a URL cannot hold.
	if key.Name == "" || len(rest.IsValidPathSegmentName(key.Name)) > 0 {
		return false, nil
	}
	if err = live.Get(ctx, key, into); err != nil && !apierrors.IsNotFound(err) {
		return false, fmt.Errorf("reading %s %q: %w", kind.Kind, key.Name, err)
	}
	return err == nil, nil
}

type loadedSchema struct {
	schema *schema.Schema
	err    error
}

func loadSchema(config *v1alpha1.ConfigSchema) loadedSchema {
	s, err := schema.Load(config)
	if err != nil {
		return loadedSchema{err: fmt.Errorf("%w: %w", inject.ErrBadSchema, err)}
	}
	return loadedSchema{schema: s}
}

// loadNode gives every node one version, because nodes change all the time and that should end no burst.
func (c *Cache) loadNode(ctx context.Context, key types.NamespacedName, _ *versioned[map[string]string]) (*versioned[map[string]string], error) {
	meta := Metadata(NodeKind)
	_, err := get(ctx, c.client, NodeKind, key, meta)
	return &versioned[map[string]string]{value: meta.Labels}, err
}
