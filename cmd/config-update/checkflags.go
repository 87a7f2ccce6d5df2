package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/tenantfile"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
)

// checkFlags are the flags that check and generate share.
type checkFlags struct {
	config  cli.Files
	output  cli.Output
	checker tenantfile.Checker
}

func (f *checkFlags) add(cmd *cobra.Command, usualOutput string) {
	f.config.AddFlag(cmd, "the ZuulTenantConfig whose settings to use")
	f.output.AddFlag(cmd, usualOutput)
	flags, c := cmd.Flags(), &f.checker
	flags.StringVar(&c.ConfigName, "name", "", "the ZuulTenantConfig to use, if -f holds several")
	flags.StringSliceVar(&c.Connections, "connections", nil, "the connections in zuul.conf; any other is then a fault")
	flags.StringVar(&c.Overrides.WebURL, "web-url", "", "zuul-web's address, to learn the connections from")
	flags.StringSliceVar(&c.Overrides.AllowKeys, "allow-keys", nil,
		"keys to accept although the check does not know them")
	flags.StringSliceVar(&c.Overrides.AnsibleVersions, "ansible-versions", nil,
		"the Ansible versions that Zuul supports (default "+strings.Join(tenants.DefaultAnsibleVersions(), ",")+")")
	flags.StringVar(&c.Against, "against", "",
		"an earlier tenant file, or - for stdin: print what changes, and refuse large removals")
	flags.BoolVar(&c.AllowRemovals, "allow-removals", false,
		"with --against, accept the loss of a tenant, of its config-projects or of many projects")
	flags.StringVar(&c.Since, "since", "",
		"with --against, read "+tenants.ApprovalTrailer+" lines from the commits after this revision (default HEAD^)")
	cmd.MarkFlagsMutuallyExclusive("connections", "web-url")
}

// complete validates the flags, and returns the Checker that they describe. inputs are the command's other files.
func (f *checkFlags) complete(cmd *cobra.Command, inputs ...string) (*tenantfile.Checker, error) {
	c := &f.checker
	inputs = slices.Concat(inputs, f.config.Paths, []string{c.Against})
	firstStdin := slices.Index(inputs, "-")
	if slices.Contains(inputs[firstStdin+1:], "-") {
		return nil, cli.Usagef("only one input can be -")
	}
	// A script's unset variable must not switch the removal guard off.
	if c.Against == "" && cmd.Flags().Changed("against") {
		return nil, cli.Usagef("--against needs a file")
	}
	if c.ConfigName != "" {
		if err := f.config.Require(); err != nil {
			return nil, err
		}
	}
	c.ConfigFiles, c.JSON = f.config.Paths, f.output.JSON
	c.Stdin, c.Stdout, c.Stderr = cmd.InOrStdin(), cli.Stdout(cmd), cli.Stderr(cmd)
	return c, nil
}
