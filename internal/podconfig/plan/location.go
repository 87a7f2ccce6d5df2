package plan

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// location is what one container has at a path, before any file is injected.
type location struct {
	target *target
	// mount is the innermost mount at or above the path, or nil. rest is the path below it.
	mount *mount
	rest  string
	// projected is the mount's volume, if the kubelet writes it. inside is the path in that volume.
	projected *projected
	inside    string
	// opaque is true if the path is on a volume whose content is known only in the running pod.
	opaque bool

	// mounted is true if the container is known to mount a file at the path.
	mounted bool
	base    Base
	mode    *int32
	// missing describes an object or key that the volume needs and that does not exist.
	missing string
}

// locate finds out what a container has at the path of a file.
func (p *Plan) locate(t *target, file string, in Inputs) (location, error) {
	loc := location{target: t}
	loc.mount, loc.rest = t.innermostMount(file)
	if loc.mount == nil {
		return loc, nil
	}
	v := p.volume(loc.mount.Name)
	loc.mounted = loc.rest == ""
	loc.projected = v.projected()
	loc.opaque = loc.projected == nil || loc.mount.SubPathExpr != "" || loc.mounted && v.DownwardAPI != nil
	if loc.opaque {
		return loc, nil
	}
	loc.inside = path.Join(loc.mount.SubPath, loc.rest)
	err := loc.findKey(in)
	return loc, err
}

// findKey looks for the Secret or ConfigMap key that the kubelet writes at the location.
func (loc *location) findKey(in Inputs) error {
	required := false
	// Of two sources with the same file, the kubelet writes the later.
	for _, source := range slices.Backward(loc.projected.Sources) {
		kind, from := source.keys()
		if from == nil {
			continue
		}
		optional := ptr.Deref(from.Optional, false)
		required = required || !optional
		file := item{Key: loc.inside}
		listed := len(from.Items) > 0
		if listed {
			i := slices.IndexFunc(from.Items, loc.isItem)
			if i < 0 {
				continue
			}
			file = from.Items[i]
		}
		object, err := in.Object(kind, from.Name)
		if err != nil {
			return err
		}
		_, found := object.key(file.Key)
		switch {
		case found:
			loc.base = Base{object, file.Key}
		case optional || object != nil && !listed:
			continue
		default:
			loc.missing = DescribeMissing(object, render.Ref{Kind: kind, Name: from.Name, Key: file.Key})
		}
		loc.mounted = true
		loc.mode = cmp.Or(file.Mode, loc.projected.DefaultMode)
		return nil
	}
	// A file that is mounted by name was meant to be there. An empty base would quietly drop all its settings.
	if required && loc.rest == "" && loc.inside != "" {
		loc.missing = fmt.Sprintf("that has no file %q; add it, or set base to {empty: true}", loc.inside)
	}
	return nil
}

func (loc *location) isItem(i item) bool { return path.Clean(i.Path) == loc.inside }

// inProjectedDir reports whether the path lies inside a directory that the kubelet writes.
func (loc *location) inProjectedDir() bool { return loc.projected != nil && loc.rest != "" }

// onUnwrittenVolume reports whether the path is on an emptyDir that no earlier init container can write.
func (p *Plan) onUnwrittenVolume(loc *location) bool {
	if !loc.opaque || !p.isEmptyDir(loc.mount.Name) {
		return false
	}
	earlier := p.targets[:p.initContainersBefore(loc.target)]
	return !anyCanWrite(earlier, loc.mount.Name)
}

func (p *Plan) isEmptyDir(name string) bool {
	v := p.volume(name)
	if v == nil || v.projected() != nil {
		return false
	}
	// The API server makes an emptyDir of a volume that names no source.
	source := decode[corev1.VolumeSource](v.Other)
	return source.EmptyDir != nil || len(v.Other) == 0
}

func anyCanWrite(targets []target, volume string) bool {
	return slices.ContainsFunc(targets, func(t target) bool {
		return slices.ContainsFunc(t.mounts, func(m mount) bool { return m.Name == volume && !m.ReadOnly })
	})
}

// checkLocation refuses a path at which mounting a file would stop the container from starting.
func (p *Plan) checkLocation(f *File, loc *location) {
	l, t, file := f.top(), loc.target, f.Spec.Path
	refuse := func(format string, args ...any) {
		p.Findings.Refuse(l.Config, l.field("path"), fmt.Sprintf(format, args...))
	}
	for i := range t.mounts {
		m := &t.mounts[i]
		rest, isBelow := below(m.path(), file)
		wholeVolume := loc.projected != nil && m.SubPath == "" && m.SubPathExpr == ""
		if isBelow && (rest != "" || wholeVolume) {
			refuse("%s is a directory in container %q, which mounts %s; give the path of a file",
				file, t.name, m.path())
		}
	}
	for _, other := range p.Files {
		rest, isBelow := below(file, other.Spec.Path)
		if isBelow && rest != "" && slices.Contains(other.Containers, t.name) {
			refuse("%s lies inside %s, which %s makes a file; change one of the paths",
				file, other.Spec.Path, other.top().Config.String())
		}
	}
	if loc.inProjectedDir() && loc.mount.SubPathExpr != "" {
		refuse("%s lies in a mount of container %q that uses subPathExpr, where no file can be added; "+
			"choose a path outside %s", file, t.name, loc.mount.path())
	}
	// A file that is rendered at start is laid on what the volume has, and so hides nothing.
	if !f.AtStart {
		p.warnOfHiding(t, file, l.Config, l.field("path"))
	}
	p.checkMountPoint(t, file, l.Config, l.field("path"))
}
