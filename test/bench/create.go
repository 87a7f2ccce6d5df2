package main

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kube"
)

const (
	burstClients = 4
	// loneGap separates lone pods, so that none shares work with the one before.
	loneGap = 120 * time.Millisecond
)

// podCheck returns an error if admission did the wrong thing to a pod.
type podCheck func(*corev1.Pod) error

// route is one way through the API server's admission, in a namespace of its own.
type route struct {
	name string
	// config is the namespace's PodConfig, and others is the number of further ones, which select no pod.
	config string
	others int
	// baseline returns the manifest of what admits pods in place of Inlay.
	baseline func(namespace string) (string, error)
	// first makes each pod the first of a new template, and render also changes the password before it.
	first, render bool
	check         podCheck

	pod *corev1.Pod
}

// The routes that the others are compared with.
const (
	noAdmission = iota
	fixedPatchWebhook
)

func (b *bench) routes(ctx context.Context) []*route {
	nothing := func(string) (string, error) { return "", nil }
	webhook := func(path string) func(string) (string, error) {
		return func(namespace string) (string, error) {
			ca := base64.StdEncoding.EncodeToString(b.inlay.CA)
			return fmt.Sprintf(baselineWebhook, namespace, b.baseline.url+path, ca), nil
		}
	}
	likeInlay := func(namespace string) (string, error) { return b.registeredLikeInlay(ctx, namespace) }
	admissionPolicy := func(namespace string) (string, error) { return fmt.Sprintf(policy, namespace), nil }
	return []*route{
		noAdmission:       {name: "none", check: untouched, baseline: nothing},
		fixedPatchWebhook: {name: "a webhook with a fixed patch", check: injected, baseline: webhook("/fixed")},
		{name: "the same, behind Inlay's match conditions", check: injected, baseline: likeInlay},
		{name: "a stock controller-runtime webhook", check: injected, baseline: webhook("/defaulter")},
		{name: "a MutatingAdmissionPolicy", check: injected, baseline: admissionPolicy},
		{name: "Inlay: a later pod of a template", check: injected, config: shopConfig},
		{
			name:  fmt.Sprintf("Inlay: a later pod, beside %d configs", b.configCount),
			check: injected, config: shopConfig, others: b.configCount - 1,
		},
		{name: "Inlay: a namespace with no config", check: untouched},
		{name: "Inlay: a template's first pod, nothing to render", check: injected, config: shopConfig, first: true},
		{
			name:  "Inlay: a first pod, with a file to render and store",
			check: newlyRendered(), config: shopConfig, first: true, render: true,
		},
	}
}

// newlyRendered returns a check that each pod is injected, and mounts other Secrets than the pod before it.
func newlyRendered() podCheck {
	var previous []corev1.Volume
	return func(pod *corev1.Pod) error {
		if equality.Semantic.DeepEqual(pod.Spec.Volumes, previous) {
			return errors.New("a pod did not get the new password")
		}
		previous = pod.Spec.Volumes
		return injected(pod)
	}
}

// creation is one pod or a burst of them.
type creation struct {
	pods       int
	start, end time.Time
	// took is the mean time of a pod.
	took time.Duration
}

func (b *bench) create(ctx context.Context) error {
	routes := b.routes(ctx)
	for _, r := range routes {
		if err := b.setUp(ctx, r); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
	}
	if err := b.awaitIdle(ctx, pastQuietPeriod); err != nil {
		return err
	}

	lone, err := alternate(7*b.rounds, routes, func(r *route) (creation, error) { return b.lonePod(ctx, r) })
	if err != nil {
		return err
	}
	if err := b.reportCreations("A lone pod", routes, lone); err != nil {
		return err
	}

	burstRoutes := slices.DeleteFunc(slices.Clone(routes), func(r *route) bool { return r.first })
	bursts, err := alternate(b.rounds, burstRoutes, func(r *route) (creation, error) { return b.burst(ctx, r) })
	if err != nil {
		return err
	}
	title := fmt.Sprintf("A pod in a burst of %d, from %d clients", b.burstPods, burstClients)
	return b.reportCreations(title, burstRoutes, bursts)
}

