package rollout

import (
	"slices"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// failHarmfulVersions fails the versions of a config that harmed a workload or did not pass a check.
// A version whose rollout has ended stays as it is: what harms pods after that came from somewhere else.
func (p *planner) failHarmfulVersions(c *Config) {
	for _, s := range p.steps[c] {
		u := s.State.Update
		if u == nil || u.Phase != v1alpha1.UpdateFailed || !movesVersion(u, c) {
			continue
		}
		// The same spec, written again since, is a new attempt.
		if v := c.find(c.In(u.Tried)); !s.Fails && (v == nil || v.Created.IsZero() || v.Created.After(u.Started.Time)) {
			continue
		}
		outcome := v1alpha1.VersionOutcome{Reason: v1alpha1.ReasonHalted, Message: located(u.Failure, s.Workload, c)}
		if c.Policy.RollBack {
			outcome.Reason = v1alpha1.ReasonRolledBack
		}
		if s.FailedPod != nil {
			outcome.Pod = s.FailedPod.Name
		}
		p.fail(c, c.In(u.Tried), outcome)
	}
	for _, check := range p.openChecks(c) {
		failure := p.checkFailure(check, c.Policy.Timeout)
		edited := slices.ContainsFunc(check.Causes, func(cause Cause) bool { return cause.Config == c && cause.Edit })
		if failure != "" && edited && p.quiet(c) {
			outcome := v1alpha1.VersionOutcome{Reason: v1alpha1.ReasonCheckFailed, Message: failure, Pod: check.Name}
			p.fail(c, c.newest(), outcome)
		}
	}
}

// movesVersion reports whether an update takes its workload from one version of a config to another.
func movesVersion(u *v1alpha1.Update, c *Config) bool {
	return !u.Rollback && slices.Contains(u.Configs, c.Key.ID()) && c.In(u.From.Versions) != c.In(u.To.Versions)
}

// fail fails a version. The untried versions just before it fail too, or new pods would fall back on one of those.
func (p *planner) fail(c *Config, hash string, outcome v1alpha1.VersionOutcome) {
	failed := c.find(hash)
	if failed == nil {
		return
	}
	for _, v := range slices.Backward(c.Versions) {
		switch {
		case v.Number > failed.Number:
			continue
		case p.outcome(c, &v) != nil, v.Number < failed.Number && p.hasWorked(c, v.Hash):
			return
		}
		p.decision.Outcomes = append(p.decision.Outcomes, Outcome{Config: c, Number: v.Number, VersionOutcome: outcome})
	}
}

// outcome returns a version's outcome, even if it has only just been decided.
func (p *planner) outcome(c *Config, v *Version) *v1alpha1.VersionOutcome {
	for i, o := range p.decision.Outcomes {
		if o.Config == c && o.Number == v.Number {
			return &p.decision.Outcomes[i].VersionOutcome
		}
	}
	return v.Outcome
}

// hasWorked reports whether a workload has run on a version.
func (p *planner) hasWorked(c *Config, hash string) bool {
	return slices.ContainsFunc(p.steps[c], func(s *Step) bool {
		u := s.State.Update
		if u != nil && !u.Rollback && c.In(u.From.Versions) == hash {
			return true
		}
		return slices.ContainsFunc(s.Workload.Pods, func(pod *Pod) bool {
			return pod.Ready && !pod.Restarted && c.In(pod.Versions) == hash
		})
	})
}
