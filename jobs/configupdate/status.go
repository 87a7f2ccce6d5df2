package configupdate

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/internal/text"
)

const (
	// updatingReason is the reason of conditions during a run. After a run, the reason is its outcome.
	updatingReason = "Updating"

	maxMessageLength = 1000
	statusTimeout    = 10 * time.Second
)

// statusWriter writes a ZuulTenantConfig's status and events. It only warns if that fails,
// because runs go by the record and never by the status.
type statusWriter struct {
	configs client.Client
	events  corev1client.EventInterface
	config  *v1alpha1.ZuulTenantConfig
	log     *logger
}

// writeUpdating says that schedulers are about to be written to. The status stays so if the run is killed.
func (w *statusWriter) writeUpdating(ctx context.Context, commit string) {
	status := w.config.Status.DeepCopy()
	message := "applying commit " + short(commit)
	w.setCondition(status, v1alpha1.ReadyCondition, metav1.ConditionUnknown, updatingReason, message)
	w.setCondition(status, v1alpha1.ReconcilingCondition, metav1.ConditionTrue, updatingReason, message)
	meta.RemoveStatusCondition(&status.Conditions, v1alpha1.StalledCondition)
	w.patch(ctx, status)
}

// writeResult says how the run ended, even after an interrupt. applied may be nil.
func (w *statusWriter) writeResult(ctx context.Context, result Result, applied *agentapi.Applied) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), statusTimeout)
	defer cancel()

	last := v1alpha1.UpdateRun{Outcome: result.Outcome, Commit: result.Commit, Time: metav1.Now()}
	last.Message = text.Clip(result.Message, maxMessageLength)
	if len(result.Message) > maxMessageLength {
		last.Message += " (the Job's log has the rest)"
	}
	status := w.config.Status.DeepCopy()
	status.LastRun = &last
	if applied != nil {
		status.Applied = &v1alpha1.AppliedTenantFile{
			Commit: applied.Commit, Digest: applied.Digest, Time: metav1.NewTime(applied.Time),
			Tenants: int32(applied.Tenants), Projects: int32(applied.Projects),
		}
	}
	succeeded := result.ExitCode() == 0
	// A superseded run learnt nothing about the newer commit.
	if result.Outcome != v1alpha1.OutcomeSuperseded {
		w.setConditions(status, last, succeeded)
	}
	if result.noScheduler {
		w.setCondition(status, v1alpha1.ReadyCondition, metav1.ConditionFalse, v1alpha1.ReasonNoScheduler,
			"no scheduler is running")
	}
	w.patch(ctx, status)

	// On a schedule, events for unchanged files would bury the others.
	if result.Outcome != v1alpha1.OutcomeUnchanged {
		w.emitEvent(ctx, last, succeeded)
	}
}

func (w *statusWriter) setConditions(status *v1alpha1.ZuulTenantConfigStatus, last v1alpha1.UpdateRun, succeeded bool) {
	status.ObservedGeneration = w.config.Generation
	ready := metav1.ConditionFalse
	if succeeded {
		ready, status.LastSuccessTime = metav1.ConditionTrue, &last.Time
	}
	w.setCondition(status, v1alpha1.ReadyCondition, ready, string(last.Outcome), last.Message)
	meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ReconcilingCondition)
	if last.Outcome == v1alpha1.OutcomeRefused || last.Outcome == v1alpha1.OutcomeRolledBack {
		w.setCondition(status, v1alpha1.StalledCondition, metav1.ConditionTrue, string(last.Outcome), last.Message)
	} else {
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.StalledCondition)
	}
}

func (w *statusWriter) setCondition(
	status *v1alpha1.ZuulTenantConfigStatus, kind string, value metav1.ConditionStatus, reason, message string,
) {
	meta.SetStatusCondition(&status.Conditions, metav1.Condition{
		Type: kind, Status: value, Reason: reason, Message: message, ObservedGeneration: w.config.Generation,
	})
}

func (w *statusWriter) patch(ctx context.Context, status *v1alpha1.ZuulTenantConfigStatus) {
	changed := w.config.DeepCopy()
	changed.Status = *status
	if err := w.configs.Status().Patch(ctx, changed, client.MergeFrom(w.config)); err != nil {
		w.log.warnf("writing the status: %v", err)
		return
	}
	w.config.Status = changed.Status
}

func (w *statusWriter) emitEvent(ctx context.Context, last v1alpha1.UpdateRun, succeeded bool) {
	event := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{GenerateName: w.config.Name + "-"},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.ZuulTenantConfigKind,
			Namespace: w.config.Namespace, Name: w.config.Name, UID: w.config.UID,
		},
		Type: corev1.EventTypeWarning, Reason: string(last.Outcome), Message: last.Message,
		Source: corev1.EventSource{Component: component}, FirstTimestamp: last.Time, LastTimestamp: last.Time, Count: 1,
	}
	if succeeded {
		event.Type = corev1.EventTypeNormal
	}
	if _, err := w.events.Create(ctx, event, metav1.CreateOptions{}); err != nil {
		w.log.warnf("recording an event: %v", err)
	}
}
