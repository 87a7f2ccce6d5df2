package bundle

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

// spellingChecker finds what a conf loses on its way from YAML to JSON. The cluster only sees the JSON.
type spellingChecker struct {
	document manifest.Document
	// isTree says that the file is YAML, JSON or TOML, where a key with no value is often meant to be added.
	isTree   bool
	warnings []string
}

func checkSpelling(d manifest.Document, files map[string]v1alpha1.File) []string {
	c := spellingChecker{document: d}
	for _, file := range yamldoc.Pairs(yamldoc.Get(yamldoc.Get(d.Node, "spec"), "conf")) {
		spec := files[file.Key.Value]
		c.isTree = render.IsTree(cmp.Or(spec.Format, render.FormatFromName(spec.Path)))
		c.visit([]string{file.Key.Value}, file.Value, false)
	}
	return c.warnings
}

func (c *spellingChecker) visit(path []string, n *yaml.Node, literal bool) {
	if n.Kind == yaml.SequenceNode {
		for _, item := range n.Content {
			c.visit(path, yamldoc.Resolve(item), literal)
		}
	}
	for _, pair := range yamldoc.Pairs(n) {
		key := pair.Key.Value
		inner := append(slices.Clip(path), key)
		read, err := yamldoc.JSON("", pair.Key)
		if err == nil && read[0] != '"' && string(read) != key {
			c.warn(pair.Key, inner, `Kubernetes reads this key as `+string(read)+`; write "`+key+`", with the quotes`)
		}
		if c.isTree && !literal && yamldoc.IsNull(pair.Value) && pair.Value.Value == "" {
			c.warn(pair.Key, inner, "has no value, so it changes nothing; to add the key, write `"+key+": {}`")
		}
		c.visit(inner, pair.Value, literal || key == "literal")
	}
}

func (c *spellingChecker) warn(at *yaml.Node, path []string, message string) {
	const most = 200
	if len(c.warnings) < most {
		d := c.document
		warning := yamldoc.Errorf(d.File, at, "%s: %s: %s", d, render.SetPath(path[0], path[1:]...), message)
		c.warnings = append(c.warnings, warning.Error())
	}
}
