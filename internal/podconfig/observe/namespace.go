package observe

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
)

// Why a difference is no reason to replace a pod.
const (
	unknownConfig = "Inlay has no version of its PodConfig, as after an uninstall or a restore; create that again, " +
		"or restart the workload to take it away"
	changedLabels  = "its pods' labels were changed after they were created, so new ones would be no different"
	changedLater   = "something changed the pod after Inlay did, which a restart would not mend"
	schedulerStays = "Zuul schedulers are never restarted"
)

// Namespace is an observation of one namespace. The caller sets the first fields, and calls Observe.
type Namespace struct {
	View    *inputs.View
	Options *plan.Options
	// Catalog and Source are the view's, unless the caller asks what would happen with others.
	Catalog *inputs.Catalog
	Source  inject.Source
	// Shared is set where several namespaces are to be planned together.
	Shared Shared
	// Memo is what the last observation left, and then what this one leaves.
	Memo Memo

	// Pods are all the unfinished pods.
	Pods      []*inputs.Pod
	Workloads []*Workload
	// Groups are the workloads' groups that a config concerns.
	Groups []*Group
	// Configs has the versioned configs, by key. That includes any that only a pod's record knows of.
	Configs map[podconfig.Key]*rollout.Config
	Checks  []*Check
	// CheckPods are all that exist, needed or not.
	CheckPods []*inputs.CheckPod

	previous Memo
}

// Memo saves the next observation of a namespace its API calls.
type Memo struct {
	samples     Samples
	differences map[contentPair]difference
}

// New returns a namespace that has yet to be observed.
func New(view *inputs.View, options *plan.Options) (*Namespace, error) {
	catalog, err := view.Catalog()
	return &Namespace{View: view, Options: options, Catalog: catalog, Source: view}, err
}

// Observe compares every pod with what it would get now.
func (n *Namespace) Observe() error {
	var err error
	if n.Pods, err = n.View.Pods.List(n.View.Context(), n.View.Namespace); err != nil {
		return err
	}
	match := MatchAny(n.Catalog.Written, n.Catalog.Newest)
	if n.Workloads, err = Find(n.View, n.Pods, match); err != nil {
		return err
	}
	if err := n.compareGroups(match); err != nil {
		return err
	}
	n.Configs = map[podconfig.Key]*rollout.Config{}
	for _, h := range n.Catalog.Histories() {
		n.Configs[h.Key] = cmp.Or(n.Shared[h.Key], h.ForRollout())
	}
	for _, w := range n.Workloads {
		n.describe(w, match)
	}
	return n.findChecks()
}

// Plan decides what to do next.
func (n *Namespace) Plan(now time.Time) *rollout.Decision {
	whole, _ := PlanTogether(now, nil, []*Namespace{n})
	return whole
}

// Lint plans a pod under some configs, with every warning.
func (n *Namespace) Lint(pod *plan.Pod, configs *plan.Configs) (*inject.Outcome, error) {
	return n.View.Lint(pod, configs, n.Source, n.Options)
}

