package rollout

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
)

func TestPlan(t *testing.T) {
	four := slices.Repeat([]Workload{deployment(1)}, 4)
	edit := func(content string, d time.Duration) func(*cluster) {
		return func(c *cluster) {
			c.edit(content)
			c.run(d)
		}
	}
	rotate := func(secret string, d time.Duration) func(*cluster) {
		return func(c *cluster) {
			c.secret = secret
			c.run(d)
		}
	}
	type events []func(*cluster)
	for name, test := range map[string]struct {
		workloads []Workload
		events    events
		want      string
	}{
		"nothing begins in the quiet period": {
			four, events{edit("new", 5*time.Second)},
			"RollingOut; running 4 good/one; created none",
		},
		"edits in quick succession share one rollout": {
			four, events{edit("a", 3*time.Second), edit("b", 3*time.Second), edit("c", time.Hour)},
			"Applied; running 4 c/one; created 4 c/one",
		},
		"an edit that is taken back in time restarts nothing": {
			four, events{edit("new", 2*time.Second), edit("good", time.Hour)},
			"Applied; running 4 good/one; created none",
		},
		"the rest wait while the first proves healthy": {
			four, events{edit("new", 35*time.Second)},
			"RollingOut; running 3 good/one, 1 new/one; created 1 new/one",
		},
		"a crash is taken back, and no old pod restarts": {
			four, events{edit("crash", 25*time.Second)},
			"RolledBack; running 4 good/one; created 1 crash/one",
		},
		"a pod that is never ready gets until the timeout": {
			four, events{edit("hang", 10*time.Minute)},
			"RollingOut; running 4 good/one, 1 hang/one; created 1 hang/one",
		},
		"and no longer": {
			four, events{edit("hang", 11*time.Minute)},
			"RolledBack; running 4 good/one; created 1 hang/one",
		},
		"nor does one that is ready only now and then": {
			four, events{edit("flap", 0), func(c *cluster) { c.watch(12 * time.Minute) }},
			"RolledBack; running 4 good/one; created 1 flap/one, 1 good/one",
		},
		"a workload whose own rollout flaps is not waited for for ever": {
			[]Workload{deployment(5)}, events{func(c *cluster) {
				c.secret = "flap"
				c.workloads[0].setToken("upgrade")
				c.watch(time.Minute)
				c.secret = "two"
				c.watch(25 * time.Minute)
			}},
			"Applied; running 5 good/two; created 2 good/flap, 5 good/two",
		},
		"a fix does not wait for the timeout": {
			four, events{edit("hang", 10*time.Second), edit("new", 3*time.Minute)},
			"Applied; running 4 new/one; created 1 hang/one, 4 new/one",
		},
		"an edit that is taken back during its trial goes back at once": {
			four, events{edit("hang", 10*time.Second), edit("good", 5*time.Second)},
			"Applied; running 4 good/one; created 1 hang/one",
		},
		"an untried version before a failed one is no fallback": {
			four, events{edit("crash a", time.Second), edit("crash b", time.Hour), func(c *cluster) {
				c.workloads = append(c.workloads, &modelWorkload{Workload: deployment(1)})
				c.run(time.Minute)
			}},
			"RolledBack; running 5 good/one; created 1 crash b/one, 1 good/one",
		},
		"a drain during a trial brings the old pods back": {
			[]Workload{deployment(3)}, events{edit("hang", 10*time.Second), func(c *cluster) {
				c.drain(c.workloads[0])
				c.run(time.Hour)
			}},
			"RolledBack; running 3 good/one; created 3 good/one, 2 hang/one",
		},
		"a StatefulSet's broken pod is evicted": {
			[]Workload{statefulSetOf(3)}, events{edit("crash", time.Minute)},
			"RolledBack; running 3 good/one; created 1 crash/one, 1 good/one",
		},
		"the workload that risks least goes first": {
			[]Workload{recreate(), statefulSetOf(2), daemonSet(2), deployment(2)}, events{edit("crash", time.Hour)},
			"RolledBack; running 7 good/one; created 1 crash/one",
		},
		"unless first says otherwise": {
			[]Workload{deployment(1), {Kind: "Deployment", Replicas: 3, FirstFor: make([]*Config, 1)}},
			events{edit("new", 35*time.Second)},
			"RollingOut; running 1 good/one, 3 new/one; created 3 new/one",
		},
		"Halt leaves the harm where it is": {
			four, events{func(c *cluster) { c.config.Policy.RollBack = false }, edit("crash", time.Hour)},
			"Halted; running 1 crash/one, 4 good/one; created 1 crash/one",
		},
		"a harmful Secret halts": {
			four, events{rotate("crash", time.Hour)},
			"Halted; running 1 good/crash, 4 good/one; created 1 good/crash",
		},
		"even if the config is written again": {
			four, events{rotate("crash", time.Hour), func(c *cluster) { c.attempt++ }, rotate("crash", time.Hour)},
			"Halted; running 1 good/crash, 4 good/one; created 1 good/crash",
		},
		"and its fix goes on": {
			four, events{rotate("crash", time.Hour), rotate("two", time.Hour)},
			"Applied; running 4 good/two; created 1 good/crash, 4 good/two",
		},
		"a Secret is never rolled back": {
			four, events{edit("crash", time.Minute), rotate("two", time.Hour)},
			"RolledBack; running 4 good/two; created 1 crash/one, 4 good/two",
		},
		"a Secret that came with a failed edit is tried on the workload that risks least": {
			[]Workload{deployment(2), recreate()}, events{rotate("crash", 0), edit("new", time.Hour)},
			"RolledBack; running 1 good/crash, 3 good/one; created 1 good/crash, 1 new/crash",
		},
		"and on no other, if a drain has brought it to that one's old pods": {
			four, events{rotate("crash", 0), edit("new", 10*time.Second), func(c *cluster) {
				c.drain(c.workloads[0])
				c.run(time.Hour)
			}},
			"RolledBack; running 1 good/crash, 3 good/one, 1 new/crash; created 1 good/crash, 2 new/crash",
		},
		"a pod that keeps restarting holds the others back until it has failed": {
			[]Workload{recreate(), recreate()},
			events{edit("flap restart", 0), func(c *cluster) { c.watch(20 * time.Minute) }},
			"RolledBack; running 2 good/one; created 1 flap restart/one, 1 good/one",
		},
		"a workload that is broken for good fails one edit, and not the next": {
			[]Workload{recreate(), recreate()},
			events{func(c *cluster) { c.workloads[0].broken = true }, edit("a", time.Hour), edit("b", time.Hour)},
			"PodsUnhealthy; running 2 b/one; created 1 a/one, 2 b/one, 1 good/one",
		},
		"only the pod that lacks a change is evicted": {
			[]Workload{daemonSet(12)}, events{func(c *cluster) {
				c.workloads[0].pods[3].secret = "older"
				c.run(time.Hour)
			}},
			"Applied; running 12 good/one; created 1 good/one",
		},
		"a pause starts nothing": {
			four, events{func(c *cluster) { c.config.Policy.Paused = true }, edit("new", time.Hour)},
			"Paused; running 4 good/one; created none",
		},
		"None starts nothing": {
			four, events{func(c *cluster) { c.config.Policy.Rolls = false }, edit("new", time.Hour)},
			"NotRestarted; running 4 good/one; created none",
		},
		"kubectl rollout undo is not fought": {
			[]Workload{deployment(1)}, events{edit("new", time.Hour), func(c *cluster) {
				c.workloads[0].setToken("")
				c.run(time.Hour)
			}},
			"PodsBehind; running 1 good/one; created 1 good/one, 1 new/one",
		},
		"a workload that the cluster keeps Inlay from holds back no other": {
			four, events{func(c *cluster) { c.workloads[0].Denied = "no" }, edit("new", time.Hour)},
			"PodsBehind; running 1 good/one, 3 new/one; created 3 new/one",
		},
	} {
		c := newCluster(test.workloads...)
		for _, event := range test.events {
			event(c)
		}
		if got := c.summary(); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s\n%s", name, got, test.want, c.progress().Message)
		}
	}
}

