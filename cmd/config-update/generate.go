package main

import (
	"github.com/spf13/cobra"
)

func newGenerateCommand() *cobra.Command {
	var (
		flags        checkFlags
		dir, mainURL string
	)
	cmd := &cobra.Command{
		Use:   "generate --dir DIR",
		Short: "Print the checked tenant file of a config repository's working tree",
		Long: `Print the tenant file (main.yaml) that the Job would make of a working tree, after the same check.

A repository with resources/ is generated as managesf does, and one without is read from zuul/main.yaml.
With -f and --against this refuses what the Job would refuse, so it suits a check before a merge.
The file goes to stdout, unless it is refused, and the changes to stderr. With -o json, stdout has a report instead.`,
		Example: `  # From a Software Factory config repository
  config-update generate --dir config --gateway-url https://sf.example.org > main.yaml

  # Before a merge: with the Job's settings, against the file that is live
  config-update generate --dir . -f zuultenantconfig.yaml --against live.yaml > /dev/null

  # A remote tenant's own repository, against the deployment that runs Zuul
  config-update generate --dir . --gateway-url https://tenant.example.org --main-url https://sf.example.org`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			checker, err := flags.complete(cmd)
			if err != nil {
				return err
			}
			return checker.Generate(cmd.Context(), dir, mainURL)
		},
	}
	flags.add(cmd, "yaml")
	overrides := &flags.checker.Overrides
	cmd.Flags().StringVar(&dir, "dir", ".", "the top directory of the config repository")
	cmd.Flags().StringVar(&overrides.GatewayURL, "gateway-url", "",
		"this deployment's public address, which tells local tenants from remote ones")
	cmd.Flags().StringVar(&overrides.DefaultTenant, "default-tenant", "",
		"the tenant of projects that name none (default local)")
	cmd.Flags().StringVar(&mainURL, "main-url", "",
		"for a remote tenant's repository: the address of the deployment that runs Zuul")
	return cmd
}
