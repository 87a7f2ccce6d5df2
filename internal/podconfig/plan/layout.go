package plan

import (
	"bytes"
	"slices"
)

// ContentKey is the key under which a revision holds its file.
const ContentKey = "content"

// directory is a container's mount of a volume that the kubelet writes, with files to go inside it.
// Nothing can be mounted there, because the kubelet makes each mount point in such a volume a directory.
type directory struct {
	location
	// files is the volume with the files that need no copying as its last sources.
	files projected
	// changed says that there are any, and copied lists the paths of the others.
	changed bool
	copied  []string
}

// layOut adds the volumes, mounts and init containers that bring the files' revisions to their places.
func (p *Plan) layOut() {
	var dirs []*directory
	var copies copier
	for _, f := range p.Files {
		var m mount
		for _, s := range f.locations {
			if s.projected != nil && s.rest != "" {
				i := slices.IndexFunc(dirs, func(d *directory) bool { return d.target == s.target && d.mount == s.mount })
				if i < 0 {
					i, dirs = len(dirs), append(dirs, &directory{location: s, files: *s.projected})
				}
				if dirs[i].add(f, &s); !f.access.copied {
					continue
				}
			}
			if m.Name == "" {
				m = p.mountOf(f, &copies)
			}
			s.target.mount(m)
			s.copied = s.copied || f.access.copied
		}
	}
	for _, d := range dirs {
		m := *d.mount
		if d.changed {
			m.Name = p.addProjected(m.Name, &d.files)
		}
		if len(d.copied) > 0 {
			m = copies.link(p, d, m)
		}
		d.target.mount(m)
	}
	copies.addContainers(p)
}

func (p *Plan) mountOf(f *File, copies *copier) mount {
	if f.access.copied {
		return copies.copy(p, f)
	}
	name := p.addVolume(f.Name(), volume{Secret: &keys{SecretName: f.Revision, DefaultMode: &f.access.mode}})
	return mount{Name: name, MountPath: f.Spec.Path, SubPath: ContentKey, ReadOnly: true}
}

func (d *directory) add(f *File, s *location) {
	if f.access.copied {
		d.copied = append(d.copied, s.rest)
		return
	}
	// The API server refuses a projected volume in which two items have one path.
	var sources []projection
	for _, source := range d.files.Sources {
		if _, from := source.keys(); from != nil && slices.ContainsFunc(from.Items, s.isItem) {
			rest := *from
			if rest.Items = slices.DeleteFunc(slices.Clone(from.Items), s.isItem); len(rest.Items) == 0 {
				continue
			}
			if source.Secret != nil {
				source.Secret = &rest
			} else {
				source.ConfigMap = &rest
			}
		}
		sources = append(sources, source)
	}
	revision := &keys{Name: f.Revision, Items: []item{{Key: ContentKey, Path: s.inside, Mode: &f.access.mode}}}
	d.files.Sources = slices.Insert(sources, len(sources), projection{Secret: revision})
	d.changed = true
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
