package main

import (
	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli/connect"
	"github.com/inlay-k8s/inlay/internal/cli/kubeconfig"
	"github.com/inlay-k8s/inlay/internal/cli/selftest"
)

func newSelfTestCommand() *cobra.Command {
	var cluster kubeconfig.Flags
	cmd := &cobra.Command{
		Use:   "self-test",
		Short: "Check that a pod is injected and a bad config is refused",
		Long: `Self-test is what helm test runs. It creates a PodConfig that selects no pod, checks that the dry run
of a pod which requires it comes back injected and that a bad config is refused, and deletes the PodConfig.`,
		Example: `  inlay self-test -n openstack`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			live, err := connect.ToInlay(cmd.Context(), &cluster)
			if err != nil {
				return err
			}
			return selftest.Run(cmd.Context(), live, live.Namespace, cmd.OutOrStdout())
		},
	}
	cluster.AddFlags(cmd)
	return cmd
}
