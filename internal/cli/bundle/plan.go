package bundle

import (
	"fmt"
	"slices"

	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// Planned is what a namespace's configs give one pod. Previews count as if they were in force.
type Planned struct {
	Namespace *Namespace
	Outcome   *inject.Outcome
}

// fileOptions are enough to render files, which do not depend on an installation's settings.
func (b *Bundle) fileOptions() *plan.Options { return b.WithBases(&plan.Options{AllowHostPath: true}) }

// Plan plans a workload, given as KIND/NAME. With none given, it takes the bundle's only one.
func (b *Bundle) Plan(workload string) (Planned, error) {
	if workload == "" && len(b.Workloads) != 1 {
		return Planned{}, fmt.Errorf("the input has %d pods and workloads; give one, or name one with --for",
			len(b.Workloads))
	}
	if workload == "" {
		workload = b.Workloads[0].String()
	}
	w, err := b.workload(workload)
	if err != nil {
		return Planned{}, err
	}
	n := b.namespace(w.Namespace)
	o, err := n.lint(w, b.fileOptions())
	switch {
	case err != nil || o.Findings.Refused() || len(o.Configs) > 0:
		return Planned{n, o}, err
	case len(n.Configs) == 0:
		return Planned{}, fmt.Errorf("the input has no PodConfig in namespace %s, where %s is", n.Name, w)
	}
	return Planned{}, fmt.Errorf("no PodConfig of the input selects %s; compare the selectors with its pods' labels", w)
}

// PlanAll plans each workload, and then, with no pod, each namespace's PodConfigs that select none of them.
func (b *Bundle) PlanAll() ([]Planned, error) {
	var all []Planned
	for _, w := range b.Workloads {
		n := b.namespace(w.Namespace)
		o, err := n.lint(w, b.fileOptions())
		if err != nil {
			return nil, err
		}
		all = append(all, Planned{n, o})
	}
	for _, n := range b.Namespaces() {
		unused := slices.DeleteFunc(n.Active(), func(c *plan.Config) bool {
			selects := func(p Planned) bool { return p.Namespace == n && p.Outcome.Selected(c.Key) }
			return c.Sidecar != nil || slices.ContainsFunc(all, selects)
		})
		o, err := n.renderer.PlanWithoutPod(unused, n.Over(nil), b.fileOptions())
		if err != nil {
			return nil, err
		}
		all = append(all, Planned{n, o})
	}
	return all, nil
}
