package inject

import (
	"bytes"
	"fmt"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/deferred"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// toStore returns what the revision's Secret holds, given the file as it renders now. For a file that is rendered
// at start, that is the input of that render, in a result that is compared byte for byte and never shown.
func (r *Revision) toStore(rendered *render.Result) *render.Result {
	if !r.atStart || rendered.Findings.Refused() {
		return rendered
	}
	content, err := deferred.Encode(r.input)
	if err == nil && len(content) > render.MaxBytes {
		err = fmt.Errorf("its options, values and schema take %d KiB, and a Secret holds 1 MiB", len(content)>>10)
	}
	result := &render.Result{Content: content, Format: v1alpha1.FormatRaw, Findings: rendered.Findings}
	if err != nil {
		top := r.input.Layers[len(r.input.Layers)-1]
		result.Content = nil
		result.Findings.Refuse(top.Config, "files."+top.File+".base",
			fmt.Sprintf("the file cannot be rendered when the pod starts: %v; name a base", err))
	}
	return result
}

// Rendered returns the file as far as it is known, for showing and for diffs. It differs from Result only
// for a file that is rendered at start, of which it gives the changes laid on nothing.
func (r *Revision) Rendered() *render.Result {
	if r.atStart {
		return renderBounded(r.input)
	}
	return r.Result()
}

// SameSettings reports whether what an earlier revision stored means the same to the program as this one.
// For a file that is rendered at start, only the schema may differ, and only in what changes no setting.
func (r *Revision) SameSettings(stored []byte) bool {
	if !r.atStart {
		return r.Result().SameSettings(stored)
	}
	earlier, err := deferred.Decode(stored)
	if err != nil {
		return false
	}
	earlier.BaseUnknown = r.input.BaseUnknown
	rendered := renderBounded(earlier)
	earlier.Schema = r.input.Schema
	withThisSchema, err := deferred.Encode(earlier)
	return err == nil && bytes.Equal(withThisSchema, r.Result().Content) && r.Rendered().SameSettings(rendered.Content)
}
