package observe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
)

// Workload is whatever makes some pods, or a pod that nothing made.
type Workload struct {
	rollout.Workload
	// Object is nil unless it is a Deployment, StatefulSet, DaemonSet or CronJob.
	Object *inputs.Workload
	// Stored is its state as it was read, or nil.
	Stored *v1alpha1.WorkloadState
	// Groups hold all its pods. There is one without pods if its current template has none.
	Groups []*Group

	pods []*inputs.Pod
}

// Group is pods that were made alike and given the same, so that one can stand for all.
type Group struct {
	Workload *Workload
	// Pods are sorted by name. There are none in a group that stands for the next pod of its workload.
	Pods []*inputs.Pod
	// Pod is one of them as it was when it was created, or the next pod. Load sets it.
	Pod *plan.Pod
	// Comparison is nil for pods that no config concerns.
	*Comparison

	key groupKey
}

type groupKey struct {
	template, record, labels string
	// node is set only where it decides what the pods get.
	node string
}

// Labels returns the labels of the group's pods.
func (g *Group) Labels() map[string]string {
	if len(g.Pods) == 0 {
		return g.Workload.Object.PodLabels
	}
	return g.Pods[0].Labels
}

// Record returns the record of the group's pods, or nil.
func (g *Group) Record() *plan.Record { return plan.ParseRecord(g.key.record) }

// Versions returns the versions that the group's pods got. A record of format version 1 names none,
// and then they are those that the pods' template is pinned to.
func (g *Group) Versions() v1alpha1.Versions {
	versions := g.Record().Versions()
	for id, hash := range versions {
		versions[id] = cmp.Or(hash, g.Workload.State.Templates[g.key.template][id])
	}
	return versions
}

// Replaced reports whether the workload has moved on to another template.
func (g *Group) Replaced() bool {
	w := g.Workload
	return w.Object != nil && len(g.Pods) > 0 && g.key.template != w.Template && !w.partitioned(g.Pods[0])
}

// Names returns the names of the group's pods.
func (g *Group) Names() []string {
	names := make([]string, len(g.Pods))
	for i, pod := range g.Pods {
		names[i] = pod.Name
	}
	return names
}

func (g *Group) String() string {
	if len(g.Pods) == 0 {
		return "the next pod of " + g.Workload.String()
	}
	return NamePods(g.Names())
}

// NamePods names the first of some pods, and counts the others.
func NamePods(names []string) string {
	if len(names) == 1 {
		return "pod " + names[0]
	}
	return fmt.Sprintf("pod %s and %d more", names[0], len(names)-1)
}

// Matcher returns the configs that choose a pod by its labels.
type Matcher func(podLabels map[string]string) []*plan.Config

// MatchAny returns a Matcher for several sets of configs.
func MatchAny(sets ...*plan.Configs) Matcher {
	return func(podLabels map[string]string) []*plan.Config {
		var matching []*plan.Config
		for _, configs := range sets {
			matching = append(matching, configs.Matching(podLabels)...)
		}
		return matching
	}
}

