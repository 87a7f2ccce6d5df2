package validate

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// tryClusterWide tries a ClusterPodConfig on a sample of the pods of the namespaces that it selects, or selected.
func (v *Validator) tryClusterWide(ctx context.Context, c *plan.Config, dryRun bool) (podconfig.Findings, error) {
	if own := c.Check(v.Options); own.Refused() {
		return own, nil
	}
	root := v.Cache.LiveView(ctx, "")
	trials, err := v.trialsOf(root, c, dryRun)
	if err != nil {
		return nil, err
	}
	groups, found := make([][]*observe.Group, len(trials)), make([]podconfig.Findings, len(trials))
	err = observe.InParallel(trials, func(i int, t *trial) (err error) {
		groups[i], found[i], err = t.findGroups()
		return err
	})
	if err != nil {
		return nil, err
	}
	total := len(slices.Concat(groups...))
	groups = sample(groups)

	dryRuns, cancel := trialContext(ctx)
	defer cancel()
	err = observe.InParallel(trials, func(i int, t *trial) error {
		if len(groups[i]) == 0 {
			return nil
		}
		tried, err := t.tryGroups(dryRuns, groups[i])
		found[i].Add(tried...)
		return err
	})
	var spread podconfig.Spread
	for i, t := range trials {
		spread.Add(t.view.Namespace, found[i])
	}
	if err != nil || total > 0 {
		return append(warnUntried(c, total), spread.Findings()...), err
	}
	return v.tryWithoutPods(dryRuns, root, c, trials)
}

// trialsOf returns a trial for each namespace. Those with configs of their own, which may conflict, come first.
func (v *Validator) trialsOf(root *inputs.View, c *plan.Config, dryRun bool) ([]*trial, error) {
	cluster, err := root.Cluster()
	if err != nil {
		return nil, err
	}
	namespaces, err := root.Reached(cluster.With([]*plan.Config{c}, nil))
	if err != nil {
		return nil, err
	}
	// Listing the pods and workloads of hundreds of namespaces would not meet the deadline, so only inputs are live.
	listers := *v.Cache.View(root.Context(), "").Listers
	listers.Metadata, root.Listers = root.Metadata, &listers

	isWritten := func(other *plan.Config) bool { return other.Key == c.Key }
	var layered, plain []*trial
	for _, namespace := range namespaces {
		view := root.In(namespace.Name)
		catalog, err := view.Catalog()
		if err != nil {
			return nil, err
		}
		others := slices.DeleteFunc(slices.Clone(catalog.Newest.All()), isWritten)
		t := v.newTrial(view, catalog, c, dryRun)
		t.podsMatching = func(selector labels.Selector) ([]*inputs.Pod, error) { return watchedPods(view, selector) }
		if !c.Namespaces.Matches(labels.Set(namespace.Labels)) {
			t.after = plan.NewConfigs(others...)
		}
		switch {
		case t.old == nil && t.after.Get(c.Key) == nil:
		case len(others) > 0:
			layered = append(layered, t)
		default:
			plain = append(plain, t)
		}
	}
	return append(layered, plain...), nil
}

func watchedPods(view *inputs.View, selector labels.Selector) ([]*inputs.Pod, error) {
	pods, err := view.Pods.List(view.Context(), view.Namespace)
	unselected := func(pod *inputs.Pod) bool { return !selector.Matches(labels.Set(pod.Labels)) }
	return slices.DeleteFunc(slices.Clone(pods), unselected), err
}

// sample keeps maxTried groups, taking one from each namespace in turn.
func sample(groups [][]*observe.Group) [][]*observe.Group {
	kept, room := make([][]*observe.Group, len(groups)), maxTried
	for round := range maxTried {
		for i, ofNamespace := range groups {
			if round < len(ofNamespace) && room > 0 {
				kept[i] = ofNamespace[:round+1]
				room--
			}
		}
	}
	return kept
}

func (v *Validator) tryWithoutPods(
	dryRuns context.Context, root *inputs.View, c *plan.Config, trials []*trial,
) (podconfig.Findings, error) {
	trials = slices.DeleteFunc(trials, func(t *trial) bool { return t.after.Get(c.Key) == nil })
	var selected []*inputs.View
	for _, t := range trials {
		selected = append(selected, t.view)
	}
	findings, err := observe.CheckUnselecting(c, selected, root, v.Options)
	findings = findings.DowngradeToWarnings(podconfig.Finding.IsMissing)
	if err != nil || findings.Refused() || len(trials) == 0 {
		return findings, err
	}
	example, err := trials[0].tryExamplePod(dryRuns)
	return append(findings, example...), err
}
