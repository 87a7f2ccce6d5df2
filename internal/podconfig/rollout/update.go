package rollout

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// pinDelay lets every replica see a template's new versions before its pods are evicted.
const pinDelay = 2 * time.Second

func active(u *v1alpha1.Update) bool {
	return u != nil && (u.Phase == v1alpha1.UpdateProgressing || u.Phase == v1alpha1.UpdateVerifying)
}

// unfinished reports whether an update is active, or has failed and left its pods in place.
func unfinished(u *v1alpha1.Update) bool {
	return active(u) || u != nil && u.Phase == v1alpha1.UpdateFailed
}

// followTemplate follows what has become of the template since the update began.
func (s *Step) followTemplate() {
	w, u := s.Workload, s.State.Update
	if !unfinished(u) {
		return
	}
	switch {
	case u.Generation == 0 && w.Token == u.To.Token:
		u.Generation = w.Generation
	case u.Generation == 0 && !u.Rollback && len(s.Due) == 0 && w.Template == u.From.Template:
		s.State.Update = nil // The change was taken back before the template could be patched.
		return
	case u.Generation == 0:
		s.Patch = w.Denied == ""
		return
	case w.Generation < u.Generation:
		return
	case w.Token != u.To.Token:
		u.Phase = v1alpha1.UpdateReverted
		return
	}
	if u.To.Template == "" {
		u.To.Template = w.Template
	}
	if w.Template != "" && w.Template != u.To.Template {
		u.Phase = v1alpha1.UpdateSuperseded
	}
}

// judgeUpdate sets an update's phase by the health of the pods that it has changed.
func (p *planner) judgeUpdate(s *Step) {
	w, u := s.Workload, s.State.Update
	if u == nil || u.To.Template == "" || u.To.Template != w.Template || !p.underObservation(s) {
		return
	}
	if u.Method == v1alpha1.UpdateReload {
		p.judgeReload(s)
		return
	}
	waits := longestWaits(w.configsOf(u))
	changed, remaining := splitPods(w, u)
	failing := filter(changed, func(pod *Pod) bool { return p.failing(pod, waits.timeout) })
	harmed := beyond(u.Unhealthy, failing)
	stable := func(pod *Pod) bool { return pod.Ready && p.reached(pod.Since.Add(waits.healthyFor)) }
	var flapping *Pod
	if active(u) && p.reached(lastCreated(u, changed).Add(waits.timeout+waits.healthyFor)) {
		flapping = beyond(u.Unhealthy, filter(changed, func(pod *Pod) bool { return !stable(pod) }))
	}
	complete := len(remaining) == 0 && len(w.Pods) >= w.Replicas &&
		beyond(u.Unhealthy, filter(changed, (*Pod).unready)) == nil

	switch {
	case u.Rollback && complete:
		u.Phase = v1alpha1.UpdateSucceeded
	case u.Rollback:
	case u.Phase == v1alpha1.UpdateFailed:
		// The cause may have been elsewhere, as when a new password reaches the database late.
		if len(changed) > 0 && len(filter(changed, stable)) == len(changed) {
			u.Phase, u.Failure = v1alpha1.UpdateProgressing, ""
			p.judgeUpdate(s)
		}
		return
	case harmed != nil:
		s.failUpdate(harmed, describeFailure(w, harmed, waits.timeout))
	case u.Phase == v1alpha1.UpdateSucceeded:
	case flapping != nil:
		s.failUpdate(flapping, describeFlapping(w, flapping, waits.healthyFor))
	case len(w.Pods) == 0 && u.Conclusive && p.reached(latest(u.Started.Time, w.LastDeletion).Add(waits.timeout)):
		s.failUpdate(nil, fmt.Sprintf("%s could create no pod within %v", w, waits.timeout))
	case !complete:
		u.Phase = v1alpha1.UpdateProgressing
	case len(filter(changed, stable)) < len(changed)-len(filter(changed, (*Pod).unready)):
		u.Phase = v1alpha1.UpdateVerifying
	default:
		u.Phase = v1alpha1.UpdateSucceeded
		u.Conclusive = u.Conclusive && slices.ContainsFunc(changed, stable)
	}

	if u.Phase == v1alpha1.UpdateSucceeded {
		u.Evict = nil
		s.forgetWanted()
	}
	switch {
	case u.Phase != v1alpha1.UpdateProgressing || w.Denied != "":
	case u.Method == v1alpha1.UpdateEvict:
		s.Evict = p.evictions(w, u)
	case w.Kind == statefulSet:
		s.Delete = brokenPods(w, u)
	}
}

