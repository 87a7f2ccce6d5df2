package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kube"
)

// deploy makes a Deployment of nova-conductor and, since none of Kubernetes' controllers run, its ReplicaSet and pods.
func (b *bench) deploy(ctx context.Context, namespace, name string, replicas int32) error {
	pod := b.nova.conductor.DeepCopy()
	pod.Namespace, pod.GenerateName, pod.Labels["deployment"] = namespace, name+"-", name
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels, Annotations: pod.Annotations}, Spec: pod.Spec}
	selector, meta := &metav1.LabelSelector{MatchLabels: pod.Labels}, metav1.ObjectMeta{Namespace: namespace, Name: name}
	ownedBy := func(owner metav1.Object, kind string) []metav1.OwnerReference {
		return []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind(kind))}
	}

	deployment := &appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{Replicas: &replicas, Selector: selector, Template: template}}
	if err := b.server.Client.Create(ctx, deployment); err != nil {
		return err
	}
	meta.OwnerReferences = ownedBy(deployment, "Deployment")
	set := &appsv1.ReplicaSet{ObjectMeta: meta, Spec: appsv1.ReplicaSetSpec{Replicas: &replicas, Selector: selector, Template: template}}
	if err := b.server.Client.Create(ctx, set); err != nil {
		return err
	}
	pod.OwnerReferences = ownedBy(set, "ReplicaSet")
	for range replicas {
		if _, err := b.createPod(ctx, route{name, pod, injected}); err != nil {
			return err
		}
	}
	return nil
}

// awaitCurrent waits until the status of the namespace's PodConfig counts that many current pods.
func (b *bench) awaitCurrent(ctx context.Context, namespace string, pods int32) error {
	return kube.Poll(ctx, func() error {
		var config v1alpha1.PodConfig
		if err := b.server.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "nova"}, &config); err != nil {
			return err
		}
		if counts := config.Status.Pods; counts == nil || counts.Current != pods {
			return fmt.Errorf("namespace %s: the status counts %+v, not %d current pods", namespace, counts, pods)
		}
		return nil
	})
}

// running returns a new namespace with the PodConfig and that many Deployments of ten pods.
func (b *bench) running(ctx context.Context, deployments int) (string, error) {
	namespace, err := b.namespace(ctx, novaConfig)
	if err != nil {
		return "", err
	}
	return namespace, inParallel(ctx, 8, deployments, func(i int) error { return b.deploy(ctx, namespace, fmt.Sprintf("nova-%d", i), 10) })
}

func (b *bench) rollout(ctx context.Context) error {
	var samples []time.Duration
	for range b.rounds {
		namespace, err := b.running(ctx, 1)
		if err == nil {
			err = errors.Join(b.awaitCurrent(ctx, namespace, 10), sleep(ctx, time.Second))
		}
		if err != nil {
			return err
		}
		took, err := b.edit(ctx, namespace)
		if err != nil {
			return err
		}
		samples = append(samples, took)
	}
	b.report.within("From a PodConfig's edit to the start of the rollout", time.Second, median(samples))
	return nil
}

// edit returns the time from sending an edit of the PodConfig until a Deployment's template changes.
func (b *bench) edit(ctx context.Context, namespace string) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, kube.Patience)
	defer cancel()
	deployments, err := b.server.Clientset.AppsV1().Deployments(namespace).Watch(ctx, metav1.ListOptions{ResourceVersion: "0"})
	if err != nil {
		return 0, err
	}
	defer deployments.Stop()

	config := &v1alpha1.PodConfig{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "nova"}}
	patch := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"conf":{"nova_conf":{"default":{"debug":false}}}}}`))
	start := time.Now()
	if err := b.server.Client.Patch(ctx, config, patch); err != nil {
		return 0, err
	}
	for event := range deployments.ResultChan() {
		if d, ok := event.Object.(*appsv1.Deployment); ok && d.Spec.Template.Annotations[v1alpha1.RestartAnnotation] != "" {
			return time.Since(start), nil
		}
	}
	return 0, errors.New("the Deployment was not restarted")
}

const auditLog = "audit.log"

// auditPolicy logs Inlay's writes, but for the leader's lease and the event that announces a leader.
const auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - {level: None, namespaces: [` + kube.InlayNamespace + `], resources: [{group: coordination.k8s.io, resources: [leases]}, {group: "", resources: [events]}]}
  - {level: Metadata, users: ["system:serviceaccount:` + kube.InlayNamespace + `:inlay"], verbs: [create, update, patch, delete, deletecollection]}
  - {level: None}
`

// idle counts the writes about one namespace. It restarts Inlay, which makes it look at everything again.
// Other rows leave work behind in their namespaces, such as revisions to delete.
func (b *bench) idle(ctx context.Context) error {
	namespace, err := b.running(ctx, 3)
	if err == nil {
		err = errors.Join(b.awaitCurrent(ctx, namespace, 30), b.settle(ctx))
	}
	if err != nil {
		return err
	}
	writes := func() (n int, err error) {
		log, err := os.ReadFile(filepath.Join(b.dir, auditLog))
		for line := range strings.Lines(string(log)) {
			if strings.Contains(line, namespace) || !strings.Contains(line, "/namespaces/bench-") {
				n++
			}
		}
		return n, err
	}
	before, err := writes()
	if before == 0 {
		return errors.Join(errors.New("the audit log shows none of Inlay's writes"), err)
	}
	const length = 12 * time.Second
	if err := errors.Join(b.restart(ctx), sleep(ctx, length)); err != nil {
		return err
	}
	if passes, err := b.inlay.Metric(ctx, "controller_runtime_reconcile_total", `controller="namespace"`); passes == 0 {
		return errors.Join(errors.New("the controller did not run after the restart"), err)
	}
	after, err := writes()
	b.report.target("Writes when nothing changes, over a restart and "+duration(length), "0", fmt.Sprint(after-before), after == before)
	return err
}
