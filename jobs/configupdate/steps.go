package configupdate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/internal/zuul/gitrepo"
	"github.com/inlay-k8s/inlay/internal/zuul/source"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
	"github.com/inlay-k8s/inlay/internal/zuul/zuulweb"
)

// keptAncestors is how many of the applied commit's ancestors the record holds.
const keptAncestors = 100

// update is the run from fetching to recording. It sets the outcome unless that follows from the error.
func (r *run) update(ctx context.Context) (message string, err error) {
	if err := r.readRecord(ctx); err != nil {
		return "", err
	}
	credentials, err := r.readCredentials(ctx)
	if err != nil {
		return "", err
	}
	repo, err := source.Fetch(ctx, r.spec, credentials, r.Ref)
	if err != nil {
		return "", err
	}
	r.result.Commit = repo.Commit
	commit := short(repo.Commit)
	r.Log.Printf("fetched commit %s\n", commit)

	if newer, err := r.supersededBy(ctx, repo); err != nil {
		return "", err
	} else if newer != "" {
		r.result.Outcome = v1alpha1.OutcomeSuperseded
		return fmt.Sprintf("commit %s is superseded by commit %s; to go back to it, pass --allow-older", commit, short(newer)), nil
	}

	next, err := r.generate(ctx, repo, credentials)
	if err != nil {
		return "", err
	}
	p, err := r.plan(ctx, next, readOnly)
	if err == nil {
		_, err = r.orphans(p.unadopted)
	}
	if err == nil && p.unadopted != nil && !r.DryRun {
		// Only a file that was acceptable without an agent is worth adding one for,
		// and only an agent proves that the live file was read whole.
		p, err = r.plan(ctx, next, adopting)
	}
	if err != nil {
		return "", err
	}

	applied := agentapi.Applied{
		Commit: repo.Commit, Ancestors: repo.Ancestors(keptAncestors), Digest: next.digest,
		Tenants: len(next.Tenants), Projects: next.ProjectCount(),
	}
	switch {
	case p.unchanged:
		if !r.DryRun {
			applied.Time = r.record.Applied.Time
			if err := r.finish(ctx, applied, next); err != nil {
				return "", err
			}
		}
		r.result.Outcome = v1alpha1.OutcomeUnchanged
		return fmt.Sprintf("commit %s changes nothing: Zuul has this file already", commit), nil
	case r.DryRun:
		r.result.Outcome = v1alpha1.OutcomeApplied
		return fmt.Sprintf("dry run: commit %s would be applied with a %s", commit, p.command), nil
	}

	if err := r.apply(ctx, next, p); err != nil {
		return "", err
	}
	applied.Time = time.Now()
	if err := r.finish(ctx, applied, next); err != nil {
		return "", fmt.Errorf("commit %s was loaded, but the run could not finish: %w", commit, err)
	}
	r.result.Outcome = v1alpha1.OutcomeApplied
	return fmt.Sprintf("applied commit %s: %s", commit, next.Summary()), nil
}

// readCredentials returns git's, and gives the client for zuul-web its own.
func (r *run) readCredentials(ctx context.Context) (gitrepo.Credentials, error) {
	secrets := r.kube.CoreV1().Secrets(r.Namespace)
	if r.spec.WebURL != "" {
		r.web = &zuulweb.Client{URL: r.spec.WebURL}
		if ref := r.spec.WebSecretRef; ref != nil {
			secret, err := secrets.Get(ctx, ref.Name, metav1.GetOptions{})
			if err != nil {
				return nil, fmt.Errorf("spec.webSecretRef: %w", err)
			}
			if r.web.Token = strings.TrimSpace(strings.TrimPrefix(string(secret.Data["token"]), "\ufeff")); r.web.Token == "" {
				return nil, fmt.Errorf("spec.webSecretRef: Secret %s has no key token; put zuul-web's bearer token there", ref.Name)
			}
		}
	}
	if r.spec.Git.SecretRef == nil {
		return nil, nil
	}
	secret, err := secrets.Get(ctx, r.spec.Git.SecretRef.Name, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("spec.git.secretRef: %w", err)
	}
	return secret.Data, nil
}

