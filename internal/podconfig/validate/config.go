package validate

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/panics"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/store"
)

// maxTried is how many groups a write is tried on, so that the answer comes within the API server's deadline.
const maxTried = 64

// Validator judges writes.
type Validator struct {
	Cache   *inputs.Cache
	Options *plan.Options
	Scope   *podconfig.Scope
}

// Write is the writing of a config.
type Write struct {
	Namespace string
	Config    *plan.Config
	User      authenticationv1.UserInfo
	DryRun    bool
}

// Config returns every reason to refuse a write, and every warning. If there is no such reason, it labels
// the config's own namespace, so that the very next pod is checked against the API server.
func (v *Validator) Config(ctx context.Context, w *Write) (podconfig.Findings, error) {
	findings, err := v.checkWriter(ctx, &w.User, w.Namespace, w.Config.Key)
	if err != nil || findings.Refused() {
		return findings, err
	}
	if w.Config.Key.ClusterWide() {
		return v.tryClusterWide(ctx, w.Config, w.DryRun)
	}
	findings, err = v.tryConfig(ctx, w.Namespace, w.Config, w.DryRun)
	if err != nil || findings.Refused() || w.DryRun || w.Config.Preview() {
		return findings, err
	}
	return findings, store.SetEnforced(ctx, v.Cache.Client, w.Namespace, true)
}

// trial is the trying of one config.
type trial struct {
	view    *inputs.View
	options *plan.Options
	config  *plan.Config
	// old is the config as it is written now, or nil.
	old *plan.Config
	// before and after are what a new template gets. A preview counts as being in force.
	before, after *plan.Configs
	dryRun        bool
	podsMatching  func(labels.Selector) ([]*inputs.Pod, error)
}

func (v *Validator) tryConfig(
	ctx context.Context,
	namespace string,
	c *plan.Config,
	dryRun bool,
) (podconfig.Findings, error) {
	view, catalog, err := v.freshView(ctx, namespace)
	if err != nil {
		return nil, err
	}
	t := v.newTrial(view, catalog, c, dryRun)
	groups, findings, err := t.findGroups()
	if err != nil {
		return nil, err
	}
	findings.Add(warnUntried(c, len(groups))...)

	dryRuns, cancel := trialContext(ctx)
	defer cancel()
	tried, err := t.tryGroups(dryRuns, groups[:min(len(groups), maxTried)])
	findings.Add(tried...)
	if err != nil || len(groups) > 0 || findings.Refused() {
		return findings, err
	}

	example, err := t.tryExamplePod(dryRuns)
	if err != nil {
		return nil, err
	}
	inUse, err := observe.LabelsInUse(v.Cache.View(ctx, namespace))
	return slices.Concat(findings, example, observe.WarnUnselected(c, inUse)), err
}

func (v *Validator) newTrial(view *inputs.View, catalog *inputs.Catalog, c *plan.Config, dryRun bool) *trial {
	return &trial{
		view: view, options: v.Options, config: c, old: catalog.Written.Get(c.Key),
		before: catalog.Newest, after: catalog.Newest.With(c.Active()), dryRun: dryRun, podsMatching: view.PodsMatching,
	}
}

// findGroups returns the groups that are worth trying, and the faults that show without that.
func (t *trial) findGroups() ([]*observe.Group, podconfig.Findings, error) {
	groups, err := t.concernedGroups()
	findings := t.checkPreview(groups)
	return t.differentGroups(groups), findings, err
}

func warnUntried(c *plan.Config, groups int) podconfig.Findings {
	var findings podconfig.Findings
	if groups > maxTried {
		findings.Warn(c.Key, "selector", fmt.Sprintf(
			"tried on the first %d of %d different pods; its status will tell of the rest", maxTried, groups))
	}
	return findings
}

// tryGroups tries the config on some groups, and by itself as far as none of them uses it.
func (t *trial) tryGroups(dryRuns context.Context, groups []*observe.Group) (podconfig.Findings, error) {
	outcomes, found, err := t.tryAll(dryRuns, groups)
	if err != nil {
		return nil, err
	}
	findings := found.DowngradeToWarnings(func(f podconfig.Finding) bool {
		return f.Missing && (t.dryRun || t.config.Preview())
	})
	if t.after.Get(t.config.Key) == nil { // The namespace is losing a ClusterPodConfig.
		return findings, nil
	}
	unused, err := t.view.CheckUnusedFiles(t.config, t.after, outcomes, t.view, t.options)
	return append(findings, unused.DowngradeToWarnings(podconfig.Finding.IsMissing)...), err
}

// freshView returns a view that sees every earlier write of a config, an input or a workload. Templates and
// Inlay's own objects come from watches: they only sort pods into workloads, and there can be many.
func (v *Validator) freshView(ctx context.Context, namespace string) (*inputs.View, *inputs.Catalog, error) {
	watched := v.Cache.View(ctx, namespace)
	catalog, err := watched.Catalog()
	if err != nil {
		return nil, nil, err
	}
	current, err := watched.Confirm()
	if err != nil {
		return nil, nil, err
	}
	view := v.Cache.LiveView(ctx, namespace)
	if !current {
		catalog, err = view.Catalog()
	}
	listers := *view.Listers
	listers.ReplicaSets, listers.Revisions, listers.States = watched.ReplicaSets, watched.Revisions, watched.States
	view.Listers = &listers
	return view, catalog, err
}

