package gitrepo

import (
	"context"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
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

// MessagesSince returns the messages of the commits that this one adds to base. If base is empty or is no
// ancestor, the first parent takes its place. It fetches all of history if it must.
func (c *Checkout) MessagesSince(ctx context.Context, base string) ([]string, error) {
	store := c.store
	// With part of history, a commit that base has too could be taken for a new one.
	partial := slices.ContainsFunc(ancestors(store, c.Commit), func(id string) bool { return !has(store, id) })
	if partial {
		whole, err := download(ctx, c.remote, fullDepth, branchesAndTags)
		if err != nil {
			return nil, err
		}
		if has(whole, c.Commit) {
			store = whole
		}
	}
	if base != c.Commit && !slices.Contains(ancestors(store, c.Commit), base) {
		base = ""
	}
	return messagesSince(store, c.Commit, base)
}

// messagesSince returns the messages of the commits that head has and base lacks.
// An empty base means head's first parent.
func messagesSince(store storer.EncodedObjectStorer, head, base string) ([]string, error) {
	tip, err := object.GetCommit(store, plumbing.NewHash(head))
	if err != nil {
		return nil, err
	}
	if base == "" && tip.NumParents() > 0 {
		base = tip.ParentHashes[0].String()
	}
	old := map[string]bool{base: true}
	for _, id := range ancestors(store, base) {
		old[id] = true
	}
	var messages []string
	for _, id := range append([]string{head}, ancestors(store, head)...) {
		if old[id] {
			continue
		}
		commit, err := object.GetCommit(store, plumbing.NewHash(id))
		if err == nil { // a shallow clone lacks the oldest parents
			messages = append(messages, commit.Message)
		}
	}
	return messages, nil
}

func has(store storer.EncodedObjectStorer, id string) bool {
	return store.HasEncodedObject(plumbing.NewHash(id)) == nil
}

// ancestors walks breadth first, as far as the store reaches.
func ancestors(store storer.EncodedObjectStorer, of string) []string {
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
