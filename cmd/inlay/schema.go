package main

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/kubeconfig"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

func newSchemaCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schema",
		Short: "Work with the schemas that type and document a service's options",
		Example: `  # Make a ConfigSchema from the generator's output
  inlay schema import --name nova nova.json`,
	}
	cmd.AddCommand(newSchemaImportCommand(), newSchemaDiffCommand())
	return cmd
}

func newSchemaImportCommand() *cobra.Command {
	var (
		name   string
		output cli.Output
	)
	cmd := &cobra.Command{
		Use:   "import --name NAME FILE",
		Short: "Print a ConfigSchema made from a JSON Schema or oslo-config-generator's output",
		Long: `Print a ConfigSchema made from what oslo-config-generator writes, or from a JSON Schema, which types YAML,
JSON and TOML files. Either may be JSON or YAML. FILE may be - for stdin.

A schema with no options, which the generator gives for a misspelt namespace, is refused. So is a JSON Schema
that refers to another document.`,
		Example: `  # From a file
  inlay schema import --name nova nova.json > nova-schema.yaml
  inlay schema import --name prometheus prometheus.schema.json > prometheus-schema.yaml

  # From the very release that is running
  kubectl exec deploy/nova-conductor -- oslo-config-generator --format json \
      --namespace nova.conf --namespace oslo.log --namespace oslo.messaging |
    inlay schema import --name nova - | kubectl apply -f -`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cli.CheckName(name); err != nil {
				return err
			}
			file, data, err := manifest.ReadFile(args[0], cmd.InOrStdin())
			if err != nil {
				return err
			}
			imported, err := schema.Import(name, data)
			if err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
			object, err := cli.Encode(imported)
			if err != nil {
				return err
			}
			if output.JSON {
				return cli.Stdout(cmd).JSON(object)
			}
			return cli.Stdout(cmd).Objects([]jsontext.Value{object}, false)
		},
	}
	cmd.Flags().StringVar(
		&name,
		"name",
		"",
		"`name` of the ConfigSchema, which a PodConfig's files refer to (required)",
	)
	output.AddFlag(cmd, "yaml")
	return cmd
}

func newSchemaDiffCommand() *cobra.Command {
	var (
		in      input
		cluster kubeconfig.Flags
		output  cli.Output
	)
	cmd := &cobra.Command{
		Use:   "diff OLD NEW [-f FILE...]",
		Short: "Show which options an upgrade removes, renames or gives a new default",
		Long: `Compare the schemas of two releases of a program. It lists the options that are removed, restricted to fewer
values, given a new default, renamed or deprecated, and counts the new ones, which -o json lists too.

OLD and NEW each name a ConfigSchema of the input or the cluster, or a file: a ConfigSchema, a JSON Schema, or
oslo-config-generator's output.

With -f, the changes to options that the input sets come first, each with the configs, bases, other files and
variables that set it. The files looked at are those whose schema is OLD or NEW or, if there are none, all of that
format. No value of the input is printed. It exits 0 whether or not anything differs.`,
		Example: `  # Two releases
  inlay schema diff nova-2024.1.json nova-2025.1.json

  # The cluster's schema against the next release's, for a chart's own files and your configs
  helm get manifest nova | inlay schema diff nova nova-next.json -f - -f podconfig.yaml`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			in.options.Namespace = cluster.Namespace
			source, err := schemaSource(cmd, &in, &cluster)
			if err != nil {
				return err
			}
			upgrade, err := source.Upgrade(cmd.Context(), args[0], args[1])
			if err != nil {
				return err
			}
			for _, warning := range upgrade.Warnings {
				cli.Stderr(cmd).Warnf("%s", warning)
			}
			return output.Print(cmd, upgrade)
		},
	}
	in.files.AddFlag(cmd, "PodConfigs, their inputs and workloads")
	cluster.AddFlags(cmd)
	output.AddFlag(cmd, "text")
	return cmd
}
