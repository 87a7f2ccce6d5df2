package plan

import (
	"path"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

type mount struct {
	Name        string         `json:"name"`
	MountPath   string         `json:"mountPath"`
	SubPath     string         `json:"subPath,omitzero"`
	SubPathExpr string         `json:"subPathExpr,omitzero"`
	ReadOnly    bool           `json:"readOnly,omitzero"`
	Other       jsontext.Value `json:",embed"`
}

// path is the mount's path as the runtime reads it.
func (m *mount) path() string {
	// Nearly all paths are clean already, and this test is much faster than path.Clean.
	trimmed := strings.TrimSuffix(m.MountPath, "/")
	if path.IsAbs(trimmed) && !strings.Contains(m.MountPath, "//") && !strings.Contains(trimmed, "/.") {
		return trimmed
	}
	return path.Clean("/" + m.MountPath)
}

type volume struct {
	Name        string     `json:"name,omitzero"`
	Secret      *keys      `json:"secret,omitzero"`
	ConfigMap   *keys      `json:"configMap,omitzero"`
	Projected   *projected `json:"projected,omitzero"`
	DownwardAPI *struct {
		Items       jsontext.Value `json:"items,omitzero"`
		DefaultMode *int32         `json:"defaultMode,omitzero"`
	} `json:"downwardAPI,omitzero"`
	Other jsontext.Value `json:",embed"`
}

// keys is a Secret or ConfigMap, as a volume or as a projected volume's source.
type keys struct {
	Name        string         `json:"name,omitzero"`
	SecretName  string         `json:"secretName,omitzero"`
	Items       []item         `json:"items,omitempty"`
	DefaultMode *int32         `json:"defaultMode,omitzero"`
	Optional    *bool          `json:"optional,omitzero"`
	Other       jsontext.Value `json:",embed"`
}

type item struct {
	Key   string         `json:"key"`
	Path  string         `json:"path"`
	Mode  *int32         `json:"mode,omitzero"`
	Other jsontext.Value `json:",embed"`
}

type projected struct {
	Sources     []projection   `json:"sources"`
	DefaultMode *int32         `json:"defaultMode,omitzero"`
	Other       jsontext.Value `json:",embed"`
}

type projection struct {
	Secret      *keys          `json:"secret,omitzero"`
	ConfigMap   *keys          `json:"configMap,omitzero"`
	DownwardAPI *fieldItems    `json:"downwardAPI,omitzero"`
	Other       jsontext.Value `json:",embed"`
}

type fieldItems struct {
	Items jsontext.Value `json:"items,omitzero"`
}

// projected returns the volume as the projected one that holds the same files, or nil if the
// kubelet does not write this kind of volume. The result is not to be changed.
func (v *volume) projected() *projected {
	switch {
	case v == nil:
		return nil
	case v.Secret != nil:
		source := &keys{Name: v.Secret.SecretName, Items: v.Secret.Items, Optional: v.Secret.Optional}
		return &projected{[]projection{{Secret: source}}, v.Secret.DefaultMode, v.Secret.Other}
	case v.ConfigMap != nil:
		source := &keys{Name: v.ConfigMap.Name, Items: v.ConfigMap.Items, Optional: v.ConfigMap.Optional}
		return &projected{[]projection{{ConfigMap: source}}, v.ConfigMap.DefaultMode, v.ConfigMap.Other}
	case v.DownwardAPI != nil:
		return &projected{[]projection{{DownwardAPI: &fieldItems{v.DownwardAPI.Items}}}, v.DownwardAPI.DefaultMode, nil}
	}
	return v.Projected
}

// sources returns the sources of a volume that the kubelet writes, or nil.
func (v *volume) sources() []projection {
	files := v.projected()
	if files == nil {
		return nil
	}
	return files.Sources
}

// keys returns the source's Secret or ConfigMap, or nil if it is neither.
func (source projection) keys() (render.RefKind, *keys) {
	if source.Secret != nil {
		return render.Secret, source.Secret
	}
	return render.ConfigMap, source.ConfigMap
}
