package main

import (
	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli/importer"
)

func newImportCommand() *cobra.Command {
	var f importer.Command
	cmd := &cobra.Command{
		Use:   "import --name NAME SOURCE[=PATH]...",
		Short: "Print a PodConfig made from config files or openstack-helm values",
		Long: `Print a PodConfig made from existing config files, or from the values of an openstack-helm chart.

Each SOURCE is a file (- for stdin) or, with --values, an entry under the values' conf, such as nova or
plugins.ml2_conf. PATH is where it goes in the container; a relative one lies in --dir, and for a file the default
is its own name. The file's key under conf follows from PATH (nova.conf is nova_conf), and so does its format.

A file is imported whole, on an empty base, and means the same afterwards; comments are not kept. Values are
laid on the file that the chart mounts, so that what its templates compute stays; their nulls and empty placeholders
are left out. Each host and label under conf.overrides becomes a further PodConfig, with a nodeSelector.

Whatever looks like a credential goes into a Secret, NAME-credentials, that is printed first.
This goes by names such as password and by URLs, so read the PodConfig before you share it.`,
		Example: `  # Files, as they would go into /etc/nova
  inlay import --name nova -l application=nova --dir /etc/nova nova.conf api-paste.ini policy.yaml

  # A file from a running container
  kubectl exec deploy/nova-conductor -- cat /etc/nova/nova.conf |
    inlay import --name nova -l application=nova -- -=/etc/nova/nova.conf

  # Your overrides of openstack-helm's chart
  inlay import --name nova -l application=nova --values overrides.yaml --dir /etc/nova \
    nova=nova.conf paste=api-paste.ini logging=logging.conf policy=policy.yaml --schema nova_conf=nova`,
		RunE: f.Run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.Options.Name, "name", "", "`name` of the PodConfig (required)")
	flags.StringVarP(&f.Options.Namespace, "namespace", "n", "", "`name` of its namespace")
	flags.StringVarP(&f.Selector, "selector", "l", "",
		"`labels` of the pods that get it (default: only pods labelled inlay.dev/require=NAME)")
	flags.StringVar(&f.Dir, "dir", "", "`directory` in the container that relative paths lie in")
	flags.StringArrayVar(
		&f.ValuesFiles,
		"values",
		nil,
		"openstack-helm values `file`; may be repeated, and later ones win",
	)
	flags.StringToStringVar(&f.Options.Formats, "format", nil, "give a file a format, as `key=format`")
	flags.StringToStringVar(&f.Options.Schemas, "schema", nil, "give a file a ConfigSchema, as `key=name`")
	cmd.Flag("format").DefValue, cmd.Flag("schema").DefValue = "", ""
	f.Output.AddFlag(cmd, "yaml")
	return cmd
}
