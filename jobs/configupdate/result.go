package configupdate

import (
	"context"
	"errors"
	"fmt"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
)

// The exit codes of a run. The chart's podFailurePolicy ends the Job on all but exitInterrupted,
// so a run whose pod is deleted is tried again.
const (
	exitFailed      = 1
	exitRolledBack  = 3
	exitUnconfirmed = 4
	exitInterrupted = 130
)

// Result is how a run ended. For a dry run, Applied means that the file would be delivered.
type Result struct {
	Outcome v1alpha1.Outcome `json:"outcome"`
	Message string           `json:"message"`
	DryRun  bool             `json:"dryRun,omitzero"`
	Commit  string           `json:"commit,omitempty"`
	Digest  string           `json:"digest,omitempty"`
	Changes *tenants.Changes `json:"changes,omitzero"`

	// interrupted is true if the caller cancelled the run.
	interrupted bool
	// noScheduler is true if the run was superseded while no scheduler was serving.
	noScheduler bool
}

// ExitCode is the code with which the Job ends.
func (r Result) ExitCode() int {
	switch r.Outcome {
	case v1alpha1.OutcomeApplied, v1alpha1.OutcomeUnchanged, v1alpha1.OutcomeSuperseded:
		return 0
	case v1alpha1.OutcomeRefused:
		return exitFailed
	case v1alpha1.OutcomeRolledBack:
		return exitRolledBack
	}
	switch {
	case r.interrupted:
		return exitInterrupted
	case r.Outcome == v1alpha1.OutcomeUnconfirmed:
		return exitUnconfirmed
	default:
		return exitFailed
	}
}

// outcomeError ends a run with an outcome other than Failed.
type outcomeError struct {
	outcome v1alpha1.Outcome
	err     error
}

func (e *outcomeError) Error() string { return e.err.Error() }
func (e *outcomeError) Unwrap() error { return e.err }

// refusal ends a run that has replaced no file and sent no command.
func refusal(commit string, reason error) error {
	err := fmt.Errorf("commit %s is refused, and no scheduler was touched:\n%w", short(commit), reason)
	return &outcomeError{v1alpha1.OutcomeRefused, err}
}

// unconfirmed ends a run after which Zuul may have either file.
func unconfirmed(reason error) error {
	return &outcomeError{v1alpha1.OutcomeUnconfirmed, fmt.Errorf("%w; the next run reconfigures in full", reason)}
}

// setError records the error that ended the run, and why ctx ended if it has.
func (r *Result) setError(ctx context.Context, err error) {
	cause := context.Cause(ctx)
	if cause != nil && !errors.Is(err, cause) {
		err = fmt.Errorf("%w: %w", cause, err)
	}
	r.Outcome, r.Message = v1alpha1.OutcomeFailed, err.Error()
	if known, ok := errors.AsType[*outcomeError](err); ok {
		r.Outcome = known.outcome
	}
}

// short abbreviates a commit's ID.
func short(commit string) string { return commit[:min(12, len(commit))] }
