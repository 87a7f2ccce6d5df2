package v1alpha1

// Labels and annotations that users set.
const (
	// RequireLabel on a pod names a config of any kind that the pod must get.
	// The pod is refused until that config exists, and while Inlay is down.
	RequireLabel = "inlay.dev/require"

	// IgnoreLabel set to "true" on a pod keeps it from being sent to Inlay.
	IgnoreLabel = "inlay.dev/ignore"

	// AllowStaticDependenciesAnnotation on a Promise gives the reason why the guard should admit it.
	AllowStaticDependenciesAnnotation = "inlay.dev/allow-static-dependencies"
)

// Labels and annotations that Inlay sets.
const (
	// EnforcedLabel is "true" on a namespace while a config applies to it. The webhook fails closed there.
	EnforcedLabel = "inlay.dev/enforced"

	// SelectedByAnnotation on a namespace names the ClusterPodConfigs that it gets, or is still losing.
	SelectedByAnnotation = "inlay.dev/selected-by"

	// RolloutsAnnotation on a namespace is where format version 1 kept its memory of restarts.
	// The controller moves it into WorkloadStates.
	RolloutsAnnotation = "inlay.dev/rollouts"

	// RevisionLabel is on the Secrets that hold rendered files. Its value is the Secret's own name,
	// so a copy under another name is not taken for one.
	RevisionLabel = "inlay.dev/revision"

	// UnusedAnnotation on a revision is the time since which no pod has been seen to use it.
	UnusedAnnotation = "inlay.dev/unused-since"

	// RevisionsAnnotation on a pod records what it was given.
	RevisionsAnnotation = "inlay.dev/revisions"

	// VersionLabel is "true" on the ControllerRevisions that hold versions of configs.
	VersionLabel = "inlay.dev/version"

	// OutcomeAnnotation on a version holds a VersionOutcome, as JSON, once its rollout has ended.
	OutcomeAnnotation = "inlay.dev/outcome"

	// LogLabel is "true" on the Secrets that hold the end of a failed container's log.
	LogLabel = "inlay.dev/failure-log"

	// LiveLabel is on the Secrets through which files change in running pods. Its value is a digest of what one holds.
	LiveLabel = "inlay.dev/live"

	// RefreshAnnotation on a pod is changed to make its kubelet refresh its volumes at once.
	RefreshAnnotation = "inlay.dev/refresh"

	// CheckLabel is "true" on the one-off pods that run a file's check.
	CheckLabel = "inlay.dev/check"

	// RestartAnnotation on a pod template is changed to start a rollout.
	RestartAnnotation = "inlay.dev/restarted-for"
)
