package plan

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// keepsRunning reports whether the pod is a server's. Only then is it worth changing its files in place.
func (p *Pod) keepsRunning() bool {
	return p.Spec.RestartPolicy == "" || p.Spec.RestartPolicy == corev1.RestartPolicyAlways
}

// Reloads reports whether the sidecar delivers the file.
func (f *File) Reloads() bool { return f.Spec.Reload != nil }

// detail is the file's part in InjectionHash.
func (f *File) detail() string {
	if f.Reloads() {
		return f.access.String() + " reload " + string(encodeAPI(f.Spec.Reload))
	}
	return f.access.String()
}

// reloadReader returns the container whose image and user the sidecar has, or nil if no file is reloaded.
func (p *Plan) reloadReader() *target {
	var reader *target
	for _, f := range p.Files {
		for _, loc := range f.locations {
			if f.Reloads() && (reader == nil || reader.init && !loc.target.init) {
				reader = loc.target
			}
		}
	}
	return reader
}

// checkReloads refuses each file for which reload cannot work in this pod.
func (p *Plan) checkReloads() {
	for _, f := range p.Files {
		if !f.Reloads() {
			continue
		}
		obstacle := p.obstacleToReload(f)
		if obstacle != "" {
			l := f.Sets(func(spec *v1alpha1.File) bool { return spec.Reload != nil })
			p.Findings.Refuse(l.Config, l.field("reload"), obstacle)
		}
	}
}

func (p *Plan) obstacleToReload(f *File) string {
	switch {
	case p.pod.onWindows():
		return "reload needs a Linux container, and this is a Windows pod; remove it, or narrow the selector"
	case f.AtStart:
		return "the container's own " + f.Spec.Path + " is read only when the pod starts; " +
			"set base to a secretKeyRef, a configMapKeyRef or {empty: true}, or remove reload"
	case f.access.copied:
		return "a reloaded file belongs to its container's user and is read-only; remove owner and readOnly, or reload"
	}
	sidecar := p.reloadReader()
	for _, loc := range f.locations {
		t := loc.target
		signalled := f.Spec.Reload.Signal != "" && !t.init
		if (signalled || f.access.mode&0o004 == 0) && !p.sameUser(sidecar, t) {
			return fmt.Sprintf("containers %q and %q may run as different users, and the sidecar can be only one; "+
				"name the one that reads the file under containers", sidecar.name, t.name)
		}
		owned := p.copiedFileBeside(&loc)
		if owned != nil {
			return fmt.Sprintf(
				"%s, in the same mounted directory, is owned or writable, and would be lost at a reload; "+
					"remove its owner and readOnly, or reload",
				owned.Spec.Path,
			)
		}
	}
	return ""
}

// sameUser reports whether two containers are sure to run as one user.
func (p *Plan) sameUser(a, b *target) bool {
	uid := p.runsAs(a).uid
	return uid == p.runsAs(b).uid && (uid != unsetID || a.spec.Image == b.spec.Image)
}

// copiedFileBeside returns an owned or writable file in the mounted directory of a location, or nil.
func (p *Plan) copiedFileBeside(loc *location) *File {
	sameDirectory := func(other location) bool { return other.target == loc.target && other.mount == loc.mount }
	for _, f := range p.Files {
		if loc.inProjectedDir() && f.access.copied && slices.ContainsFunc(f.locations, sameDirectory) {
			return f
		}
	}
	return nil
}
