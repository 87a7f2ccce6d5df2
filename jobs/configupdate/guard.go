package configupdate

import (
	"context"

	"github.com/inlay-k8s/inlay/internal/zuul/gitrepo"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
)

// removalGuard refuses large removals, unless a flag or a commit's message approves them.
type removalGuard struct {
	allowAll bool
	repo     *gitrepo.Checkout
	// appliedCommit is "" before the first run. An approval in it, or before it, is used up.
	appliedCommit string
	log           *logger

	// approved are the tenants that the new commits name. They are read only when needed, which can take a download.
	approved     []string
	approvedRead bool
}

// check returns the reason to refuse the changes, if there is one.
func (g *removalGuard) check(ctx context.Context, changes *tenants.Changes) error {
	if g.allowAll || changes.CheckRemovals(nil) == nil {
		return nil
	}
	if !g.approvedRead {
		g.approvedRead = true
		messages, err := g.repo.MessagesSince(ctx, g.appliedCommit)
		if err != nil {
			g.log.warnf("looking for %s in the commits: %v", tenants.ApprovalTrailer, err)
		}
		g.approved = tenants.Approvals(messages)
	}
	err := changes.CheckRemovals(g.approved)
	if err == nil {
		g.log.infoOncef("%s in a commit's message approves the removals", tenants.ApprovalTrailer)
	}
	return err
}
