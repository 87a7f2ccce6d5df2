package controller

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
	"github.com/inlay-k8s/inlay/internal/podconfig/store"
	"github.com/inlay-k8s/inlay/internal/podconfig/validate"
)

const (
	patchAttempt = "the patch that restarts it"
	// kubeletTimeout bounds the requests that wait for a kubelet or a disruption budget.
	kubeletTimeout = 3 * time.Second
)

func (r *run) takeSteps(ctx context.Context) error {
	var errs []error
	for i, step := range r.decision.Steps {
		if w := r.Workloads[i]; w.Object != nil {
			errs = append(errs, r.takeStep(ctx, w, step))
		}
	}
	return errors.Join(errs...)
}

// takeStep stores the state before it acts, so that another leader goes on from there and restarts nothing twice.
func (r *run) takeStep(ctx context.Context, w *observe.Workload, step *rollout.Step) error {
	if !needsState(w, step) {
		return r.deleteState(ctx, w)
	}
	if step.FailedPod != nil {
		r.saveLog(ctx, w, step.FailedPod)
	}
	if err := r.saveState(ctx, w, step.State); err != nil {
		// Else it would be picked to go first for ever, and hold all the others back.
		if validate.Refusal(err) != "" {
			r.deny(w, refusalOf("its state", err))
		}
		return err
	}
	r.announce(ctx, w, step)

	if step.Patch {
		generation, err := r.patchToken(ctx, w, step.State.Update.To.Token)
		if err != nil {
			r.deny(w, refusalOf(patchAttempt, err))
			r.requeueWithin(afterConflict)
			return nil
		}
		patched := step.State.DeepCopy()
		patched.Update.Generation = generation
		return r.saveState(ctx, w, *patched)
	}
	for _, pod := range step.Delete {
		r.deletePod(ctx, w, pod)
	}
	if len(step.Reload) > 0 && w.Denied == "" {
		if err := r.askPods(w, step); err != nil {
			r.deny(w, refusalOf(reloadAttempt, err))
		}
	}
	for _, pod := range step.Evict {
		if w.Delayed != "" {
			break
		}
		if !r.evict(ctx, w, pod) {
			r.requeueWithin(afterConflict)
			break
		}
	}
	return nil
}

// needsState is false once no config concerns a workload, nor any template that it can go back to.
func needsState(w *observe.Workload, step *rollout.Step) bool {
	for _, pins := range step.State.Templates {
		if len(pins) > 0 {
			return true
		}
	}
	return w.Unmanaged == "" && len(w.Configs) > 0
}

func (r *run) saveState(ctx context.Context, w *observe.Workload, spec v1alpha1.WorkloadStateSpec) error {
	if w.Stored != nil && equality.Semantic.DeepEqual(w.Stored.Spec, spec) {
		return nil
	}
	written, err := store.SaveState(ctx, r.Cache.Client, w.Object, w.Stored, spec)
	if err != nil {
		return err
	}
	w.Stored = written
	r.awaits = append(r.awaits, func() error { return inputs.Await(ctx, r.View.States, written) })
	return nil
}

func (r *run) deleteState(ctx context.Context, w *observe.Workload) error {
	if w.Stored == nil {
		return nil
	}
	err := r.Cache.Client.Delete(ctx, w.Stored.DeepCopy(),
		client.Preconditions{ResourceVersion: &w.Stored.ResourceVersion})
	return errors.Join(store.IgnoreChanged(err), store.DeleteLog(r.View, w.Object))
}

// patchToken sets the annotation on a workload's template, or removes it. It returns the workload's new generation.
func (r *run) patchToken(
	ctx context.Context,
	w *observe.Workload,
	token string,
	options ...client.PatchOption,
) (int64, error) {
	var patch struct {
		Metadata struct {
			UID types.UID `json:"uid"`
		} `json:"metadata"`
		Spec struct {
			Template struct {
				Metadata struct {
					Annotations map[string]*string `json:"annotations"`
				} `json:"metadata"`
			} `json:"template"`
		} `json:"spec"`
	}
	patch.Metadata.UID = w.Object.UID
	annotations := map[string]*string{v1alpha1.RestartAnnotation: nil}
	if token != "" {
		annotations[v1alpha1.RestartAnnotation] = &token
	}
	patch.Spec.Template.Metadata.Annotations = annotations
	data, err := json.Marshal(&patch)
	if err != nil {
		return 0, err
	}
	object := w.Object.DeepCopy()
	options = append(options, client.FieldOwner("inlay"))
	err = r.Cache.Client.Patch(ctx, object, client.RawPatch(types.MergePatchType, data), options...)
	return object.Generation, err
}

func (r *run) deletePod(ctx context.Context, w *observe.Workload, pod *rollout.Pod) {
	object := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, Name: pod.Name}}
	if err := store.IgnoreChanged(r.Cache.Client.Delete(ctx, object, client.Preconditions{UID: &pod.UID})); err != nil {
		r.deny(w, refusalOf("the deletion of pod "+pod.Name, err))
		r.requeueWithin(afterConflict)
	}
}

// evict reports false if the cluster keeps the pod.
func (r *run) evict(ctx context.Context, w *observe.Workload, pod *rollout.Pod) bool {
	ctx, cancel := context.WithTimeout(ctx, kubeletTimeout)
	defer cancel()
	object := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, Name: pod.Name}}
	eviction := &policyv1.Eviction{DeleteOptions: metav1.NewPreconditionDeleteOptions(string(pod.UID))}
	err := store.IgnoreChanged(r.Cache.Client.SubResource("eviction").Create(ctx, object, eviction))
	switch {
	case err == nil:
		return true
	case apierrors.IsTooManyRequests(err) || errors.Is(err, context.DeadlineExceeded):
		r.deny(w, answer{delayed: "a disruption budget keeps pod " + pod.Name, until: time.Now().Add(afterFailure)})
	default:
		r.deny(w, refusalOf("the eviction of pod "+pod.Name, err))
	}
	return false
}

// saveLog keeps the end of a failed container's log. A rollback never waits for that.
func (r *run) saveLog(ctx context.Context, w *observe.Workload, pod *rollout.Pod) {
	reading, cancel := context.WithTimeout(ctx, kubeletTimeout)
	defer cancel()
	options := &corev1.PodLogOptions{
		Container:  pod.Container,
		TailLines:  new(int64(40)),
		LimitBytes: new(int64(32 << 10)),
	}
	text, err := r.Logs.Pods(w.Namespace).GetLogs(pod.Name, options).DoRaw(reading)
	if err != nil {
		text = []byte("The log could not be read: " + err.Error() + "\n")
	}
	if err := store.SaveLog(ctx, r.Cache.Client, w.Object, text); err != nil {
		logger(ctx, w).Error(err, "The log of a failed container was not kept")
	}
}
