package rollout

import (
	"cmp"
	"fmt"
	"maps"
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

// deliveryTime is how long a sidecar may take to put a file in place.
const deliveryTime = 5 * time.Second

// After returns a pod's health since a request, which may be empty. A pod that was down when it was asked
// counts as starting: its program has yet to run on the new file.
func (h Health) After(request string) Health {
	asked, err := time.Parse(metav1.RFC3339Micro, request)
	if err != nil || h.Ready {
		return h
	}
	h.Since = latest(h.Since, asked)
	h.CrashLoop = h.CrashLoop && h.LastRun.After(asked.Add(deliveryTime))
	return h
}

// baseline returns the time from which a pod must have been ready to count as healthy before an update.
func baseline(w *Workload, u *v1alpha1.Update) time.Time {
	return u.Started.Add(-longestWaits(w.configsOf(u)).healthyFor)
}

// downAfterReload reports whether an earlier reload may be why the pod has not been ready from a time on.
func (p *Pod) downAfterReload(t time.Time) bool { return p.Reload.Request != "" && !p.readySince(t) }

// canReload reports whether the pods that are due can get their change with no restart.
func (s *Step) canReload() bool {
	u := s.State.Update
	if unfinished(u) && u.Method != v1alpha1.UpdateReload {
		return false
	}
	restarts := slices.ContainsFunc(s.causes, func(c *Config) bool { return c.Policy.Restarts })
	return !restarts && len(s.Due) > 0 && !slices.ContainsFunc(s.Due, func(p *Pod) bool { return !p.Reload.Possible })
}

// splitReloaded is splitPods for a reload. A pod that needs nothing counts as changed if it was created
// in the middle, or is down after an earlier reload gave it the same files.
func splitReloaded(w *Workload, u *v1alpha1.Update) (changed, remaining []*Pod) {
	request, before := RequestOf(u), baseline(w, u)
	for _, p := range w.Pods {
		switch {
		case p.Reload.Request == request:
			changed = append(changed, p)
		case needsReload(w, u, p):
			remaining = append(remaining, p)
		case !p.due() && (p.Created.After(u.Started.Time) || p.downAfterReload(before)):
			changed = append(changed, p)
		}
	}
	return changed, remaining
}

// needsReload reports whether an update must still ask a pod. It asks none whose inputs have changed since it began,
// because nothing has checked or tried those.
func needsReload(w *Workload, u *v1alpha1.Update, p *Pod) bool {
	switch {
	case p.Template != w.Template || p.Obstacle != "":
		return false
	case u.Rollback:
		return p.Reload.Waiting || slices.ContainsFunc(p.Causes, func(c Cause) bool { return undoes(u, c) })
	}
	return p.Reload.Possible && p.due() && slices.Contains(u.Wanted, p.Wanted)
}

// undoes reports whether a rollback takes away the version that a pod has.
func undoes(rollback *v1alpha1.Update, c Cause) bool {
	moves := c.Edit && c.Config.Policy.Rolls && c.Had != c.Config.In(rollback.To.Versions)
	return moves && (c.Had == c.Config.In(rollback.From.Versions) || c.Halted())
}

// inputTakenBack reports whether a reload failed on a base or a Secret that has since been changed back.
// Its pod never confirmed the file, so it looks current, but it may still have that file.
func (s *Step) inputTakenBack() bool {
	u := s.State.Update
	if u.Phase != v1alpha1.UpdateFailed || u.Rollback || !maps.Equal(u.From.Versions, u.To.Versions) {
		return false
	}
	return slices.ContainsFunc(s.Workload.Pods, func(p *Pod) bool {
		unconfirmed := p.Reload.Request == RequestOf(u) && (p.Reload.Waiting || p.Reload.Refusal != "")
		return unconfirmed && len(p.Causes) == 0
	})
}

// excused counts the changed pods that may be unhealthy: those that were before, less any that have not been asked.
func excused(w *Workload, u *v1alpha1.Update, changed []*Pod) map[string]int32 {
	counts, before := maps.Clone(u.Unhealthy), baseline(w, u)
	for _, pod := range w.Pods {
		down := !pod.Ready || pod.Restarted && !pod.readySince(before)
		wasDown := down && pod.Created.Before(u.Started.Time)
		if wasDown && counts[pod.Slot] > 0 && !slices.Contains(changed, pod) {
			counts[pod.Slot]--
		}
	}
	return counts
}

// judgeReload sets the phase of a reload, and the pods to ask now. Pods are asked one at a time,
// each after healthyFor, until one has stayed ready throughout. Then the rest are.
func (p *planner) judgeReload(s *Step) {
	w, u := s.Workload, s.State.Update
	waits := longestWaits(w.configsOf(u))
	changed, remaining := splitReloaded(w, u)
	waiting := filter(changed, func(pod *Pod) bool { return pod.Reload.Waiting })
	allowed := excused(w, u, changed)
	// A pod that was unhealthy before may never answer, nor become ready.
	settled := len(filter(waiting, (*Pod).ready)) == 0 && beyond(allowed, filter(changed, (*Pod).unready)) == nil
	p.noteProgress(u, changed)
	if u.Rollback {
		p.judgeRollback(s, changed, allowed, settled && len(remaining) == 0)
		s.Reload = remaining[:min(len(remaining), maxReloads)]
		return
	}
	harmed, failure := p.harmedByReload(w, u, changed, waits.timeout)

	switch {
	case harmed != nil && u.Phase != v1alpha1.UpdateFailed:
		s.failUpdate(harmed, failure)
	case u.Phase == v1alpha1.UpdateFailed:
		// The cause may have been elsewhere, as when a new password reaches the database late.
		if harmed == nil && len(changed) > 0 && len(p.unstable(changed, waits.healthyFor)) == 0 {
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
		newlyReady := p.unstable(filter(changed, (*Pod).ready), waits.healthyFor)
		if p.reached(u.Since.Add(waits.healthyFor)) && len(newlyReady) == 0 {
			p.endVerifying(s, changed, remaining)
		}
	}
}

// noteProgress restarts the clocks of healthyFor and timeout whenever a pod has been asked, or has answered.
// The pods themselves keep no such time, since those with equal records are observed as one.
func (p *planner) noteProgress(u *v1alpha1.Update, changed []*Pod) {
	asked := filter(changed, func(pod *Pod) bool { return pod.Reload.Request == RequestOf(u) })
	answered := filter(asked, func(pod *Pod) bool { return !pod.Reload.Waiting })
	exchanges := int32(len(asked) + len(answered))
	if exchanges != u.Exchanges || u.Since.IsZero() {
		u.Exchanges, u.Since = exchanges, metav1.NewMicroTime(p.now)
	}
}

func (p *planner) endVerifying(s *Step, changed, remaining []*Pod) {
	u := s.State.Update
	healthy := filter(changed, func(pod *Pod) bool { return pod.Reload.Request == RequestOf(u) && pod.Ready })
	// Until now, new pods have got the earlier versions.
	if len(healthy) > 0 {
		s.State.Templates[s.Workload.Template] = cloneVersions(u.To.Versions)
	}
	if len(remaining) == 0 {
		u.Phase = v1alpha1.UpdateSucceeded
		u.Conclusive = u.Conclusive && slices.ContainsFunc(changed, (*Pod).ready)
		s.forgetWanted()
		return
	}
	// A program that the reload has made restart proves nothing: all the others would restart at once.
	began := u.Started.Truncate(time.Second)
	u.Proven = slices.ContainsFunc(healthy, func(pod *Pod) bool { return pod.Since.Before(began) })
	p.askNext(s, remaining, 0)
}

// askNext picks the pods to ask, given how many healthy ones have yet to answer.
func (p *planner) askNext(s *Step, remaining []*Pod, waiting int) {
	u := s.State.Update
	before := baseline(s.Workload, u)
	ready := filter(remaining, (*Pod).ready)
	down := filter(remaining, func(pod *Pod) bool { return pod.Reload.Waiting || pod.downAfterReload(before) })
	switch {
	case u.Proven || len(ready) == 0:
		s.Reload = remaining[:min(len(remaining), max(maxReloads-waiting, 0))]
	case len(down) > 0:
		// No healthy pod is put at risk before the one that the last change harmed has been tried.
		s.Reload = down[:1]
	default:
		// The pods take turns under an input that never stops changing.
		s.Reload = []*Pod{slices.MinFunc(ready, askedEarlier)}
	}
	u.Phase = v1alpha1.UpdateProgressing
}

func askedEarlier(a, b *Pod) int { return cmp.Compare(a.Reload.Request, b.Reload.Request) }

// harmedByReload returns a pod that makes the update fail, and a description of that, or nil.
func (p *planner) harmedByReload(w *Workload, u *v1alpha1.Update, changed []*Pod, timeout time.Duration) (*Pod, string) {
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
	return p.harmed(w, u, changed, excused(w, u, changed))
}

func describeReload(w *Workload, u *v1alpha1.Update) string {
	changed, remaining := splitReloaded(w, u)
	if u.Phase == v1alpha1.UpdateVerifying {
		return fmt.Sprintf("its reloaded pods must stay ready for %v", longestWaits(w.configsOf(u)).healthyFor)
	}
	done := filter(changed, func(pod *Pod) bool { return !pod.Reload.Waiting })
	return fmt.Sprintf("pods reloaded: %d of %d", len(done), len(changed)+len(remaining))
}
