package inject

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// Outcome is a plan with its files rendered. The plan's findings include theirs.
type Outcome struct {
	*plan.Plan
	// Revisions has one entry for each of the plan's files.
	Revisions []*Revision
	// MissingRefs is what the pod, though admitted, would wait for. Only Lint sets it.
	MissingRefs podconfig.Findings
}

// Plan plans a pod and renders its files. Unless the findings refuse it, the outcome is ready to patch in.
// It is the path of every pod, so it leaves out the warnings that Lint looks for.
func (r *Renderer) Plan(pod *plan.Pod, configs *plan.Configs, src Source, options *plan.Options) (*Outcome, error) {
	p, err := plan.New(pod, configs, src, options)
	if err != nil {
		return nil, err
	}
	return r.renderAll(p, src)
}

func (r *Renderer) renderAll(p *plan.Plan, src Source) (*Outcome, error) {
	o := &Outcome{Plan: p}
	for _, f := range p.Files {
		in, err := readInputs(f, src)
		if err != nil {
			return nil, err
		}
		rev := r.render(&in)
		f.Revision = rev.Name
		f.Sources = rev.sources
		o.Revisions = append(o.Revisions, rev)
		o.Findings.Add(in.findings...)
		o.Findings.Add(rev.Findings.Where(func(f podconfig.Finding) bool { return !f.Config.IsZero() })...)
	}
	return o, nil
}

// Lint is Plan with every warning: also those about the bases' own lines, and about other files
// and variables that beat an override.
func (r *Renderer) Lint(pod *plan.Pod, configs *plan.Configs, src Source, options *plan.Options) (*Outcome, error) {
	o, err := r.Plan(pod, configs, src, options)
	if err != nil {
		return nil, err
	}
	for _, c := range o.Configs {
		if slices.ContainsFunc(o.Injections, func(g plan.Injection) bool { return g.Config == c.Key }) {
			missing, err := c.MissingRefs(src)
			if err != nil {
				return nil, err
			}
			o.MissingRefs.Add(missing...)
		}
	}
	for i := range o.Files {
		o.Findings.Add(o.Revisions[i].Findings...)
		found, err := r.lintSurroundings(o, i, src)
		if err != nil {
			return nil, err
		}
		o.Findings.Add(found...)
	}
	return o, nil
}

// About returns the findings caused by a config, plus unattributed ones on files that it contributes to.
func (o *Outcome) About(key podconfig.Key) podconfig.Findings {
	own, foreign := sets.New[podconfig.Finding](), sets.New[podconfig.Finding]()
	for i, f := range o.Files {
		if f.From(key) {
			own.Insert(o.Revisions[i].Findings...)
		} else {
			foreign.Insert(o.Revisions[i].Findings...)
		}
	}
	return o.Findings.Where(func(f podconfig.Finding) bool {
		return f.Config == key || f.Config.IsZero() && (own.Has(f) || !foreign.Has(f))
	})
}

// PlanWithoutPod renders some PodConfigs' files with no pod at hand: on their named bases, or else on nothing.
func (r *Renderer) PlanWithoutPod(configs []*plan.Config, src Source, options *plan.Options) (*Outcome, error) {
	p, err := plan.WithoutPod(configs, src, options)
	if err != nil {
		return nil, err
	}
	o, err := r.renderAll(p, src)
	if err != nil {
		return nil, err
	}
	for _, rev := range o.Revisions {
		o.Findings.Add(rev.Findings...)
	}
	return o, nil
}
