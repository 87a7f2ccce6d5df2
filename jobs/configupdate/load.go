package configupdate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/inlay-k8s/inlay/internal/zuul/zuulweb"
)

// command is a reconfiguration to ask for.
type command struct {
	full bool
	// tenants are those that differ, and that a smart reconfiguration must therefore reload or remove.
	tenants []string
	// withPipelines are the tenants that must have a pipeline afterwards.
	withPipelines []string
	// quietLog means that the scheduler is known to log nothing at INFO.
	quietLog bool
	// rollback means that Zuul may have a bad file stored, which stops any scheduler that restarts.
	// The command then waits for no pod but the one that takes it.
	rollback bool
}

// String returns the name that Zuul knows the command by.
func (c command) String() string {
	if c.full {
		return "full-reconfigure"
	}
	return "smart-reconfigure"
}

// loadError means that Zuul was seen to fail on a file, or to lose a tenant's pipelines by it.
type loadError struct {
	reason string
	// quietLog is true if the scheduler logged nothing at INFO meanwhile.
	quietLog bool
}

func (e *loadError) Error() string { return e.reason }

// needsFullError means that nothing is wrong with the file, but only a full reconfiguration can show that it is loaded.
type needsFullError struct{ reason string }

func (e *needsFullError) Error() string { return e.reason }

// delivery is a scheduler that has a file.
type delivery struct {
	scheduler scheduler
	digest    string
	// since is a time, on the pod's clock, from which the scheduler has had the file.
	since time.Time
}

// loader has Zuul load a file.
type loader struct {
	options    Options
	schedulers *schedulerSet
	agents     *agentClient
	// web is nil without spec.webURL.
	web *zuulweb.Client
	log *logger

	// setAside is the digest of the file to go back to, of which agents keep a copy when they replace it.
	setAside string
	// sent is true once a command may have reached Zuul.
	sent bool
}

// load delivers file to every scheduler, and returns nil once Zuul is seen to have loaded it.
func (l *loader) load(ctx context.Context, file *tenantFile, cmd command) error {
	for attempt := 1; ; attempt++ {
		verifier, webErr := newWebVerifier(ctx, l.web, file.parsed, cmd, l.log)
		if webErr != nil {
			l.log.warnOncef("%v", webErr)
		}
		target, err := l.start(ctx, file, cmd)
		if err != nil {
			return err
		}
		confirmer := &confirmer{
			options: l.options, schedulers: l.schedulers, agents: l.agents, log: l.log,
			target: target, command: cmd, verifier: verifier,
		}
		err = confirmer.confirm(ctx)
		// Only zuul-web shows that a tenant still has its pipelines.
		if err == nil && len(cmd.withPipelines) > 0 {
			return webErr
		}
		_, needsFull := errors.AsType[*needsFullError](err)
		if !needsFull || attempt == maxAttempts {
			return err
		}
		l.log.warnf("%v; reconfiguring again, in full", err)
		cmd.full = true
	}
}

// start delivers file to all schedulers and sends the command to one. The others follow that one through ZooKeeper.
func (l *loader) start(ctx context.Context, file *tenantFile, cmd command) (delivery, error) {
	deadline := time.Now().Add(l.options.PodTimeout)
	mode := adopting
	if cmd.rollback {
		mode = bestEffort
	}
	for delay := pollInterval; ; delay = min(2*delay, 8*pollInterval) {
		deliveries, err := l.deliver(ctx, file, mode)
		if err != nil && !cmd.rollback {
			return delivery{}, err
		}
		if err != nil {
			l.log.warnOncef("%v", err)
		}
		target, err := l.sendToOne(ctx, deliveries, cmd)
		if err == nil {
			return target, nil
		}
		if time.Now().After(deadline) {
			return delivery{}, fmt.Errorf("no scheduler took the command in %s: %w", l.options.PodTimeout, err)
		}
		l.log.infoOncef("waiting for a scheduler to take the command: %v", err)
		if err := sleep(ctx, delay); err != nil {
			return delivery{}, err
		}
	}
}

// sendToOne returns the first scheduler that takes the command. It tries a ready one first,
// since one that is not ready is still loading its tenants, and would keep the command waiting.
func (l *loader) sendToOne(ctx context.Context, deliveries []delivery, cmd command) (delivery, error) {
	ready := slices.IndexFunc(deliveries, func(d delivery) bool { return d.scheduler.status().Ready })
	if ready > 0 {
		deliveries[0], deliveries[ready] = deliveries[ready], deliveries[0]
	}
	lastErr := errors.New("no scheduler container is running")
	for _, d := range deliveries {
		if !d.scheduler.running() {
			continue
		}
		maybeSent, err := l.agents.reconfigure(ctx, d.scheduler, d.digest, cmd)
		l.sent = l.sent || maybeSent
		if err == nil {
			l.log.infof("sent %s to pod %s", cmd, d.scheduler.pod.Name)
			return d, nil
		}
		lastErr = fmt.Errorf("pod %s: %w", d.scheduler.pod.Name, err)
	}
	return delivery{}, lastErr
}

// deliver gives file to every scheduler that lacks it.
func (l *loader) deliver(ctx context.Context, file *tenantFile, mode visitMode) ([]delivery, error) {
	var deliveries []delivery
	err := l.schedulers.forEach(ctx, mode, func(s scheduler) error {
		reply, err := l.agents.stat(ctx, s)
		if err == nil && reply.Digest != file.digest {
			reply, err = l.agents.put(ctx, s, file, l.setAside)
		}
		if err != nil {
			return err
		}
		deliveries = append(deliveries, delivery{scheduler: s, digest: file.digest, since: reply.Time})
		return nil
	})
	return deliveries, err
}
