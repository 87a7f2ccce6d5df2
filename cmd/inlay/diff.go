package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/impact"
)

func newDiffCommand() *cobra.Command {
	var (
		in       input
		cluster  cli.Cluster
		output   cli.Output
		deleting bool
	)
	cmd := &cobra.Command{
		Use:   "diff -f FILE...",
		Short: "Show which options would change in the cluster, and what would restart",
		Long: `Show what applying the input would do to running pods: the options, mounts and variables that would change,
and the workloads that would restart. Configs, Secrets, ConfigMaps and ConfigSchemas in the input take the
place of the cluster's; workloads in it are passed over. It looks at the namespaces that the input names, or else
at one, even for a ConfigSchema. Values from Secrets are never shown.

It writes nothing, and needs to read the namespace's pods, workloads, configs and the Secrets that they use.
It exits 0 whether or not anything would change, and 1 if the change would be refused. To have the cluster's
own policies judge the changed pods too, use kubectl apply --dry-run=server.`,
		Example: `  # Before an edit
  inlay diff -n openstack -f podconfig.yaml --set conf.nova_conf.default.debug=true

  # Before a password is rotated
  inlay diff -n openstack -f new-secret.yaml

  # Before a config is deleted
  inlay diff -n openstack -f podconfig.yaml --delete`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := in.files.Require(); err != nil {
				return err
			}
			live, err := connectToInlay(cmd.Context(), &cluster)
			if err != nil {
				return err
			}
			in.options.Namespace = live.namespace
			b, err := in.load(cmd)
			if err != nil {
				return err
			}
			action := impact.Apply
			if deleting {
				action = impact.Delete
			}
			result, err := impact.Of(cmd.Context(), live, b, action)
			if err != nil {
				return err
			}
			refusal := report(cmd, result.Findings)
			if output.JSON {
				return errors.Join(refusal, cli.Stdout(cmd).JSON(result))
			}
			if refusal == nil {
				cli.Stdout(cmd).Diff(result.String())
			}
			return refusal
		},
	}
	in.addFlags(cmd, "configs or their inputs")
	cluster.AddFlags(cmd)
	output.AddFlag(cmd, "text")
	cmd.Flags().BoolVar(&deleting, "delete", false, "show what deleting the input's configs would do")
	return cmd
}
