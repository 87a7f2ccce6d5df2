package image

import (
	"sync"

	"k8s.io/utils/lru"
)

// cache holds values by digest up to a total weight, and drops the least recently used.
type cache[V any] struct {
	entries *lru.Cache // of cached[V]

	mu   sync.Mutex
	room int
}

type cached[V any] struct {
	value  V
	weight int
}

func newCache[V any](capacity int) *cache[V] {
	c := &cache[V]{room: capacity}
	c.entries = lru.NewWithEvictionFunc(0, func(_ lru.Key, entry any) { c.room += entry.(cached[V]).weight })
	return c
}

func (c *cache[V]) get(digest string) (V, bool) {
	entry, _ := c.entries.Get(digest)
	found, ok := entry.(cached[V])
	return found.value, ok
}

func (c *cache[V]) put(digest string, value V, weight int) {
	const overhead = 512
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(digest)
	c.entries.Add(digest, cached[V]{value, weight + overhead})
	c.room -= weight + overhead
	for c.room < 0 {
		c.entries.RemoveOldest()
	}
}
