package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/survey"
	"github.com/inlay-k8s/inlay/internal/text"
)

// The reasons of a PodConfig's conditions and events.
const (
	ReasonApplied      = "Applied"
	ReasonPreview      = "Preview"
	ReasonNotRestarted = "NotRestarted"
	ReasonRollingOut   = "RollingOut"
	ReasonRefused      = "Refused"
	ReasonMissingInput = "MissingInput"
	ReasonPodsBehind   = "PodsBehind"
	ReasonRestarted    = "Restarted"
	ReasonFinding      = "Finding"
)

// Limits that keep a status small, and an event within what the API server takes.
const (
	maxLines = 50
	maxNote  = 1000
)

// standing is all that one pass found out about one config.
type standing struct {
	counts   v1alpha1.PodCounts
	outcomes []*inject.Outcome
	findings podconfig.Findings
	// Workloads whose pods are behind: being replaced, left alone as asked, and held for some other reason.
	rolling, kept, held []string
	preview             []string
}

func (p *pass) report(ctx context.Context) error {
	standings := map[podconfig.Key]*standing{}
	for _, c := range p.configs.All() {
		standings[c.Key] = new(standing)
	}
	for _, g := range p.groups {
		for key, state := range g.States {
			if s := standings[key]; s != nil {
				s.add(g, key, state)
			}
		}
	}
	setPodMetrics(p.namespace.Name, standings)

	var errs []error
	for _, c := range p.configs.All() {
		if c.Sidecar == nil {
			errs = append(errs, p.reportOn(ctx, c, standings[c.Key]))
		}
	}
	return errors.Join(errs...)
}

func (s *standing) add(g *group, key podconfig.Key, state survey.State) {
	g.Count(key, &s.counts)
	// Pods that a rollout is replacing will not be created again, and their inputs may have gone.
	if replaced := g.workload != nil && g.workload.Rolling; g.Outcome.Selected(key) && (!replaced || !g.Outcome.Findings.Refused()) {
		s.take(g.Outcome, key)
	}
	switch {
	case state == survey.Current || g.workload == nil:
	case g.held == survey.NoRestartAsked:
		s.kept = append(s.kept, g.workload.String())
	case g.held != "":
		s.held = append(s.held, fmt.Sprintf("%s is not restarted: %s", g.workload, g.held))
	default:
		s.rolling = append(s.rolling, g.workload.String())
	}
}

// take keeps every refusal, because one config's stops the pod for all, and the warnings that are not another config's.
func (s *standing) take(o *inject.Outcome, key podconfig.Key) {
	s.outcomes = append(s.outcomes, o)
	s.findings.Add(o.Findings.Where(func(f podconfig.Finding) bool { return f.Severity == podconfig.Refusal })...)
	s.findings.Add(o.About(key)...)
}

func (p *pass) preview(ctx context.Context, c *plan.Config, s *standing) error {
	var active *plan.Configs
	for _, g := range p.groups {
		if !slices.Contains(p.configs.Matching(g.Pod.Metadata.Labels), c) {
			continue
		}
		if active == nil {
			active = p.configs.With(c.Active())
		}
		o, err := p.examine(ctx, g.Pod, active)
		if err != nil {
			return err
		}
		if s.take(o, c.Key); o.Findings.Refused() {
			continue
		}
		for _, change := range inject.Changes(g.Outcome, o) {
			s.preview = append(s.preview, fmt.Sprintf("%s: %s", g.Group, change))
			for _, option := range change.Options {
				s.preview = append(s.preview, "  "+option.String())
			}
		}
	}
	return nil
}

