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
	"github.com/inlay-k8s/inlay/internal/text"
	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

// Options are the choices in a migration.
type Options struct {
	// KeepDependencies leaves spec.dependencies in place, so that the destination gets them twice.
	KeepDependencies bool
	// Pipelines names promise pipelines that get the dependencies although no reader was found in them.
	Pipelines []string
	// ScheduleFrom names the configure pipeline whose copy of the dependencies goes to the destination.
	ScheduleFrom string
}

// Plan is a migration that lacks only its image's name.
type Plan struct {
	// Dependencies is the old file's content. It is nil if an earlier migration's image holds them: then the
	// containers that write them stay, and the pipelines get only a last container.
	Dependencies []byte
	// Pipelines get the image's containers.
	Pipelines []Pipeline
	// Warnings are what the operator should know before applying the result.
	Warnings []string

	options Options
	root    *yaml.Node
	promise *promise.Promise
	// addsPipeline says that no configure pipeline would emit the dependencies, so one is added to schedule them.
	addsPipeline bool
	// leavesReader says that something which reads the dependencies, or may, is not migrated.
	leavesReader bool
}

// Pipeline is a pipeline of the promise workflows.
type Pipeline struct {
	Workflow promise.Workflow
	Name     string

	index    int
	original *promise.Pipeline
	// lastCommand is that of the container to put last. A delete pipeline makes no Work, and needs none.
	lastCommand string
}

// New plans the migration of a Promise. One that was migrated before gets a new image in the same pipelines.
func New(ctx context.Context, checker *promise.Checker, root *yaml.Node, o Options) (*Plan, error) {
	data, err := yamldoc.JSON("", root)
	if err != nil {
		return nil, err
	}
	p, err := promise.Decode(data)
	if err != nil {
		return nil, err
	}
	plan := &Plan{options: o, root: root, promise: p}
	if len(p.Spec.Dependencies) > 0 {
		plan.Dependencies, err = documents(field(root, "spec", "dependencies"))
		if err != nil {
			return nil, err
		}
	}
	report := checker.Check(ctx, p)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	needsRename := slices.ContainsFunc(report.Findings, func(f promise.Finding) bool {
		return f.Rule == promise.SharedFileName
	})
	if plan.Dependencies == nil && (!needsRename || len(o.Pipelines) > 0) {
		return nil, errors.New("it has no spec.dependencies to move")
	}
	if err := plan.selectPipelines(report); err != nil {
		return nil, err
	}
	if err := plan.checkRemaining(report); err != nil {
		return nil, err
	}
	if len(plan.Pipelines) == 0 {
		return nil, plan.noReader(checker.Images != nil)
	}
	if err := plan.chooseLastCommands(); err != nil {
		return nil, err
	}
	plan.advise()
	return plan, nil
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
		data, err = yamldoc.Format(sorted)
		if err != nil {
			return nil, err
		}
		parts = append(parts, data)
	}
	return bytes.Join(parts, []byte("---\n")), nil
}

// selectPipelines finds the pipelines to change: those that read, those migrated before, and those asked for.
func (plan *Plan) selectPipelines(report *promise.Report) error {
	var names []string
	counts := map[promise.Workflow]int{}
	for workflow, original := range plan.promise.Spec.Pipelines() {
		p := Pipeline{Workflow: workflow, Name: original.Metadata.Name, index: counts[workflow], original: original}
		counts[workflow]++
		if workflow.IsResource() || len(original.Spec.Containers) == 0 {
			continue
		}
		names = append(names, p.Name)
		reads := slices.ContainsFunc(report.Findings, func(f promise.Finding) bool {
			return f.Rule.IsFileRead() && p.holds(f)
		})
		wantsFile := reads || slices.Contains(plan.options.Pipelines, p.Name)
		if original.WritesDependencies() || wantsFile && plan.Dependencies != nil {
			plan.Pipelines = append(plan.Pipelines, p)
		}
	}
	for _, name := range plan.options.Pipelines {
		if !slices.Contains(names, name) {
			return fmt.Errorf("its promise workflows have no pipeline %q%s", name, text.Hint(name, names))
		}
	}
	return nil
}

// holds reports whether a finding is in this pipeline.
func (p Pipeline) holds(f promise.Finding) bool {
	return f.Nested == "" && f.Workflow == p.Workflow && f.Pipeline == p.Name
}

func (plan *Plan) noReader(sawImages bool) error {
	lines := []string{"no promise pipeline was found to read its static dependencies, which Kratix schedules by " +
		"itself; to migrate one anyway, name it with --pipeline"}
	lines = append(lines, plan.Warnings...)
	if !sawImages {
		lines = append(lines, "its images were not looked at, and a reader is usually in one")
	}
	return errors.New(strings.Join(lines, "\n"))
}

// chooseLastCommands lets exactly one configure pipeline schedule the dependencies. Each pipeline makes a Work of its
// own, and kustomize refuses an object that it is given twice.
func (plan *Plan) chooseLastCommands() error {
	var names, scheduling []string
	for _, p := range plan.Pipelines {
		if p.Workflow != promise.PromiseConfigure {
			continue
		}
		names = append(names, p.Name)
		if p.original.RenamesDependencies() {
			scheduling = append(scheduling, p.Name)
		}
	}
	chosen := plan.options.ScheduleFrom
	switch {
	case chosen != "" && !slices.Contains(names, chosen):
		const format = "--schedule-from: no configure pipeline named %q gets the dependencies%s"
		return fmt.Errorf(format, chosen, text.Hint(chosen, names))
	case chosen != "":
	case len(names) == 0:
		plan.addsPipeline = true
	case len(names) == 1:
		chosen = names[0]
	case len(scheduling) == 1:
		chosen = scheduling[0]
	default:
		return fmt.Errorf("the configure pipelines %s all get the dependencies, and the destination must get them "+
			"once; say whose copy it gets with --schedule-from", strings.Join(names, ", "))
	}
	for i, p := range plan.Pipelines {
		switch {
		case p.Workflow != promise.PromiseConfigure:
		case p.Name == chosen:
			plan.Pipelines[i].lastCommand = promise.RenameCommand
		default:
			plan.Pipelines[i].lastCommand = promise.DiscardCommand
		}
	}
	return nil
}

// KeptImages returns the images of an earlier migration that the result still needs.
func (plan *Plan) KeptImages() []string {
	var images []string
	for _, p := range plan.Pipelines {
		for _, c := range p.original.Spec.Containers {
			if c.WritesDependencies() && plan.Dependencies == nil {
				images = append(images, c.Image)
			}
		}
	}
	return images
}
