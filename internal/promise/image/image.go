package image

import (
	"maps"
	"path"
	"slices"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// Image is an image's config and file system. The zero Image is empty.
type Image struct {
	Config Config
	layers []*layer // topmost first
}

// Config is the part of an image's config that decides what runs.
type Config struct {
	Entrypoint []string
	Cmd        []string
	Env        []string
	WorkingDir string
}

// Open returns the regular file at a path that has no links in it.
func (im *Image) Open(p string) (evidence.File, bool) {
	e := im.find(p)
	file := evidence.File{Text: e.text, ContainsPath: e.containsPath, TooLarge: e.tooLarge, InImage: true}
	return file, e.kind == regular
}

// Readlink returns the target of the link at p, whose directory has no links in it.
func (im *Image) Readlink(p string) (string, bool) {
	e := im.find(p)
	return e.text, e.kind == symlink
}

// List returns the paths of the scripts and links in dir, in order.
func (im *Image) List(dir string) []string {
	found := map[string]bool{}
	for _, l := range im.layers {
		for _, p := range l.children[dir] {
			if kind := im.find(p).kind; kind == regular || kind == symlink {
				found[p] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// Mentions returns the files that name the static dependencies, by path.
func (im *Image) Mentions() map[string]evidence.Mention {
	mentions := map[string]evidence.Mention{}
	for _, l := range im.layers {
		for _, p := range l.mentioning {
			if m := im.find(p).mention; m.Target != evidence.NoTarget {
				mentions[p] = m
			}
		}
	}
	return mentions
}

// find looks through the layers as an overlay file system does.
func (im *Image) find(p string) entry {
	for _, l := range im.layers {
		if e := l.lookup(p); e.kind != absent {
			return e
		}
		for at := p; at != "/" && at != "."; at = path.Dir(at) {
			if l.whiteouts[at] || l.opaque[path.Dir(at)] || l.entries[at].kind != absent {
				return entry{}
			}
		}
	}
	return entry{}
}