func TestHarmfulSecretThatComesWithAnEditHarmsOneWorkload(t *testing.T) {
	kinds := []Workload{deployment(1), deployment(3), statefulSetOf(1), statefulSetOf(3), daemonSet(3), recreate()}
	for _, w := range kinds {
		for _, harm := range []string{"crash", "blink", "hang", "flap", "flap restart"} {
			c := newCluster(w, w, w)
			c.config.Policy.Timeout = 90 * time.Second
			hasHarm := func(w *modelWorkload) bool {
				return slices.ContainsFunc(w.pods, func(p *modelPod) bool { return p.has(harm) })
			}
			mostHarmed := 0
			rotate := func(secret string) {
				c.secret = secret
				for range 600 {
					c.tick(false)
					mostHarmed = max(mostHarmed, len(filter(c.workloads, hasHarm)))
				}
			}
			c.edit("new")
			rotate(harm)
			message := c.progress().Message
			rotate(harm + " again")
			if mostHarmed != 1 || !strings.Contains(message, "Look for a Secret") || strings.Contains(message, "Going back") {
				t.Errorf("%s of %d, %s: %s: %s", w.Kind, w.Replicas, harm, c.summary(), message)
			}

			rotate("two")
			want := fmt.Sprintf("RolledBack; running %d good/two;", 3*w.Replicas)
			if got := c.summary(); !strings.HasPrefix(got, want) {
				t.Errorf("%s of %d, %s: the fix ends as %s", w.Kind, w.Replicas, harm, got)
			}
		}
	}
}

