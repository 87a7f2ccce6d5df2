package plan

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
)

// File is one file, as some of the pod's containers get it.
type File struct {
	// Spec is merged from the layers'. Its Containers and Mode are not set.
	Spec       v1alpha1.File
	Containers []string
	// Layers come lowest priority first.
	Layers []*Layer
	Base   Base
	// BaseUnknown is true if the base is not at hand: there is no pod, or the file is rendered at start.
	BaseUnknown bool
	// AtStart is true if the file is rendered when the pod starts, on the base that its container has then.
	// Its revision holds what that render needs, and not the content.
	AtStart bool
	// Snapshot is true for a copy of one key of an immutable object, which a variable or a mount refers to.
	// It is stored and compared like a file, but has no path in a container: Spec.Path is KIND/NAME/KEY.
	Snapshot bool
	// Revision names the Secret that holds the content. It must be set before the plan is patched in.
	Revision string
	// Sources is set along with Revision.
	Sources Sources

	access    access
	locations []location
	// live names the mutable Secret through which the file can change in a running pod, or is empty.
	live string
}

// Name is the file's key under conf in the highest of its layers.
func (f *File) Name() string { return f.top().File }

// From reports whether the PodConfig with that key has a layer in the file.
func (f *File) From(key podconfig.Key) bool {
	return slices.ContainsFunc(f.Layers, func(l *Layer) bool { return l.Config == key })
}

// Baseless reports whether the file has no base in the cluster only because its containers mount none.
func (f *File) Baseless() bool {
	return f.Base.Object == nil && f.usesContainerBase()
}

// Replaces returns the Secret or ConfigMap key that the file's first container has at the path without Inlay.
func (f *File) Replaces() Base {
	if len(f.locations) == 0 {
		return Base{}
	}
	return f.locations[0].base
}

// Mounted reports whether any of the file's containers has a file, or a volume of unknown content, at the path.
func (f *File) Mounted() bool {
	return slices.ContainsFunc(f.locations, func(loc location) bool { return loc.mounted || loc.opaque })
}

// InMountedDirectory reports whether, in all of the file's containers, the path is inside a directory of a Secret,
// ConfigMap or projected volume. Such a directory hides any file that the image has there.
func (f *File) InMountedDirectory() bool {
	return !slices.ContainsFunc(f.locations, func(loc location) bool { return !loc.inProjectedDir() })
}

func (f *File) top() *Layer { return f.Layers[len(f.Layers)-1] }

// Sets returns the highest layer for which set reports true.
func (f *File) Sets(set func(*v1alpha1.File) bool) *Layer {
	for _, l := range slices.Backward(f.Layers) {
		if set(&l.spec) {
			return l
		}
	}
	return f.top()
}

// layersByPath returns the layers of each path, lowest priority first. A directory comes before what lies in it.
func (p *Plan) layersByPath() [][]*Layer {
	var layers []*Layer
	for _, c := range p.Configs {
		layers = append(layers, c.layers...)
	}
	slices.SortStableFunc(layers, func(a, b *Layer) int { return cmp.Compare(a.spec.Path, b.spec.Path) })
	var groups [][]*Layer
	for len(layers) > 0 {
		n := 1
		for n < len(layers) && layers[n].spec.Path == layers[0].spec.Path {
			n++
		}
		groups = append(groups, layers[:n])
		layers = layers[n:]
	}
	return groups
}

// planPath plans one path. Containers that get the same layers on the same base share a File.
func (p *Plan) planPath(layers []*Layer, in Inputs) error {
	locations := make([]location, len(p.targets))
	for i := range p.targets {
		loc, err := p.locate(&p.targets[i], layers[0].spec.Path, in)
		if err != nil {
			return err
		}
		locations[i] = loc
	}

	isDefault := defaultReaders(layers, locations)
	for _, loc := range locations {
		var applied []*Layer
		for _, l := range layers {
			named := l.spec.Containers
			if slices.Contains(named, loc.target.name) || len(named) == 0 && isDefault(loc) {
				applied = append(applied, l)
			}
		}
		if len(applied) == 0 {
			continue
		}
		if err := p.planFile(applied, loc, in); err != nil {
			return err
		}
	}
	return nil
}

