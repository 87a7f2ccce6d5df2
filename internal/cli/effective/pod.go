package effective

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
	"github.com/inlay-k8s/inlay/internal/text"
)

// Pod is a running or planned pod, with the files that Inlay gives it.
type Pod struct {
	// Findings are the warnings about its configs.
	Findings podconfig.Findings

	files []*givenFile
	// view returns nil for a container that the pod lacks.
	view func(container string) *plan.View
	// versions has the number of the version of each config that a running pod has.
	versions map[podconfig.Key]int64
}

// givenFile is a file that Inlay gives to some containers.
type givenFile struct {
	// hidden is true if a config that the user may not read could have a part in it.
	hidden bool

	path       string
	containers []string
	// keys are its names under conf.
	keys       []string
	format     v1alpha1.Format
	schemaName string
	// schema is nil unless that is at hand.
	schema *schema.Schema
	// base is zero if the file has none, or only the running pod can read it.
	base plan.Base
	// atStart says that the pod lays the configs on a base of its own.
	atStart bool

	// revision names the Secret that would hold planned.
	revision string
	// planned is the file as the configs give it. It is nil if they cannot be rendered.
	planned *render.Result
	// stored is what a running pod has, if that differs.
	stored *render.Result
}

// planned returns the pod that an outcome would give. An outcome may also be of no pod, and then has no containers.
func planned(o *inject.Outcome, src inject.Source) (*Pod, error) {
	p := &Pod{Findings: o.Findings, view: func(container string) *plan.View { return o.View(container, src) }}
	for i, f := range o.Files {
		if f.Snapshot {
			continue
		}
		rendered := o.Revisions[i].Rendered()
		given := &givenFile{
			path: f.Spec.Path, containers: f.Containers, format: rendered.Format, schemaName: f.Spec.Schema,
			base: f.Base, atStart: f.AtStart, revision: f.Revision,
		}
		if rendered.Content != nil {
			given.planned = rendered
		}
		for _, l := range f.Layers {
			given.keys = append(given.keys, l.File)
		}
		if f.Spec.Schema != "" {
			var err error
			given.schema, err = src.Schema(f.Spec.Schema)
			if err != nil && !errors.Is(err, inject.ErrBadSchema) {
				return nil, err
			}
		}
		p.files = append(p.files, given)
	}
	return p, nil
}

// Containers returns the containers that get a file, regular ones first. Without a pod that is one with no name.
func (p *Pod) Containers() []string {
	var regular, init []string
	for _, f := range p.files {
		for _, name := range f.containers {
			list := &regular
			view := p.view(name)
			if view != nil && view.IsInit() {
				list = &init
			}
			if !slices.Contains(*list, name) {
				*list = append(*list, name)
			}
		}
	}
	if len(regular)+len(init) == 0 {
		return []string{""}
	}
	return append(regular, init...)
}

func (f *givenFile) isIn(container string) bool {
	return container == "" || slices.Contains(f.containers, container)
}

func (f *givenFile) isNamed(name string) bool {
	return name == "" || f.path == name || slices.Contains(f.keys, name)
}

// choose returns the container that a query means, and those of its files.
func (p *Pod) choose(q Query) (string, []*givenFile, error) {
	if len(p.files) == 0 {
		return "", nil, errors.New("the pod gets no file from Inlay; inlay status POD says why")
	}
	containers := p.Containers()
	if q.Container != "" {
		if !slices.Contains(containers, q.Container) {
			return "", nil, fmt.Errorf("the pod has no container %q that gets a file%s",
				q.Container, offer(q.Container, containers))
		}
		containers = []string{q.Container}
	}
	var known []string
	for _, container := range containers {
		var chosen []*givenFile
		for _, f := range p.files {
			if !f.isIn(container) {
				continue
			}
			known = slices.Concat(known, f.keys, []string{f.path})
			if f.isNamed(q.File) {
				chosen = append(chosen, f)
			}
		}
		if chosen != nil {
			return container, chosen, nil
		}
	}
	return "", nil, fmt.Errorf("the pod gets no file %q from Inlay%s", q.File, offer(q.File, known))
}

func offer(name string, known []string) string {
	hint := text.Hint(name, known)
	if hint != "" {
		return hint
	}
	return "; there are " + strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", ")
}
