package inputs

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestSharedReadSeesEveryEarlierWrite(t *testing.T) {
	const callers, rounds = 20, 50
	reads := newSharedReads()
	var value, requests atomic.Int64
	read := func(context.Context) (int64, error) {
		requests.Add(1)
		seen := value.Load()
		time.Sleep(time.Millisecond)
		return seen, nil
	}
	var group sync.WaitGroup
	for range callers {
		group.Go(func() {
			for range rounds {
				written := value.Add(1)
				if seen, err := share(t.Context(), reads, "key", read); seen < written || err != nil {
					t.Errorf("wrote %d and read %d: %v", written, seen, err)
				}
			}
		})
	}
	group.Wait()
	if requests.Load() > callers*rounds/2 {
		t.Errorf("%d calls made %d requests", callers*rounds, requests.Load())
	}
}

func TestSharedReadThatPanicsFailsItsCallers(t *testing.T) {
	_, err := share(t.Context(), newSharedReads(), "key", func(context.Context) (*Pod, error) { panic("bad input") })
	if err == nil {
		t.Error("got no error")
	}
}
