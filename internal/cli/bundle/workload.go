package bundle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

// templatePaths says where each kind, by group, keeps its pod.
var templatePaths = map[string][]string{
	"/Pod":                   {},
	"/ReplicationController": {"spec", "template"},
	"apps/Deployment":        {"spec", "template"},
	"apps/ReplicaSet":        {"spec", "template"},
	"apps/StatefulSet":       {"spec", "template"},
	"apps/DaemonSet":         {"spec", "template"},
	"batch/Job":              {"spec", "template"},
	"batch/CronJob":          {"spec", "jobTemplate", "spec", "template"},
}

// shortKinds are kubectl's short names.
var shortKinds = map[string]string{
	"po": "pod", "rc": "replicationcontroller", "deploy": "deployment", "rs": "replicaset",
	"sts": "statefulset", "ds": "daemonset", "cj": "cronjob",
}

// Workload is a pod, or an object that makes pods.
type Workload struct {
	manifest.Document

	path     []string
	template []byte
	pod      plan.Pod
}

// newWorkload returns nil for a kind that makes no pods.
func newWorkload(d manifest.Document) (*Workload, error) {
	path, ok := templatePaths[d.Group()+"/"+d.Kind]
	if !ok {
		return nil, nil
	}
	template := d
	for _, key := range path {
		template.Node = yamldoc.Get(template.Node, key)
	}
	var err error
	template.JSON, err = yamldoc.JSON(d.File, template.Node)
	if err != nil {
		return nil, err
	}
	w := &Workload{Document: d, path: path, template: template.JSON}
	if err := template.DecodeKnown(&w.pod); err != nil {
		return nil, err
	}
	if len(w.pod.Spec.Containers) == 0 {
		return nil, d.Errorf("%s is missing or empty",
			strings.Join(slices.Concat(path, []string{"spec", "containers"}), "."))
	}
	if d.Kind == "DaemonSet" && w.pod.Node() == "" {
		w.pod.Spec.NodeName = "(any)" // Its controller pins each pod to a node, so the webhook always knows one.
	}
	return w, nil
}

// patched returns the workload with a patch applied to its pod, and all else as it was.
func (w *Workload) patched(patch []byte) (jsontext.Value, error) {
	pod, err := plan.Apply(w.template, patch)
	if err != nil || len(w.path) == 0 {
		return pod, err
	}
	replace := fmt.Appendf(nil, `[{"op":"replace","path":"/%s","value":%s}]`, strings.Join(w.path, "/"), pod)
	return plan.Apply(w.JSON, replace)
}

// workload finds KIND/NAME, spelt in any of kubectl's ways, or a NAME alone.
func (b *Bundle) workload(ref string) (*Workload, error) {
	kind, name, hasKind := strings.Cut(ref, "/")
	if !hasKind {
		name = ref
	}
	kind, _, _ = strings.Cut(strings.ToLower(kind), ".")
	var found []*Workload
	var known []string
	for _, w := range b.Workloads {
		known = append(known, w.String())
		own := strings.ToLower(w.Kind)
		if w.Name == name && (!hasKind || kind == own || kind == own+"s" || shortKinds[kind] == own) {
			found = append(found, w)
		}
	}
	if len(found) > 1 {
		found = slices.DeleteFunc(found, func(w *Workload) bool { return w.Namespace != b.options.Namespace })
		if len(found) != 1 {
			return nil, fmt.Errorf(
				"the input has several workloads that %q could mean; give KIND/NAME, and the namespace with -n", ref)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("the input has no pod or workload %q%s", ref, suggest(ref, known))
	}
	return found[0], nil
}
