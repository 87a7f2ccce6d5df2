package main

import (
	"github.com/spf13/cobra"
)

func newCheckCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Check a Zuul tenant file",
		Long: `Check a tenant file (main.yaml) as Zuul would on loading it. FILE may be - for stdin.

Beside Zuul's schema this finds what zuul-admin tenant-conf-check lets through, and Zuul then stores and fails on:
a project listed twice, an undefined semaphore, a bad regular expression and the like. Every fault is listed.`,
		Example: `  # Check a file, and that it uses only these connections
  config-update check main.yaml --connections gerrit,github

  # See what it would change in a running scheduler
  kubectl exec zuul-scheduler-0 -- cat /var/lib/zuul/main.yaml | config-update check main.yaml --against -`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			checker, err := flags.complete(cmd, args[0])
			if err != nil {
				return err
			}
			return checker.Check(cmd.Context(), args[0])
		},
	}
	flags.add(cmd, "text")
	return cmd
}
