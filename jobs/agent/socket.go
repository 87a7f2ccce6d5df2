package agent

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/inlay-k8s/inlay/internal/agentapi"
)

// reconfigure sends one command to the scheduler.
func reconfigure(ctx context.Context, req agentapi.Request) (agentapi.Reply, error) {
	// A reconfigure on a scheduler with a stale file would revert the whole cluster.
	reply, err := digestFile(req.Path)
	if err != nil {
		return reply, err
	}
	if reply.Digest == "" || reply.Digest != req.Digest {
		return reply, fmt.Errorf("%s is %s, not %s", req.Path, cmp.Or(reply.Digest, "missing"), req.Digest)
	}
	command := "smart-reconfigure\n"
	if req.Full {
		command = "full-reconfigure\n"
	}
	if err := context.Cause(ctx); err != nil {
		return reply, err
	}

	// A connection that closes without a whole line jams Zuul's listener until it restarts.
	// So from here on nothing is cancelled, and the line goes out in one write.
	reply.Time = time.Now()
	conn, err := net.Dial("unix", req.Socket)
	if err != nil {
		reply.Unreachable = err.Error()
		return reply, nil
	}
	defer conn.Close()
	_, err = io.WriteString(conn, command)
	return reply, err
}
