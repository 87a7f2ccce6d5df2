package rollout

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
		if u != nil && !u.Rollback && u.Started.After(p.decision.Pending[c].began) {
			return u.Started.Time
		}
	}
	return time.Time{}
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
	configs := sets.New[string]()
	for _, c := range s.causes {
		configs.Insert(c.Key.ID())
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
	u.Configs, u.Wanted = sets.List(configs), s.wanted()
	s.inherit(u)

	u.Tried = v1alpha1.Versions{}
	for _, c := range w.configsOf(u) {
		c.set(u.Tried, c.newest())
	}
	return u
}

// wanted returns the digests of what the pods that are due would get.
func (s *Step) wanted() []string {
	wanted := sets.New[string]()
	for _, pod := range s.Due {
		wanted.Insert(pod.Wanted)
	}
	return sets.List(wanted)
}

// inherit makes an update the continuation of an unfinished one,
// because the pods which that has changed say nothing of how the workload was before it.
func (s *Step) inherit(u *v1alpha1.Update) {
	old := s.State.Update
	if !unfinished(old) {
		return
	}
	configs := sets.New(old.Configs...)
	// If new pods fail even after a rollback, their workload may be broken for good. It must not fail every later edit.
	startsAfresh := old.Method != v1alpha1.UpdateReload && slices.ContainsFunc(s.Due, (*Pod).edited)
	switch {
	case old.Rollback && !startsAfresh && configs.HasAny(u.Configs...):
		u.Unhealthy, u.Conclusive = maps.Clone(old.Unhealthy), u.Conclusive || old.Conclusive
	case !old.Rollback && old.Conclusive:
		u.Unhealthy, u.Conclusive = maps.Clone(old.Unhealthy), true
		if !s.harmRemains() {
			configs.Insert(u.Configs...)
		}
		u.Configs = sets.List(configs)
		if old.Method == u.Method || u.Method == v1alpha1.UpdateRestart {
			u.From = old.From
		}
	}
}

// harmRemains reports whether the last update failed, and none of its configs has anything new for the pods that it
// changed. The next update then says nothing of any other config.
func (s *Step) harmRemains() bool {
	w, u := s.Workload, s.State.Update
	changed, _ := splitPods(w, u)
	mends := func(c Cause) bool { return c.rolls() && slices.Contains(u.Configs, c.Config.Key.ID()) }
	mended := func(pod *Pod) bool { return slices.ContainsFunc(pod.Causes, mends) }
	return u.Phase == v1alpha1.UpdateFailed && !slices.ContainsFunc(changed, mended)
}

// noteHealth notes how the workload's pods are before an update. One that is starting counts neither way.
func (p *planner) noteHealth(s *Step, u *v1alpha1.Update, replaced []*Pod) {
	healthyFor := longestWaits(s.causes).healthyFor
	flapping := func(pod *Pod) bool { return pod.Restarted && p.now.Before(pod.Since.Add(healthyFor)) }
	healthy := func(pod *Pod) bool { return pod.Ready && !flapping(pod) }
	u.Conclusive = slices.ContainsFunc(replaced, healthy)
	for _, pod := range s.Workload.Pods {
		starting := !flapping(pod) && !pod.CrashLoop && p.now.Before(pod.Created.Add(s.patience(true)))
		if healthy(pod) || starting {
			continue
		}
		if u.Unhealthy == nil {
			u.Unhealthy = map[string]int32{}
		}
		u.Unhealthy[pod.Slot]++
	}
	if len(replaced) == 0 {
		u.Unhealthy = map[string]int32{"": int32(s.Workload.Replicas)}
	}
}

func (s *Step) begin(u *v1alpha1.Update) {
	s.State.Update, s.Starts = u, true
	s.Evict, s.Delete, s.Reload = nil, nil, nil
	s.State.Undone = ""
	switch u.Method {
	case v1alpha1.UpdateRestart:
		s.Patch = true
	case v1alpha1.UpdateEvict:
		s.State.Templates[s.Workload.Template] = cloneVersions(u.To.Versions)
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
