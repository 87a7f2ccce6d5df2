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
	"github.com/inlay-k8s/inlay/internal/text"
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
	Action, Name string

	index int
	// wasMigrated says that its first container is that of an earlier migration.
	wasMigrated bool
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
	if plan.Dependencies, err = documents(field(root, "spec", "dependencies")); err != nil {
		return nil, err
	}
	report := checker.Check(ctx, p)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := plan.selectPipelines(p, report); err != nil {
		return nil, err
	}
	if err := plan.checkRemaining(report); err != nil {
		return nil, err
	}
	if len(plan.Pipelines) == 0 {
		const nothing = "no promise pipeline was found to read its static dependencies, which Kratix schedules by itself; to migrate one anyway, name it with --pipeline"
		if checker.Images == nil {
			plan.warn("its images were not looked at, and a reader is usually in one")
		}
		return nil, errors.New(strings.Join(append([]string{nothing}, plan.Warnings...), "\n"))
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
		if data, err = yamldoc.Format(sorted); err != nil {
			return nil, err
		}
		parts = append(parts, data)
	}
	return bytes.Join(parts, []byte("---\n")), nil
}

// selectPipelines finds the pipelines that get the image: those that read, those that have it already, and those asked for.
func (plan *Plan) selectPipelines(p *promise.Promise, report *promise.Report) error {
	reads := map[[2]string]bool{}
	for _, f := range report.Findings {
		if f.Rule.IsFileRead() {
			reads[[2]string{f.Workflow, f.Pipeline}] = true
		}
	}
	var names []string
	counts := map[promise.Workflow]int{}
	for workflow, pipeline := range p.Spec.Pipelines() {
		name, containers, index := pipeline.Metadata.Name, pipeline.Spec.Containers, counts[workflow]
		if counts[workflow]++; workflow.Type != "promise" || len(containers) == 0 {
			continue
		}
		names = append(names, name)
		if wasMigrated := containers[0].IsEmitter(); wasMigrated || reads[[2]string{workflow.String(), name}] || slices.Contains(plan.options.Pipelines, name) {
			plan.Pipelines = append(plan.Pipelines, Pipeline{workflow.Action, name, index, wasMigrated})
		}
	}
	for _, name := range plan.options.Pipelines {
		if !slices.Contains(names, name) {
			return fmt.Errorf("its promise workflows have no pipeline %q%s", name, text.Hint(name, names))
		}
	}
	return nil
}

// checkRemaining warns of the findings that the migration leaves as they are, and fails on one that it would make worse.
func (plan *Plan) checkRemaining(report *promise.Report) error {
	for _, f := range report.Findings {
		action, isPromise := strings.CutPrefix(f.Workflow, "promise.")
		isChosen := slices.ContainsFunc(plan.Pipelines, func(p Pipeline) bool { return p.Action == action && p.Name == f.Pipeline })
		switch {
		case f.Rule == promise.ReadsObject:
			return fmt.Errorf("%s\nthat reader would find nothing once the dependencies have moved: have it read %s instead, then migrate", f, evidence.StaticFile)
		case !isPromise && f.Rule.IsFileRead():
			plan.warn(f.String() + "; resource workflows never got the dependencies, so it is left as it is")
		case isPromise && !isChosen:
			plan.warn(fmt.Sprintf("%s; if that pipeline reads the dependencies, add --pipeline %s", f, f.Pipeline))
		}
	}
	return nil
}

// advise says what applying the result will do to the destination.
func (plan *Plan) advise() {
	configures, areScheduled := 0, false
	for _, p := range plan.Pipelines {
		if p.Action == "configure" {
			configures, areScheduled = configures+1, areScheduled || p.wasMigrated
		}
	}
	if plan.addsPipeline = configures == 0; plan.addsPipeline {
		plan.warn("only a delete pipeline reads the dependencies, so a configure pipeline is added to keep them scheduled")
	}
	if configures > 1 {
		plan.warn("each of these configure pipelines now emits the dependencies in a Work of its own; have all but one delete the file when done")
	}
	switch {
	case plan.options.KeepDependencies:
		plan.warn("until spec.dependencies is emptied, the destination gets the dependencies twice: as they are, and as the pipeline leaves them")
		plan.warn("once the pipelines have run on Kratix v0.67 or later, run migrate on this result without --keep-dependencies")
	case areScheduled:
		plan.warn("apply this only once the first step's pipelines have run on Kratix v0.67 or later: until then, emptying spec.dependencies prunes them from the destination")
	default:
		plan.warn("this result needs Kratix v0.67 or later")
		plan.warn("emptying spec.dependencies makes Kratix delete their Work before a pipeline has produced the replacement, " +
			"so the destination may briefly prune CRDs and namespaces, with all that they hold; to avoid that, first apply the result of --keep-dependencies")
	}
}

func (plan *Plan) warn(text string) { plan.Warnings = append(plan.Warnings, text) }
