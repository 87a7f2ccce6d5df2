package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/connect"
	"github.com/inlay-k8s/inlay/internal/cli/impact"
	"github.com/inlay-k8s/inlay/internal/cli/kubeconfig"
)

func newDiffCommand() *cobra.Command {
	var (
		in       input
		cluster  kubeconfig.Flags
		output   cli.Output
		deleting bool
	)
	cmd := &cobra.Command{
		Use:   "diff -f FILE...",
		Short: "Show which options would change in the cluster, and what would restart",
		Long: `Show what applying the input would do to running pods: the options, mounts and variables that would change,
and the workloads that would restart. Configs, Secrets, ConfigMaps and ConfigSchemas in the input take the
place of the cluster's; workloads in it are passed over. It lists the workloads of the namespaces that the
input names, or else of one. Of the text in Secrets it shows only a base's values for the options that a config
names, and none that may be a credential.

For a ClusterPodConfig, or an input in Inlay's namespace, it lists the workloads of every namespace that is concerned.
It names any ClusterPodConfig that it has to leave out because you may not read it.

The cluster is also given each config and ConfigSchema as a dry run, which brings in the chart's settings, Pod Security
and other policies. That run sees one document at a time, so it cannot try the pods of a config whose Secret is only
in the input. Without the right to write the resource, it is left out with a warning.

Diff writes nothing, and needs to read the namespace's pods, workloads, configs and the Secrets that they use.
It exits 0 whether or not anything would change, and 1 if the change would be refused.`,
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
			live, err := connect.ToInlay(cmd.Context(), &cluster)
			if err != nil {
				return err
			}
			cache, err := live.Cache(cmd.Context())
			if err != nil {
				return err
			}
			in.options.Namespace, in.options.InlayNamespace, in.options.Live = live.Namespace, cache.Scope.Own, true
			b, err := in.load(cmd)
			if err != nil {
				return err
			}
			action := impact.Apply
			if deleting {
				action = impact.Delete
			}
			result, err := impact.Of(cmd.Context(), cache, b, action)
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
