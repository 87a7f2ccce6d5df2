package migrate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// checkRemaining warns of the findings that the migration leaves as they are, and fails on one that it would worsen.
func (plan *Plan) checkRemaining(report *promise.Report) error {
	for _, f := range report.Findings {
		isMigrated := slices.ContainsFunc(plan.Pipelines, func(p Pipeline) bool { return p.holds(f) })
		mayRead := f.Rule.IsFileRead() || f.Rule == promise.ReadsObject || f.Rule == promise.UnclearUse
		plan.leavesReader = plan.leavesReader || mayRead && !isMigrated
		switch {
		case f.Rule == promise.InternalError:
			return errors.New(f.String())
		case f.Nested != "":
			plan.warn("%s; to mend that Promise, migrate it by itself and put the result in spec.dependencies", f)
		case f.Rule == promise.ReadsObject:
			return fmt.Errorf("%s\nthat reader would find nothing once the dependencies have moved: "+
				"have it read %s instead, then migrate", f, evidence.StaticFile)
		case f.Workflow.IsResource() && f.Rule.IsFileRead():
			plan.warn("%s; resource workflows never got the dependencies, so it is left as it is", f)
		case !f.Workflow.IsResource() && !isMigrated:
			plan.warn("%s; if that pipeline reads the dependencies, add --pipeline %s", f, f.Pipeline)
		}
	}
	return nil
}

// advise says what applying the result will do, and how to apply it safely.
func (plan *Plan) advise() {
	name := plan.promise.Metadata.Name
	if plan.addsPipeline {
		plan.warn("only a delete pipeline reads the dependencies, so a configure pipeline is added to schedule them")
	}
	if plan.dropsAnnotation() {
		const key = v1alpha1.AllowStaticDependenciesAnnotation
		plan.warn("no reader is left, so the annotation is dropped; if the cluster keeps it, run: "+
			"kubectl annotate promise %s %s-", name, key)
	}
	switch {
	case plan.Dependencies == nil:
		plan.warn("on a Destination with filepath.mode none, this deletes static/dependencies.yaml, which other " +
			"Promises may share: migrate all that `inlay promise audit` names while syncing is suspended")
	case plan.options.KeepDependencies:
		plan.warn("until spec.dependencies is emptied, the destination gets the dependencies twice. kustomize " +
			"refuses that, so Flux would stop applying the whole destination: there, leave out --keep-dependencies")
		plan.warn("elsewhere, once the pipelines have run on Kratix v0.67 or later, run migrate on this result " +
			"without --keep-dependencies")
		return
	default:
		plan.warn("this result needs Kratix v0.67 or later. Kratix deletes the static dependencies before a " +
			"pipeline has replaced them, and a destination that syncs then prunes its CRDs and namespaces")
	}
	plan.warn("suspend syncing on each destination before you apply this (with Flux: `flux suspend source`). "+
		"Resume once the state store holds the pipeline's output, such as %s_static/dependencies.yaml, "+
		"and no static/%[1]s-dependencies.yaml", name)
}

func (plan *Plan) dropsAnnotation() bool { return plan.promise.Allowed() != "" && !plan.leavesReader }

func (plan *Plan) warn(format string, args ...any) {
	plan.Warnings = append(plan.Warnings, fmt.Sprintf(format, args...))
}
