package main

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kube"
)

// fixedPatch makes the defaulter's edits to nova-conductor.
const fixedPatch = `[
{"op":"add","path":"/spec/volumes/-","value":{"name":"inlay-ca","configMap":{"name":"corp-ca"}}},
{"op":"add","path":"/spec/volumes/-","value":{"name":"inlay-nova-conf","secret":{"secretName":"inlay-nova-conf","defaultMode":292}}},
{"op":"add","path":"/spec/volumes/-","value":{"name":"inlay-policy","secret":{"secretName":"inlay-policy","defaultMode":292}}},
{"op":"replace","path":"/spec/containers/0/volumeMounts/3","value":{"name":"inlay-nova-conf","mountPath":"/etc/nova/nova.conf","subPath":"content","readOnly":true}},
{"op":"replace","path":"/spec/containers/0/volumeMounts/6","value":{"name":"inlay-policy","mountPath":"/etc/nova/policy.yaml","subPath":"content","readOnly":true}},
{"op":"add","path":"/spec/containers/0/volumeMounts/-","value":{"name":"inlay-ca","mountPath":"/etc/ssl/corp","readOnly":true}},
{"op":"add","path":"/metadata/annotations/example.org~1injected","value":"true"}]`

// policy makes the same edits inside the API server, by the faster of a policy's two ways.
const policy = `
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          [JSONPatch{op: "add", path: "/spec/volumes/-", value: Object.spec.volumes{name: "inlay-ca", configMap: Object.spec.volumes.configMap{name: "corp-ca"}}},
          JSONPatch{op: "add", path: "/spec/volumes/-", value: Object.spec.volumes{name: "inlay-nova-conf",
          secret: Object.spec.volumes.secret{secretName: "inlay-nova-conf", defaultMode: 292}}},
          JSONPatch{op: "add", path: "/spec/volumes/-", value: Object.spec.volumes{name: "inlay-policy",
          secret: Object.spec.volumes.secret{secretName: "inlay-policy", defaultMode: 292}}},
          JSONPatch{op: "replace", path: "/spec/containers/0/volumeMounts/3",
          value: Object.spec.containers.volumeMounts{name: "inlay-nova-conf", mountPath: "/etc/nova/nova.conf", subPath: "content", readOnly: true}},
          JSONPatch{op: "replace", path: "/spec/containers/0/volumeMounts/6",
          value: Object.spec.containers.volumeMounts{name: "inlay-policy", mountPath: "/etc/nova/policy.yaml", subPath: "content", readOnly: true}},
          JSONPatch{op: "add", path: "/spec/containers/0/volumeMounts/-",
          value: Object.spec.containers.volumeMounts{name: "inlay-ca", mountPath: "/etc/ssl/corp", readOnly: true}},
          JSONPatch{op: "add", path: "/metadata/annotations/example.org~1injected", value: "true"}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s}
`

const baselineWebhook = `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: %[1]s}
webhooks:
  - name: baseline.example.org
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {url: "%[2]s", caBundle: "%[3]s"}
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
`

const (
	burstClients, burstPods = 4, 160
	// loneGap is longer than any gap within what Inlay takes for a burst.
	loneGap = 120 * time.Millisecond
)

// route is one way through the API server's admission.
type route struct {
	name  string
	pod   *corev1.Pod
	check func(*corev1.Pod) error
}

func (b *bench) create(ctx context.Context) error {
	routes, err := b.routes(ctx)
	if err != nil {
		return err
	}
	bursts, err := alternate(b.rounds, routes, func(r route) (time.Duration, error) { return b.burst(ctx, r) })
	if err != nil {
		return err
	}
	lone, err := alternate(5*b.rounds, routes, func(r route) (time.Duration, error) { return b.lonePod(ctx, r) })
	if err != nil {
		return err
	}
	first, err := b.firstRenders(ctx, routes[1])
	if err != nil {
		return err
	}

	added := func(samples [][]time.Duration, i int) time.Duration { return median(samples[i]) - median(samples[0]) }
	b.report.table(fmt.Sprintf("Creating nova-conductor through the API server; a burst is %d pods from %d clients", burstPods, burstClients),
		"Admission", "A pod in a burst", "Added", "A lone pod", "Added")
	for i, r := range routes {
		b.report.line(r.name, duration(median(bursts[i])), duration(added(bursts, i)), duration(median(lone[i])), duration(added(lone, i)))
	}
	b.report.line("Inlay, with a first render", "", "", duration(first), duration(first-median(lone[0])))
	b.report.atMost("Time added to a pod in a burst: Inlay's over the defaulter's", 0.5, ratio(added(bursts, 1), added(bursts, 2)))
	return nil
}

