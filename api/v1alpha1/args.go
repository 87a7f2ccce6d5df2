package v1alpha1

import "k8s.io/apimachinery/pkg/runtime"

// Args changes the flags in a container's command and args. It removes, then sets, then appends.
type Args struct {
	// Containers names the containers, init containers included, whose command line changes.
	// It is needed if the pod has several regular containers.
	// +optional
	// +listType=set
	Containers []string `json:"containers,omitempty"`

	// Set gives flags their values, whether they are written as --flag=value or as --flag value.
	// A flag that is not there is added.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	Set map[string]runtime.RawExtension `json:"set,omitempty"`

	// Append adds arguments at the end, unless they are there already.
	// +optional
	// +listType=atomic
	Append []string `json:"append,omitempty"`

	// Remove takes arguments out: --flag with any value, or --flag=value with that value only.
	// +optional
	// +listType=atomic
	Remove []string `json:"remove,omitempty"`
}
