package impact

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/cli/bundle"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
)

// Report is what would change.
type Report struct {
	Workloads []*Workload        `json:"workloads"`
	Findings  podconfig.Findings `json:"findings"`
	// Unseen is what the report leaves out, because its user may not read it.
	Unseen []string `json:"unseen,omitempty"`
}

// Workload is those of a workload's pods that would all get the same changes.
type Workload struct {
	Namespace string `json:"namespace"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Pods      int    `json:"pods"`
	// Changes is empty for pods that would only catch up with an earlier change.
	Changes  []inject.Change `json:"changes"`
	Restarts bool            `json:"restarts"`
	// Reloads is true if the running pods would get the changes in place, with no restart.
	Reloads bool `json:"reloads,omitzero"`
	// Replaced counts the pods that the restart would replace, which may be more than would change.
	Replaced int `json:"replaced,omitzero"`
	// Reason says why it would not be restarted.
	Reason string `json:"reason,omitzero"`
}

// Action is what would be done with the manifests.
type Action int

// The actions.
const (
	Apply Action = iota
	// Delete takes the configs away, and passes over the other documents.
	Delete
)

// options leave the installation's own policy, on host paths, to the cluster's dry run.
var options = &plan.Options{AllowHostPath: true}

// Of compares what running pods would be given now with what they would be given after the action.
func Of(ctx context.Context, cache *inputs.Cache, b *bundle.Bundle, action Action) (*Report, error) {
	wide := newClusterWide(cache.LiveView(ctx, ""), b, action)
	names, err := wide.namespaces(b)
	if err != nil {
		return nil, err
	}
	comparisons := make([]*comparison, len(names))
	for i, name := range names {
		comparisons[i] = &comparison{
			report: new(Report), namespace: b.Namespace(name), view: wide.view.In(name), used: map[podconfig.Key]bool{},
		}
	}
	err = observe.InParallel(comparisons, func(_ int, c *comparison) error { return c.run(action, wide.given) })
	if err != nil {
		return nil, err
	}
	found, err := wide.check(comparisons)
	if err != nil {
		return nil, err
	}
	report := &Report{Findings: found, Unseen: wide.unseen()}
	for _, c := range comparisons {
		own := c.findings.Where(func(f podconfig.Finding) bool { return !isClusterWide(f) })
		report.Findings.Add(c.namespace.Locate(own)...)
		report.Workloads = append(report.Workloads, c.report.Workloads...)
		report.Unseen = append(report.Unseen, c.report.Unseen...)
	}
	if action == Delete || report.Findings.Err() != nil {
		return report, nil
	}

	for _, c := range comparisons {
		found, err := c.submitConfigs(ctx, cache.Client)
		if err != nil {
			return nil, err
		}
		report.Findings = append(report.Findings, found...)
	}
	found, err = wide.submit(ctx, b)
	if err != nil {
		return nil, err
	}
	report.Findings.Add(found...)
	found, err = submitSchemas(ctx, cache.Client, b)
	report.Findings.Add(found...)
	return report, err
}

// comparison is the work on one namespace.
type comparison struct {
	report    *Report
	namespace *bundle.Namespace
	// given includes the input's ClusterPodConfigs.
	given *plan.Configs

	// view and now are the cluster as it is, and next is the cluster after the action.
	view *inputs.View
	now  *inputs.Catalog
	next *observe.Namespace

	used     map[podconfig.Key]bool // the configs that select a pod afterwards
	findings podconfig.Findings
}

func (c *comparison) run(action Action, clusterWide []*plan.Config) error {
	var err error
	c.next, err = observe.New(c.view, options)
	if err != nil {
		return err
	}
	c.now, c.given = c.next.Catalog, plan.NewConfigs(append(c.namespace.Active(), clusterWide...)...)
	if action == Delete {
		c.next.Catalog = c.now.With(nil, c.given.All())
	} else {
		c.next.Catalog = c.now.Labelled(c.namespace.Labels()).With(c.given.All(), nil)
		c.next.Source = c.namespace.Over(c.view)
	}
	if err := c.next.Observe(); err != nil {
		return err
	}
	for i, step := range c.next.Plan(time.Now()).Steps {
		for _, group := range c.next.Workloads[i].Groups {
			if err := c.compare(group, step); err != nil {
				return err
			}
		}
	}
	if err := c.noteHidden(); err != nil {
		return err
	}
	for _, config := range c.namespace.Configs {
		var own podconfig.Findings
		if action == Apply {
			own, err = c.check(config)
			if err != nil {
				return err
			}
		} else if c.now.Written.Get(config.Key) == nil {
			own.Warn(config.Key, "metadata.name", "does not exist in namespace "+c.namespace.Name)
		}
		c.findings = append(c.findings, own...)
	}
	return nil
}

func (c *comparison) compare(group *observe.Group, step *rollout.Step) error {
	if group.Comparison == nil || group.Replaced() {
		return nil
	}
	after := group.Outcome
	before, err := c.view.Lint(group.Pod, c.now.Newest, c.view, options)
	if err != nil {
		return err
	}
	for _, config := range after.Configs {
		c.used[config.Key] = true
	}
	if after.SidecarConfig != nil {
		c.used[after.SidecarConfig.Key] = true
	}
	// What is wrong already, with configs that are not being written, is not this change's doing.
	for _, f := range after.Findings {
		if c.given.Get(f.Config) != nil || !slices.Contains(before.Findings, f) {
			if f.Missing && len(group.Pods) == 0 {
				f.Severity = podconfig.Warning
			}
			c.findings = append(c.findings, f)
		}
	}
	if after.Findings.Refused() || len(group.Pods) == 0 {
		return nil
	}

	changes := inject.ChangesWithBases(before, after)
	old, wanted := before.ConfigHash(before.SidecarConfig), after.ConfigHash(after.SidecarConfig)
	if old != wanted {
		changes = append(changes, sidecarChange(old, wanted))
	}
	w := &Workload{Namespace: c.namespace.Name, Kind: group.Workload.Kind, Name: group.Workload.Name, Changes: changes}
	w.Reason = whyNoRestart(group, step)
	if w.Reason == "" {
		w.Reloads, w.Replaced = step.Method == v1alpha1.UpdateReload, step.Replaces()
		w.Restarts = !w.Reloads
	}
	if len(changes) > 0 || w.Reason == "" && c.releases(step) {
		c.report.add(w, len(group.Pods))
	}
	return nil
}

func whyNoRestart(group *observe.Group, step *rollout.Step) string {
	switch {
	case group.Outcome.SidecarConfig != nil:
		return group.Workload.Unmanaged
	case !group.Behind() && group.BaseEdit() != "":
		return group.BaseEdit()
	case !group.Behind():
		return "its pods have these settings already"
	}
	return step.WhyNoUpdate()
}

// releases reports whether the action lets go a restart that onChange or a pause has been holding back.
func (c *comparison) releases(step *rollout.Step) bool {
	return slices.ContainsFunc(step.Workload.Configs, func(config *rollout.Config) bool {
		status, _ := step.StatusFor(config)
		h := c.now.History(config.Key)
		return status == rollout.Waiting && h != nil && (!h.Policy().Rolls || h.Policy().Paused)
	})
}

func sidecarChange(old, wanted string) inject.Change {
	change := inject.Change{Kind: "sidecar", Name: "inlay-agent", How: render.Changed}
	if old == "" {
		change.How = render.Added
	} else if wanted == "" {
		change.How = render.Removed
	}
	return change
}

// check finds the faults of a config that no running pod has shown up.
func (c *comparison) check(config *plan.Config) (podconfig.Findings, error) {
	findings := config.Check(options)
	excluded := new(podconfig.Scope).Excludes(c.namespace.Name)
	if excluded != "" {
		findings.Refuse(config.Key, "metadata.namespace", excluded)
	}
	findings.Add(warnOfPreview(config)...)
	if c.used[config.Key] {
		return findings, nil
	}
	inUse, err := observe.LabelsInUse(c.view)
	if err != nil {
		return nil, err
	}
	findings.Add(observe.WarnUnselected(config, inUse)...)
	if config.Sidecar != nil {
		return findings, nil
	}
	alone, err := c.view.PlanWithoutPod(
		[]*plan.Config{c.next.Catalog.Written.WithInheritedFormats(config)},
		c.next.Source,
		options,
	)
	if err != nil {
		return nil, err
	}
	for _, f := range alone.Findings {
		if f.Missing { // Things may be installed in any order while no pod needs them.
			f.Severity = podconfig.Warning
		}
		findings = append(findings, f)
	}
	return findings, nil
}

func warnOfPreview(config *plan.Config) podconfig.Findings {
	var findings podconfig.Findings
	if config.Preview() {
		findings.Warn(config.Key, "preview", "applying a preview changes nothing; this shows what it would do in force")
	}
	return findings
}

// add counts pods under an equal entry, such as that of a DaemonSet's pod on another node, or under a new one.
func (r *Report) add(w *Workload, pods int) {
	// Groups come in the order of their pods' names, so a workload's entries are together.
	for _, other := range slices.Backward(r.Workloads) {
		if other.Name != w.Name {
			break
		}
		w.Pods = other.Pods
		if reflect.DeepEqual(w, other) {
			other.Pods += pods
			return
		}
	}
	w.Pods = pods
	r.Workloads = append(r.Workloads, w)
}
