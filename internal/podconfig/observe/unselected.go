package observe

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/text"
)

// WarnUnselected returns the warning for a config that selects nothing, with the nearest label that is in use.
// A config without a selector gets none, since pods that require it may come at any time.
func WarnUnselected(c *plan.Config, inUse []string) podconfig.Findings {
	requirements, selectable := c.Selector.Requirements()
	if !selectable || len(requirements) == 0 {
		return nil
	}
	hint := ""
	for _, r := range requirements {
		nearest, found := text.Nearest(r.String(), inUse)
		if found && !slices.Contains(inUse, r.String()) {
			hint = fmt.Sprintf("; did you mean %s?", nearest)
		}
	}
	var findings podconfig.Findings
	where := "this namespace"
	if c.Key.ClusterWide() {
		where = "its namespaces"
	}
	findings.Warn(c.Key, "selector", "selects no pod or workload in "+where+hint)
	return findings
}

// LabelsInUse returns each label of the namespace's pods and templates, as key=value.
func LabelsInUse(view *inputs.View) ([]string, error) {
	inUse := sets.New[string]()
	add := func(set map[string]string) {
		for key, value := range set {
			inUse.Insert(labels.Set{key: value}.String())
		}
	}
	for _, lister := range view.Workloads {
		workloads, err := lister.List(view.Context(), view.Namespace)
		if err != nil {
			return nil, err
		}
		for _, w := range workloads {
			add(w.PodLabels)
		}
	}
	pods, err := view.Pods.List(view.Context(), view.Namespace)
	for _, pod := range pods {
		// Its workload's template has the labels that matter, and one pod's hash is no help.
		if pod.Owner.UID == "" {
			add(pod.Labels)
		}
	}
	return sets.List(inUse), err
}
