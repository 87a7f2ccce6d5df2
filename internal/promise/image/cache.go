package image

import (
	"container/list"
	"sync"
)

// cache holds values by digest up to a total weight, and drops the least recently used.
type cache[V any] struct {
	capacity int

	mu     sync.Mutex
	weight int
	order  list.List // of cached[V], the newest first
	index  map[string]*list.Element
}

type cached[V any] struct {
	digest string
	value  V
	weight int
}

func newCache[V any](capacity int) *cache[V] {
	return &cache[V]{capacity: capacity, index: map[string]*list.Element{}}
}

func (c *cache[V]) get(digest string) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element, ok := c.index[digest]
	if !ok {
		return value, false
	}
	c.order.MoveToFront(element)
	return element.Value.(cached[V]).value, true
}

func (c *cache[V]) put(digest string, value V, weight int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, ok := c.index[digest]; ok {
		return
	}
	const overhead = 512
	c.index[digest] = c.order.PushFront(cached[V]{digest, value, weight + overhead})
	c.weight += weight + overhead
	for c.weight > c.capacity {
		oldest := c.order.Remove(c.order.Back()).(cached[V])
		delete(c.index, oldest.digest)
		c.weight -= oldest.weight
	}
}
