package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5"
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

// LocalMessages returns the messages of the commits that HEAD adds to the revision since, in the working tree
// that holds dir. An empty since means HEAD's first parent, and then a directory with no commit has no messages.
func LocalMessages(dir, since string) ([]string, error) {
	repo, err := git.PlainOpenWithOptions(dir, &git.PlainOpenOptions{DetectDotGit: true, EnableDotGitCommonDir: true})
	var head *plumbing.Reference
	if err == nil {
		head, err = repo.Head()
	}
	noCommit := errors.Is(err, git.ErrRepositoryNotExists) || errors.Is(err, plumbing.ErrReferenceNotFound)
	if noCommit && since == "" {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading the commits of %s: %w", dir, err)
	}
	base := ""
	if since != "" {
		hash, err := repo.ResolveRevision(plumbing.Revision(since))
		if err != nil {
			return nil, fmt.Errorf("revision %q: %w", since, err)
		}
		base = hash.String()
	}
	return messagesSince(repo.Storer, head.Hash().String(), base)
}
