package plan

import (
	"cmp"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// access is a file's owner and permissions.
type access struct {
	mode int32
	// explicitMode is true if a config sets the mode.
	explicitMode bool
	writable     bool
	// copied is true if an init container has to copy the file, running as owner: a Secret volume can be
	// neither owned nor written.
	copied bool
	owner  owner
}

// owner is a user and a group.
type owner struct{ uid, gid int64 }

// unsetID stands for a user or group that the pod or the image decides.
const unsetID = -1

func (p *Plan) accessTo(f *File, loc *location) access {
	a := access{
		mode:     ptr.Deref(loc.mode, 0o644),
		writable: !ptr.Deref(f.Spec.ReadOnly, true),
		owner:    owner{unsetID, unsetID},
	}
	a.copied = a.writable || f.Spec.Owner != nil

	named := f.Spec.Owner
	switch {
	case named != nil:
		a.owner = owner{named.UID, ptr.Deref(named.GID, named.UID)}
	case a.writable:
		a.owner = p.runsAs(loc.target)
	}
	if a.writable {
		a.mode |= 0o200
	}
	// Only the image knows which user it runs as.
	if a.writable && a.owner.uid == unsetID {
		a.mode |= 0o666
	}
	mode := highest(p, f.Layers, "mode", func(l *Layer) *int32 { return l.mode })
	if mode != nil {
		a.mode, a.explicitMode = *mode, true
	}
	return a
}

// runsAs returns the user and group that the pod names for the target.
func (p *Plan) runsAs(t *target) owner {
	own := t.securityContext()
	pod := decode[corev1.PodSecurityContext](p.pod.Spec.SecurityContext)
	return owner{
		uid: ptr.Deref(cmp.Or(own.RunAsUser, pod.RunAsUser), unsetID),
		gid: ptr.Deref(cmp.Or(own.RunAsGroup, pod.RunAsGroup), unsetID),
	}
}

// applyTo makes a container run as the owner.
func (o owner) applyTo(security *corev1.SecurityContext) {
	security.RunAsNonRoot = new(o.uid != 0)
	security.RunAsUser, security.RunAsGroup = nil, nil
	if o.uid != unsetID {
		security.RunAsUser = &o.uid
	}
	if o.gid != unsetID {
		security.RunAsGroup = &o.gid
	}
}

// String is the file's part in InjectionHash, and so must be the same in every release.
func (a access) String() string {
	mode := strconv.FormatInt(int64(a.mode), 8)
	if !a.copied {
		return mode
	}
	return fmt.Sprintf("%s %d:%d %t", mode, a.owner.uid, a.owner.gid, a.writable)
}
