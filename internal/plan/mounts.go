package plan

import (
	"cmp"
	"fmt"
	"path"
	"slices"
)

func (p *Plan) planMounts() {
	var names map[*extraMount]string
	for i := range p.targets {
		t := &p.targets[i]
		winners := p.winningMounts(t)
		for _, m := range winners {
			p.checkMount(t, m)
			if names == nil {
				names = map[*extraMount]string{}
			}
			if names[m] == "" {
				names[m] = p.addVolume(m.spec.Name, m.volume)
			}
			placed := m.mount
			placed.Name = names[m]
			t.mountEarly(placed)
			p.Gifts = append(p.Gifts, Gift{"mount", t.Name, placed.MountPath, m.digest})
		}
	}
}

// winningMounts returns the mounts that the target gets, outer ones first.
func (p *Plan) winningMounts(t *target) []*extraMount {
	var winners []*extraMount
	for _, c := range slices.Backward(p.Configs) {
		for _, m := range c.mounts {
			if !t.chosen(m.spec.Containers) {
				continue
			}
			i := slices.IndexFunc(winners, func(w *extraMount) bool { return w.mount.MountPath == m.mount.MountPath })
			if i < 0 {
				winners = append(winners, m)
			} else if w := winners[i]; w.config.priority() == c.priority() && w.digest != m.digest {
				p.disagree(c.ID, m.field(), w.config.ID, "what is mounted at "+m.mount.MountPath)
			}
		}
	}
	slices.SortFunc(winners, func(a, b *extraMount) int { return cmp.Compare(a.mount.MountPath, b.mount.MountPath) })
	return winners
}

func (p *Plan) checkMount(t *target, m *extraMount) {
	at := m.mount.MountPath
	// Inside a volume that it writes, the kubelet makes every mount point a directory.
	if outer, _ := t.covering(path.Dir(at)); outer != nil && p.volume(outer.Name).projected() != nil &&
		m.mount.SubPath != "" && m.volume.projected() != nil {
		p.Findings.Refuse(m.config.ID, m.field(), fmt.Sprintf(
			"a file mounted inside %s, which is a Secret, ConfigMap or projected volume, would stop container %q from starting; list it under files, with a base",
			outer.path(), t.Name))
	}
	p.warnOfWritable(t, at, m.config.ID, m.field())
}

// warnOfWritable warns if a mount at path would hide data that the container may have written.
func (p *Plan) warnOfWritable(t *target, path, config, field string) {
	outer, rest := t.covering(path)
	if outer == nil || outer.ReadOnly || p.volume(outer.Name).projected() != nil {
		return
	}
	verb := "lies inside"
	if rest == "" {
		verb = "replaces"
	}
	p.Findings.Warn(config, field, fmt.Sprintf("%s %s the writable volume %q of container %q, and hides what that holds there", path, verb, outer.Name, t.Name))
}

func (p *Plan) disagree(config, field, other, what string) {
	if config == other {
		p.Findings.Refuse(config, field, fmt.Sprintf("another entry of this config disagrees on %s; remove one", what))
		return
	}
	p.Findings.Refuse(config, field, fmt.Sprintf("%s has the same priority and disagrees on %s; give one of them a higher priority", Describe(other), what))
}
