package rollout

import (
	"cmp"
	"slices"
	"time"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// Decision is what to do next.
type Decision struct {
	// Steps has one entry for each workload, in order.
	Steps []*Step
	// Outcomes are the versions whose rollout has just ended. They must be stored before any step is taken.
	Outcomes []Outcome
	// Pending is to be handed back in each Config.
	Pending map[*Config]Pending
	// Progress is how each config's rollout stands.
	Progress map[*Config]Progress
	// Wake is when to decide again if nothing else has changed. It is zero if nothing depends on the time.
	Wake time.Time
}

// Outcome is the end of one version's rollout.
type Outcome struct {
	Config *Config
	Number int64
	v1alpha1.VersionOutcome
}

// Status is how a workload stands.
type Status string

// The statuses.
const (
	// Current workloads have what they should.
	Current Status = "current"
	// Kept workloads are behind, as onChange: None asks.
	Kept Status = "kept"
	// Held workloads are behind, and Inlay cannot or may not roll them.
	Held Status = "held"
	// Waiting workloads will be rolled when their turn comes.
	Waiting Status = "waiting"
	// Updating workloads are being rolled.
	Updating Status = "updating"
	// Failed workloads were harmed by the change that they still have.
	Failed Status = "failed"
)

// Step is what to do with one workload. State must be stored before anything else is done.
type Step struct {
	Workload *Workload
	Status   Status
	// Reason explains any status but Current.
	Reason string
	// State is the workload's new state.
	State v1alpha1.WorkloadStateSpec

	// Due are the pods that its next update is for, and Method is how that would reach them.
	Due    []*Pod
	Method v1alpha1.UpdateMethod
	// Starts is true if State has a new update.
	Starts bool
	// Patch asks for the update's token to be put on the template. The generation that results goes into the update.
	Patch bool
	// Evict are the pods to evict now.
	Evict []*Pod
	// Delete are a StatefulSet's broken pods. A disruption budget would keep them, and so keep the workload down.
	Delete []*Pod
	// Reload are the pods to ask for the update's files now.
	Reload []*Pod
	// Fails is true if the update has just failed. FailedPod is the pod that made it fail, if one did.
	Fails     bool
	FailedPod *Pod

	// causes are the configs that make Due due.
	causes []*Config
	// ready is true if only the rollout's own pace keeps it waiting.
	ready bool
	// blockedBy are the causes whose rollout cannot go on, and blockedReason tells the other causes so.
	blockedBy     []*Config
	blockedReason string
}

// planner is one call of Plan.
type planner struct {
	now      time.Time
	decision *Decision
	// steps has, for each config, the steps of its workloads.
	steps map[*Config][]*Step
}

// Plan decides what to do next. It changes none of its arguments.
func Plan(now time.Time, configs []*Config, workloads []*Workload) *Decision {
	p := &planner{
		now:      now,
		decision: &Decision{Pending: map[*Config]Pending{}, Progress: map[*Config]Progress{}},
		steps:    map[*Config][]*Step{},
	}
	for _, w := range workloads {
		s := p.follow(w)
		p.decision.Steps = append(p.decision.Steps, s)
		for _, c := range w.Configs {
			p.steps[c] = append(p.steps[c], s)
		}
	}
	for _, c := range configs {
		p.noteBlocked(c)
	}
	for _, c := range configs {
		p.decision.Pending[c] = p.pending(c)
		p.failHarmfulVersions(c)
	}
	p.startUpdates()
	for _, c := range configs {
		p.decision.Progress[c] = p.progress(c)
	}
	return p.decision
}

// follow brings a workload's state up to date, and says what it needs. It starts nothing but a rollback.
func (p *planner) follow(w *Workload) *Step {
	s := &Step{Workload: w, Status: Current}
	if w.Unmanaged != "" || w.Replicas == 0 && len(w.Pods) == 0 {
		s.explainRest()
		return s
	}
	w.State.DeepCopyInto(&s.State)
	s.findDue()
	s.followTemplate()
	s.pinTemplates()
	if s.mustRollBack() {
		p.beginRollback(s)
	} else {
		p.judgeUpdate(s)
	}
	p.classify(s)
	return s
}

// reached reports whether a time has come. If not, the decision is due again then.
func (p *planner) reached(t time.Time) bool {
	if !p.now.Before(t) {
		return true
	}
	if wake := &p.decision.Wake; wake.IsZero() || t.Before(*wake) {
		*wake = t
	}
	return false
}

// findDue sets the pods that the next update is for, the configs that it is for, and its method.
func (s *Step) findDue() {
	w := s.Workload
	candidates := filter(w.podsAndNext(), func(p *Pod) bool { return p.Template == w.Template && !p.Partitioned })
	s.Due = filter(candidates, (*Pod).due)
	s.causes = filter(w.Configs, func(c *Config) bool {
		return slices.ContainsFunc(s.Due, func(p *Pod) bool {
			cause := p.cause(c)
			return cause != nil && cause.rolls()
		})
	})

	s.Method = v1alpha1.UpdateRestart
	canEvict := w.MaxUnavailable > 0 && !w.Recreate && len(candidates) == len(w.Pods)
	if canEvict && len(s.Due) < len(candidates) {
		s.Method = v1alpha1.UpdateEvict
	}
	if len(candidates) == len(w.Pods) && s.canReload() {
		s.Method = v1alpha1.UpdateReload
	}
}

// WhyNoUpdate says why a workload whose pods are behind is not going to be rolled, or is empty if it is.
func (s *Step) WhyNoUpdate() string {
	switch {
	case len(s.Due) == 0 || s.Status != Waiting && s.Status != Updating:
		return cmp.Or(s.Reason, "its pods are being replaced already")
	case slices.ContainsFunc(s.causes, func(c *Config) bool { return c.Policy.Paused }):
		return pausedReason
	}
	return ""
}

// Replaces counts the pods that the next update would replace.
func (s *Step) Replaces() int {
	switch s.Method {
	case v1alpha1.UpdateEvict:
		return len(s.Due)
	case v1alpha1.UpdateReload:
		return 0
	}
	return len(filter(s.Workload.Pods, func(p *Pod) bool { return !p.Partitioned }))
}
