package promise

import (
	"context"
	"errors"
	"maps"
	"sync"

	"github.com/inlay-k8s/inlay/internal/promise/image"
)

// ErrNotFound is what Objects returns for an object that does not exist.
var ErrNotFound = errors.New("it was not found")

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
