package promise

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
	"github.com/inlay-k8s/inlay/internal/promise/image"
)

// kratixVolumes gives the usual path of each volume that Kratix adds to a pipeline.
var kratixVolumes = map[string]string{"shared-input": evidence.InputDir, "shared-output": evidence.OutputDir}

// fileSystem is an image with volumes mounted on it.
type fileSystem struct {
	image  *image.Image
	mounts map[string]mount // by mount path
}

type mount struct {
	// usualPath is set for one of Kratix's volumes.
	usualPath string
	// files holds a volume's content by path within it, and subPath the part of that which is mounted.
	files   map[string]string
	subPath string
}

func (s *step) mount(ctx context.Context, im *image.Image, env *environment, objects *objectCache) *fileSystem {
	fs := &fileSystem{image: im, mounts: map[string]mount{}}
	for _, usual := range kratixVolumes {
		fs.mounts[usual] = mount{usualPath: usual}
	}
	contents := map[string]map[string]string{}
	for _, m := range s.container.VolumeMounts {
		at, subPath := path.Join("/", m.MountPath), path.Join("/", m.SubPath, env.expand(m.SubPathExpr))
		if usual, ok := kratixVolumes[m.Name]; ok {
			fs.mounts[fs.Resolve(at)] = mount{usualPath: path.Join(usual, subPath)}
			continue
		}
		if _, ok := contents[m.Name]; !ok {
			contents[m.Name] = s.volume(ctx, m.Name, objects)
		}
		fs.mounts[fs.Resolve(at)] = mount{files: contents[m.Name], subPath: subPath}
	}
	return fs
}

// volume returns the files that ConfigMaps put in a volume.
func (s *step) volume(ctx context.Context, name string, objects *objectCache) map[string]string {
	files := map[string]string{}
	add := func(name string, items []corev1.KeyToPath, optional *bool) {
		data := s.configMap(ctx, objects, name, optional)
		for _, item := range items {
			files[path.Join("/", item.Path)] = data[item.Key]
		}
		if len(items) == 0 {
			for key, content := range data {
				files["/"+key] = content
			}
		}
	}
	for _, v := range s.pipeline.Spec.Volumes {
		switch {
		case v.Name != name:
		case v.ConfigMap != nil:
			add(v.ConfigMap.Name, v.ConfigMap.Items, v.ConfigMap.Optional)
		case v.Projected != nil:
			for _, source := range v.Projected.Sources {
				if c := source.ConfigMap; c != nil {
					add(c.Name, c.Items, c.Optional)
				}
			}
		}
	}
	return files
}

// under returns the innermost mount that holds p, and p's path within it.
func (fs *fileSystem) under(p string) (m mount, rest string, ok bool) {
	for at := p; at != "/" && at != "."; at = path.Dir(at) {
		if m, ok := fs.mounts[at]; ok {
			return m, p[len(at):], true
		}
	}
	return mount{}, "", false
}

// Resolve implements evidence.Files.
func (fs *fileSystem) Resolve(p string) string {
	const maxLinks = 40 // as in Linux
	resolved, links := "/", 0
	for rest := p; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		if name == "" {
			continue
		}
		resolved = path.Join(resolved, name)
		if _, _, mounted := fs.under(resolved); mounted {
			continue
		}
		if target, ok := fs.image.Readlink(resolved); ok {
			links++
			if links > maxLinks || len(target)+len(rest) > 4096 {
				return p
			}
			resolved, rest = path.Dir(resolved), target+"/"+rest
			if path.IsAbs(target) {
				resolved = "/"
			}
		}
	}
	if m, rest, _ := fs.under(resolved); m.usualPath != "" {
		return m.usualPath + rest
	}
	return resolved
}

// Open implements evidence.Files.
func (fs *fileSystem) Open(p string) (evidence.File, bool) {
	m, rest, mounted := fs.under(p)
	if !mounted {
		return fs.image.Open(p)
	}
	content, ok := m.files[path.Join(m.subPath, rest)]
	file := evidence.File{Text: content, ContainsPath: evidence.ContainsPath([]byte(content))}
	if strings.Contains(content, "\x00") {
		file.Text = ""
	}
	return file, ok
}

// List implements evidence.Files.
func (fs *fileSystem) List(dir string) []string {
	m, rest, mounted := fs.under(dir)
	if !mounted {
		return fs.image.List(dir)
	}
	var paths []string
	for name := range m.files {
		if path.Dir(name) == path.Join(m.subPath, rest) {
			paths = append(paths, path.Join(dir, path.Base(name)))
		}
	}
	slices.Sort(paths)
	return paths
}

// mentions returns the files that name the static dependencies, by path.
func (fs *fileSystem) mentions() map[string]evidence.Mention {
	mentions := fs.image.Mentions()
	maps.DeleteFunc(mentions, func(p string, _ evidence.Mention) bool {
		_, _, hidden := fs.under(p)
		return hidden
	})
	for at, m := range fs.mounts {
		for name, content := range m.files {
			if rest, mounted := strings.CutPrefix(name+"/", strings.TrimSuffix(m.subPath, "/")+"/"); mounted {
				mentions[path.Join(at, rest)] = evidence.FindMention([]byte(content))
			}
		}
	}
	return mentions
}

// writeLevel counts a volume of the pipeline's own that is mounted over the old path as a write of the file.
func (fs *fileSystem) writeLevel() evidence.WriteLevel {
	if m, _, _ := fs.under(evidence.StaticFile); m.usualPath == "" {
		return evidence.WroteFile
	}
	return evidence.WroteNothing
}
