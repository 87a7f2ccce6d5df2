package configupdate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/internal/zuul/gitrepo"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
	"github.com/inlay-k8s/inlay/internal/zuul/zuulweb"
)

// keptAncestors is how many of the applied commit's ancestors the record holds.
const keptAncestors = 100

// run takes one update through its steps.
type run struct {
	spec    v1alpha1.ZuulTenantConfigSpec
	options Options
	result  *Result
	log     *logger

	secrets    corev1client.SecretInterface
	records    *recordStore
	status     *statusWriter
	agents     *agentClient
	schedulers *schedulerSet
}

// execute goes from fetching to recording. Unless it fails, it sets the result's outcome and message.
func (r *run) execute(ctx context.Context) error {
	if err := r.records.read(ctx); err != nil {
		return err
	}
	web, err := newWebClient(ctx, r.secrets, r.spec)
	if err != nil {
		return err
	}
	credentials, err := readGitCredentials(ctx, r.secrets, r.spec.Git)
	if err != nil {
		return err
	}
	generator := &generator{spec: r.spec, credentials: credentials, web: web, log: r.log}
	repo, err := generator.fetch(ctx, r.options.Ref)
	if err != nil {
		return err
	}
	r.result.Commit = repo.Commit

	if !r.options.AllowOlder {
		newer, err := supersedingCommit(ctx, repo, r.records.current)
		if err != nil {
			return err
		}
		if newer != "" {
			r.succeed(v1alpha1.OutcomeSuperseded,
				"commit %s is superseded by commit %s; to go back to it, pass --allow-older",
				short(repo.Commit), short(newer))
			r.result.noScheduler = r.schedulers.noneServing(ctx)
			return nil
		}
	}

	next, err := generator.generate(ctx, repo)
	if err != nil {
		return err
	}
	r.result.Digest = next.digest
	return r.update(ctx, repo, next, web)
}

// supersedingCommit returns a newer commit than repo's that Zuul has loaded or may have loaded, or "" if there is none.
func supersedingCommit(ctx context.Context, repo *gitrepo.Checkout, record agentapi.Record) (string, error) {
	var others []string
	if record.Applied != nil {
		if slices.Contains(record.Applied.Ancestors, repo.Commit) {
			return record.Applied.Commit, nil
		}
		others = append(others, record.Applied.Commit)
	}
	if record.Pending != nil {
		others = append(others, record.Pending.Commit)
	}
	for _, other := range others {
		older, err := repo.Precedes(ctx, other)
		if older || err != nil {
			return other, err
		}
	}
	return "", nil
}

// update brings Zuul to next, the tenant file of repo.
func (r *run) update(ctx context.Context, repo *gitrepo.Checkout, next *tenantFile, web *zuulweb.Client) error {
	plan, err := r.newPlanner(repo, next, web).plan(ctx)
	if err != nil {
		return err
	}
	loader := &loader{options: r.options, schedulers: r.schedulers, agents: r.agents, web: web, log: r.log}
	applied := agentapi.Applied{
		Commit: repo.Commit, Ancestors: repo.Ancestors(keptAncestors), Digest: next.digest,
		Tenants: len(next.parsed.Tenants), Projects: next.parsed.ProjectCount(),
	}
	commit := short(repo.Commit)

	switch {
	case plan.unchanged:
		if !r.options.DryRun {
			applied.Time = r.records.current.Applied.Time
			if err := r.recordApplied(ctx, loader, applied, next); err != nil {
				return err
			}
		}
		r.succeed(v1alpha1.OutcomeUnchanged, "commit %s changes nothing: Zuul has this file already", commit)
	case r.options.DryRun:
		r.succeed(v1alpha1.OutcomeApplied, "dry run: commit %s would be applied with a %s", commit, plan.command)
	default:
		if err := r.apply(ctx, loader, next, plan); err != nil {
			return err
		}
		applied.Time = time.Now()
		if err := r.recordApplied(ctx, loader, applied, next); err != nil {
			err = fmt.Errorf("commit %s was loaded, but the run could not finish: %w", commit, err)
			if r.records.current.Pending != nil {
				return unconfirmed(err)
			}
			return err
		}
		r.succeed(v1alpha1.OutcomeApplied, "applied commit %s: %s", commit, next.parsed.Summary())
	}
	return nil
}

