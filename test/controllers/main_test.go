package controllers

import (
	"context"
	"errors"
	"flag"
	"log"
	"testing"

	"github.com/inlay-k8s/inlay/test/apiserver"
	"github.com/inlay-k8s/inlay/test/standin"
)

// All tests share one cluster and one install of two replicas. Those that install another must not call t.Parallel.
var (
	cluster *apiserver.Server
	inlay   *apiserver.Inlay
	nodes   *standin.Nodes
)

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		log.Fatal(err)
	}
}

func run(m *testing.M) (err error) {
	// The tests mostly wait.
	if err := flag.Set("test.parallel", "24"); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if cluster, err = apiserver.Start(ctx); err != nil {
		return err
	}
	defer func() {
		cancel()
		err = errors.Join(err, cluster.Stop())
	}()
	stop, err := cluster.RunControllers(ctx)
	if err != nil {
		return err
	}
	defer stop()
	if nodes, err = standin.Start(ctx, cluster.Cluster); err != nil {
		return err
	}
	if inlay, err = cluster.Install(ctx, apiserver.Options{Replicas: 2}); err != nil {
		return err
	}
	m.Run()
	return inlay.Uninstall(ctx)
}
