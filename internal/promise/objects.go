package promise

import (
	"context"
	"errors"
	"maps"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/internal/promise/image"
)

// ErrNotFound is what Objects returns for an object that does not exist.
var ErrNotFound = errors.New("it was not found")

// Cluster is the Objects of a cluster.
type Cluster struct{ client.Reader }

// ConfigMap implements Objects.
func (c Cluster) ConfigMap(ctx context.Context, namespace, name string) (*corev1.ConfigMap, error) {
	var configMap corev1.ConfigMap
	return &configMap, c.get(ctx, namespace, name, &configMap)
}

// Secret implements Objects.
func (c Cluster) Secret(ctx context.Context, namespace, name string) (*corev1.Secret, error) {
	var secret corev1.Secret
	return &secret, c.get(ctx, namespace, name, &secret)
}

func (c Cluster) get(ctx context.Context, namespace, name string, into client.Object) error {
	switch err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, into); {
	case apierrors.IsNotFound(err):
		return ErrNotFound
	case apierrors.IsForbidden(err):
		return errors.New("reading it is forbidden")
	default:
		return err
	}
}

// objectCache reads each object once in one check.
type objectCache struct {
	source    Objects
	namespace string

	configMaps memo[map[string]string]
	secrets    memo[[]image.Credential]
}

// maxObjects bounds the ConfigMaps, and the pull secrets, that one check holds. Each may be a megabyte.
const maxObjects = 32

type memo[T any] struct {
	mu    sync.Mutex
	reads map[string]func() (T, error)
}

func (m *memo[T]) get(name string, read func() (T, error)) (T, error) {
	m.mu.Lock()
	once, ok := m.reads[name]
	switch {
	case ok:
	case len(m.reads) >= maxObjects:
		once = func() (none T, _ error) { return none, errors.New("the Promise names too many of its kind") }
	default:
		if m.reads == nil {
			m.reads = map[string]func() (T, error){}
		}
		once = sync.OnceValues(read)
		m.reads[name] = once
	}
	m.mu.Unlock()
	return once()
}

func (c *objectCache) configMap(ctx context.Context, name string) (map[string]string, error) {
	return c.configMaps.get(name, func() (map[string]string, error) {
		if c.source == nil {
			return nil, ErrNotFound
		}
		configMap, err := c.source.ConfigMap(ctx, c.namespace, name)
		if err != nil {
			return nil, err
		}
		data := map[string]string{}
		maps.Copy(data, configMap.Data)
		for key, content := range configMap.BinaryData {
			data[key] = string(content)
		}
		return data, nil
	})
}

func (c *objectCache) credentials(ctx context.Context, name string) ([]image.Credential, error) {
	return c.secrets.get(name, func() ([]image.Credential, error) {
		if c.source == nil {
			return nil, ErrNotFound
		}
		secret, err := c.source.Secret(ctx, c.namespace, name)
		if err != nil {
			return nil, err
		}
		return image.Credentials(secret)
	})
}