// Find sorts pods into workloads and groups. It returns the workloads that a config chooses or once chose,
// even those that have no pod.
func Find(view *inputs.View, pods []*inputs.Pod, match Matcher) ([]*Workload, error) {
	f, err := newFinder(view)
	if err != nil {
		return nil, err
	}
	for _, pod := range pods {
		f.add(pod)
	}
	var found []*Workload
	for _, w := range f.workloads {
		if w.concerned(match) {
			w.makeGroups(match)
			found = append(found, w)
		}
	}
	slices.SortFunc(found, func(a, b *Workload) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	return found, nil
}

// finder knows which workload each pod belongs to.
type finder struct {
	view      *inputs.View
	workloads map[types.UID]*Workload
	// owners has the owner of each template, by the template's ID.
	owners map[string]types.UID
}

func newFinder(view *inputs.View) (*finder, error) {
	ctx, namespace := view.Context(), view.Namespace
	f := &finder{view: view, workloads: map[types.UID]*Workload{}, owners: map[string]types.UID{}}
	templates := map[types.UID][]*inputs.Template{}
	for _, lister := range []inputs.Lister[*inputs.Template]{view.ReplicaSets, view.Revisions} {
		listed, err := lister.List(ctx, namespace)
		if err != nil {
			return nil, err
		}
		for _, t := range listed {
			templates[t.OwnerUID] = append(templates[t.OwnerUID], t)
			f.owners[t.ID] = t.OwnerUID
		}
	}
	for _, lister := range view.Workloads {
		listed, err := lister.List(ctx, namespace)
		if err != nil {
			return nil, err
		}
		for _, object := range listed {
			f.workloads[object.UID] = newWorkload(object, templates[object.UID])
		}
	}
	states, err := view.States.List(ctx, namespace)
	for _, state := range states {
		if w := f.workloads[types.UID(state.Name)]; w != nil {
			w.Stored, w.State = state, state.Spec
		}
	}
	return f, err
}

func newWorkload(object *inputs.Workload, templates []*inputs.Template) *Workload {
	w := &Workload{Object: object, Workload: rollout.Workload{
		Kind: object.Kind, Namespace: object.Namespace, Name: object.Name,
		Unmanaged: object.Unmanaged, Paused: object.Paused, Recreate: object.Recreate,
		Generation: object.Generation, Token: object.Token, Template: object.CurrentTemplate(templates),
		Replicas: object.Replicas, MaxUnavailable: object.MaxUnavailable,
	}}
	if object.DeletionTimestamp != nil {
		w.Unmanaged, w.Replicas = "it is being deleted", 0
	}
	for _, t := range templates {
		w.Templates = append(w.Templates, t.ID)
	}
	return w
}

func (f *finder) add(pod *inputs.Pod) {
	if pod.Exempt() || f.nodeHasGone(pod) {
		return
	}
	w := f.workloadOf(pod)
	switch {
	case pod.DeletionTimestamp == nil:
		w.pods = append(w.pods, pod)
	case pod.DeletionTimestamp.After(w.LastDeletion):
		w.LastDeletion = pod.DeletionTimestamp.Time
	}
}

// nodeHasGone is false on an error, since a user who runs a command may not be allowed to read nodes.
func (f *finder) nodeHasGone(pod *inputs.Pod) bool {
	if pod.Node == "" || !pod.Owner.Is(inputs.DaemonSetKind) && f.view.IsLive() {
		return false
	}
	node, err := f.view.Node(pod.Node)
	return node == nil && err == nil
}

func (f *finder) workloadOf(pod *inputs.Pod) *Workload {
	if w := f.workloads[f.owners[pod.Template()]]; w != nil {
		return w
	}
	uid := cmp.Or(pod.Owner.UID, pod.UID)
	if f.workloads[uid] == nil {
		w := &Workload{Workload: rollout.Workload{
			Kind: pod.Owner.Kind, Namespace: pod.Namespace, Name: pod.Owner.Name, Unmanaged: inputs.NotRolled,
		}}
		if pod.Owner.UID == "" {
			w.Kind, w.Name, w.Unmanaged = inputs.PodKind.Kind, pod.Name, "no controller would create it again"
		}
		f.workloads[uid] = w
	}
	return f.workloads[uid]
}

func (w *Workload) concerned(match Matcher) bool {
	if w.Stored != nil || w.Object != nil && len(match(w.Object.PodLabels)) > 0 {
		return true
	}
	concerned := func(pod *inputs.Pod) bool { return pod.Record() != "" || len(match(pod.Labels)) > 0 }
	return slices.ContainsFunc(w.pods, concerned)
}

func (w *Workload) makeGroups(match Matcher) {
	slices.SortFunc(w.pods, func(a, b *inputs.Pod) int { return cmp.Compare(a.Name, b.Name) })
	byKey := map[groupKey]*Group{}
	for _, pod := range w.pods {
		key := groupKey{template: pod.Template(), record: pod.Record(), labels: labels.Set(pod.Labels).String()}
		if pod.Owner.Is(inputs.DaemonSetKind) && slices.ContainsFunc(match(pod.Labels), selectsNodes) {
			key.node = pod.Node
		}
		if byKey[key] == nil {
			byKey[key] = &Group{Workload: w, key: key}
			w.Groups = append(w.Groups, byKey[key])
		}
		byKey[key].Pods = append(byKey[key].Pods, pod)
	}
	hasCurrent := slices.ContainsFunc(w.Groups, func(g *Group) bool { return g.key.template == w.Template })
	if w.Object != nil && !hasCurrent {
		w.Groups = append(w.Groups, &Group{Workload: w, key: groupKey{template: w.Template}})
	}
}

func selectsNodes(c *plan.Config) bool { return len(c.Spec.NodeSelector) > 0 }

func (w *Workload) partitioned(pod *inputs.Pod) bool {
	ordinal, err := strconv.Atoi(pod.Labels[appsv1.PodIndexLabel])
	return w.Kind == inputs.StatefulSetKind.Kind && w.Object != nil && err == nil && ordinal < w.Object.Partition
}

// slot is what a pod shares with the pod that replaces it.
func (w *Workload) slot(pod *inputs.Pod) string {
	switch w.Kind {
	case inputs.DaemonSetKind.Kind:
		return pod.Node
	case inputs.StatefulSetKind.Kind:
		return pod.Name
	}
	return ""
}

// NextLabels returns the labels of the pod that would replace one of the group's.
func (g *Group) NextLabels() map[string]string {
	object := g.Workload.Object
	if object == nil {
		return g.Labels()
	}
	next := labels.Merge(object.PodLabels, nil)
	if object.Kind == inputs.StatefulSetKind.Kind {
		ordinal := strconv.Itoa(object.FirstOrdinal)
		if len(g.Pods) > 0 {
			ordinal = cmp.Or(g.Pods[0].Labels[appsv1.PodIndexLabel], ordinal)
		}
		maps.Copy(next,
			labels.Set{appsv1.PodIndexLabel: ordinal, appsv1.StatefulSetPodNameLabel: object.Name + "-" + ordinal})
	}
	return next
}
