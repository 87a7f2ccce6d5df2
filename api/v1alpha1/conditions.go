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
