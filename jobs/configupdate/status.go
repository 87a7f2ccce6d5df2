package configupdate

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/text"
)

const (
	// updatingReason is the reason of conditions during a run. After one, the reason is its outcome.
	updatingReason = "Updating"

	maxMessageLength = 1000
	reportTimeout    = 10 * time.Second
)

// reportStart says that schedulers are about to be written to. It stays so if the run is killed.
func (r *run) reportStart(ctx context.Context) {
	r.patchStatus(ctx, func(s *v1alpha1.ZuulTenantConfigStatus) {
		message := "applying commit " + short(r.result.Commit)
		r.setCondition(s, v1alpha1.ReadyCondition, metav1.ConditionUnknown, updatingReason, message)
		r.setCondition(s, v1alpha1.ReconcilingCondition, metav1.ConditionTrue, updatingReason, message)
		meta.RemoveStatusCondition(&s.Conditions, v1alpha1.StalledCondition)
	})
}

// reportEnd writes the result to the status and as an event, even after an interrupt.
func (r *run) reportEnd(ctx context.Context) {
	if r.lease.check() != nil {
		return // the status is the next run's to write
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
	defer cancel()
	now, outcome, message := metav1.Now(), r.result.Outcome, text.Clip(r.result.Message, maxMessageLength)
	if len(r.result.Message) > maxMessageLength {
		message += " (the Job's log has the rest)"
	}

	r.patchStatus(ctx, func(s *v1alpha1.ZuulTenantConfigStatus) {
		s.LastRun = &v1alpha1.UpdateRun{Outcome: outcome, Commit: r.result.Commit, Message: message, Time: now}
		if a := r.record.Applied; a != nil {
			s.Applied = &v1alpha1.AppliedTenantFile{
				Commit: a.Commit, Digest: a.Digest, Tenants: int32(a.Tenants), Projects: int32(a.Projects), Time: metav1.NewTime(a.Time),
			}
		}
		if outcome == v1alpha1.OutcomeSuperseded {
			return // it learnt nothing about the newer commit
		}
		s.ObservedGeneration = r.config.Generation
		ready := metav1.ConditionFalse
		if r.result.ExitCode() == 0 {
			ready, s.LastSuccessTime = metav1.ConditionTrue, &now
		}
		r.setCondition(s, v1alpha1.ReadyCondition, ready, string(outcome), message)
		meta.RemoveStatusCondition(&s.Conditions, v1alpha1.ReconcilingCondition)
		if outcome == v1alpha1.OutcomeRefused || outcome == v1alpha1.OutcomeRolledBack {
			r.setCondition(s, v1alpha1.StalledCondition, metav1.ConditionTrue, string(outcome), message)
		} else {
			meta.RemoveStatusCondition(&s.Conditions, v1alpha1.StalledCondition)
		}
	})
	if outcome == v1alpha1.OutcomeUnchanged {
		return // on a schedule these would bury the others
	}

	event := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{GenerateName: r.Name + "-"},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.ZuulTenantConfigKind, Namespace: r.Namespace, Name: r.Name, UID: r.config.UID,
		},
		Type: corev1.EventTypeNormal, Reason: string(outcome), Message: message,
		Source: corev1.EventSource{Component: component}, FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}
	if r.result.ExitCode() != 0 {
		event.Type = corev1.EventTypeWarning
	}
	if _, err := r.kube.CoreV1().Events(r.Namespace).Create(ctx, event, metav1.CreateOptions{}); err != nil {
		r.Log.Warnf("recording an event: %v", err)
	}
}

func (r *run) setCondition(s *v1alpha1.ZuulTenantConfigStatus, kind string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&s.Conditions, metav1.Condition{
		Type: kind, Status: status, Reason: reason, Message: message, ObservedGeneration: r.config.Generation,
	})
}

// patchStatus only warns if it fails: runs go by the record, and the status is a view of it.
func (r *run) patchStatus(ctx context.Context, change func(*v1alpha1.ZuulTenantConfigStatus)) {
	changed := r.config.DeepCopy()
	change(&changed.Status)
	if err := r.configs.Status().Patch(ctx, changed, client.MergeFrom(r.config)); err != nil {
		r.Log.Warnf("writing the status: %v", err)
		return
	}
	r.config.Status = changed.Status
}
