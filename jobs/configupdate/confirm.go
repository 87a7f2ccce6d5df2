package configupdate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/internal/zuul/schedulerlog"
)

const (
	// checkInterval is the time between two checks of the pod and of zuul-web.
	checkInterval = time.Second
	// maxWebLoadTime bounds the time allowed for zuul-web to load a change that it gives no sign of.
	maxWebLoadTime = 2 * time.Minute
)

// confirmer waits for the outcome of one command.
type confirmer struct {
	options    Options
	schedulers *schedulerSet
	agents     *agentClient
	log        *logger

	// target is the scheduler that took the command.
	target  delivery
	command command
	// verifier is nil if zuul-web cannot show the outcome.
	verifier *webVerifier

	reader schedulerlog.Reader
}

// confirm returns nil once Zuul is seen to have carried out the command, a loadError if it is seen to fail,
// a needsFullError if only a full reconfiguration can tell, and any other error for a lack of evidence.
func (c *confirmer) confirm(ctx context.Context) error {
	start := time.Now()
	err := c.wait(ctx)
	if err == nil && c.verifier != nil {
		// zuul-web does the scheduler's work again, less the fetching.
		delay := c.options.WebDelay + min(time.Since(start), maxWebLoadTime)
		err = c.verifier.awaitReload(ctx, delay, c.options.StartTimeout)
	}
	if failure, ok := errors.AsType[*loadError](err); ok {
		failure.quietLog = !c.reader.LogsInfo()
	}
	if err != nil {
		return err
	}
	if c.reader.MergerFailures() > 0 {
		return fmt.Errorf("no merger delivered the configuration of some projects, and Zuul runs without it: "+
			"check that a merger is running, and see %q in the log of pod %s", "Error processing cat job", c.podName())
	}
	c.warnOfSideEffects(ctx)
	return nil
}

// warnOfSideEffects tells of config errors, and of tenants that changed although the diff did not show them.
func (c *confirmer) warnOfSideEffects(ctx context.Context) {
	if c.verifier != nil {
		c.verifier.warnOfNewErrors(ctx)
	} else {
		for _, warning := range c.reader.ConfigErrors() {
			c.log.warnf("Zuul logs: %s", warning)
		}
	}
	for _, name := range c.reader.Reloaded() {
		if !slices.Contains(c.command.tenants, name) {
			c.log.warnf("Zuul also reloaded or removed tenant %q, which it had stored differently", name)
		}
	}
}

// wait returns nil once the scheduler has finished, and otherwise as confirm does.
func (c *confirmer) wait(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	lines, logErrors := make(chan string), make(chan error)
	go followLog(ctx, c.agents.containers, c.target, lines, logErrors)

	check, progress := time.NewTicker(checkInterval), time.NewTicker(c.options.ProgressInterval)
	defer check.Stop()
	defer progress.Stop()
	c.reader = schedulerlog.Reader{Full: c.command.full, Tenants: c.command.tenants}
	if c.command.rollback {
		c.reader.Tenants = nil // Zuul may have failed before it stored the file, or before it came to a tenant
	}
	start := time.Now()
	for !c.logDecided() {
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for the reconfiguration: %w", context.Cause(ctx))
		case line := <-lines:
			c.reader.Read(line, time.Now())
		case err := <-logErrors:
			c.log.warnOncef("reading the log of pod %s: %v", c.podName(), err)
		case <-progress.C:
			c.logProgress(time.Since(start))
		case <-check.C:
			elapsed := time.Since(start)
			c.reader.Idle(time.Now(), elapsed > c.options.ConfirmTimeout)
			if c.logDecided() {
				break
			}
			if c.webConfirms(ctx, elapsed) {
				c.log.infof("zuul-web shows the new configuration")
				return nil
			}
			if err := c.checkQuietFailure(ctx); err != nil {
				return err
			}
			if err := c.reasonToGiveUp(ctx, elapsed); err != nil {
				return err
			}
		}
	}
	return c.logOutcome(ctx)
}

func (c *confirmer) podName() string { return c.target.scheduler.pod.Name }

func (c *confirmer) logDecided() bool { return c.reader.Verdict().Outcome != schedulerlog.Undecided }

func (c *confirmer) logProgress(elapsed time.Duration) {
	state := "waiting for the reconfiguration to begin"
	if c.reader.Running() {
		state = "still reconfiguring"
	}
	c.log.infof("%s in pod %s (%s)", state, c.podName(), elapsed.Round(time.Second))
}

