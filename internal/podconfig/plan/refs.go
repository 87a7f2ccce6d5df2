package plan

import (
	"k8s.io/utils/ptr"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// MissingRefs returns the Secrets, ConfigMaps and keys that a config's mounts and variables need and that do
// not exist. A pod would be admitted but never start, so no running pod may be restarted while one is missing.
func (c *Config) MissingRefs(in Inputs) (podconfig.Findings, error) {
	type need struct {
		field string
		// ref has no key if any will do.
		ref render.Ref
	}
	var needs []need
	for _, e := range c.env {
		ref, optional := keyRefOf(&e.value)
		if ref.Name != "" && !optional {
			needs = append(needs, need{e.field(), ref})
		}
	}
	for _, m := range c.mounts {
		for _, source := range m.volume.sources() {
			kind, from := source.keys()
			if from == nil || from.Name == "" || ptr.Deref(from.Optional, false) {
				continue
			}
			needs = append(needs, need{m.field(), render.Ref{Kind: kind, Name: from.Name}})
			for _, i := range from.Items {
				needs = append(needs, need{m.field(), render.Ref{Kind: kind, Name: from.Name, Key: i.Key}})
			}
		}
	}

	var findings podconfig.Findings
	for _, n := range needs {
		object, err := in.Keys(n.ref.Kind, n.ref.Name)
		if err != nil {
			return nil, err
		}
		missing := DescribeMissing(object, n.ref)
		if missing != "" && (object == nil || n.ref.Key != "") {
			findings.AddMissing(c.Key, n.field, missing)
		}
	}
	return findings, nil
}
