package promise

import (
	"context"

	"github.com/go-json-experiment/json"
)

// Revision is a PromiseRevision: the copy of a Promise that pinned requests still run from.
type Revision struct {
	Metadata Metadata `json:"metadata"`
	Spec     struct {
		PromiseRef struct {
			Name string `json:"name"`
		} `json:"promiseRef"`
		PromiseSpec Spec `json:"promiseSpec"`
	} `json:"spec"`
}

// DecodeRevision reads a PromiseRevision from JSON.
func DecodeRevision(data []byte) (*Revision, error) {
	var r Revision
	if err := json.Unmarshal(data, &r, kratixDecoding); err != nil {
		return nil, describeDecodeError(err)
	}
	return &r, nil
}

// CheckRevision checks a revision's resource workflows, which are all that Kratix runs from it.
func (c *Checker) CheckRevision(ctx context.Context, r *Revision) *Report {
	p := &Promise{Metadata: Metadata{Name: r.Spec.PromiseRef.Name, Annotations: r.Metadata.Annotations}}
	p.Spec.Workflows = r.Spec.PromiseSpec.Workflows
	p.Spec.Workflows.Promise = Actions{}
	// Verdicts depend on whether there are dependencies, but a revision installs no nested Promise.
	p.Spec.Dependencies = make([]Dependency, len(r.Spec.PromiseSpec.Dependencies))
	report := c.Check(ctx, p)
	report.Kind, report.Name = "PromiseRevision", r.Metadata.Name
	return report
}
