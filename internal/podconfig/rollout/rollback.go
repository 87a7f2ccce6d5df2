package rollout

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// mustRollBack reports whether Inlay gave the workload a version that has failed, or a change that its writer
// took back before the update had succeeded. It is false once someone else has changed the template.
func (s *Step) mustRollBack() bool {
	w, u := s.Workload, s.State.Update
	if u == nil || !unfinished(u) && (u.Phase != v1alpha1.UpdateSucceeded || u.To.Template != w.Template) {
		return false
	}
	if w.Generation < u.Generation {
		return false
	}
	// Once a reload has gone out to the other pods, taking it back is staged like any edit.
	canTakeBack := u.Phase == v1alpha1.UpdateFailed || active(u) && !u.Proven
	return s.inputTakenBack() || slices.ContainsFunc(w.Configs, func(c *Config) bool {
		v := c.find(c.In(u.Tried))
		switch {
		case !movesVersion(u, c):
			return false
		case v != nil && v.Failed() && v.Outcome.Reason != v1alpha1.ReasonHalted:
			return unfinished(u) || u.Started.After(v.Created) // The same spec may have been written before.
		}
		return canTakeBack && !c.Latest().Failed() && maps.Equal(w.Newest, u.From.Versions)
	})
}

// beginRollback returns the workload to where it was before its update. Pods that never got the change stay.
func (p *planner) beginRollback(s *Step) {
	w, undone := s.Workload, s.State.Update
	u := &v1alpha1.Update{
		Method:     undone.Method,
		Phase:      v1alpha1.UpdateProgressing,
		Started:    metav1.NewMicroTime(p.now),
		Rollback:   true,
		Configs:    undone.Configs,
		From:       undone.To,
		To:         v1alpha1.UpdateEnd{Token: undone.From.Token, Versions: undone.From.Versions},
		Unhealthy:  undone.Unhealthy,
		Conclusive: undone.Conclusive,
		Failure:    undone.Failure,
	}
	changed := func(pod *Pod) bool {
		return slices.ContainsFunc(pod.Causes, func(c Cause) bool {
			return c.Edit && c.Had != c.Config.In(undone.From.Versions)
		})
	}
	if u.Method == v1alpha1.UpdateEvict {
		u.Evict = slotsByUID(filter(w.Pods, changed))
	}
	if _, exists := s.State.Templates[undone.From.Template]; exists {
		s.State.Templates[undone.From.Template] = cloneVersions(undone.From.Versions)
	}
	s.State.Update, s.Starts = u, true
	s.Patch = w.Token != u.To.Token && w.Denied == ""
}

// judgeRollback sets a rollback's phase. complete is true once all the pods are back and ready, and allowed counts
// those that may be unhealthy. The rollback fails if a pod is harmed even without the version. The likely cause
// is then a Secret or a base that changed along with it, and that must go no further.
func (p *planner) judgeRollback(s *Step, changed []*Pod, allowed map[string]int32, complete bool) {
	w, u := s.Workload, s.State.Update
	recovered := beyond(allowed, p.unstable(changed, longestWaits(w.configsOf(u)).healthyFor)) == nil
	// A pod that is due lacks the latest inputs, which may be its cure.
	harmed, failure := p.harmed(w, u, filter(changed, func(pod *Pod) bool { return !pod.due() }), allowed)

	switch {
	case !active(u) && len(changed) == 0: // The harmed pod has only been deleted.
	case recovered && complete:
		u.Phase, u.Wanted = v1alpha1.UpdateSucceeded, nil
	case recovered:
		u.Phase, u.Wanted = v1alpha1.UpdateProgressing, nil
	case harmed != nil && active(u):
		u.Wanted = s.wanted()
		s.failUpdate(harmed, failure)
	}
}
