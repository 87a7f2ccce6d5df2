package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/inlay-k8s/inlay/internal/cli"
)

// useServer makes a handler the cluster of the default kubeconfig.
func useServer(t *testing.T, handler http.HandlerFunc) {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	path := filepath.Join(t.TempDir(), "kubeconfig")
	text := fmt.Sprintf(`
current-context: lab
contexts: [{name: lab, context: {cluster: c}}]
clusters: [{name: c, cluster: {server: %q}}]
`, server.URL)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KUBECONFIG", path)
}

var clusterCommands = []string{"status", "self-test", "explain nova", "diff -f -"}

func TestAClusterWithoutInlayIsNamed(t *testing.T) {
	useServer(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api" && r.URL.Path != "/apis" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, "{}")
	})
	for _, line := range clusterCommands {
		got := runOffline(t, "", line)
		if got.code != 1 || !strings.Contains(got.stderr, "does not have Inlay; install its chart") {
			t.Errorf("inlay %s: got %+v", line, got)
		}
	}
}

func TestInterruptStopsTheWaitForACluster(t *testing.T) {
	for _, line := range clusterCommands {
		ctx, interrupt := context.WithCancel(t.Context())
		useServer(t, func(_ http.ResponseWriter, r *http.Request) {
			interrupt()
			<-r.Context().Done()
		})
		var stderr strings.Builder
		root, start := newRootCommand(), time.Now()
		root.SetErr(&stderr)
		cli.Run(ctx, root, strings.Fields(line))
		if stderr.String() != "error: interrupted\n" || time.Since(start) > 20*time.Second {
			t.Errorf("inlay %s: after %s, got %q", line, time.Since(start), stderr.String())
		}
	}
}

func TestContextsAreCompleted(t *testing.T) {
	useServer(t, http.NotFound)
	if got := runOffline(t, "", "__complete status --context l").ok(t); got != "lab\n:4\n" {
		t.Errorf("got %q", got)
	}
}
