package revision

import (
	"sync/atomic"
	"time"
)

const (
	// sharedFor is how long the pods of a burst may share one check.
	sharedFor = 100 * time.Millisecond
	// burstAfter is how many pods in quick succession, with no input changing, make a burst.
	// Where checks are slow, slowBurstAfter do, once they have waited for sharedFor in all.
	burstAfter, slowBurstAfter = 16, 3
)

var epoch = time.Now()

// now is a monotonic clock whose readings fit an atomic.
var now = func() time.Duration { return time.Since(epoch) }

// burst tells when the pods of a namespace are coming thick and fast.
//
// Outside a burst each pod waits for a check that starts after it arrived, so it sees every earlier
// write. Inside one, a write takes effect with its watch event, or when the shared check is renewed.
type burst struct {
	// last is when a pod last came or left.
	last atomic.Int64
	// count is the number of pods so far, and waited the time that they took.
	count, waited atomic.Int64
}

func (b *burst) arrive(at time.Duration) (shared bool) {
	if at-time.Duration(b.last.Swap(int64(at))) > sharedFor {
		b.end()
	}
	n := b.count.Add(1)
	return n > burstAfter || n > slowBurstAfter && b.waited.Load() >= int64(sharedFor)
}

// leave says that a pod has its answer. The time that it waited is then no gap in the burst.
func (b *burst) leave(arrived time.Duration) {
	at := now()
	b.last.Store(int64(at))
	if b.count.Load() > 0 {
		b.waited.Add(int64(at - arrived))
	}
}

func (b *burst) end() {
	b.count.Store(0)
	b.waited.Store(0)
}
