package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/zuul/source"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
	"github.com/inlay-k8s/inlay/internal/zuul/zuulweb"
)

// checkFlags are what check and generate share: what to check for, what to compare with, and how to report.
type checkFlags struct {
	config cli.Files
	name   string
	// overrides are the flags that stand for fields of the spec.
	overrides     v1alpha1.ZuulTenantConfigSpec
	connections   []string
	against       string
	allowRemovals bool
	output        cli.Output
}

func (f *checkFlags) add(cmd *cobra.Command, usualOutput string) {
	f.config.AddFlag(cmd, "the ZuulTenantConfig whose settings to use")
	f.output.AddFlag(cmd, usualOutput)
	flags := cmd.Flags()
	flags.StringVar(&f.name, "name", "", "the ZuulTenantConfig to use, if -f holds several")
	flags.StringSliceVar(&f.connections, "connections", nil, "the connections in zuul.conf; any other is then a fault")
	flags.StringVar(&f.overrides.WebURL, "web-url", "", "zuul-web's address, to learn the connections from")
	flags.StringSliceVar(&f.overrides.AllowKeys, "allow-keys", nil, "keys to accept although the check does not know them")
	flags.StringSliceVar(&f.overrides.AnsibleVersions, "ansible-versions", nil,
		"the Ansible versions that Zuul supports (default "+strings.Join(tenants.DefaultAnsibleVersions(), ",")+")")
	flags.StringVar(&f.against, "against", "", "an earlier tenant file, or - for stdin: print what changes, and refuse large removals")
	flags.BoolVar(&f.allowRemovals, "allow-removals", false, "with --against, accept the loss of a tenant or of many projects")
	cmd.MarkFlagsMutuallyExclusive("connections", "web-url")
}

// options returns the settings of -f, overridden by the flags. inputs are the command's other files.
func (f *checkFlags) options(cmd *cobra.Command, inputs ...string) (tenants.Options, error) {
	inputs = slices.Concat(inputs, f.config.Paths, []string{f.against})
	if first := slices.Index(inputs, "-"); slices.Contains(inputs[first+1:], "-") {
		return tenants.Options{}, cli.Usagef("only one input can be -")
	}
	// A script's unset variable must not switch the removal guard off.
	if f.against == "" && cmd.Flags().Changed("against") {
		return tenants.Options{}, cli.Usagef("--against needs a file")
	}
	spec, err := f.spec(cmd)
	if err != nil {
		return tenants.Options{}, err
	}
	spec.GatewayURL = cmp.Or(f.overrides.GatewayURL, spec.GatewayURL)
	spec.DefaultTenant = cmp.Or(f.overrides.DefaultTenant, spec.DefaultTenant)
	spec.AllowKeys = append(spec.AllowKeys, f.overrides.AllowKeys...)
	if f.overrides.AnsibleVersions != nil {
		spec.AnsibleVersions = f.overrides.AnsibleVersions
	}
	options := source.Options(spec, nil)
	options.Connections, err = f.knownConnections(cmd, spec)
	return options, err
}

func (f *checkFlags) spec(cmd *cobra.Command) (v1alpha1.ZuulTenantConfigSpec, error) {
	var config v1alpha1.ZuulTenantConfig
	if len(f.config.Paths) == 0 && f.name == "" {
		return config.Spec, nil
	}
	docs, err := f.config.Load(cmd)
	if err != nil {
		return config.Spec, err
	}
	docs = slices.DeleteFunc(docs, func(doc manifest.Document) bool {
		return doc.Group() != v1alpha1.GroupVersion.Group || doc.Kind != v1alpha1.ZuulTenantConfigKind || f.name != "" && doc.Name != f.name
	})
	switch {
	case len(docs) == 0:
		err = fmt.Errorf("-f holds no %s", strings.TrimSpace("ZuulTenantConfig "+f.name))
	case len(docs) > 1:
		err = cli.Usagef("-f holds both %s and %s; choose one with --name", docs[0], docs[1])
	default:
		err = docs[0].Decode(&config)
	}
	return config.Spec, err
}

// knownConnections returns nil if there is no way to know them.
func (f *checkFlags) knownConnections(cmd *cobra.Command, spec v1alpha1.ZuulTenantConfigSpec) ([]string, error) {
	webURL := cmp.Or(f.overrides.WebURL, spec.WebURL)
	if f.connections != nil || webURL == "" {
		return f.connections, nil
	}
	connections, err := zuulweb.Client{URL: webURL}.Connections(cmd.Context())
	// The spec's address is often one that only the cluster can reach.
	if err != nil && f.overrides.WebURL == "" {
		cli.Stderr(cmd).Warnf("connections are not checked: %v; pass --connections or --web-url", err)
		return nil, nil
	}
	return connections, err
}
