package observe

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// Why says how the pods come to be in their state with a config that they got or would get.
func (g *Group) Why(key podconfig.Key) string {
	sidecar := !key.HasVersions()
	switch state := g.States[key]; {
	case state == Current && sidecar:
		return "it has the agent"
	case state == Current:
		return g.describeFiles(key)
	case g.Outcome.Findings.Refused():
		return "a new pod would be refused: " + g.Outcome.Findings.Refusal()
	case state == Missed && sidecar:
		return "created without the sidecar; config-update adds the agent when it runs"
	case state == Missed:
		return "created before the config selected it, or while Inlay was not answering"
	case !g.Outcome.Selected(key) && key.ClusterWide():
		return "the config was deleted, has failed, or no longer selects it or its namespace"
	case !g.Outcome.Selected(key):
		return "the config was deleted, has failed, or no longer selects it"
	case len(g.ChangedFiles) > 0 && !sidecar:
		return "it would now get other content in " + strings.Join(g.ChangedFiles, ", ")
	case g.unexplained:
		return "its containers or mounts changed after Inlay saw it"
	}
	return "the config, or a value in its mounts or variables, changed after the pod was created"
}

func (g *Group) describeFiles(key podconfig.Key) string {
	var files []string
	for _, f := range g.Outcome.Files {
		if f.From(key) && !f.Snapshot {
			files = append(files, fmt.Sprintf("%s in %s", f.Spec.Path, strings.Join(f.Containers, ", ")))
		}
	}
	if len(files) == 0 {
		return "it has all that the config gives it"
	}
	return "it has " + strings.Join(files, "; ")
}

// WhyNot says why a config does not select a pod.
func (n *Namespace) WhyNot(c *plan.Config, pod *plan.Pod) string {
	podLabels, node := pod.Metadata.Labels, pod.Node()
	requirements, selectable := c.Selector.Requirements()
	isUnmet := func(r labels.Requirement) bool { return !r.Matches(labels.Set(podLabels)) }
	unmet := slices.IndexFunc(requirements, isUnmet)
	required := n.Catalog.Written.Required(podLabels[v1alpha1.RequireLabel]) == c
	switch {
	case podLabels[v1alpha1.IgnoreLabel] == "true":
		return "the pod is labelled " + v1alpha1.IgnoreLabel
	case pod.Metadata.Exempt():
		return "the pod is a mirror of a static pod"
	case !required && !selectable:
		return fmt.Sprintf("the config has no selector, and the pod is not labelled %s=%s",
			v1alpha1.RequireLabel, c.Key.Name)
	case !required && unmet >= 0:
		return "the pod's labels do not meet " + requirements[unmet].String()
	case c.Preview():
		return "the config is a preview"
	case n.Catalog.Newest.Get(c.Key) != c:
		return "the config's latest version has failed"
	case len(c.Spec.NodeSelector) == 0:
		return "the pod is being deleted, or its node has gone"
	case node == "":
		return "the config has a nodeSelector, and the pod's node was not known when it was created"
	}
	return fmt.Sprintf("node %s does not have the labels %s", node, labels.Set(c.Spec.NodeSelector))
}

// Only returns the group narrowed to the pod with that name, which may leave none.
func (g *Group) Only(name string) *Group {
	only := *g
	only.Pods = slices.DeleteFunc(slices.Clone(g.Pods), func(pod *inputs.Pod) bool { return pod.Name != name })
	return &only
}

// ReadPod reads a pod as it was when it was created.
func ReadPod(view *inputs.View, name string) (*plan.Pod, error) {
	var pod corev1.Pod
	key := client.ObjectKey{Namespace: view.Namespace, Name: name}
	if err := view.Client.Get(view.Context(), key, &pod); err != nil {
		return nil, err
	}
	_, planned, err := Encode(asCreated(&pod))
	return planned, err
}
