package migrate

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/promise/evidence"
	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

const (
	// The context passes the restricted Pod Security level. The user is left to the image, or to OpenShift.
	containerTemplate = `name: %s
image: %q
command: [` + evidence.Emitter + `]
securityContext:
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
  readOnlyRootFilesystem: true
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
`
	pipelineTemplate = `apiVersion: %s
kind: Pipeline
metadata:
  name: %s
spec:
  containers:
    - {}
`
	// Kratix puts a pipeline's name in longer names, which it limits.
	addedName = "static-deps"
)

// Rewrite returns the migrated Promise as YAML. Comments and order are kept, and aliases are written out.
func (plan *Plan) Rewrite(image string) ([]byte, error) {
	root := expanded(plan.root)
	spec := field(root, "spec")
	workflows := field(field(spec, "workflows"), "promise")
	var lists []*yaml.Node
	for _, p := range plan.Pipelines {
		lists = append(lists, field(field(field(workflows, p.Action).Content[p.index], "spec"), "containers"))
	}
	if plan.addsPipeline {
		added, err := plan.addPipeline(workflows)
		if err != nil {
			return nil, err
		}
		lists = append(lists, added)
	}
	for _, containers := range lists {
		if len(containers.Content) > 0 && isEmitter(containers.Content[0]) {
			containers.Content = containers.Content[1:]
		}
		name := unused(containers, func(c *yaml.Node) *yaml.Node { return field(c, "name") })
		container, err := yamldoc.ParseOne("", fmt.Appendf(nil, containerTemplate, name, image))
		if err != nil {
			return nil, err
		}
		containers.Content = slices.Insert(containers.Content, 0, container)
	}
	if !plan.options.KeepDependencies {
		remove(spec, "dependencies")
	}

	return format(root)
}

// format keeps the author's layout where the encoder can do so without changing a value, as it may in a folded scalar.
func format(root *yaml.Node) ([]byte, error) {
	want, err := yamldoc.JSON("", root)
	if err != nil {
		return nil, err
	}
	text, err := yaml.Dump(root, yaml.WithV3Defaults(), yaml.WithIndent(2), yaml.WithLineWidth(-1))
	if wasJSON := root.Style&yaml.FlowStyle != 0; err == nil && !wasJSON && readsAs(text, want) {
		return text, nil
	}
	return yamldoc.Format(want)
}

func readsAs(text, want []byte) bool {
	root, err := yamldoc.ParseOne("", text)
	if err != nil {
		return false
	}
	got, err := yamldoc.JSON("", root)
	return err == nil && bytes.Equal(got, want)
}

// addPipeline puts a pipeline first in the configure workflow, and returns its empty list of containers.
func (plan *Plan) addPipeline(workflows *yaml.Node) (*yaml.Node, error) {
	configure := field(workflows, "configure")
	if yamldoc.IsNull(configure) {
		remove(workflows, "configure")
		configure = &yaml.Node{Kind: yaml.SequenceNode}
		workflows.Content = slices.Insert(workflows.Content, 0, &yaml.Node{Kind: yaml.ScalarNode, Value: "configure"}, configure)
	}
	name := unused(configure, func(p *yaml.Node) *yaml.Node { return field(field(p, "metadata"), "name") })
	pipeline, err := yamldoc.ParseOne("", fmt.Appendf(nil, pipelineTemplate, promise.Kratix, name))
	if err != nil {
		return nil, err
	}
	configure.Content = slices.Insert(configure.Content, 0, pipeline)

	// The image is pulled as in the pipeline that it was made for.
	spec, model := field(pipeline, "spec"), plan.Pipelines[0]
	if secrets := field(field(field(workflows, model.Action).Content[model.index], "spec"), "imagePullSecrets"); secrets != nil {
		spec.Content = append(spec.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: "imagePullSecrets"}, secrets)
	}
	containers := field(spec, "containers")
	containers.Content = nil
	return containers, nil
}

func isEmitter(container *yaml.Node) bool {
	command := field(container, "command")
	return command != nil && len(command.Content) == 1 && command.Content[0].Value == evidence.Emitter
}

// unused returns a name that no item of a list has.
func unused(list *yaml.Node, nameOf func(*yaml.Node) *yaml.Node) string {
	name := addedName
	isTaken := func(item *yaml.Node) bool { n := nameOf(item); return n != nil && n.Value == name }
	for i := 2; slices.ContainsFunc(list.Content, isTaken); i++ {
		name = fmt.Sprintf("%s-%d", addedName, i)
	}
	return name
}

// field returns the value of a key as Kratix finds it, in any case, or nil.
func field(mapping *yaml.Node, key string) (value *yaml.Node) {
	for _, pair := range yamldoc.Pairs(mapping) {
		if strings.EqualFold(pair.Key.Value, key) {
			value = pair.Value
		}
	}
	return value
}

func remove(mapping *yaml.Node, key string) {
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		if strings.EqualFold(mapping.Content[i].Value, key) {
			mapping.Content = slices.Delete(mapping.Content, i, i+2)
		}
	}
}

// expanded returns a copy with no aliases or merge keys, so that an edit changes one place, and a deletion breaks none.
func expanded(n *yaml.Node) *yaml.Node {
	n = yamldoc.Resolve(n)
	c := *n
	c.Anchor, c.Content = "", nil
	if n.Kind == yaml.MappingNode {
		for _, pair := range yamldoc.Pairs(n) {
			c.Content = append(c.Content, expanded(pair.Key), expanded(pair.Value))
		}
		return &c
	}
	for _, item := range n.Content {
		c.Content = append(c.Content, expanded(item))
	}
	return &c
}
