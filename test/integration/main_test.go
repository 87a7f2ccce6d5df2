package integration

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/test/apiserver"
	"github.com/inlay-k8s/inlay/test/programs"
)

// All tests share one API server and one install of two replicas. Those that stop a replica or call
// reinstall must not call t.Parallel; the rest should.
var (
	cluster *apiserver.Server
	inlay   *apiserver.Inlay
)

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		log.Fatal(err)
	}
}

func run(m *testing.M) (err error) {
	ctx := context.Background()
	etcd, err := programs.CurrentEtcd(ctx)
	if err != nil {
		return err
	}
	cluster, err = apiserver.StartOn(ctx, etcd)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()
	inlay, err = cluster.Install(ctx, apiserver.Options{Replicas: 2})
	if err != nil {
		return err
	}
	if m.Run() != 0 {
		logs := inlay.Logs()
		fmt.Fprintln(os.Stderr, "The end of Inlay's log:\n"+logs[max(0, len(logs)-4000):])
	}
	return inlay.Uninstall(ctx)
}

// namespace returns a fresh namespace. If the test fails, it shows what Inlay logged about it.
func namespace(t *testing.T) string {
	t.Helper()
	name := cluster.Namespace(t)
	t.Cleanup(func() {
		if !t.Failed() {
			return
		}
		for line := range strings.Lines(inlay.Logs()) {
			if strings.Contains(line, name) {
				t.Log(strings.TrimSpace(line))
			}
		}
	})
	return name
}

// reinstall runs Inlay with other options until the test ends.
func reinstall(t *testing.T, options apiserver.Options) {
	t.Helper()
	previous, err := inlay.Reinstall(t.Context(), options)
	t.Cleanup(func() {
		if _, err := inlay.Reinstall(context.WithoutCancel(t.Context()), previous); err != nil {
			t.Fatal(err)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}
