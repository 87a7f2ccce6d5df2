package controller

import (
	"context"
	"errors"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/store"
)

// clusterWide is the name of the request for the ClusterPodConfigs and their namespaces. No namespace can have it.
const clusterWide = "*"

// reconcileClusterWide reconciles the ClusterPodConfigs, and with them every namespace that they reach.
func (r *Reconciler) reconcileClusterWide(ctx context.Context, p *pass) error {
	cluster := r.newRun(clusterWide, nil)
	p.cluster = cluster
	cluster.read = func() (err error) {
		view := r.Cache.View(ctx, "")
		cluster.Namespace = &observe.Namespace{View: view}
		cluster.Catalog, err = view.Cluster()
		return err
	}
	if err := cluster.read(); err != nil {
		return err
	}
	installed, err := cluster.saveVersions(ctx)
	if err != nil {
		return err
	}
	if err := r.addReached(p); err != nil {
		return err
	}
	if !installed {
		return p.each(func(member *run) error {
			if err := member.read(); err != nil {
				return err
			}
			return member.label(ctx, false)
		})
	}

	if !cluster.Catalog.Empty() {
		cluster.requeueWithin(resync)
	}
	cluster.Shared = observe.Share(cluster.Catalog)
	cluster.Configs = cluster.Shared
	if err := p.each(func(member *run) error { return member.join(ctx, cluster.Shared) }); err != nil {
		return err
	}
	return p.reconcile(ctx)
}

// addReached adds a run for each namespace that the ClusterPodConfigs reach, and lets go of those that they have left.
func (r *Reconciler) addReached(p *pass) error {
	root := p.cluster.View
	reached, err := root.Reached(p.cluster.Catalog)
	if err != nil {
		return err
	}
	names := sets.New[string]()
	for _, object := range reached {
		names.Insert(object.Name)
		member := r.newRun(object.Name, object)
		member.reached.Store(true)
		member.read = func() (err error) {
			member.Namespace, err = observe.New(root.In(object.Name), r.Options)
			return err
		}
		p.namespaces = append(p.namespaces, member)
	}
	for name, known := range r.active.Range {
		if !names.Has(name.(string)) && known.(*memory).reached.Swap(false) {
			r.enqueue(name.(string))
		}
	}
	return nil
}

var errUninstalled = errors.New("the PodConfig CRD has gone")

// join readies a namespace to be planned with others. One whose versions cannot be stored, perhaps
// for a quota, is left as it is and holds no other back.
func (r *run) join(ctx context.Context, shared observe.Shared) error {
	if err := r.read(); err != nil {
		return err
	}
	installed, err := r.saveVersions(ctx)
	r.frozen = err
	if err == nil && !installed {
		r.frozen = errUninstalled
	}
	r.Shared = shared
	r.labelErr = r.label(ctx, installed)
	return nil
}

// owns reports whether this run keeps a config's versions and status.
func (r *run) owns(key podconfig.Key) bool { return key.ClusterWide() == (r.object == nil) }

// ownHistories returns the histories of the configs that this run owns.
func (r *run) ownHistories() []*inputs.History {
	return slices.DeleteFunc(r.Catalog.Histories(), func(h *inputs.History) bool { return !r.owns(h.Key) })
}

// saveSelections keeps the namespace's annotation up to date.
func (r *run) saveSelections(ctx context.Context) error {
	selections := r.Catalog.Selections(r.Uses)
	if maps.EqualFunc(selections, inputs.SelectionsOf(r.object), slices.Equal) {
		return nil
	}
	return store.SetSelections(ctx, r.Cache.Client, r.object.Name, selections)
}

// reportClusterWide writes each ClusterPodConfig's status, from what the runs of its namespaces have found.
func (p *pass) reportClusterWide(ctx context.Context) error {
	cluster := p.cluster
	reports := cluster.newReports()
	var errs []error
	for _, c := range cluster.Catalog.Written.All() {
		err := p.sumUp(c, reports[c.Key])
		if err == nil {
			err = cluster.writeStatus(ctx, c, reports[c.Key])
		}
		errs = append(errs, err)
	}
	setConfigMetrics("", reports)
	return errors.Join(errs...)
}

var errIncomplete = errors.New("a namespace has no report, so the status of a ClusterPodConfig was not written")

func (p *pass) sumUp(c *plan.Config, sum *report) error {
	var spread podconfig.Spread
	var selected []*inputs.View
	for _, r := range p.namespaces {
		if r.parts == nil {
			return errIncomplete
		}
		part := r.parts[c.Key]
		if part == nil {
			continue
		}
		sum.pods.Current += part.pods.Current
		sum.pods.Stale += part.pods.Stale
		sum.pods.Missed += part.pods.Missed
		sum.selects = sum.selects || part.selects
		spread.Add(r.object.Name, part.findings)
		if len(part.preview) > 0 {
			sum.preview = append(append(sum.preview, "In namespace "+r.object.Name+":"), part.preview...)
		}
		if r.Catalog.Written.Get(c.Key) != nil {
			selected = append(selected, r.View)
		}
	}
	sum.findings = spread.Findings()
	if !sum.selects {
		alone, err := observe.CheckUnselecting(c, selected, p.cluster.View, p.cluster.Reconciler.Options)
		if err != nil {
			return err
		}
		sum.findings.Add(alone...)
	}
	sum.conclude(c)
	return nil
}

// examineParts completes the namespace's parts of the ClusterPodConfigs' reports, and takes them out of reports.
func (r *run) examineParts(reports map[podconfig.Key]*report) error {
	parts := map[podconfig.Key]*report{}
	for key, part := range reports {
		if r.owns(key) {
			continue
		}
		delete(reports, key)
		parts[key] = part
		c := r.Catalog.Written.Get(key)
		if c == nil || !part.selects {
			continue
		}
		if err := r.examine(c, part); err != nil {
			return err
		}
	}
	r.parts = parts
	return nil
}
