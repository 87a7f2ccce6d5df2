package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Rollout says how a change reaches running pods: checks first, then one workload, then the rest.
type Rollout struct {
	// HealthyFor is how long a workload's changed pods must stay ready. The default is 30s.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`
	HealthyFor *metav1.Duration `json:"healthyFor,omitempty"`

	// Timeout is how long a new pod may take to become ready, and a check to end. The default is 10m.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`
	Timeout *metav1.Duration `json:"timeout,omitempty"`

	// MaxConcurrent is how many workloads roll at a time after the first: a number, or a percentage
	// of the config's workloads, rounded up. The default is 25%.
	// +optional
	MaxConcurrent *intstr.IntOrString `json:"maxConcurrent,omitempty"`

	// OnFailure says what happens to the workloads that already have a harmful version.
	// RollBack, the default, takes them back. Halt leaves them as they are.
	// +optional
	OnFailure OnFailure `json:"onFailure,omitempty"`

	// Paused keeps further workloads from being rolled.
	// +optional
	Paused bool `json:"paused,omitempty"`

	// First selects the pods whose workloads go first. By default Inlay picks the workload that risks least.
	// +optional
	First *metav1.LabelSelector `json:"first,omitempty"`

	// Attempt makes a new version of an otherwise unchanged spec, which is then tried again.
	// `inlay rollout retry` adds one to it.
	// +optional
	Attempt int32 `json:"attempt,omitempty"`
}

// OnFailure is what happens to workloads that have a version which failed.
//
// +kubebuilder:validation:Enum=RollBack;Halt
type OnFailure string

// The choices for OnFailure.
const (
	OnFailureRollBack OnFailure = "RollBack"
	OnFailureHalt     OnFailure = "Halt"
)

// VersionOutcome is how the rollout of a version ended.
type VersionOutcome struct {
	// Reason is Applied, CheckFailed, RolledBack or Halted.
	Reason string `json:"reason"`

	// Message names the pod that failed, and the cause.
	// +optional
	Message string `json:"message,omitempty"`

	// Pod is the pod that failed.
	// +optional
	Pod string `json:"pod,omitempty"`
}
