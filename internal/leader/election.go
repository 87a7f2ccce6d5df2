package leader

import (
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/inlay-k8s/inlay/internal/panics"
)

type timing struct{ leaseDuration, renewDeadline, retryPeriod time.Duration }

// defaultTiming is that of Kubernetes' own controllers.
var defaultTiming = timing{
	leaseDuration: 15 * time.Second,
	renewDeadline: 10 * time.Second,
	retryPeriod:   2 * time.Second,
}

// election campaigns for a lease, and runs its runnables while it holds it.
type election struct {
	name      string
	lock      resourcelock.Interface
	timing    timing
	log       logr.Logger
	runnables []manager.Runnable
}

// NeedLeaderElection is true so that the manager, which holds no election of its own, starts this after
// the caches and stops it before them.
func (*election) NeedLeaderElection() bool { return true }

// Start campaigns until ctx ends. It returns no error, because one would stop the manager and its webhooks.
func (e *election) Start(ctx context.Context) error {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := e.runTerm(ctx); err != nil {
			e.log.Error(err, "Giving up the lease after a failure")
		}
		if err := e.release(ctx); err != nil {
			e.log.Info("The lease could not be released, and will expire", "reason", err.Error())
		}
	}, e.timing.retryPeriod)
	return nil
}

// runTerm waits for the lease and runs the runnables. It returns once they have all stopped.
func (e *election) runTerm(ctx context.Context) error {
	elected := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Name:          e.name,
		Lock:          e.lock,
		LeaseDuration: e.timing.leaseDuration,
		RenewDeadline: e.timing.renewDeadline,
		RetryPeriod:   e.timing.retryPeriod,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(term context.Context) { elected <- term },
			OnStoppedLeading: func() {},
		},
	})
	if err != nil {
		return err
	}

	ctx, resign := context.WithCancel(ctx)
	var campaign sync.WaitGroup
	campaign.Go(func() { elector.Run(ctx) })
	defer campaign.Wait()
	defer resign()

	select {
	case <-ctx.Done():
		return nil
	case term := <-elected:
		return e.lead(term)
	}
}

// lead runs the runnables until the term ends or one of them fails.
func (e *election) lead(term context.Context) error {
	e.log.Info("Leading")
	defer e.log.Info("No longer leading")
	group, ctx := errgroup.WithContext(term)
	for _, runnable := range e.runnables {
		group.Go(panics.AsError(func() error { return runnable.Start(ctx) }))
	}
	<-ctx.Done()
	return group.Wait()
}

// release lets another replica lead without waiting for the lease to expire. client-go's ReleaseOnCancel
// would do that while the runnables still run.
func (e *election) release(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), e.timing.retryPeriod)
	defer cancel()
	record, _, err := e.lock.Get(ctx)
	if err != nil || record.HolderIdentity != e.lock.Identity() {
		return err
	}
	record.HolderIdentity = ""
	return e.lock.Update(ctx, *record)
}
