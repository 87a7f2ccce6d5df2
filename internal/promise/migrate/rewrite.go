package migrate

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"
	corev1 "k8s.io/api/core/v1"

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
spec: {}
`
	// Kratix puts a pipeline's name in longer names, which it limits.
	addedName = "static-deps"
)

// Rewrite returns the migrated Promise as YAML. Comments and order are kept, and aliases are written out.
func (plan *Plan) Rewrite(image string) ([]byte, error) {
	root := expanded(plan.root)
	removeServerFields(root)
	for _, p := range plan.Pipelines {
		containers := field(p.in(root), "spec", "containers")
		if p.wasMigrated {
			containers.Content = containers.Content[1:]
		}
		if err := addContainer(containers, image); err != nil {
			return nil, err
		}
	}
	if plan.addsPipeline {
		if err := addPipeline(root, plan.Pipelines[0], image); err != nil {
			return nil, err
		}
	}
	if !plan.options.KeepDependencies {
		// Applying a Promise without the key would leave the list in place wherever another client had written it.
		*field(root, "spec", "dependencies") = yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	}
	return format(root)
}

// in returns the pipeline's node.
func (p Pipeline) in(root *yaml.Node) *yaml.Node {
	return field(root, "spec", "workflows", "promise", p.Action).Content[p.index]
}

// removeServerFields drops what kubectl get adds to a Promise. With it, the result conflicts with every later version.
func removeServerFields(root *yaml.Node) {
	remove(root, "status")
	metadata := field(root, "metadata")
	remove(metadata, "creationTimestamp", "generation", "managedFields", "resourceVersion", "uid")
	if annotations := field(metadata, "annotations"); field(annotations, corev1.LastAppliedConfigAnnotation) != nil {
		if remove(annotations, corev1.LastAppliedConfigAnnotation); len(annotations.Content) == 0 {
			remove(metadata, "annotations")
		}
	}
}

// addContainer puts the image first in a list of containers.
func addContainer(containers *yaml.Node, image string) error {
	container, err := yamldoc.ParseOne("", fmt.Appendf(nil, containerTemplate, unused(containers, "name"), image))
	if err != nil {
		return err
	}
	containers.Content = slices.Insert(containers.Content, 0, container)
	return nil
}

// addPipeline puts a pipeline first in the configure workflow. It pulls the image as model does.
func addPipeline(root *yaml.Node, model Pipeline, image string) error {
	workflows := field(root, "spec", "workflows", "promise")
	configure := field(workflows, "configure")
	if yamldoc.IsNull(configure) {
		remove(workflows, "configure")
		configure = &yaml.Node{Kind: yaml.SequenceNode}
		prepend(workflows, "configure", configure)
	}
	pipeline, err := yamldoc.ParseOne("", fmt.Appendf(nil, pipelineTemplate, promise.Kratix, unused(configure, "metadata", "name")))
	if err != nil {
		return err
	}
	configure.Content = slices.Insert(configure.Content, 0, pipeline)

	spec, containers := field(pipeline, "spec"), &yaml.Node{Kind: yaml.SequenceNode}
	spec.Style = 0
	prepend(spec, "containers", containers)
	if secrets := field(model.in(root), "spec", "imagePullSecrets"); secrets != nil {
		prepend(spec, "imagePullSecrets", secrets)
	}
	return addContainer(containers, image)
}

// unused returns a name that no item of a list has at a path of keys.
func unused(list *yaml.Node, keys ...string) string {
	name := addedName
	isTaken := func(item *yaml.Node) bool { n := field(item, keys...); return n != nil && n.Value == name }
	for i := 2; slices.ContainsFunc(list.Content, isTaken); i++ {
		name = fmt.Sprintf("%s-%d", addedName, i)
	}
	return name
}
