// Package controller keeps running pods, and what is said about them, in step with the configs: it
// reports status, restarts workloads, labels namespaces and deletes unused revisions.
//
// It works on a whole namespace at a time, because a pod's files come from all the configs that
// select it. Admission never waits for it.
package controller

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/revision"
	"github.com/inlay-k8s/inlay/internal/survey"
)

// resync keeps a namespace's inputs in the cache, which is what makes their events count.
const resync = revision.KeptFor / 2

// Reconciler reconciles namespaces. A request's name is the namespace.
type Reconciler struct {
	Cache   *revision.Cache
	Options *plan.Options
	Scope   *podconfig.Scope
	// Live reads from the API server itself, and Watched from informers.
	Live    client.Client
	Watched client.Reader
	Events  events.EventRecorder
	// RevisionTTL is how long a revision stays once it is unused.
	RevisionTTL time.Duration

	// active has the memory of each namespace that holds a config or an injected pod.
	active sync.Map
}

// memory is what one pass leaves to the next. Losing it costs only time.
type memory struct {
	samples survey.Samples
	// written has when each version of a revision was first seen.
	written map[string]time.Time
}

// pass is one reconciliation of one namespace.
type pass struct {
	*Reconciler
	*memory
	namespace *metav1.PartialObjectMetadata
	view      *revision.View
	configs   *plan.Configs
	pods      []metav1.PartialObjectMetadata
	groups    []*group
	// restarting says that some workload that was restarted has not caught up.
	restarting bool
	// again is how soon the next pass is due if no event comes first, or zero if none is.
	again time.Duration
}

// group is an assessed group of pods, and what is being done about it.
type group struct {
	*survey.Assessment
	// workload is set if the pods are behind.
	workload *survey.Workload
	// held says why pods that are behind are not being replaced.
	held string
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	p := &pass{Reconciler: r, namespace: revision.Metadata(namespaceKind), view: r.Cache.View(ctx, req.Name)}
	err := r.Live.Get(ctx, client.ObjectKey{Name: req.Name}, p.namespace)
	if err != nil || p.namespace.DeletionTimestamp != nil {
		r.forget(req.Name)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	// From here on the namespace's events count, so that none can fall between a read and this.
	known, _ := r.active.LoadOrStore(req.Name, new(memory))
	p.memory = known.(*memory)

	if p.configs, err = p.view.Configs(); err != nil {
		return reconcile.Result{}, err
	}
	if err := p.label(ctx); err != nil {
		return reconcile.Result{}, err
	}
	if err := p.survey(ctx); err != nil {
		return reconcile.Result{}, err
	}
	if err := errors.Join(p.restore(), p.restart(ctx), p.report(ctx), p.sweep(ctx)); err != nil {
		return reconcile.Result{}, err
	}

	if len(p.configs.All())+len(p.groups) > 0 {
		p.soon(resync)
	}
	if p.again == 0 {
		r.forget(req.Name)
	}
	return reconcile.Result{RequeueAfter: p.again}, nil
}

// soon asks for the next pass within the given time.
func (p *pass) soon(within time.Duration) {
	if p.again == 0 || within < p.again {
		p.again = within
	}
}

func (r *Reconciler) forget(namespace string) {
	r.active.Delete(namespace)
	podCounts.Delete(namespace)
}

func (p *pass) survey(ctx context.Context) error {
	pods := revision.MetadataList(survey.PodKind)
	if err := p.Watched.List(ctx, pods, client.InNamespace(p.namespace.Name), client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	p.pods = pods.Items
	groups, samples, err := survey.Load(ctx, p.Live, survey.Groups(p.pods, p.configs), p.samples)
	if err != nil {
		return err
	}
	p.samples = samples

	for _, g := range groups {
		outcome, err := p.examine(ctx, g.Pod, p.configs)
		if err != nil {
			return err
		}
		assessment, err := survey.Assess(g, outcome, p.view)
		if err == nil {
			err = assessment.NoteAdoption(ctx, p.Live)
		}
		if err != nil {
			return err
		}
		p.groups = append(p.groups, &group{Assessment: assessment})
	}
	return nil
}

func (p *pass) examine(ctx context.Context, pod *plan.Pod, configs *plan.Configs) (*inject.Outcome, error) {
	return p.Cache.Lint(pod, configs, watchedNodes{p.view, ctx, p.Watched}, p.Options)
}

// watchedNodes takes nodes' labels from the informer, because a DaemonSet may have thousands.
type watchedNodes struct {
	inject.Source
	ctx     context.Context
	watched client.Reader
}

func (w watchedNodes) NodeLabels(name string) (map[string]string, error) {
	node := revision.Metadata(revision.NodeKind)
	if err := w.watched.Get(w.ctx, client.ObjectKey{Name: name}, node); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading node %q: %w", name, err)
	}
	return node.Labels, nil
}

var namespaceKind = corev1.SchemeGroupVersion.WithKind("Namespace")