// reportCreations counts all of Inlay's API calls while a pod was created, the controller's included.
func (b *bench) reportCreations(title string, routes []*route, samples [][]creation) error {
	calls, err := b.apiCalls()
	if err != nil {
		return err
	}
	callsPerPod := func(c creation) float64 { return float64(len(calls.between(c.start, c.end))) / float64(c.pods) }
	took := func(i int) time.Duration {
		return medianOf(samples[i], func(c creation) time.Duration { return c.took })
	}
	added := func(i int) time.Duration { return took(i) - took(noAdmission) }

	b.report.table(title, "Admission", "Time", "Added", "Added, over the fixed patch", "API calls a pod")
	for i, r := range routes {
		count := ""
		if r.baseline == nil {
			count = fmt.Sprintf("%.2g", medianOf(samples[i], callsPerPod))
		}
		overFixed := ratio(added(i), added(fixedPatchWebhook))
		b.report.line(r.name, duration(took(i)), duration(added(i)), times(overFixed), count)
	}
	return nil
}

// setUp gives the route its namespace, and a template that has one pod.
func (b *bench) setUp(ctx context.Context, r *route) error {
	namespace, err := b.namespace(ctx, r.config)
	if err != nil {
		return err
	}
	if err := b.addConfigs(ctx, namespace, r.others); err != nil {
		return err
	}
	pod := b.sample.pod.DeepCopy()
	if r.baseline != nil {
		pod.Labels[v1alpha1.IgnoreLabel] = "true"
		manifest, err := r.baseline(namespace)
		if err != nil {
			return err
		}
		if err := b.server.Apply(ctx, "", manifest); err != nil {
			return err
		}
	}
	r.pod, err = b.newTemplate(ctx, pod, namespace, "shop", 1)
	if err != nil {
		return err
	}
	// The API server takes a moment to act on a new webhook or policy.
	return kube.Poll(ctx, func() error {
		_, err := b.createPod(ctx, r.pod, r.check)
		return err
	})
}

func (b *bench) createPod(ctx context.Context, pod *corev1.Pod, check podCheck) (time.Duration, error) {
	pod = pod.DeepCopy()
	start := time.Now()
	if err := b.server.Client.Create(ctx, pod); err != nil {
		return 0, err
	}
	took := time.Since(start)
	return took, check(pod)
}

func observe(pods int, create func() (time.Duration, error)) (creation, error) {
	start := time.Now()
	took, err := create()
	return creation{pods: pods, start: start, end: time.Now(), took: took}, err
}

func (b *bench) lonePod(ctx context.Context, r *route) (creation, error) {
	pod := r.pod
	if r.first {
		var err error
		pod, err = b.newTemplate(ctx, b.sample.pod, pod.Namespace, "shop-"+rand.String(5), 1)
		if err != nil {
			return creation{}, err
		}
	}
	if err := sleep(ctx, loneGap); err != nil {
		return creation{}, err
	}
	if r.render {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: "db"}}
		patch := fmt.Appendf(nil, `{"stringData":{"password":%q}}`, rand.String(16))
		if err := b.server.Client.Patch(ctx, secret, client.RawPatch(types.MergePatchType, patch)); err != nil {
			return creation{}, err
		}
	}
	return observe(1, func() (time.Duration, error) { return b.createPod(ctx, pod, r.check) })
}

// burst returns the mean of its pods.
func (b *bench) burst(ctx context.Context, r *route) (creation, error) {
	return observe(b.burstPods, func() (time.Duration, error) {
		var total atomic.Int64
		err := inParallel(ctx, burstClients, b.burstPods, func(int) error {
			took, err := b.createPod(ctx, r.pod, r.check)
			total.Add(int64(took))
			return err
		})
		return time.Duration(total.Load() / int64(b.burstPods)), err
	})
}

// inParallel calls do with each number below n, from that many goroutines, until one call fails.
func inParallel(ctx context.Context, goroutines, n int, do func(i int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(goroutines)
	for i := 0; i < n && running.Err() == nil; i++ {
		group.Go(func() error { return do(i) })
	}
	return errors.Join(group.Wait(), ctx.Err())
}
