package main

import (
	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/connect"
	"github.com/inlay-k8s/inlay/internal/cli/kubeconfig"
	"github.com/inlay-k8s/inlay/internal/cli/promises"
	"github.com/inlay-k8s/inlay/internal/promise/cluster"
)

func newPromiseAuditCommand() *cobra.Command {
	var target kubeconfig.Flags
	var output cli.Output
	var images imageFlags
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Check every Promise and PromiseRevision in a cluster, before a Kratix upgrade",
		Long: `Audit checks the installed Promises and their revisions, and that each Promise with static dependencies
has exactly one Work for them. It changes nothing, and Inlay need not be installed. It exits 1 if it rejects any.`,
		Example: `  inlay promise audit
  inlay promise audit --context platform --registries registry.example.org -o json`,
		Args: cobra.NoArgs,
	}
	mode := addModeFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		live, err := connect.ToCluster(cmd.Context(), &target)
		if err != nil {
			return err
		}
		checker, err := images.checker(cmd, *mode, cluster.Objects{Reader: live})
		if err != nil {
			return err
		}
		reports, err := cluster.Audit(cmd.Context(), checker, live)
		if err != nil {
			return err
		}
		if len(reports) == 0 && !output.JSON {
			cli.Stderr(cmd).Printf("The cluster at %s has no Promises.\n", live.Config.Host)
			return nil
		}
		return promises.Print(cli.Stdout(cmd), reports, output.JSON)
	}
	target.AddFlags(cmd)
	cmd.Flag("namespace").Hidden = true // Promises have none.
	output.AddFlag(cmd, "text")
	images.add(cmd)
	return cmd
}
