package promises

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/promise/migrate"
)

// DefaultBase is the image that a migration builds on unless told otherwise.
const DefaultBase = "busybox:1.37"

// base reads the image to build on. scratch is an empty directory that outlasts its use.
func (m *Migration) base(ctx context.Context, scratch string) (*migrate.Base, error) {
	source := m.Base
	if source == "" {
		if !m.Registries.Allows(name.DefaultRegistry) {
			const format = "the default base image, %s, is not fetched under this --no-images or --registries; " +
				"name an image or an archive with --base"
			return nil, cli.Usagef(format, DefaultBase)
		}
		source = DefaultBase
	}
	base, err := readBase(ctx, source, scratch)
	if err != nil {
		return nil, fmt.Errorf("--base %s: %w", source, err)
	}
	return base, nil
}

func readBase(ctx context.Context, source, scratch string) (*migrate.Base, error) {
	if isFile(source) {
		return migrate.OpenBase(source, scratch)
	}
	reference, err := name.ParseReference(source)
	if err != nil {
		return nil, err
	}
	return migrate.PullBase(reference, asDocker(ctx)...)
}

// isFile is true also for a name that looks like a file's, so that a mistyped one is not sent to a registry.
func isFile(source string) bool {
	info, err := os.Stat(source)
	if err == nil && !info.IsDir() {
		return true
	}
	return strings.HasSuffix(source, ".tar") || strings.HasPrefix(source, "/") || strings.HasPrefix(source, ".")
}

// asDocker makes requests to a registry with Docker's logins.
func asDocker(ctx context.Context) []remote.Option {
	return []remote.Option{remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)}
}
