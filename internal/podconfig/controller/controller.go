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

// Reconciler reconciles namespaces. A request's name is the namespace, or clusterWide.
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
	// running is held by the run that uses the memory, since a namespace can move between requests.
	running sync.Mutex
	// reached is true while the namespace is reconciled along with the ClusterPodConfigs.
	reached atomic.Bool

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

// run is the part of a pass that concerns one namespace, or the ClusterPodConfigs themselves.
type run struct {
	*Reconciler
	*memory
	*observe.Namespace
	// read sets Namespace afresh.
	read func() error
	// object is nil in the run of the ClusterPodConfigs.
	object *inputs.Metadata
	// frozen says why no step may be taken in the namespace, or is nil.
	frozen, labelErr error
	// parts are the namespace's parts of the ClusterPodConfigs' reports.
	parts    map[podconfig.Key]*report
	decision *rollout.Decision
	delivery delivery
	// awaits each wait until a watch has one of this run's writes.
	awaits []func() error
	// requeue is how soon the next run is due if no event comes first, or zero if none is.
	requeue time.Duration
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	p := new(pass)
	defer p.unlock()
	var err error
	if req.Name == clusterWide {
		err = r.reconcileClusterWide(ctx, p)
	} else {
		err = r.reconcileNamespace(ctx, p, req.Name)
	}
	requeue, awaitErr := p.finish()
	if err = errors.Join(err, awaitErr); err != nil {
		return reconcile.Result{}, err
	}
	if requeue == 0 && len(p.runs()) > 0 {
		r.forget(req.Name)
	}
	return reconcile.Result{RequeueAfter: requeue}, nil
}

// reconcileNamespace leaves a namespace that a ClusterPodConfig reaches to the request for those.
func (r *Reconciler) reconcileNamespace(ctx context.Context, p *pass, name string) error {
	object, err := r.Cache.Watched.Metadata[inputs.NamespaceKind].Get(ctx, "", name)
	if err != nil {
		return err
	}
	known, active := r.active.Load(name)
	if active && known.(*memory).reached.Load() {
		r.enqueue(clusterWide)
		return nil
	}
	run := r.newRun(name, object)
	p.namespaces = append(p.namespaces, run)
	if object == nil || object.DeletionTimestamp != nil {
		return nil
	}
	run.read = func() (err error) {
		run.Namespace, err = observe.New(r.Cache.View(ctx, name), r.Options)
		return err
	}
	if err := run.read(); err != nil {
		return err
	}
	installed, err := run.saveVersions(ctx)
	// The cluster-wide reconcile saves the versions again, so err does not matter here.
	if run.Catalog.HasClusterWide() {
		r.enqueue(clusterWide)
		run.requeueWithin(resync)
		return nil
	}
	if err != nil {
		return err
	}
	run.labelErr = run.label(ctx, installed)
	if !installed {
		return run.labelErr
	}
	return p.reconcile(ctx)
}

// newRun returns a run that holds the lock of its memory.
// From here on the namespace's events count, so that none can fall between a read and this.
func (r *Reconciler) newRun(name string, object *inputs.Metadata) *run {
	for {
		known, _ := r.active.LoadOrStore(name, &memory{sweeper: store.Sweeper{TTL: r.RevisionTTL}})
		m := known.(*memory)
		m.running.Lock()
		if kept, _ := r.active.Load(name); kept == known {
			return &run{Reconciler: r, memory: m, object: object}
		}
		m.running.Unlock()
	}
}

func (r *run) observe() error {
	r.Memo = r.memo
	if err := r.Observe(); err != nil {
		return err
	}
	r.memo = r.Memo
	if !r.Catalog.Empty() || len(r.Workloads) > 0 {
		r.requeueWithin(resync)
	}
	r.readOldRollouts()
	return nil
}

// act carries out the namespace's part of the decision, and reports.
func (r *run) act(ctx context.Context) error {
	errs := []error{r.labelErr, r.saveSelections(ctx)}
	if r.frozen == nil {
		r.frozen = r.saveOutcomes(ctx)
	}
	if r.frozen != nil {
		return errors.Join(append(errs, r.frozen, r.examineParts(r.gatherReports()))...)
	}
	stepsErr := r.takeSteps(ctx)
	if stepsErr == nil {
		stepsErr = r.removeOldRollouts(ctx)
	}
	errs = append(errs, stepsErr, r.deliver(ctx), r.runChecks(ctx), r.restoreRevisions(), r.report(ctx), r.cleanUp())
	return errors.Join(errs...)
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
