package revision

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// slowSecret is a Secret behind an API server that takes a while to answer.
type slowSecret struct {
	*Cache
	version, checks atomic.Int64
}

const latency = 2 * time.Millisecond

// A bubble's clock starts in the year 2000, and stands still while code runs. Here no two readings are equal.
func TestMain(m *testing.M) {
	start := time.Date(1999, time.December, 31, 0, 0, 0, 0, time.UTC)
	var readings atomic.Int64
	now = func() time.Duration { return time.Since(start) + time.Duration(readings.Add(1)) }
	m.Run()
}

// inBubble runs a test on a fake clock.
func inBubble(t *testing.T, test func(*testing.T, *slowSecret)) {
	synctest.Test(t, func(t *testing.T) {
		s := &slowSecret{Cache: new(Cache)}
		s.secrets.load = func(context.Context, types.NamespacedName, *versioned[*plan.Object]) (*versioned[*plan.Object], error) {
			s.checks.Add(1)
			version := fmt.Sprint(s.version.Load())
			time.Sleep(latency)
			return &versioned[*plan.Object]{version, &plan.Object{Version: version}}, nil
		}
		test(t, s)
		time.Sleep(time.Second) // A renewal may be under way.
	})
}

// admit returns whether a pod that arrives now sees the latest write, and how long it waits.
func (s *slowSecret) admit(t *testing.T) (fresh bool, waited time.Duration) {
	start, latest := time.Now(), fmt.Sprint(s.version.Load())
	object, err := s.podView(t.Context(), "ns").Object(render.Secret, "s")
	if err != nil {
		t.Error(err)
		return false, 0
	}
	return object.Version == latest, time.Since(start)
}

func (s *slowSecret) startBurst(t *testing.T) {
	for range burstAfter + 1 {
		s.admit(t)
	}
}

func TestOutsideABurstEveryWriteIsSeenWithoutAnyEvent(t *testing.T) {
	inBubble(t, func(t *testing.T, s *slowSecret) {
		for trial := range 100 {
			s.version.Add(1)
			for range 3 {
				if fresh, _ := s.admit(t); !fresh {
					t.Fatalf("trial %d is stale", trial)
				}
			}
		}
	})
}

func TestPodsThatQueueShareACheckThatBeganAfterThem(t *testing.T) {
	inBubble(t, func(t *testing.T, s *slowSecret) {
		var pods sync.WaitGroup
		pods.Go(func() { s.admit(t) })
		time.Sleep(latency / 2)
		s.version.Add(1)
		for range 10 {
			pods.Go(func() {
				if fresh, _ := s.admit(t); !fresh {
					t.Error("a pod took the answer of a check that began before it")
				}
			})
		}
		pods.Wait()
		if checks := s.checks.Load(); checks != 2 {
			t.Errorf("%d checks, want 2", checks)
		}
	})
}

func TestBurstWaitsForNoCheckAndMakesFew(t *testing.T) {
	inBubble(t, func(t *testing.T, s *slowSecret) {
		s.startBurst(t)
		s.checks.Store(0)
		for range 1000 {
			time.Sleep(time.Millisecond)
			if _, waited := s.admit(t); waited > 0 {
				t.Fatalf("a pod waited %v", waited)
			}
		}
		if checks := s.checks.Load(); checks < 10 || checks > 15 {
			t.Errorf("%d checks in a second", checks)
		}
	})
}

func TestBurstSeesAWriteWithItsEventOrSoonWithout(t *testing.T) {
	inBubble(t, func(t *testing.T, s *slowSecret) {
		s.startBurst(t)
		s.version.Add(1)
		s.Changed("Secret", types.NamespacedName{Namespace: "ns", Name: "s"})
		if fresh, _ := s.admit(t); !fresh {
			t.Error("stale after the event")
		}

		s.startBurst(t)
		s.version.Add(1)
		for written := time.Now(); ; time.Sleep(time.Millisecond) {
			if fresh, _ := s.admit(t); fresh {
				break
			} else if time.Since(written) > sharedFor {
				t.Fatal("stale for too long")
			}
		}
	})
}
