package controller

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
	"github.com/inlay-k8s/inlay/internal/text"
)

// The reasons of events, besides those of conditions.
const (
	reasonRestarted    = "Restarted"
	reasonReloading    = "Reloading"
	reasonRollingBack  = "RollingBack"
	reasonUpdateFailed = "UpdateFailed"
	reasonFinding      = "Finding"
)

// maxNote keeps an event within what the API server takes.
const maxNote = 1000

func logger(ctx context.Context, w *observe.Workload) logr.Logger {
	return log.FromContext(ctx).WithValues("workload", w.String())
}

// announce tells of an update that begins or fails, on the workload and on its configs.
func (r *run) announce(ctx context.Context, w *observe.Workload, step *rollout.Step) {
	u := step.State.Update
	switch {
	case step.Starts && u.Rollback:
		rollbacks.WithLabelValues(w.Kind).Inc()
		r.emit(ctx, w, u, corev1.EventTypeWarning, reasonRollingBack, fmt.Sprintf("Taking %s back", w))
	case step.Starts:
		restarts.WithLabelValues(w.Kind).Inc()
		reason, what := reasonRestarted, "Restarted "+w.String()
		switch u.Method {
		case v1alpha1.UpdateEvict:
			what = fmt.Sprintf("Evicting %d of the pods of %s", len(u.Evict), w)
		case v1alpha1.UpdateReload:
			reason, what = reasonReloading, "Reloading "+w.String()
		}
		note := fmt.Sprintf("%s to follow %s: %s", what, strings.Join(u.Configs, ", "), r.describeChanges(w, u))
		r.emit(ctx, w, u, corev1.EventTypeNormal, reason, note)
	case step.Fails:
		r.emit(ctx, w, u, corev1.EventTypeWarning, reasonUpdateFailed, u.Failure)
	}
}

func (r *run) emit(ctx context.Context, w *observe.Workload, u *v1alpha1.Update, kind, reason, note string) {
	logger(ctx, w).Info(reason, "configs", u.Configs, "method", u.Method)
	note = text.Clip(note, maxNote)
	r.Events.Eventf(&w.Object.Metadata, nil, kind, reason, "Rollout", "%s", note)
	for _, id := range u.Configs {
		if h := r.Catalog.History(podconfig.ParseID(id)); h != nil && h.Written != nil {
			config := plan.ObjectOf(h.Key, *h.Written.Meta, nil, v1alpha1.PodConfigSpec{})
			r.Events.Eventf(config, &w.Object.Metadata, kind, reason, "Rollout", "%s", note)
		}
	}
}

// describeChanges names the options that an update changes. It shows no value from a Secret.
func (r *run) describeChanges(w *observe.Workload, u *v1alpha1.Update) string {
	i := slices.IndexFunc(w.Groups, (*observe.Group).Behind)
	if i < 0 {
		return "it has no pods"
	}
	g := w.Groups[i]
	var lines []string
	if before, err := r.Lint(g.Pod, r.Catalog.Pinned(g.Labels(), u.From.Versions)); err == nil {
		for _, change := range inject.Changes(before, g.Outcome) {
			lines = append(lines, change.String())
			for _, option := range change.Options {
				lines = append(lines, option.String())
			}
		}
	}
	switch {
	case len(lines) > 0:
		return strings.Join(lines, "; ")
	case len(g.ChangedFiles) > 0:
		return "a base or a value of " + strings.Join(g.ChangedFiles, ", ") + " has changed"
	}
	return "its pods lack the config, or a value in a variable or a mount has changed"
}

// emitStatusEvents emits events for what is new in a status.
func (r *run) emitStatusEvents(config v1alpha1.AnyPodConfig, before *v1alpha1.PodConfigStatus) {
	after := config.CommonStatus()
	was := meta.FindStatusCondition(before.Conditions, v1alpha1.ReadyCondition)
	ready := meta.FindStatusCondition(after.Conditions, v1alpha1.ReadyCondition)
	changed := was == nil || was.Reason != ready.Reason || was.Message != ready.Message
	if changed && ready.Reason != v1alpha1.ReasonRollingOut {
		kind := corev1.EventTypeNormal
		if ready.Status != metav1.ConditionTrue {
			kind = corev1.EventTypeWarning
		}
		r.Events.Eventf(config, nil, kind, ready.Reason, "Report", "%s", text.Clip(ready.Message, maxNote))
	}
	fresh := slices.DeleteFunc(slices.Clone(after.Warnings), func(warning string) bool {
		return slices.Contains(before.Warnings, warning)
	})
	if len(fresh) > 0 {
		note := text.Clip(strings.Join(fresh, "\n"), maxNote)
		r.Events.Eventf(config, nil, corev1.EventTypeWarning, reasonFinding, "Report", "%s", note)
	}
}
