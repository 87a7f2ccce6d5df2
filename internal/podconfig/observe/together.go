package observe

import (
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/panics"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
)

// Shared has one rollout.Config for each ClusterPodConfig. Namespaces that share it are paced as one.
type Shared map[podconfig.Key]*rollout.Config

// Share returns the configs of a catalog of ClusterPodConfigs.
func Share(cluster *inputs.Catalog) Shared {
	shared := Shared{}
	for _, h := range cluster.Histories() {
		shared[h.Key] = h.ForRollout()
	}
	return shared
}

// PlanTogether decides what to do next in namespaces that were observed with shared. It also returns
// the decision once for each namespace, with only the steps of that namespace's workloads.
func PlanTogether(now time.Time, shared Shared, namespaces []*Namespace) (*rollout.Decision, []*rollout.Decision) {
	var configs []*rollout.Config
	for _, key := range slices.SortedFunc(maps.Keys(shared), podconfig.Key.Compare) {
		configs = append(configs, shared[key])
	}
	var workloads []*rollout.Workload
	for _, n := range namespaces {
		for _, h := range n.Catalog.Histories() {
			if shared[h.Key] == nil {
				configs = append(configs, n.Configs[h.Key])
			}
		}
		for _, w := range n.Workloads {
			workloads = append(workloads, &w.Workload)
		}
	}

	whole := rollout.Plan(now, configs, workloads)
	parts, steps := make([]*rollout.Decision, len(namespaces)), whole.Steps
	for i, n := range namespaces {
		parts[i] = new(*whole)
		parts[i].Steps, steps = steps[:len(n.Workloads)], steps[len(n.Workloads):]
	}
	return whole, parts
}

// InParallel does some work for each of some namespaces, a few at a time, and returns every error.
func InParallel[T any](namespaces []T, work func(i int, namespace T) error) error {
	errs := make([]error, len(namespaces))
	var group errgroup.Group
	group.SetLimit(ParallelRequests)
	for i, namespace := range namespaces {
		group.Go(func() error {
			errs[i] = panics.AsError(func() error { return work(i, namespace) })()
			return nil
		})
	}
	_ = group.Wait() // The errors are in errs.
	return errors.Join(errs...)
}

// Uses reports whether some workload has a config, is to get it, or has yet to get over losing it.
func (n *Namespace) Uses(key podconfig.Key) bool {
	hasConfig := func(w *Workload) bool { return slices.Contains(w.Configs, n.Configs[key]) }
	return slices.ContainsFunc(n.Workloads, hasConfig)
}

// CheckUnselecting returns the findings about a ClusterPodConfig that selects no pod, given the namespaces
// that it selects. src is asked only for schemas, and for objects in Inlay's namespace.
func CheckUnselecting(
	c *plan.Config, selected []*inputs.View, src inject.Source, options *plan.Options,
) (podconfig.Findings, error) {
	alone, err := new(inject.Renderer).PlanWithoutPod([]*plan.Config{c.Active()}, src, options)
	if err != nil {
		return nil, err
	}
	findings := append(c.Check(options), alone.Findings...)
	if len(selected) == 0 {
		findings.Warn(c.Key, "namespaceSelector", "selects no namespace that Inlay works in")
		return findings, nil
	}
	inUse := make([][]string, len(selected))
	err = InParallel(selected, func(i int, view *inputs.View) (err error) {
		inUse[i], err = LabelsInUse(view)
		return err
	})
	return append(findings, WarnUnselected(c, slices.Concat(inUse...))...), err
}

// Hidden returns the ClusterPodConfigs that concern the namespace, and that the observer may not read.
// The observation leaves them out.
func (n *Namespace) Hidden() ([]podconfig.Key, error) {
	var versions []v1alpha1.Versions
	for _, g := range n.Groups {
		versions = append(versions, g.Record().Versions())
	}
	return n.View.Hidden(versions...)
}
