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

// CheckRevision judges a revision as the Promise that it is a copy of.
func (c *Checker) CheckRevision(ctx context.Context, r *Revision) *Report {
	report := c.Check(ctx, &Promise{Metadata{Name: r.Spec.PromiseRef.Name, Annotations: r.Metadata.Annotations}, r.Spec.PromiseSpec})
	report.Kind, report.Name = "PromiseRevision", r.Metadata.Name
	return report
}
