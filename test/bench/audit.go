package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/inlay-k8s/inlay/test/kube"
)

const auditLog = "audit.log"

// auditPolicy logs each of Inlay's requests, except its watches and the renewals of its lease.
const auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - {level: None, verbs: [watch]}
  - level: None
    namespaces: [` + kube.InlayNamespace + `]
    resources: [{group: coordination.k8s.io, resources: [leases]}]
  - {level: Metadata, users: ["system:serviceaccount:` + kube.InlayNamespace + `:inlay"]}
`

// apiCall is an entry of the API server's audit log.
type apiCall struct {
	Verb     string    `json:"verb"`
	URI      string    `json:"requestURI"`
	Received time.Time `json:"requestReceivedTimestamp"`
}

type apiCalls []apiCall

// apiCalls returns the requests that Inlay has made so far, as the API server saw them.
func (b *bench) apiCalls() (apiCalls, error) {
	log, err := os.ReadFile(filepath.Join(b.dir, auditLog))
	if err != nil {
		return nil, err
	}
	var calls apiCalls
	for line := range strings.Lines(string(log)) {
		if !strings.HasSuffix(line, "\n") {
			break // The API server is still writing it.
		}
		var call apiCall
		if err := json.Unmarshal([]byte(line), &call); err != nil {
			return nil, err
		}
		calls = append(calls, call)
	}
	if len(calls) == 0 {
		return nil, errors.New("the audit log has none of Inlay's requests")
	}
	return calls, nil
}

func (calls apiCalls) between(start, end time.Time) apiCalls {
	return slices.DeleteFunc(slices.Clone(calls), func(c apiCall) bool {
		return c.Received.Before(start) || c.Received.After(end)
	})
}

func (calls apiCalls) writes() apiCalls {
	return slices.DeleteFunc(slices.Clone(calls), func(c apiCall) bool { return c.Verb == "get" || c.Verb == "list" })
}

// awaitIdle waits until Inlay has made no request for that long.
func (b *bench) awaitIdle(ctx context.Context, idle time.Duration) error {
	if err := sleep(ctx, idle); err != nil {
		return err
	}
	return kube.Poll(ctx, func() error {
		calls, err := b.apiCalls()
		if err != nil {
			return err
		}
		if last := calls[len(calls)-1]; time.Since(last.Received) < idle {
			return errors.New("inlay serve is still busy, with " + last.Verb + " " + last.URI)
		}
		return nil
	})
}
