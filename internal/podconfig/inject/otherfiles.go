package inject

import (
	"maps"
	"path"
	"slices"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// surroundings is what one container's program reads along with a file.
type surroundings struct {
	container string
	view      *plan.View
	// paths are in the order in which they are read, and include the file's own.
	paths []string
	// ordered says that the pod shows that order.
	ordered   bool
	variables []string
}

// lintSurroundings renders the outcome's file i along with what each of its containers also reads,
// and returns the findings.
func (r *Renderer) lintSurroundings(o *Outcome, i int, src Source) (podconfig.Findings, error) {
	f := o.Files[i]
	var all []surroundings
	for _, container := range f.Containers {
		s, err := surroundingsOf(o.View(container, src), f.Spec.Path, o.Revisions[i].format)
		if err != nil {
			return nil, err
		}
		s.container = container
		all = append(all, s)
	}
	// An init container seldom shows an order, and a guess about it would contradict what the others show.
	if slices.ContainsFunc(all, func(s surroundings) bool { return s.ordered }) {
		all = slices.DeleteFunc(all, func(s surroundings) bool { return !s.ordered })
	}

	var findings podconfig.Findings
	for _, s := range all {
		in, err := readInputs(f, src)
		if err != nil {
			return nil, err
		}
		if err := in.addSurroundings(s, o); err != nil {
			return nil, err
		}
		if len(in.dropIns)+len(in.variables) > 0 {
			findings.Add(r.render(&in).Findings...)
		}
	}
	return findings, nil
}

func surroundingsOf(view *plan.View, file string, format v1alpha1.Format) (surroundings, error) {
	s := surroundings{view: view}
	var err error
	if format == v1alpha1.FormatPolicy {
		s.paths, err = view.FilesIn(path.Join(path.Dir(file), "policy.d"))
	}
	if format != v1alpha1.FormatOslo {
		return s, err
	}
	s.paths, s.ordered, err = view.ReadOrder(file)
	if err != nil {
		return s, err
	}
	variables, err := view.Variables(render.VariablePrefix)
	s.variables = slices.DeleteFunc(slices.Sorted(maps.Keys(variables)), func(name string) bool {
		_, isOption := render.VariableOption(name)
		return !isOption
	})
	return s, err
}

func (in *fileInputs) addSurroundings(s surroundings, o *Outcome) error {
	in.variables = s.variables
	in.note(s.variables...)
	order := render.MaybeLater
	if s.ordered {
		order = render.Earlier
		in.note("ordered")
	}
	for _, name := range s.paths {
		in.note(name)
		if name == in.file.Spec.Path {
			if s.ordered {
				order = render.Later
			}
			continue
		}
		dropIn := render.DropIn{Path: name, Order: order, Secret: true}
		given := indexOfFile(o, plan.Injection{Container: s.container, Name: name})
		if given >= 0 {
			in.note(o.Revisions[given].Name)
			dropIn.Content = o.Revisions[given].Rendered().Content
		} else {
			mounted, err := s.view.Mounted(name)
			if err != nil {
				return err
			}
			in.note(mounted.Key)
			in.noteObject(mounted.Object)
			dropIn.Content, dropIn.Secret = mounted.Content(), mounted.Secret()
		}
		in.dropIns = append(in.dropIns, dropIn)
	}
	return nil
}
