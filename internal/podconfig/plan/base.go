package plan

import (
	"fmt"
	"slices"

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
	content, _ := b.Object.key(b.Key)
	return content
}

// Secret reports whether the base is in a Secret.
func (b Base) Secret() bool {
	return b.Object != nil && b.Object.Kind == render.Secret
}

// fingerprint changes with the content. A Secret's is keyed with its UID, so that it cannot be used to
// test guesses at the value. A Secret from a manifest has no UID, and so no fingerprint.
func (b Base) fingerprint() string {
	content, found := b.Object.key(b.Key)
	switch {
	case !found || b.Secret() && b.Object.UID == "":
		return ""
	case b.Secret():
		return digest(append([]byte(b.Object.UID), content...))
	case b.Object.digests != nil:
		return b.Object.digests[b.Key]
	}
	return digest(content)
}

// namesBase reports whether the layer says what the file starts from, so that the container's own file is not needed.
func (l *Layer) namesBase() bool { return l.spec.Base != nil || l.overrides }

// HasMountedBase reports whether the base is a Secret or ConfigMap key that the container itself mounts.
func (f *File) HasMountedBase() bool { return f.usesContainerBase() && f.Base.Object != nil }

// usesContainerBase reports whether the file is laid on what its container would otherwise see.
func (f *File) usesContainerBase() bool { return !slices.ContainsFunc(f.Layers, (*Layer).namesBase) }

func (f *File) overridden() bool {
	return slices.ContainsFunc(f.Layers, func(l *Layer) bool { return l.overrides })
}

// readBase sets the base of a file that one container gets, or marks the file to be rendered at start.
func (p *Plan) readBase(f *File, loc *location, in Inputs) error {
	l := f.top()
	switch {
	case !f.usesContainerBase():
		return p.readNamedBase(f, in)
	case loc.missing != "":
		p.Findings.AddMissing(l.Config, l.field("path"),
			fmt.Sprintf("the base comes from volume %q, but %s", loc.mount.Name, loc.missing))
	case loc.mount != nil && loc.mount.SubPathExpr != "":
		p.Findings.Refuse(l.Config, l.field("base"), fmt.Sprintf(
			"container %q mounts %s with subPathExpr, which Inlay cannot follow; "+
				"set base to a secretKeyRef, a configMapKeyRef or {empty: true}", loc.target.name, loc.mount.path()))
	case loc.mount != nil && !loc.opaque:
		f.Base = loc.base
	default:
		f.Base = p.options.Bases[f.Spec.Path]
		f.AtStart = f.Base.Object == nil
		f.BaseUnknown = f.AtStart
	}
	return nil
}

// readNamedBase reads the Secret or ConfigMap key that the file's base field names, if it names one.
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
	l := f.Sets(func(spec *v1alpha1.File) bool { return spec.Base != nil })
	ref := render.Ref{Kind: kind, Name: named.Name, Key: named.Key, Shared: l.Config.ClusterWide()}
	object, err := Read(in, ref)
	if err != nil {
		return err
	}
	missing := DescribeMissing(object, ref)
	if missing != "" {
		p.Findings.AddMissing(l.Config, l.field("base"), missing)
		f.BaseUnknown = true
		return nil
	}
	f.Base = Base{object, named.Key}
	return nil
}

// keepEmptyBases keeps an upgrade from restarting pods. The first release gave an empty base to a file that
// is now rendered at start. A pod that has such a file keeps that base until one of the file's configs is edited.
func (p *Plan) keepEmptyBases() {
	if p.PreviousRecord == nil {
		return
	}
	for _, f := range p.Files {
		if f.AtStart && p.gotEmptyBase(f) && !slices.ContainsFunc(p.Configs, p.editedSinceInjection(f)) {
			f.AtStart, f.BaseUnknown = false, false
		}
	}
}

func (p *Plan) gotEmptyBase(f *File) bool {
	t := f.locations[0].target
	got := p.PreviousRecord.file(f.Spec.Path, t.name)
	// A template may carry a record that was copied from a running pod, without the mount that it describes.
	isMounted := indexOfMount(t.spec.Mounts, f.Spec.Path) >= 0
	return got != nil && !got.Based && !got.AtStart && !got.FromScratch && isMounted
}

func (p *Plan) editedSinceInjection(f *File) func(*Config) bool {
	return func(c *Config) bool {
		recorded, _ := p.PreviousRecord.Config(c.Key)
		return f.From(c.Key) && recorded != p.ConfigHash(c)
	}
}
