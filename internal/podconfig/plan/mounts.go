package plan

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/internal/podconfig"
)

func (p *Plan) planMounts(in Inputs) error {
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
			t.mountVisibly(placed)

			// The kubelet updates a whole volume, but never a file that is mounted from one.
			detail := m.digest
			if placed.SubPath != "" {
				s, err := p.locate(t, placed.MountPath, in)
				if err != nil {
					return err
				}
				detail += s.base.fingerprint()
			}
			p.Injections = append(p.Injections, Injection{"mount", t.Name, placed.MountPath, detail, m.config.Key})
		}
	}
	return nil
}

// winningMounts returns the mounts that the target gets, outer ones first.
func (p *Plan) winningMounts(t *target) []*extraMount {
	var winners []*extraMount
	for _, c := range slices.Backward(p.Configs) {
		for _, m := range c.mounts {
			if !t.selectedBy(m.spec.Containers) {
				continue
			}
			i := slices.IndexFunc(winners, func(w *extraMount) bool { return w.mount.MountPath == m.mount.MountPath })
			if i < 0 {
				winners = append(winners, m)
			} else if w := winners[i]; w.config.priority() == c.priority() && w.digest != m.digest {
				p.refuseConflict(c.Key, m.field(), w.config.Key, "what is mounted at "+m.mount.MountPath)
			}
		}
	}
	slices.SortFunc(winners, func(a, b *extraMount) int { return cmp.Compare(a.mount.MountPath, b.mount.MountPath) })
	return winners
}

func (p *Plan) checkMount(t *target, m *extraMount) {
	at := m.mount.MountPath
	// Inside a volume that it writes, the kubelet makes every mount point a directory.
	if outer, _ := t.innermostMount(path.Dir(at)); outer != nil && p.volume(outer.Name).projected() != nil &&
		m.mount.SubPath != "" && m.volume.projected() != nil {
		p.Findings.Refuse(m.config.Key, m.field(), fmt.Sprintf(
			"a file mounted inside %s, which is a Secret, ConfigMap or projected volume, would stop container %q from starting; list it under files, with a base",
			outer.path(), t.Name))
	}
	p.checkNesting(t, at, m.config.Key, m.field())
}

// checkNesting looks at what a mount at path does to a volume that the kubelet does not write.
func (p *Plan) checkNesting(t *target, path string, config podconfig.Key, field string) {
	outer, rest := t.innermostMount(path)
	if outer == nil || p.volume(outer.Name).projected() != nil {
		return
	}
	where := fmt.Sprintf("volume %q of container %q", outer.Name, t.Name)
	switch {
	case !outer.ReadOnly && rest == "":
		p.Findings.Warn(config, field, fmt.Sprintf("%s replaces the writable %s, and hides what that holds there", path, where))
	case !outer.ReadOnly:
		p.Findings.Warn(config, field, fmt.Sprintf("%s lies inside the writable %s, and hides what that holds there", path, where))
	case rest == "":
	case p.staysEmpty(outer.Name):
		p.Findings.Refuse(config, field, fmt.Sprintf("%s lies inside the empty, read-only %s, where no mount point can be made; choose another path", path, where))
	default:
		p.Findings.Warn(config, field, fmt.Sprintf("%s lies inside the read-only %s; the container will not start unless that path exists there", path, where))
	}
}

// staysEmpty says whether a volume is an emptyDir that no container can write.
func (p *Plan) staysEmpty(name string) bool {
	v := p.volume(name)
	return v != nil && decode[corev1.VolumeSource](v.Other).EmptyDir != nil && !slices.ContainsFunc(p.targets, func(t target) bool {
		return slices.ContainsFunc(t.mounts, func(m mount) bool { return m.Name == name && !m.ReadOnly })
	})
}

func (p *Plan) refuseConflict(config podconfig.Key, field string, other podconfig.Key, what string) {
	if config == other {
		p.Findings.Refuse(config, field, fmt.Sprintf("another entry of this config disagrees on %s; remove one", what))
		return
	}
	p.Findings.Refuse(config, field, fmt.Sprintf("%s has the same priority and disagrees on %s; give one of them a higher priority", other.String(), what))
}
