// Package migrate moves a Promise's static dependencies into its pipelines. It builds an image that writes them
// to the path where Kratix used to, and puts that image first in each pipeline that reads them.
package migrate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/promise/evidence"
	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

// Options are the choices in a migration.
type Options struct {
	// KeepDependencies leaves spec.dependencies in place, as a first step that prunes nothing.
	KeepDependencies bool
	// Pipelines names promise pipelines that get the dependencies although no reader was found in them.
	Pipelines []string
}

// Plan is a migration that lacks only its image's name.
type Plan struct {
	// Dependencies is the old file's content.
	Dependencies []byte
	// Pipelines get the image as their first container.
	Pipelines []Pipeline
	// Warnings are what the operator should know before applying the result.
	Warnings []string

	options Options
	root    *yaml.Node
	// addsPipeline says that no configure pipeline would emit the dependencies, so one is added to schedule them.
	addsPipeline bool
}

// Pipeline names a pipeline of the promise workflows.
type Pipeline struct {
	Action string `json:"action"`
	Name   string `json:"name"`

	index int
}

// New plans the migration of a Promise. One that was migrated before gets a new image in the same places.
func New(ctx context.Context, checker promise.Checker, root *yaml.Node, o Options) (*Plan, error) {
	data, err := yamldoc.JSON("", root)
	if err != nil {
		return nil, err
	}
	p, err := promise.Decode(data)
	if err != nil {
		return nil, err
	}
	if len(p.Spec.Dependencies) == 0 {
		return nil, errors.New("it has no spec.dependencies to move")
	}
	plan := &Plan{options: o, root: root}
	if plan.Dependencies, err = documents(field(field(root, "spec"), "dependencies")); err != nil {
		return nil, err
	}
	if err := plan.choose(p, checker.Check(ctx, p)); err != nil {
		return nil, err
	}
	plan.warn()
	return plan, ctx.Err()
}

// documents writes a list as Kratix did: a YAML document for each item, with its keys in order.
func documents(list *yaml.Node) ([]byte, error) {
	var parts [][]byte
	for _, item := range list.Content {
		data, err := yamldoc.JSON("", item)
		if err != nil {
			return nil, err
		}
		sorted := jsontext.Value(data)
		if sorted.Kind() != '{' {
			return nil, fmt.Errorf("the dependency on line %d is not an object", item.Line)
		}
		if err := sorted.Format(jsontext.ReorderRawObjects(true)); err != nil {
			return nil, err
		}
		if data, err = yamldoc.Format(sorted); err != nil {
			return nil, err
		}
		parts = append(parts, data)
	}
	return bytes.Join(parts, []byte("---\n")), nil
}

func (plan *Plan) choose(p *promise.Promise, report *promise.Report) error {
	type key struct{ workflow, pipeline string }
	reads := map[key]bool{}
	for _, f := range report.Findings {
		isReader := f.Rule == promise.ReadsFile || f.Rule == promise.ReadsIfPresent
		switch isPromise := f.Workflow == "promise.configure" || f.Workflow == "promise.delete"; {
		case f.Rule == promise.ReadsObject:
			return fmt.Errorf("%s\nthat reader would find nothing once the dependencies have moved: have it read %s instead, then migrate", f, evidence.StaticFile)
		case isReader && isPromise:
			reads[key{f.Workflow, f.Pipeline}] = true
		case isReader:
			plan.Warnings = append(plan.Warnings, f.String()+"; resource workflows never got the dependencies, so it is left as it is")
		case isPromise && !slices.Contains(plan.options.Pipelines, f.Pipeline):
			plan.Warnings = append(plan.Warnings, fmt.Sprintf("%s; if that pipeline reads the dependencies, add --pipeline %s", f, f.Pipeline))
		}
	}

	counts := map[promise.Workflow]int{}
	for workflow, pipeline := range p.Spec.Pipelines() {
		name, containers := pipeline.Metadata.Name, pipeline.Spec.Containers
		wasMigrated := len(containers) > 0 && containers[0].IsEmitter()
		isAsked := slices.Contains(plan.options.Pipelines, name) && len(containers) > 0
		if workflow.Type == "promise" && (reads[key{workflow.String(), name}] || wasMigrated || isAsked) {
			plan.Pipelines = append(plan.Pipelines, Pipeline{workflow.Action, name, counts[workflow]})
		}
		counts[workflow]++
	}
	for _, name := range plan.options.Pipelines {
		if !slices.ContainsFunc(plan.Pipelines, func(p Pipeline) bool { return p.Name == name }) {
			return fmt.Errorf("its promise workflows have no pipeline %q", name)
		}
	}
	if len(plan.Pipelines) == 0 {
		const nothing = "no promise pipeline was found to read its static dependencies, which Kratix schedules by itself; to migrate one anyway, name it with --pipeline"
		return errors.New(strings.Join(append([]string{nothing}, plan.Warnings...), "\n"))
	}
	return nil
}

func (plan *Plan) warn() {
	configures := 0
	for _, p := range plan.Pipelines {
		if p.Action == "configure" {
			configures++
		}
	}
	warn := func(text string) { plan.Warnings = append(plan.Warnings, text) }
	if configures > 1 {
		warn("each of these configure pipelines now emits the dependencies in a Work of its own; have all but one delete the file when done")
	}
	if plan.options.KeepDependencies {
		if configures > 0 {
			warn("until spec.dependencies is emptied, the destination gets the dependencies twice: as they are, and as the pipeline leaves them")
		}
		warn("once the pipelines have run on Kratix v0.67 or later, run migrate on this result without --keep-dependencies")
		return
	}
	if plan.addsPipeline = configures == 0; plan.addsPipeline {
		warn("only a delete pipeline reads the dependencies, so a configure pipeline is added to keep them scheduled")
	}
	warn("emptying spec.dependencies makes Kratix delete their Work before a pipeline has produced the replacement, " +
		"so the destination may briefly prune CRDs and namespaces, with all that they hold; to avoid that, first apply the result of --keep-dependencies")
}
