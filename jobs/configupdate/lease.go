package configupdate

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationac "k8s.io/client-go/applyconfigurations/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

var errLeaseLost = errors.New("the Lease was lost, and another run may have taken over")

// lease is a lock that knows how long it is sure to be held. The elector needs seconds to notice
// a loss, and a process that was frozen must not write even once after it wakes.
type lease struct {
	resourcelock.Interface
	// safeFor is less than the time for which others wait after a renewal.
	safeFor time.Duration
	renewed atomic.Pointer[time.Time]
	// holder is the one that the last Get saw. Only the elector's goroutine uses it.
	holder string
	// deny is told of a refusal, on which the elector would otherwise try for ever.
	deny func(error)
}

func (l *lease) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	record, raw, err := l.Interface.Get(ctx)
	if err == nil {
		if l.holder = record.HolderIdentity; l.holder != l.Identity() && l.renewed.Load() != nil {
			l.renewed.Store(new(time.Time))
		}
	}
	return record, raw, err
}

func (l *lease) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	ours := l.holder == l.Identity()
	// Once another run has held it, this one's plan is out of date: it may neither take the Lease again nor release it.
	if l.renewed.Load() != nil && !ours {
		return errLeaseLost
	}
	now := time.Now()
	err := l.Interface.Update(ctx, record)
	if err == nil {
		l.holder = record.HolderIdentity
		l.renewed.Store(&now)
	} else if apierrors.IsForbidden(err) {
		l.deny(err)
	}
	return err
}

// check fails unless the Lease is certainly held. A dry run has none, and needs none.
func (l *lease) check() error {
	if l != nil && time.Since(*l.renewed.Load()) > l.safeFor {
		return errLeaseLost
	}
	return nil
}

// takeLease waits for the Lease. The context that it returns ends if that is lost.
func (r *run) takeLease(ctx context.Context) (held context.Context, release func(), err error) {
	name := r.Name + "-config-update"
	leases := r.kube.CoordinationV1()
	// Unlike create, apply can be granted for one name.
	if _, err = leases.Leases(r.Namespace).Get(ctx, name, metav1.GetOptions{}); apierrors.IsNotFound(err) {
		_, err = leases.Leases(r.Namespace).Apply(ctx, coordinationac.Lease(name, r.Namespace).WithOwnerReferences(r.owner()), applyOptions)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("taking the Lease: %w", err)
	}

	host, _ := os.Hostname()
	identity := host + "_" + rand.Text()[:8]
	held, lose := context.WithCancelCause(ctx)
	lock := &lease{safeFor: r.LeaseDuration * 3 / 4, deny: lose, Interface: &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: r.Namespace, Name: name},
		Client:     leases,
		LockConfig: resourcelock.ResourceLockConfig{Identity: identity},
	}}
	acquired, ended, holders := make(chan struct{}), make(chan struct{}), make(chan string, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: lock, ReleaseOnCancel: true,
		LeaseDuration: r.LeaseDuration, RenewDeadline: r.LeaseDuration * 2 / 3, RetryPeriod: r.LeaseDuration / 15,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(context.Context) { close(acquired) },
			OnStoppedLeading: func() { lose(errLeaseLost); close(ended) },
			OnNewLeader: func(holder string) {
				select {
				case holders <- holder:
				default:
				}
			},
		},
	})
	if err != nil {
		lose(nil)
		return nil, nil, err
	}

	// The Lease outlasts an interrupt, so that the run can still record how it ended.
	electing, stop := context.WithCancel(logr.NewContext(context.WithoutCancel(ctx), logr.Discard()))
	go elector.Run(electing)
	release = func() { stop(); <-ended }
	for {
		select {
		case <-acquired:
			r.lease = lock
			return held, release, nil
		case holder := <-holders:
			if holder != identity && holder != "" {
				r.Log.Printf("waiting for the run of %s to end\n", holder)
			}
		case <-held.Done():
			release()
			return nil, nil, fmt.Errorf("taking the Lease: %w", context.Cause(held))
		}
	}
}
