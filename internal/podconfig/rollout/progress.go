package rollout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// maxNamed is how many workloads a message names.
const maxNamed = 10

// Progress is how a config's rollout stands.
type Progress struct {
	// Reason is one of the reasons of a config's conditions.
	Reason  string
	Message string
	v1alpha1.WorkloadCounts
}

// Failed reports whether the change did harm, or its check failed.
func (p Progress) Failed() bool {
	return p.Reason == v1alpha1.ReasonRolledBack || p.Reason == v1alpha1.ReasonHalted ||
		p.Reason == v1alpha1.ReasonCheckFailed
}

// ConditionOf returns the type of the condition that is true for a reason.
func ConditionOf(reason string) string {
	switch reason {
	case v1alpha1.ReasonApplied, v1alpha1.ReasonNotRestarted, v1alpha1.ReasonPreview:
		return v1alpha1.ReadyCondition
	case v1alpha1.ReasonRollingOut:
		return v1alpha1.ReconcilingCondition
	}
	return v1alpha1.StalledCondition
}

// tally sorts a config's workloads.
type tally struct {
	// names and reasons have an entry for each workload.
	names, reasons map[Status][]string
	// starting are the workloads that have the config and are not ready yet, and unhealthy describes their failures.
	starting, unhealthy []string
	// returning are the workloads that are to lose a failed version, and halted describes those that fail without it.
	returning, halted []string
	// refused describes the workloads that have no pod of their template, and could not create one.
	refused []string
	pods    int
	// works is true if a workload's pod has the latest version and is ready.
	works bool
}

// progress sums a config's rollout up, and ends its latest version's if that has reached all that it can.
func (p *planner) progress(c *Config) Progress {
	t := tally{names: map[Status][]string{}, reasons: map[Status][]string{}}
	for _, s := range p.steps[c] {
		status, reason := s.StatusFor(c)
		if status == Failed {
			reason = located(reason, s.Workload, c)
		}
		switch {
		case status == Updating, status == Failed && movesVersion(s.State.Update, c):
			t.returning = append(t.returning, p.nameOf(s.Workload, c))
		case status == Failed:
			t.halted = append(t.halted, reason)
		}
		t.names[status] = append(t.names[status], p.nameOf(s.Workload, c))
		t.reasons[status] = append(t.reasons[status], reason)
		t.pods += len(s.Workload.Pods)
		p.noteWorkloadHealth(&t, c, s)
	}
	progress := Progress{WorkloadCounts: v1alpha1.WorkloadCounts{
		Total:   int32(len(p.steps[c])),
		Updated: int32(len(t.names[Current])),
	}}
	progress.Reason, progress.Message = p.describe(c, &t)

	settled := slices.Contains(
		[]string{v1alpha1.ReasonApplied, v1alpha1.ReasonNotRestarted, v1alpha1.ReasonPodsBehind}, progress.Reason)
	tried := t.works || progress.Reason == v1alpha1.ReasonApplied
	underWay := slices.ContainsFunc(p.steps[c], func(s *Step) bool {
		return active(s.State.Update) && movesVersion(s.State.Update, c)
	})
	if settled && tried && !underWay && p.outcome(c, c.Latest()) == nil {
		applied := v1alpha1.VersionOutcome{Reason: v1alpha1.ReasonApplied}
		p.decision.Outcomes = append(p.decision.Outcomes, Outcome{c, c.Latest().Number, applied})
	}
	return progress
}

func (p *planner) nameOf(w *Workload, c *Config) string {
	if c.Key.Kind == v1alpha1.PodConfigKind {
		return w.String()
	}
	return w.String() + " in " + w.Namespace
}

// located says which namespace a failure is in, if the config is for many.
func located(failure string, w *Workload, c *Config) string {
	if !c.Key.ClusterWide() {
		return failure
	}
	return "in namespace " + w.Namespace + ", " + failure
}

