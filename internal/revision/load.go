package revision

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apischema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/plan"
	"github.com/inlay-k8s/inlay/internal/render"
	"github.com/inlay-k8s/inlay/internal/schema"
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

// SecretObject returns a Secret as a plan's input.
func SecretObject(s *corev1.Secret) *plan.Object {
	return &plan.Object{Kind: render.Secret, Name: s.Name, UID: string(s.UID), Version: s.ResourceVersion, Data: withText(s.Data, s.StringData)}
}

// ConfigMapObject returns a ConfigMap as a plan's input.
func ConfigMapObject(m *corev1.ConfigMap) *plan.Object {
	return &plan.Object{Kind: render.ConfigMap, Name: m.Name, UID: string(m.UID), Version: m.ResourceVersion, Data: withText(m.BinaryData, m.Data)}
}

func withText(binary map[string][]byte, text map[string]string) map[string][]byte {
	data := make(map[string][]byte, len(binary)+len(text))
	maps.Copy(data, binary)
	for key, value := range text {
		data[key] = []byte(value)
	}
	return data
}

type loadedSchema struct {
	schema *schema.Schema
	err    error
}

func loadSchema(config *v1alpha1.ConfigSchema) loadedSchema {
	s, err := schema.Load(config)
	if err != nil {
		return loadedSchema{err: fmt.Errorf("%w: %w", ErrBadSchema, err)}
	}
	return loadedSchema{schema: s}
}

// loadNode gives every node one version, because nodes change all the time and that should end no burst.
func (c *Cache) loadNode(ctx context.Context, key types.NamespacedName, _ *versioned[map[string]string]) (*versioned[map[string]string], error) {
	meta := Metadata(NodeKind)
	_, err := get(ctx, c.client, NodeKind, key, meta)
	return &versioned[map[string]string]{value: meta.Labels}, err
}

func (c *Cache) loadConfigs(ctx context.Context, key types.NamespacedName, old *versioned[*plan.Configs]) (*versioned[*plan.Configs], error) {
	if old != nil && old.version != "" {
		if version, err := c.configsVersion(ctx, key.Namespace); err != nil || version == old.version {
			return old, err
		}
	}
	configs, err := ListConfigs(ctx, c.client, key.Namespace, c.Kinds)
	if err != nil {
		return nil, err
	}
	var versions []string
	for _, config := range configs.All() {
		versions = append(versions, specVersion(config.Meta))
	}
	return &versioned[*plan.Configs]{joinVersions(versions), configs}, nil
}

func (c *Cache) configsVersion(ctx context.Context, namespace string) (string, error) {
	podConfigs := MetadataList(v1alpha1.GroupVersion.WithKind(v1alpha1.PodConfigKind))
	zuul := MetadataList(v1alpha1.GroupVersion.WithKind(v1alpha1.ZuulTenantConfigKind))
	if err := c.Kinds.list(ctx, c.client, namespace, podConfigs, zuul); err != nil {
		return "", err
	}
	var versions []string
	for _, items := range [...][]metav1.PartialObjectMetadata{podConfigs.Items, zuul.Items} {
		for i := range items {
			versions = append(versions, specVersion(&items[i].ObjectMeta))
		}
	}
	return joinVersions(versions), nil
}

// specVersion does not change with an object's status.
func specVersion(meta *metav1.ObjectMeta) string {
	return string(meta.UID) + "/" + strconv.FormatInt(meta.Generation, 10)
}

func joinVersions(versions []string) string {
	slices.Sort(versions)
	return strings.Join(versions, " ")
}

// ListConfigs reads and compiles the configs of a namespace.
func ListConfigs(ctx context.Context, reader client.Reader, namespace string, kinds Kinds) (*plan.Configs, error) {
	var podConfigs v1alpha1.PodConfigList
	var zuul v1alpha1.ZuulTenantConfigList
	if err := kinds.list(ctx, reader, namespace, &podConfigs, &zuul); err != nil {
		return nil, err
	}
	var configs []*plan.Config
	for i := range podConfigs.Items {
		pc := &podConfigs.Items[i]
		pc.Annotations, pc.ManagedFields = nil, nil // They are larger than all the rest.
		configs = append(configs, plan.Compile(pc))
	}
	for i := range zuul.Items {
		configs = append(configs, plan.CompileZuul(&zuul.Items[i]))
	}
	return plan.NewConfigs(configs...), nil
}

// list fills the lists of the kinds that are in use, both at once.
func (k Kinds) list(ctx context.Context, reader client.Reader, namespace string, podConfigs, zuul client.ObjectList) error {
	var group errgroup.Group
	for list, used := range map[client.ObjectList]bool{podConfigs: k.PodConfigs, zuul: k.Zuul} {
		if used {
			group.Go(func() error { return reader.List(ctx, list, client.InNamespace(namespace)) })
		}
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("listing the configs of namespace %q: %w", namespace, err)
	}
	return nil
}
