// Package impact works out what applying or deleting some manifests would do to a cluster's running pods.
// It only reads and makes dry runs, with the rights of the user that it reports to.
package impact

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/internal/cli/bundle"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/revision"
	"github.com/inlay-k8s/inlay/internal/survey"
)

// Report is what would change.
type Report struct {
	Workloads []*Workload        `json:"workloads"`
	Findings  podconfig.Findings `json:"findings"`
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
func Of(ctx context.Context, live client.Client, b *bundle.Bundle, action Action) (*Report, error) {
	report := new(Report)
	var comparisons []*comparison
	for _, n := range b.Namespaces() {
		view := revision.NewCache(live, revision.Kinds{PodConfigs: true, Zuul: true}).View(ctx, n.Name)
		c := &comparison{report: report, namespace: n, view: view, source: view, owners: survey.Owners{Live: live}, used: map[podconfig.Key]bool{}}
		if err := c.run(ctx, live, action); err != nil {
			return nil, err
		}
		report.Findings = append(report.Findings, n.Locate(c.findings)...)
		comparisons = append(comparisons, c)
	}
	if action == Delete || report.Findings.Err() != nil {
		return report, nil
	}

	for _, c := range comparisons {
		found, err := c.submitConfigs(ctx, live)
		if err != nil {
			return nil, err
		}
		report.Findings = append(report.Findings, found...)
	}
	found, err := submitSchemas(ctx, live, b)
	report.Findings = append(report.Findings, found...)
	return report, err
}

// comparison is the work on one namespace.
type comparison struct {
	report    *Report
	namespace *bundle.Namespace
	given     *plan.Configs
	owners    survey.Owners
	groups    []*survey.Group

	// view and now are the cluster as it is; source and next are the cluster after the action.
	view      *revision.View
	source    inject.Source
	now, next *plan.Configs

	used     map[podconfig.Key]bool // the configs that select a pod afterwards
	findings []podconfig.Finding
}

func (c *comparison) run(ctx context.Context, live client.Client, action Action) error {
	var err error
	if c.now, err = c.view.Configs(); err != nil {
		return err
	}
	c.given = plan.NewConfigs(c.namespace.Active()...)
	if action == Delete {
		c.next = plan.NewConfigs(slices.DeleteFunc(slices.Clone(c.now.All()), func(old *plan.Config) bool { return c.given.Get(old.Key) != nil })...)
	} else {
		c.next, c.source = plan.NewConfigs(slices.Concat(c.now.All(), c.given.All())...), c.namespace.Over(c.view)
	}

	pods, err := survey.ListPods(ctx, live, c.namespace.Name, nil)
	if err != nil {
		return err
	}
	if c.groups, _, err = survey.Load(ctx, live, survey.Groups(pods, c.next), nil); err != nil {
		return err
	}
	for _, group := range c.groups {
		if err := c.compare(ctx, group); err != nil {
			return err
		}
	}
	for _, config := range c.namespace.Configs {
		var own podconfig.Findings
		if action == Apply {
			if own, err = c.check(config); err != nil {
				return err
			}
		} else if c.now.Get(config.Key) == nil {
			own.Warn(config.Key, "metadata.name", "does not exist in namespace "+c.namespace.Name)
		}
		c.findings = append(c.findings, own...)
	}
	return nil
}

func (c *comparison) compare(ctx context.Context, group *survey.Group) error {
	before, err := c.view.Lint(group.Pod, c.now, c.view, options)
	if err != nil {
		return err
	}
	after, err := c.view.Lint(group.Pod, c.next, c.source, options)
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
			c.findings = append(c.findings, f)
		}
	}
	if after.Findings.Refused() {
		return nil
	}

	changes := inject.ChangesWithBases(before, after)
	if old, wanted := before.ConfigHash(before.SidecarConfig), after.ConfigHash(after.SidecarConfig); old != wanted {
		changes = append(changes, sidecarChange(old, wanted))
	}
	assessment, err := survey.Assess(group, after, c.view)
	if err != nil || len(changes) == 0 && !c.releases(assessment) {
		return err
	}
	owner, err := c.owners.Of(ctx, group)
	if err != nil {
		return err
	}
	w := &Workload{Namespace: c.namespace.Name, Kind: owner.Kind, Name: owner.Name, Changes: changes}
	if w.Reason = c.obstacle(assessment, owner); w.Reason == "" {
		w.Restarts = true
	}
	c.report.add(w, len(group.Pods))
	return nil
}

// releases says whether the action lets go a restart that onChange has been holding back.
func (c *comparison) releases(a *survey.Assessment) bool {
	return len(a.Behind()) > 0 && a.Obstacle(c.now.Restarts) == survey.NoRestartAsked && a.Obstacle(c.restarts) == ""
}

// restarts says whether a config asks for restarts after the action. A deleted config's last word still counts.
func (c *comparison) restarts(key podconfig.Key) bool {
	if c.next.Get(key) == nil {
		return c.now.Restarts(key)
	}
	return c.next.Restarts(key)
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

func (c *comparison) obstacle(a *survey.Assessment, owner *survey.Workload) string {
	if len(a.Behind()) == 0 && a.Outcome.SidecarConfig == nil {
		return "its pods have this already"
	}
	return cmp.Or(a.Obstacle(c.restarts), owner.Obstacle)
}

// check finds the faults of a config that no running pod has shown up.
func (c *comparison) check(config *plan.Config) (podconfig.Findings, error) {
	findings := config.Check(options)
	if excluded := new(podconfig.Scope).Excludes(c.namespace.Name); excluded != "" {
		findings.Refuse(config.Key, "metadata.namespace", excluded)
	}
	if config.Preview() {
		findings.Warn(config.Key, "preview", "applying a preview changes nothing; this shows what it would do in force")
	}
	if c.used[config.Key] {
		return findings, nil
	}
	findings.Warn(config.Key, "selector", "selects no running pod in namespace "+c.namespace.Name)
	if config.Sidecar != nil {
		return findings, nil
	}
	alone, err := c.view.PlanWithoutPod([]*plan.Config{c.next.WithInheritedFormats(config)}, c.source, options)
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

// add counts pods under an equal entry, such as that of a DaemonSet's pod on another node, or under a new one.
func (r *Report) add(w *Workload, pods int) {
	// Groups come in the order of their pods' names, so a workload's entries are together.
	for _, other := range slices.Backward(r.Workloads) {
		if other.Name != w.Name {
			break
		}
		if w.Pods = other.Pods; reflect.DeepEqual(w, other) {
			other.Pods += pods
			return
		}
	}
	w.Pods = pods
	r.Workloads = append(r.Workloads, w)
}
