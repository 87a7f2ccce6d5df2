package survey

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// why says how the pods come to be in their state with a config that they got or would get.
func (a *Assessment) why(key podconfig.Key) string {
	switch state := a.States[key]; {
	case state == Current:
		return a.got(key)
	case a.Outcome.Findings.Refused():
		return "a new pod would be refused: " + a.Outcome.Findings.Refusal()
	case state == Missed && isZuul(key):
		return "created without the sidecar; config-update adds the agent when it runs"
	case state == Missed:
		return "created before the config selected it, or while Inlay was not answering"
	case !a.Outcome.Selected(key):
		return "the config was deleted, or no longer selects it"
	case len(a.ChangedFiles) > 0 && !isZuul(key):
		return "it would now get other content in " + strings.Join(a.ChangedFiles, ", ")
	case isZuul(key) || slices.Contains(a.edited, key):
		return "the config, or a value in its mounts or variables, changed after the pod was created"
	}
	return "its containers or mounts changed after Inlay saw it"
}

func (a *Assessment) got(key podconfig.Key) string {
	if isZuul(key) {
		return "it has the agent"
	}
	var files []string
	for _, f := range a.Outcome.Files {
		if f.From(key) {
			files = append(files, fmt.Sprintf("%s in %s", f.Spec.Path, strings.Join(f.Containers, ", ")))
		}
	}
	if len(files) == 0 {
		return "it has all that the config gives it"
	}
	return "it has " + strings.Join(files, "; ")
}

// whyNot says why a config does not select a pod.
func whyNot(c *plan.Config, pod *plan.Pod) string {
	podLabels, node := pod.Metadata.Labels, pod.Node()
	requirements, selectable := c.Selector.Requirements()
	unmet := slices.IndexFunc(requirements, func(r labels.Requirement) bool { return !r.Matches(labels.Set(podLabels)) })
	required := podLabels[v1alpha1.RequireLabel] == c.Key.ID()
	switch {
	case podLabels[v1alpha1.IgnoreLabel] == "true":
		return "the pod is labelled " + v1alpha1.IgnoreLabel
	case !required && !selectable:
		return fmt.Sprintf("the config has no selector, and the pod is not labelled %s=%s", v1alpha1.RequireLabel, c.Meta.Name)
	case !required && unmet >= 0:
		return "the pod's labels do not meet " + requirements[unmet].String()
	case c.Preview():
		return "the config is a preview"
	case c.Sidecar != nil || len(c.Spec.NodeSelector) == 0:
		return "the pod is a mirror of a static pod"
	case node == "":
		return "the config has a nodeSelector, and the pod's node was not known when it was created"
	}
	return fmt.Sprintf("node %s does not have the labels %s", node, labels.Set(c.Spec.NodeSelector))
}
