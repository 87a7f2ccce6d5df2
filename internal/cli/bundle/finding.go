package bundle

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/inlay-k8s/inlay/internal/cli/setflag"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

// Finding is a finding with the place in the input that caused it, where there is one.
type Finding struct {
	plan.Finding
	File string `json:"file,omitzero"`
	Line int    `json:"line,omitzero"`
}

func (f Finding) String() string {
	if f.File == "" {
		return f.Finding.String()
	}
	return fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Finding)
}

// Findings is a list of findings.
type Findings []Finding

// Err returns every refusal as one error, or nil.
func (fs Findings) Err() error {
	var errs []error
	for _, f := range fs {
		if f.Severity == render.Refusal {
			errs = append(errs, errors.New(f.String()))
		}
	}
	return errors.Join(errs...)
}

// Locate gives findings about the namespace's configs their files and lines, and drops repeats.
func (n *Namespace) Locate(all []plan.Finding) Findings {
	findings := plan.Findings(all).Distinct()
	located := make(Findings, len(findings))
	for i, f := range findings {
		located[i].Finding = f
		if d, ok := n.documents[f.Config]; ok {
			located[i].File, located[i].Line = d.File, lineOf(d.Node, f.Path)
		}
	}
	return located
}

// lineOf follows a --set path from the spec for as long as the document has it.
func lineOf(object *yaml.Node, path string) int {
	line, at := object.Line, yamldoc.Get(object, "spec")
	for _, step := range setflag.Steps(strings.TrimPrefix(path, "spec.")) {
		var next *yaml.Node
		if step.Key == "" && at != nil && at.Kind == yaml.SequenceNode && step.Index < len(at.Content) {
			next = at.Content[step.Index]
			line = next.Line
		}
		for _, pair := range yamldoc.Pairs(at) {
			if pair.Key.Value == step.Key || next == nil && strings.EqualFold(pair.Key.Value, step.Key) {
				next, line = pair.Value, pair.Key.Line
			}
		}
		at = yamldoc.Resolve(next)
	}
	return line
}
