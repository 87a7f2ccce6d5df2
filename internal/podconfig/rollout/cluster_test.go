package rollout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
)

// cluster is a model of a namespace with one config, "app", and one Secret. It has Kubernetes' three controllers,
// the webhook's choice of versions, and a controller that takes Plan's steps.
//
// A version's hash is its content. A pod crash-loops if that or its Secret holds "crash", and is never
// ready if one holds "hang". With "flap" it is ready every other 20 s, and with "restart" too it restarts then.
// With "blink" it crash-loops and has no probe, so that it is ready for a moment at each start.
type cluster struct {
	now    time.Time
	config *Config
	secret string
	// attempt stands for an edit that changes no content.
	attempt   int
	workloads []*modelWorkload
	// created are all the pods that there have been.
	created []*modelPod
	// decision is the last one.
	decision *Decision
}

type modelWorkload struct {
	Workload
	pods []*modelPod
	// broken is true if its new pods crash whatever their config.
	broken bool
}

type modelPod struct {
	id                           int
	slot, token, version, secret string
	created                      time.Time
	broken                       bool
}

const startup = 2 * time.Second

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// newCluster returns workloads that have run version "good" for a while.
func newCluster(workloads ...Workload) *cluster {
	c := &cluster{now: start, secret: "one"}
	c.config = &Config{Key: podconfig.KeyOf("app"), Policy: PolicyOf(new(v1alpha1.PodConfigSpec))}
	c.edit("good")
	for i, w := range workloads {
		w.Name = fmt.Sprint("w", i)
		w.Generation, w.Templates = 1, []string{"t"}
		c.workloads = append(c.workloads, &modelWorkload{Workload: w})
	}
	c.run(2 * time.Minute)
	c.created = nil
	return c
}

func deployment(replicas int) Workload { return Workload{Kind: "Deployment", Replicas: replicas} }

func recreate() Workload { return Workload{Kind: "Deployment", Replicas: 1, Recreate: true} }

func statefulSetOf(replicas int) Workload {
	return Workload{Kind: statefulSet, Replicas: replicas, MaxUnavailable: 1}
}

func daemonSet(nodes int) Workload {
	return Workload{Kind: "DaemonSet", Replicas: nodes, MaxUnavailable: 1}
}

func (c *cluster) edit(content string) {
	number := int64(len(c.config.Versions) + 1)
	c.config.Versions = append(c.config.Versions, Version{Number: number, Hash: content, Created: c.now})
}

func (c *cluster) newest() v1alpha1.Versions {
	versions := v1alpha1.Versions{}
	c.config.set(versions, c.config.newest())
	return versions
}

// run lets time pass. Once the pods have settled it skips to when the last decision asked to be woken.
func (c *cluster) run(d time.Duration) {
	end, busy := c.now.Add(d), c.now
	for c.now.Before(end) {
		pods := podCount
		c.tick(false)
		if podCount != pods || slices.ContainsFunc(c.decision.Steps, func(s *Step) bool { return s.Starts || s.Fails }) {
			busy = c.now
		}
		wake := cmp.Or(c.decision.Wake, end)
		if wake.After(end) {
			wake = end
		}
		if c.now.Sub(busy) > 15*time.Second && wake.Sub(c.now) > time.Second {
			c.now, busy = wake.Add(-time.Second), wake
		}
	}
}

// watch lets time pass and skips none, as it must for pods that flap.
func (c *cluster) watch(d time.Duration) {
	for range d / time.Second {
		c.tick(false)
	}
}

// tick is one second. If killed, the controller dies between storing its decision and acting on it.
func (c *cluster) tick(killed bool) {
	c.now = c.now.Add(time.Second)
	observed := make([]*Workload, len(c.workloads))
	for i, w := range c.workloads {
		c.replacePods(w)
		observed[i] = c.observe(w)
	}
	c.decision = Plan(c.now, []*Config{c.config}, observed)
	c.config.Pending = c.decision.Pending[c.config]
	for _, o := range c.decision.Outcomes {
		c.config.Versions[o.Number-1].Outcome = &o.VersionOutcome
	}
	for i, step := range c.decision.Steps {
		c.workloads[i].State = step.State
		if !killed {
			c.take(c.workloads[i], step)
		}
	}
	if killed {
		c.config.Pending = Pending{}
	}
}

func (c *cluster) take(w *modelWorkload, step *Step) {
	if step.Patch {
		w.setToken(step.State.Update.To.Token)
		w.State.Update.Generation = w.Generation
	}
	for _, evicted := range slices.Concat(step.Evict, step.Delete) {
		w.delete(func(p *modelPod) bool { return p.uid() == evicted.UID })
	}
}

func (w *modelWorkload) setToken(token string) {
	w.Token = token
	w.Generation++
	if !slices.Contains(w.Templates, "t"+token) {
		w.Templates = append(w.Templates, "t"+token)
	}
}

func (w *modelWorkload) delete(which func(*modelPod) bool) { w.pods = slices.DeleteFunc(w.pods, which) }

func (p *modelPod) uid() types.UID { return types.UID(fmt.Sprint(p.id)) }

func (p *modelPod) has(text string) bool { return strings.Contains(p.version+p.secret, text) }

