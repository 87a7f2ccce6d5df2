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
	// renewAt is the percentage of its life at which a shared check is renewed, so that nobody has to wait for that.
	renewAt = 70
	// sharedTimeout bounds a request that belongs to no one pod.
	sharedTimeout = 10 * time.Second
)

var (
	errNoGuess = errors.New("not in the cache")
	errSilent  = errors.New("the API server did not answer in time")
)

// versioned is an object's value at one version. The version of one that does not exist is "".
type versioned[T any] struct {
	version string
	value   T
}

// table caches what is derived from one kind of object, and checks it against the API server.
type table[T any] struct {
	// load returns old if that is still current. Old is nil the first time.
	load func(ctx context.Context, key types.NamespacedName, old *versioned[T]) (*versioned[T], error)
	// listed says that load lists. The API server answers a list from its own cache once etcd has confirmed
	// that, which it asks for ten times a second at most. So a list may wait 100 ms, and is read after the wait.
	listed bool

	mu   sync.RWMutex
	rows map[types.NamespacedName]*row[T]
}

type row[T any] struct {
	// turn is held while checking. Those who queue behind a check share the next one.
	turn    chan struct{}
	current atomic.Pointer[versioned[T]]
	// checked is when the check that last confirmed current began. One from before doubted does not count.
	checked, doubted atomic.Int64
	// read is when a list was answered, from which a burst counts its age.
	read     atomic.Int64
	renewing atomic.Bool
}

// need is how recent a check has to be.
type need struct {
	since  time.Duration
	shared bool
}

func (r *row[T]) meets(n need) bool {
	checked := r.checked.Load()
	return checked > r.doubted.Load() && (checked > int64(n.since) || n.shared && r.read.Load() > int64(n.since))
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
	shared := v.maxAge > 0
	since, due := need{v.began - v.maxAge, shared}, need{v.began - v.maxAge*renewAt/100, shared}
	switch fresh := r.meets(since); {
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
	case shared && !r.meets(due) && r.renewing.CompareAndSwap(false, true):
		go t.renew(key, r, due, v.burst)
	}
	return r.current.Load().value, nil
}

func (t *table[T]) renew(key types.NamespacedName, r *row[T], since need, b *burst) {
	defer r.renewing.Store(false)
	ctx, cancel := context.WithTimeout(context.Background(), sharedTimeout)
	defer cancel()
	_ = t.check(ctx, key, r, since, b) // The next pod to find the row too old checks again, and reports.
}

func (t *table[T]) check(ctx context.Context, key types.NamespacedName, r *row[T], since need, b *burst) error {
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
		return errSilent
	}
	if r.meets(since) {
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
	if t.listed {
		r.read.Store(int64(min(now(), began+sharedFor)))
	}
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
