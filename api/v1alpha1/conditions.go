package v1alpha1

// Condition types. Ready is always present; the other two only while they are true.
const (
	// ReadyCondition is true when everything that the resource selects has what it describes.
	ReadyCondition = "Ready"

	// ReconcilingCondition is true while work towards Ready is under way.
	ReconcilingCondition = "Reconciling"

	// StalledCondition is true when Ready cannot be reached until someone acts.
	StalledCondition = "Stalled"
)

// The reasons of a PodConfig's conditions.
const (
	// ReasonApplied is Ready: every selected pod is current.
	ReasonApplied = "Applied"
	// ReasonNotRestarted is Ready: some pods wait for their next start, as onChange asks.
	ReasonNotRestarted = "NotRestarted"
	// ReasonPreview is Ready: the config is only reported on.
	ReasonPreview = "Preview"

	// ReasonRollingOut is Reconciling: a change is on its way, or pods are starting.
	ReasonRollingOut = "RollingOut"

	// ReasonRefused is Stalled: new pods are refused.
	ReasonRefused = "Refused"
	// ReasonMissingInput is Stalled: a Secret, ConfigMap or schema does not exist.
	ReasonMissingInput = "MissingInput"
	// ReasonCheckFailed is Stalled: a file's check failed, and no workload was touched.
	ReasonCheckFailed = "CheckFailed"
	// ReasonRolledBack is Stalled: the change did harm, and was undone.
	ReasonRolledBack = "RolledBack"
	// ReasonHalted is Stalled: the change did harm, and goes no further.
	ReasonHalted = "Halted"
	// ReasonPaused is Stalled: pods are behind while rollout.paused is set.
	ReasonPaused = "Paused"
	// ReasonPodsBehind is Stalled: pods are behind, and Inlay cannot or may not replace them.
	ReasonPodsBehind = "PodsBehind"
	// ReasonPodsUnhealthy is Stalled: pods that have the config crash or do not become ready.
	ReasonPodsUnhealthy = "PodsUnhealthy"
)

// ReasonNoScheduler is why a ZuulTenantConfig is not Ready while none of its schedulers is.
// Its other reasons are the outcomes of runs.
const ReasonNoScheduler = "NoScheduler"