func (p *pass) reportOn(ctx context.Context, c *plan.Config, s *standing) error {
	var before v1alpha1.PodConfig
	err := p.Watched.Get(ctx, client.ObjectKey{Namespace: c.Meta.Namespace, Name: c.Meta.Name}, &before, client.UnsafeDisableDeepCopy)
	// If the informer is not at this generation yet, its event will bring another pass.
	if err != nil || before.UID != c.Meta.UID || before.Generation != c.Meta.Generation {
		return client.IgnoreNotFound(err)
	}
	if c.Preview() {
		if err := p.preview(ctx, c, s); err != nil {
			return err
		}
	}
	unproven, err := p.Cache.CheckUnusedFiles(c, p.configs, s.outcomes, p.view, p.Options)
	if err != nil {
		return err
	}
	s.findings.Add(unproven...)

	// Between the last old pod and the first new one, the rollout is not over.
	if p.restarting && s.counts == (v1alpha1.PodCounts{}) && meta.IsStatusConditionTrue(before.Status.Conditions, v1alpha1.ReconcilingCondition) {
		s.rolling = []string{"pods that have not been created yet"}
	}

	pc := before
	pc.Status = *before.Status.DeepCopy()
	ready := s.describe(&pc)
	if equality.Semantic.DeepEqual(&before.Status, &pc.Status) {
		return nil
	}
	// The lock keeps a lagging informer from making the patch leave out a field that has to change back.
	if err := p.Live.Status().Patch(ctx, pc.DeepCopy(), client.MergeFromWithOptions(&before, client.MergeFromWithOptimisticLock{})); err != nil {
		p.soon(afterConflict)
		return ignoreChanged(err)
	}
	p.tell(&before, &pc, ready)
	return nil
}

// describe sets a PodConfig's status, and returns its Ready condition.
func (s *standing) describe(pc *v1alpha1.PodConfig) metav1.Condition {
	status := &pc.Status
	status.ObservedGeneration, status.Pods = pc.Generation, &s.counts
	status.Warnings, status.Preview = firstLines(s.findings.Warnings()), firstLines(s.preview)

	why, reason, message := s.verdict(pc.Spec.Preview)
	ready := metav1.Condition{Type: v1alpha1.ReadyCondition, Status: metav1.ConditionTrue, Reason: reason, Message: text.Clip(message, 8*maxNote), ObservedGeneration: pc.Generation}
	for _, kind := range []string{v1alpha1.ReconcilingCondition, v1alpha1.StalledCondition} {
		if kind != why {
			meta.RemoveStatusCondition(&status.Conditions, kind)
			continue
		}
		abnormal := ready
		abnormal.Type, ready.Status = kind, metav1.ConditionFalse
		meta.SetStatusCondition(&status.Conditions, abnormal)
	}
	meta.SetStatusCondition(&status.Conditions, ready)
	return ready
}

// verdict returns the condition that keeps the config from being ready, if one does, with the reason and message.
func (s *standing) verdict(preview bool) (why, reason, message string) {
	list := func(items []string, separator string) string {
		slices.Sort(items)
		return strings.Join(firstLines(slices.Compact(items)), separator)
	}
	switch {
	case slices.ContainsFunc(s.findings, func(f podconfig.Finding) bool { return f.Severity == podconfig.Refusal && !f.Missing }):
		return v1alpha1.StalledCondition, ReasonRefused, s.findings.Refusal()
	case s.findings.Refused():
		return v1alpha1.StalledCondition, ReasonMissingInput, s.findings.Refusal()
	case len(s.rolling) > 0:
		return v1alpha1.ReconcilingCondition, ReasonRollingOut, "Rolling out to " + list(s.rolling, ", ")
	case len(s.held) > 0:
		return v1alpha1.StalledCondition, ReasonPodsBehind, list(s.held, "; ")
	case len(s.kept) > 0:
		return "", ReasonNotRestarted, "New pods get it; onChange is None, so these keep what they have: " + list(s.kept, ", ")
	case preview:
		return "", ReasonPreview, "Nothing is changed; see status.preview"
	case s.counts.Current == 0:
		return "", ReasonApplied, "No running pod is selected"
	}
	return "", ReasonApplied, "Every selected pod is current"
}

// tell emits events for what is new in a status.
func (p *pass) tell(before, pc *v1alpha1.PodConfig, ready metav1.Condition) {
	was := meta.FindStatusCondition(before.Status.Conditions, v1alpha1.ReadyCondition)
	if changed := was == nil || was.Reason != ready.Reason || was.Message != ready.Message; changed && ready.Reason != ReasonRollingOut {
		kind := corev1.EventTypeNormal
		if ready.Status != metav1.ConditionTrue {
			kind = corev1.EventTypeWarning
		}
		p.Events.Eventf(pc, nil, kind, ready.Reason, "Report", "%s", text.Clip(ready.Message, maxNote))
	}
	fresh := slices.DeleteFunc(slices.Clone(pc.Status.Warnings), func(w string) bool { return slices.Contains(before.Status.Warnings, w) })
	if len(fresh) > 0 {
		p.Events.Eventf(pc, nil, corev1.EventTypeWarning, ReasonFinding, "Report", "%s", text.Clip(strings.Join(fresh, "\n"), maxNote))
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
