package configupdate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/internal/zuul/sidecar"
)

// command is a reconfiguration to ask for.
type command struct {
	full bool
	// tenants are those that differ, and that a smart reconfiguration must therefore reload or remove.
	tenants []string
	// rollback means that Zuul has a bad file stored, which stops any scheduler that restarts.
	// The command then waits for no pod but the one that takes it.
	rollback bool
}

// String returns the name that Zuul knows it by.
func (c command) String() string {
	if c.full {
		return "full-reconfigure"
	}
	return "smart-reconfigure"
}

// loadError means that Zuul was seen to fail on a file.
type loadError struct{ cause string }

func (e *loadError) Error() string { return "the reconfiguration failed in the scheduler: " + e.cause }

// againError means that nothing went wrong with the file, but only a full reconfiguration can show that it is loaded.
type againError struct{ reason string }

func (e *againError) Error() string { return e.reason }

// load gives f to every scheduler and returns nil once Zuul is seen to have loaded it.
func (r *run) load(ctx context.Context, f *file, cmd command) error {
	for attempt := 1; ; attempt++ {
		witness := r.newWebWitness(ctx, f, cmd)
		target, err := r.start(ctx, f, cmd)
		if err != nil {
			return err
		}
		err = r.confirm(ctx, target, cmd, witness)
		if err == nil {
			witness.warnOfNewErrors(ctx, r.Log)
		}
		if _, again := errors.AsType[*againError](err); !again || attempt == maxAttempts {
			return err
		}
		r.Log.Warnf("%v; reconfiguring again, in full", err)
		cmd.full = true
	}
}

// start delivers f to all schedulers and sends the command to one. The others follow it through ZooKeeper.
func (r *run) start(ctx context.Context, f *file, cmd command) (delivery, error) {
	deadline, mode := time.Now().Add(r.PodTimeout), adopting
	if cmd.rollback {
		mode = bestEffort
	}
	for delay := pollInterval; ; delay = min(2*delay, 8*pollInterval) {
		all, err := r.deliver(ctx, f, mode)
		if err != nil && !cmd.rollback {
			return delivery{}, err
		} else if err != nil {
			r.warnOnce("%v", err)
		}
		// A scheduler that is not ready is still priming, and would keep the command waiting.
		ready := func(d delivery) bool { return sidecar.Status(d.pod, d.container).Ready }
		if i := slices.IndexFunc(all, ready); i > 0 {
			all[0], all[i] = all[i], all[0]
		}
		err = errors.New("no scheduler container is running")
		for _, d := range all {
			if !d.runs(d.container) {
				continue
			}
			if err = r.send(ctx, d.scheduler, f, cmd); err == nil {
				r.Log.Printf("sent %s to pod %s\n", cmd, d.pod.Name)
				return d, nil
			}
			err = fmt.Errorf("pod %s: %w", d.pod.Name, err)
		}
		if time.Now().After(deadline) {
			return delivery{}, fmt.Errorf("no scheduler took the command in %s: %w", r.PodTimeout, err)
		}
		r.printOnce("waiting for a scheduler to take the command: %v", err)
		if err := pause(ctx, delay); err != nil {
			return delivery{}, err
		}
	}
}

func (r *run) send(ctx context.Context, s scheduler, f *file, cmd command) error {
	reply, _, err := r.call(ctx, s, agentapi.Request{Command: agentapi.Reconfigure, Socket: r.spec.Socket, Digest: f.digest, Full: cmd.full}, nil)
	if reply.Unreachable == "" {
		// With no answer at all, the command may have gone through.
		r.sent = r.sent || reply.Error == ""
		return err
	}
	if _, err := r.exec(ctx, s, s.container, []string{"zuul-scheduler", cmd.String()}, nil); err != nil {
		return fmt.Errorf("the agent cannot open the socket (%s), and zuul-scheduler failed: %w", reply.Unreachable, err)
	}
	r.printOnce("the agent cannot open the socket (%s), so zuul-scheduler was run instead", reply.Unreachable)
	r.sent = true
	return nil
}
