package gitrepo

import (
	"context"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// Ancestors returns up to limit of the fetched commits that came before this one, nearest first.
func (c *Checkout) Ancestors(limit int) []string {
	all := ancestors(c.store, c.Commit)
	return all[:min(limit, len(all))]
}

// Precedes says whether this commit is an ancestor of other. It is false if the remote
// does not have other, as after a forced push. It fetches all of history if it must.
func (c *Checkout) Precedes(ctx context.Context, other string) (bool, error) {
	if other == c.Commit || slices.Contains(ancestors(c.store, c.Commit), other) {
		return false, nil
	}
	if slices.Contains(ancestors(c.store, other), c.Commit) {
		return true, nil
	}
	store, err := download(ctx, c.remote, fullDepth, branchesAndTags)
	if err != nil {
		return false, err
	}
	return slices.Contains(ancestors(store, other), c.Commit), nil
}

// ancestors walks breadth first, as far as the store reaches.
func ancestors(store *filesystem.Storage, of string) []string {
	queue := []string{of}
	seen := map[plumbing.Hash]bool{}
	for i := 0; i < len(queue); i++ {
		commit, err := object.GetCommit(store, plumbing.NewHash(queue[i]))
		if err != nil {
			continue
		}
		for _, parent := range commit.ParentHashes {
			if !seen[parent] {
				seen[parent] = true
				queue = append(queue, parent.String())
			}
		}
	}
	return queue[1:]
}
