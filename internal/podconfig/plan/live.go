package plan

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

// A file changes in a running pod through a live Secret. The pod mounts that as an optional source, beside the
// revision that it starts with, so it need not exist until the controller has a change to deliver.
// The name says which of two kinds it is.
const (
	// coverKind holds the file under its own name, and covers the revision in a directory of the container.
	coverKind = "live"
	// reloadKind holds revisions under their names, for the sidecar to choose from.
	reloadKind = "next"
)

var liveName = regexp.MustCompile(`^` + Prefix + `[-a-z0-9]+-(` + coverKind + `|` + reloadKind + `)-[0-9a-f]{20}$`)

// IsLiveName reports whether a Secret has the name of a live one.
func IsLiveName(name string) bool { return liveName.MatchString(name) }

// Reloads reports whether a sidecar delivers changes to the file.
func (f *RecordedFile) Reloads() bool {
	match := liveName.FindStringSubmatch(f.Live)
	return match != nil && match[1] == reloadKind
}

// Covers reports whether a pod's live Secret was named for this file's base and layers, so that Inlay may overwrite it.
// The name is computed afresh: a pod's record can be forged, and other pods share that Secret.
func (f *File) Covers(had *RecordedFile) bool {
	return f.followsBase() && had.Live == f.liveNameFor(cmp.Or(had.Started, had.Revision))
}

// liveNameFor returns the name for pods that start with a revision. Pods share a name only if they also have
// the same inputs, so what is right for one of them is right for all.
func (f *File) liveNameFor(revision string) string {
	inputs := fmt.Appendf(nil, "%q %q", f.Spec.Path, f.Base.Key)
	if f.Base.Object != nil {
		inputs = fmt.Appendf(inputs, "%q %q", f.Base.Object.Kind, f.Base.Object.Name)
	}
	for _, l := range f.Layers {
		inputs = fmt.Appendf(inputs, "%q %q", l.Config.ID(), l.Digest)
	}
	kind := coverKind
	if f.Reloads() {
		kind = reloadKind
	}
	return fmt.Sprintf("%s-%s-%.10x", revision, kind, sha256.Sum256(inputs))
}

func (p *Plan) nameLiveSecrets() {
	for _, f := range p.Files {
		if p.pod.keepsRunning() && (f.Reloads() || f.followsBase()) {
			f.live = f.liveNameFor(f.Revision)
		}
	}
}

func (f *File) liveSource() projection {
	return projection{Secret: &keys{Name: f.live, Optional: new(true)}}
}

// followsBase reports whether an edit of the base can reach the running containers with no sidecar, as it would
// without Inlay: each of them mounts the base's directory, where the live Secret can cover the revision.
func (f *File) followsBase() bool {
	if !f.HasMountedBase() || f.Base.Object.Immutable || f.Reloads() || f.access.copied {
		return false
	}
	return !slices.ContainsFunc(f.locations,
		func(loc location) bool { return !loc.target.init && !f.canBeCovered(&loc) })
}

// canBeCovered reports whether a source with no items would write the file. The API server refuses a second item
// for one path, and such a source has only the volume's mode and the Secret's keys for names.
func (f *File) canBeCovered(loc *location) bool {
	return loc.inProjectedDir() && loc.mount.SubPath == "" &&
		loc.inside == f.LiveKey() && len(validation.IsConfigMapKey(loc.inside)) == 0 &&
		f.access.mode == ptr.Deref(loc.projected.DefaultMode, 0o644)
}

// LiveKey is the key under which a live Secret covers the file.
func (f *File) LiveKey() string { return path.Base(f.Spec.Path) }