func (n *Namespace) compareGroups(match Matcher) error {
	var concerned []*Group
	for _, w := range n.Workloads {
		for _, g := range w.Groups {
			if g.key.record != "" || len(match(g.Labels())) > 0 {
				concerned = append(concerned, g)
			}
		}
	}
	n.previous, n.Memo = n.Memo, Memo{differences: map[contentPair]difference{}}
	var err error
	if n.Memo.samples, err = Load(n.View, concerned, n.previous.samples); err != nil {
		return err
	}
	for _, g := range concerned {
		if g.Pod == nil {
			g.Workload.LastDeletion = time.Now()
			continue
		}
		outcome, err := n.Lint(g.Pod, n.Catalog.Newest)
		if err != nil {
			return err
		}
		g.Comparison = &Comparison{
			Outcome:   outcome,
			States:    map[podconfig.Key]State{},
			Lost:      map[string]*inject.Revision{},
			causes:    map[podconfig.Key]bool{},
			baseEdits: map[podconfig.Key]string{},
		}
		n.Groups = append(n.Groups, g)
		if len(g.Pods) > 0 {
			err = n.compare(g)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// describe fills in what a rollout needs to know of a workload.
func (n *Namespace) describe(w *Workload, match Matcher) {
	w.Newest = v1alpha1.Versions{}
	keys := sets.New[podconfig.Key]()
	for _, g := range w.Groups {
		matching := n.Catalog.Newest.Matching(g.NextLabels())
		if !g.Replaced() { // A controller or another webhook may add a label to each pod.
			matching = append(matching, n.Catalog.Newest.Matching(g.Labels())...)
		}
		for _, c := range matching {
			if c.Key.HasVersions() {
				w.Newest[c.Key.ID()] = c.Version
			}
		}
		for _, c := range match(g.NextLabels()) {
			keys.Insert(c.Key)
		}
		if g.Comparison == nil {
			continue
		}
		keys.Insert(slices.Collect(maps.Keys(g.States))...)
		if g.Outcome.SidecarConfig != nil {
			w.Unmanaged = schedulerStays
		}
	}
	for id := range w.State.Templates[w.Template] {
		keys.Insert(podconfig.ParseID(id))
	}
	keys.Insert(n.configsOfUpdate(w.State.Update)...)

	for _, key := range slices.SortedFunc(maps.Keys(keys), podconfig.Key.Compare) {
		if !key.HasVersions() {
			continue
		}
		w.Configs = append(w.Configs, n.config(key))
		if n.goesFirst(w, key) {
			w.FirstFor = append(w.FirstFor, n.config(key))
		}
	}
	for _, g := range w.Groups {
		n.describePods(g)
	}
}

// configsOfUpdate returns the configs that an update still matters to. A workload that has lost a config
// is part of that rollout until it has ended, since it may be the one that shows the loss to be harmless.
func (n *Namespace) configsOfUpdate(u *v1alpha1.Update) []podconfig.Key {
	if u == nil {
		return nil
	}
	var keys []podconfig.Key
	for _, id := range u.Configs {
		key := podconfig.ParseID(id)
		h := n.Catalog.History(key)
		if u.Phase != v1alpha1.UpdateSucceeded || h != nil && h.Latest().Outcome == nil {
			keys = append(keys, key)
		}
	}
	return keys
}

// config makes up a config for one that Inlay has no version of.
func (n *Namespace) config(key podconfig.Key) *rollout.Config {
	if n.Configs[key] == nil {
		n.Configs[key] = &rollout.Config{Key: key, Versions: []rollout.Version{{Hash: rollout.Absent}}}
	}
	return n.Configs[key]
}

func (n *Namespace) goesFirst(w *Workload, key podconfig.Key) bool {
	h := n.Catalog.History(key)
	if h == nil || w.Object == nil {
		return false
	}
	first, err := metav1.LabelSelectorAsSelector(h.LastSpec().Rollout.First)
	return err == nil && first.Matches(labels.Set(w.Object.PodLabels))
}

func (n *Namespace) describePods(g *Group) {
	w := g.Workload
	like := rollout.Pod{Template: g.key.template, Versions: g.Versions(), Reload: g.reloadOf()}
	if g.Comparison != nil {
		like.Wanted, like.Obstacle, like.Causes = g.wanted(), g.obstacle(), n.causes(g)
	}
	if len(g.Pods) == 0 {
		n.describeNext(w, like)
		return
	}
	for _, listed := range g.Pods {
		pod := like
		pod.Name, pod.UID = listed.Name, listed.UID
		pod.Created, pod.Health = listed.CreationTimestamp.Time, listed.After(like.Reload.Request)
		pod.Slot, pod.Partitioned = w.slot(listed), w.partitioned(listed)
		w.Pods = append(w.Pods, &pod)
	}
}

// describeNext counts a template without pods as behind if it is pinned to other versions than the newest.
// Those may be why it has no pods.
func (n *Namespace) describeNext(w *Workload, next rollout.Pod) {
	if w.Template == "" || w.Replicas == 0 || w.Kind == inputs.StatefulSetKind.Kind && len(w.pods) > 0 {
		return
	}
	pins, pinned := w.State.Templates[w.Template]
	for _, c := range w.Configs {
		if pinned && c.In(pins) != c.In(w.Newest) {
			next.Causes = append(next.Causes, rollout.Cause{Config: c, Edit: true, Had: c.In(pins)})
		}
	}
	w.Next = &next
}

func (n *Namespace) causes(g *Group) []rollout.Cause {
	var causes []rollout.Cause
	had := g.Versions()
	matching, nextMatching := n.Catalog.Newest.Matching(g.Labels()), n.Catalog.Newest.Matching(g.NextLabels())
	for _, key := range slices.SortedFunc(maps.Keys(g.causes), podconfig.Key.Compare) {
		cause := rollout.Cause{Config: n.config(key), Edit: g.causes[key]}
		cause.Had = cause.Config.In(had)
		config := n.Catalog.Newest.Get(key)
		switch {
		case n.Catalog.History(key) == nil:
			cause.Edit, cause.Obstacle = false, unknownConfig
		case g.unexplained:
			cause.Obstacle = changedLater
		case !g.Replaced() && slices.Contains(matching, config) != slices.Contains(nextMatching, config):
			cause.Edit, cause.Obstacle = false, changedLabels
		}
		causes = append(causes, cause)
	}
	for _, key := range slices.SortedFunc(maps.Keys(g.baseEdits), podconfig.Key.Compare) {
		if _, isCause := g.causes[key]; !isCause {
			causes = append(causes, rollout.Cause{Config: n.config(key), Obstacle: g.baseEdits[key], Kept: true})
		}
	}
	return causes
}
