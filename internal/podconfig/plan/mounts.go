package plan

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/inlay-k8s/inlay/internal/podconfig"
)

func (p *Plan) planMounts(in Inputs) error {
	// Containers that get the same mount share its volume.
	volumeNames := map[*extraMount]string{}
	for i := range p.targets {
		t := &p.targets[i]
		for _, m := range p.winningMounts(t) {
			if volumeNames[m] == "" {
				volumeNames[m] = p.addVolume(m.spec.Name, m.volume)
			}
			if err := p.planMount(t, m, volumeNames[m], in); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Plan) planMount(t *target, m *extraMount, volume string, in Inputs) error {
	p.checkMount(t, m)
	added := m.mount
	added.Name = volume
	t.addVisibleMount(added)

	// The kubelet updates a whole volume, but never a file that is mounted from one, so that file's content counts.
	detail := m.digest
	if added.SubPath != "" {
		loc, err := p.locate(t, added.MountPath, keysOnly{in})
		if err != nil {
			return err
		}
		detail += loc.base.fingerprint()
	}
	p.Injections = append(p.Injections, Injection{"mount", t.name, added.MountPath, detail, m.config.Key})
	return p.snapshotVolume(m, volume, t, in)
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
			switch {
			case i < 0:
				winners = append(winners, m)
			case winners[i].config.priority() == c.priority() && winners[i].digest != m.digest:
				p.refuseConflict(c.Key, m.field(), winners[i].config.Key, "what is mounted at "+m.mount.MountPath)
			}
		}
	}
	slices.SortFunc(winners, func(a, b *extraMount) int { return cmp.Compare(a.mount.MountPath, b.mount.MountPath) })
	return winners
}

func (p *Plan) checkMount(t *target, m *extraMount) {
	at := m.mount.MountPath
	outer, _ := t.innermostMount(path.Dir(at))
	isFile := m.mount.SubPath != "" && m.volume.projected() != nil
	// Inside a volume that it writes, the kubelet makes every mount point a directory.
	if isFile && outer != nil && p.volume(outer.Name).projected() != nil {
		p.Findings.Refuse(m.config.Key, m.field(), fmt.Sprintf(
			"a file mounted inside %s, which is a Secret, ConfigMap or projected volume, "+
				"would stop container %q from starting; list it under files, with a base", outer.path(), t.name))
	}
	p.warnOfHiding(t, at, m.config.Key, m.field())
	p.checkMountPoint(t, at, m.config.Key, m.field())
}

// warnOfHiding warns if a mount at path covers part of a volume that the container can write.
func (p *Plan) warnOfHiding(t *target, path string, config podconfig.Key, field string) {
	outer, rest := t.innermostMount(path)
	if outer == nil || outer.ReadOnly || p.volume(outer.Name).projected() != nil {
		return
	}
	how := "lies inside"
	if rest == "" {
		how = "replaces"
	}
	p.Findings.Warn(config, field, fmt.Sprintf(
		"%s %s the writable volume %q of container %q, and hides what that holds there", path, how, outer.Name, t.name))
}

// checkMountPoint looks at a mount inside a read-only volume, where the runtime cannot create a mount point.
func (p *Plan) checkMountPoint(t *target, path string, config podconfig.Key, field string) {
	outer, rest := t.innermostMount(path)
	if outer == nil || !outer.ReadOnly || rest == "" || p.volume(outer.Name).projected() != nil {
		return
	}
	where := fmt.Sprintf("volume %q of container %q", outer.Name, t.name)
	if p.isEmptyDir(outer.Name) && !anyCanWrite(p.targets, outer.Name) {
		p.Findings.Refuse(config, field, fmt.Sprintf(
			"%s lies inside the empty, read-only %s, where no mount point can be made; choose another path",
			path, where))
		return
	}
	p.Findings.Warn(config, field, fmt.Sprintf(
		"%s lies inside the read-only %s; the container will not start unless that path exists there", path, where))
}

// refuseConflict refuses a setting on which two configs of the same priority disagree.
func (p *Plan) refuseConflict(config podconfig.Key, field string, other podconfig.Key, what string) {
	if config == other {
		p.Findings.Refuse(config, field, fmt.Sprintf("another entry of this config disagrees on %s; remove one", what))
		return
	}
	p.Findings.Refuse(config, field, fmt.Sprintf(
		"%s has the same priority and disagrees on %s; give one of them a higher priority", other.String(), what))
}
