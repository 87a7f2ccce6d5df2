package guard

import (
	"context"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/inlay-k8s/inlay/internal/panics"
	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/promise/image"
	"github.com/inlay-k8s/inlay/test/kratix"
	"github.com/inlay-k8s/inlay/test/must"
)

// object returns a Promise with one container.
func object(t *testing.T, container string) (o Object) {
	t.Helper()
	workflows := `{"promise": {"configure": [{"spec": {"containers": [` + container + `]}}]}}`
	must.Do(t, json.Unmarshal([]byte(`{"metadata": {"name": "cache"}, "spec": {"workflows": `+workflows+`}}`), &o))
	return o
}

// flakyRegistry refuses connections some times, and then has an image that runs cmd.
type flakyRegistry struct {
	failures atomic.Int32
	cmd      []string
}

func (r *flakyRegistry) Fetch(context.Context, image.Request) (*image.Image, error) {
	if r.failures.Add(-1) >= 0 {
		return nil, &net.OpError{Op: "dial", Err: net.ErrClosed}
	}
	return &image.Image{Config: image.Config{Cmd: r.cmd}}, nil
}

type reasons []string

func (r *reasons) Eventf(_, _ runtime.Object, _, reason, _, _ string, _ ...any) {
	*r = append(*r, reason)
}

func TestPromiseScansRetryAndReport(t *testing.T) {
	reads := []string{"cat", kratix.StaticFile}
	for name, test := range map[string]struct {
		failures int32
		cmd      []string
		dryRun   bool
		replaced bool
		want     reasons
	}{
		"reader":   {failures: 3, cmd: reads, want: reasons{"ReadsStaticDependencies"}},
		"clean":    {failures: 3, want: reasons{"ImagesScanned"}},
		"doubt":    {failures: 1, cmd: []string{"tool", kratix.StaticFile}, want: reasons{"MayReadStaticDependencies"}},
		"gone":     {failures: 100, want: reasons{"ImageScanFailed"}},
		"dry run":  {failures: 1, cmd: reads, dryRun: true},
		"replaced": {failures: 2, cmd: reads, replaced: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				registry, events := &flakyRegistry{cmd: test.cmd}, new(reasons)
				registry.failures.Store(test.failures)
				g := New(&promise.Checker{Images: registry}, events)
				ctx, stop := context.WithCancel(t.Context())
				go func() { _ = g.Start(ctx) }()

				created := object(t, "{}")
				got := g.Review(ctx, Write{New: created, DryRun: test.dryRun})
				if got.Refusal != "" || len(got.Warnings) != 2 {
					t.Errorf("got %+v", got)
				}
				synctest.Wait()
				if test.replaced {
					g.Review(ctx, Write{New: object(t, `{"command": ["true"]}`), Old: created})
				}
				time.Sleep(scanTimeout)
				stop()
				synctest.Wait()
				if diff := cmp.Diff(test.want, *events); diff != "" || len(g.scans.queued) > 0 {
					t.Errorf("%d scans wait; %s", len(g.scans.queued), diff)
				}
			})
		})
	}
}

// faultyRegistry is away for the first call, and then panics.
type faultyRegistry struct{ calls atomic.Int32 }

func (r *faultyRegistry) Fetch(context.Context, image.Request) (*image.Image, error) {
	if r.calls.Add(1) == 1 {
		return nil, &net.OpError{Op: "dial", Err: net.ErrClosed}
	}
	panic("a bug")
}

func TestAPanicFailsOneScanOrOneReview(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		events := new(reasons)
		g := New(&promise.Checker{Images: new(faultyRegistry)}, events)
		go func() { _ = g.Start(t.Context()) }()

		g.Review(t.Context(), Write{New: object(t, "{}")})
		synctest.Wait()
		if diff := cmp.Diff(reasons{"ImageScanFailed"}, *events); diff != "" {
			t.Error(diff)
		}
		for range maxChecks + 1 {
			got := g.Review(t.Context(), Write{New: object(t, "{}")})
			if !strings.Contains(got.Refusal, panics.ErrPanic.Error()) {
				t.Errorf("got %+v", got)
			}
		}
		if got := g.Review(t.Context(), Write{New: object(t, "")}); got.Refusal != "" {
			t.Errorf("the next review got %+v", got)
		}
	})
}
