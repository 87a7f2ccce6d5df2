package survey

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
	"github.com/inlay-k8s/inlay/internal/revision"
)

// TrySchema returns the faults that a schema would newly find in the PodConfigs that name it. They
// refuse it if it replaces another and the config has pods, which could then not be created again.
func TrySchema(ctx context.Context, cache *revision.Cache, options *plan.Options, next *schema.Schema, all []v1alpha1.PodConfig) (podconfig.Findings, error) {
	var findings podconfig.Findings
	for i := range all {
		pc := &all[i]
		if !slices.ContainsFunc(slices.Collect(maps.Values(pc.Spec.Files)), func(f v1alpha1.File) bool { return f.Schema == next.Name() }) {
			continue
		}
		view, config := cache.View(ctx, pc.Namespace), []*plan.Config{plan.Compile(pc)}
		before, err := cache.PlanWithoutPod(config, view, options)
		if err != nil {
			return nil, err
		}
		// A renderer of its own keeps the schema, which may never be stored, out of the cache.
		after, err := new(inject.Renderer).PlanWithoutPod(config, withSchema{view, next}, options)
		if err != nil {
			return nil, err
		}

		had := sets.New(before.Findings...)
		inUse := !before.Findings.Refused() && ptr.Deref(pc.Status.Pods, v1alpha1.PodCounts{}) != v1alpha1.PodCounts{}
		fresh := after.Findings.Where(func(f podconfig.Finding) bool { return f.Severity == podconfig.Refusal && !had.Has(f) })
		for _, f := range fresh.DowngradeToWarnings(func(podconfig.Finding) bool { return !inUse }) {
			f.Message += " (in namespace " + pc.Namespace + "; mend that config, or import the schema under another name)"
			findings.Add(f)
		}
	}
	return findings, nil
}

type withSchema struct {
	inject.Source
	schema *schema.Schema
}

func (w withSchema) Schema(name string) (*schema.Schema, error) {
	if name == w.schema.Name() {
		return w.schema, nil
	}
	return w.Source.Schema(name)
}