// routes returns those with no admission, with Inlay and with the defaulter, and then the others.
func (b *bench) routes(ctx context.Context) ([]route, error) {
	webhook := func(path string) func(string) string {
		return func(namespace string) string {
			return fmt.Sprintf(baselineWebhook, namespace, b.baseline.url+path, base64.StdEncoding.EncodeToString(b.inlay.CA))
		}
	}
	var routes []route
	for _, way := range []struct {
		name, config string
		admission    func(namespace string) string
	}{
		{name: "none"},
		{name: "Inlay", config: novaConfig},
		{name: "defaulter", admission: webhook("/defaulter")},
		{name: "a webhook with a fixed patch", admission: webhook("/fixed")},
		{name: "MutatingAdmissionPolicy", admission: func(namespace string) string { return fmt.Sprintf(policy, namespace) }},
	} {
		namespace, err := b.namespace(ctx, way.config)
		if err == nil && way.admission != nil {
			err = b.server.Apply(ctx, "", way.admission(namespace))
		}
		if err != nil {
			return nil, err
		}
		r := route{way.name, replica(b.nova.conductor, namespace), injected}
		r.pod.Labels[v1alpha1.IgnoreLabel] = fmt.Sprint(way.config == "")
		if len(routes) == 0 {
			r.check = untouched
		}
		err = kube.Poll(ctx, func() error {
			_, err := b.createPod(ctx, r, client.DryRunAll)
			return err
		})
		if err != nil {
			return nil, err
		}
		routes = append(routes, r)
	}
	return routes, nil
}

func (b *bench) createPod(ctx context.Context, r route, options ...client.CreateOption) (time.Duration, error) {
	pod, start := r.pod.DeepCopy(), time.Now()
	if err := b.server.Client.Create(ctx, pod, options...); err != nil {
		return 0, fmt.Errorf("%s: %w", r.name, err)
	}
	return time.Since(start), r.check(pod)
}

// burst returns the mean time that a pod took, from the burst's first pod on.
func (b *bench) burst(ctx context.Context, r route) (time.Duration, error) {
	took := make([]time.Duration, burstPods)
	err := inParallel(ctx, burstClients, burstPods, func(i int) (err error) {
		took[i], err = b.createPod(ctx, r)
		return err
	})
	var sum time.Duration
	for _, t := range took {
		sum += t
	}
	return sum / burstPods, err
}

func (b *bench) lonePod(ctx context.Context, r route) (time.Duration, error) {
	if err := sleep(ctx, loneGap); err != nil {
		return 0, err
	}
	return b.createPod(ctx, r)
}

// firstRenders times pods that come straight after a new password, so that each has nova.conf rendered and stored.
func (b *bench) firstRenders(ctx context.Context, r route) (time.Duration, error) {
	secret := &corev1.Secret{}
	secret.Namespace, secret.Name = r.pod.Namespace, "db"
	var records []string
	r.check = func(pod *corev1.Pod) error {
		record := pod.Annotations[v1alpha1.RevisionsAnnotation]
		if slices.Contains(records, record) {
			return errors.New("a pod did not get the new password")
		}
		records = append(records, record)
		return injected(pod)
	}
	samples, err := alternate(2*b.rounds, []route{r}, func(r route) (time.Duration, error) {
		patch := fmt.Appendf(nil, `{"stringData":{"password":"sesame-%d"}}`, len(records))
		if err := errors.Join(sleep(ctx, 4*loneGap), b.server.Client.Patch(ctx, secret, client.RawPatch(types.MergePatchType, patch))); err != nil {
			return 0, err
		}
		return b.createPod(ctx, r)
	})
	if err != nil {
		return 0, err
	}
	return median(samples[0]), nil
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
