package controller

import (
	"context"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

const (
	// afterEvent lets the writes of one `helm upgrade`, or the pods of one rollout, share a reconcile.
	afterEvent = 300 * time.Millisecond
	// afterConflict is for a write that lost a race with a change whose event is filtered out.
	afterConflict = 100 * time.Millisecond
)

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Setup adds the controller, which runs on the leader. The cache must not have been started yet.
func (r *Reconciler) Setup(mgr manager.Manager) error {
	r.Cache.OnEvent(r.handle)
	if err := metrics.Registry.Register(collector{r.Cache}); err != nil {
		return err
	}
	return mgr.Add(manager.RunnableFunc(func(term context.Context) error { return r.lead(term, mgr) }))
}

// lead makes a new controller for each term of leadership, because one cannot be started twice.
func (r *Reconciler) lead(ctx context.Context, mgr manager.Manager) error {
	defer func() {
		r.queue.Store(nil)
		r.active.Clear()
		configMetrics.Clear()
	}()
	synced := func(context.Context) (bool, error) { return r.Cache.Synced(), nil }
	if wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, synced) != nil {
		return nil
	}
	c, err := controller.NewUnmanaged("namespace", controller.Options{
		Reconciler:              r,
		Logger:                  mgr.GetLogger(),
		SkipNameValidation:      new(true),
		MaxConcurrentReconciles: 4,
		RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](
			afterConflict, afterRefusal),
	})
	if err != nil {
		return err
	}
	if err := c.Watch(source.Func(r.enqueueAll)); err != nil {
		return err
	}
	return c.Start(ctx)
}

func (r *Reconciler) enqueueAll(ctx context.Context, q queue) error {
	r.queue.Store(&q)
	r.enqueue(clusterWide)
	namespaces, err := r.Cache.Watched.Metadata[inputs.NamespaceKind].List(ctx, "")
	for _, namespace := range namespaces {
		r.enqueue(namespace.Name)
	}
	return err
}

// enqueue asks for the request that covers a namespace, or for clusterWide.
func (r *Reconciler) enqueue(name string) {
	known, active := r.active.Load(name)
	// What concerns the controller in Inlay's own namespace, or in none, belongs to ClusterPodConfigs.
	if name == "" || name == r.Scope.Own || active && known.(*memory).reached.Load() {
		name = clusterWide
	}
	if q := r.queue.Load(); q != nil && (name == clusterWide || r.Scope.Excludes(name) == "") {
		(*q).AddAfter(reconcile.Request{NamespacedName: client.ObjectKey{Name: name}}, afterEvent)
	}
}

// handle enqueues the namespaces that an event concerns.
func (r *Reconciler) handle(e inputs.Event) {
	if r.queue.Load() == nil {
		return
	}
	object := e.Object()
	if metadata, ok := object.(*inputs.Metadata); ok && object.GetNamespace() == "" {
		r.handleClusterScoped(e, metadata)
	} else if r.concerns(e) {
		r.enqueue(object.GetNamespace())
	}
}

func (r *Reconciler) concerns(e inputs.Event) bool {
	known, active := r.active.Load(e.Object().GetNamespace())
	switch object := e.Object().(type) {
	case *inputs.Config:
		_, reportedByJob := object.Object.(*v1alpha1.ZuulTenantConfig)
		return e.SpecChanged() || reportedByJob
	case *inputs.Version, *v1alpha1.WorkloadState, *inputs.CheckPod:
		return true
	case *inputs.Metadata:
		return inputs.IsRevision(object) || plan.IsLiveName(object.Name) || r.Cache.Uses(object)
	case *inputs.Pod:
		// While a config is being taken away, the new pods have no record and match nothing.
		return object.Record() != "" ||
			active && (known.(*memory).updating.Load() || r.selected(e.Before) || r.selected(e.After))
	}
	return active
}

// selected reports whether a config chooses a pod, which may be nil.
func (r *Reconciler) selected(pod client.Object) bool {
	if pod == nil {
		return false
	}
	catalog, err := r.Cache.View(context.Background(), pod.GetNamespace()).Catalog()
	return err != nil ||
		len(catalog.Written.Matching(pod.GetLabels()))+len(catalog.Newest.Matching(pod.GetLabels())) > 0
}

func (r *Reconciler) handleClusterScoped(e inputs.Event, object *inputs.Metadata) {
	switch object.GroupVersionKind() {
	case inputs.NamespaceKind:
		r.enqueue(object.Name)
		return
	case inputs.NodeKind:
		if e.Before != nil && e.After != nil && maps.Equal(e.Before.GetLabels(), e.After.GetLabels()) {
			return
		}
	default:
		if !r.Cache.Uses(object) {
			return
		}
	}
	for namespace := range r.active.Range {
		r.enqueue(namespace.(string))
	}
}
