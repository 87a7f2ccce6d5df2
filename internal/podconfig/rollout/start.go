package rollout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

const statefulSet = "StatefulSet"

// candidate is a workload that waits only for its turn, with the update that it would get.
type candidate struct {
	*Step
	update *v1alpha1.Update
	// lastRolled is when it was last rolled while these configs' changes were pending, or zero.
	lastRolled time.Time
}

// startUpdates starts the updates whose turn it is.
func (p *planner) startUpdates() {
	var candidates []candidate
	for _, s := range p.decision.Steps {
		if s.ready {
			candidates = append(candidates, candidate{s, p.newUpdate(s), p.lastRolled(s)})
		}
	}
	slices.SortStableFunc(candidates, inTurn)

	paces := map[*Config]*pace{}
	for _, next := range candidates {
		for _, c := range next.causes {
			if paces[c] == nil {
				paces[c] = p.newPace(c)
			}
			next.Reason = cmp.Or(next.Reason, paces[c].waitReason(next))
		}
		if next.Reason != "" {
			continue
		}
		next.begin(next.update)
		if next.Method == v1alpha1.UpdateReload {
			p.judgeReload(next.Step)
		}
		for _, c := range next.causes {
			paces[c].add(next.Step)
		}
	}
}

// inTurn orders workloads. A workload that the last change broke goes first, since it has the least to lose.
func inTurn(a, b candidate) int {
	return cmp.Or(
		trueFirst(unfinished(a.State.Update), unfinished(b.State.Update)),
		trueFirst(a.preferred(), b.preferred()),
		trueFirst(a.update.Conclusive, b.update.Conclusive),
		a.lastRolled.Compare(b.lastRolled),
		trueFirst(len(a.update.Unhealthy) == 0, len(b.update.Unhealthy) == 0),
		cmp.Compare(risk(a.Workload), risk(b.Workload)),
		cmp.Compare(len(a.Due), len(b.Due)),
	)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func (s *Step) preferred() bool {
	return slices.ContainsFunc(s.causes, func(c *Config) bool { return slices.Contains(s.Workload.FirstFor, c) })
}

// risk grades what a harmful change would cost a workload.
func risk(w *Workload) int {
	switch {
	case w.Recreate || w.MaxUnavailable >= w.Replicas:
		return 3 // It would be down.
	case w.Kind == statefulSet:
		return 2
	case w.MaxUnavailable > 0:
		return 1
	}
	return 0 // Its old pods stay until new ones are ready.
}

// lastRolled lets the workloads take turns under an input that never stops changing.
func (p *planner) lastRolled(s *Step) time.Time {
	u := s.State.Update
	for _, c := range s.causes {
		if u != nil && u.Started.After(p.decision.Pending[c].began) {
			return u.Started.Time
		}
	}
	return time.Time{}
}

// pace is how many more workloads one config's rollout may start.
type pace struct {
	config *Config
	// stop says why none may, or is empty.
	stop string
	// proven is true once one workload has had the change and stayed healthy.
	proven bool
	// trial is a workload that is being rolled, and first one that rollout.first puts before the others.
	trial, first *Workload
	// rolling counts the workloads whose pods are being replaced.
	rolling, limit int
}

func (p *planner) newPace(c *Config) *pace {
	pace := &pace{config: c, stop: p.stopReason(c)}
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
			pace.proven = true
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
	case !p.proven && p.trial != nil:
		return fmt.Sprintf("%s goes first", p.trial)
	case next.update.Conclusive && p.rolling >= p.limit:
		return fmt.Sprintf("no more than %d roll at a time", p.limit)
	}
	return ""
}

// stopReason says why no workload may be started for a config, or is empty.
func (p *planner) stopReason(c *Config) string {
	switch {
	case c.Policy.Paused:
		return pausedReason
	case !p.quiet(c):
		return "its inputs have only just changed"
	case len(p.openChecks(c)) > 0:
		return "a check has not passed"
	}
	for _, s := range p.steps[c] {
		status, _ := s.StatusFor(c)
		switch {
		case status == Failed:
			return fmt.Sprintf("the change harmed %s", s.Workload)
		case status == Updating && active(s.State.Update) && s.State.Update.Rollback:
			return fmt.Sprintf("%s is going back", s.Workload)
		}
	}
	return ""
}

