package validate

import (
	"context"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// Schema returns the faults of a ConfigSchema, and those that it would newly find in the PodConfigs that name it.
// They refuse it if it replaces another and the config has pods, which could then not be created again.
func (v *Validator) Schema(ctx context.Context, written *v1alpha1.ConfigSchema) (podconfig.Findings, error) {
	var findings podconfig.Findings
	next, err := schema.Load(written)
	if err != nil {
		findings.Refuse(podconfig.Key{}, "spec", err.Error())
		return findings, nil
	}
	for _, lister := range v.Cache.View(ctx, "").AllConfigs() {
		configs, err := lister.List(ctx, "")
		if err != nil {
			return nil, err
		}
		for _, config := range configs {
			pc, ok := config.Object.(v1alpha1.AnyPodConfig)
			if !ok || !namesSchema(pc.CommonSpec(), next.Name()) {
				continue
			}
			found, err := v.trySchema(ctx, next, pc)
			if err != nil {
				return nil, err
			}
			findings.Add(found...)
		}
	}
	return findings, nil
}

func namesSchema(spec *v1alpha1.PodConfigSpec, name string) bool {
	for _, f := range spec.Files {
		if f.Schema == name {
			return true
		}
	}
	return false
}

func (v *Validator) trySchema(
	ctx context.Context, next *schema.Schema, pc v1alpha1.AnyPodConfig,
) (podconfig.Findings, error) {
	view, config := v.Cache.LiveView(ctx, pc.GetNamespace()), []*plan.Config{plan.CompileAny(pc)}
	before, err := view.PlanWithoutPod(config, view, v.Options)
	if err != nil {
		return nil, err
	}
	// A renderer of its own keeps the schema, which may never be stored, out of the cache.
	after, err := new(inject.Renderer).PlanWithoutPod(config, withSchema{view, next}, v.Options)
	if err != nil {
		return nil, err
	}

	had := sets.New(before.Findings...)
	hasPods := ptr.Deref(pc.CommonStatus().Pods, v1alpha1.PodCounts{}) != v1alpha1.PodCounts{}
	inUse := hasPods && !before.Findings.Refused()
	fresh := after.Findings.Refusals().Where(func(f podconfig.Finding) bool { return !had.Has(f) })
	advice := "mend that config, or import the schema under another name"
	if pc.GetNamespace() != "" {
		advice = "in namespace " + pc.GetNamespace() + "; " + advice
	}
	for i := range fresh {
		fresh[i].Message += " (" + advice + ")"
	}
	return fresh.DowngradeToWarnings(func(podconfig.Finding) bool { return !inUse }), nil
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
