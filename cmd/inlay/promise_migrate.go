package main

import (
	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/promises"
	"github.com/inlay-k8s/inlay/internal/promise"
)

func newPromiseMigrateCommand() *cobra.Command {
	var files cli.Files
	var output cli.Output
	var images imageFlags
	var m promises.Migration
	cmd := &cobra.Command{
		Use:   "migrate -f FILE --image NAME (--push | --archive FILE)",
		Short: "Move a Promise's static dependencies into the pipelines that read them",
		Long: `Migrate moves a Promise's spec.dependencies into an image that it builds, and prints the new Promise.
Each pipeline that reads them gets a first container that writes /kratix/output/static/dependencies.yaml,
so the old readers work unchanged, and a last one that gives the file a name of the Promise's own.
It needs no Docker, and touches no cluster.

Kratix deletes the static dependencies before the pipeline has replaced them. So that no destination prunes
them, suspend its syncing, apply the result, and resume once the pipeline's output is in the state store.`,
		Example: `  inlay promise migrate -f promise.yaml --image registry.example.org/cache-dependencies --push

  # With no registry
  inlay promise migrate -f promise.yaml --base busybox.tar --image localhost/cache-dependencies:v1 --archive image.tar`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			documents, err := files.Load(cmd)
			if err != nil {
				return err
			}
			checker, err := images.checker(cmd, promise.Enforce, promises.Objects(documents))
			if err != nil {
				return err
			}
			m.Registries = images.hosts()
			m.JSON, m.Out, m.Messages = output.JSON, cli.Stdout(cmd), cli.Stderr(cmd)
			return m.Run(cmd.Context(), checker, documents)
		},
	}
	files.AddFlag(cmd, "one Promise, and its ConfigMaps and pull secrets")
	output.AddFlag(cmd, "yaml")
	images.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&m.Image, "image", "", "`name` of the image to build; with no tag, it gets one from its content")
	flags.BoolVar(&m.Push, "push", false, "push the image with Docker's login, and pin it by digest")
	flags.StringVar(&m.Archive, "archive", "", "write the image to this `file`, as an OCI archive")
	flags.StringVar(&m.Base, "base", "",
		"`image` to build on, as a reference or an OCI or Docker archive (default "+promises.DefaultBase+")")
	flags.BoolVar(&m.Options.KeepDependencies, "keep-dependencies", false,
		"leave spec.dependencies in place; the destination gets them twice, which Flux and kustomize refuse")
	flags.StringArrayVar(&m.Options.Pipelines, "pipeline", nil,
		"also give the dependencies to the promise pipeline of this `name`; repeats")
	flags.StringVar(&m.Options.ScheduleFrom, "schedule-from", "",
		"if several configure pipelines get the dependencies, the `name` of the one whose copy is scheduled")
	return cmd
}
