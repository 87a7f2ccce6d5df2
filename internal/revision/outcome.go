package revision

import (
	"maps"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// Outcome is a plan with its files rendered. The plan's findings include theirs.
type Outcome struct {
	*plan.Plan
	// Revisions has one entry for each of the plan's files.
	Revisions []*Revision
	// Unmet is what the pod, though admitted, would wait for. Only Examine sets it.
	Unmet plan.Findings
}

// Plan plans a pod and renders its files. Unless the findings refuse it, the outcome is ready to patch in.
// It is the path of every pod, so it leaves out the warnings that Examine looks for.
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
		in, err := gather(f, src)
		if err != nil {
			return nil, err
		}
		rev := r.render(&in)
		f.Revision = rev.Name
		o.Revisions = append(o.Revisions, rev)
		o.Findings.Add(in.findings...)
		o.Findings.Add(rev.Findings.Where(func(f plan.Finding) bool { return f.Config != "" })...)
	}
	return o, nil
}

// Examine is Plan with every warning: also those about the bases' own lines, and about drop-in files that shadow an override.
func (r *Renderer) Examine(pod *plan.Pod, configs *plan.Configs, src Source, options *plan.Options) (*Outcome, error) {
	o, err := r.Plan(pod, configs, src, options)
	if err != nil {
		return nil, err
	}
	for _, c := range o.Configs {
		if slices.ContainsFunc(o.Gifts, func(g plan.Gift) bool { return g.Config == c.ID }) {
			unmet, err := c.Unmet(src)
			if err != nil {
				return nil, err
			}
			o.Unmet.Add(unmet...)
		}
	}
	for i, f := range o.Files {
		o.Findings.Add(o.Revisions[i].Findings...)
		in, err := gather(f, src)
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

// About returns the findings that name a config, and those that name none unless they are about a file in which it has no part.
func (o *Outcome) About(id string) plan.Findings {
	own, foreign := sets.New[plan.Finding](), sets.New[plan.Finding]()
	for i, f := range o.Files {
		if f.From(id) {
			own.Insert(o.Revisions[i].Findings...)
		} else {
			foreign.Insert(o.Revisions[i].Findings...)
		}
	}
	return o.Findings.Where(func(f plan.Finding) bool { return f.Config == id || f.Config == "" && (own.Has(f) || !foreign.Has(f)) })
}

func (o *Outcome) addDropIns(in *ingredients, src Source) error {
	mounted, err := o.DropIns(in.file, src)
	if err != nil {
		return err
	}
	for i, f := range o.Files {
		shared := slices.ContainsFunc(f.Containers, func(name string) bool { return slices.Contains(in.file.Containers, name) })
		if rev := o.Revisions[i]; shared && path.Dir(f.Spec.Path) == in.file.DropInDir() {
			delete(mounted, f.Spec.Path)
			in.note(f.Spec.Path, rev.Name)
			in.dropIns = append(in.dropIns, render.DropIn{Path: f.Spec.Path, Content: rev.Result().Content, Secret: true})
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

// Check renders some PodConfigs' files with no pod at hand: on their named bases, or else on nothing.
func (r *Renderer) Check(configs []*plan.Config, src Source, options *plan.Options) (*Outcome, error) {
	p, err := plan.Alone(configs, src, options)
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
