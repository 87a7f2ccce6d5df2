package inject

import (
	"maps"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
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

// Lint is Plan with every warning: also those about the bases' own lines,
// and about drop-in files that shadow an override.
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
	for i, f := range o.Files {
		o.Findings.Add(o.Revisions[i].Findings...)
		in, err := readInputs(f, src)
		if err != nil {
			return nil, err
		}
		if err := o.addDropIns(&in, src); err != nil {
			return nil, err
		}
		if len(in.dropIns) > 0 {
			o.Findings.Add(r.render(&in).Findings...)
		}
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

func (o *Outcome) addDropIns(in *fileInputs, src Source) error {
	mounted, err := o.DropIns(in.file, src)
	if err != nil {
		return err
	}
	for i, f := range o.Files {
		shared := slices.ContainsFunc(f.Containers, func(name string) bool {
			return slices.Contains(in.file.Containers, name)
		})
		if rev := o.Revisions[i]; shared && path.Dir(f.Spec.Path) == in.file.DropInDir() {
			delete(mounted, f.Spec.Path)
			in.note(f.Spec.Path, rev.Name)
			in.dropIns = append(in.dropIns, render.DropIn{Path: f.Spec.Path, Content: rev.Rendered().Content, Secret: true})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(mounted)) {
		file := mounted[name]
		in.note(name, file.Key)
		in.noteObject(file.Object)
		in.dropIns = append(in.dropIns, render.DropIn{Path: name, Content: file.Content(), Secret: file.Secret()})
	}
	return nil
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
