package store

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
)

// SaveState stores a workload's state. stored is the state as it was read, or nil. The write fails
// if that is no longer current, so a decision is never acted on twice.
func SaveState(
	ctx context.Context,
	api client.Client,
	w *inputs.Workload,
	stored *v1alpha1.WorkloadState,
	spec v1alpha1.WorkloadStateSpec,
) (*v1alpha1.WorkloadState, error) {
	state := &v1alpha1.WorkloadState{Spec: spec}
	var err error
	if stored == nil {
		state.Namespace, state.Name, state.OwnerReferences = w.Namespace, string(w.UID), OwnedBy(&w.Metadata)
		err = api.Create(ctx, state)
	} else {
		stored.ObjectMeta.DeepCopyInto(&state.ObjectMeta)
		err = api.Update(ctx, state)
	}
	if err != nil {
		return nil, fmt.Errorf("storing the state of %s/%s: %w", w.Kind, w.Name, err)
	}
	return state, nil
}
