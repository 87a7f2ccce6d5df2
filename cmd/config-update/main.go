// Config-update makes Zuul's tenant file from a config repository, and has running schedulers load it.
package main

import (
	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
)

func main() { cli.Main(newRootCommand()) }

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "config-update",
		Short: "Regenerate Zuul's main.yaml and reconfigure Zuul with no restart",
		Long: `Config-update makes Zuul's tenant file, main.yaml, from a config repository and checks it.
It hands the file to every scheduler, has Zuul reconfigure, and proves that this worked or rolls back.

Results go to stdout and messages to stderr. The exit code is 0 for success, warnings included,
1 for something refused or failed, and 2 for wrong usage. Run and trigger --wait add 3 for
rolled back and 4 for unconfirmed.`,
		Example: `  # Before a merge: make and check the file from a working tree
  config-update generate --dir . --gateway-url https://sf.example.org

  # After a merge: start the Job in the cluster, and exit as it does
  config-update trigger --name zuul -n sf --wait`,
	}
	root.AddCommand(
		newGenerateCommand(),
		newCheckCommand(),
		newRunCommand(),
		newTriggerCommand(),
		newFirstFileCommand(),
	)
	return root
}
