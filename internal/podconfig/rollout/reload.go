package rollout

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/reload"
)

// maxReloads is how many pods of a workload are asked at a time, once the first has stayed healthy.
const maxReloads = 50

// Reload is how a pod stands with its reload sidecar.
type Reload struct {
	// Possible is true if reloading its files would make the pod current.
	Possible bool
	// Request is the last that it was given. Waiting is true until that is answered, and Refusal says why it failed.
	Request string
	Waiting bool
	Refusal string
}

// RequestOf names the request that an update makes of each pod.
func RequestOf(u *v1alpha1.Update) string {
	return u.Started.UTC().Format(metav1.RFC3339Micro)
}

// canReload reports whether the pods that are due can get their change with no restart.
func (s *Step) canReload() bool {
	u := s.State.Update
	if unfinished(u) && u.Method != v1alpha1.UpdateReload {
		return false
	}
	restarts := slices.ContainsFunc(s.causes, func(c *Config) bool { return c.Policy.Restarts })
	return !restarts && len(s.Due) > 0 && !slices.ContainsFunc(s.Due, func(p *Pod) bool { return !p.Reload.Possible })
}

// splitReloaded is splitPods for a reload. A pod that was created in the middle counts as changed if it needs nothing.
func splitReloaded(w *Workload, u *v1alpha1.Update) (changed, remaining []*Pod) {
	request := RequestOf(u)
	for _, p := range w.Pods {
		switch {
		case p.Reload.Request == request:
			changed = append(changed, p)
		case needsReload(w, u, p):
			remaining = append(remaining, p)
		case p.Created.After(u.Started.Time):
			changed = append(changed, p)
		}
	}
	return changed, remaining
}

func needsReload(w *Workload, u *v1alpha1.Update, p *Pod) bool {
	otherVersion := slices.ContainsFunc(p.Causes, func(c Cause) bool {
		return c.Edit && c.Config.Policy.Rolls && c.Config.In(p.Versions) != c.Config.In(u.To.Versions)
	})
	switch {
	case p.Template != w.Template || p.Obstacle != "":
		return false
	case u.Rollback:
		return otherVersion || p.Reload.Waiting
	}
	return p.Reload.Possible && (otherVersion || p.due() && slices.Contains(u.Wanted, p.Wanted))
}

// judgeReload sets the phase of a reload, and the pods to ask now. Pods are asked one at a time,
// each after healthyFor, until one has stayed ready throughout. Then the rest are.
func (p *planner) judgeReload(s *Step) {
	w, u := s.Workload, s.State.Update
	waits := longestWaits(w.configsOf(u))
	changed, remaining := splitReloaded(w, u)
	waiting := filter(changed, func(pod *Pod) bool { return pod.Reload.Waiting })
	unready := filter(changed, (*Pod).unready)
	// A pod that was unhealthy before may never answer, nor become ready.
	settled := len(filter(waiting, (*Pod).ready)) == 0 && beyond(u.Unhealthy, unready) == nil
	stable := func(pod *Pod) bool { return !pod.Ready || p.reached(pod.Since.Add(waits.healthyFor)) }
	p.noteExchanges(u, changed)
	harmed, failure := p.harmedByReload(w, u, changed, waits)

	switch {
	case u.Rollback && settled && len(remaining) == 0:
		u.Phase = v1alpha1.UpdateSucceeded
	case u.Rollback:
		s.Reload = remaining[:min(len(remaining), maxReloads)]
	case harmed != nil && u.Phase != v1alpha1.UpdateFailed:
		s.failUpdate(harmed, failure)
	case u.Phase == v1alpha1.UpdateFailed:
		// The cause may have been elsewhere, as when a new password reaches the database late.
		if harmed == nil && len(changed) > 0 && len(unready) == 0 && len(filter(changed, stable)) == len(changed) {
			u.Phase, u.Failure = v1alpha1.UpdateProgressing, ""
			p.judgeReload(s)
		}
	case u.Phase == v1alpha1.UpdateSucceeded:
	case len(remaining) > 0 && (u.Proven || len(changed) == 0):
		p.askNext(s, remaining, len(filter(waiting, (*Pod).ready)))
	case !settled:
		u.Phase = v1alpha1.UpdateProgressing
	default:
		u.Phase = v1alpha1.UpdateVerifying
		if p.reached(u.Since.Add(waits.healthyFor)) && len(filter(changed, stable)) == len(changed) {
			p.endVerifying(s, changed, remaining)
		}
	}
}

