package tenants

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/inlay-k8s/inlay/internal/zuul/tenants/yaml11"
)

// plainFile is the tenant file of a repository that has no resources/.
const plainFile = "zuul/main.yaml"

// Options are the settings of a generation or a check.
type Options struct {
	// GatewayURL is this deployment's public address. A tenant whose url is GatewayURL/manage is local.
	GatewayURL string
	// DefaultTenant takes the projects that name no tenant. Empty means "local".
	DefaultTenant string
	// MainURL, if set, is the gateway of the deployment that runs Zuul, and the repository is that of one of
	// its remote tenants. The result holds only the tenants at GatewayURL, so it is for checking, not for loading.
	MainURL string
	// ExtraTenants are put first. Each is the JSON or YAML of one item, or of a tenant's body.
	ExtraTenants [][]byte
	// Remotes reaches other deployments. If it is nil, a remote tenant is a fault.
	Remotes Remotes

	// AllowKeys are keys, and kinds of configuration item, that the check accepts although it does not know them.
	AllowKeys []string
	// AnsibleVersions are those that Zuul supports. Empty means DefaultAnsibleVersions.
	AnsibleVersions []string
	// Connections are the names of Zuul's connections. Nil means that they are not known.
	Connections []string
}

// Generate returns the checked tenant file of a config repository: built as managesf builds it if there is
// a resources/ directory, and otherwise read from zuul/main.yaml. It may have neither if
// ExtraTenants gives a tenant. The same input gives the same bytes.
//
// The repository must itself keep symbolic links from leading outside it, as os.Root does.
// The error is Findings, or that of the context.
func Generate(ctx context.Context, files fs.FS, options Options) (*File, error) {
	options.DefaultTenant = cmp.Or(options.DefaultTenant, "local")
	c := checker{report: &report{}, options: options, generating: true}
	repo := &repository{report: c.report, files: files}

	origin := plainFile
	root := yaml11.Node{Kind: yaml11.List, File: &origin, Items: extraItems(c.report, options.ExtraTenants)}
	switch {
	case repo.has("resources"):
		origin = "resources"
		root.Items = append(root.Items, fromResources(ctx, repo, options)...)
	case options.MainURL != "":
		c.report.unreadable("", errors.New("the repository of a remote tenant must have a resources/ directory"))
	case repo.has(plainFile):
		for _, list := range repo.parse(ctx, []string{plainFile}) {
			if c.report.optional(list, yaml11.List, "a tenant file") {
				root.Items = append(root.Items, list.Items...)
			}
		}
	case !slices.ContainsFunc(root.Items, isTenant):
		c.report.unreadable("", errors.New("there is no tenant: the repository has neither resources/ nor "+plainFile+
			", and extraTenants gives none"))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	// A remote tenant cannot see the rules and semaphores that the main deployment's files define.
	c.report.partial = c.report.partial || options.MainURL != ""
	c.check(&root)
	if len(c.report.faults) > 0 {
		return nil, c.report.faults.sorted()
	}
	data := yaml11.Marshal(&root)
	file := newFile(&root, data)
	file.Warnings = c.report.warnings.sorted()
	return file, nil
}

func isTenant(item yaml11.Node) bool { return item.Get(tenantItem) != nil }

func extraItems(r *report, extras [][]byte) []yaml11.Node {
	var list []yaml11.Node
	for i, data := range extras {
		doc, err := yaml11.Parse(fmt.Sprintf("extraTenants[%d]", i), data)
		item := *r.rootOf(doc, err)
		if item.Get("name") != nil {
			item = item.NewMap(item.NewText(tenantItem), item)
		}
		if err == nil {
			list = append(list, item)
		}
	}
	return list
}
