package v1alpha1

// Reload says how a running program is told that its file has changed. At most one field is set.
// With none, the program or its chart's sidecar watches the file.
type Reload struct {
	// HTTPPost posts to the program. Any answer but a success puts the earlier file back.
	// +optional
	HTTPPost *HTTPPost `json:"httpPost,omitempty"`

	// Signal is sent to the main process of each container that has the file.
	// It makes the pod's containers share their process namespace.
	// +optional
	Signal Signal `json:"signal,omitempty"`
}

// HTTPPost is a plain HTTP request with no body to 127.0.0.1 in the pod.
type HTTPPost struct {
	// Port is the program's port.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port"`

	// Path is the URL's path, such as /-/reload.
	// +kubebuilder:validation:Pattern=`^/[!-~]*$`
	Path string `json:"path"`
}

// Signal is a signal's name, without SIG.
//
// +kubebuilder:validation:Enum=HUP;USR1;USR2
type Signal string
