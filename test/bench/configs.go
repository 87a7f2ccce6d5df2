package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/test/kube"
)

// otherConfig is a PodConfig that selects none of shop's pods.
func otherConfig(i int) string {
	return kube.PodConfig(fmt.Sprintf("app-%d", i), fmt.Sprintf(`selector: {matchLabels: {application: app-%[1]d}},
		files: {app: {path: /etc/app/app.conf, format: ini}}, conf: {app: {server: {workers: %[1]d, debug: true}}}`, i))
}

// addConfigs creates n other configs with validation switched off for them, which is far quicker.
func (b *bench) addConfigs(ctx context.Context, namespace string, n int) error {
	if n == 0 {
		return nil
	}
	webhooks := &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "inlay"}}
	exempt := client.RawPatch(types.StrategicMergePatchType, []byte(`{"webhooks": [{"name": "configs.inlay.dev",
		"matchConditions": [{"name": "bench", "expression": "!request.name.startsWith('app-')"}]}]}`))
	if err := errors.Join(b.server.Client.Patch(ctx, webhooks, exempt), b.inlay.Replicas[0].Stop()); err != nil {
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
	var endpoints []endpoint
	for _, n := range []int{1, b.configCount} {
		r := &route{config: shopConfig, others: n - 1, check: injected}
		if err := b.setUp(ctx, r); err != nil {
			return err
		}
		endpoints = append(endpoints, endpoint{name: fmt.Sprint(n), pod: r.pod})
	}
	// Adding configs restarts the replica, so its process id is known only now.
	for i, e := range endpoints {
		endpoints[i] = b.inlayEndpoint(e.name, e.pod)
	}
	crowded := endpoints[1].pod.Namespace
	if err := errors.Join(b.awaitCurrent(ctx, crowded, 1), b.awaitIdle(ctx, pastQuietPeriod)); err != nil {
		return err
	}
	speeds, err := b.compare(ctx, 4, endpoints...)
	if err != nil {
		return err
	}
	writes, err := alternate(b.rounds, endpoints, func(e endpoint) (time.Duration, error) {
		config := kube.PodConfig("new", "files: {app: {path: /etc/motd}}")
		start := time.Now()
		err := b.server.Apply(ctx, e.pod.Namespace, config, client.DryRunAll)
		return time.Since(start), err
	})
	if err != nil {
		return err
	}

	b.report.table("Many PodConfigs in the namespace, of which one selects the pod",
		slices.Concat([]string{"PodConfigs"}, speedHeader, []string{"Writing a PodConfig"})...)
	for i, s := range speeds {
		b.report.line(slices.Concat([]string{endpoints[i].name}, s.cells(), []string{duration(median(writes[i]))})...)
	}
	return b.profile(ctx, "configs", endpoints[1])
}
