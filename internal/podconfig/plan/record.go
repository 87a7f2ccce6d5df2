package plan

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
)

const recordVersion = 1

// Record is what a pod was given. It is stored as JSON in the pod's inlay.dev/revisions annotation.
//
// Whoever creates a pod can write any record, so one only ever affects the pod that carries it.
type Record struct {
	Version int `json:"v"`
	// Configs are those that selected the pod.
	Configs []RecordedConfig `json:"configs"`
	Files   []RecordedFile   `json:"files,omitempty"`
	// InjectionHash is the plan's.
	InjectionHash string `json:"shape,omitzero"`
	// Edits tell the added entries of the pod's lists from its own.
	Edits []edit `json:"edits,omitempty"`

	// Request names the latest request to the reload sidecar.
	Request string `json:"request,omitzero"`
	// NextConfigs take the place of Configs if the request succeeds. There are none once it is answered.
	NextConfigs []RecordedConfig `json:"nextConfigs,omitempty"`
	// Refusal says why the request failed, or is empty.
	Refusal string `json:"refusal,omitzero"`
}

// RecordedConfig is a config as it was when the pod was created.
type RecordedConfig struct {
	Key podconfig.Key `json:"name"`
	// Digest is its part in the plan.
	Digest string `json:"digest,omitzero"`
	// Version is the hash of its spec. Format version 1 has none.
	Version string `json:"version,omitzero"`
}

// RecordedFile says which revision some containers got at a path.
type RecordedFile struct {
	Path       string   `json:"path"`
	Revision   string   `json:"secret"`
	Containers []string `json:"containers"`
	// Based says that the file was laid on a base.
	Based bool `json:"based,omitzero"`
	// AtStart is true if the file is rendered when the pod starts.
	AtStart bool `json:"atStart,omitzero"`
	// FromScratch is true if a config asked for no base, with an override or an empty one.
	FromScratch bool `json:"fromScratch,omitzero"`
	// Sources tell which of its inputs has changed since.
	Sources Sources `json:"sources,omitzero"`

	// Live names the mutable Secret through which the file can change in place, if it can.
	Live string `json:"live,omitzero"`
	// Started is the revision that the pod's spec mounts, once Revision has been another.
	Started string `json:"started,omitzero"`
	// Next is a revision that the sidecar is asked to put in place, and NextSources are its sources.
	Next        string  `json:"next,omitzero"`
	NextSources Sources `json:"nextSources,omitzero"`
}

// Sources are digests of what went into a file from outside the configs.
type Sources struct {
	Base string `json:"base,omitzero"`
	// Values has an entry for each config that takes values from Secrets or ConfigMaps.
	Values []RecordedConfig `json:"values,omitempty"`
}

// list is one of the pod's lists that plans add to. Its value is the field's name.
type list string

const (
	volumes        list = "volumes"
	initContainers list = "initContainers"
	volumeMounts   list = "volumeMounts"
	env            list = "env"
	command        list = "command"
	args           list = "args"
)

// edit is one entry that was put into a list.
type edit struct {
	List      list   `json:"list"`
	Container string `json:"in,omitzero"`
	// Key is the entry's name, or a mount's path.
	Key string `json:"key"`
	// Digest tells whether a volume or container is still the one wanted. Comparing would not,
	// because the API server fills in defaults and other webhooks rewrite images.
	Digest string `json:"digest,omitzero"`
	// Was is the entry that it replaced.
	Was jsontext.Value `json:"was,omitzero"`
	// Replaced is true if it replaced a variable's literal value, which is never recorded.
	Replaced bool `json:"replaced,omitzero"`
}

// ParseRecord reads a pod's annotation. It returns nil for one that is empty or not a record.
func ParseRecord(annotation string) *Record {
	if annotation == "" {
		return nil
	}
	var r Record
	err := json.Unmarshal([]byte(annotation), &r)
	if err != nil || r.Version != recordVersion {
		return nil
	}
	return &r
}

// Config returns the digest of the config as the pod got it, and whether it did.
func (r *Record) Config(key podconfig.Key) (string, bool) {
	if r != nil {
		for _, c := range r.Configs {
			if c.Key == key {
				return c.Digest, true
			}
		}
	}
	return "", false
}

// file returns the file that a container got at a path, or nil. An empty name stands for any container.
func (r *Record) file(path, container string) *RecordedFile {
	if r == nil {
		return nil
	}
	for i, f := range r.Files {
		if f.Path == path && (container == "" || slices.Contains(f.Containers, container)) {
			return &r.Files[i]
		}
	}
	return nil
}

// Versions returns the versions of the PodConfigs that the pod got. One that the record lacks is empty.
func (r *Record) Versions() v1alpha1.Versions {
	versions := v1alpha1.Versions{}
	if r == nil {
		return versions
	}
	for _, c := range r.Configs {
		if c.Key.HasVersions() {
			versions[c.Key.ID()] = c.Version
		}
	}
	return versions
}

func (r *Record) find(in list, container, key string) *edit {
	if r != nil {
		for i := range r.Edits {
			e := &r.Edits[i]
			if e.Key == key && e.List == in && e.Container == container {
				return e
			}
		}
	}
	return nil
}

// added returns the edit that added a volume or init container. It never takes the pod's own for one of ours.
func (r *Record) added(in list, name string) *edit {
	if r == nil || !strings.HasPrefix(name, Prefix) {
		return nil
	}
	return r.find(in, "", name)
}

func (r *Record) addedMount(container string, m *mount) *edit {
	if r == nil {
		return nil
	}
	e := r.find(volumeMounts, container, m.path())
	// A record that was copied to a pod without the injection names mounts that are still the pod's own.
	if e != nil && e.Digest != digest(encode(m)) && r.added(volumes, m.Name) == nil {
		return nil
	}
	return e
}

// addedOrCopiedMount is addedMount, but also knows a mount that another webhook has copied to a container of its own.
func (r *Record) addedOrCopiedMount(container string, m *mount) *edit {
	e := r.addedMount(container, m)
	if e != nil || r.added(volumes, m.Name) == nil {
		return e
	}
	copied := digest(encode(m))
	i := slices.IndexFunc(r.Edits, func(e edit) bool { return e.List == volumeMounts && e.Digest == copied })
	if i < 0 {
		return nil
	}
	return &r.Edits[i]
}

func (p *Plan) record(edits []edit) *Record {
	r := &Record{Version: recordVersion, InjectionHash: p.InjectionHash(), Edits: edits}
	for _, c := range p.Configs {
		r.Configs = append(r.Configs, RecordedConfig{c.Key, p.ConfigHash(c), c.Version})
	}
	if p.SidecarConfig != nil {
		r.Configs = append(r.Configs, RecordedConfig{Key: p.SidecarConfig.Key, Digest: p.sidecarHash})
	}
	for _, f := range p.Files {
		based := f.Base.Object != nil
		r.Files = append(r.Files, RecordedFile{
			Path: f.Spec.Path, Revision: f.Revision, Containers: f.Containers, Sources: f.Sources,
			Based: based, AtStart: f.AtStart, FromScratch: !based && !f.usesContainerBase(),
			Live: f.live,
		})
	}
	return r
}
