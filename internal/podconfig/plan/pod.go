package plan

import (
	"path"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// Pod is the part of a pod, or of a pod template, that planning reads. Only patches go back to the
// API server, so a field that is not here cannot be lost. Types that do get copied, into a patch or
// the record, keep the members that they do not know in Other.
type Pod struct {
	Metadata Metadata `json:"metadata"`
	Spec     struct {
		InitContainers   []container    `json:"initContainers"`
		Containers       []container    `json:"containers"`
		Volumes          []volume       `json:"volumes"`
		ImagePullSecrets []localName    `json:"imagePullSecrets"`
		NodeName         string         `json:"nodeName"`
		NodeSelector     jsontext.Value `json:"nodeSelector"`
		Affinity         *struct {
			Node jsontext.Value `json:"nodeAffinity"`
			Anti skipped        `json:"podAntiAffinity"`
		} `json:"affinity"`
		SecurityContext jsontext.Value `json:"securityContext"`
		ShareProcesses  bool           `json:"shareProcessNamespace"`
		Tolerations     skipped        `json:"tolerations"`
	} `json:"spec"`
}

// Metadata is the part of a pod's metadata that planning reads.
type Metadata struct {
	Labels      map[string]string `json:"labels"`
	Annotations *struct {
		Record string  `json:"inlay.dev/revisions"`
		Mirror *string `json:"kubernetes.io/config.mirror"`
	} `json:"annotations"`
	ManagedFields skipped `json:"managedFields"`
}

// Annotation returns the text of the pod's record, or "".
func (m *Metadata) Annotation() string {
	if m.Annotations == nil {
		return ""
	}
	return m.Annotations.Record
}

// Exempt says that the pod asks to be left alone, or only stands for a static one, which the kubelet runs from a file.
func (m *Metadata) Exempt() bool {
	return m.Labels[v1alpha1.IgnoreLabel] == "true" || m.Annotations != nil && m.Annotations.Mirror != nil
}

type localName struct {
	Name string `json:"name"`
}

// container leaves as text the fields that few plans read.
type container struct {
	Name            string         `json:"name"`
	Mounts          []mount        `json:"volumeMounts"`
	Env             jsontext.Value `json:"env,omitzero"`
	SecurityContext jsontext.Value `json:"securityContext,omitzero"`

	Command   skipped `json:"command,omitzero"`
	Liveness  skipped `json:"livenessProbe,omitzero"`
	Readiness skipped `json:"readinessProbe,omitzero"`
	Startup   skipped `json:"startupProbe,omitzero"`
}

// skipped stands for a large field that no plan reads. The decoder passes over a field that it has
// not been told of token by token, which takes twice as long as reading it as one value.
type skipped struct{}

func (*skipped) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	_, err := dec.ReadValue()
	return err
}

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
	// Nearly all are clean, which is much quicker to see than to make sure of.
	if p := strings.TrimSuffix(m.MountPath, "/"); path.IsAbs(p) && !strings.Contains(m.MountPath, "//") && !strings.Contains(p, "/.") {
		return p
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
