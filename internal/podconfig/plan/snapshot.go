package plan

import (
	"maps"
	"path"
	"slices"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// A kubelet never reads an immutable Secret or ConfigMap again while any pod on its node uses it. After the object
// is deleted and created with a new value, a new pod would get the old one. So a config's variables and mounts
// refer to snapshots instead: revisions that each hold one key, and whose names change with the content.

// addSnapshot plans a snapshot of one key for a container, if the key is in an immutable object.
func (p *Plan) addSnapshot(of Base, config podconfig.Key, t *target) {
	_, found := of.Object.key(of.Key)
	if !found || !of.Object.Immutable {
		return
	}
	name := path.Join(string(of.Object.Kind), of.Object.Name, of.Key)
	// A pod that refers to the object itself is not restarted merely to get the same value from a snapshot.
	_, injected := p.PreviousRecord.Config(config)
	if injected && p.PreviousRecord.file(name, "") == nil {
		return
	}
	f := p.snapshotOf(of)
	if f == nil {
		f = newSnapshot(name, of, config)
		p.snapshots = append(p.snapshots, f)
	}
	if !slices.Contains(f.Containers, t.name) {
		f.Containers = append(f.Containers, t.name)
	}
}

func newSnapshot(name string, of Base, config podconfig.Key) *File {
	ref := &v1alpha1.KeyRef{Name: of.Object.Name, Key: of.Key}
	spec := v1alpha1.File{Path: name, Format: v1alpha1.FormatRaw, Base: &v1alpha1.Base{ConfigMapKeyRef: ref}}
	if of.Secret() {
		spec.Base = &v1alpha1.Base{SecretKeyRef: ref}
	}
	layer := &Layer{Layer: render.Layer{Config: config, File: name}, spec: spec}
	return &File{Snapshot: true, Spec: spec, Layers: []*Layer{layer}, Base: of}
}

// snapshotOf returns the snapshot of a key, or nil.
func (p *Plan) snapshotOf(key Base) *File {
	for _, f := range p.snapshots {
		if f.Base == key {
			return f
		}
	}
	return nil
}

// snapshotVolume plans snapshots for the immutable objects in the volume of a config's mount.
func (p *Plan) snapshotVolume(m *extraMount, name string, t *target, in Inputs) error {
	for i, source := range m.volume.sources() {
		kind, from := source.keys()
		// ConfigMaps that are only mounted whole can be large, and are not read.
		if from == nil || kind == render.ConfigMap && m.mount.SubPath == "" {
			continue
		}
		object, err := immutableObject(kind, from.Name, in)
		if err != nil {
			return err
		}
		if object == nil {
			continue
		}
		items := itemsOf(from, object, m.mount.SubPath)
		for _, file := range items {
			p.addSnapshot(Base{object, file.Key}, m.config.Key, t)
		}
		if p.immutableSources == nil {
			p.immutableSources = map[sourceID]immutableSource{}
		}
		p.immutableSources[sourceID{name, i}] = immutableSource{object, items}
	}
	return nil
}

// immutableObject returns an object if it is immutable, and reads the values of no other.
func immutableObject(kind render.RefKind, name string, in Inputs) (*Object, error) {
	keys, err := in.Keys(kind, name)
	if keys == nil || !keys.Immutable {
		return nil, err
	}
	return in.Object(kind, name)
}

// sourceID is one source of an added volume.
type sourceID struct {
	volume string
	index  int
}

// immutableSource is a source's object, and the files that are mounted from it.
type immutableSource struct {
	object *Object
	items  []item
}

// itemsOf returns the files that a source writes at or below subPath.
func itemsOf(source *keys, object *Object, subPath string) []item {
	items := slices.Clone(source.Items)
	if len(items) == 0 {
		for _, key := range slices.Sorted(maps.Keys(object.Data)) {
			items = append(items, item{Key: key, Path: key})
		}
	}
	return slices.DeleteFunc(items, func(i item) bool {
		_, isBelow := below(path.Clean("/"+i.Path), path.Clean("/"+subPath))
		return !isBelow
	})
}

// mountSnapshots makes the added volumes take the files of immutable objects from their snapshots.
func (p *Plan) mountSnapshots() {
	if len(p.immutableSources) == 0 {
		return
	}
	for i := p.ownVolumes; i < len(p.volumes); i++ {
		v := &p.volumes[i]
		var sources []projection
		replaced := false
		for j, source := range v.sources() {
			snapshots := p.snapshotSources(p.immutableSources[sourceID{v.Name, j}])
			replaced = replaced || snapshots != nil
			if snapshots == nil {
				snapshots = []projection{source}
			}
			sources = appendSources(sources, snapshots)
		}
		if replaced {
			files := *v.projected()
			files.Sources = sources
			*v = volume{Name: v.Name, Projected: &files}
		}
	}
}

// snapshotSources returns a source for each file, or nil unless every one of them has a snapshot.
func (p *Plan) snapshotSources(source immutableSource) []projection {
	var sources []projection
	for _, file := range source.items {
		f := p.snapshotOf(Base{source.object, file.Key})
		if f == nil {
			return nil
		}
		sources = append(sources, revisionSource(f, file))
	}
	return sources
}

// appendSources adds sources, each of which takes its paths from the earlier ones.
func appendSources(sources, more []projection) []projection {
	for _, source := range more {
		_, from := source.keys()
		if from != nil {
			sources = withoutItem(sources, func(earlier item) bool {
				return slices.ContainsFunc(from.Items, func(i item) bool { return i.Path == earlier.Path })
			})
		}
		sources = append(sources, source)
	}
	return sources
}
