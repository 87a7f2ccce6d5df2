package plan

import (
	"bytes"
	"slices"
)

// ContentKey is the key under which a revision holds its file.
const ContentKey = "content"

// layout adds the volumes, mounts and init containers that bring the files' revisions to their paths.
type layout struct {
	plan        *Plan
	placer      *placer
	atStart     *startRenderer
	reloader    *reloader
	directories []*directory
}

// directory is a container's mount of a volume that the kubelet writes, with files to go inside it.
// Nothing can be mounted there, because the kubelet makes each mount point in such a volume a directory.
type directory struct {
	target *target
	mount  *mount
	// files is the volume, with the revisions that need no init container added as its last sources.
	files projected
	// changed is true if any was added. copied lists the paths, below the mount, of the other files.
	changed bool
	copied  []string
	// reloaded holds the sidecar's index of each file that it delivers, by its path below the mount.
	reloaded map[string]int
}

func (p *Plan) layOut() {
	p.mountSnapshots()
	p.nameLiveSecrets()
	pl := &placer{plan: p}
	l := layout{plan: p, placer: pl, atStart: &startRenderer{plan: p, placer: pl}, reloader: &reloader{plan: p}}
	for _, f := range p.Files {
		switch {
		case f.AtStart:
			l.atStart.render(f)
		case f.Reloads():
			l.addReloadedFile(f)
		default:
			l.addFile(f)
		}
	}
	for _, d := range l.directories {
		l.mountDirectory(d)
	}
	if len(l.atStart.tasks) > 0 {
		pl.install(renderProgram, l.atStart.tasks[0].reader)
	}
	if l.reloader.output != "" {
		pl.install(agentProgram, l.reloader.task.reader)
	}
	pl.addContainers()
	l.reloader.addContainer(pl.programs)
	l.atStart.addContainers(pl.programs)
	p.addSidecar()
}

// addFile gives a rendered file to its containers, which share one volume.
func (l *layout) addFile(f *File) {
	var m mount
	for i := range f.locations {
		loc := &f.locations[i]
		if loc.inProjectedDir() {
			d := l.directoryOf(loc)
			if !f.access.copied {
				d.project(f, loc)
				continue
			}
			d.copied = append(d.copied, loc.rest)
		}
		if m.Name == "" {
			m = l.mountOf(f)
		}
		loc.target.addMount(m)
		loc.target.readsCopy = loc.target.readsCopy || f.access.copied
	}
}

// addReloadedFile gives a file to the sidecar, and the sidecar's copy of it to its containers.
func (l *layout) addReloadedFile(f *File) {
	index := l.reloader.add(f)
	for i := range f.locations {
		loc := &f.locations[i]
		if !loc.inProjectedDir() {
			loc.target.addMount(l.reloader.mountFile(index))
			continue
		}
		d := l.directoryOf(loc)
		if d.reloaded == nil {
			d.reloaded = map[string]int{}
		}
		d.reloaded[loc.rest] = index
	}
}

func (l *layout) mountOf(f *File) mount {
	if f.access.copied {
		return l.placer.copy(f)
	}
	name := l.plan.addVolume(f.Name(), volume{Secret: &keys{SecretName: f.Revision, DefaultMode: &f.access.mode}})
	return mount{Name: name, MountPath: f.Spec.Path, SubPath: ContentKey, ReadOnly: true}
}

func (l *layout) directoryOf(loc *location) *directory {
	for _, d := range l.directories {
		if d.target == loc.target && d.mount == loc.mount {
			return d
		}
	}
	d := &directory{target: loc.target, mount: loc.mount, files: *l.plan.volume(loc.mount.Name).projected()}
	l.directories = append(l.directories, d)
	return d
}

func (l *layout) mountDirectory(d *directory) {
	m := *d.mount
	if d.changed {
		m.Name = l.plan.addProjected(m.Name, &d.files)
	}
	if len(d.copied) > 0 {
		m = l.placer.link(d, m)
	}
	if len(d.reloaded) > 0 {
		m = l.reloader.copyDirectory(d, m)
	}
	d.target.addMount(m)
}

// project adds a file's revision to the directory's volume.
func (d *directory) project(f *File, loc *location) {
	revision := revisionSource(f, item{Path: loc.inside, Mode: &f.access.mode})
	d.files.Sources = append(withoutItem(d.files.Sources, loc.isItem), revision)
	if f.live != "" && f.canBeCovered(loc) {
		d.files.Sources = append(d.files.Sources, f.liveSource())
	}
	d.changed = true
}

// revisionSource returns the source that writes a file's revision at the path of an item.
func revisionSource(f *File, at item) projection {
	at.Key = ContentKey
	return projection{Secret: &keys{Name: f.Revision, Items: []item{at}}}
}

// withoutItem returns a copy of sources without the items that match.
// The API server refuses a projected volume in which two items have one path.
func withoutItem(sources []projection, matches func(item) bool) []projection {
	var kept []projection
	for _, source := range sources {
		_, from := source.keys()
		if from == nil || !slices.ContainsFunc(from.Items, matches) {
			kept = append(kept, source)
			continue
		}
		rest := *from
		rest.Items = slices.DeleteFunc(slices.Clone(from.Items), matches)
		// A source with no items would write every key.
		if len(rest.Items) == 0 {
			continue
		}
		if source.Secret != nil {
			source.Secret = &rest
		} else {
			source.ConfigMap = &rest
		}
		kept = append(kept, source)
	}
	return kept
}

// addProjected adds a copy of a volume, which other containers may go on mounting as it is.
// Containers that get the same files share the copy.
func (p *Plan) addProjected(original string, files *projected) string {
	for _, v := range p.volumes[p.ownVolumes:] {
		if v.Projected != nil && bytes.Equal(encode(v.Projected), encode(files)) {
			return v.Name
		}
	}
	return p.addVolume(original, volume{Projected: files})
}
