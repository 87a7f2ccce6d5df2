package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// ClusterPodConfig is a PodConfig for many namespaces, with one rollout and one status across them.
// The Secrets and ConfigMaps that its files name are read in Inlay's own namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=inlay
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Current",type=integer,JSONPath=`.status.pods.current`
// +kubebuilder:printcolumn:name="Stale",type=integer,JSONPath=`.status.pods.stale`
// +kubebuilder:printcolumn:name="Missed",type=integer,JSONPath=`.status.pods.missed`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ClusterPodConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says which pods get what.
	Spec ClusterPodConfigSpec `json:"spec"`

	// Status says how many of those pods have it.
	// +optional
	Status PodConfigStatus `json:"status,omitzero"`
}

// ClusterPodConfigList is a list of ClusterPodConfigs.
//
// +kubebuilder:object:root=true
type ClusterPodConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterPodConfig `json:"items"`
}

// ClusterPodConfigSpec is a PodConfig's spec, and the namespaces that get it.
type ClusterPodConfigSpec struct {
	// NamespaceSelector chooses namespaces by label. An empty selector chooses every namespace that Inlay works in.
	// +required
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector"`

	PodConfigSpec `json:",inline"`
}

// AnyPodConfig is a PodConfig or a ClusterPodConfig.
//
// +kubebuilder:object:generate=false
type AnyPodConfig interface {
	metav1.Object
	runtime.Object
	// CommonSpec returns the part of the spec that both kinds have.
	CommonSpec() *PodConfigSpec
	CommonStatus() *PodConfigStatus
}

// CommonSpec implements AnyPodConfig.
func (c *PodConfig) CommonSpec() *PodConfigSpec { return &c.Spec }

// CommonStatus implements AnyPodConfig.
func (c *PodConfig) CommonStatus() *PodConfigStatus { return &c.Status }

// CommonSpec implements AnyPodConfig.
func (c *ClusterPodConfig) CommonSpec() *PodConfigSpec { return &c.Spec.PodConfigSpec }

// CommonStatus implements AnyPodConfig.
func (c *ClusterPodConfig) CommonStatus() *PodConfigStatus { return &c.Status }