// lastCreated returns when an update last made a pod, or else when it began.
func lastCreated(u *v1alpha1.Update, changed []*Pod) time.Time {
	last := u.Started.Time
	for _, pod := range changed {
		last = latest(last, pod.Created)
	}
	return last
}

// forgetWanted lets an update that has had its effect be made again later.
func (s *Step) forgetWanted() {
	u := s.State.Update
	if !slices.ContainsFunc(s.Due, func(pod *Pod) bool { return slices.Contains(u.Wanted, pod.Wanted) }) {
		u.Wanted = nil
	}
}

func (s *Step) failUpdate(pod *Pod, failure string) {
	u := s.State.Update
	u.Phase, u.Failure = v1alpha1.UpdateFailed, failure
	s.Fails, s.FailedPod = true, pod
}

// underObservation reports whether the update's pods can still fail it. After it has succeeded
// they can for as long as the same change is on its way to other workloads.
func (p *planner) underObservation(s *Step) bool {
	u := s.State.Update
	if u.Phase != v1alpha1.UpdateSucceeded {
		return unfinished(u)
	}
	return !u.Rollback && slices.ContainsFunc(s.Workload.configsOf(u), func(c *Config) bool {
		return !c.Policy.Paused && c.Pending.vouchedBy(u)
	})
}

// splitPods returns the pods that an update has changed, and those that it has yet to.
func splitPods(w *Workload, u *v1alpha1.Update) (changed, remaining []*Pod) {
	if u.Method == v1alpha1.UpdateRestart {
		return w.currentPods(), w.outdatedPods()
	}
	if u.Method == v1alpha1.UpdateReload {
		return splitReloaded(w, u)
	}
	slots := map[string]bool{}
	for _, slot := range u.Evict {
		slots[slot] = true
	}
	for _, p := range w.Pods {
		if listed(u, p) {
			remaining = append(remaining, p)
		} else if slots[p.Slot] {
			changed = append(changed, p)
		}
	}
	return changed, remaining
}

// beyond returns the first of some pods that is not accounted for by the number allowed in its slot, or nil.
func beyond(allowed map[string]int32, pods []*Pod) *Pod {
	counts := map[string]int32{}
	for _, p := range pods {
		counts[p.Slot]++
		if counts[p.Slot] > allowed[p.Slot] {
			return p
		}
	}
	return nil
}

// failing reports whether a pod crash-loops, or has not been ready for as long as timeout.
func (p *planner) failing(pod *Pod, timeout time.Duration) bool {
	return pod.CrashLoop || !pod.Ready && p.reached(pod.Since.Add(timeout))
}

func describeFlapping(w *Workload, pod *Pod, healthyFor time.Duration) string {
	return fmt.Sprintf("pod %s of %s did not stay ready for %v", pod.Name, w, healthyFor)
}

func describeFailure(w *Workload, pod *Pod, timeout time.Duration) string {
	what := fmt.Sprintf("was not ready within %v", timeout)
	if pod.CrashLoop {
		what = "crash-loops"
	}
	message := fmt.Sprintf("pod %s of %s %s", pod.Name, w, what)
	if pod.Detail != "" {
		message += ": " + pod.Detail
	}
	return message
}

func listed(u *v1alpha1.Update, pod *Pod) bool {
	_, found := u.Evict[string(pod.UID)]
	return found
}

// brokenPods returns the outdated pods that a StatefulSet would wait for for ever. It replaces ready ones itself.
func brokenPods(w *Workload, u *v1alpha1.Update) []*Pod {
	slots := slices.Collect(maps.Values(u.Evict))
	return filter(w.outdatedPods(), func(pod *Pod) bool {
		// One may have come back just before the template was patched. The limit keeps that from being a loop.
		wasBroken := slices.Contains(slots, pod.Slot) && pod.Created.Before(u.Started.Add(time.Minute))
		return !pod.Ready && (u.Rollback || wasBroken)
	})
}

// evictions returns the pods that can go now, within the workload's maxUnavailable.
func (p *planner) evictions(w *Workload, u *v1alpha1.Update) []*Pod {
	if !p.reached(u.Started.Add(pinDelay)) {
		return nil
	}
	pods := filter(w.Pods, func(pod *Pod) bool { return listed(u, pod) })
	evict := filter(pods, (*Pod).unready)
	ready := len(w.Pods) - len(filter(w.Pods, (*Pod).unready))
	budget := w.MaxUnavailable - max(w.Replicas-ready, 0)
	for _, pod := range pods {
		if pod.Ready && budget > 0 {
			evict = append(evict, pod)
			budget--
		}
	}
	return evict
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