// concernedGroups returns the groups that the config chooses, or chose before this write.
func (t *trial) concernedGroups() ([]*observe.Group, error) {
	own := []*plan.Configs{plan.NewConfigs(t.config)}
	selectors := []labels.Selector{t.config.Selector}
	if t.old != nil && t.old.Selector.String() != t.config.Selector.String() {
		own, selectors = append(own, plan.NewConfigs(t.old)), append(selectors, t.old.Selector)
	}
	requiring, err := labels.ValidatedSelectorFromSet(labels.Set{v1alpha1.RequireLabel: t.config.Key.Name})
	if err == nil {
		selectors = append(selectors, requiring)
	}

	var pods []*inputs.Pod
	seen := sets.New[types.UID]()
	for _, selector := range slices.DeleteFunc(selectors, labels.MatchesNothing) {
		listed, err := t.podsMatching(selector)
		if err != nil {
			return nil, err
		}
		for _, pod := range listed {
			if !seen.Has(pod.UID) {
				seen.Insert(pod.UID)
				pods = append(pods, pod)
			}
		}
	}
	workloads, err := observe.Find(t.view, pods, observe.MatchAny(append(own, t.after)...))
	var groups []*observe.Group
	for _, workload := range workloads {
		for _, g := range workload.Groups {
			if len(observe.MatchAny(own...)(g.Labels())) > 0 {
				groups = append(groups, g)
			}
		}
	}
	return groups, err
}

// checkPreview refuses to turn a config that pods have into a preview.
func (t *trial) checkPreview(groups []*observe.Group) podconfig.Findings {
	if !t.config.Preview() || t.old == nil || t.old.Preview() {
		return nil
	}
	var findings podconfig.Findings
	for _, g := range groups {
		if _, has := g.Record().Config(t.config.Key); has {
			findings.Refuse(t.config.Key, "preview", fmt.Sprintf("%s would lose this config; "+
				"to preview an edit, use `inlay diff`, or a second PodConfig with a higher priority", g))
			break
		}
	}
	return findings
}

// differentGroups keeps one group for each workload and set of configs, and none that is being replaced.
func (t *trial) differentGroups(groups []*observe.Group) []*observe.Group {
	type likeness struct {
		workload *observe.Workload
		configs  string
	}
	seen := sets.New[likeness]()
	return slices.DeleteFunc(groups, func(g *observe.Group) bool {
		like := likeness{workload: g.Workload}
		for _, c := range t.after.Matching(g.Labels()) {
			if t.onNode(c, g) {
				like.configs += c.Key.ID() + " "
			}
		}
		if g.Replaced() || seen.Has(like) {
			return true
		}
		seen.Insert(like)
		return false
	})
}

func (t *trial) onNode(c *plan.Config, g *observe.Group) bool {
	if len(c.Spec.NodeSelector) == 0 || len(g.Pods) == 0 {
		return true
	}
	// It only thins the trials out, so the watch will do, and an error costs one more trial at most.
	nodeLabels, _ := t.view.Cache.View(t.view.Context(), t.view.Namespace).NodeLabels(g.Pods[0].Node)
	return labels.SelectorFromSet(c.Spec.NodeSelector).Matches(labels.Set(nodeLabels))
}

func (t *trial) tryAll(
	dryRuns context.Context,
	groups []*observe.Group,
) ([]*inject.Outcome, podconfig.Findings, error) {
	if _, err := observe.Load(t.view, groups, nil); err != nil {
		return nil, nil, err
	}
	groups = slices.DeleteFunc(groups, func(g *observe.Group) bool { return g.Pod == nil })
	outcomes, findings := make([]*inject.Outcome, len(groups)), make([]podconfig.Findings, len(groups))
	var tries errgroup.Group
	tries.SetLimit(observe.ParallelRequests)
	for i, g := range groups {
		tries.Go(panics.AsError(func() (err error) {
			outcomes[i], findings[i], err = t.try(dryRuns, g)
			return err
		}))
	}
	err := tries.Wait()
	return outcomes, slices.Concat(findings...), err
}

func (t *trial) try(dryRuns context.Context, g *observe.Group) (*inject.Outcome, podconfig.Findings, error) {
	o, err := t.view.Lint(g.Pod, t.after, t.view, t.options)
	if err != nil {
		return nil, nil, err
	}
	key := t.config.Key
	findings := o.Findings
	if !findings.Refused() {
		tried, err := t.tryNextPod(dryRuns, g)
		if err != nil {
			return nil, nil, err
		}
		findings = append(o.About(key), o.MissingRefs.Where(func(f podconfig.Finding) bool { return f.Config == key })...)
		findings.Add(tried...)
	}
	if findings.Refused() {
		findings, err = t.excuseOldFaults(g, findings)
	}
	// Things may be installed in any order while no running pod needs them.
	return o, findings.DowngradeToWarnings(func(f podconfig.Finding) bool { return f.Missing && len(g.Pods) == 0 }), err
}

// excuseOldFaults excuses what is not this write's doing: a fault that another config has already, an input that has
// gone, and a fault that one namespace already has with a ClusterPodConfig.
func (t *trial) excuseOldFaults(g *observe.Group, findings podconfig.Findings) (podconfig.Findings, error) {
	was, err := t.view.Lint(g.Pod, t.before, t.view, t.options)
	if err != nil {
		return nil, err
	}
	had := sets.New(slices.Concat(was.Findings, was.MissingRefs)...)
	return findings.DowngradeToWarnings(func(f podconfig.Finding) bool {
		return had.Has(f) && (f.Config != t.config.Key || f.Missing || f.Config.ClusterWide())
	}), nil
}
