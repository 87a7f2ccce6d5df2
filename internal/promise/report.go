package promise

import (
	"slices"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// Report is the guard's answer on one Promise.
type Report struct {
	Kind     string    `json:"kind"`
	Name     string    `json:"name"`
	Verdict  Verdict   `json:"verdict"`
	Findings []Finding `json:"findings"`
	// Allowed is the reason that the Promise's annotation gives for admitting it.
	Allowed string `json:"allowed,omitzero"`
	// Remedy is set when a finding shows a reader.
	Remedy string `json:"remedy,omitzero"`
}

// Pending reports whether a check with more time may find more.
func (r *Report) Pending() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Pending })
}

// HasReader reports whether a finding shows code that reads the static dependencies.
func (r *Report) HasReader() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Rule.IsFileRead() || f.Rule == ReadsObject })
}

const (
	remedyForFile = "Kratix v0.67 and later do not give pipelines a Promise's static dependencies. " +
		"Move them into the pipeline, as a first container that writes them to " + evidence.StaticFile +
		": `inlay promise migrate` builds its image and rewrites the Promise."
	remedyForObject = "Move the dependencies out of spec.dependencies and into the pipeline: " +
		"have the container read " + evidence.StaticFile + " instead of the object, " +
		"then run `inlay promise migrate`, which adds a first container that writes that file."
	// Override tells how to have a rejected Promise admitted.
	Override = "To admit the Promise as it is, annotate it with " +
		v1alpha1.AllowStaticDependenciesAnnotation + ": <reason>."
)

// NewReport returns a report that has no findings, and admits.
func NewReport(kind, name string) *Report {
	return &Report{Kind: kind, Name: name, Verdict: Admit, Findings: []Finding{}}
}

// Add adds findings. They come with the verdicts of the Enforce mode, and get those of mode.
func (r *Report) Add(mode Mode, findings ...Finding) {
	for _, f := range findings {
		switch mode {
		case WarnOnly:
			f.Verdict = Warn
		case Strict:
			f.Verdict = Reject
		}
		r.Findings = append(r.Findings, f)
		if r.Verdict != Reject {
			r.Verdict = f.Verdict
		}
		switch {
		case f.Rule == ReadsObject:
			r.Remedy = remedyForObject
		case f.Rule.IsFileRead() && r.Remedy == "":
			r.Remedy = remedyForFile
		}
	}
}