// defaultReaders returns the test for the containers that get a file from a layer that names none.
func defaultReaders(layers []*Layer, locations []location) func(location) bool {
	mountsFile := func(loc location) bool { return loc.mounted }
	if slices.ContainsFunc(locations, mountsFile) {
		return mountsFile
	}
	mountsVolume := func(loc location) bool { return loc.opaque && !loc.target.init }
	if !slices.ContainsFunc(layers, (*Layer).namesBase) && slices.ContainsFunc(locations, mountsVolume) {
		return mountsVolume
	}
	return func(loc location) bool { return !loc.target.init }
}

// planFile gives one container the file that some layers make.
func (p *Plan) planFile(layers []*Layer, loc location, in Inputs) error {
	file := p.merge(layers)
	if !p.pod.keepsRunning() {
		file.Spec.Reload = nil
	}
	// The container has no such file to change.
	if file.usesContainerBase() && p.onUnwrittenVolume(&loc) {
		p.Unwritten = append(p.Unwritten, file.Spec.Path)
		return nil
	}
	if err := p.readBase(file, &loc, in); err != nil {
		return err
	}
	p.checkLocation(file, &loc)
	file.access = p.accessTo(file, &loc)
	i := slices.IndexFunc(p.Files, file.same)
	if i >= 0 {
		file = p.Files[i]
	} else {
		p.Files = append(p.Files, file)
	}
	name := loc.target.name
	file.Containers = append(file.Containers, name)
	file.locations = append(file.locations, loc)
	p.Injections = append(p.Injections, Injection{"file", name, file.Spec.Path, file.detail(), podconfig.Key{}})
	return nil
}

func (f *File) same(other *File) bool {
	return slices.Equal(f.Layers, other.Layers) &&
		f.Base == other.Base && f.AtStart == other.AtStart && f.access == other.access
}

// merge lays the layers' settings on one another. Their content is left to package render.
func (p *Plan) merge(layers []*Layer) *File {
	f := &File{Layers: layers, Spec: layers[0].spec}
	f.Spec.Containers, f.Spec.Mode = nil, nil
	if len(layers) == 1 {
		return f
	}
	f.Spec.Format = highest(p, layers, "format", func(l *Layer) v1alpha1.Format { return l.spec.Format })
	f.Spec.Schema = highest(p, layers, "schema", func(l *Layer) string { return l.spec.Schema })
	f.Spec.Strict = highest(p, layers, "strict", func(l *Layer) bool { return l.spec.Strict })
	f.Spec.Comments = highest(p, layers, "comments", func(l *Layer) v1alpha1.Comments { return l.spec.Comments })
	f.Spec.Base = highest(p, layers, "base", func(l *Layer) *v1alpha1.Base { return l.spec.Base })
	f.Spec.Owner = highest(p, layers, "owner", func(l *Layer) *v1alpha1.Owner { return l.spec.Owner })
	f.Spec.ReadOnly = highest(p, layers, "readOnly", func(l *Layer) *bool { return l.spec.ReadOnly })
	f.Spec.Reload = highest(p, layers, "reload", func(l *Layer) *v1alpha1.Reload { return l.spec.Reload })
	f.Spec.Sections = map[string]string{}
	for _, l := range layers {
		for _, name := range slices.Sorted(maps.Keys(l.spec.Sections)) {
			section := func(l *Layer) string { return l.spec.Sections[name] }
			f.Spec.Sections[name] = highest(p, layers, "sections."+name, section)
		}
	}
	return f
}

// highest returns the value from the highest layer that sets one. It refuses another value of the same priority.
func highest[T comparable](p *Plan, layers []*Layer, field string, get func(*Layer) T) T {
	var unset, value T
	var winner *Layer
	for _, l := range slices.Backward(layers) {
		v := get(l)
		switch {
		case v == unset:
		case winner == nil:
			winner, value = l, v
		case l.Priority == winner.Priority && !reflect.DeepEqual(v, value):
			p.refuseConflict(l.Config, l.field(field), winner.Config, "this setting for "+l.spec.Path)
		}
	}
	return value
}
