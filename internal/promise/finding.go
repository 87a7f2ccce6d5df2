package promise

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// Verdict is what the guard does about a finding, or about a whole Promise.
type Verdict string

// The verdicts.
const (
	Admit  Verdict = "admit"
	Warn   Verdict = "warn"
	Reject Verdict = "reject"
)

// Rule names the kind of a finding.
type Rule string

// The rules.
const (
	ReadsFile       Rule = "reads-file"
	ReadsIfPresent  Rule = "reads-file-if-present"
	ReadsObject     Rule = "reads-object"
	UnclearUse      Rule = "unclear-use"
	NotAnalysed     Rule = "not-analysed"
	ImageNotFetched Rule = "image-not-fetched"
	StaticWork      Rule = "static-work"
)

// IsFileRead reports whether the rule is about a read of the old file, which a migration mends.
func (r Rule) IsFileRead() bool { return r == ReadsFile || r == ReadsIfPresent }

// Finding is one piece of evidence, and where it is.
type Finding struct {
	Verdict Verdict `json:"verdict"`
	Rule    Rule    `json:"rule"`
	// Workflow is "promise.configure", "promise.delete", "resource.configure" or "resource.delete".
	Workflow  string `json:"workflow,omitzero"`
	Pipeline  string `json:"pipeline,omitzero"`
	Container string `json:"container,omitzero"`
	Image     string `json:"image,omitzero"`
	// File is a path in the container, or a field such as "args[1]".
	File    string `json:"file,omitzero"`
	Line    int    `json:"line,omitzero"`
	Message string `json:"message"`

	// Pending says that a check with more time may find more.
	Pending bool `json:"-"`
}

// Where returns the file and line.
func (f Finding) Where() string { return evidence.Position{File: f.File, Line: f.Line}.String() }

func (f Finding) String() string {
	var place []string
	if f.Workflow != "" {
		place = append(place, "workflow "+f.Workflow, fmt.Sprintf("pipeline %q", f.Pipeline), fmt.Sprintf("container %q", f.Container))
	}
	if f.File != "" {
		place = append(place, f.Where())
	}
	if place == nil {
		return f.Message
	}
	return strings.Join(place, ", ") + ": " + f.Message
}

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
	remedyForObject = "Move the dependencies out of spec.dependencies and into the pipeline: have the container read " + evidence.StaticFile +
		" instead of the object, then run `inlay promise migrate`, which adds a first container that writes that file."
	// Override tells how to have a rejected Promise admitted.
	Override = "To admit the Promise as it is, annotate it with " + v1alpha1.AllowStaticDependenciesAnnotation + ": <reason>."
)

// applyMode gives each finding, and the report, its verdict under a mode.
func (r *Report) applyMode(mode Mode) {
	r.Verdict = Admit
	for i := range r.Findings {
		f := &r.Findings[i]
		switch {
		case f.Rule == ReadsObject:
			r.Remedy = remedyForObject
		case r.Remedy == "" && f.Rule.IsFileRead():
			r.Remedy = remedyForFile
		}
		switch {
		case mode == WarnOnly || r.Allowed != "":
			f.Verdict = Warn
		case mode == Strict:
			f.Verdict = Reject
		}
		if r.Verdict != Reject {
			r.Verdict = f.Verdict
		}
	}
}
