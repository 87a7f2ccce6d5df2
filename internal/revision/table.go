package revision

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const (
	// sharedFor is how long the pods of a burst may share one check.
	sharedFor = 100 * time.Millisecond
	// renewAt is the percentage of its life at which a shared check is renewed, so that nobody has to wait for that.
	renewAt = 70
	// burstAfter is how many pods in quick succession, with no input changing, make a burst.
	burstAfter = 16

	renewTimeout = 10 * time.Second
)

var errNoGuess = errors.New("not in the cache")

var epoch = time.Now()

// now is a monotonic clock whose readings fit an atomic.
func now() time.Duration { return time.Since(epoch) }

// burst tells when the pods of a namespace are coming thick and fast.
//
// Outside a burst each pod waits for a check that starts after it arrived, so it sees every earlier
// write. Inside one, a write takes effect with its watch event, or after sharedFor if that is sooner.
type burst struct {
	last  atomic.Int64
	count atomic.Int64
}

func (b *burst) arrive(at time.Duration) (shared bool) {
	if at-time.Duration(b.last.Swap(int64(at))) > sharedFor {
		b.end()
	}
	return b.count.Add(1) > burstAfter
}

func (b *burst) end() { b.count.Store(0) }

// versioned is an object's value at one version. The version of one that does not exist is "".
type versioned[T any] struct {
	version string
	value   T
}

// table caches what is derived from one kind of object, and checks it against the API server.
type table[T any] struct {
	// load returns old if that is still current. Old is nil the first time.
	load func(ctx context.Context, key types.NamespacedName, old *versioned[T]) (*versioned[T], error)

	mu   sync.RWMutex
	rows map[types.NamespacedName]*row[T]
}

type row[T any] struct {
	// turn is held while checking. Those who queue behind a check share the next one.
	turn    chan struct{}
	current atomic.Pointer[versioned[T]]
	// checked is when the check that last confirmed current began. One from before doubted does not count.
	checked, doubted atomic.Int64
	renewing         atomic.Bool
}

func (r *row[T]) freshSince(since time.Duration) bool {
	checked := r.checked.Load()
	return checked > int64(since) && checked > r.doubted.Load()
}

func (t *table[T]) find(key types.NamespacedName) *row[T] {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.rows[key]
}

func (t *table[T]) row(key types.NamespacedName) *row[T] {
	if r := t.find(key); r != nil {
		return r
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.rows == nil {
		t.rows = map[types.NamespacedName]*row[T]{}
	}
	if t.rows[key] == nil {
		t.rows[key] = &row[T]{turn: make(chan struct{}, 1)}
	}
	return t.rows[key]
}

// get returns the value as it was at some time since the view began.
func (t *table[T]) get(v *View, key types.NamespacedName) (value T, err error) {
	r := t.row(key)
	since, due := v.began-v.maxAge, v.began-v.maxAge*renewAt/100
	switch fresh := r.freshSince(since); {
	case !fresh && v.guessing:
		ctx, b := v.ctx, v.burst
		go func() { _ = t.check(ctx, key, r, since, b) }() // Whoever needs the row checks again, and reports.
		if r.current.Load() == nil {
			return value, errNoGuess
		}
	case !fresh:
		if err := t.check(v.ctx, key, r, since, v.burst); err != nil {
			return value, err
		}
	case v.maxAge > 0 && !r.freshSince(due) && r.renewing.CompareAndSwap(false, true):
		go t.renew(key, r, due, v.burst)
	}
	return r.current.Load().value, nil
}

func (t *table[T]) renew(key types.NamespacedName, r *row[T], since time.Duration, b *burst) {
	defer r.renewing.Store(false)
	ctx, cancel := context.WithTimeout(context.Background(), renewTimeout)
	defer cancel()
	_ = t.check(ctx, key, r, since, b) // The next pod to find the row too old checks again, and reports.
}

func (t *table[T]) check(ctx context.Context, key types.NamespacedName, r *row[T], since time.Duration, b *burst) error {
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if r.freshSince(since) {
		return nil
	}
	began, old := now(), r.current.Load()
	current, err := t.load(ctx, key, old)
	if err != nil {
		return err
	}
	if old != nil && old.version != current.version {
		b.end()
	}
	r.current.Store(current)
	r.checked.Store(int64(began))
	return nil
}

// peek returns what a row holds, however old that is.
func (t *table[T]) peek(key types.NamespacedName) (value T, ok bool) {
	if r := t.find(key); r != nil {
		if current := r.current.Load(); current != nil {
			return current.value, true
		}
	}
	return value, false
}

// doubt makes the next reader of a row check it, and says whether there is such a row.
func (t *table[T]) doubt(key types.NamespacedName) bool {
	r := t.find(key)
	if r != nil {
		r.doubted.Store(int64(now()))
	}
	return r != nil
}

func (t *table[T]) forget(before time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for key, r := range t.rows {
		if time.Duration(r.checked.Load()) < before {
			delete(t.rows, key)
		}
	}
}
