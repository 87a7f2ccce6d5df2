package controller

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/store"
)

// reportSchedulers keeps a ZuulTenantConfig from being Ready while none of its pods is.
// The rest of its status is the Job's, which runs only now and then.
func (r *run) reportSchedulers(ctx context.Context) error {
	var errs []error
	for _, lister := range r.View.Configs {
		configs, err := lister.List(ctx, r.View.Namespace)
		errs = append(errs, err)
		for _, config := range configs {
			before, ok := config.Object.(*v1alpha1.ZuulTenantConfig)
			if !ok {
				continue
			}
			running := slices.ContainsFunc(r.Pods, func(pod *inputs.Pod) bool {
				return pod.Ready && config.Compiled().Selector.Matches(labels.Set(pod.Labels))
			})
			if after := withSchedulers(before, running); after != nil {
				patch := client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
				errs = append(errs, store.IgnoreChanged(r.Cache.Client.Status().Patch(ctx, after, patch)))
			}
		}
	}
	return errors.Join(errs...)
}

// withSchedulers returns the config with another Ready condition, or nil if it has the right one.
func withSchedulers(z *v1alpha1.ZuulTenantConfig, running bool) *v1alpha1.ZuulTenantConfig {
	found, last := meta.FindStatusCondition(z.Status.Conditions, v1alpha1.ReadyCondition), z.Status.LastRun
	if found == nil || last == nil {
		return nil
	}
	ready := metav1.Condition{Type: found.Type, ObservedGeneration: found.ObservedGeneration}
	succeeded := last.Outcome == v1alpha1.OutcomeApplied || last.Outcome == v1alpha1.OutcomeUnchanged
	switch {
	case !running && found.Status == metav1.ConditionTrue:
		ready.Status, ready.Reason = metav1.ConditionFalse, v1alpha1.ReasonNoScheduler
		ready.Message = "no scheduler is ready"
	case running && succeeded && found.Reason == v1alpha1.ReasonNoScheduler:
		ready.Status, ready.Reason, ready.Message = metav1.ConditionTrue, string(last.Outcome), last.Message
	default:
		return nil
	}
	z = z.DeepCopy()
	meta.SetStatusCondition(&z.Status.Conditions, ready)
	return z
}
