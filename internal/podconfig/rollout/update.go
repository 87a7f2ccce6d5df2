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
	changed, remaining := splitPods(w, u)
	complete := len(remaining) == 0 && len(w.Pods) >= w.Replicas &&
		beyond(u.Unhealthy, filter(changed, (*Pod).unready)) == nil
	if u.Rollback {
		p.judgeRollback(s, changed, u.Unhealthy, complete)
	} else {
		p.judgeReplacement(s, changed, complete)
	}

	if u.Phase == v1alpha1.UpdateSucceeded {
		u.Evict = nil
		s.forgetWanted()
	}
	// Even a rollback that has failed goes on taking the version away.
	replacing := u.Phase == v1alpha1.UpdateProgressing || u.Rollback && unfinished(u)
	switch {
	case !replacing || w.Denied != "":
	case u.Method == v1alpha1.UpdateEvict:
		s.Evict = p.evictions(w, u)
	case w.Kind == statefulSet:
		s.Delete = brokenPods(w, u)
	}
}

// judgeReplacement sets the phase of an update that replaces pods. complete is true once all are new and ready.
func (p *planner) judgeReplacement(s *Step, changed []*Pod, complete bool) {
	w, u := s.Workload, s.State.Update
	waits := longestWaits(w.configsOf(u))
	harmed, failure := p.harmed(w, u, changed, u.Unhealthy)

	switch {
	case u.Phase == v1alpha1.UpdateFailed:
		// The cause may have been elsewhere, as when a new password reaches the database late.
		if len(changed) > 0 && len(p.unstable(changed, waits.healthyFor)) == 0 {
			u.Phase, u.Failure = v1alpha1.UpdateProgressing, ""
			p.judgeReplacement(s, changed, complete)
		}
	case harmed != nil:
		s.failUpdate(harmed, failure)
	case u.Phase == v1alpha1.UpdateSucceeded:
	case len(w.Pods) == 0 && u.Conclusive && p.reached(latest(u.Started.Time, w.LastDeletion).Add(waits.timeout)):
		s.failUpdate(nil, fmt.Sprintf("%s could create no pod within %v", w, waits.timeout))
	case !complete:
		u.Phase = v1alpha1.UpdateProgressing
	case len(p.unstable(filter(changed, (*Pod).ready), waits.healthyFor)) > 0:
		u.Phase = v1alpha1.UpdateVerifying
	default:
		u.Phase = v1alpha1.UpdateSucceeded
		u.Conclusive = u.Conclusive && slices.ContainsFunc(changed, (*Pod).ready)
	}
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

func earliest(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
