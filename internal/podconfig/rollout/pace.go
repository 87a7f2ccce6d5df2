package rollout

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// pace is how many more workloads one config's rollout may start.
type pace struct {
	config *Config
	// stop says why none may, or is empty.
	stop string
	// proven has the versions that a workload has been given, and has stayed healthy with.
	// For one that loses the config that is Absent, which says nothing of the latest version.
	proven sets.Set[string]
	// trial is a workload that is being rolled, and first one that rollout.first puts before the others.
	trial, first *Workload
	// rolling counts the workloads whose pods are being replaced.
	rolling, limit int
}

func (p *planner) newPace(c *Config) *pace {
	pace := &pace{config: c, stop: p.stopReason(c), proven: sets.New[string]()}
	managed := 0
	for _, s := range p.steps[c] {
		w, u := s.Workload, s.State.Update
		if w.Unmanaged == "" {
			managed++
		}
		status, _ := s.StatusFor(c)
		if slices.Contains(w.FirstFor, c) && (status == Waiting || status == Updating) {
			pace.first = w
		}
		if u == nil || u.Rollback || !slices.Contains(u.Configs, c.Key.ID()) {
			continue
		}
		if u.Phase == v1alpha1.UpdateSucceeded && u.Conclusive && p.decision.Pending[c].vouchedBy(u) {
			pace.proven.Insert(c.In(u.To.Versions))
		}
		if active(u) && (s.Status == Updating || p.mayStillFail(w, u)) {
			pace.add(s)
		}
	}
	limit, _ := intstr.GetScaledValueFromIntOrPercent(&c.Policy.MaxConcurrent, managed, true) // Admission checked it.
	pace.limit = max(limit, 1)
	return pace
}

// mayStillFail reports whether an update has a changed pod that is neither ready nor failing yet.
func (p *planner) mayStillFail(w *Workload, u *v1alpha1.Update) bool {
	changed, _ := splitPods(w, u)
	return u.To.Template != "" && slices.ContainsFunc(changed, func(pod *Pod) bool {
		return !pod.Ready && !p.failing(pod, longestWaits(w.configsOf(u)).timeout)
	})
}

// add counts an active update. One of a workload that was unhealthy risks nothing, and takes no place.
func (p *pace) add(s *Step) {
	u := s.State.Update
	if !u.Conclusive {
		return
	}
	p.trial = s.Workload
	if u.Phase == v1alpha1.UpdateProgressing {
		p.rolling++
	}
}

func (p *pace) waitReason(next candidate) string {
	switch {
	case p.stop != "":
		return p.stop
	case unfinished(next.State.Update) && (p.trial == nil || p.trial == next.Workload):
		return ""
	case p.first != nil && !slices.Contains(next.Workload.FirstFor, p.config):
		return fmt.Sprintf("%s goes first", p.first)
	case !p.proven.Has(p.config.In(next.update.To.Versions)) && p.trial != nil:
		return fmt.Sprintf("%s goes first", p.trial)
	case next.update.Conclusive && p.rolling >= p.limit:
		return fmt.Sprintf("no more than %d roll at a time", p.limit)
	}
	return ""
}

// stopReason says why no workload may be started for a config, or is empty.
func (p *planner) stopReason(c *Config) string {
	blocked := p.blockReason(c)
	switch {
	case blocked != "":
		return blocked
	case !p.quiet(c):
		return "its inputs have only just changed"
	case len(p.openChecks(c)) > 0:
		return checkingReason
	}
	for _, s := range p.steps[c] {
		status, _ := s.StatusFor(c)
		if status == Updating && active(s.State.Update) && s.State.Update.Rollback {
			return fmt.Sprintf("%s is going back", s.Workload)
		}
	}
	return ""
}

// blockReason says why a config's rollout cannot go on until someone acts, or is empty.
func (p *planner) blockReason(c *Config) string {
	if c.Policy.Paused {
		return pausedReason
	}
	for _, check := range p.openChecks(c) {
		if p.checkFailure(check, c.Policy.Timeout) != "" {
			return "a check has failed"
		}
	}
	for _, s := range p.steps[c] {
		status, _ := s.StatusFor(c)
		if status == Failed {
			return fmt.Sprintf("the change harmed %s", s.Workload)
		}
	}
	return ""
}

// noteBlocked marks the workloads that wait for a config whose rollout cannot go on.
func (p *planner) noteBlocked(c *Config) {
	reason := p.blockReason(c)
	for _, s := range p.steps[c] {
		if reason != "" && s.Status == Waiting && slices.Contains(s.causes, c) {
			s.blockedBy = append(s.blockedBy, c)
			s.blockedReason = fmt.Sprintf("it would also get a change of %s, where %s", c.Key, reason)
		}
	}
}
