package main

import "github.com/spf13/cobra"

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "inlay",
		Short: "Change the configuration of software on Kubernetes without forking its chart or image",
		Long: `Inlay changes the configuration of software on Kubernetes without a fork of its chart or image,
and refuses a change that would break it.

Results go to stdout and messages to stderr. The exit code is 0 for success, warnings included,
1 for something refused or failed, and 2 for wrong usage.`,
		Example: `  # See the files that a PodConfig gives, with no cluster
  inlay render -f podconfig.yaml

  # See what applying it would change and restart
  inlay diff -f podconfig.yaml`,
	}
	root.AddCommand(
		newRenderCommand(),
		newInjectCommand(),
		newDiffCommand(),
		newGetCommand(),
		newExplainCommand(),
		newSchemaCommand(),
		newImportCommand(),
		newStatusCommand(),
		newRolloutCommand(),
		newPromiseCommand(),
		newSelfTestCommand(),
		newServeCommand(),
	)
	return root
}
