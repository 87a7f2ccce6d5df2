package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kube"
)

// pastQuietPeriod is longer than the controller waits for inputs to settle.
const pastQuietPeriod = 7 * time.Second

// zoneConfig makes the controller care about one label of nodes.
var zoneConfig = kube.PodConfig("zone", `
	selector: {matchLabels: {application: shop}}, nodeSelector: {zone: east},
	env: [{name: ZONE, value: east}]`)

// controller counts the API calls that follow an event.
func (b *bench) controller(ctx context.Context) error {
	namespace, err := b.namespace(ctx, shopConfig+zoneConfig)
	if err != nil {
		return err
	}
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node", Labels: map[string]string{"zone": "east"}}}
	bystander := b.sample.pod.DeepCopy()
	bystander.Namespace = namespace
	bystander.Labels["application"] = "other"
	if err := errors.Join(b.server.Client.Create(ctx, node), b.server.Client.Create(ctx, bystander)); err != nil {
		return err
	}
	err = inParallel(ctx, 8, b.baseCount,
		func(i int) error { return b.deployWithOwnBase(ctx, namespace, node.Name, i) })
	if err != nil {
		return err
	}
	if err := errors.Join(b.awaitCurrent(ctx, namespace, b.baseCount), b.awaitIdle(ctx, pastQuietPeriod)); err != nil {
		return err
	}

	label := func(object client.Object, key string) func() error {
		patch := fmt.Appendf(nil, `{"metadata": {"labels": {%q: "changed"}}}`, key)
		return func() error { return b.server.Client.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch)) }
	}
	events := []struct {
		name  string
		cause func() error
	}{
		{"a pod that no config selects changes", label(bystander, "note")},
		{"that pod is deleted", func() error { return b.server.Client.Delete(ctx, bystander) }},
		{"a node gets a label that no config names", label(node, "rack")},
		{
			"Inlay restarts",
			func() error { return errors.Join(b.restart(ctx), b.awaitCounted(ctx, namespace, b.baseCount)) },
		},
	}
	title := fmt.Sprintf("The controller's API calls, beside %d workloads that each have their own base", b.baseCount)
	b.report.table(title, "Event", "API calls", "Of those, writes")
	for _, event := range events {
		start := time.Now()
		if err := errors.Join(event.cause(), b.awaitIdle(ctx, pastQuietPeriod)); err != nil {
			return err
		}
		calls, err := b.apiCalls()
		if err != nil {
			return err
		}
		calls = calls.between(start, time.Now())
		b.report.line(event.name, fmt.Sprint(len(calls)), fmt.Sprint(len(calls.writes())))
	}
	return nil
}

// deployWithOwnBase makes a Deployment of one pod on the node, which has its files in a Secret that no other mounts.
func (b *bench) deployWithOwnBase(ctx context.Context, namespace, node string, i int) error {
	name := fmt.Sprintf("shop-%d", i)
	base := kube.Secret(name, "shop.conf", "# "+name+"\n"+b.sample.conf, "policy.yaml", basePolicy, "logging.conf", "")
	if err := b.server.Apply(ctx, namespace, base); err != nil {
		return err
	}
	pod := b.sample.pod.DeepCopy()
	pod.Spec.NodeName = node
	etc := slices.IndexFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == "etc" })
	pod.Spec.Volumes[etc].Secret.SecretName = name
	return b.deploy(ctx, pod, namespace, name, 1)
}

// awaitCurrent waits until the status of the namespace's PodConfig counts that many current pods.
func (b *bench) awaitCurrent(ctx context.Context, namespace string, pods int) error {
	return kube.Poll(ctx, func() error {
		var config v1alpha1.PodConfig
		if err := b.server.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "shop"}, &config); err != nil {
			return err
		}
		if counts := config.Status.Pods; counts == nil || int(counts.Current) != pods {
			return fmt.Errorf("namespace %s: the status counts %+v, not %d current pods", namespace, counts, pods)
		}
		return nil
	})
}

// awaitCounted waits until this run of the controller has found that many current pods.
// Status cannot show that, because the last run may have written it.
func (b *bench) awaitCounted(ctx context.Context, namespace string, want int) error {
	return kube.Poll(ctx, func() error {
		got, err := b.inlay.Metric(ctx, "inlay_pods", `state="current"`, `config="shop"`, `namespace="`+namespace+`"`)
		if err == nil && int(got) < want {
			err = fmt.Errorf("the controller has found %.0f of %d pods", got, want)
		}
		return err
	})
}
