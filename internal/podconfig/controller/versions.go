package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
	"github.com/inlay-k8s/inlay/internal/podconfig/store"
)

var crdKind = schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}

// saveVersions stores the specs and the deletions that are new. It reports false if configs have gone
// with their CRD, which is nobody's wish to take them from pods.
func (r *run) saveVersions(ctx context.Context) (installed bool, err error) {
	changed := slices.DeleteFunc(r.ownHistories(), func(h *inputs.History) bool { return h.Latest().Stored() })
	if len(changed) == 0 {
		return true, nil
	}
	crd := inputs.MetadataOf(crdKind)
	name := strings.ToLower(changed[0].Key.Kind) + "s." + v1alpha1.GroupVersion.Group
	err = r.Cache.Client.Get(ctx, client.ObjectKey{Name: name}, crd)
	if err != nil || crd.DeletionTimestamp != nil {
		return false, client.IgnoreNotFound(err)
	}
	crd.SetGroupVersionKind(crdKind)

	for _, h := range changed {
		if h.Written == nil && h.Versions[0].CreationTimestamp.Before(&crd.CreationTimestamp) {
			// The garbage collector has yet to take what an earlier install left.
			return false, store.Delete(r.View, &h.Versions[0].Metadata)
		}
		written, err := store.SaveVersion(r.View, h.Latest(), crd)
		if err != nil {
			return true, err
		}
		r.awaitVersion(ctx, written)
	}
	if err := r.awaitWrites(); err != nil {
		return true, err
	}
	return true, r.read()
}

func (r *run) awaitVersion(ctx context.Context, written client.Object) {
	r.awaits = append(r.awaits, func() error { return inputs.Await(ctx, r.View.Versions, written) })
}

// answersFor picks this run's own configs out of a decision.
func (r *run) answersFor(c *rollout.Config) bool { return r.owns(c.Key) && r.Configs[c.Key] == c }

// saveOutcomes stores how the rollouts of versions have ended.
func (r *run) saveOutcomes(ctx context.Context) error {
	var errs []error
	for _, outcome := range r.decision.Outcomes {
		if !r.answersFor(outcome.Config) {
			continue
		}
		versions := r.Catalog.History(outcome.Config.Key).Versions
		v := versions[slices.IndexFunc(versions, func(v *inputs.Version) bool { return v.Number == outcome.Number })]
		failed := outcome.Reason != v1alpha1.ReasonApplied
		if !v.Stored() {
			if failed {
				errs = append(errs, fmt.Errorf("version %d of %s has failed before it was stored", v.Number, v.Config))
			}
			continue
		}
		written, err := store.SetOutcome(ctx, r.Cache.Client, v, &outcome.VersionOutcome)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		r.awaitVersion(ctx, written)
		if failed {
			failedVersions.WithLabelValues(outcome.Reason).Inc()
			log.FromContext(ctx).Info("A version failed",
				"config", v.Config.ID(), "version", v.Number, "cause", outcome.Message)
		}
	}
	return errors.Join(errs...)
}
