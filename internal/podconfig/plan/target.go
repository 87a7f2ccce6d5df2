package plan

import (
	"slices"
	"strings"
)

// target is one of the pod's own containers, and what the plan does to it.
type target struct {
	*container
	init  bool
	index int

	// own are its mounts before any injection, and mounts the same with those that the plan has added.
	own, mounts []mount
	// added are the mounts that the plan adds.
	added []mount
	env   []*extraEnv
	// copied says that it mounts a file which an init container must put in place first.
	copied bool
}

// selectedBy says whether the target is among names or, if there are none, a regular container.
func (t *target) selectedBy(names []string) bool {
	if len(names) == 0 {
		return !t.init
	}
	return slices.Contains(names, t.Name)
}

// mount adds a mount, in place of any at the same path.
func (t *target) mount(m mount) {
	t.added = setMount(t.added, m)
}

// mountVisibly is mount for one that files may then be based on or lie in.
func (t *target) mountVisibly(m mount) {
	t.mount(m)
	t.mounts = setMount(append(make([]mount, 0, len(t.mounts)+1), t.mounts...), m)
}

func setMount(mounts []mount, m mount) []mount {
	if i := indexOfMount(mounts, m.path()); i >= 0 {
		mounts[i] = m
		return mounts
	}
	return append(mounts, m)
}

// indexOfMount finds the last mount at path, which is the one that shows.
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
		if r, ok := below(path, t.mounts[i].path()); ok && (inner == nil || len(r) <= len(rest)) {
			inner, rest = &t.mounts[i], r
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
		if c := &spec.InitContainers[i]; p.PreviousRecord.added(initContainers, c.Name) == nil {
			p.addTarget(c, true, i)
		}
	}
	for i := range spec.Containers {
		p.addTarget(&spec.Containers[i], false, i)
	}
}

// expectedAdditions is how many volumes or mounts the configs add in the usual case.
func (p *Plan) expectedAdditions() (n int) {
	for _, c := range p.Configs {
		n += len(c.layers) + len(c.mounts)
	}
	return n
}

func (p *Plan) addTarget(c *container, init bool, index int) {
	own := c.Mounts
	if p.PreviousRecord != nil {
		own = nil
		for _, m := range c.Mounts {
			if e := p.PreviousRecord.addedMount(c.Name, &m); e == nil {
				own = append(own, m)
			} else if e.Was != nil {
				own = append(own, decode[mount](e.Was))
			}
		}
	}
	p.targets = append(p.targets, target{container: c, init: init, index: index, own: own, mounts: own})
}
