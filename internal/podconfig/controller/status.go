package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
	"github.com/inlay-k8s/inlay/internal/podconfig/store"
	"github.com/inlay-k8s/inlay/internal/text"
)

// maxLines keeps a status small.
const maxLines = 50

// report is all that one run found out about one config.
type report struct {
	pods     v1alpha1.PodCounts
	progress rollout.Progress
	// selects is true if the config's selector matches a pod or a workload.
	selects  bool
	outcomes []*inject.Outcome
	findings podconfig.Findings
	preview  []string
}

// report writes each PodConfig's status.
func (r *run) report(ctx context.Context) error {
	reports := r.gatherReports()
	errs := []error{r.examineParts(reports)}
	labelsInUse := sync.OnceValues(func() ([]string, error) { return observe.LabelsInUse(r.View) })
	for _, c := range r.Catalog.Written.All() {
		if c.Key.HasVersions() && r.owns(c.Key) {
			err := r.completeReport(c, reports[c.Key], labelsInUse)
			if err == nil {
				err = r.writeStatus(ctx, c, reports[c.Key])
			}
			errs = append(errs, err)
		}
	}
	setConfigMetrics(r.object.Name, reports)
	return errors.Join(append(errs, r.reportSchedulers(ctx))...)
}

// newReports returns a report for each config, with no more than its progress.
func (r *run) newReports() map[podconfig.Key]*report {
	reports := map[podconfig.Key]*report{}
	for _, c := range r.Catalog.Written.All() {
		reports[c.Key] = new(report)
	}
	for _, h := range r.Catalog.Histories() {
		progress := r.decision.Progress[r.Configs[h.Key]]
		// A deletion has no status, but its metrics can still raise an alert.
		if h.Written != nil || progress.Reason != v1alpha1.ReasonApplied {
			reports[h.Key] = &report{progress: progress}
		}
	}
	return reports
}

func (r *run) gatherReports() map[podconfig.Key]*report {
	reports := r.newReports()
	for _, g := range r.Groups {
		r.addGroup(reports, g)
	}
	return reports
}

func (r *run) addGroup(reports map[podconfig.Key]*report, g *observe.Group) {
	for key := range g.States {
		if reports[key] != nil {
			g.Count(key, &reports[key].pods)
		}
	}
	for _, c := range r.Catalog.Written.Matching(g.Labels()) {
		reports[c.Key].selects = true
	}
	// Pods that a rollout is replacing will not be created again, and their inputs may have gone.
	if g.Replaced() && g.Outcome.Findings.Refused() {
		return
	}
	for _, c := range g.Outcome.Configs {
		if reports[c.Key] != nil {
			reports[c.Key].add(g.Outcome, c.Key)
		}
	}
}

// add keeps every refusal, because one config's stops the pod for all, and the warnings that are not another config's.
func (r *report) add(o *inject.Outcome, key podconfig.Key) {
	r.outcomes = append(r.outcomes, o)
	r.findings.Add(o.Findings.Refusals()...)
	r.findings.Add(o.About(key)...)
}

func (r *run) completeReport(c *plan.Config, report *report, labelsInUse func() ([]string, error)) error {
	if err := r.examine(c, report); err != nil {
		return err
	}
	if !report.selects {
		inUse, err := labelsInUse()
		if err != nil {
			return err
		}
		report.findings.Add(observe.WarnUnselected(c, inUse)...)
	}
	report.conclude(c)
	return nil
}

// examine adds a config's preview, and the findings about the parts of it that no pod uses.
func (r *run) examine(c *plan.Config, report *report) error {
	if c.Preview() {
		if err := r.preview(c, report); err != nil {
			return err
		}
	}
	unused, err := r.View.CheckUnusedFiles(c, r.Catalog.Written, report.outcomes, r.View, r.Reconciler.Options)
	report.findings.Add(unused...)
	return err
}

