package tenants

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	"github.com/inlay-k8s/inlay/internal/zuul/tenants/yaml11"
)

// Remotes reaches the Software Factory deployments whose tenants this Zuul serves.
type Remotes interface {
	// Resources returns the reply to a GET of a deployment's resources endpoint.
	Resources(ctx context.Context, endpoint string) ([]byte, error)
	// Repository returns the default branch of the config repository that the endpoint's reply named.
	Repository(ctx context.Context, endpoint, gitURL string) (fs.FS, error)
}

// manageURL returns the url that a deployment's own tenants have.
func manageURL(gateway string) string { return strings.TrimRight(gateway, "/") + "/manage" }

func resourcesEndpoint(tenantURL string) string {
	return strings.TrimSuffix(strings.TrimRight(tenantURL, "/"), "/v2") + "/v2/resources"
}

// withoutCredentials makes an address fit for a message. A token is often the user's name, so that goes too.
func withoutCredentials(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address[strings.LastIndex(address, "@")+1:]
	}
	parsed.User = nil
	return parsed.String()
}

// fetchResources returns a deployment's resources, and the address of its config repository.
func (g *generator) fetchResources(ctx context.Context, endpoint string) (t *tree, gitURL string, err error) {
	if g.options.Remotes == nil {
		return nil, "", errors.New("other deployments cannot be reached from here")
	}
	data, err := g.options.Remotes.Resources(ctx, endpoint)
	if err != nil {
		return nil, "", err
	}
	doc, err := yaml11.Parse(withoutCredentials(endpoint), data)
	if err != nil || doc.Root.Kind != yaml11.Map {
		return nil, "", errors.New("the reply is not a JSON object within the limits on a file")
	}
	if failure := doc.Root.Get("error_description").Scalar(); failure != "" {
		return nil, "", fmt.Errorf("the deployment reports %q", failure)
	}
	// Taking such a reply for an empty deployment would drop all its projects.
	if !doc.Root.Get("resources").Is(yaml11.Map) {
		return nil, "", errors.New("the reply has no resources")
	}
	t = newTree()
	t.addResources(g.report, &doc.Root)
	return t, doc.Root.Get("config-repo").Scalar(), nil
}

// fetchTree returns a remote tenant's resources and flat files.
func (g *generator) fetchTree(ctx context.Context, endpoint string) (*tree, error) {
	t, gitURL, err := g.fetchResources(ctx, endpoint)
	if err != nil {
		return nil, err
	}
	if gitURL == "" {
		return nil, errors.New("the reply names no config-repo")
	}
	files, err := g.options.Remotes.Repository(ctx, endpoint, gitURL)
	if err != nil {
		return nil, fmt.Errorf("config repository %s: %w", withoutCredentials(gitURL), err)
	}
	t.addFlatFiles(ctx, &repository{report: g.report, files: files, prefix: withoutCredentials(gitURL) + "//"})
	return t, nil
}

// remoteTree is fetchTree, once for each endpoint. It returns nil after reporting a failure.
func (g *generator) remoteTree(ctx context.Context, tenant string, tenantURL *yaml11.Node) *tree {
	endpoint := resourcesEndpoint(tenantURL.Text)
	t, fetched := g.remotes[endpoint]
	if !fetched {
		var err error
		t, err = g.fetchTree(ctx, endpoint)
		if err != nil {
			g.report.partial = true
			g.report.fail(tenantURL, "tenant %q is remote, since its url is not %s, and reading %s failed: %v",
				tenant, withoutCredentials(manageURL(g.options.GatewayURL)), withoutCredentials(endpoint), err)
		}
		g.remotes[endpoint] = t
	}
	return t
}
