package plan

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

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
		SecurityContext jsontext.Value       `json:"securityContext"`
		Resources       jsontext.Value       `json:"resources"`
		OS              localName            `json:"os"`
		ShareProcesses  bool                 `json:"shareProcessNamespace"`
		HostPID         bool                 `json:"hostPID"`
		RestartPolicy   corev1.RestartPolicy `json:"restartPolicy"`
		Tolerations     skipped              `json:"tolerations"`
	} `json:"spec"`
}

// Metadata is the part of a pod's metadata that planning reads.
type Metadata struct {
	Labels      map[string]string `json:"labels"`
	Annotations *struct {
		Record string  `json:"inlay.dev/revisions"`
		Token  string  `json:"inlay.dev/restarted-for"`
		Mirror *string `json:"kubernetes.io/config.mirror"`
	} `json:"annotations"`
	Owners        []Owner `json:"ownerReferences"`
	ManagedFields skipped `json:"managedFields"`
}

// Owner is an owner reference.
type Owner struct {
	APIVersion string    `json:"apiVersion"`
	Kind       string    `json:"kind"`
	Name       string    `json:"name"`
	UID        types.UID `json:"uid"`
	Controller bool      `json:"controller"`
}

// Is reports whether the owner is of a kind.
func (o Owner) Is(kind schema.GroupVersionKind) bool {
	return o.Kind == kind.Kind && o.APIVersion == kind.Group+"/"+kind.Version
}

// Annotation returns the text of the pod's record, or "".
func (m *Metadata) Annotation() string {
	if m.Annotations == nil {
		return ""
	}
	return m.Annotations.Record
}

// RestartToken returns the value of the annotation that starts a rollout, or "".
func (m *Metadata) RestartToken() string {
	if m.Annotations == nil {
		return ""
	}
	return m.Annotations.Token
}

// Controller returns the pod's controlling owner, which is zero for a bare pod.
func (m *Metadata) Controller() Owner {
	for _, owner := range m.Owners {
		if owner.Controller {
			return owner
		}
	}
	return Owner{}
}

// MainContainer returns the first of some containers, and its image. Init containers come last.
func (p *Pod) MainContainer(names []string) (name, image string) {
	for _, c := range slices.Concat(p.Spec.Containers, p.Spec.InitContainers) {
		if slices.Contains(names, c.Name) {
			return c.Name, c.Image
		}
	}
	return "", ""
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
	Name            string            `json:"name"`
	Image           string            `json:"image,omitzero"`
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy,omitzero"`
	Command         jsontext.Value    `json:"command,omitzero"`
	Args            jsontext.Value    `json:"args,omitzero"`
	Resources       jsontext.Value    `json:"resources,omitzero"`
	EnvFrom         jsontext.Value    `json:"envFrom,omitzero"`
	Mounts          []mount           `json:"volumeMounts"`
	Env             jsontext.Value    `json:"env,omitzero"`
	SecurityContext jsontext.Value    `json:"securityContext,omitzero"`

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