// supersededBy returns a newer commit that Zuul has loaded, or may have, or is empty.
func (r *run) supersededBy(ctx context.Context, repo *gitrepo.Checkout) (string, error) {
	if r.AllowOlder {
		return "", nil
	}
	var others []string
	if applied := r.record.Applied; applied != nil {
		if slices.Contains(applied.Ancestors, repo.Commit) {
			return applied.Commit, nil
		}
		others = append(others, applied.Commit)
	}
	if pending := r.record.Pending; pending != nil {
		others = append(others, pending.Commit)
	}
	for _, other := range others {
		if older, err := repo.Precedes(ctx, other); older || err != nil {
			return other, err
		}
	}
	return "", nil
}

func (r *run) generate(ctx context.Context, repo *gitrepo.Checkout, credentials gitrepo.Credentials) (*file, error) {
	options := source.Options(r.spec, credentials)
	if r.web != nil {
		var err error
		// Zuul refuses an unknown connection before it stores the file, so this check can be done without.
		if options.Connections, err = r.web.Connections(ctx); err != nil {
			r.Log.Warnf("connections are not checked, because zuul-web did not list them: %v", err)
		}
	}
	generated, err := tenants.Generate(ctx, repo, options)
	if _, faulty := errors.AsType[tenants.Faults](err); faulty {
		return nil, r.refuse(err)
	} else if err != nil {
		return nil, err
	}
	for _, warning := range generated.Warnings {
		r.Log.Warnf("%s", warning)
	}
	r.result.Digest = agentapi.Digest(generated.Data)
	r.Log.Printf("generated and checked the tenant file: %s\n", generated.Summary())
	return &file{generated, r.result.Digest}, nil
}

func (r *run) refuse(err error) error {
	r.result.Outcome = v1alpha1.OutcomeRefused
	return fmt.Errorf("commit %s is refused, and no scheduler was touched:\n%w", short(r.result.Commit), err)
}

// apply returns nil once Zuul is seen to have loaded next.
func (r *run) apply(ctx context.Context, next *file, p plan) error {
	pending := &agentapi.Pending{Commit: r.result.Commit, Digest: next.digest}
	if p.previous != nil {
		pending.Previous = p.previous.digest
	}
	if err := r.writeRecord(ctx, agentapi.Record{Applied: r.record.Applied, Pending: pending}, nil); err != nil {
		return err
	}
	r.reportStart(ctx)

	err := r.load(ctx, next, p.command)
	failure, failed := errors.AsType[*loadError](err)
	switch {
	case err == nil || ctx.Err() != nil || r.sent && !failed:
		return err
	case p.previous == nil || p.previous.digest == next.digest:
		r.result.Outcome = v1alpha1.OutcomeFailed
		return fmt.Errorf("%w; there is no other file to go back to", err)
	case !failed:
		// Zuul was told nothing, but whoever reconfigures it next would load a file that nobody watches.
		if _, restoreErr := r.deliver(ctx, p.previous, bestEffort); restoreErr != nil {
			return fmt.Errorf("%w; restoring the previous file: %w", err, restoreErr)
		}
		return fmt.Errorf("%w; the schedulers have the previous file", err)
	}

	r.Log.Printf("%v\nrolling back\n", failure)
	if err := r.load(ctx, p.previous, command{full: p.command.full, rollback: true}); err != nil {
		return fmt.Errorf("commit %s: %w; the rollback is not confirmed: %w", short(r.result.Commit), failure, err)
	}
	r.result.Outcome = v1alpha1.OutcomeRolledBack
	if _, err = r.deliver(ctx, p.previous, adopting); err == nil {
		err = r.writeRecord(ctx, agentapi.Record{Applied: r.record.Applied}, nil)
	}
	if err != nil {
		return fmt.Errorf("commit %s was rolled back: %w; the run could not finish, so run again: %w", short(r.result.Commit), failure, err)
	}
	return fmt.Errorf("commit %s was rolled back: %w", short(r.result.Commit), failure)
}

// finish keeps the file, and only then looks for pods that lack it: one that starts later gets it from the record.
func (r *run) finish(ctx context.Context, applied agentapi.Applied, next *file) error {
	if err := r.writeRecord(ctx, agentapi.Record{Applied: &applied}, next); err != nil {
		return err
	}
	_, err := r.deliver(ctx, next, adopting)
	return err
}