func (r *run) newPlanner(repo *gitrepo.Checkout, next *tenantFile, web *zuulweb.Client) *planner {
	guard := &removalGuard{allowAll: r.options.AllowRemovals, repo: repo, log: r.log}
	if r.records.current.Applied != nil {
		guard.appliedCommit = r.records.current.Applied.Commit
	}
	inspector := &inspector{
		options: r.options, next: next,
		records: r.records, schedulers: r.schedulers, agents: r.agents, web: web, log: r.log,
	}
	return &planner{
		spec: r.spec, options: r.options, commit: repo.Commit, next: next, showChanges: r.showChanges,
		inspector: inspector, guard: guard, adopter: r.schedulers.adopter,
		records: r.records, agents: r.agents, log: r.log,
	}
}

// apply returns nil once Zuul is seen to have loaded next. If Zuul fails on it, apply rolls back.
func (r *run) apply(ctx context.Context, loader *loader, next *tenantFile, plan updatePlan) error {
	pending := &agentapi.Pending{
		Commit: r.result.Commit, Digest: next.digest, WithPipelines: plan.command.withPipelines,
	}
	if plan.previous != nil {
		pending.Previous = plan.previous.digest
	}
	if err := r.records.setPending(ctx, pending); err != nil {
		return err
	}
	r.status.writeUpdating(ctx, r.result.Commit)

	loader.setAside = pending.Previous
	err := loader.load(ctx, next, plan.command)
	failure, rejected := errors.AsType[*loadError](err)
	interrupted := ctx.Err() != nil
	switch {
	case err == nil:
		return nil
	case loader.sent && (interrupted || !rejected):
		return unconfirmed(err)
	case interrupted:
		return err
	case !plan.canGoBackFrom(next):
		return fmt.Errorf("%w; there is no other file to go back to", err)
	case rejected:
		return r.rollBack(ctx, loader, plan, failure)
	}

	// Zuul was told nothing, but whoever reconfigures it next would load a file that nobody is watching.
	if _, restoreErr := loader.deliver(ctx, plan.previous, bestEffort); restoreErr != nil {
		return fmt.Errorf("%w; restoring the previous file: %w", err, restoreErr)
	}
	return fmt.Errorf("%w; the schedulers have the previous file", err)
}

// rollBack has Zuul load the previous file after failure, and returns the error that ends the run.
func (r *run) rollBack(ctx context.Context, loader *loader, plan updatePlan, cause *loadError) error {
	commit := short(r.result.Commit)
	r.log.infof("%v\nrolling back", cause)
	// If the log will not show the rollback, it must reload every tenant, so that zuul-web does.
	cmd := command{
		full: plan.command.full || cause.quietLog, tenants: plan.command.tenants,
		rollback: true, quietLog: cause.quietLog,
	}
	if err := loader.load(ctx, plan.previous, cmd); err != nil {
		return unconfirmed(fmt.Errorf("commit %s: %w; the rollback is not confirmed: %w", commit, cause, err))
	}

	failure := fmt.Errorf("commit %s was rolled back: %w", commit, cause)
	_, err := loader.deliver(ctx, plan.previous, adopting)
	if err == nil {
		err = r.records.setPending(ctx, nil)
	}
	if err != nil {
		failure = fmt.Errorf("%w; the run could not finish, so run again: %w", failure, err)
	}
	return &outcomeError{v1alpha1.OutcomeRolledBack, failure}
}

// recordApplied stores the file, and only then delivers it to pods that lack it.
// A pod that starts after that gets the file from the record.
func (r *run) recordApplied(ctx context.Context, loader *loader, applied agentapi.Applied, file *tenantFile) error {
	if err := r.records.setApplied(ctx, applied, file.parsed.Data); err != nil {
		return err
	}
	loader.setAside = ""
	_, err := loader.deliver(ctx, file, adopting)
	return err
}

// showChanges skips changes that it has shown already, since a run that adopts a pod plans twice.
func (r *run) showChanges(changes *tenants.Changes) {
	if r.result.Changes != nil && r.result.Changes.Summary() == changes.Summary() {
		return
	}
	r.result.Changes = changes
	if r.options.ShowChanges != nil {
		r.options.ShowChanges(changes)
	}
}

func (r *run) succeed(outcome v1alpha1.Outcome, format string, args ...any) {
	r.result.Outcome, r.result.Message = outcome, fmt.Sprintf(format, args...)
}
