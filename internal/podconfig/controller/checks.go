package controller

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
	"github.com/inlay-k8s/inlay/internal/podconfig/store"
)

// maxChecks is how many checks run at once in a namespace.
const maxChecks = 8

// runChecks creates the pods of the checks that are needed, and deletes the others.
// The pod that made a config's latest version fail stays, for its log.
func (r *run) runChecks(ctx context.Context) error {
	needed, running := sets.New[string](), 0
	for _, h := range r.Catalog.Histories() {
		if outcome := h.Latest().Outcome; outcome != nil {
			needed.Insert(outcome.Pod)
		}
	}
	for _, check := range r.Checks {
		needed.Insert(check.Name)
		if !check.Started.IsZero() && check.ExitCode == nil {
			running++
		}
	}
	for _, check := range r.Checks {
		_, refusedLately := r.answers[types.UID(check.Name)]
		if !check.Started.IsZero() || refusedLately || running >= maxChecks {
			continue
		}
		running++
		if err := r.startCheck(ctx, check); err != nil {
			r.remember(types.UID(check.Name), refusalOf("its pod", err))
			r.requeueWithin(afterConflict)
		}
	}

	var errs []error
	for _, pod := range r.CheckPods {
		if !needed.Has(pod.Name) && pod.IsInlays() {
			errs = append(errs, store.Delete(r.View, &pod.Metadata))
		}
	}
	return errors.Join(errs...)
}

func (r *run) startCheck(ctx context.Context, check *observe.Check) error {
	sample, err := check.Group.WholePod(r.View)
	if sample == nil {
		return err
	}
	// A pod that runs once gets its files as they are, with no sidecar and no live Secret.
	sample.Spec.RestartPolicy = corev1.RestartPolicyNever
	data, planned, err := observe.Encode(sample)
	if err != nil {
		return err
	}
	o, err := r.View.Plan(planned, r.Catalog.Newest, r.View, r.Reconciler.Options)
	if err != nil {
		return err
	}
	if o.Findings.Refused() {
		return o.Findings.Err()
	}
	if err := store.SaveRevisions(r.View, o, false); err != nil {
		return err
	}
	admitted, err := observe.Patched(data, o.Patch())
	if err != nil {
		return err
	}

	pod := check.Pod(admitted)
	if w := check.Group.Workload.Object; w != nil {
		pod.OwnerReferences = store.OwnedBy(&w.Metadata)
	}
	// The rollout gives up first. This only stops a command that hangs.
	timeouts := []time.Duration{0}
	for _, cause := range check.Causes {
		timeouts = append(timeouts, cause.Config.Policy.Timeout)
	}
	pod.Spec.ActiveDeadlineSeconds = new(int64((slices.Max(timeouts) + time.Minute).Seconds()))
	if err := r.Cache.Client.Create(ctx, pod); err != nil {
		return client.IgnoreAlreadyExists(err)
	}
	r.awaits = append(r.awaits, func() error { return inputs.Await(ctx, r.View.CheckPods, pod) })
	return nil
}
