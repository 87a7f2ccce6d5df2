package status

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
	"github.com/inlay-k8s/inlay/internal/podconfig/validate"
)

// NotSelected is the state of a pod that a config neither chooses nor once chose. Only a report on one pod has it.
const NotSelected observe.State = "not selected"

// Query is what to report on.
type Query struct {
	Namespace string
	// Pod narrows the report to one pod.
	Pod           string
	AllNamespaces bool
}

// Report is how configs and the webhook stand.
type Report struct {
	Configs []*Config `json:"configs"`
	Webhook struct {
		Answers bool   `json:"answers"`
		Detail  string `json:"detail"`
	} `json:"webhook"`
}

// Config is how the pods of one config stand.
type Config struct {
	Namespace string `json:"namespace"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	// Ready and Message are from the config's status. Ready is "Deleted" for a config that only pods remember.
	Ready   string             `json:"ready"`
	Message string             `json:"message,omitzero"`
	Counts  v1alpha1.PodCounts `json:"counts"`
	Pods    []Pods             `json:"pods"`
	// Hidden is true for a ClusterPodConfig that the user may not read. Its counts are then unknown.
	Hidden bool `json:"hidden,omitzero"`
}

// Pods is how some like pods stand with one config.
type Pods struct {
	Names []string      `json:"names"`
	State observe.State `json:"state"`
	Why   string        `json:"why"`
	// Next says what becomes of pods that are not current.
	Next string `json:"next,omitzero"`
}

// Read answers a query.
func Read(ctx context.Context, cache *inputs.Cache, query Query) (*Report, error) {
	root := cache.LiveView(ctx, "")
	namespaces, err := namespacesOf(root, query)
	if err != nil {
		return nil, err
	}
	configs := make([][]*Config, len(namespaces))
	err = observe.InParallel(namespaces, func(i int, namespace string) (err error) {
		configs[i], err = readNamespace(root.In(namespace), query.Pod)
		return err
	})
	if err != nil {
		return nil, err
	}
	report := &Report{Configs: slices.Concat(configs...)}
	probed := query.Namespace
	if len(namespaces) > 0 {
		probed = namespaces[len(namespaces)-1]
	}
	report.Webhook.Answers, report.Webhook.Detail = validate.ProbeWebhook(ctx, cache.Client, probed)
	return report, nil
}

func namespacesOf(root *inputs.View, query Query) ([]string, error) {
	ctx := root.Context()
	if !query.AllNamespaces {
		// A user may work in a namespace without being allowed to read it.
		namespace, err := root.Metadata[inputs.NamespaceKind].Get(ctx, "", query.Namespace)
		if namespace == nil && err == nil {
			return nil, fmt.Errorf("the cluster has no namespace %q", query.Namespace)
		}
		return []string{query.Namespace}, nil
	}
	found := sets.New[string]()
	for _, lister := range root.Configs {
		configs, err := lister.List(ctx, metav1.NamespaceAll)
		if err != nil {
			return nil, err
		}
		for _, config := range configs {
			found.Insert(config.GetNamespace())
		}
	}
	cluster, err := root.Cluster()
	if err != nil {
		return nil, err
	}
	reached, err := root.Reached(cluster)
	for _, namespace := range reached {
		found.Insert(namespace.Name)
	}
	return sets.List(found), err
}

// namespace gathers the reports of one namespace.
type namespace struct {
	*observe.Namespace
	configs map[podconfig.Key]*Config
	hidden  []podconfig.Key
}

func readNamespace(view *inputs.View, pod string) ([]*Config, error) {
	// Host paths were checked when the config was written.
	observed, err := observe.New(view, &plan.Options{AllowHostPath: true})
	if err == nil {
		err = observed.Observe()
	}
	if err != nil {
		return nil, err
	}
	hidden, err := observed.Hidden()
	if err != nil {
		return nil, err
	}
	n := &namespace{observed, map[podconfig.Key]*Config{}, hidden}
	for _, key := range hidden {
		n.addHidden(key)
	}
	for _, c := range n.Catalog.Written.All() {
		n.config(c.Key)
	}
	for i, step := range n.Plan(time.Now()).Steps {
		for _, g := range n.Workloads[i].Groups {
			if pod != "" {
				g = g.Only(pod)
			}
			n.addGroup(g, step)
		}
	}
	if pod != "" {
		if err := n.addUnselected(pod); err != nil {
			return nil, err
		}
	}

	var sorted []*Config
	for _, key := range slices.SortedFunc(maps.Keys(n.configs), podconfig.Key.Compare) {
		sorted = append(sorted, n.configs[key])
	}
	return sorted, nil
}

func (n *namespace) config(key podconfig.Key) *Config {
	if n.configs[key] != nil {
		return n.configs[key]
	}
	report := &Config{Namespace: n.View.Namespace, Kind: key.Kind, Name: key.Name, Ready: "Deleted"}
	c := n.Catalog.Written.Get(key)
	h := n.Catalog.History(key)
	if h != nil {
		c = h.Written // A ClusterPodConfig may exist, and no longer select the namespace.
	}
	if c != nil {
		report.Ready = string(metav1.ConditionUnknown)
		ready := meta.FindStatusCondition(c.Conditions, v1alpha1.ReadyCondition)
		if ready != nil {
			report.Ready, report.Message = string(ready.Status), ready.Message
		}
	}
	n.configs[key] = report
	return report
}

func (n *namespace) addGroup(g *observe.Group, step *rollout.Step) {
	if g.Comparison == nil || len(g.Pods) == 0 {
		return
	}
	for key, state := range g.States {
		report := n.config(key)
		why := n.whyUnknown(g, key)
		if why != "" {
			report.Pods = append(report.Pods, Pods{Names: g.Names(), State: Unknown, Why: why})
			continue
		}
		pods := Pods{Names: g.Names(), State: state, Why: g.Why(key)}
		if state != observe.Current && key.HasVersions() {
			pods.Next = describeNext(step, n.Configs[key])
		}
		report.Pods = append(report.Pods, pods)
		g.Count(key, &report.Counts)
	}
}

func describeNext(step *rollout.Step, c *rollout.Config) string {
	switch status, reason := step.StatusFor(c); status {
	case rollout.Waiting:
		return fmt.Sprintf("%s waits for its turn", step.Workload)
	case rollout.Updating:
		return fmt.Sprintf("%s is being rolled", step.Workload)
	default:
		return fmt.Sprintf("%s is not restarted: %s", step.Workload, reason)
	}
}

// addUnselected says why each config that has nothing on a pod does not select it.
func (n *namespace) addUnselected(name string) error {
	pod, err := observe.ReadPod(n.View, name)
	if err != nil {
		return err
	}
	for _, c := range n.Catalog.Written.All() {
		if report := n.configs[c.Key]; len(report.Pods) == 0 {
			report.Pods = []Pods{{Names: []string{name}, State: NotSelected, Why: n.WhyNot(c, pod)}}
		}
	}
	return nil
}
