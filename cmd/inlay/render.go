package main

import (
	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli/offline"
)

func newRenderCommand() *cobra.Command {
	var in input
	var render offline.Render
	cmd := &cobra.Command{
		Use:   "render -f FILE...",
		Short: "Print the files that PodConfigs give, with no cluster",
		Long: `Print the files that PodConfigs give, with no cluster. The input must also hold the Secrets, ConfigMaps
and ConfigSchemas that they name. The files are printed whole, with any values from those Secrets.

The PodConfigs that select a workload are laid on the files that it mounts. That is the workload named with --for,
or else the only one that they select. Otherwise all PodConfigs are laid on one another, as for a pod that mounts
nothing. A file in a container's image or on its own volumes cannot be seen; give it with --base.
A preview is rendered as if it were in force. If anything is refused, every fault is listed and no file is printed.

With several PodConfigs, --set conf.<file>... changes each one that has that file.`,
		Example: `  # Every file, on the base that the Deployment mounts
  inlay render -f manifests/examples/nova --for deployment/nova-api

  # One file's bytes, with one more value
  inlay render -f manifests/examples/nova --file nova_conf --set conf.nova_conf.libvirt.virt_type=qemu

  # Check a chart before installing it
  helm template nova ./nova | inlay render -f - -f nova-schema.yaml > /dev/null`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			b, err := in.load(cmd)
			if err != nil {
				return err
			}
			return render.Run(cmd, b)
		},
	}
	in.addFlags(cmd, "PodConfigs, their inputs and workloads")
	in.addOfflineFlags(cmd)
	render.Output.AddFlag(cmd, "text")
	cmd.Flags().StringVar(&render.Workload, "for", "",
		"render for this pod or workload of the input, given as `KIND/NAME`")
	cmd.Flags().StringVar(&render.File, "file", "",
		"print only the bytes of the file with this `name` under conf, or this path")
	cmd.Flags().StringVarP(&render.Container, "container", "c", "", "print only what the container of this `name` gets")
	return cmd
}
