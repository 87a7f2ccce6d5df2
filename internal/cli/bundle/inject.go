package bundle

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// Inject returns each workload with its pod as the webhook would admit it. If the findings refuse any, it returns none.
func (b *Bundle) Inject(options *plan.Options) ([]jsontext.Value, podconfig.Findings, error) {
	if len(b.Workloads) == 0 {
		return nil, nil, errors.New("the input has no pod or workload; add one with -f")
	}
	var objects []jsontext.Value
	configs, findings, used := map[*Namespace]*plan.Configs{}, map[*Namespace]podconfig.Findings{}, map[*plan.Config]bool{}
	for _, w := range b.Workloads {
		n := b.namespace(w.Namespace)
		if new(podconfig.Scope).Excludes(n.Name) != "" {
			objects = append(objects, w.JSON)
			continue
		}
		if configs[n] == nil {
			configs[n] = plan.NewConfigs(n.Configs...)
		}
		o, err := n.renderer.Lint(&w.pod, configs[n], n.Over(nil), options)
		if err != nil {
			return nil, nil, err
		}
		used[o.SidecarConfig] = true
		for _, config := range o.Configs {
			used[config] = true
		}
		if findings[n] = append(findings[n], w.attribute(o.Findings)...); o.Findings.Refused() {
			continue
		}
		object, err := w.patched(o.Patch())
		if err != nil {
			return nil, nil, fmt.Errorf("patching %s: %w", w, err)
		}
		objects = append(objects, object)
	}

	var located podconfig.Findings
	for _, n := range b.Namespaces() {
		all := findings[n]
		for _, config := range n.Configs {
			own := config.Check(options)
			if config.Preview() {
				own.Warn(config.Key, "preview", "a preview gives pods nothing; inlay render shows its files")
			} else if !used[config] {
				own.Warn(config.Key, "selector", "selects none of the input's pods in namespace "+n.Name)
			}
			all = append(all, own...)
		}
		located = append(located, n.Locate(all)...)
	}
	if located.Err() != nil {
		objects = nil
	}
	return objects, located, nil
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
