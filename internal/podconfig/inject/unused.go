package inject

import (
	"maps"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// CheckUnusedFiles returns the findings about those parts of a config that none of the outcomes has put to the test.
func (r *Renderer) CheckUnusedFiles(
	c *plan.Config, configs *plan.Configs, outcomes []*Outcome, src Source, options *plan.Options,
) (podconfig.Findings, error) {
	warnings, err := checkFiles(c, outcomes, src, options)
	if err != nil {
		return nil, err
	}
	missing, err := c.MissingRefs(src)
	findings := slices.Concat(c.Check(options), missing, warnings)
	if c.Sidecar != nil || err != nil {
		return findings, err
	}
	rest := *c.Spec
	rest.Files, rest.Conf = maps.Clone(rest.Files), maps.Clone(rest.Conf)
	named := map[string]bool{}
	for _, o := range outcomes {
		for _, g := range o.Injections {
			named[g.Container] = true
		}
		for _, f := range o.Files {
			for _, l := range f.Layers {
				if l.Config == c.Key {
					delete(rest.Files, l.File)
					delete(rest.Conf, l.File)
				}
			}
		}
	}
	if slices.ContainsFunc(outcomes, func(o *Outcome) bool { return !o.Findings.Refused() && o.Selected(c.Key) }) {
		absent := slices.DeleteFunc(c.Containers(), func(name string) bool { return named[name] })
		if len(absent) > 0 {
			findings.Warn(c.Key, "containers", "no selected pod has a container named "+strings.Join(absent, " or "))
		}
	}
	if len(rest.Files) == 0 {
		return findings, nil
	}
	if len(rest.Files) < len(c.Spec.Files) {
		c = c.WithSpec(rest)
	}
	o, err := r.PlanWithoutPod([]*plan.Config{configs.WithInheritedFormats(c)}, src, options)
	if err != nil {
		return nil, err
	}
	findings.Add(o.Findings...)
	return findings, nil
}