// conclude lets the findings overrule the rollout's progress.
func (r *report) conclude(c *plan.Config) {
	progress, refusals := &r.progress, r.findings.Refusals()
	switch {
	case progress.Failed():
	case len(refusals.Where(podconfig.Finding.IsMissing)) < len(refusals):
		progress.Reason, progress.Message = v1alpha1.ReasonRefused, refusals.Refusal()
	case len(refusals) > 0:
		progress.Reason, progress.Message = v1alpha1.ReasonMissingInput, refusals.Refusal()
	case c.Preview() && progress.Reason == v1alpha1.ReasonApplied:
		progress.Reason, progress.Message = v1alpha1.ReasonPreview, "Nothing is changed; see status.preview"
	}
}

func (r *run) preview(c *plan.Config, report *report) error {
	active := r.Catalog.Newest.With(c.Active())
	for _, g := range r.Groups {
		if !slices.Contains(r.Catalog.Written.Matching(g.Labels()), c) {
			continue
		}
		o, err := r.Lint(g.Pod, active)
		if err != nil {
			return err
		}
		report.add(o, c.Key)
		if o.Findings.Refused() {
			continue
		}
		for _, change := range inject.Changes(g.Outcome, o) {
			report.preview = append(report.preview, fmt.Sprintf("%s: %s", g, change))
			for _, option := range change.Options {
				report.preview = append(report.preview, "  "+option.String())
			}
		}
	}
	return nil
}

func (r *run) writeStatus(ctx context.Context, c *plan.Config, report *report) error {
	before, err := r.watchedPodConfig(ctx, c)
	if before == nil {
		return err
	}
	after := before.DeepCopyObject().(v1alpha1.AnyPodConfig)
	status := after.CommonStatus()
	report.setStatus(status, after.GetGeneration())
	status.Version = 0
	if newest := r.Catalog.History(c.Key).Newest(); newest != nil {
		status.Version = newest.Number
	}
	if equality.Semantic.DeepEqual(before.CommonStatus(), status) {
		return nil
	}
	// The lock keeps a lagging watch from making the patch leave out a field that has to change back.
	patch := client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
	if err := r.Cache.Client.Status().Patch(ctx, after.DeepCopyObject().(client.Object), patch); err != nil {
		r.requeueWithin(afterConflict)
		return store.IgnoreChanged(err)
	}
	r.emitStatusEvents(after, before.CommonStatus())
	return nil
}

// watchedPodConfig returns a config with its latest status. It returns nil if the spec has changed, whose event is on
// its way.
func (r *run) watchedPodConfig(ctx context.Context, c *plan.Config) (v1alpha1.AnyPodConfig, error) {
	for _, lister := range r.View.AllConfigs() {
		config, err := lister.Get(ctx, c.Meta.Namespace, c.Meta.Name)
		if err != nil {
			return nil, err
		}
		if config != nil && config.GetUID() == c.Meta.UID && config.GetGeneration() == c.Meta.Generation {
			return config.Object.(v1alpha1.AnyPodConfig), nil
		}
	}
	return nil, nil
}

func (r *report) setStatus(status *v1alpha1.PodConfigStatus, generation int64) {
	status.ObservedGeneration, status.Pods, status.Workloads = generation, &r.pods, &r.progress.WorkloadCounts
	status.Warnings, status.Preview = firstLines(r.findings.Warnings()), firstLines(r.preview)

	trueType := rollout.ConditionOf(r.progress.Reason)
	types := []string{v1alpha1.ReconcilingCondition, v1alpha1.StalledCondition, v1alpha1.ReadyCondition}
	for _, conditionType := range types {
		condition := metav1.Condition{
			Type: conditionType, Status: metav1.ConditionTrue, ObservedGeneration: generation,
			Reason: r.progress.Reason, Message: text.Clip(r.progress.Message, 8*maxNote),
		}
		switch conditionType {
		case trueType:
			meta.SetStatusCondition(&status.Conditions, condition)
		case v1alpha1.ReadyCondition:
			condition.Status = metav1.ConditionFalse
			meta.SetStatusCondition(&status.Conditions, condition)
		default:
			meta.RemoveStatusCondition(&status.Conditions, conditionType)
		}
	}
}

func firstLines(lines []string) []string {
	var kept []string
	for _, line := range lines[:min(len(lines), maxLines)] {
		kept = append(kept, text.Clip(line, maxNote))
	}
	if more := len(lines) - maxLines; more > 0 {
		kept = append(kept, fmt.Sprintf("and %d more", more))
	}
	return kept
}
