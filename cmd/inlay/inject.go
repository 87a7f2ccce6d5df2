package main

import (
	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli/offline"
)

func newInjectCommand() *cobra.Command {
	var in input
	var inject offline.Inject
	cmd := &cobra.Command{
		Use:   "inject -f FILE...",
		Short: "Print pods and workloads as they would be admitted, with no cluster",
		Long: `Print the input's pods and workloads as the webhook would admit them, with no cluster. In a workload it
is the pod template that changes. Fields that Inlay does not know are kept. With -o json the result is one v1 List.

The output is for reading and for policy checks: the Secrets that hold the rendered files are not printed.
Their names are the webhook's own if the input's Secrets were saved from the cluster, with their UIDs.`,
		Example: `  # What would this Deployment's pods get?
  inlay inject -f manifests/examples/nova

  # The same for one that is running
  kubectl get deployment/nova-api secret/nova-etc -o yaml | inlay inject -f - -f podconfig.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			b, err := in.load(cmd)
			if err != nil {
				return err
			}
			return inject.Run(cmd, b)
		},
	}
	in.addFlags(cmd, "pods or workloads, configs and their inputs")
	in.addOfflineFlags(cmd)
	inject.Output.AddFlag(cmd, "yaml")
	inject.Options.BindFlags(cmd.Flags())
	cmd.Flags().BoolVar(&inject.Options.AllowHostPath, "allow-host-path", false,
		"let PodConfigs mount host paths, as the chart's allowHostPath does")
	return cmd
}
