package webhook

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/promise/image"
	"github.com/inlay-k8s/inlay/test/kratix"
)

func promiseJSON(container string) string {
	return `{"metadata": {"name": "cache"}, "spec": {"workflows": {"promise": {"configure": [{"spec": {"containers": [` + container + `]}}]}}}}`
}

func reviewPromise(t *testing.T, g *promiseGuard, members string) *admissionv1.AdmissionResponse {
	t.Helper()
	w := httptest.NewRecorder()
	handler("promises", decode, g.judge).ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/?timeout=10s", strings.NewReader(`{"request": {"uid": "1", `+members+`}}`)))
	var review admissionv1.AdmissionReview
	if err := json.Unmarshal(w.Body.Bytes(), &review); err != nil {
		t.Fatalf("%v: %s", err, w.Body)
	}
	return review.Response
}

func TestPromiseWritesThatMustPassDoSoWithoutMatchConditions(t *testing.T) {
	reader := promiseJSON(`{"command": ["cat", "` + kratix.StaticFile + `"]}`)
	with := func(metadata string) string { return strings.Replace(reader, `"name": "cache"`, metadata, 1) }
	malformed := promiseJSON(`{"command": "cat"}`)
	for _, test := range []struct {
		operation, object, old string
		want                   bool
	}{
		{"CREATE", reader, "null", false},
		{"CREATE", malformed, "null", false},
		{"UPDATE", reader, promiseJSON("{}"), false},
		{"UPDATE", reader, with(`"annotations": {"inlay.dev/allow-static-dependencies": "x"}`), false},
		{"UPDATE", with(`"finalizers": ["a"]`), reader, true},
		{"UPDATE", with(`"deletionTimestamp": "2026-01-01T00:00:00Z"`), promiseJSON("{}"), true},
		{"UPDATE", malformed, malformed, true},
		{"DELETE", "null", reader, true},
	} {
		g := newPromiseGuard(&promise.Checker{Mode: promise.Strict}, nil)
		if got := reviewPromise(t, g, fmt.Sprintf(`"operation": %q, "object": %s, "oldObject": %s`, test.operation, test.object, test.old)); got.Allowed != test.want {
			t.Errorf("%+v: got %+v", test, got)
		}
		g.scans.queue.ShutDown()
	}
}

// awayRegistry refuses connections some times, and then has an image that runs cmd.
type awayRegistry struct {
	failures atomic.Int32
	cmd      []string
}

func (r *awayRegistry) Fetch(context.Context, image.Request) (*image.Image, error) {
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
				registry, events := &awayRegistry{cmd: test.cmd}, new(reasons)
				registry.failures.Store(test.failures)
				g := newPromiseGuard(&promise.Checker{Images: registry}, events)
				ctx, stop := context.WithCancel(t.Context())
				go func() { _ = g.scans.Start(ctx) }()

				if got := reviewPromise(t, g, fmt.Sprintf(`"operation": "CREATE", "dryRun": %v, "object": %s`, test.dryRun, promiseJSON("{}"))); !got.Allowed || len(got.Warnings) != 2 {
					t.Errorf("got %+v", got)
				}
				if synctest.Wait(); test.replaced {
					reviewPromise(t, g, `"operation": "UPDATE", "oldObject": `+promiseJSON("{}")+`, "object": `+promiseJSON(`{"command": ["true"]}`))
				}
				time.Sleep(scanTimeout)
				stop()
				synctest.Wait()
				if diff := cmp.Diff(test.want, *events); diff != "" || len(g.scans.waiting) > 0 {
					t.Errorf("%d scans wait; %s", len(g.scans.waiting), diff)
				}
			})
		})
	}
}