func (p *modelPod) health(now time.Time) Health {
	switch age := now.Sub(p.created); {
	case p.has("blink"):
		const backOff = 15 * time.Second
		ready := age%backOff == startup
		return Health{Ready: ready, Since: now, Restarted: age > backOff, CrashLoop: !ready && age > 2*backOff}
	case p.has("crash") || p.broken:
		return Health{Since: p.created, Restarted: age > startup, CrashLoop: age > 12*time.Second}
	case p.has("flap"):
		const period = 20 * time.Second
		return Health{Ready: age/period%2 == 1, Since: p.created.Add(age.Truncate(period)), Restarted: p.has("restart")}
	case p.has("hang") && age > startup:
		return Health{Since: p.created.Add(startup)} // The kubelet's first report comes a little late.
	case p.has("hang") || age < startup:
		return Health{Since: p.created}
	}
	return Health{Ready: true, Since: p.created.Add(startup)}
}

var podCount int

func (c *cluster) create(w *modelWorkload, slot, token string) {
	versions, pinned := Pins(&w.State, "t"+token, token)
	if !pinned || !c.config.Policy.Rolls {
		versions = c.newest()
	}
	podCount++
	pod := &modelPod{podCount, slot, token, c.config.In(versions), c.secret, c.now, w.broken}
	w.pods, c.created = append(w.pods, pod), append(c.created, pod)
}

// replacePods does as the workload's own controller would.
func (c *cluster) replacePods(w *modelWorkload) {
	ready := func(p *modelPod) bool { return p.health(c.now).Ready }
	old := func(p *modelPod) bool { return p.token != w.Token }
	switch {
	case w.Recreate:
		w.delete(old)
	case w.Kind == "Deployment":
		c.surge(w, ready, old)
		return
	case w.Kind == "DaemonSet":
		w.delete(func(p *modelPod) bool { return old(p) && !ready(p) })
	}
	if i := slices.IndexFunc(w.pods, old); i >= 0 && len(filter(w.pods, ready)) == w.Replicas {
		w.pods = slices.Delete(w.pods, i, i+1)
	}
	for i := range w.Replicas {
		slot := fmt.Sprint("slot", i)
		if w.Recreate {
			slot = ""
		}
		if !slices.ContainsFunc(w.pods, func(p *modelPod) bool { return p.slot == slot }) {
			c.create(w, slot, w.Token)
		}
	}
}

// surge is a rolling update with maxSurge 1 and maxUnavailable 0.
func (c *cluster) surge(w *modelWorkload, ready, old func(*modelPod) bool) {
	starting := filter(w.pods, func(p *modelPod) bool { return !old(p) && !ready(p) })
	if len(w.pods)-len(starting) > w.Replicas {
		i := slices.IndexFunc(w.pods, func(p *modelPod) bool { return old(p) && !ready(p) })
		if i < 0 && len(filter(w.pods, ready)) > w.Replicas {
			i = slices.IndexFunc(w.pods, old)
		}
		if i >= 0 {
			w.pods = slices.Delete(w.pods, i, i+1)
		}
	}
	for len(w.pods) < w.Replicas || len(w.pods) == w.Replicas && slices.ContainsFunc(w.pods, old) {
		c.create(w, "", w.Token)
	}
}

// drain deletes a workload's pods. A ReplicaSet replaces each with one of the same template.
func (c *cluster) drain(w *modelWorkload) {
	pods := w.pods
	w.pods = nil
	for _, p := range pods {
		c.create(w, p.slot, p.token)
	}
}

func (c *cluster) observe(w *modelWorkload) *Workload {
	observed := w.Workload
	observed.Configs, observed.Newest, observed.Template = []*Config{c.config}, c.newest(), "t"+w.Token
	observed.FirstFor = slices.Repeat([]*Config{c.config}, len(w.FirstFor))
	wanted := c.config.In(observed.Newest)
	for _, p := range w.pods {
		pod := &Pod{
			Name: string(p.uid()), UID: p.uid(), Slot: p.slot, Template: "t" + p.token, Created: p.created,
			Health: p.health(c.now), Versions: v1alpha1.Versions{"app": p.version},
			Wanted: fmt.Sprint(wanted, c.secret, c.attempt),
		}
		if p.version != wanted || p.secret != c.secret {
			pod.Causes = []Cause{{Config: c.config, Edit: p.version != wanted, Had: p.version}}
		}
		observed.Pods = append(observed.Pods, pod)
	}
	return &observed
}

func (c *cluster) progress() Progress { return c.decision.Progress[c.config] }

// summary gives the config's reason, what the running pods have, and what the pods created so far had.
func (c *cluster) summary() string {
	var running []*modelPod
	for _, w := range c.workloads {
		running = append(running, w.pods...)
	}
	return fmt.Sprintf("%s; running %s; created %s", c.progress().Reason, count(running), count(c.created))
}

func count(pods []*modelPod) string {
	counts := map[string]int{}
	for _, p := range pods {
		counts[p.version+"/"+p.secret]++
	}
	var parts []string
	for _, content := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[content], content))
	}
	if len(parts) == 0 {
		return "none"
	}
	return strings.Join(parts, ", ")
}