// newUpdate returns the update that would give a workload the newest versions.
func (p *planner) newUpdate(s *Step) *v1alpha1.Update {
	w := s.Workload
	u := &v1alpha1.Update{
		Method:  s.Method,
		Phase:   v1alpha1.UpdateProgressing,
		Started: metav1.NewMicroTime(p.now),
		From:    v1alpha1.UpdateEnd{Template: w.Template, Token: w.Token, Versions: s.State.Templates[w.Template]},
		To:      v1alpha1.UpdateEnd{Token: p.now.UTC().Format(time.RFC3339Nano), Versions: w.Newest},
	}
	configs, wanted := sets.New[string](), sets.New[string]()
	for _, c := range s.causes {
		configs.Insert(c.Key.ID())
	}
	for _, pod := range s.Due {
		wanted.Insert(pod.Wanted)
	}

	replaced := filter(w.Pods, func(pod *Pod) bool { return !pod.Partitioned })
	if u.Method != v1alpha1.UpdateRestart {
		replaced = s.Due
		u.To.Template, u.To.Token, u.Generation = w.Template, w.Token, w.Generation
	}
	if u.Method == v1alpha1.UpdateEvict {
		u.Evict = slotsByUID(replaced)
	} else if u.Method == v1alpha1.UpdateRestart && w.Kind == statefulSet {
		u.Evict = slotsByUID(filter(replaced, (*Pod).unready))
	}
	p.noteHealth(s, u, replaced)

	// The pods that an unfinished update has changed say nothing of how the workload was before it.
	if old := s.State.Update; unfinished(old) && !old.Rollback && old.Conclusive {
		u.Unhealthy, u.Conclusive = maps.Clone(old.Unhealthy), true
		configs.Insert(old.Configs...)
		if old.Method == u.Method || u.Method == v1alpha1.UpdateRestart {
			u.From = old.From
		}
	}
	u.Configs, u.Wanted = sets.List(configs), sets.List(wanted)
	u.Tried = v1alpha1.Versions{}
	for _, c := range w.configsOf(u) {
		c.set(u.Tried, c.newest())
	}
	return u
}

// noteHealth notes how the pods that an update replaces are before it. One that is starting counts neither way.
func (p *planner) noteHealth(s *Step, u *v1alpha1.Update, replaced []*Pod) {
	healthyFor := longestWaits(s.causes).healthyFor
	for _, pod := range replaced {
		flapping := pod.Restarted && p.now.Before(pod.Since.Add(healthyFor))
		switch {
		case pod.Ready && !flapping:
			u.Conclusive = true
		case flapping || pod.CrashLoop || !p.now.Before(pod.Created.Add(s.patience(true))):
			if u.Unhealthy == nil {
				u.Unhealthy = map[string]int32{}
			}
			u.Unhealthy[pod.Slot]++
		}
	}
	if len(replaced) == 0 {
		u.Unhealthy = map[string]int32{"": int32(s.Workload.Replicas)}
	}
}

func (s *Step) begin(u *v1alpha1.Update) {
	s.State.Update, s.Starts = u, true
	s.Evict, s.Delete, s.Reload = nil, nil, nil
	s.State.Undone = ""
	if u.Method != v1alpha1.UpdateRestart {
		s.State.Templates[s.Workload.Template] = cloneVersions(u.To.Versions)
	} else {
		s.Patch = true
	}
	s.Status, s.Reason = Updating, describeUpdate(s.Workload, u)
}

func slotsByUID(pods []*Pod) map[string]string {
	if len(pods) == 0 {
		return nil
	}
	slots := make(map[string]string, len(pods))
	for _, p := range pods {
		slots[string(p.UID)] = p.Slot
	}
	return slots
}
