package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/test/kube"
)

// otherConfig is a PodConfig that selects none of nova's pods.
func otherConfig(i int) string {
	return kube.PodConfig(fmt.Sprintf("app-%d", i), fmt.Sprintf(`selector: {matchLabels: {application: app-%[1]d}},
		files: {app: {path: /etc/app/app.conf, format: ini}}, conf: {app: {server: {workers: %[1]d, debug: true}}}`, i))
}

// addConfigs creates n other configs behind Inlay's back, which is far quicker than having each tried.
func (b *bench) addConfigs(ctx context.Context, namespace string, n int) error {
	if n == 0 {
		return nil
	}
	webhooks := &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "inlay"}}
	exempt := `{"webhooks": [{"name": "configs.inlay.dev", "matchConditions": [{"name": "bench", "expression": "!request.name.startsWith('app-')"}]}]}`
	if err := errors.Join(b.server.Client.Patch(ctx, webhooks, client.RawPatch(types.StrategicMergePatchType, []byte(exempt))), b.inlay.Replicas[0].Stop()); err != nil {
		return err
	}
	err := inParallel(ctx, 4, n, func(i int) error {
		objects, err := kube.Decode(otherConfig(i))
		if err != nil {
			return err
		}
		objects[0].SetNamespace(namespace)
		return kube.Poll(ctx, func() error { return b.server.Client.Create(ctx, objects[0]) })
	})
	return errors.Join(err, b.inlay.Replicas[0].Start(ctx))
}

func (b *bench) configs(ctx context.Context) error {
	const many = 1000
	var routes []route
	for _, n := range []int{1, many} {
		namespace, err := b.namespace(ctx, novaConfig)
		if err == nil {
			err = b.addConfigs(ctx, namespace, n-1)
		}
		if err != nil {
			return err
		}
		routes = append(routes, route{fmt.Sprint(n), replica(b.nova.conductor, namespace), injected})
	}
	endpoints := []endpoint{b.inlayEndpoint(routes[0].name, routes[0].pod), b.inlayEndpoint(routes[1].name, routes[1].pod)}
	if err := errors.Join(b.awaitCurrent(ctx, routes[1].pod.Namespace, 0), b.settle(ctx)); err != nil {
		return err
	}
	speeds, err := b.compare(ctx, 4, endpoints...)
	if err != nil {
		return err
	}
	bursts, err := alternate(b.rounds, routes, func(r route) (time.Duration, error) { return b.burst(ctx, r) })
	if err != nil {
		return err
	}
	lone, err := alternate(2*b.rounds, routes, func(r route) (time.Duration, error) { return b.lonePod(ctx, r) })
	if err != nil {
		return err
	}

	writes, err := alternate(b.rounds, routes, func(r route) (time.Duration, error) {
		start := time.Now()
		err := b.server.Apply(ctx, r.pod.Namespace, kube.PodConfig("new", "files: {app: {path: /etc/motd}}"), client.DryRunAll)
		return time.Since(start), err
	})
	if err != nil {
		return err
	}

	b.report.table("Many PodConfigs in the namespace, of which one selects nova-conductor",
		append(append([]string{"PodConfigs"}, speedHeader...), "Creating a pod in a burst", "A lone pod", "Writing a PodConfig")...)
	for i, s := range speeds {
		b.report.line(append(append([]string{endpoints[i].name}, s.cells()...), duration(median(bursts[i])), duration(median(lone[i])), duration(median(writes[i])))...)
	}
	b.report.atMost("CPU a review: with 1,000 PodConfigs over with one", 1.5, ratio(speeds[1].cpu, speeds[0].cpu))
	b.report.atMost("Creating a pod in a burst: with 1,000 PodConfigs over with one", 1.5, ratio(median(bursts[1]), median(bursts[0])))
	b.report.atMost("Creating a lone pod: with 1,000 PodConfigs over with one", 1.5, ratio(median(lone[1]), median(lone[0])))
	if err := b.profile(ctx, "configs", endpoints[1]); err != nil {
		return err
	}
	// Later rows should not pay for these.
	return b.server.Client.DeleteAllOf(ctx, &v1alpha1.PodConfig{}, client.InNamespace(routes[1].pod.Namespace))
}

func (b *bench) scale(ctx context.Context) error {
	const namespaces, deployments, secrets = 10, 100, 1500
	if err := b.cluster(ctx); err != nil {
		return err
	}
	if err := b.restart(ctx); err != nil {
		return err
	}
	var names []string
	for range namespaces {
		namespace, err := b.running(ctx, deployments)
		if err == nil {
			err = inParallel(ctx, 8, secrets, func(i int) error { return b.server.Client.Create(ctx, releaseSecret(namespace, i)) })
		}
		if err != nil {
			return err
		}
		names = append(names, namespace)
	}

	b.memoryTable("Memory with 10,000 injected pods of 1,000 Deployments, and 15,000 Secrets, under load")
	var peak int64
	measure := func(when string) error {
		for _, namespace := range names {
			if err := b.awaitCurrent(ctx, namespace, 10*deployments); err != nil {
				return err
			}
		}
		if err := b.awaitPods(ctx, namespaces*deployments*10); err != nil {
			return err
		}
		_, loadErr := b.load(ctx, b.inlayEndpoint("", replica(b.nova.conductor, names[0])), 4, 4*b.turn)
		u, err := usageOf(b.inlay.Replicas[0].PID())
		b.memoryLine(when, u)
		peak = max(peak, u.peak)
		return errors.Join(loadErr, err)
	}
	if err := measure("having admitted them"); err != nil {
		return err
	}
	if err := b.restart(ctx); err != nil {
		return err
	}
	if err := measure("after a restart"); err != nil {
		return err
	}
	b.report.fits("Resident memory with 10,000 pods and 15,000 Secrets, at its peak", 128*mebibyte, peak)
	return b.profile(ctx, "scale", b.inlayEndpoint("", replica(b.nova.conductor, names[0])))
}

// awaitPods waits until this run of the controller has found at least that many pods current.
func (b *bench) awaitPods(ctx context.Context, want int) error {
	return kube.Poll(ctx, func() error {
		got, err := b.inlay.Metric(ctx, "inlay_pods", `state="current"`)
		if err == nil && int(got) < want {
			err = fmt.Errorf("the controller has found %.0f of %d pods", got, want)
		}
		return err
	})
}

// releaseSecret is like those in which Helm keeps a release's history.
func releaseSecret(namespace string, i int) *corev1.Secret {
	release, version := fmt.Sprintf("release-%d", i/10), fmt.Sprint(i%10)
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: "sh.helm.release.v1." + release + ".v" + version,
			Labels: map[string]string{"owner": "helm", "name": release, "version": version, "status": "superseded"},
		},
		Data: map[string][]byte{"release": []byte(strings.Repeat("0123456789abcdef", 256))},
	}
}

// agent measures the agent while it waits, as it does for all but a moment of a scheduler's life.
func (b *bench) agent(ctx context.Context) error {
	agent, err := b.program(ctx, "./cmd/inlay-agent")
	if err != nil {
		return err
	}
	pid, err := b.background(agent, agentapi.Idle)
	if err = errors.Join(err, sleep(ctx, time.Second)); err != nil {
		return err
	}
	u, err := usageOf(pid)
	b.report.fits("The agent's resident memory at rest", 15*mebibyte, u.resident)
	return err
}
