package main

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/test/apiserver"
	"github.com/inlay-k8s/inlay/test/programs"
)

//go:embed promise-crd.yaml
var promiseCRD []byte

func main() {
	cli.Main(&cobra.Command{
		Use:  "demo",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return run(cmd.Context(), cli.Stdout(cmd)) },
	})
}

func run(ctx context.Context, out *cli.Printer) (err error) {
	out.Printf("Starting etcd and kube-apiserver on loopback...\n")
	server, err := apiserver.Start(ctx)
	if err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, server.Stop())
		if err == nil {
			out.Printf("\nStopped the servers and deleted their data. Next: docs/podconfig.md.\n")
		}
	}()

	out.Printf("Building Inlay and starting inlay serve (a first build takes some minutes)...\n")
	t := &tour{server: server, out: out, programs: map[string]string{}}
	t.programs["inlay"], err = server.Binary()
	if err != nil {
		return err
	}
	t.programs["config-update"], err = programs.Build(ctx, "./cmd/config-update", server.Dir)
	if err != nil {
		return err
	}
	t.programs["kubectl"], err = programs.Find(ctx, "kubectl")
	if err != nil {
		return err
	}
	crd := filepath.Join(server.Dir, "promise-crd.yaml")
	if err := errors.Join(os.WriteFile(crd, promiseCRD, 0o600), server.InstallCRDs(crd)); err != nil {
		return err
	}
	inlay, err := server.Install(ctx, apiserver.Options{Set: []string{"promises.registries={none}"}})
	if err != nil {
		return err
	}
	// The API server is about to go with all its objects, so only the process needs ending.
	defer inlay.Replicas[0].Kill()

	for _, part := range []func(context.Context) error{t.podConfig, t.refusal, t.promise, t.tenants} {
		if err := part(ctx); err != nil {
			return err
		}
	}
	return nil
}
