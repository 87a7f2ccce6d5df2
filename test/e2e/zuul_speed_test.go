//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kube"
)

// TestTimeToReconfigure takes samples for the benchmark, which reads its log. It judges no timing.
func TestTimeToReconfigure(t *testing.T) {
	samples, _ := strconv.Atoi(os.Getenv("BENCH_SAMPLES"))
	if samples == 0 {
		t.Skip("make bench runs this")
	}
	s := newSite(t, sfOperator, loadZuulImage(t), 2)
	s.deploy(t, v1alpha1.RequireLabel+": zuul", "")
	s.install(t, "job.runOnChange=true")
	s.pods(t)
	s.awaitJobs(t)

	for i := range samples {
		for way, start := range map[string]func(*testing.T, ...string) *process{"run": s.run, "trigger": s.trigger} {
			s.commit(fmt.Sprint(way, i))
			s.zuul.TakeCommands()
			began := time.Now()
			p := start(t)
			// This polls far more often than kube.Eventually.
			for len(s.zuul.TakeCommands()) == 0 {
				time.Sleep(time.Millisecond)
				if time.Since(began) > kube.Timeout {
					t.Fatalf("no command came:\n%s", p)
				}
			}
			t.Logf("%s reached the scheduler in %s", way, time.Since(began))
			p.want(t, 0)
			s.wantLoaded(t)
		}
	}
}
