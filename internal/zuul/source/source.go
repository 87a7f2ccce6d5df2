package source

import (
	"cmp"
	"context"
	"io/fs"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/zuul/gitrepo"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants/remote"
)

// Fetch returns the config repository at ref, or at the spec's own if ref is empty.
func Fetch(
	ctx context.Context, spec v1alpha1.ZuulTenantConfigSpec, credentials gitrepo.Credentials, ref string,
) (*gitrepo.Checkout, error) {
	return gitrepo.Fetch(ctx, gitrepo.Remote{URL: spec.Git.URL, Credentials: credentials}, cmp.Or(ref, spec.Git.Ref))
}

// Options returns the generator's settings. The credentials, which may be nil, are used for
// a remote tenant's repository only if that is on the same server as the config repository.
func Options(spec v1alpha1.ZuulTenantConfigSpec, credentials gitrepo.Credentials) tenants.Options {
	home := gitrepo.Remote{URL: spec.Git.URL, Credentials: credentials}
	options := tenants.Options{
		GatewayURL:      spec.GatewayURL,
		DefaultTenant:   spec.DefaultTenant,
		AllowKeys:       spec.AllowKeys,
		AnsibleVersions: spec.AnsibleVersions,
		Remotes: remote.Client{Clone: func(ctx context.Context, url string) (fs.FS, error) {
			return gitrepo.Head(ctx, home.Sibling(url))
		}},
	}
	for _, extra := range spec.ExtraTenants {
		options.ExtraTenants = append(options.ExtraTenants, extra.Raw)
	}
	return options
}
