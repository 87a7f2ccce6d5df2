package configupdate

import (
	"context"
	_ "embed"

	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
)

//go:embed stored.py
var printStored string

// readStored returns the tenants that Zuul has stored in ZooKeeper, or nil if it has stored none yet.
// No command of Zuul's prints them, and the scheduler's log does not name them. So Zuul's own library reads them,
// in the scheduler's container, which has ZooKeeper's address and certificate.
func readStored(ctx context.Context, agents *agentClient, s scheduler) (*tenants.File, error) {
	content, err := agents.exec(ctx, s, s.container, []string{"python3", "-c", printStored}, nil)
	if err != nil || len(content) == 0 {
		return nil, err
	}
	return tenants.Read("Zuul's stored copy", content)
}
