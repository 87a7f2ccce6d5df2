package tenantfile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/zuul/source"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
	"github.com/inlay-k8s/inlay/internal/zuul/zuulweb"
)

// options returns the settings of the ZuulTenantConfig, with Overrides applied.
func (c *Checker) options(ctx context.Context) (tenants.Options, error) {
	spec, err := c.readSpec()
	if err != nil {
		return tenants.Options{}, err
	}
	spec.GatewayURL = cmp.Or(c.Overrides.GatewayURL, spec.GatewayURL)
	spec.DefaultTenant = cmp.Or(c.Overrides.DefaultTenant, spec.DefaultTenant)
	spec.WebURL = cmp.Or(c.Overrides.WebURL, spec.WebURL)
	spec.AllowKeys = append(spec.AllowKeys, c.Overrides.AllowKeys...)
	if c.Overrides.AnsibleVersions != nil {
		spec.AnsibleVersions = c.Overrides.AnsibleVersions
	}
	options := source.Options(spec, nil)
	options.Connections, err = c.connections(ctx, spec.WebURL)
	return options, err
}

// readSpec returns an empty spec if there are no ConfigFiles.
func (c *Checker) readSpec() (v1alpha1.ZuulTenantConfigSpec, error) {
	var config v1alpha1.ZuulTenantConfig
	if len(c.ConfigFiles) == 0 {
		return config.Spec, nil
	}
	docs, err := manifest.Load(c.ConfigFiles, c.Stdin)
	if err != nil {
		return config.Spec, err
	}
	docs = slices.DeleteFunc(docs, func(doc manifest.Document) bool {
		isConfig := doc.Group() == v1alpha1.GroupVersion.Group && doc.Kind == v1alpha1.ZuulTenantConfigKind
		return !isConfig || c.ConfigName != "" && doc.Name != c.ConfigName
	})
	switch len(docs) {
	case 0:
		err = fmt.Errorf("-f holds no %s", strings.TrimSpace("ZuulTenantConfig "+c.ConfigName))
	case 1:
		err = docs[0].Decode(&config)
	default:
		err = cli.Usagef("-f holds both %s and %s; choose one with --name", docs[0], docs[1])
	}
	return config.Spec, err
}

// connections returns Zuul's connections, or nil if there is no way to know them.
func (c *Checker) connections(ctx context.Context, webURL string) ([]string, error) {
	if c.Connections != nil || webURL == "" {
		return c.Connections, nil
	}
	connections, err := zuulweb.Client{URL: webURL}.Connections(ctx)
	// The spec's address, unlike the flag's, is often one that only the cluster can reach.
	if err != nil && c.Overrides.WebURL == "" {
		c.Stderr.Warnf("connections are not checked: %v; pass --connections or --web-url", err)
		return nil, nil
	}
	return connections, err
}
