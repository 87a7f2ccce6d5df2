package configupdate

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationac "k8s.io/client-go/applyconfigurations/coordination/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

var errLeaseLost = errors.New("the Lease was lost, and another run may have taken over")

// lease decorates a resource lock so that it knows how long it is sure to be held. The elector needs seconds
// to notice a loss, and a process that was frozen must not write even once after it wakes.
type lease struct {
	resourcelock.Interface
	// safeFor is less than the time for which other runs wait after a renewal.
	safeFor time.Duration
	// renewed is nil until the Lease is acquired.
	renewed atomic.Pointer[time.Time]
	// holder is the identity that the last Get saw. Only the elector's goroutine uses it.
	holder string
	// cancel ends the run. It is called on a Forbidden error, which the elector would retry for ever.
	cancel context.CancelCauseFunc
	// release gives the Lease up.
	release func()
}

func (l *lease) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	record, raw, err := l.Interface.Get(ctx)
	if err != nil {
		return nil, nil, err
	}
	l.holder = record.HolderIdentity
	if l.takenOver() {
		l.renewed.Store(new(time.Time))
	}
	return record, raw, nil
}

func (l *lease) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	// Once another run has held the Lease, this run's plan is out of date: it may neither retake nor release it.
	if l.takenOver() {
		return errLeaseLost
	}
	now := time.Now()
	err := l.Interface.Update(ctx, record)
	if err == nil {
		l.holder = record.HolderIdentity
		l.renewed.Store(&now)
	} else if apierrors.IsForbidden(err) {
		l.cancel(err)
	}
	return err
}

// takenOver reports whether this run held the Lease and no longer does.
func (l *lease) takenOver() bool {
	return l.renewed.Load() != nil && l.holder != l.Identity()
}

// check fails unless the Lease is certainly held. A nil lease, which a dry run has, always passes.
func (l *lease) check() error {
	if l != nil && time.Since(*l.renewed.Load()) > l.safeFor {
		return errLeaseLost
	}
	return nil
}

// acquireLease waits for config's Lease. The context that it returns ends if the Lease is lost.
func acquireLease(
	ctx context.Context, client coordinationclient.LeasesGetter, config *v1alpha1.ZuulTenantConfig,
	duration time.Duration, log *logger,
) (*lease, context.Context, error) {
	lock, err := newLeaseLock(ctx, client, config)
	if err != nil {
		return nil, nil, err
	}
	held, cancel := context.WithCancelCause(ctx)
	l := &lease{Interface: lock, safeFor: duration * 3 / 4, cancel: cancel}

	acquired, stopped, holders := make(chan struct{}), make(chan struct{}), make(chan string, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: l, ReleaseOnCancel: true,
		LeaseDuration: duration, RenewDeadline: duration * 2 / 3, RetryPeriod: duration / 15,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(context.Context) { close(acquired) },
			OnStoppedLeading: func() {
				cancel(errLeaseLost)
				close(stopped)
			},
			OnNewLeader: func(holder string) {
				select {
				case holders <- holder:
				default:
				}
			},
		},
	})
	if err != nil {
		cancel(nil)
		return nil, nil, err
	}

	// The Lease outlasts an interrupt, so that the run can still record how it ended.
	electing, stop := context.WithCancel(logr.NewContext(context.WithoutCancel(ctx), logr.Discard()))
	go elector.Run(electing)
	l.release = func() {
		stop()
		<-stopped
	}
	for {
		select {
		case <-acquired:
			return l, held, nil
		case holder := <-holders:
			if holder != l.Identity() && holder != "" {
				log.infof("waiting for the run of %s to end", holder)
			}
		case <-held.Done():
			l.release()
			return nil, nil, context.Cause(held)
		}
	}
}

// newLeaseLock first creates the Lease if need be. It uses apply, which unlike create can be granted for one name.
func newLeaseLock(
	ctx context.Context, client coordinationclient.LeasesGetter, config *v1alpha1.ZuulTenantConfig,
) (*resourcelock.LeaseLock, error) {
	name := config.Name + "-config-update"
	leases := client.Leases(config.Namespace)
	_, err := leases.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		desired := coordinationac.Lease(name, config.Namespace).WithOwnerReferences(ownerReference(config))
		_, err = leases.Apply(ctx, desired, metav1.ApplyOptions{FieldManager: component})
	}
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname()
	return &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: config.Namespace, Name: name},
		Client:     client,
		LockConfig: resourcelock.ResourceLockConfig{Identity: host + "_" + rand.Text()[:8]},
	}, nil
}
