package plan

import (
	"maps"
	"path"
	"slices"
)

// MountedPaths returns the paths of the files that the file's containers mount from Secrets and ConfigMaps:
// those that are mounted by name, and those in the file's own directory. They are sorted.
func (p *Plan) MountedPaths(f *File, in Inputs) ([]string, error) {
	var paths []string
	for _, loc := range f.locations {
		siblings, err := p.filesIn(loc.target, path.Dir(f.Spec.Path), keysOnly{in})
		if err != nil {
			return nil, err
		}
		paths = slices.AppendSeq(paths, maps.Keys(siblings))
		for _, m := range loc.target.mounts {
			if m.SubPath != "" && p.volume(m.Name).projected() != nil {
				paths = append(paths, m.path())
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// filesIn returns the Secret and ConfigMap keys that a container sees in a directory, by path.
func (p *Plan) filesIn(t *target, dir string, in Inputs) (map[string]Base, error) {
	names, err := p.candidateNames(t, dir, in)
	if err != nil {
		return nil, err
	}
	found := map[string]Base{}
	for _, name := range names {
		file := path.Join(dir, name)
		loc, err := p.locate(t, file, in)
		if err != nil {
			return nil, err
		}
		if loc.base.Object != nil {
			found[file] = loc.base
		}
	}
	return found, nil
}

// candidateNames returns the name of every mounted file in dir, and possibly other names too.
func (p *Plan) candidateNames(t *target, dir string, in Inputs) ([]string, error) {
	var names []string
	for _, m := range t.mounts {
		if path.Dir(m.path()) == dir {
			names = append(names, path.Base(m.path()))
		}
	}
	outer, _ := t.innermostMount(dir)
	if outer == nil {
		return names, nil
	}
	for _, source := range p.volume(outer.Name).sources() {
		kind, from := source.keys()
		if from == nil {
			continue
		}
		for _, i := range from.Items {
			names = append(names, path.Base(i.Path))
		}
		object, err := in.Object(kind, from.Name)
		if err != nil {
			return nil, err
		}
		if object != nil {
			names = slices.AppendSeq(names, maps.Keys(object.Data))
		}
	}
	return names, nil
}
