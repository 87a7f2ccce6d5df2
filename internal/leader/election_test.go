package leader

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/inlay-k8s/inlay/test/apiserver"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
)

// replica is a candidate whose requests to the API server can be made to hang.
type replica struct {
	next           http.RoundTripper
	stalled        atomic.Bool
	terms, leading atomic.Int32
	// crash makes the runnable panic.
	crash chan struct{}
	stop  func()
}

func (r *replica) RoundTrip(request *http.Request) (*http.Response, error) {
	if r.stalled.Load() {
		<-request.Context().Done()
		return nil, request.Context().Err()
	}
	return r.next.RoundTrip(request)
}

func (r *replica) Start(ctx context.Context) error {
	r.terms.Add(1)
	r.leading.Add(1)
	defer r.leading.Add(-1)
	select {
	case <-ctx.Done():
		return nil
	case <-r.crash:
		panic("a bug")
	}
}

func startReplica(t *testing.T, server *apiserver.Server, identity string) *replica {
	r := &replica{crash: make(chan struct{})}
	config := rest.CopyConfig(server.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		r.next = next
		return r
	})
	// The lease outlasts the test, so only a release hands it over.
	timing := timing{leaseDuration: time.Hour, renewDeadline: 2 * time.Second, retryPeriod: 500 * time.Millisecond}
	lock, err := resourcelock.NewFromKubeconfig(resourcelock.LeasesResourceLock, "default", "test",
		resourcelock.ResourceLockConfig{Identity: identity}, config, timing.renewDeadline)
	must.Do(t, err)

	e := &election{lock: lock, timing: timing, log: logr.Discard(), runnables: []manager.Runnable{r}}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := e.Start(ctx); err != nil || ctx.Err() == nil {
			t.Errorf("the election of %s ended by itself, with error %v", identity, err)
		}
	})
	r.stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(r.stop)
	return r
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	kube.Eventually(t, func() error {
		if !done() {
			return errors.New("not so: " + what)
		}
		return nil
	})
}

func TestAReplicaLeadsAgainAfterLosingTheLease(t *testing.T) {
	server, err := apiserver.Start(t.Context())
	must.Do(t, err)
	t.Cleanup(func() { must.Do(t, server.Stop()) })

	first := startReplica(t, server, "first")
	await(t, "the only replica leads", func() bool { return first.leading.Load() == 1 })

	first.stalled.Store(true)
	await(t, "a stall ends the term", func() bool { return first.leading.Load() == 0 })
	first.stalled.Store(false)
	await(t, "it leads again after the stall", func() bool { return first.leading.Load() == 1 })

	terms := first.terms.Load()
	first.crash <- struct{}{}
	await(t, "it leads again after a panic", func() bool { return first.terms.Load() > terms })

	second := startReplica(t, server, "second")
	first.stop()
	if first.leading.Load() != 0 {
		t.Error("the election ended before its runnable")
	}
	await(t, "the lease is handed over at shutdown", func() bool { return second.leading.Load() == 1 })
}
