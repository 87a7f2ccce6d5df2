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
		Long: `Migrate builds an image that writes a Promise's dependencies to /kratix/output/static/dependencies.yaml,
puts it first in each pipeline that reads them, empties spec.dependencies, and prints the Promise.
The old readers then work unchanged. It needs no Docker and no base image, and touches no cluster.

Emptying spec.dependencies can make a destination prune them before the pipeline has run. On a live
platform, apply the result of --keep-dependencies first, and then migrate that result.`,
		Example: `  inlay promise migrate -f promise.yaml --image registry.example.org/cache-dependencies --push --keep-dependencies > step1.yaml
  inlay promise migrate -f step1.yaml --image registry.example.org/cache-dependencies --push > step2.yaml

  # With no registry
  inlay promise migrate -f promise.yaml --image localhost/cache-dependencies:v1 --archive image.tar`,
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
	flags.BoolVar(&m.Options.KeepDependencies, "keep-dependencies", false, "leave spec.dependencies in place, as a first step that prunes nothing")
	flags.StringArrayVar(&m.Options.Pipelines, "pipeline", nil, "also give the dependencies to the promise pipeline of this `name`; repeats")
	return cmd
}
