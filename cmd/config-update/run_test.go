package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/inlay-k8s/inlay/internal/cli"
)

func TestClusterCommandsRefuseWrongUsage(t *testing.T) {
	for want, args := range map[string][]string{
		"--name is needed":        {"trigger"},
		"whole number of seconds": {"run", "--name=zuul", "--lease-duration=1500ms"},
		"must be above zero":      {"run", "--name=zuul", "--progress-interval=0s"},
	} {
		runOffline(t, "", slices.Concat(args, []string{"--kubeconfig=absent"})...).expect(t, 2, "", want)
	}
}

// The Job gives up on the codes of a result, so a pod that is told to stop must not exit with one.
func TestInterruptedRunHasNoResult(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		interrupt()
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer server.Close()
	enterTree(t, "kubeconfig", fmt.Sprintf(`{current-context: c,
		contexts: [{name: c, context: {cluster: c}}],
		clusters: [{name: c, cluster: {server: %q}}]}`, server.URL))
	root := newRootCommand()
	root.SetErr(io.Discard)
	if code := cli.Run(ctx, root, []string{"run", "--name=zuul", "--kubeconfig=kubeconfig"}); code != 130 {
		t.Errorf("the exit code is %d", code)
	}
}
