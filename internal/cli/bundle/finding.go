package bundle

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/inlay-k8s/inlay/internal/cli/setflag"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

// Locate gives findings about the namespace's configs their files and lines, and drops repeats.
func (n *Namespace) Locate(findings podconfig.Findings) podconfig.Findings {
	located := findings.Distinct()
	for i, f := range located {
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
