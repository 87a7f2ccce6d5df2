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

// execTimeout bounds one exec, both here and in the agent.
const execTimeout = 3 * time.Minute

// agentClient runs commands in a scheduler's pod. Nothing runs once the Lease is in doubt.
type agentClient struct {
	containers Containers
	// path and socket are the spec's.
	path, socket string
	lease        *lease
	log          *logger
}

// exec returns a command's output.
func (c *agentClient) exec(
	ctx context.Context, s scheduler, container string, argv []string, stdin io.Reader,
) ([]byte, error) {
	if err := c.lease.check(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, execTimeout, fmt.Errorf("no answer in %s", execTimeout))
	defer cancel()
	var stdout bytes.Buffer
	err := c.containers.Exec(ctx, s.pod, container, argv, stdin, &stdout)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return stdout.Bytes(), err
}

// call returns the agent's reply and whatever followed it. A reply that holds an error comes with that error.
func (c *agentClient) call(
	ctx context.Context, s scheduler, req agentapi.Request, stdin io.Reader,
) (agentapi.Reply, []byte, error) {
	req.Path, req.Timeout = c.path, execTimeout
	out, execErr := c.exec(ctx, s, s.agent, req.Argv(), stdin)
	line, rest, _ := bytes.Cut(out, []byte("\n"))
	var reply agentapi.Reply
	err := json.Unmarshal(line, &reply)
	if err != nil || reply.Time.IsZero() {
		return agentapi.Reply{}, nil, cmp.Or(execErr, errors.New("the agent did not answer"))
	}
	if reply.Error != "" {
		return reply, nil, errors.New(reply.Error)
	}
	return reply, rest, nil
}

// stat describes the pod's tenant file.
func (c *agentClient) stat(ctx context.Context, s scheduler) (agentapi.Reply, error) {
	reply, _, err := c.call(ctx, s, agentapi.Request{Command: agentapi.Stat}, nil)
	return reply, err
}

// put replaces the pod's tenant file. The agent keeps a copy of the old one if its digest is setAside.
func (c *agentClient) put(ctx context.Context, s scheduler, file *tenantFile, setAside string) (agentapi.Reply, error) {
	content := file.parsed.Data
	req := agentapi.Request{Command: agentapi.Put, Digest: file.digest, Length: int64(len(content)), SetAside: setAside}
	reply, _, err := c.call(ctx, s, req, bytes.NewReader(content))
	if err == nil {
		c.log.infof("delivered %d bytes to pod %s", reply.Length, s.pod.Name)
	}
	return reply, err
}

// get returns the pod's file with this digest, or nil if it has none.
func (c *agentClient) get(ctx context.Context, s scheduler, digest string) ([]byte, error) {
	var lastErr error
	for range maxAttempts {
		reply, content, err := c.call(ctx, s, agentapi.Request{Command: agentapi.Get, Digest: digest}, nil)
		switch {
		case err != nil:
			lastErr = err
		case reply.Digest == "":
			return nil, nil
		case agentapi.Digest(content) == digest:
			return content, nil
		default:
			lastErr = fmt.Errorf("the transfer was cut after %d of %d bytes", len(content), reply.Length)
		}
	}
	return nil, lastErr
}

// reconfigure sends cmd to the scheduler, provided that its file has this digest.
// Even with an error, maybeSent is true if the command may have gone through.
func (c *agentClient) reconfigure(
	ctx context.Context, s scheduler, digest string, cmd command,
) (maybeSent bool, err error) {
	req := agentapi.Request{Command: agentapi.Reconfigure, Socket: c.socket, Digest: digest, Full: cmd.full}
	reply, _, err := c.call(ctx, s, req, nil)
	if reply.Unreachable == "" {
		return reply.Error == "", err
	}
	if _, err := c.exec(ctx, s, s.container, []string{"zuul-scheduler", cmd.String()}, nil); err != nil {
		return false, fmt.Errorf("the agent cannot open the socket (%s), and zuul-scheduler failed: %w",
			reply.Unreachable, err)
	}
	c.log.infoOncef("the agent cannot open the socket (%s), so zuul-scheduler was run instead", reply.Unreachable)
	return true, nil
}

// cat returns a file as the scheduler's own container sees it, or nil if it cannot be read there. It needs no agent.
func (c *agentClient) cat(ctx context.Context, s scheduler, path string) ([]byte, error) {
	if !s.running() {
		return nil, nil
	}
	content, err := c.exec(ctx, s, s.container, []string{"cat", "--", path}, nil)
	if _, exited := errors.AsType[exec.ExitError](err); exited {
		c.log.warnOncef("pod %s: %v", s.pod.Name, err)
		return nil, nil
	}
	return content, err
}
