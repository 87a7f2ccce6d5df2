package plan

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"k8s.io/utils/ptr"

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
	// BaseUnknown says that the base would come from a pod, and there is none at hand.
	BaseUnknown bool
	// Revision names the Secret that holds the content. It must be set before the plan is patched in.
	Revision string

	access    access
	locations []location
}

// access is who may do what with a file.
type access struct {
	mode     int32
	writable bool
	// copied says that an init container has to put the file in place, running as owner.
	copied bool
	owner  owner
}

// owner is a user and a group, either of which is -1 where the pod or the image decides.
type owner struct{ uid, gid int64 }

// Name is the file's key under conf in the highest of its layers.
func (f *File) Name() string { return f.top().File }

// From says whether the PodConfig with that key has a layer in the file.
func (f *File) From(key podconfig.Key) bool {
	return slices.ContainsFunc(f.Layers, func(l *Layer) bool { return l.Config == key })
}

// Baseless says that the file has no base only because its containers mount none.
func (f *File) Baseless() bool {
	return f.Base.Object == nil && f.Spec.Base == nil && !f.overridden()
}

// Replaces is what the file's first container has at the path without Inlay.
func (f *File) Replaces() Base { return f.locations[0].base }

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

// paths yields the layers of each path in turn, lowest priority first. A directory comes before what lies in it.
func (p *Plan) paths() iter.Seq[[]*Layer] {
	var layers []*Layer
	for _, c := range p.Configs {
		layers = append(layers, c.layers...)
	}
	slices.SortStableFunc(layers, func(a, b *Layer) int { return cmp.Compare(a.spec.Path, b.spec.Path) })
	return func(yield func([]*Layer) bool) {
		for n := 1; len(layers) > 0; layers, n = layers[n:], 1 {
			for n < len(layers) && layers[n].spec.Path == layers[0].spec.Path {
				n++
			}
			if !yield(layers[:n]) {
				return
			}
		}
	}
}

// planPath plans one path. Containers that get the same layers on the same base share a File.
func (p *Plan) planPath(layers []*Layer, in Inputs) error {
	locations := make([]location, len(p.targets))
	mounted := false
	for i := range p.targets {
		var err error
		if locations[i], err = p.locate(&p.targets[i], layers[0].spec.Path, in); err != nil {
			return err
		}
		mounted = mounted || locations[i].mounted
	}

	first := len(p.Files)
	for _, s := range locations {
		var applied []*Layer
		for _, l := range layers {
			if named := l.spec.Containers; mounted && len(named) == 0 {
				if s.mounted {
					applied = append(applied, l)
				}
			} else if s.selectedBy(named) {
				applied = append(applied, l)
			}
		}
		if len(applied) == 0 {
			continue
		}

		file := p.merge(applied)
		if err := p.readBase(file, &s, in); err != nil {
			return err
		}
		p.checkLocation(file, &s)
		file.access = p.accessTo(file, &s)
		if i := slices.IndexFunc(p.Files[first:], file.same); i >= 0 {
			file = p.Files[first+i]
		} else {
			p.Files = append(p.Files, file)
		}
		file.Containers = append(file.Containers, s.Name)
		file.locations = append(file.locations, s)
		p.Injections = append(p.Injections, Injection{"file", s.Name, file.Spec.Path, file.access.String(), podconfig.Key{}})
	}
	return nil
}

func (f *File) same(other *File) bool {
	return f.Base == other.Base && f.access == other.access && slices.Equal(f.Layers, other.Layers)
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
	f.Spec.Sections = map[string]string{}
	for _, l := range layers {
		for _, name := range slices.Sorted(maps.Keys(l.spec.Sections)) {
			f.Spec.Sections[name] = highest(p, layers, "sections."+name, func(l *Layer) string { return l.spec.Sections[name] })
		}
	}
	return f
}

// highest returns the value from the highest layer that sets one, and refuses an equal of that layer which disagrees.
func highest[T comparable](p *Plan, layers []*Layer, field string, get func(*Layer) T) T {
	var unset, value T
	var winner *Layer
	for _, l := range slices.Backward(layers) {
		switch v := get(l); {
		case v == unset:
		case winner == nil:
			winner, value = l, v
		case l.Priority == winner.Priority && !reflect.DeepEqual(v, value):
			p.refuseConflict(l.Config, l.field(field), winner.Config, "this setting for "+l.spec.Path)
		}
	}
	return value
}

// checkLocation refuses a place where mounting a file would stop the container from starting.
func (p *Plan) checkLocation(f *File, s *location) {
	l := f.top()
	refuse := func(format string, args ...any) {
		p.Findings.Refuse(l.Config, l.field("path"), fmt.Sprintf(format, args...))
	}
	for i := range s.mounts {
		m := &s.mounts[i]
		if rest, ok := below(m.path(), f.Spec.Path); ok && (rest != "" || s.projected != nil && m.SubPath+m.SubPathExpr == "") {
			refuse("%s is a directory in container %q, which mounts %s; give the path of a file", f.Spec.Path, s.Name, m.path())
		}
	}
	for _, other := range p.Files {
		if rest, ok := below(f.Spec.Path, other.Spec.Path); ok && rest != "" && slices.Contains(other.Containers, s.Name) {
			refuse("%s lies inside %s, which %s makes a file; change one of the paths", f.Spec.Path, other.Spec.Path, other.top().Config.String())
		}
	}
	if s.rest != "" && s.projected != nil && s.mount.SubPathExpr != "" {
		refuse("%s lies in a mount of container %q that uses subPathExpr, where no file can be added; choose a path outside %s", f.Spec.Path, s.Name, s.mount.path())
	}
	p.checkNesting(s.target, f.Spec.Path, l.Config, l.field("path"))
}

func (p *Plan) accessTo(f *File, s *location) access {
	a := access{mode: ptr.Deref(s.mode, 0o644), writable: !ptr.Deref(f.Spec.ReadOnly, true), owner: owner{-1, -1}}
	a.copied = a.writable || f.Spec.Owner != nil

	if o := f.Spec.Owner; o != nil {
		a.owner = owner{o.UID, ptr.Deref(o.GID, o.UID)}
	} else if a.writable {
		a.owner = p.runsAs(s.target)
	}
	if a.writable {
		a.mode |= 0o200
		// Nobody knows which user the image runs as.
		if a.owner.uid < 0 {
			a.mode |= 0o666
		}
	}
	a.mode = ptr.Deref(highest(p, f.Layers, "mode", func(l *Layer) *int32 { return l.mode }), a.mode)
	return a
}

// runsAs returns the user and group that the pod names for the target.
func (p *Plan) runsAs(t *target) owner {
	type identity struct {
		User  *int64 `json:"runAsUser"`
		Group *int64 `json:"runAsGroup"`
	}
	own, pod := decode[identity](t.SecurityContext), decode[identity](p.pod.Spec.SecurityContext)
	return owner{ptr.Deref(cmp.Or(own.User, pod.User), -1), ptr.Deref(cmp.Or(own.Group, pod.Group), -1)}
}

func (a access) String() string {
	mode := strconv.FormatInt(int64(a.mode), 8)
	if !a.copied {
		return mode
	}
	return fmt.Sprintf("%s %d:%d %t", mode, a.owner.uid, a.owner.gid, a.writable)
}
