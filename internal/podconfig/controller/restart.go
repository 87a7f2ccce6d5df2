package controller

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/revision"
	"github.com/inlay-k8s/inlay/internal/survey"
)

const (
	// rollingRecheck covers changes of a workload's status, which are not watched.
	rollingRecheck = 10 * time.Second
	// refusedRecheck covers policies, quotas and outages, which are not watched either.
	refusedRecheck = 30 * time.Second
)

// restart rolls the workloads whose pods are behind, and notes on each group why it does not.
func (p *pass) restart(ctx context.Context) error {
	l := p.readLedger()
	l.NoRestart = p.noRestart(l.NoRestart)
	owners := &survey.Owners{Live: p.Live}

	byWorkload := map[string][]*group{}
	for _, g := range p.groups {
		if len(g.Behind()) == 0 {
			continue
		}
		var err error
		if g.workload, err = owners.Of(ctx, g.Group); err != nil {
			return err
		}
		if g.held, err = p.obstacle(ctx, g, l); err != nil {
			return err
		}
		byWorkload[g.workload.String()] = append(byWorkload[g.workload.String()], g)
	}

	var errs []error
	for _, name := range slices.Sorted(maps.Keys(byWorkload)) {
		errs = append(errs, p.roll(ctx, byWorkload[name], l))
	}
	p.forgetCaughtUp(ctx, l, byWorkload)
	if p.restarting = len(l.Restarted) > 0; p.restarting {
		p.soon(resync)
	}
	return errors.Join(append(errs, p.writeLedger(ctx, l))...)
}

// noRestart lists the PodConfigs that have onChange: None, or had when they were deleted and that some pod still has.
func (p *pass) noRestart(before []podconfig.Key) []podconfig.Key {
	var ids []podconfig.Key
	for _, c := range p.configs.All() {
		if c.Spec.OnChange == v1alpha1.OnChangeNone {
			ids = append(ids, c.Key)
		}
	}
	for _, key := range before {
		if p.configs.Get(key) == nil && slices.ContainsFunc(p.groups, func(g *group) bool { return g.States[key] != "" }) {
			ids = append(ids, key)
		}
	}
	slices.SortFunc(ids, podconfig.Key.Compare)
	return ids
}

func (p *pass) obstacle(ctx context.Context, g *group, l *ledger) (string, error) {
	if g.workload.Rolling && g.workload.Obstacle == "" {
		return "", nil
	}
	if why := g.Obstacle(func(key podconfig.Key) bool { return !slices.Contains(l.NoRestart, key) }); why != "" {
		return why, nil
	}
	if g.workload.Obstacle != "" || !slices.ContainsFunc(g.Behind(), func(key podconfig.Key) bool { return p.configs.Get(key) == nil }) {
		return g.workload.Obstacle, nil
	}

	// Configs also vanish when Inlay's CRDs are deleted, and that is nobody's wish to take them from pods.
	const uninstalled = "its PodConfig went when Inlay was uninstalled or switched off"
	crd := revision.Metadata(schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"})
	switch err := p.Live.Get(ctx, client.ObjectKey{Name: "podconfigs." + v1alpha1.GroupVersion.Group}, crd); {
	case client.IgnoreNotFound(err) != nil:
		return "", fmt.Errorf("reading the PodConfig CRD: %w", err)
	case err != nil || !p.Cache.Kinds.PodConfigs || crd.DeletionTimestamp != nil || g.Pods[0].CreationTimestamp.Before(&crd.CreationTimestamp):
		return uninstalled, nil
	}
	return "", nil
}

// roll restarts one workload, given those of its groups that are behind, unless something speaks against it.
func (p *pass) roll(ctx context.Context, groups []*group, l *ledger) error {
	due := slices.DeleteFunc(slices.Clone(groups), func(g *group) bool { return g.held != "" || g.workload.Rolling })
	if slices.ContainsFunc(groups, func(g *group) bool { return g.workload.Rolling }) {
		p.soon(rollingRecheck)
	}
	if len(due) == 0 {
		return nil
	}
	w, state := due[0].workload, wantedState(due)

	var why string
	var err error
	switch {
	case l.Restarted[w.String()] == state:
		why = "it was restarted for this already, and something undid that; restart it by hand, and have your deployment tool keep the annotation " + v1alpha1.RestartAnnotation
	case slices.ContainsFunc(groups, func(g *group) bool { return g.Outcome.Findings.Refused() && !g.workload.Rolling }):
		why = "some of its new pods would be refused"
	default:
		if why, err = p.rehearse(ctx, due[0]); why != "" {
			p.soon(refusedRecheck)
		}
	}
	if why != "" || err != nil {
		for _, g := range due {
			g.held = why
		}
		return err
	}

	// The lock makes sure that the template which was rehearsed is the one that rolls.
	patch := client.MergeFromWithOptions(w.Object.DeepCopyObject().(client.Object), client.MergeFromWithOptimisticLock{})
	metav1.SetMetaDataAnnotation(&w.Template.ObjectMeta, v1alpha1.RestartAnnotation, state+"@"+time.Now().UTC().Format(time.RFC3339))
	if err := p.Live.Patch(ctx, w.Object, patch, client.FieldOwner("inlay")); apierrors.IsConflict(err) {
		p.soon(afterConflict)
		return nil
	} else if err != nil {
		return fmt.Errorf("restarting %s: %w", w, err)
	}
	l.Restarted[w.String()] = state
	p.announce(ctx, w, due[0].Behind())
	return nil
}

// wantedState is a digest of a workload's name and of what its pods would get now.
func wantedState(groups []*group) string {
	parts := []string{groups[0].workload.String()}
	for _, g := range groups {
		parts = append(parts, g.Outcome.InjectionHash())
		for _, rev := range g.Outcome.Revisions {
			parts = append(parts, rev.Name)
		}
	}
	slices.Sort(parts)
	return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, slices.Compact(parts))))
}

