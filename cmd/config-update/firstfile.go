package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/zuul/gitrepo"
	"github.com/inlay-k8s/inlay/internal/zuul/source"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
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
			var spec v1alpha1.ZuulTenantConfigSpec
			if err := json.Unmarshal([]byte(os.Getenv(agentapi.SpecEnv)), &spec); err != nil {
				return fmt.Errorf("$%s: %w", agentapi.SpecEnv, err)
			}
			credentials := gitrepo.Credentials{}
			entries, _ := os.ReadDir(agentapi.CredentialsDir)
			for _, entry := range entries {
				// The kubelet's own entries are directories, and fail to be read.
				if value, err := os.ReadFile(filepath.Join(agentapi.CredentialsDir, entry.Name())); err == nil {
					credentials[entry.Name()] = value
				}
			}
			repo, err := source.Fetch(cmd.Context(), spec, credentials, ref)
			if err != nil {
				return err
			}
			file, err := tenants.Generate(cmd.Context(), repo, source.Options(spec, credentials))
			if err != nil {
				return fmt.Errorf("commit %s:\n%w", repo.Commit, err)
			}
			return cli.Stdout(cmd).Data(file.Data)
		},
	}
	cmd.Flags().StringVar(&ref, "ref", "", "the commit to use instead of spec.git.ref")
	return cmd
}