func TestNoMoreThanMaxConcurrentRoll(t *testing.T) {
	for amount, want := range map[intstr.IntOrString]int{
		intstr.FromString("25%"): 13, intstr.FromString("1%"): 1, intstr.FromInt32(7): 7,
	} {
		c := newCluster(slices.Repeat([]Workload{deployment(2)}, 50)...)
		c.config.Policy.MaxConcurrent = amount
		c.secret = "two"
		most := 0
		for range 600 {
			c.tick(false)
			most = max(most, len(filter(c.workloads, func(w *modelWorkload) bool { return len(w.pods) > w.Replicas })))
		}
		if got := c.summary(); most != want || !strings.HasPrefix(got, "Applied; running 100 good/two") {
			t.Errorf("%s: %d rolled at once, want %d; %s", &amount, most, want, got)
		}
	}
}

func TestEveryWorkloadGetsATurnUnderASecretThatNeverRests(t *testing.T) {
	for _, every := range []time.Duration{2 * time.Second, 6 * time.Second} {
		c := newCluster(slices.Repeat([]Workload{deployment(1)}, 5)...)
		for c.now.Before(start.Add(10 * time.Minute)) {
			c.secret = c.now.String()
			c.run(every)
		}
		for _, w := range c.workloads {
			if age := c.now.Sub(w.pods[0].created); age > 4*time.Minute {
				t.Errorf("with a change every %v, %s has not been rolled for %v", every, w.Name, age)
			}
		}
	}
}

func TestBusyControllerThatNeverSeesAQuietPeriodStillBegins(t *testing.T) {
	c := newCluster(deployment(1))
	for range 6 {
		c.secret = c.now.String()
		c.now = c.now.Add(quietPeriod)
		c.tick(false)
	}
	if c.workloads[0].State.Update == nil {
		t.Errorf("nothing has begun %v after the first change", maxDelay)
	}
}

func TestChecksComeFirst(t *testing.T) {
	for name, test := range map[string]struct {
		exitCode *int32
		want     string
	}{
		"passed":  {new(int32(0)), "Applied; running 1 new/one; created 1 new/one"},
		"failed":  {new(int32(1)), "CheckFailed; running 1 good/one; created none"},
		"hanging": {nil, "CheckFailed; running 1 good/one; created none"},
	} {
		c := newCluster(deployment(1))
		check := &Check{Causes: []Cause{{Config: c.config, Edit: true}}, Started: c.now}
		c.workloads[0].Checks = []*Check{check}
		c.edit("new")
		c.run(time.Minute)
		if len(c.created) > 0 {
			t.Errorf("%s: a pod was created before the check had ended", name)
		}
		check.ExitCode = test.exitCode
		c.run(time.Hour)
		if got := c.summary(); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestCheckThatCannotStartForABrokenWorkloadDecidesNothing(t *testing.T) {
	c := newCluster(deployment(1), deployment(0))
	c.workloads[1].Checks = []*Check{{Causes: []Cause{{Config: c.config, Edit: true}}, Started: c.now, Detail: "no image"}}
	c.edit("new")
	c.run(time.Hour)
	if got, want := c.summary(), "Applied; running 1 new/one; created 1 new/one"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// A command reads the versions and the workloads' states one after the other.
func TestFailedUpdateFailsItsVersionEvenIfThatWasReadTooEarly(t *testing.T) {
	c := newCluster(deployment(1))
	c.edit("crash")
	for !c.progress().Failed() {
		c.tick(false)
	}
	c.config.Latest().Outcome = nil
	c.tick(false)
	if got := c.progress().Reason; got != "RolledBack" {
		t.Errorf("got %s", got)
	}
}
