package rollout

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

var seeds = flag.Uint64("seeds", 20, "how many histories to simulate")

// TestSimulation makes good and harmful edits, rotates the Secret, drains nodes and kills the leader, all at random.
func TestSimulation(t *testing.T) {
	for seed := range *seeds {
		var history []string
		if err := simulate(rand.New(rand.NewPCG(seed, 0)), &history); err != nil {
			t.Fatalf("seed %d: %v, after\n%s", seed, err, strings.Join(history[max(len(history)-15, 0):], "\n"))
		}
	}
}

func simulate(random *rand.Rand, history *[]string) error {
	var workloads []Workload
	for range 1 + random.IntN(6) {
		size := 1 + random.IntN(3)
		kinds := []Workload{deployment(size), statefulSetOf(size), daemonSet(size), recreate()}
		workloads = append(workloads, kinds[random.IntN(len(kinds))])
	}
	c := newCluster(workloads...)
	c.config.Policy.Timeout = 90 * time.Second

	for second := range 600 {
		switch random.IntN(120) {
		case 0, 1:
			c.edit(fmt.Sprint([]string{"fine", "crash", "hang"}[random.IntN(3)], second))
		case 2:
			c.secret = fmt.Sprint("secret", second)
		case 3, 4:
			c.drain(c.workloads[random.IntN(len(c.workloads))])
		}
		c.tick(random.IntN(30) == 0)
		if state := c.String(); len(*history) == 0 || !strings.HasSuffix((*history)[len(*history)-1], state) {
			*history = append(*history, fmt.Sprint(second, ": ", state))
		}
		if err := c.checkAlways(); err != nil {
			return fmt.Errorf("at second %d: %w; %s", second, err, c.summary())
		}
	}
	c.run(20 * time.Minute)
	return c.checkAtRest()
}

func (c *cluster) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s/%s is %s", c.config.Latest().Hash, c.secret, c.progress().Reason)
	for i, w := range c.workloads {
		fmt.Fprintf(&text, "; %s %s (%s)", w, c.decision.Steps[i].Status, count(w.pods))
		if u := w.State.Update; unfinished(u) {
			fmt.Fprintf(&text, " %s %s conclusive=%t %v", u.Method, u.Phase, u.Conclusive, u.Unhealthy)
		}
	}
	return text.String()
}

func harmful(p *modelPod) bool { return p.has("crash") || p.has("hang") }

func (c *cluster) checkAlways() error {
	harmed := filter(c.workloads, func(w *modelWorkload) bool {
		return slices.ContainsFunc(w.pods, func(p *modelPod) bool { return harmful(p) && p.token == w.Token })
	})
	if len(harmed) > 1 {
		return fmt.Errorf("%s and %s both have a harmful version", harmed[0], harmed[1])
	}
	if c.progress().Reason != v1alpha1.ReasonApplied {
		return nil
	}
	for _, w := range c.workloads {
		for _, p := range w.pods {
			if p.version != c.config.Latest().Hash || p.secret != c.secret || harmful(p) {
				return fmt.Errorf("the config is Applied while a pod of %s has %s/%s", w, p.version, p.secret)
			}
		}
	}
	return nil
}

func (c *cluster) checkAtRest() error {
	latest := &modelPod{version: c.config.Latest().Hash}
	want := v1alpha1.ReasonApplied
	if harmful(latest) {
		want = v1alpha1.ReasonRolledBack
	}
	if got := c.progress(); got.Reason != want || harmful(&modelPod{version: c.config.In(c.newest())}) {
		return fmt.Errorf("with %s written and %v the newest, it ends as %+v; %s",
			latest.version, c.newest(), got, c.summary())
	}
	for _, w := range c.workloads {
		working := filter(w.pods, func(p *modelPod) bool { return !harmful(p) && p.secret == c.secret })
		if len(working) != w.Replicas || len(w.pods) != w.Replicas {
			return fmt.Errorf("%s ends with %s; %s", w, count(w.pods), c.progress().Message)
		}
	}
	return nil
}

// TestReloadSimulation makes good and harmful changes of the config and of the Secret, at random.
func TestReloadSimulation(t *testing.T) {
	for seed := range *seeds {
		random := rand.New(rand.NewPCG(seed, 0))
		m := newReloadModel(2+random.IntN(4), rhythms[random.IntN(len(rhythms))])
		for i := range 20 {
			change := fmt.Sprint([]string{"fine", "crash"}[random.IntN(2)], i)
			switch random.IntN(3) {
			case 0:
				m.edit(change, 0)
			case 1:
				m.rotate(change, 0)
			case 2:
				m.rotate(change, 0)
				m.edit(fmt.Sprint("fine", i), 0)
			}
			for range random.IntN(300) {
				m.run(time.Second)
				if m.harmed() > 1 {
					t.Fatalf("seed %d: %d pods are harmed, after %q", seed, m.harmed(), m.asks)
				}
			}
		}

		m.rotate("last", 10*time.Minute)
		m.edit("last", 10*time.Minute)
		if got := m.decision.Progress[m.config]; got.Reason != v1alpha1.ReasonApplied || m.harmed() > 0 {
			t.Fatalf("seed %d: it ends as %+v, after %q", seed, got, m.asks)
		}
	}
}
