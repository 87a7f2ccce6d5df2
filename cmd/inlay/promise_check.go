package main

import (
	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/promises"
)

func newPromiseCheckCommand() *cobra.Command {
	var files cli.Files
	var output cli.Output
	var images imageFlags
	cmd := &cobra.Command{
		Use:   "check -f FILE",
		Short: "Check Promises as the webhook would, with no cluster",
		Long: `Check follows what each pipeline container would run, in the Promise, its ConfigMaps and its image,
and reports where it reads the static dependencies. It runs nothing. It exits 1 if it rejects any.

ConfigMaps and pull secrets are taken from the files. Docker's logins are used too.`,
		Example: `  inlay promise check -f promise.yaml
  inlay promise check -f promises/ --no-images -o json`,
		Args: cobra.NoArgs,
	}
	mode := addModeFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		documents, err := files.Load(cmd)
		if err != nil {
			return err
		}
		checker, err := images.checker(cmd, *mode, promises.Objects(documents))
		if err != nil {
			return err
		}
		reports, err := promises.Check(cmd.Context(), checker, documents)
		if err != nil {
			return err
		}
		return promises.Print(cli.Stdout(cmd), reports, output.JSON)
	}
	files.AddFlag(cmd, "Promises or PromiseRevisions, and their ConfigMaps and pull secrets")
	output.AddFlag(cmd, "text")
	images.add(cmd)
	return cmd
}
