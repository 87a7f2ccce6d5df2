package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// ZuulTenantConfig says where Zuul's tenant file comes from and which schedulers load it.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=inlay
type ZuulTenantConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec names the repository and the schedulers.
	Spec ZuulTenantConfigSpec `json:"spec"`

	// Status describes the last run.
	// +optional
	Status ZuulTenantConfigStatus `json:"status,omitzero"`
}

// ZuulTenantConfigList is a list of ZuulTenantConfigs.
//
// +kubebuilder:object:root=true
type ZuulTenantConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ZuulTenantConfig `json:"items"`
}

// ZuulTenantConfigSpec names the repository and the schedulers.
type ZuulTenantConfigSpec struct {
	// Selector chooses the scheduler pods in this namespace.
	Selector metav1.LabelSelector `json:"selector"`

	// Container is the scheduler's container.
	// +optional
	Container string `json:"container,omitempty"`

	// Path is where the scheduler reads its tenant file.
	// +optional
	Path string `json:"path,omitempty"`

	// Socket is the scheduler's command socket.
	// +optional
	Socket string `json:"socket,omitempty"`

	// Git is the config repository.
	Git GitSource `json:"git"`

	// GatewayURL is the public address of this Software Factory deployment.
	// +optional
	GatewayURL string `json:"gatewayURL,omitempty"`

	// DefaultTenant takes the projects that name no tenant.
	// +optional
	DefaultTenant string `json:"defaultTenant,omitempty"`

	// Reconfigure is the kind of reconfiguration that a change triggers.
	// +optional
	// +kubebuilder:validation:Enum=Smart;Full
	Reconfigure string `json:"reconfigure,omitempty"`

	// WebURL is zuul-web's address, used to learn the connections and to confirm results.
	// +optional
	WebURL string `json:"webURL,omitempty"`

	// ExtraTenants are fixed items of the tenant file, put before the generated ones.
	// +optional
	// +listType=atomic
	ExtraTenants []runtime.RawExtension `json:"extraTenants,omitempty"`

	// AllowKeys are keys that the check accepts although it does not know them.
	// +optional
	// +listType=set
	AllowKeys []string `json:"allowKeys,omitempty"`
}

// GitSource is a git repository.
type GitSource struct {
	// URL is the repository's HTTPS or SSH address.
	URL string `json:"url"`

	// Ref is a branch, tag or commit. The default is the remote's default branch.
	// +optional
	Ref string `json:"ref,omitempty"`

	// SecretRef names a Secret in this namespace that holds the credentials.
	// +optional
	SecretRef *corev1.LocalObjectReference `json:"secretRef,omitempty"`
}

// ZuulTenantConfigStatus describes the last run.
type ZuulTenantConfigStatus struct {
	// ObservedGeneration is the generation of the spec that the last run used.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, and Reconciling or Stalled while they are true.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
