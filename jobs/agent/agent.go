package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/inlay-k8s/inlay/internal/agentapi"
)

// Agent is the agent's surroundings.
type Agent struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// The directories that package agentapi describes.
	StateDir, RecordDir, OriginalDir string
	// Generator is the command that prints a tenant file. It may be given --ref.
	Generator []string
}

// InPod returns the agent of this process, in a container that package sidecar described.
func InPod() *Agent {
	return &Agent{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		StateDir: agentapi.StateDir, RecordDir: agentapi.RecordDir, OriginalDir: agentapi.OriginalDir,
		Generator: []string{agentapi.Generator, "first-file"},
	}
}

// Run carries out a request.
func (a *Agent) Run(ctx context.Context, req agentapi.Request) error {
	if req.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, req.Timeout)
		defer cancel()
	}
	switch req.Command {
	case agentapi.Serve:
		return a.serve(ctx, req)
	case agentapi.Idle:
		<-ctx.Done()
		return nil
	case agentapi.Ready:
		if !a.provided() {
			return errors.New("waiting for the tenant file; the log of container inlay-agent says why")
		}
		return nil
	case agentapi.Stat:
		return a.answer(stat(req.Path))
	case agentapi.Get:
		return a.get(req)
	case agentapi.Put:
		return a.answer(a.put(ctx, req))
	case agentapi.Reconfigure:
		return a.answer(reconfigure(ctx, req))
	}
	return fmt.Errorf("unknown command %q", req.Command)
}

// answer writes the reply, which carries err to the caller, and returns err.
func (a *Agent) answer(reply agentapi.Reply, err error) error {
	if err != nil {
		reply = agentapi.Reply{Error: err.Error()}
	}
	if reply.Time.IsZero() {
		reply.Time = time.Now()
	}
	return errors.Join(err, json.NewEncoder(a.Stdout).Encode(reply))
}

func (a *Agent) logf(format string, args ...any) {
	fmt.Fprintf(a.Stderr, format+"\n", args...)
}