// noteWorkloadHealth looks at the pods that have the config. While a version is new, each of them must be ready.
// After that only a workload that is down counts, since one pod can fail for many reasons.
func (p *planner) noteWorkloadHealth(t *tally, c *Config, s *Step) {
	w := s.Workload
	pods := filter(w.Pods, func(pod *Pod) bool { return c.In(pod.Versions) != Absent && pod.cause(c) == nil })
	// A Job's pod, or a bare one, need not ever be ready, and proves nothing if it is.
	serves := w.Replicas > 0
	t.works = t.works || serves && slices.ContainsFunc(w.Pods, func(pod *Pod) bool {
		return pod.Ready && c.In(pod.Versions) == c.Latest().Hash
	})
	if w.Next != nil && w.Denied != "" {
		t.refused = append(t.refused, p.nameOf(w, c)+": "+w.Denied)
	}
	isNew := c.Latest().Outcome == nil
	if !isNew && len(filter(w.Pods, (*Pod).unready)) < len(w.Pods) {
		return
	}
	for _, pod := range pods {
		if pod.CrashLoop || serves && p.failing(pod, c.Policy.Timeout) {
			t.unhealthy = append(t.unhealthy, located(describeFailure(w, pod, c.Policy.Timeout), w, c))
			return
		}
	}
	if serves && (w.Next != nil || slices.ContainsFunc(pods, (*Pod).unready)) {
		t.starting = append(t.starting, p.nameOf(w, c))
	}
}

func (p *planner) describe(c *Config, t *tally) (reason, message string) {
	if outcome := p.outcome(c, c.Latest()); outcome != nil && outcome.Reason != v1alpha1.ReasonApplied {
		return outcome.Reason, describeFailedVersion(c, outcome, t)
	}
	if len(t.names[Failed]) > 0 {
		return v1alpha1.ReasonHalted, t.reasons[Failed][0] + ". Inlay cannot take this change back, " +
			"since it came from a Secret, a base or a label, or has worked elsewhere. " +
			"It goes no further until you mend it or that pod"
	}
	checks := p.openChecks(c)
	for _, check := range checks {
		failure := p.checkFailure(check, c.Policy.Timeout)
		if failure != "" && p.quiet(c) {
			return v1alpha1.ReasonCheckFailed, "No workload was touched: " + failure
		}
	}

	updating, waiting := t.names[Updating], t.names[Waiting]
	switch {
	case len(t.refused) > 0:
		return v1alpha1.ReasonRefused, list(t.refused, "; ")
	case len(updating) > 0:
		return v1alpha1.ReasonRollingOut, "Rolling out to " + list(slices.Concat(updating, waiting), ", ")
	case len(waiting) > 0 && c.Policy.Paused:
		return v1alpha1.ReasonPaused, "The rollout is paused before " + list(waiting, ", ")
	case len(checks) > 0:
		return v1alpha1.ReasonRollingOut, "Checking " + checks[0].Path
	case len(waiting) > 0:
		return v1alpha1.ReasonRollingOut, "Rolling out to " + list(waiting, ", ")
	case len(t.unhealthy) > 0:
		return v1alpha1.ReasonPodsUnhealthy, list(t.unhealthy, "; ")
	case len(t.names[Held]) > 0:
		return v1alpha1.ReasonPodsBehind, t.describeHeld()
	case len(t.starting) > 0:
		return v1alpha1.ReasonRollingOut, "Waiting for the pods of " + list(t.starting, ", ")
	case len(t.names[Kept]) > 0:
		return v1alpha1.ReasonNotRestarted,
			"New pods get it; " + t.reasons[Kept][0] + ", so these keep what they have: " + list(t.names[Kept], ", ")
	case t.pods == 0:
		return v1alpha1.ReasonApplied, "No running pod is selected"
	}
	return v1alpha1.ReasonApplied, "Every selected pod is current"
}

func describeFailedVersion(c *Config, outcome *v1alpha1.VersionOutcome, t *tally) string {
	message := fmt.Sprintf("Version %d failed: %s. New pods do not get it", c.Latest().Number, outcome.Message)
	if outcome.Reason == v1alpha1.ReasonRolledBack && len(t.returning) > 0 {
		message += ". Going back: " + list(t.returning, ", ")
	}
	if len(t.halted) > 0 {
		message += ". Even without that version, " + t.halted[0] + ". Look for a Secret or a base that has changed"
	}
	if len(t.names[Held]) > 0 {
		message += ". " + t.describeHeld()
	}
	return message + ". Edit the config, or run `inlay rollout undo` or `inlay rollout retry`"
}

func (t *tally) describeHeld() string {
	var lines []string
	for i, name := range t.names[Held] {
		lines = append(lines, name+" is not restarted: "+t.reasons[Held][i])
	}
	return list(lines, "; ")
}

func list(items []string, separator string) string {
	if more := len(items) - maxNamed; more > 0 {
		items = append(slices.Clip(items[:maxNamed]), fmt.Sprintf("and %d more", more))
	}
	return strings.Join(items, separator)
}
