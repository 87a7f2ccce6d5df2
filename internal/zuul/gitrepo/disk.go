package gitrepo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// Head returns the default branch. Unlike Fetch it also reads a repository on this machine's disk,
// so the caller must know that whoever chose the address may name one.
func Head(ctx context.Context, remote Remote) (*Checkout, error) {
	ep, err := transport.NewEndpoint(remote.URL)
	if err != nil || ep.Protocol != "file" {
		return Fetch(ctx, remote, "")
	}
	dir := filepath.Join(ep.Path, ".git")
	if _, err := os.Stat(dir); err != nil {
		dir = ep.Path
	}
	store := filesystem.NewStorage(osfs.New(dir), cache.NewObjectLRUDefault())
	head, err := storer.ResolveReference(store, plumbing.HEAD)
	if err != nil {
		return nil, fmt.Errorf("%s is not a git repository with a commit: %w", ep.Path, err)
	}
	return newCheckout(remote, store, head.Hash())
}
