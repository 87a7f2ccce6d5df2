package controller

import (
	"context"
	"maps"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/revision"
	"github.com/inlay-k8s/inlay/internal/survey"
)

// A pass waits a little after an event, so that the writes of one `helm upgrade` or one rollout share it.
const (
	afterConfig = 300 * time.Millisecond
	afterPod    = time.Second
	// afterConflict is for a write that lost a race with a change whose event is filtered out.
	afterConflict = 100 * time.Millisecond
)

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// watch is one kind of object, and when its events call for a pass.
type watch struct {
	kind   string
	object client.Object
	// input says that plans read the kind, so every replica tells its cache of changes.
	input bool
	// changed says whether an update matters.
	changed func(before, after client.Object) bool
	// always says whether an object matters whatever else its namespace holds.
	always func(client.Object) bool
}

func newGeneration(before, after client.Object) bool {
	return before.GetGeneration() != after.GetGeneration() || before.GetUID() != after.GetUID()
}

func newVersion(before, after client.Object) bool {
	return before.GetResourceVersion() != after.GetResourceVersion()
}

func newMetadata(before, after client.Object) bool {
	return !maps.Equal(before.GetLabels(), after.GetLabels()) || !maps.Equal(before.GetAnnotations(), after.GetAnnotations()) ||
		!before.GetDeletionTimestamp().Equal(after.GetDeletionTimestamp()) || before.GetUID() != after.GetUID()
}

func (r *Reconciler) watches() []watch {
	yes, no := func(client.Object) bool { return true }, func(client.Object) bool { return false }
	watches := []watch{
		{v1alpha1.ConfigSchemaKind, revision.Metadata(revision.SchemaKind), true, newVersion, no},
		{revision.SecretKind.Kind, revision.Metadata(revision.SecretKind), true, newVersion, func(o client.Object) bool { return revision.Is(o) }},
		{revision.ConfigMapKind.Kind, revision.Metadata(revision.ConfigMapKind), true, newVersion, no},
		{revision.NodeKind.Kind, revision.Metadata(revision.NodeKind), false, newMetadata, no},
		{namespaceKind.Kind, revision.Metadata(namespaceKind), false, newMetadata, func(o client.Object) bool {
			return o.GetLabels()[v1alpha1.EnforcedLabel]+o.GetAnnotations()[v1alpha1.RolloutsAnnotation] != ""
		}},
		{survey.PodKind.Kind, revision.Metadata(survey.PodKind), false, newMetadata, func(o client.Object) bool {
			return o.GetAnnotations()[v1alpha1.RevisionsAnnotation] != ""
		}},
	}
	for _, kind := range workloadKinds {
		watches = append(watches, watch{kind, revision.Metadata(appsv1.SchemeGroupVersion.WithKind(kind)), false, newGeneration, no})
	}
	if r.Cache.Kinds.PodConfigs {
		watches = append(watches, watch{v1alpha1.PodConfigKind, &v1alpha1.PodConfig{}, true, newGeneration, yes})
	}
	if r.Cache.Kinds.Zuul {
		watches = append(watches, watch{v1alpha1.ZuulTenantConfigKind, &v1alpha1.ZuulTenantConfig{}, true, newGeneration, yes})
	}
	return watches
}

// Setup adds the controller, which runs on the leader, and the watches that every replica's cache needs.
func (r *Reconciler) Setup(ctx context.Context, mgr manager.Manager) error {
	for _, w := range r.watches() {
		if w.input {
			if err := r.informCache(ctx, mgr, w); err != nil {
				return err
			}
		}
	}
	if err := metrics.Registry.Register(collector{r.Watched, r.Cache.Kinds.Zuul}); err != nil {
		return err
	}
	return mgr.Add(manager.RunnableFunc(func(term context.Context) error { return r.lead(term, mgr) }))
}

// lead makes a new controller for each term of leadership, because one cannot be started twice.
func (r *Reconciler) lead(ctx context.Context, mgr manager.Manager) error {
	c, err := controller.NewUnmanaged("namespace", controller.Options{
		Reconciler:              r,
		Logger:                  mgr.GetLogger(),
		SkipNameValidation:      new(true),
		MaxConcurrentReconciles: 4,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](100*time.Millisecond, refusedRecheck),
	})
	if err != nil {
		return err
	}
	for _, w := range r.watches() {
		if err := c.Watch(source.Kind(mgr.GetCache(), w.object, handler.EventHandler(r.enqueuer(w)))); err != nil {
			return err
		}
	}
	return c.Start(ctx)
}

func (r *Reconciler) informCache(ctx context.Context, mgr manager.Manager, w watch) error {
	informer, err := mgr.GetCache().GetInformer(ctx, w.object)
	if err != nil {
		return err
	}
	changed := func(item any) {
		if name, err := toolscache.DeletionHandlingObjectToName(item); err == nil {
			r.Cache.Changed(w.kind, name.AsNamespacedName())
		}
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    changed,
		DeleteFunc: changed,
		UpdateFunc: func(before, after any) {
			if w.changed(before.(client.Object), after.(client.Object)) {
				changed(after)
			}
		},
	})
	return err
}

func (r *Reconciler) enqueuer(w watch) handler.Funcs {
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { r.enqueue(w, e.Object, q) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { r.enqueue(w, e.Object, q) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) {
			if w.changed(e.ObjectOld, e.ObjectNew) {
				r.enqueue(w, e.ObjectNew, q)
			}
		},
	}
}

func (r *Reconciler) enqueue(w watch, object client.Object, q queue) {
	if !w.always(object) && w.input && !r.Cache.Changed(w.kind, client.ObjectKeyFromObject(object)) {
		return
	}
	delay := afterPod
	if w.input {
		delay = afterConfig
	}
	add := func(namespace string) {
		if r.Scope.Excludes(namespace) == "" {
			q.AddAfter(reconcile.Request{NamespacedName: client.ObjectKey{Name: namespace}}, delay)
		}
	}

	namespace := object.GetNamespace()
	if w.kind == namespaceKind.Kind {
		namespace = object.GetName()
	}
	if namespace == "" {
		for active := range r.active.Range {
			add(active.(string))
		}
	} else if _, active := r.active.Load(namespace); active || w.always(object) {
		add(namespace)
	}
}
