package plan

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// Base is one key of an object. The zero value is an empty base.
type Base struct {
	Object *Object
	Key    string
}

// Content returns the base's bytes.
func (b Base) Content() []byte {
	if b.Object == nil {
		return nil
	}
	return b.Object.Data[b.Key]
}

// Secret says whether the base is in a Secret.
func (b Base) Secret() bool {
	return b.Object != nil && b.Object.Kind == render.Secret
}

// fingerprint changes with the content. A Secret's is keyed with its UID, like a revision's name,
// and so says nothing if the Secret comes from a manifest.
func (b Base) fingerprint() string {
	content, found := b.Object.key(b.Key)
	switch {
	case !found || b.Secret() && b.Object.UID == "":
		return ""
	case b.Secret():
		return digest(append([]byte(b.Object.UID), content...))
	}
	return digest(content)
}

// location is what one container has at a path.
type location struct {
	*target
	// mount is the innermost one at or above the path, or nil, and rest is the path below it.
	mount *mount
	rest  string
	// projected is the mount's volume, if the kubelet writes it, and inside is the path in that volume.
	projected *projected
	inside    string

	// holds says that the container mounts a file there, as far as can be told.
	mounted bool
	base    Base
	mode    *int32
	// missing names an object or key that the volume needs and that does not exist.
	missing string
}

// opaque says that the path is on a volume whose content Inlay cannot read.
func (s *location) opaque(p *Plan) bool {
	return s.mount != nil && (s.projected == nil || s.mount.SubPathExpr != "" || s.rest == "" && p.volume(s.mount.Name).DownwardAPI != nil)
}

func (p *Plan) locate(t *target, file string, in Inputs) (location, error) {
	s := location{target: t}
	if s.mount, s.rest = t.innermostMount(file); s.mount == nil {
		return s, nil
	}
	s.mounted = s.rest == ""
	s.projected = p.volume(s.mount.Name).projected()
	if s.opaque(p) {
		return s, nil
	}
	s.inside = path.Join(s.mount.SubPath, s.rest)

	required := false
	// Of two sources with the same file, the kubelet writes the later.
	for _, source := range slices.Backward(s.projected.Sources) {
		kind, from := source.keys()
		if from == nil {
			continue
		}
		required = required || !ptr.Deref(from.Optional, false)
		key, mode, listed := s.inside, (*int32)(nil), len(from.Items) > 0
		if listed {
			i := slices.IndexFunc(from.Items, s.isItem)
			if i < 0 {
				continue
			}
			key, mode = from.Items[i].Key, from.Items[i].Mode
		}
		object, err := in.Object(kind, from.Name)
		if err != nil {
			return s, err
		}
		switch _, found := object.key(key); {
		case found:
			s.base = Base{object, key}
		case ptr.Deref(from.Optional, false) || object != nil && !listed:
			continue
		default:
			s.missing = DescribeMissing(object, render.Ref{Kind: kind, Name: from.Name, Key: key})
		}
		s.mounted, s.mode = true, cmp.Or(mode, s.projected.DefaultMode)
		return s, nil
	}
	// A file that is mounted by name was meant to be there. Taking it for empty would quietly drop all its settings.
	if required && s.rest == "" && s.inside != "" {
		s.missing = fmt.Sprintf("that has no file %q; add it, or set base to {empty: true}", s.inside)
	}
	return s, nil
}

func (s *location) isItem(i item) bool { return path.Clean(i.Path) == s.inside }

func (source projection) keys() (render.RefKind, *keys) {
	if source.Secret != nil {
		return render.Secret, source.Secret
	}
	return render.ConfigMap, source.ConfigMap
}

func (o *Object) key(name string) ([]byte, bool) {
	if o == nil {
		return nil, false
	}
	value, ok := o.Data[name]
	return value, ok
}

// DescribeMissing says what is missing for ref, given its object, or is empty if nothing is.
func DescribeMissing(object *Object, ref render.Ref) string {
	switch _, found := object.key(ref.Key); {
	case found:
		return ""
	case object == nil:
		return fmt.Sprintf("%s %q does not exist in this namespace; create it", ref.Kind, ref.Name)
	}
	return fmt.Sprintf("%s %q has no key %q; add it", ref.Kind, ref.Name, ref.Key)
}

func (f *File) overridden() bool {
	return slices.ContainsFunc(f.Layers, func(l *Layer) bool { return l.overrides })
}

func (p *Plan) readBase(f *File, s *location, in Inputs) error {
	switch l := f.top(); {
	case f.Spec.Base != nil || f.overridden():
		return p.readNamedBase(f, in)
	case s.opaque(p):
		p.Findings.Refuse(l.Config, l.field("base"), fmt.Sprintf(
			"%s lies on volume %q of container %q, whose content Inlay cannot read; set base to a secretKeyRef, a configMapKeyRef or {empty: true}",
			f.Spec.Path, s.mount.Name, s.Name))
	case s.missing != "":
		p.Findings.AddMissing(l.Config, l.field("path"), fmt.Sprintf("the base comes from volume %q, but %s", s.mount.Name, s.missing))
	default:
		f.Base = s.base
	}
	return nil
}

func (p *Plan) readNamedBase(f *File, in Inputs) error {
	base := f.Spec.Base
	if base == nil || f.overridden() {
		return nil
	}
	kind, named := render.Secret, base.SecretKeyRef
	if named == nil {
		kind, named = render.ConfigMap, base.ConfigMapKeyRef
	}
	if named == nil {
		return nil
	}
	object, err := in.Object(kind, named.Name)
	if err != nil {
		return err
	}
	if missing := DescribeMissing(object, render.Ref{Kind: kind, Name: named.Name, Key: named.Key}); missing != "" {
		l := f.Sets(func(spec *v1alpha1.File) bool { return spec.Base != nil })
		p.Findings.AddMissing(l.Config, l.field("base"), missing)
		f.BaseUnknown = true
		return nil
	}
	f.Base = Base{object, named.Key}
	return nil
}

// DropInDir is the directory whose files the service reads after this one.
func (f *File) DropInDir() string {
	if f.Spec.Format == v1alpha1.FormatPolicy {
		return path.Join(path.Dir(f.Spec.Path), "policy.d")
	}
	return f.Spec.Path + ".d"
}

// DropIns returns the files that the file's containers mount in its drop-in directory, by path.
func (p *Plan) DropIns(f *File, in Inputs) (map[string]Base, error) {
	dir := f.DropInDir()
	found := map[string]Base{}
	for _, s := range f.locations {
		names, err := p.namesIn(s.target, dir, in)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			dropIn, err := p.locate(s.target, path.Join(dir, name), in)
			if err != nil {
				return nil, err
			}
			if dropIn.base.Object != nil {
				found[path.Join(dir, name)] = dropIn.base
			}
		}
	}
	return found, nil
}

// namesIn returns every name that a mounted file in dir may have, and some that none has.
func (p *Plan) namesIn(t *target, dir string, in Inputs) ([]string, error) {
	var names []string
	for i := range t.mounts {
		if at := t.mounts[i].path(); path.Dir(at) == dir {
			names = append(names, path.Base(at))
		}
	}
	outer, _ := t.innermostMount(dir)
	if outer == nil || p.volume(outer.Name).projected() == nil {
		return names, nil
	}
	for _, source := range p.volume(outer.Name).projected().Sources {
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