// noteExchanges notes the time when a pod has been asked, or has answered. The pods themselves keep no such time,
// since those with equal records are observed as one.
func (p *planner) noteExchanges(u *v1alpha1.Update, changed []*Pod) {
	asked := filter(changed, func(pod *Pod) bool { return pod.Reload.Request == RequestOf(u) })
	answered := filter(asked, func(pod *Pod) bool { return !pod.Reload.Waiting })
	exchanges := int32(len(asked) + len(answered))
	if exchanges != u.Exchanges || u.Since.IsZero() {
		u.Exchanges, u.Since = exchanges, metav1.NewMicroTime(p.now)
	}
}

func (p *planner) endVerifying(s *Step, changed, remaining []*Pod) {
	u := s.State.Update
	if len(remaining) == 0 {
		u.Phase = v1alpha1.UpdateSucceeded
		u.Conclusive = u.Conclusive && slices.ContainsFunc(changed, (*Pod).ready)
		s.forgetWanted()
		return
	}
	// A program that the reload has made restart proves nothing: all the others would restart at once.
	u.Proven = slices.ContainsFunc(changed, func(pod *Pod) bool {
		return pod.Reload.Request == RequestOf(u) && pod.Ready && pod.Since.Before(u.Started.Truncate(time.Second))
	})
	p.askNext(s, remaining, 0)
}

// askNext picks the pods to ask, given how many healthy ones have yet to answer.
func (p *planner) askNext(s *Step, remaining []*Pod, waiting int) {
	u := s.State.Update
	ready := filter(remaining, (*Pod).ready)
	if u.Proven || len(ready) == 0 {
		s.Reload = remaining[:min(len(remaining), max(maxReloads-waiting, 0))]
	} else {
		s.Reload = ready[:1]
	}
	u.Phase = v1alpha1.UpdateProgressing
}

// harmedByReload returns a pod that makes the update fail, and a description of that, or nil.
func (p *planner) harmedByReload(w *Workload, u *v1alpha1.Update, changed []*Pod, waits waits) (*Pod, string) {
	timeout := waits.timeout
	for _, pod := range changed {
		var what string
		switch {
		case pod.Reload.Refusal != "":
			what = "refused the file: " + pod.Reload.Refusal
		case pod.Reload.Waiting && pod.Ready && p.reached(u.Since.Add(timeout)):
			what = fmt.Sprintf("did not reload within %v", timeout)
		default:
			continue
		}
		blamed := *pod
		blamed.Container = reload.Container
		const message = "pod %[1]s of %[2]s %[3]s; see `kubectl logs -n %[4]s %[1]s -c %[5]s`"
		return &blamed, fmt.Sprintf(message, pod.Name, w, what, w.Namespace, reload.Container)
	}
	harmed := beyond(u.Unhealthy, filter(changed, func(pod *Pod) bool { return p.failing(pod, timeout) }))
	if harmed != nil {
		return harmed, describeFailure(w, harmed, timeout)
	}
	if !active(u) || !p.reached(latest(u.Since.Time, lastCreated(u, changed)).Add(timeout+waits.healthyFor)) {
		return nil, ""
	}
	unstable := func(pod *Pod) bool { return !pod.Ready || !p.reached(pod.Since.Add(waits.healthyFor)) }
	flapping := beyond(u.Unhealthy, filter(changed, unstable))
	if flapping == nil {
		return nil, ""
	}
	return flapping, describeFlapping(w, flapping, waits.healthyFor)
}

func describeReload(w *Workload, u *v1alpha1.Update) string {
	changed, remaining := splitReloaded(w, u)
	if u.Phase == v1alpha1.UpdateVerifying {
		return fmt.Sprintf("its reloaded pods must stay ready for %v", longestWaits(w.configsOf(u)).healthyFor)
	}
	done := filter(changed, func(pod *Pod) bool { return !pod.Reload.Waiting })
	return fmt.Sprintf("pods reloaded: %d of %d", len(done), len(changed)+len(remaining))
}
