package rollout

import (
	"fmt"
	"slices"
	"time"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// editPatience is how long an edit waits for pods that are starting. It is short because the edit may be their cure.
const editPatience = time.Minute

const (
	undoneReason = "it was taken back to an earlier template, and Inlay does not fight that. If a deployment tool " +
		"did it, have the tool keep the annotation " + v1alpha1.RestartAnnotation +
		". To try again, run `inlay rollout retry`"
	checkingReason    = "a check has not passed"
	pausedReason      = "the rollout is paused"
	noEffectReason    = "it was restarted for this change already, and its new pods did not get it"
	partitionedReason = "its partition keeps some pods on an earlier template"
)

// classify says how a workload stands, before any new update is started.
func (p *planner) classify(s *Step) {
	w, u := s.Workload, s.State.Update
	isNew := len(s.Due) > 0 && !s.alreadyTried()
	switch {
	case active(u) && w.Denied != "":
		s.Status, s.Reason = Held, w.Denied
	case active(u) && (s.Starts || s.Patch || p.makingProgress(s, isNew)):
		s.Status, s.Reason = Updating, describeUpdate(w, u)
	case active(u) && !isNew:
		s.Status, s.Reason = Held, p.describeStuck(w)
	case s.failureStands():
		s.Status, s.Reason = Failed, u.Failure
	case len(s.Due) > 0:
		p.classifyDue(s)
	case w.Template == "" && slices.ContainsFunc(w.Pods, (*Pod).due) && w.Paused:
		s.Status, s.Reason = Held, "it is paused"
	case slices.ContainsFunc(w.outdatedPods(), (*Pod).due):
		s.Status, s.Reason = Updating, "its own rollout is replacing its pods"
		if !p.makingProgress(s, false) {
			s.Status, s.Reason = Held, p.describeStuck(w)
		}
	default:
		s.explainRest()
	}
}

func (p *planner) classifyDue(s *Step) {
	w := s.Workload
	s.Status, s.Reason = Held, s.obstacle()
	if s.Reason != "" {
		return
	}
	s.Status, s.Reason = p.awaitChecks(w)
	if s.Reason != "" {
		return
	}
	// Pods that are all starting could not show that the change harms them.
	unsettled := len(w.outdatedPods()) > 0 || len(filter(w.Pods, (*Pod).unready)) == len(w.Pods)
	if unsettled && p.makingProgress(s, true) {
		s.Reason = "its pods are starting"
		return
	}
	s.ready = true
}

// obstacle says why the pods that are due cannot be replaced, or is empty.
func (s *Step) obstacle() string {
	w := s.Workload
	for _, p := range s.Due {
		if p.Obstacle != "" {
			return p.Obstacle
		}
	}
	switch {
	case w.Paused:
		return "it is paused"
	case s.State.Undone == versionsDigest(w.Newest) && slices.ContainsFunc(s.Due, (*Pod).edited):
		return undoneReason
	case s.alreadyTried() && s.State.Update.Phase == v1alpha1.UpdateReverted:
		return undoneReason
	case s.alreadyTried() && s.State.Update.Phase == v1alpha1.UpdateSucceeded:
		return noEffectReason
	}
	return w.Denied
}

// alreadyTried reports whether the last update was for just what the due pods need.
func (s *Step) alreadyTried() bool {
	u := s.State.Update
	return u != nil && !slices.ContainsFunc(s.Due, func(p *Pod) bool { return !slices.Contains(u.Wanted, p.Wanted) })
}

// failureStands reports whether the last update failed, and its pods would still get what made it fail.
func (s *Step) failureStands() bool {
	u := s.State.Update
	if u == nil || u.Phase != v1alpha1.UpdateFailed {
		return false
	}
	hasFailedVersion := func(p *Pod) bool { return slices.ContainsFunc(p.Causes, Cause.Halted) }
	halted := !u.Rollback && slices.ContainsFunc(s.Workload.Pods, hasFailedVersion)
	return s.Fails || s.alreadyTried() && !halted
}

// explainRest classifies a workload that nothing is going to roll.
func (s *Step) explainRest() {
	for _, c := range s.Workload.Configs {
		status, reason := s.leftBehind(c)
		if status == Held || status == Kept && s.Status == Current {
			s.Status, s.Reason = status, reason
		}
	}
}

// leftBehind says why pods are behind with a config, on the assumption that no rollout will reach them.
func (s *Step) leftBehind(c *Config) (Status, string) {
	for _, p := range s.Workload.Pods {
		cause := p.cause(c)
		switch {
		case cause == nil:
			continue
		case p.Obstacle != "":
			return Held, p.Obstacle
		case cause.Kept:
			return Kept, cause.Obstacle
		case cause.Obstacle != "":
			return Held, cause.Obstacle
		case !c.Policy.Rolls:
			return Kept, "onChange is None"
		case s.Workload.Unmanaged != "":
			return Held, s.Workload.Unmanaged
		case cause.Halted():
			return Held, "it has a version that failed, which Inlay did not bring or may not take back"
		}
		return Held, partitionedReason
	}
	return Current, ""
}

// StatusFor says how the workload stands with one config.
func (s *Step) StatusFor(c *Config) (Status, string) {
	u := s.State.Update
	inUpdate := (active(u) || s.failureStands()) && slices.Contains(u.Configs, c.Key.ID())
	rolls := s.Workload.Unmanaged == "" && slices.ContainsFunc(s.Workload.podsAndNext(), func(p *Pod) bool {
		cause := p.cause(c)
		return cause != nil && cause.rolls() && !p.Partitioned
	})
	switch {
	case !inUpdate && !rolls:
		return s.leftBehind(c)
	case !inUpdate && s.Status == Failed:
		return Held, "another config's change has harmed it"
	case len(s.blockedBy) > 0 && !slices.Contains(s.blockedBy, c):
		return Held, s.blockedReason
	}
	return s.Status, s.Reason
}

// patience is how long a workload's pods may take to start before it counts as stuck.
func (s *Step) patience(changeWaits bool) time.Duration {
	timeout := longestWaits(s.Workload.Configs).timeout
	if changeWaits && slices.ContainsFunc(s.Due, (*Pod).edited) {
		return min(timeout, editPatience)
	}
	return timeout
}

// makingProgress reports whether the workload is worth waiting for: its update has not failed, no new pod crash-loops,
// and one has been created or has become ready lately. changeWaits is true if another change is waiting for it.
func (p *planner) makingProgress(s *Step, changeWaits bool) bool {
	w, u := s.Workload, s.State.Update
	if u != nil && u.Phase == v1alpha1.UpdateFailed {
		return false
	}
	if active(u) && u.Phase == v1alpha1.UpdateVerifying || w.Template == "" && !active(u) {
		return true
	}
	pods, last := w.currentPods(), w.LastDeletion
	if active(u) {
		pods, _ = splitPods(w, u)
		last = latest(last, latest(u.Started.Time, u.Since.Time))
	}
	if active(u) && u.To.Template == "" {
		pods = nil
	}
	for _, pod := range pods {
		if pod.CrashLoop {
			return false
		}
		last = latest(last, pod.Created)
		if !pod.Ready || !pod.Restarted {
			// A pod has until the timeout to start, or one that flaps would be waited for for ever.
			last = latest(last, earliest(pod.Since, pod.Created.Add(longestWaits(w.Configs).timeout)))
		}
	}
	deadline := last.Add(s.patience(changeWaits))
	// An update can fail until its pods have had healthyFor too. Only an edit does not wait for that.
	if active(u) && (!changeWaits || !slices.ContainsFunc(s.Due, (*Pod).edited)) {
		deadline = deadline.Add(longestWaits(w.configsOf(u)).healthyFor)
	}
	return !p.reached(deadline)
}

func describeUpdate(w *Workload, u *v1alpha1.Update) string {
	changed, _ := splitPods(w, u)
	ready := len(changed) - len(filter(changed, (*Pod).unready))
	switch {
	case w.Delayed != "":
		return w.Delayed
	case u.Rollback:
		return "going back"
	case u.Method == v1alpha1.UpdateReload:
		return describeReload(w, u)
	case u.Phase == v1alpha1.UpdateVerifying:
		return fmt.Sprintf("its new pods must stay ready for %v", longestWaits(w.configsOf(u)).healthyFor)
	case u.To.Template == "":
		return "restarting"
	}
	return fmt.Sprintf("new pods ready: %d", ready)
}

func (p *planner) describeStuck(w *Workload) string {
	timeout := longestWaits(w.Configs).timeout
	for _, pod := range w.Pods {
		if p.failing(pod, timeout) {
			return "its rollout is stuck: " + describeFailure(w, pod, timeout)
		}
	}
	if w.Delayed != "" {
		return "its rollout is stuck: " + w.Delayed
	}
	return fmt.Sprintf("its rollout has made no progress for %v", timeout)
}
