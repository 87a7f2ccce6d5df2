package controller

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/store"
)

// restoreRevisions makes again the revisions that pods mount and that someone has deleted.
func (r *run) restoreRevisions() error {
	var errs []error
	for _, g := range r.Groups {
		for name, rev := range g.Lost {
			if err := store.RestoreRevision(r.View, name, rev); err != nil {
				errs = append(errs, fmt.Errorf("restoring revision %q: %w", name, err))
			}
		}
	}
	return errors.Join(errs...)
}

// cleanUp deletes the revisions, versions and logs that nothing refers to.
func (r *run) cleanUp() error {
	due, err := r.sweeper.Sweep(r.View, r.Pods)
	r.requeueAt(due)
	errs := []error{err, r.pruneVersions(r)}
	for i, step := range r.decision.Steps {
		if u, w := step.State.Update, r.Workloads[i]; w.Object != nil && (u == nil || u.Failure == "") {
			errs = append(errs, store.DeleteLog(r.View, w.Object))
		}
	}
	return errors.Join(errs...)
}

// pruneVersions deletes the old versions of the run's own configs that none of some namespaces uses.
func (r *run) pruneVersions(users ...*run) error {
	inUse := map[string]sets.Set[string]{}
	for _, user := range users {
		user.addVersionsInUse(inUse)
	}
	var errs []error
	for _, h := range r.ownHistories() {
		errs = append(errs, store.PruneVersions(r.View, h, inUse[h.Key.ID()], r.RevisionTTL))
		if h.Written == nil {
			r.requeueWithin(r.RevisionTTL)
		}
	}
	return errors.Join(errs...)
}

// addVersionsInUse adds, by config, the hashes that a pod has or that a workload can go back to.
func (r *run) addVersionsInUse(inUse map[string]sets.Set[string]) {
	add := func(versions v1alpha1.Versions) {
		for id, hash := range versions {
			if inUse[id] == nil {
				inUse[id] = sets.New[string]()
			}
			inUse[id].Insert(hash)
		}
	}
	for _, g := range r.Groups {
		add(g.Record().Versions())
	}
	for _, step := range r.decision.Steps {
		for _, pins := range step.State.Templates {
			add(pins)
		}
		if u := step.State.Update; u != nil && u.Phase != v1alpha1.UpdateSucceeded {
			add(u.From.Versions)
			add(u.To.Versions)
		}
	}
}
