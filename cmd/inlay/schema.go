package main

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/inlay-k8s/inlay/internal/cli"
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
	cmd.AddCommand(newSchemaImportCommand())
	return cmd
}

func newSchemaImportCommand() *cobra.Command {
	var (
		name   string
		output cli.Output
	)
	cmd := &cobra.Command{
		Use:   "import --name NAME FILE",
		Short: "Print a ConfigSchema made from oslo-config-generator's output",
		Long: `Print a ConfigSchema made from the JSON or YAML that oslo-config-generator writes. FILE may be - for stdin.

A schema with no options, which the generator gives for a misspelt namespace, is refused.`,
		Example: `  # From a file
  inlay schema import --name nova nova.json > nova-schema.yaml

  # From the very release that is running
  kubectl exec deploy/nova-conductor -- oslo-config-generator --format json \
      --namespace nova.conf --namespace oslo.log --namespace oslo.messaging |
    inlay schema import --name nova - | kubectl apply -f -`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkName(name); err != nil {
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
	cmd.Flags().StringVar(&name, "name", "", "`name` of the ConfigSchema, which a PodConfig's files refer to (required)")
	output.AddFlag(cmd, "yaml")
	return cmd
}

// checkName checks the --name of an object that a command prints.
func checkName(name string) error {
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return cli.Usagef("--name needs a Kubernetes name: lower-case letters, digits, - and .")
	}
	return nil
}
