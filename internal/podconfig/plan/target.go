package plan

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// target is one of the pod's own containers, and what the plan does to it.
type target struct {
	name string
	// spec is the container as the pod has it, with any earlier injection.
	spec *container
	init bool
	// index is its place in the pod's containers or initContainers.
	index int

	// mounts are its own mounts and the configs' mounts. Files are based on these, and may lie inside them.
	mounts []mount
	// added are all the mounts that the plan adds.
	added []mount
	env   []variable
	// args is nil if no config changes its command line.
	args *editedLine
	// readsCopy is true if it mounts a file that an init container must write first.
	readsCopy bool
	// readsReloaded is true if that is the reload sidecar.
	readsReloaded bool
}

// selectedBy reports whether the target is among names or, if there are none, a regular container.
func (t *target) selectedBy(names []string) bool {
	if len(names) == 0 {
		return !t.init
	}
	return slices.Contains(names, t.name)
}

func (t *target) securityContext() corev1.SecurityContext {
	return decode[corev1.SecurityContext](t.spec.SecurityContext)
}

// addMount adds a mount, in place of any at the same path.
func (t *target) addMount(m mount) {
	t.added = setMount(t.added, m)
}

// addVisibleMount adds a mount that files may then be based on or lie in.
func (t *target) addVisibleMount(m mount) {
	t.addMount(m)
	t.mounts = setMount(slices.Clone(t.mounts), m)
}

func setMount(mounts []mount, m mount) []mount {
	i := indexOfMount(mounts, m.path())
	if i < 0 {
		return append(mounts, m)
	}
	mounts[i] = m
	return mounts
}

// indexOfMount finds the last mount at path, which is the one that the container sees.
func indexOfMount(mounts []mount, path string) int {
	for i := range slices.Backward(mounts) {
		if mounts[i].path() == path {
			return i
		}
	}
	return -1
}

// innermostMount returns the innermost mount at or above path, or nil, and the rest of the path.
func (t *target) innermostMount(path string) (inner *mount, rest string) {
	for i := range t.mounts {
		relative, isBelow := below(path, t.mounts[i].path())
		if isBelow && (inner == nil || len(relative) <= len(rest)) {
			inner, rest = &t.mounts[i], relative
		}
	}
	return inner, rest
}

// below returns path relative to dir, which is "" for dir itself.
func below(path, dir string) (string, bool) {
	rest, ok := strings.CutPrefix(path, dir)
	if !ok || rest == "" || dir == "/" {
		return rest, ok
	}
	return strings.CutPrefix(rest, "/")
}

// volume returns one of the pod's own or added volumes, or nil.
func (p *Plan) volume(name string) *volume {
	for i := range p.volumes {
		if p.volumes[i].Name == name {
			return &p.volumes[i]
		}
	}
	return nil
}

// addVolume adds a volume under a free name, which it returns.
func (p *Plan) addVolume(hint string, v volume) string {
	v.Name = freeName(hint, func(name string) bool { return p.volume(name) != nil })
	p.volumes = append(p.volumes, v)
	return v.Name
}

// loadOriginal sets the targets and volumes to the pod's own, leaving out what its record says was added.
func (p *Plan) loadOriginal() {
	spec := &p.pod.Spec
	p.volumes = make([]volume, 0, len(spec.Volumes)+p.expectedAdditions())
	for _, v := range spec.Volumes {
		if p.PreviousRecord.added(volumes, v.Name) == nil {
			p.volumes = append(p.volumes, v)
		}
	}
	p.ownVolumes = len(p.volumes)

	p.targets = make([]target, 0, len(spec.InitContainers)+len(spec.Containers))
	for i := range spec.InitContainers {
		c := &spec.InitContainers[i]
		if p.PreviousRecord.added(initContainers, c.Name) == nil {
			p.targets = append(p.targets,
				target{name: c.Name, spec: c, init: true, index: i, mounts: p.originalMounts(c)})
		}
	}
	for i := range spec.Containers {
		c := &spec.Containers[i]
		p.targets = append(p.targets, target{name: c.Name, spec: c, index: i, mounts: p.originalMounts(c)})
	}
}

// expectedAdditions is how many volumes or mounts the configs add in the usual case.
func (p *Plan) expectedAdditions() int {
	n := 0
	for _, c := range p.Configs {
		n += len(c.layers) + len(c.mounts)
	}
	return n
}

// originalMounts returns a container's mounts as they were before any injection.
func (p *Plan) originalMounts(c *container) []mount {
	if p.PreviousRecord == nil {
		return c.Mounts
	}
	var own []mount
	for _, m := range c.Mounts {
		e := p.PreviousRecord.addedOrCopiedMount(c.Name, &m)
		switch {
		case e == nil:
			own = append(own, m)
		case e.Was != nil:
			own = append(own, decode[mount](e.Was))
		}
	}
	return own
}
