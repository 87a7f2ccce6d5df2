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
	// Token, if set, is sent as a bearer token.
	Token string
}

// Project is a repository that a tenant has loaded.
type Project struct {
	Name       string `json:"name"`
	Connection string `json:"connection_name"`
	// Type is config or untrusted.
	Type string `json:"type"`
}

// Connections returns the names of the connections in zuul.conf.
func (c Client) Connections(ctx context.Context) ([]string, error) {
	return c.names(ctx, "connections")
}

// Tenants returns the names of the loaded tenants.
func (c Client) Tenants(ctx context.Context) ([]string, error) { return c.names(ctx, "tenants") }

// Projects returns a tenant's projects.
func (c Client) Projects(ctx context.Context, tenant string) ([]Project, error) {
	return get[[]Project](ctx, c, "tenant/"+url.PathEscape(tenant)+"/projects")
}

// LastReconfigured returns when a tenant was last reloaded, to the second.
func (c Client) LastReconfigured(ctx context.Context, tenant string) (time.Time, error) {
	status, err := get[struct {
		Milliseconds float64 `json:"last_reconfigured"`
	}](ctx, c, "tenant/"+url.PathEscape(tenant)+"/status")
	return time.UnixMilli(int64(status.Milliseconds)), err
}

// ConfigErrors counts the errors in a tenant's configuration that Zuul has survived.
func (c Client) ConfigErrors(ctx context.Context, tenant string) (int, error) {
	list, err := get[[]struct{}](ctx, c, "tenant/"+url.PathEscape(tenant)+"/config-errors")
	return len(list), err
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
		req.Header.Set("Authorization", "Bearer "+c.Token)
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
