package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// PodConfig gives the pods that it selects generated config files, mounts and environment variables.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=inlay
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Current",type=integer,JSONPath=`.status.pods.current`
// +kubebuilder:printcolumn:name="Stale",type=integer,JSONPath=`.status.pods.stale`
// +kubebuilder:printcolumn:name="Missed",type=integer,JSONPath=`.status.pods.missed`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type PodConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says which pods get what.
	Spec PodConfigSpec `json:"spec"`

	// Status says how many of those pods have it.
	// +optional
	Status PodConfigStatus `json:"status,omitzero"`
}

// PodConfigList is a list of PodConfigs.
//
// +kubebuilder:object:root=true
type PodConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []PodConfig `json:"items"`
}

// PodConfigSpec says which pods get what.
type PodConfigSpec struct {
	// Selector chooses pods in this namespace by label. An empty selector chooses every pod.
	// Without one, only pods labelled inlay.dev/require with this config's name are chosen.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// NodeSelector narrows the choice to pods whose node has all these labels.
	// The node must be known when the pod is created, as it is for a DaemonSet.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// Priority orders the configs that select one pod. A higher one wins;
	// two of equal priority that disagree are refused.
	// +optional
	Priority int32 `json:"priority,omitempty"`

	// Files says where each file goes. Its keys are the file names used under conf.
	// +optional
	Files map[string]File `json:"files,omitempty"`

	// Conf says what is in each file, as conf.<file>.<section>.<option>.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	Conf map[string]runtime.RawExtension `json:"conf,omitempty"`

	// Mounts are extra volumes to mount.
	// +optional
	// +listType=map
	// +listMapKey=name
	Mounts []Mount `json:"mounts,omitempty"`

	// Env are environment variables to set.
	// +optional
	// +listType=atomic
	Env []EnvVar `json:"env,omitempty"`

	// Args are changes to containers' command lines.
	// +optional
	// +listType=atomic
	Args []Args `json:"args,omitempty"`

	// OnChange says what happens to running pods that would now get something else.
	// Auto, the default, rolls the change out to them, by a reload where it can. Restart always restarts them.
	// None only reports them.
	// +optional
	OnChange OnChange `json:"onChange,omitempty"`

	// Rollout says how a change is tried and spread, and what happens if it does harm.
	// +optional
	Rollout Rollout `json:"rollout,omitzero"`

	// Preview reports what this config would change, and changes nothing.
	// +optional
	Preview bool `json:"preview,omitempty"`
}

// OnChange is what happens to running pods after a change.
//
// +kubebuilder:validation:Enum=Auto;Restart;None
type OnChange string

// The choices for OnChange.
const (
	OnChangeAuto    OnChange = "Auto"
	OnChangeRestart OnChange = "Restart"
	OnChangeNone    OnChange = "None"
)

// Mount is a volume and the place to mount it.
type Mount struct {
	// Name tells this mount from the others of its config.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// MountPath is the absolute path in the container. A mount already there is replaced.
	MountPath string `json:"mountPath"`

	// SubPath mounts only this path of the volume.
	// +optional
	SubPath string `json:"subPath,omitempty"`

	// ReadOnly defaults to true.
	// +optional
	ReadOnly *bool `json:"readOnly,omitempty"`

	// Containers names the containers, init containers included, that get the mount.
	// The default is every regular container.
	// +optional
	// +listType=set
	Containers []string `json:"containers,omitempty"`

	// Volume is any Kubernetes volume source. A hostPath needs the chart's allowHostPath setting.
	Volume corev1.VolumeSource `json:"volume"`
}

// EnvVar is a Kubernetes environment variable and the containers that get it.
type EnvVar struct {
	corev1.EnvVar `json:",inline"`

	// Containers names the containers, init containers included, that get the variable.
	// The default is every regular container.
	// +optional
	// +listType=set
	Containers []string `json:"containers,omitempty"`
}

// PodConfigStatus says how many of the selected pods have what the config describes.
type PodConfigStatus struct {
	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, and Reconciling or Stalled while they are true.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Pods counts the running pods that the config selects or once selected.
	// +optional
	Pods *PodCounts `json:"pods,omitempty"`

	// Version is the number of the version that new workloads get. It is 0 if every version has failed.
	// +optional
	Version int64 `json:"version,omitempty"`

	// Workloads counts the workloads that the config selects or once selected.
	// +optional
	Workloads *WorkloadCounts `json:"workloads,omitempty"`

	// Warnings are findings that do not stop pods from starting.
	// +optional
	// +listType=atomic
	Warnings []string `json:"warnings,omitempty"`

	// Preview lists what would change if spec.preview were turned off.
	// +optional
	// +listType=atomic
	Preview []string `json:"preview,omitempty"`
}

// WorkloadCounts is the progress of a rollout.
type WorkloadCounts struct {
	// Total is the number of workloads.
	Total int32 `json:"total"`

	// Updated workloads have what they should, and are not being rolled.
	Updated int32 `json:"updated"`
}

// PodCounts sorts pods by whether they have what they would get if created now.
type PodCounts struct {
	// Current pods have it.
	Current int32 `json:"current"`

	// Stale pods got this config, but would now get something else.
	Stale int32 `json:"stale"`

	// Missed pods were created without this config.
	Missed int32 `json:"missed"`
}
