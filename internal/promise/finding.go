package promise

import (
	"fmt"
	"strings"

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
	SharedFileName  Rule = "shared-file-name"
	StaticWork      Rule = "static-work"
	InternalError   Rule = "internal-error"
)

// IsFileRead reports whether the rule is about a read of the old file, which a migration mends.
func (r Rule) IsFileRead() bool { return r == ReadsFile || r == ReadsIfPresent }

// Finding is one piece of evidence, and where it is.
type Finding struct {
	Verdict Verdict `json:"verdict"`
	Rule    Rule    `json:"rule"`
	// Nested names the Promise among the dependencies that the finding is in, if it is in one.
	Nested    string   `json:"nestedPromise,omitzero"`
	Workflow  Workflow `json:"workflow,omitzero"`
	Pipeline  string   `json:"pipeline,omitzero"`
	Container string   `json:"container,omitzero"`
	Image     string   `json:"image,omitzero"`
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
	if f.Nested != "" {
		place = append(place, fmt.Sprintf("nested Promise %q", f.Nested))
	}
	if f.Workflow != "" {
		place = append(place, "workflow "+string(f.Workflow))
		place = append(place, fmt.Sprintf("pipeline %q", f.Pipeline), fmt.Sprintf("container %q", f.Container))
	}
	if f.File != "" {
		place = append(place, f.Where())
	}
	if place == nil {
		return f.Message
	}
	return strings.Join(place, ", ") + ": " + f.Message
}
