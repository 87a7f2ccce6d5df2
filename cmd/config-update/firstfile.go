package main

import (
	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/tenantfile"
)

// newFirstFileCommand is what inlay-agent runs for a scheduler that has no other way to a tenant file.
func newFirstFileCommand() *cobra.Command {
	var ref string
	cmd := &cobra.Command{
		Use:    "first-file",
		Short:  "Print the tenant file for the scheduler pod that this runs in",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			file, err := tenantfile.GenerateInPod(cmd.Context(), ref)
			if err != nil {
				return err
			}
			return cli.Stdout(cmd).Data(file.Data)
		},
	}
	cmd.Flags().StringVar(&ref, "ref", "", "the commit to use instead of spec.git.ref")
	return cmd
}
