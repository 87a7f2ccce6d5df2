package impact

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inlay-k8s/inlay/internal/cli/bundle"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// clusterWide is the work on the input's ClusterPodConfigs.
type clusterWide struct {
	view  *inputs.View
	input *bundle.Namespace
	// given is empty if the user may not read the cluster's ClusterPodConfigs.
	given  []*plan.Config
	action Action
}

func newClusterWide(view *inputs.View, b *bundle.Bundle, action Action) *clusterWide {
	w := &clusterWide{view: view, input: b.ClusterWide(), action: action}
	if view.ClusterConfigs != nil {
		w.given = w.input.Active()
	}
	return w
}

// namespaces returns the namespaces that the input names, and those that it concerns through a ClusterPodConfig.
func (w *clusterWide) namespaces(b *bundle.Bundle) ([]string, error) {
	names := sets.New[string]()
	for _, n := range b.Namespaces() {
		names.Insert(n.Name)
	}
	names.Delete(w.input.Name)
	if len(w.given) == 0 && !b.HasShared() {
		return sets.List(names), nil
	}
	cluster, err := w.view.Cluster()
	if err != nil {
		return nil, err
	}
	reached, err := w.view.Reached(cluster.With(w.given, nil))
	for _, namespace := range reached {
		names.Insert(namespace.Name)
	}
	return sets.List(names), err
}

// check returns the findings about the input's ClusterPodConfigs, given the work on each namespace.
func (w *clusterWide) check(comparisons []*comparison) (podconfig.Findings, error) {
	var spread podconfig.Spread
	for _, c := range comparisons {
		spread.Add(c.namespace.Name, c.findings.Where(isClusterWide))
	}
	findings := spread.Findings()
	cluster, err := w.view.Cluster()
	if err != nil {
		return nil, err
	}
	for _, config := range w.input.Configs {
		switch {
		case w.action == Apply:
			own, err := w.checkOne(config, comparisons)
			if err != nil {
				return nil, err
			}
			findings.Add(own...)
		case len(w.given) > 0 && cluster.Written.Get(config.Key) == nil:
			findings.Warn(config.Key, "metadata.name", "does not exist")
		}
	}
	return w.input.Locate(findings), nil
}

func isClusterWide(f podconfig.Finding) bool { return f.Config.ClusterWide() }

func (w *clusterWide) checkOne(config *plan.Config, comparisons []*comparison) (podconfig.Findings, error) {
	findings := append(config.Check(options), warnOfPreview(config)...)
	used := slices.ContainsFunc(comparisons, func(c *comparison) bool { return c.used[config.Key] })
	if used || len(w.given) == 0 {
		return findings, nil
	}
	var selected []*inputs.View
	for _, c := range comparisons {
		if c.next.Catalog.Written.Get(config.Key) != nil {
			selected = append(selected, c.view)
		}
	}
	alone, err := observe.CheckUnselecting(config, selected, w.input.Over(w.view), options)
	return append(findings, alone.DowngradeToWarnings(podconfig.Finding.IsMissing)...), err
}

// submit has the cluster judge each ClusterPodConfig. The input's other documents may mend what it refuses.
func (w *clusterWide) submit(ctx context.Context, b *bundle.Bundle) (podconfig.Findings, error) {
	withOthers := len(w.input.Configs) > 1 || len(b.SchemaDocuments) > 0 || b.HasShared() ||
		slices.ContainsFunc(b.Namespaces(),
			func(n *bundle.Namespace) bool { return n != w.input && len(n.Configs) > 0 })
	mendable := func() (bool, error) { return withOthers, nil }
	var findings podconfig.Findings
	for _, config := range w.input.Configs {
		found, err := submit(ctx, w.view.Client, w.input.Document(config), mendable)
		if err != nil {
			return nil, err
		}
		findings.Add(found...)
	}
	return findings, nil
}

// unseen names the input's ClusterPodConfigs if their effect cannot be worked out.
func (w *clusterWide) unseen() []string {
	var unseen []string
	for _, config := range w.input.Configs[len(w.given):] {
		unseen = append(unseen, fmt.Sprintf("what would come of %s: %s", config.Key, inputs.WhyHidden))
	}
	return unseen
}

// noteHidden owns up to the ClusterPodConfigs that the comparison has left out. With their layers,
// a file that seems to be at fault may be fine, so the cluster's dry run alone can refuse it.
func (c *comparison) noteHidden() error {
	hidden, err := c.next.Hidden()
	for _, key := range hidden {
		c.report.Unseen = append(c.report.Unseen, fmt.Sprintf(
			"%s, which you may not read. It applies to namespace %s, and may override these settings",
			key, c.namespace.Name))
		c.findings = c.findings.DowngradeToWarnings(podconfig.Finding.IsRefusal)
	}
	return err
}
