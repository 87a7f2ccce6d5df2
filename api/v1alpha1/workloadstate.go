package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// WorkloadState is what Inlay remembers about one Deployment, StatefulSet or DaemonSet, which owns it.
// Its name is the workload's UID. Only Inlay writes it.
//
// +kubebuilder:object:root=true
// +kubebuilder:printcolumn:name="Workload",type=string,JSONPath=`.metadata.ownerReferences[0].name`
// +kubebuilder:printcolumn:name="Method",type=string,JSONPath=`.spec.update.method`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.spec.update.phase`
// +kubebuilder:printcolumn:name="Started",type=date,JSONPath=`.spec.update.started`
type WorkloadState struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec holds the versions of the workload's templates, and its latest update.
	Spec WorkloadStateSpec `json:"spec"`
}

// WorkloadStateList is a list of WorkloadStates.
//
// +kubebuilder:object:root=true
type WorkloadStateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []WorkloadState `json:"items"`
}

// Versions holds the hash of a version for each config, by the config's name. A config that is absent does not apply.
type Versions map[string]string

// WorkloadStateSpec holds the versions of a workload's templates, and its latest update.
type WorkloadStateSpec struct {
	// Templates holds the versions that the pods of each template get. A template's key is its ReplicaSet's UID,
	// or the workload's UID and the hash of its revision.
	// +optional
	Templates map[string]Versions `json:"templates,omitempty"`

	// Current is the template that the workload last had.
	// +optional
	Current string `json:"current,omitempty"`

	// Undone is a digest of the newest versions when someone took the workload back to an earlier template.
	// Inlay leaves the workload there until those change.
	// +optional
	Undone string `json:"undone,omitempty"`

	// Update is the latest that Inlay started.
	// +optional
	Update *Update `json:"update,omitempty"`
}

// Update is the delivery of one change to one workload.
type Update struct {
	// Method is how the pods get the change.
	Method UpdateMethod `json:"method"`

	// Phase is how far it has come.
	Phase UpdatePhase `json:"phase"`

	// Started is when it began.
	Started metav1.MicroTime `json:"started"`

	// Rollback says that it undoes a failed version.
	// +optional
	Rollback bool `json:"rollback,omitempty"`

	// Configs are those that the change came from.
	// +optional
	// +listType=atomic
	Configs []string `json:"configs,omitempty"`

	// Tried are the versions of those configs that it tries. One that takes a config away is not among To's.
	// +optional
	Tried Versions `json:"tried,omitempty"`

	// Wanted are digests of what the changed pods are to get.
	// +optional
	// +listType=atomic
	Wanted []string `json:"wanted,omitempty"`

	// From is the workload before the update, which a rollback returns to.
	From UpdateEnd `json:"from"`

	// To is the workload after the update.
	To UpdateEnd `json:"to"`

	// Generation is the workload's once its template has been patched, and 0 before that.
	// +optional
	Generation int64 `json:"generation,omitempty"`

	// Unhealthy counts the pods that were not ready before: by node for a DaemonSet, by name for a StatefulSet,
	// and all together for a Deployment. Their replacements may fail without failing the update.
	// +optional
	Unhealthy map[string]int32 `json:"unhealthy,omitempty"`

	// Evict holds the pods that Inlay must evict or delete itself, by UID, each with its key in Unhealthy.
	// +optional
	Evict map[string]string `json:"evict,omitempty"`

	// Exchanges counts the requests that a reload has made of pods, and their answers.
	// +optional
	Exchanges int32 `json:"exchanges,omitempty"`

	// Since is when that count last changed.
	// +optional
	Since metav1.MicroTime `json:"since,omitzero"`

	// Proven says that one pod has reloaded and stayed healthy, so that the others may.
	// +optional
	Proven bool `json:"proven,omitempty"`

	// Conclusive says that some pod to be changed was healthy before, so that success vouches for the change.
	// +optional
	Conclusive bool `json:"conclusive,omitempty"`

	// Failure names the pod that failed, and the cause.
	// +optional
	Failure string `json:"failure,omitempty"`
}

// UpdateEnd is a workload before or after an update.
type UpdateEnd struct {
	// Template is its template, once that is known.
	// +optional
	Template string `json:"template,omitempty"`

	// Token is the value of the template's inlay.dev/restarted-for annotation.
	// +optional
	Token string `json:"token,omitempty"`

	// Versions are those that its pods get.
	// +optional
	Versions Versions `json:"versions,omitempty"`
}

// UpdateMethod is how pods get a change.
type UpdateMethod string

// The methods.
const (
	// UpdateRestart changes the template, and the workload's own strategy replaces every pod.
	UpdateRestart UpdateMethod = "Restart"
	// UpdateEvict leaves the template alone, and evicts the pods that would change.
	UpdateEvict UpdateMethod = "Evict"
	// UpdateReload leaves the template alone, and has the pods' sidecars change their files in place.
	UpdateReload UpdateMethod = "Reload"
)

// UpdatePhase is how far an update has come.
type UpdatePhase string

// The phases.
const (
	// UpdateProgressing lasts until every changed pod is ready.
	UpdateProgressing UpdatePhase = "Progressing"
	// UpdateVerifying lasts until they have stayed ready for rollout.healthyFor.
	UpdateVerifying UpdatePhase = "Verifying"
	// UpdateSucceeded is the end of an update that did no harm.
	UpdateSucceeded UpdatePhase = "Succeeded"
	// UpdateFailed means that a changed pod failed where the pod before it was healthy.
	UpdateFailed UpdatePhase = "Failed"
	// UpdateReverted means that someone took Inlay's annotation off the template again.
	UpdateReverted UpdatePhase = "Reverted"
	// UpdateSuperseded means that someone changed the template in another way, so the pods' health decides nothing.
	UpdateSuperseded UpdatePhase = "Superseded"
)