// rehearse creates the workload's next pod as a dry run, through the real webhook. It says why that went wrong, or is empty.
func (p *pass) rehearse(ctx context.Context, g *group) (string, error) {
	sample, err := g.Sample(ctx, p.Live)
	if sample == nil {
		return "its pods have just gone", err
	}
	// A label that is set on running pods would be gone from the new ones, and then come back, without end.
	next := g.workload.NextPod(sample)
	now, then := p.configs.Matching(sample.Labels), p.configs.Matching(next.Labels)
	if !slices.ContainsFunc(g.Behind(), func(key podconfig.Key) bool {
		return slices.Contains(now, p.configs.Get(key)) == slices.Contains(then, p.configs.Get(key))
	}) {
		return "its pods' labels were changed after they were created, so new ones would be no different", nil
	}

	admitted, err := survey.Try(ctx, p.Live, next)
	switch refusal := survey.Refusal(err); {
	case refusal != "":
		return "new pods would be refused: " + refusal, nil
	case err != nil:
		return "new pods cannot be created now", fmt.Errorf("trying a pod of %s: %w", g.workload, err)
	case admitted != nil && g.Outcome.InjectionHash() != "" && plan.ParseRecord(admitted.Annotations[v1alpha1.RevisionsAnnotation]) == nil:
		return "new pods would not get the config either: they do not reach Inlay's webhook", nil
	}
	// A dry run stores nothing, so it would not meet a full quota of Secrets.
	if err := p.view.Keep(g.Outcome, false); err != nil {
		return "new pods would be refused: " + err.Error(), nil
	}
	return "", nil
}

func (p *pass) announce(ctx context.Context, w *survey.Workload, keys []podconfig.Key) {
	var ids []string
	for _, key := range keys {
		ids = append(ids, key.ID())
	}
	restarts.WithLabelValues(w.Kind).Inc()
	log.FromContext(ctx).Info("Restarted a workload", "workload", w.String(), "podConfigs", ids)
	p.Events.Eventf(w.Object, nil, corev1.EventTypeNormal, ReasonRestarted, "Restart", "Restarted to follow PodConfig %s", strings.Join(ids, ", "))
	for _, key := range keys {
		if c := p.configs.Get(key); c != nil {
			p.Events.Eventf(&v1alpha1.PodConfig{ObjectMeta: *c.Meta}, w.Object, corev1.EventTypeNormal, ReasonRestarted, "Restart", "Restarted %s", w)
		}
	}
}

// forgetCaughtUp lets a workload be restarted again for the same state, after a miss, once it has
// been seen with current pods only. Having no pods, as in the middle of a Recreate, is not enough.
func (p *pass) forgetCaughtUp(ctx context.Context, l *ledger, behind map[string][]*group) {
	maps.DeleteFunc(l.Restarted, func(workload, state string) bool {
		if behind[workload] != nil {
			return false
		}
		kind, name, _ := strings.Cut(workload, "/")
		key, object := client.ObjectKey{Namespace: p.namespace.Name, Name: name}, revision.Metadata(appsv1.SchemeGroupVersion.WithKind(kind))
		return !slices.Contains(workloadKinds, kind) || apierrors.IsNotFound(p.Watched.Get(ctx, key, object)) ||
			slices.ContainsFunc(p.pods, func(pod metav1.PartialObjectMetadata) bool {
				return strings.HasPrefix(pod.Annotations[v1alpha1.RestartAnnotation], state)
			})
	})
}

var workloadKinds = []string{"Deployment", "StatefulSet", "DaemonSet"}
