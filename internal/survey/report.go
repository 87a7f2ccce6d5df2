package survey

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/revision"
)

// NotSelected is the state of a pod that a config neither chooses nor once chose. Only a report on one pod has it.
const NotSelected State = "not selected"

// Report is how the pods of one config stand. It is worked out afresh, so it holds while Inlay is down.
type Report struct {
	Namespace string `json:"namespace"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	// Ready and Message are from the config's status. Ready is "Deleted" for a config that only pods remember.
	Ready   string             `json:"ready"`
	Message string             `json:"message,omitzero"`
	Counts  v1alpha1.PodCounts `json:"counts"`
	Pods    []PodReport        `json:"pods"`
}

// PodReport is how some like pods stand with one config.
type PodReport struct {
	Names []string `json:"names"`
	State State    `json:"state"`
	Why   string   `json:"why"`
}

// Count adds the group's pods to the counts of a config that they got or would get.
func (a *Assessment) Count(key podconfig.Key, counts *v1alpha1.PodCounts) {
	*map[State]*int32{Current: &counts.Current, Stale: &counts.Stale, Missed: &counts.Missed}[a.States[key]] += int32(len(a.Pods))
}

// Reports returns a report on each config of a namespace: for all pods, or for just the named one.
func Reports(ctx context.Context, live client.Client, namespace, pod string) ([]*Report, error) {
	view := revision.NewCache(live, revision.Kinds{PodConfigs: true, Zuul: true}).View(ctx, namespace)
	configs, err := view.Configs()
	if err != nil {
		return nil, err
	}
	groups, err := groupsOf(ctx, live, configs, namespace, pod)
	if err != nil {
		return nil, err
	}

	reports := map[podconfig.Key]*Report{}
	for _, c := range configs.All() {
		reports[c.Key] = newReport(namespace, c.Key, c)
	}
	for _, g := range groups {
		// Host paths were checked when the config was written.
		o, err := view.Plan(g.Pod, configs, view, &plan.Options{AllowHostPath: true})
		if err != nil {
			return nil, err
		}
		a, err := Assess(g, o, view)
		if err == nil {
			err = a.NoteAdoption(ctx, live)
		}
		if err != nil {
			return nil, err
		}
		for key, state := range a.States {
			if reports[key] == nil {
				reports[key] = newReport(namespace, key, nil)
			}
			a.Count(key, &reports[key].Counts)
			reports[key].Pods = append(reports[key].Pods, PodReport{g.names(), state, a.why(key)})
		}
		for _, c := range configs.All() {
			if pod != "" && a.States[c.Key] == "" {
				reports[c.Key].Pods = []PodReport{{g.names(), NotSelected, whyNot(c, g.Pod)}}
			}
		}
	}

	sorted := make([]*Report, 0, len(reports))
	for _, key := range slices.SortedFunc(maps.Keys(reports), podconfig.Key.Compare) {
		sorted = append(sorted, reports[key])
	}
	return sorted, nil
}

func groupsOf(ctx context.Context, live client.Reader, configs *plan.Configs, namespace, name string) (groups []*Group, err error) {
	if name == "" {
		var pods []metav1.PartialObjectMetadata
		pods, err = ListPods(ctx, live, namespace, nil)
		groups = Groups(pods, configs)
	} else {
		pod := revision.Metadata(PodKind)
		err = live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, pod)
		groups = []*Group{{Pods: []*metav1.PartialObjectMetadata{pod}}}
	}
	if err != nil {
		return nil, fmt.Errorf("reading pods: %w", err)
	}
	groups, _, err = Load(ctx, live, groups, nil)
	return groups, err
}

func newReport(namespace string, key podconfig.Key, c *plan.Config) *Report {
	r := &Report{Namespace: namespace, Ready: "Deleted"}
	r.Kind, r.Name = key.Kind, key.Name
	if c != nil {
		r.Ready = string(metav1.ConditionUnknown)
		if ready := meta.FindStatusCondition(c.Conditions, v1alpha1.ReadyCondition); ready != nil {
			r.Ready, r.Message = string(ready.Status), ready.Message
		}
	}
	return r
}

func (g *Group) names() []string {
	names := make([]string, len(g.Pods))
	for i, pod := range g.Pods {
		names[i] = pod.Name
	}
	return names
}
