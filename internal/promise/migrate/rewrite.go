package migrate

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

const (
	// The context passes the restricted Pod Security level. The user is left to the image, or to OpenShift.
	containerTemplate = `name: %s
image: %q
command: [%s]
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
	plan.cleanMetadata(root)
	for _, p := range plan.Pipelines {
		containers := field(p.in(root), "spec", "containers")
		containers.Content = plan.keptContainers(p, containers.Content)
		if err := plan.addContainers(containers, image, p.lastCommand); err != nil {
			return nil, err
		}
	}
	if plan.addsPipeline {
		if err := plan.addPipeline(root, image); err != nil {
			return nil, err
		}
	}
	if plan.Dependencies != nil && !plan.options.KeepDependencies {
		// Applying a Promise without the key would leave the list in place wherever another client had written it.
		*field(root, "spec", "dependencies") = yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	}
	return format(root)
}

// in returns the pipeline's node.
func (p Pipeline) in(root *yaml.Node) *yaml.Node {
	return field(root, "spec", "workflows", "promise", p.Workflow.Action()).Content[p.index]
}

// cleanMetadata drops what the API server, kubectl and Kratix add to a Promise. With it, the result would conflict
// with every later version, and could not be deleted from a cluster where Kratix is not running.
func (plan *Plan) cleanMetadata(root *yaml.Node) {
	remove(root, "status")
	metadata := field(root, "metadata")
	remove(metadata, "creationTimestamp", "generation", "managedFields", "resourceVersion", "uid")

	annotations := field(metadata, "annotations")
	remove(annotations, corev1.LastAppliedConfigAnnotation)
	if plan.dropsAnnotation() {
		remove(annotations, v1alpha1.AllowStaticDependenciesAnnotation)
	}
	if finalizers := field(metadata, "finalizers"); finalizers != nil {
		isKratix := func(n *yaml.Node) bool { return strings.HasPrefix(n.Value, "kratix.io/") }
		finalizers.Content = slices.DeleteFunc(finalizers.Content, isKratix)
	}
	for _, key := range []string{"annotations", "finalizers"} {
		if n := field(metadata, key); n != nil && len(n.Content) == 0 {
			remove(metadata, key)
		}
	}
}

// keptContainers leaves out the containers of an earlier migration that this one replaces.
func (plan *Plan) keptContainers(p Pipeline, nodes []*yaml.Node) []*yaml.Node {
	var kept []*yaml.Node
	for i, c := range p.original.Spec.Containers {
		if !c.IsMigration() || c.WritesDependencies() && plan.Dependencies == nil {
			kept = append(kept, nodes[i])
		}
	}
	return kept
}

// addContainers puts the image's containers first and last in a list.
func (plan *Plan) addContainers(list *yaml.Node, image, lastCommand string) error {
	insert := func(at int, name, command string) error {
		name = unused(name, list, "name")
		container, err := yamldoc.ParseOne("", fmt.Appendf(nil, containerTemplate, name, image, command))
		if err != nil {
			return err
		}
		list.Content = slices.Insert(list.Content, at, container)
		return nil
	}
	if lastCommand != "" {
		if err := insert(len(list.Content), addedName+"-finish", lastCommand); err != nil {
			return err
		}
	}
	if plan.Dependencies == nil {
		return nil
	}
	return insert(0, addedName, promise.WriteCommand)
}

// addPipeline puts a pipeline first in the configure workflow. It pulls the image as the migrated pipelines do.
func (plan *Plan) addPipeline(root *yaml.Node, image string) error {
	workflows := field(root, "spec", "workflows", "promise")
	configure := field(workflows, "configure")
	if yamldoc.IsNull(configure) {
		remove(workflows, "configure")
		configure = &yaml.Node{Kind: yaml.SequenceNode}
		prepend(workflows, "configure", configure)
	}
	name := unused(addedName, configure, "metadata", "name")
	pipeline, err := yamldoc.ParseOne("", fmt.Appendf(nil, pipelineTemplate, promise.Kratix, name))
	if err != nil {
		return err
	}
	configure.Content = slices.Insert(configure.Content, 0, pipeline)

	spec, containers := field(pipeline, "spec"), &yaml.Node{Kind: yaml.SequenceNode}
	spec.Style = 0
	prepend(spec, "containers", containers)
	if secrets := field(plan.Pipelines[0].in(root), "spec", "imagePullSecrets"); secrets != nil {
		prepend(spec, "imagePullSecrets", secrets)
	}
	return plan.addContainers(containers, image, promise.RenameCommand)
}

// unused returns prefix, with a number added if an item of a list has that name at a path of keys.
func unused(prefix string, list *yaml.Node, keys ...string) string {
	name := prefix
	isTaken := func(item *yaml.Node) bool {
		n := field(item, keys...)
		return n != nil && n.Value == name
	}
	for i := 2; slices.ContainsFunc(list.Content, isTaken); i++ {
		name = fmt.Sprintf("%s-%d", prefix, i)
	}
	return name
}
