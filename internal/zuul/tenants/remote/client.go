package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

// DefaultTimeout bounds each request and each clone.
const DefaultTimeout = time.Minute

// Client is a tenants.Remotes.
type Client struct {
	// Clone returns the default branch of a repository. The remote deployment chooses the address,
	// so Clone must not send it the credentials that are meant for another host.
	Clone func(ctx context.Context, gitURL string) (fs.FS, error)
	// Timeout replaces DefaultTimeout.
	Timeout time.Duration
}

// Resources returns the reply to a GET of endpoint. Its errors leave out the address, which may hold a password.
func (c Client) Resources(ctx context.Context, endpoint string) ([]byte, error) {
	return withTimeout(ctx, c.Timeout, func(ctx context.Context) ([]byte, error) {
		data, err := get(ctx, endpoint)
		if addressed, ok := errors.AsType[*url.Error](err); ok {
			err = addressed.Err
		}
		return data, err
	})
}

func get(ctx context.Context, endpoint string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	response, err := (&http.Client{CheckRedirect: checkRedirect}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the reply is %s", response.Status)
	}
	data, err := yamldoc.Read(response.Body)
	if len(data) > yamldoc.MaxBytes {
		return nil, fmt.Errorf("the reply is larger than the limit of %d MiB", yamldoc.MaxBytes>>20)
	}
	return data, err
}

// checkRedirect keeps TLS once it is asked for, since the reply says which projects Zuul trusts.
func checkRedirect(next *http.Request, via []*http.Request) error {
	switch {
	case via[0].URL.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("it redirects from HTTPS to plain HTTP")
	case len(via) >= 10:
		return errors.New("it redirects too often")
	}
	return nil
}

// Repository clones gitURL. Only a deployment on this machine may name a repository on its disk.
func (c Client) Repository(ctx context.Context, endpoint, gitURL string) (fs.FS, error) {
	address, err := url.Parse(gitURL)
	networked := err == nil && slices.Contains([]string{"https", "http", "ssh", "git"}, address.Scheme)
	if !networked && !onThisMachine(endpoint) {
		return nil, errors.New("the address must start with https://, http://, ssh:// or git://")
	}
	return withTimeout(ctx, c.Timeout, func(ctx context.Context) (fs.FS, error) { return c.Clone(ctx, gitURL) })
}

func onThisMachine(endpoint string) bool {
	address, err := url.Parse(endpoint)
	return err == nil && (address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback())
}

func withTimeout[T any](ctx context.Context, timeout time.Duration, do func(context.Context) (T, error)) (T, error) {
	timeout = cmp.Or(timeout, DefaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("there was no complete answer within %s", timeout))
	defer cancel()
	result, err := do(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return result, err
}
