package promise

import (
	"context"
	"errors"
	"path"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/internal/promise/image"
	"github.com/inlay-k8s/inlay/internal/text"
)

// Objects finds what pipelines use in a cluster. RequestNamespace may be given in place of a namespace.
type Objects interface {
	ConfigMap(ctx context.Context, namespace, name string) (*corev1.ConfigMap, error)
	Secret(ctx context.Context, namespace, name string) (*corev1.Secret, error)
	// Deployments lists those in SystemNamespace, among which is Kratix's controller.
	Deployments(ctx context.Context) ([]appsv1.Deployment, error)
}

// ErrNotFound is what Objects returns for an object that does not exist.
var ErrNotFound = errors.New("it was not found")

type objectKey struct{ namespace, name string }

func (k objectKey) String() string { return path.Join(k.namespace, k.name) }

// objectCache reads each object once in one check.
type objectCache struct {
	source Objects

	configMaps memo[map[string]string]
	secrets    memo[[]image.Credential]
	// adapterPullSecret returns the name of the pull secret that Kratix adds to every pipeline, or "".
	adapterPullSecret func() (string, error)
}

func newObjectCache(ctx context.Context, source Objects) *objectCache {
	c := &objectCache{source: source}
	c.adapterPullSecret = sync.OnceValues(func() (string, error) {
		// Older versions of Kratix use the second name.
		return c.controllerVariable(ctx, "PIPELINE_ADAPTER_PULL_SECRET", "WC_PULL_SECRET")
	})
	return c
}

// maxObjects bounds the ConfigMaps, and the pull secrets, that one check holds. Each may be a megabyte.
const maxObjects = 32

type memo[T any] struct {
	mu    sync.Mutex
	reads map[objectKey]func() (T, error)
}

func (m *memo[T]) get(key objectKey, read func() (T, error)) (T, error) {
	m.mu.Lock()
	once, ok := m.reads[key]
	switch {
	case ok:
	case len(m.reads) >= maxObjects:
		once = func() (none T, _ error) { return none, errors.New("the Promise names too many of its kind") }
	default:
		if m.reads == nil {
			m.reads = map[objectKey]func() (T, error){}
		}
		once = sync.OnceValues(read)
		m.reads[key] = once
	}
	m.mu.Unlock()
	return once()
}

func (c *objectCache) configMap(ctx context.Context, key objectKey) (map[string]string, error) {
	return c.configMaps.get(key, func() (map[string]string, error) {
		if c.source == nil {
			return nil, ErrNotFound
		}
		configMap, err := c.source.ConfigMap(ctx, key.namespace, key.name)
		if err != nil {
			return nil, err
		}
		data := map[string]string{}
		for name, content := range configMap.Data {
			data[name] = string(text.Decode([]byte(content)))
		}
		for name, content := range configMap.BinaryData {
			data[name] = string(text.Decode(content))
		}
		return data, nil
	})
}

func (c *objectCache) credentials(ctx context.Context, key objectKey) ([]image.Credential, error) {
	return c.secrets.get(key, func() ([]image.Credential, error) {
		if c.source == nil {
			return nil, ErrNotFound
		}
		secret, err := c.source.Secret(ctx, key.namespace, key.name)
		if err != nil {
			return nil, err
		}
		return image.Credentials(secret)
	})
}

// controllerVariable returns the value of an environment variable of Kratix's controller, or "".
func (c *objectCache) controllerVariable(ctx context.Context, names ...string) (string, error) {
	if c.source == nil {
		return "", nil
	}
	deployments, err := c.source.Deployments(ctx)
	if err != nil {
		return "", err
	}
	for _, d := range deployments {
		for _, container := range d.Spec.Template.Spec.Containers {
			for _, v := range container.Env {
				if !slices.Contains(names, v.Name) {
					continue
				}
				if v.ValueFrom == nil || v.ValueFrom.ConfigMapKeyRef == nil {
					return v.Value, nil
				}
				ref := v.ValueFrom.ConfigMapKeyRef
				data, err := c.configMap(ctx, objectKey{SystemNamespace, ref.Name})
				return data[ref.Key], err
			}
		}
	}
	return "", nil
}