// webConfirms reports whether zuul-web shows the outcome, where the log does not.
func (c *confirmer) webConfirms(ctx context.Context, elapsed time.Duration) bool {
	if c.verifier == nil {
		return false
	}
	timedOut := elapsed > c.options.ConfirmTimeout
	// New tenants or projects can only come from the file, but a log that shows a reconfiguration under way knows more.
	byContent := c.verifier.contentChanges && (!c.reader.Running() || timedOut)
	// A change inside a repository also moves a tenant's time of reload. So that time counts only if the scheduler
	// logs nothing at INFO: otherwise the log would show the command, which must still be waiting its turn.
	byTime := !c.reader.LogsInfo() && (c.command.quietLog || elapsed > c.options.StartTimeout || timedOut)
	return (byContent || byTime) && c.verifier.showsProjects(ctx) && c.verifier.showsReload(ctx)
}

// checkQuietFailure finds lost pipelines without waiting to be sure that a log which says nothing never will.
func (c *confirmer) checkQuietFailure(ctx context.Context) error {
	if c.verifier == nil || c.reader.LogsInfo() {
		return nil
	}
	return c.verifier.checkNoPipelinesLost(ctx)
}

// reasonToGiveUp returns nil while it is worth waiting longer.
func (c *confirmer) reasonToGiveUp(ctx context.Context, elapsed time.Duration) error {
	timedOut := elapsed > c.options.ConfirmTimeout
	neverBegan := !c.reader.Began() && elapsed > c.options.StartTimeout
	switch {
	case c.schedulers.restarted(ctx, c.target.scheduler):
		return &needsFullError{fmt.Sprintf("the scheduler in pod %s stopped during the reconfiguration", c.podName())}
	case timedOut && c.reader.Running():
		return fmt.Errorf("the reconfiguration in pod %s began, but did not end in %s", c.podName(),
			c.options.ConfirmTimeout)
	case timedOut || neverBegan && c.verifier == nil:
		return fmt.Errorf("nothing shows whether pod %s reconfigured, after %s: "+
			"its container must log zuul.Scheduler at INFO, or spec.webURL must reach zuul-web",
			c.podName(), elapsed.Round(time.Second))
	}
	return nil
}

// logOutcome turns the log's verdict into the result of wait.
func (c *confirmer) logOutcome(ctx context.Context) error {
	verdict := c.reader.Verdict()
	if verdict.Outcome == schedulerlog.Failed {
		for _, line := range verdict.Traceback {
			c.log.infof("  | %s", line)
		}
		return &loadError{reason: "the reconfiguration failed in the scheduler: " + verdict.Reason}
	}
	if err := c.checkSource(ctx); err != nil {
		return err
	}
	if verdict.Outcome == schedulerlog.NeedsFull {
		return &needsFullError{verdict.Reason}
	}
	c.log.infof("the scheduler's log confirms the reconfiguration")
	return nil
}

// checkSource catches a wrong spec.path, with which Zuul reloads its old file and reports success.
func (c *confirmer) checkSource(ctx context.Context) error {
	source := c.reader.Source()
	if source == "" || source == c.agents.path {
		return nil
	}
	// The file that Zuul read may be a link to spec.path.
	content, err := c.agents.cat(ctx, c.target.scheduler, source)
	if err != nil || agentapi.Digest(content) == c.target.digest {
		return err
	}
	return fmt.Errorf("pod %s loaded its tenants from %q, and not from %s: "+
		"spec.path must be tenant_config in zuul.conf",
		c.podName(), source, c.agents.path)
}

// followLog sends each line that the target has logged since it got the file, once.
// A stream ends when the log is rotated or a connection drops, and is then opened again.
func followLog(ctx context.Context, containers Containers, target delivery, lines chan<- string, errs chan<- error) {
	cursor := schedulerlog.Cursor{Time: target.since}
	for {
		stream, err := containers.Follow(ctx, target.scheduler.pod, target.scheduler.container, cursor.Time)
		if err != nil {
			send(ctx, errs, err)
		} else {
			for line := range cursor.Lines(stream) {
				send(ctx, lines, line)
			}
			stream.Close()
		}
		if sleep(ctx, checkInterval) != nil {
			return
		}
	}
}

// send gives up when ctx ends.
func send[T any](ctx context.Context, to chan<- T, value T) {
	select {
	case to <- value:
	case <-ctx.Done():
	}
}
