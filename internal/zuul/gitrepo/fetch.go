package gitrepo

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-billy/v5/memfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/client"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/inlay-k8s/inlay/internal/text"
)

const (
	// shallowDepth is how much history a fetch brings. It nearly always reaches the last applied commit.
	shallowDepth = 20
	// fullDepth fetches all of history.
	fullDepth = 0

	maxPackSize  = 256 << 20
	fetchTimeout = 5 * time.Minute
)

// go-git hides multi_ack from its users, and Azure DevOps refuses a client that does not ask for it.
// What go-git lacks is the negotiation over commits that the client has, and a fetch here never has any.
func init() {
	transport.UnsupportedCapabilities = []capability.Capability{capability.ThinPack}
}

var commitID = regexp.MustCompile(`^[0-9a-f]{7,40}$`)

// Fetch returns the commit that ref names: a branch, a tag, a full reference name, a commit ID or
// the start of one, or "" for the remote's default branch.
func Fetch(ctx context.Context, remote Remote, ref string) (*Checkout, error) {
	var tip plumbing.Hash
	wants := func(refs *packp.AdvRefs) ([]plumbing.Hash, error) {
		var err error
		tip, err = lookUp(refs, ref)
		if err == nil {
			return []plumbing.Hash{tip}, nil
		}
		if commitID.MatchString(ref) {
			return branchesAndTags(refs) // many servers refuse to be asked for a commit by its ID
		}
		return nil, err
	}
	for _, depth := range []int{shallowDepth, fullDepth} {
		store, err := download(ctx, remote, depth, wants)
		if err != nil {
			return nil, err
		}
		if tip.IsZero() {
			tip, err = resolvePrefix(store, ref)
			if err != nil {
				return nil, err
			}
		}
		if !tip.IsZero() {
			return newCheckout(remote, store, tip)
		}
	}
	return nil, fmt.Errorf("no branch or tag of the repository holds commit %s", ref)
}

func lookUp(refs *packp.AdvRefs, ref string) (plumbing.Hash, error) {
	if ref == "" || ref == "HEAD" {
		if refs.Head == nil {
			return plumbing.ZeroHash, errors.New("the repository has no default branch; name one in spec.git.ref")
		}
		return *refs.Head, nil
	}
	for _, prefix := range []string{"", "refs/heads/", "refs/tags/"} {
		if hash, ok := refs.References[prefix+ref]; ok {
			return hash, nil
		}
	}
	var names []string
	for name, hash := range refs.References {
		if hash.String() == ref {
			return hash, nil
		}
		name := plumbing.ReferenceName(name)
		if name.IsBranch() || name.IsTag() {
			names = append(names, name.Short())
		}
	}
	slices.Sort(names)
	return plumbing.ZeroHash, fmt.Errorf("the repository has no branch or tag %q%s", ref, text.Hint(ref, names))
}

// branchesAndTags leaves out other references, of which Gerrit has one for each patch set.
func branchesAndTags(refs *packp.AdvRefs) ([]plumbing.Hash, error) {
	var hashes []plumbing.Hash
	for name, hash := range refs.References {
		name := plumbing.ReferenceName(name)
		if name.IsBranch() || name.IsTag() {
			hashes = append(hashes, hash)
		}
	}
	if len(hashes) == 0 {
		return nil, errors.New("the repository has no branch")
	}
	return hashes, nil
}

// resolvePrefix returns the commit whose ID starts with prefix, or zero.
func resolvePrefix(store *filesystem.Storage, prefix string) (plumbing.Hash, error) {
	even := plumbing.NewHash(prefix + strings.Repeat("0", 40-len(prefix)))
	hashes, err := store.HashesWithPrefix(even[:len(prefix)/2])
	hashes = slices.DeleteFunc(hashes, func(h plumbing.Hash) bool {
		_, notCommit := object.GetCommit(store, h)
		return notCommit != nil || !strings.HasPrefix(h.String(), prefix)
	})
	switch {
	case err != nil || len(hashes) == 0:
		return plumbing.ZeroHash, err
	case len(hashes) > 1:
		return plumbing.ZeroHash, fmt.Errorf("several commits start with %s; give more of the ID", prefix)
	}
	return hashes[0], nil
}

