package controller

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
	"github.com/inlay-k8s/inlay/internal/podconfig/store"
)

// A Secret's events trigger a reconcile only while it is cached, so resync must be shorter than the cache's TTL.
const resync = inputs.KeptFor / 2

// Reconciler reconciles namespaces. A request's name is the namespace.
type Reconciler struct {
	Cache   *inputs.Cache
	Options *plan.Options
	Scope   *podconfig.Scope
	Events  events.EventRecorder
	// Logs reads the logs of containers that fail.
	Logs corev1client.PodsGetter
	// RevisionTTL is how long a revision stays once it is unused, and a deleted config's versions.
	RevisionTTL time.Duration

	// active has a *memory for each namespace that holds a config or an injected pod.
	active sync.Map
	// queue is nil unless this replica leads.
	queue atomic.Pointer[queue]
}

// memory is what one reconcile of a namespace leaves to the next. Losing it costs only time.
type memory struct {
	memo    observe.Memo
	sweeper store.Sweeper
	pending map[podconfig.Key]rollout.Pending
	// answers are what the cluster lately said to an attempt, by the UID of the workload or the name of the check.
	answers map[types.UID]answer
	// polls are the reloads that have not been answered, by pod.
	polls map[types.UID]poll
	// unneededLabel is when the namespace was first seen with its label and no config.
	unneededLabel time.Time
	// updating is true while the pods of some workload are being replaced.
	updating atomic.Bool
}

// run is one reconcile of one namespace.
type run struct {
	*Reconciler
	*memory
	*observe.Namespace
	object   *inputs.Metadata
	decision *rollout.Decision
	delivery delivery
	// awaits each wait until a watch has one of this run's writes.
	awaits []func() error
	// requeue is how soon the next run is due if no event comes first, or zero if none is.
	requeue time.Duration
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	object, err := r.Cache.Watched.Metadata[inputs.NamespaceKind].Get(ctx, "", req.Name)
	if object == nil || object.DeletionTimestamp != nil {
		r.forget(req.Name)
		return reconcile.Result{}, err
	}
	// From here on the namespace's events count, so that none can fall between a read and this.
	known, _ := r.active.LoadOrStore(req.Name, &memory{sweeper: store.Sweeper{TTL: r.RevisionTTL}})
	run := &run{Reconciler: r, memory: known.(*memory), object: object}
	err = run.reconcile(ctx)
	if err = errors.Join(err, run.awaitWrites()); err != nil {
		return reconcile.Result{}, err
	}
	if run.requeue == 0 {
		r.forget(req.Name)
	}
	return reconcile.Result{RequeueAfter: run.requeue}, nil
}

func (r *run) reconcile(ctx context.Context) error {
	if err := r.read(ctx); err != nil {
		return err
	}
	installed, err := r.saveVersions(ctx)
	if err != nil {
		return err
	}
	labelErr := r.label(ctx, installed)
	if !installed {
		return labelErr
	}

	r.Memo = r.memo
	if err := r.Observe(); err != nil {
		return err
	}
	r.memo = r.Memo
	if !r.Catalog.Empty() || len(r.Workloads) > 0 {
		r.requeueWithin(resync)
	}
	r.readOldRollouts()
	r.decide(ctx)
	if err := r.saveOutcomes(ctx); err != nil {
		return err
	}
	stepsErr := r.takeSteps(ctx)
	if stepsErr == nil {
		stepsErr = r.removeOldRollouts(ctx)
	}
	return errors.Join(labelErr, stepsErr, r.deliver(ctx),
		r.runChecks(ctx), r.restoreRevisions(), r.report(ctx), r.cleanUp())
}

func (r *run) read(ctx context.Context) (err error) {
	r.Namespace, err = observe.New(r.Cache.View(ctx, r.object.Name), r.Reconciler.Options)
	return err
}

// requeueWithin asks for the next run within the given time.
func (r *run) requeueWithin(within time.Duration) {
	within = max(within, time.Millisecond)
	if r.requeue == 0 || within < r.requeue {
		r.requeue = within
	}
}

// requeueAt is requeueWithin for a time, which may be zero for never.
func (r *run) requeueAt(t time.Time) {
	if !t.IsZero() {
		r.requeueWithin(time.Until(t))
	}
}

func (r *run) awaitWrites() error {
	awaits := r.awaits
	r.awaits = nil
	for _, await := range awaits {
		if err := await(); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reconciler) forget(namespace string) {
	r.active.Delete(namespace)
	configMetrics.Delete(namespace)
}
