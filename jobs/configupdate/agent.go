package configupdate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"k8s.io/client-go/util/exec"

	"github.com/inlay-k8s/inlay/internal/agentapi"
)

// execTimeout bounds one exec at both of its ends.
const execTimeout = 3 * time.Minute

// exec returns a command's output. Nothing runs once the Lease is in doubt.
func (r *run) exec(ctx context.Context, s scheduler, container string, argv []string, stdin io.Reader) ([]byte, error) {
	if err := r.lease.check(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, execTimeout, fmt.Errorf("no answer in %s", execTimeout))
	defer cancel()
	var stdout bytes.Buffer
	err := r.Containers.Exec(ctx, s.pod, container, argv, stdin, &stdout)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return stdout.Bytes(), err
}

// call returns the agent's reply and whatever followed it. A reply that holds an error comes with that error.
func (r *run) call(ctx context.Context, s scheduler, req agentapi.Request, stdin io.Reader) (agentapi.Reply, []byte, error) {
	req.Path, req.Timeout = r.spec.Path, execTimeout
	out, err := r.exec(ctx, s, s.agent, req.Argv(), stdin)
	line, rest, _ := bytes.Cut(out, []byte("\n"))
	var reply agentapi.Reply
	if json.Unmarshal(line, &reply) != nil || reply.Time.IsZero() {
		return agentapi.Reply{}, nil, cmp.Or(err, errors.New("the agent did not answer"))
	}
	if reply.Error != "" {
		return reply, nil, errors.New(reply.Error)
	}
	return reply, rest, nil
}

// cat returns a file as the scheduler's own container sees it, or nil if it cannot be read there.
func (r *run) cat(ctx context.Context, s scheduler, path string) ([]byte, error) {
	if !s.runs(s.container) {
		return nil, nil
	}
	content, err := r.exec(ctx, s, s.container, []string{"cat", "--", path}, nil)
	if _, ran := errors.AsType[exec.ExitError](err); ran {
		r.warnOnce("pod %s: %v", s.pod.Name, err)
		return nil, nil
	}
	return content, err
}

// inspect finds which file a scheduler has. It changes nothing in the pod.
func (r *run) inspect(ctx context.Context, s scheduler) (holding, error) {
	if s.agent == "" {
		content, err := r.cat(ctx, s, r.spec.Path)
		if err != nil || len(content) == 0 {
			return holding{scheduler: s}, err
		}
		return holding{s, agentapi.Digest(content), content}, nil
	}
	reply, _, err := r.call(ctx, s, agentapi.Request{Command: agentapi.Stat}, nil)
	if reply.Unwritable != "" {
		err = permanentError{fmt.Errorf("%s; give the pod a securityContext.runAsUser that owns the directory", reply.Unwritable)}
	}
	return holding{scheduler: s, digest: reply.Digest}, err
}

// download returns nil if the scheduler has no file with this digest.
func (r *run) download(ctx context.Context, s scheduler, digest string) (content []byte, err error) {
	for range maxAttempts {
		var reply agentapi.Reply
		reply, content, err = r.call(ctx, s, agentapi.Request{Command: agentapi.Get, Digest: digest}, nil)
		switch {
		case err != nil:
		case reply.Digest == "":
			return nil, nil
		case agentapi.Digest(content) == digest:
			return content, nil
		default:
			err = fmt.Errorf("the transfer was cut after %d of %d bytes", len(content), reply.Length)
		}
	}
	return nil, err
}

// delivery is a scheduler that has the file.
type delivery struct {
	scheduler
	digest string
	// since is a time, on the pod's clock, from which it has had it.
	since time.Time
}

// deliver gives f to every scheduler that lacks it.
func (r *run) deliver(ctx context.Context, f *file, mode visitMode) ([]delivery, error) {
	put := agentapi.Request{Command: agentapi.Put, Digest: f.digest, Length: int64(len(f.Data))}
	if pending := r.record.Pending; pending != nil {
		put.SetAside = pending.Previous
	}
	var done []delivery
	err := r.visit(ctx, mode, func(s scheduler) error {
		reply, _, err := r.call(ctx, s, agentapi.Request{Command: agentapi.Stat}, nil)
		if err != nil {
			return err
		}
		if reply.Digest != f.digest {
			if reply, _, err = r.call(ctx, s, put, bytes.NewReader(f.Data)); err != nil {
				return err
			}
			r.Log.Printf("delivered %d bytes to pod %s\n", reply.Length, s.pod.Name)
		}
		done = append(done, delivery{s, f.digest, reply.Time})
		return nil
	})
	return done, err
}
