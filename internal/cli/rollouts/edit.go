package rollouts

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/store"
)

// Undo puts an earlier spec back: that of the version with a number or, for 0, the last that did not fail.
// It returns what it did.
func (t *Target) Undo(ctx context.Context, number int64) (string, error) {
	h, err := t.history(ctx)
	if err != nil {
		return "", err
	}
	v, err := earlierVersion(h, number)
	if err != nil {
		return "", err
	}
	if h.Written == nil {
		config := v.Object(t.Namespace)
		config.CommonSpec().Rollout.Paused = false
		err = t.Cache.Client.Create(ctx, config)
	} else {
		err = t.edit(ctx, func(config v1alpha1.AnyPodConfig) {
			if cpc, isClusterWide := config.(*v1alpha1.ClusterPodConfig); isClusterWide {
				cpc.Spec.NamespaceSelector = v.NamespaceSelector
			}
			spec := config.CommonSpec()
			paused := spec.Rollout.Paused
			v.Spec.DeepCopyInto(spec)
			spec.Rollout.Paused = paused
		})
	}
	return fmt.Sprintf("%s has the spec of version %d again", t.Key, v.Number), err
}

func earlierVersion(h *inputs.History, number int64) (*inputs.Version, error) {
	for _, v := range slices.Backward(h.Versions) {
		isEarlier := v.Hash != h.Latest().Hash && !h.Find(v.Hash).Failed()
		switch {
		case number != v.Number && (number != 0 || !isEarlier):
			continue
		case v.Spec == nil:
			return nil, fmt.Errorf("in version %d %s did not exist; delete it, or give --to", v.Number, h.Key)
		case v.Hash == h.Latest().Hash:
			return nil, fmt.Errorf("%s has the spec of version %d already", h.Key, v.Number)
		}
		return v, nil
	}
	if number != 0 {
		return nil, fmt.Errorf("%s has no version %d; see `inlay rollout history`", h.Key, number)
	}
	return nil, fmt.Errorf("%s has no earlier version that did not fail; edit it, or delete it", h.Key)
}

// Retry makes a new version of the same spec, which is tried from the start.
func (t *Target) Retry(ctx context.Context) (string, error) {
	done := fmt.Sprintf("%s is tried again", t.Key)
	h, err := t.history(ctx)
	switch {
	case err != nil:
		return "", err
	case h.Written != nil:
		return done, t.edit(ctx, func(config v1alpha1.AnyPodConfig) { config.CommonSpec().Rollout.Attempt++ })
	case !h.Latest().Failed():
		return "", fmt.Errorf("%s has been deleted, and that has not failed", t.Key)
	}
	// The controller then finds the config gone once more.
	return "the deletion of " + done, store.Delete(t.Cache.LiveView(ctx, t.Namespace), &h.Latest().Metadata)
}

// SetPaused pauses or resumes the config's rollouts.
func (t *Target) SetPaused(ctx context.Context, paused bool) (string, error) {
	done := fmt.Sprintf("%s is resumed", t.Key)
	if paused {
		done = fmt.Sprintf("%s is paused", t.Key)
	}
	if _, err := t.history(ctx); err != nil {
		return "", err
	}
	return done, t.edit(ctx, func(config v1alpha1.AnyPodConfig) { config.CommonSpec().Rollout.Paused = paused })
}

// edit tries again if the controller writes the status in between.
func (t *Target) edit(ctx context.Context, change func(v1alpha1.AnyPodConfig)) error {
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		config := plan.ObjectOf(t.Key, metav1.ObjectMeta{Namespace: t.Namespace}, nil, v1alpha1.PodConfigSpec{})
		if err := t.Cache.Client.Get(ctx, client.ObjectKeyFromObject(config), config); err != nil {
			return err
		}
		change(config)
		return t.Cache.Client.Update(ctx, config)
	})
}