// wantsFunc picks the commits to fetch from the references that a server has.
type wantsFunc func(*packp.AdvRefs) ([]plumbing.Hash, error)

// download fetches the commits that wants returns. The pack stays compressed in memory.
func download(ctx context.Context, remote Remote, depth int, wants wantsFunc) (*filesystem.Storage, error) {
	ep, auth, err := remote.endpoint()
	if err != nil {
		return nil, fmt.Errorf("fetching the repository: %w", err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, fetchTimeout, fmt.Errorf("not done after %s", fetchTimeout))
	defer cancel()

	// go-git's SSH handshake heeds no context, so it is left behind when ctx ends.
	store := filesystem.NewStorage(memfs.New(), cache.NewObjectLRU(16*cache.MiByte))
	done := make(chan error, 1)
	go func() { done <- transfer(ctx, ep, auth, depth, wants, store) }()
	select {
	case err = <-done:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("fetching %s: %w", ep, withRemedy(err))
	}
	return store, nil
}

func transfer(
	ctx context.Context, ep *transport.Endpoint, auth transport.AuthMethod,
	depth int, wants wantsFunc, store *filesystem.Storage,
) error {
	c, err := client.NewClient(ep)
	if err != nil {
		return err
	}
	session, err := c.NewUploadPackSession(ep, auth)
	if err != nil {
		return err
	}
	defer session.Close()
	refs, err := session.AdvertisedReferencesContext(ctx)
	if err != nil {
		return err
	}

	req := packp.NewUploadPackRequestFromCapabilities(refs.Capabilities)
	req.Wants, err = wants(refs)
	if err != nil {
		return err
	}
	if depth != fullDepth && refs.Capabilities.Supports(capability.Shallow) {
		req.Depth = packp.DepthCommits(depth)
		if err := req.Capabilities.Set(capability.Shallow); err != nil {
			return err
		}
	}
	resp, err := session.UploadPack(ctx, req)
	if err != nil {
		return err
	}
	defer resp.Close()

	pack := &io.LimitedReader{R: resp, N: maxPackSize}
	if req.Capabilities.Supports(capability.Sideband64k) {
		pack.R = sideband.NewDemuxer(sideband.Sideband64k, resp)
	} else if req.Capabilities.Supports(capability.Sideband) {
		pack.R = sideband.NewDemuxer(sideband.Sideband, resp)
	}
	err = packfile.UpdateObjectStorage(store, pack)
	if pack.N == 0 {
		return fmt.Errorf("the download is over the limit of %d MiB", maxPackSize>>20)
	}
	return err
}

// withRemedy adds the remedy to the errors that have one.
func withRemedy(err error) error {
	if keyErr, ok := errors.AsType[*knownhosts.KeyError](err); ok {
		if len(keyErr.Want) == 0 {
			return errors.New("known_hosts has no host key for this server; add the output of ssh-keyscan")
		}
		return errors.New("the server's host key is not the one in known_hosts; if it was changed on purpose, " +
			"update known_hosts")
	}
	if unknown, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return fmt.Errorf("%w; for a private CA, put its certificate in the git Secret as ca.crt", unknown)
	}
	if errors.Is(err, transport.ErrRepositoryNotFound) {
		return fmt.Errorf("%w, or the credentials may not read it", transport.ErrRepositoryNotFound)
	}
	// go-git appends the server's answer to these, which may echo the request.
	for _, denied := range []error{transport.ErrAuthenticationRequired, transport.ErrAuthorizationFailed} {
		if errors.Is(err, denied) {
			return fmt.Errorf("%w; check the Secret that spec.git.secretRef names", denied)
		}
	}
	return err
}
