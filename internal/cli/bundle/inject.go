package bundle

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// Inject returns each workload with its pod as the webhook would admit it. If the findings refuse any, it returns none.
func (b *Bundle) Inject(options *plan.Options) ([]jsontext.Value, podconfig.Findings, error) {
	if len(b.Workloads) == 0 {
		return nil, nil, errors.New("the input has no pod or workload; add one with -f")
	}
	injectors := map[string]*injector{}
	for _, w := range b.Workloads {
		b.namespace(w.Namespace)
	}
	for _, n := range b.Namespaces() {
		injectors[n.Name] = &injector{namespace: n, configs: plan.NewConfigs(n.Configs...), options: options}
	}

	var objects []jsontext.Value
	for _, w := range b.Workloads {
		object, err := injectors[w.Namespace].inject(w)
		if err != nil {
			return nil, nil, err
		}
		objects = append(objects, object)
	}
	var findings podconfig.Findings
	for _, n := range b.Namespaces() {
		found, err := injectors[n.Name].finish()
		if err != nil {
			return nil, nil, err
		}
		findings.Add(found...)
	}
	if findings.Refused() {
		objects = nil
	}
	return objects, findings, nil
}

// injector injects the workloads of one namespace.
type injector struct {
	namespace *Namespace
	configs   *plan.Configs
	options   *plan.Options
	outcomes  []*inject.Outcome
	findings  podconfig.Findings
}

// inject returns a workload as it would be admitted, or nil if it would be refused.
func (in *injector) inject(w *Workload) (jsontext.Value, error) {
	n := in.namespace
	if new(podconfig.Scope).Excludes(n.Name) != "" {
		return w.JSON, nil
	}
	// Bases from flags help to find faults, but the webhook would not have them.
	checked, err := n.renderer.Lint(&w.pod, in.configs, n.Over(nil), n.bundle.WithBases(in.options))
	if err != nil {
		return nil, err
	}
	o, err := n.renderer.Plan(&w.pod, in.configs, n.Over(nil), in.options)
	if err != nil {
		return nil, err
	}
	in.outcomes = append(in.outcomes, checked)
	in.findings.Add(w.attribute(slices.Concat(checked.Findings, o.Findings.Refusals(), UnseenBases(checked)))...)
	if o.Findings.Refused() {
		return nil, nil
	}
	object, err := w.patched(o.Patch())
	if err != nil {
		return nil, fmt.Errorf("patching %s: %w", w, err)
	}
	return object, nil
}

// finish returns the findings about the workloads, and those about each config as a whole.
func (in *injector) finish() (podconfig.Findings, error) {
	n, findings := in.namespace, in.findings
	for _, config := range n.Configs {
		findings.Add(config.Check(in.options)...)
		switch {
		case config.Preview():
			findings.Warn(config.Key, "preview", "a preview gives pods nothing; inlay render shows its files")
		case n == n.bundle.clusterWide:
			findings.Warn(config.Key, "namespaceSelector", "selects none of the input's namespaces")
		case !slices.ContainsFunc(in.outcomes, func(o *inject.Outcome) bool { return o.Selected(config.Key) }):
			findings.Warn(config.Key, "selector", "selects none of the input's pods in namespace "+n.Name)
		}
		paths, err := inject.CheckPaths(config, in.outcomes, n.Over(nil))
		if err != nil {
			return nil, err
		}
		findings.Add(paths...)
	}
	return n.Locate(findings), nil
}

// attribute names the workload in the findings that name no config.
func (w *Workload) attribute(findings podconfig.Findings) podconfig.Findings {
	for i, f := range findings {
		if f.Config.IsZero() && f.Missing {
			findings[i].Path = w.String() + ": " + f.Path
		}
	}
	return findings
}
