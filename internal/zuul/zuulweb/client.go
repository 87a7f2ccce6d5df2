package zuulweb

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
)

const (
	timeout = 30 * time.Second
	// A busy tenant's status runs to several megabytes.
	maxReplySize = 128 << 20
)

// Client reads one zuul-web.
type Client struct {
	// URL is the address under which /api is found.
	URL string
	// Token, if set, is sent as a bearer token. It may start with "Bearer ", as zuul-admin prints it.
	Token string
}

// Connections returns the names of the connections in zuul.conf.
func (c Client) Connections(ctx context.Context) ([]string, error) {
	return c.names(ctx, "connections")
}

// Tenants returns the names of the loaded tenants.
func (c Client) Tenants(ctx context.Context) ([]string, error) { return c.names(ctx, "tenants") }

// Projects returns a tenant's projects.
func (c Client) Projects(ctx context.Context, tenant string) ([]tenants.Project, error) {
	list, err := get[[]struct {
		Name       string `json:"name"`
		Connection string `json:"connection_name"`
		Type       string `json:"type"`
	}](ctx, c, tenantPath(tenant, "projects"))
	if err != nil {
		return nil, err
	}
	projects := make([]tenants.Project, len(list))
	for i, p := range list {
		projects[i] = tenants.Project{Name: p.Name, Connection: p.Connection, Trusted: p.Type == "config"}
	}
	return projects, nil
}

// HasPipelines reports whether a tenant has any pipeline.
func (c Client) HasPipelines(ctx context.Context, tenant string) (bool, error) {
	names, err := c.names(ctx, tenantPath(tenant, "pipelines"))
	return len(names) > 0, err
}

// LastReconfigured returns when a scheduler last reloaded a tenant, to the second.
// It comes straight from ZooKeeper, so it does not show that zuul-web has caught up.
func (c Client) LastReconfigured(ctx context.Context, tenant string) (time.Time, error) {
	status, err := get[struct {
		Milliseconds float64 `json:"last_reconfigured"`
	}](ctx, c, tenantPath(tenant, "status"))
	return time.UnixMilli(int64(status.Milliseconds)), err
}

// ConfigErrors counts the errors in a tenant's configuration that Zuul has survived.
func (c Client) ConfigErrors(ctx context.Context, tenant string) (int, error) {
	status, err := get[struct {
		Count int `json:"config_error_count"`
	}](ctx, c, tenantPath(tenant, "tenant-status"))
	return status.Count, err
}

func tenantPath(tenant, resource string) string {
	return "tenant/" + url.PathEscape(tenant) + "/" + resource
}

func (c Client) names(ctx context.Context, path string) ([]string, error) {
	list, err := get[[]struct {
		Name string `json:"name"`
	}](ctx, c, path)
	if err != nil {
		return nil, err // half a list would make the check refuse the other half
	}
	var names []string
	for _, item := range list {
		names = append(names, item.Name)
	}
	return names, nil
}

func get[T any](ctx context.Context, c Client, path string) (reply T, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	address := strings.TrimSuffix(strings.TrimRight(c.URL, "/"), "/api") + "/api/" + path
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return reply, err
	}
	if c.Token != "" {
		req.Header.Set("Authorization", "Bearer "+strings.TrimPrefix(c.Token, "Bearer "))
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return reply, err
	}
	defer resp.Body.Close()
	switch resp.StatusCode {
	case http.StatusOK:
	case http.StatusUnauthorized, http.StatusForbidden:
		return reply, fmt.Errorf("GET %s: %s; check the token that spec.webSecretRef names", address, resp.Status)
	default:
		return reply, fmt.Errorf("GET %s: %s", address, resp.Status)
	}
	if err := json.UnmarshalRead(io.LimitReader(resp.Body, maxReplySize), &reply); err != nil {
		return reply, fmt.Errorf("GET %s: %w", address, err)
	}
	return reply, nil
}
