package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ConfigSchema describes the options of one program. `inlay schema import` makes one.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=inlay
// +kubebuilder:printcolumn:name="Options",type=integer,JSONPath=`.spec.options`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ConfigSchema struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec holds the options.
	Spec ConfigSchemaSpec `json:"spec"`
}

// ConfigSchemaList is a list of ConfigSchemas.
//
// +kubebuilder:object:root=true
type ConfigSchemaList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ConfigSchema `json:"items"`
}

// ConfigSchemaSpec holds a service's options.
type ConfigSchemaSpec struct {
	// Options is the number of options, for display.
	// +optional
	Options int32 `json:"options,omitempty"`

	// Data holds the options from oslo-config-generator's output, or a JSON Schema, as versioned JSON
	// compressed with gzip. `inlay explain` reads it.
	Data []byte `json:"data"`
}
