package controller

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
)

// pass is one reconcile. Its runs are planned together: one for a namespace by itself, or else one for
// the ClusterPodConfigs and one for each namespace that they reach.
type pass struct {
	// cluster is nil for a namespace by itself.
	cluster    *run
	namespaces []*run
}

func (p *pass) runs() []*run {
	if p.cluster == nil {
		return p.namespaces
	}
	return append([]*run{p.cluster}, p.namespaces...)
}

// each does some work in every namespace.
func (p *pass) each(work func(*run) error) error {
	return observe.InParallel(p.namespaces, func(_ int, r *run) error { return work(r) })
}

// reconcile takes the runs, which have read their catalogs and saved their versions, through the remaining phases.
func (p *pass) reconcile(ctx context.Context) error {
	// Stop if any namespace cannot be read: it may hold the workload that is trying a change.
	if err := p.each((*run).observe); err != nil {
		return err
	}
	p.decide(ctx)
	if p.cluster == nil {
		return p.each(func(r *run) error { return r.act(ctx) })
	}
	if err := p.cluster.saveOutcomes(ctx); err != nil {
		return err
	}
	err := p.each(func(r *run) error { return r.act(ctx) })
	return errors.Join(err, p.reportClusterWide(ctx), p.cluster.pruneVersions(p.namespaces...))
}

// decide plans the next steps. It tries each update as a dry run first, and plans again if the cluster refuses one.
func (p *pass) decide(ctx context.Context) {
	runs := p.runs()
	observed := make([]*observe.Namespace, len(runs))
	for i, r := range runs {
		observed[i] = r.Namespace
		r.recallPending()
	}
	_ = p.each(func(r *run) error { // It notes refusals on the workloads, and never fails.
		r.prepareDecision(ctx)
		return nil
	})
	for now, refused := time.Now(), true; refused; {
		_, parts := observe.PlanTogether(now, runs[0].Shared, observed)
		for i, r := range runs {
			r.decision = parts[i]
		}
		refused = errors.Is(p.each(func(r *run) error { return r.dryRunStarts(ctx) }), errRefused)
	}
	for _, r := range runs {
		r.rememberPending()
		r.updating.Store(slices.ContainsFunc(r.decision.Steps, func(s *rollout.Step) bool {
			return s.Status != rollout.Current
		}))
		r.requeueAt(r.decision.Wake)
	}
}

// finish waits until the watches have the pass's writes, and returns how soon the next is due, or zero.
func (p *pass) finish() (requeue time.Duration, err error) {
	for _, r := range p.runs() {
		err = errors.Join(err, r.awaitWrites())
		if requeue == 0 || r.requeue != 0 && r.requeue < requeue {
			requeue = r.requeue
		}
	}
	return requeue, err
}

func (p *pass) unlock() {
	for _, r := range p.runs() {
		r.running.Unlock()
	}
}
