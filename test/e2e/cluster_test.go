//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
)

// apply applies YAML documents in a namespace.
func apply(t *testing.T, namespace, manifests string) {
	t.Helper()
	must.Do(t, cluster.Apply(t.Context(), namespace, manifests))
}

// kubectl returns the standard output of a kubectl that must succeed.
func kubectl(t *testing.T, args ...string) string {
	t.Helper()
	out, err := cluster.Kubectl(t.Context(), args...)
	must.Do(t, err)
	return out
}

// helm does the same for helm.
func helm(t *testing.T, args ...string) string {
	t.Helper()
	out, err := cluster.Helm(t.Context(), args...)
	must.Do(t, err)
	return out
}

// execIn returns the standard output of a command that must succeed in a container.
func execIn(t *testing.T, pod *corev1.Pod, container string, command ...string) string {
	t.Helper()
	args := []string{"exec", "--namespace", pod.Namespace, pod.Name, "--container", container, "--"}
	return kubectl(t, append(args, command...)...)
}

// awaitPods waits until the selector has exactly count pods that are not being deleted, all ready, and returns them.
func awaitPods(t *testing.T, namespace, selector string, count int) []corev1.Pod {
	t.Helper()
	var pods []corev1.Pod
	kube.Eventually(t, func() error {
		options := metav1.ListOptions{LabelSelector: selector}
		list, err := cluster.Clientset.CoreV1().Pods(namespace).List(context.WithoutCancel(t.Context()), options)
		if err != nil {
			return err
		}
		pods = slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
		if len(pods) != count {
			return fmt.Errorf("%s has %d pods, want %d", selector, len(pods), count)
		}
		for _, pod := range pods {
			if !slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
				return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
			}) {
				return fmt.Errorf("pod %s is %s, and not ready", pod.Name, pod.Status.Phase)
			}
		}
		return nil
	})
	return pods
}

// awaitReplicas waits for the end of Inlay's rollout and returns its replicas.
func awaitReplicas(t *testing.T) []corev1.Pod {
	t.Helper()
	ctx := context.WithoutCancel(t.Context())
	must.Do(t, awaitRollout(ctx))
	scale, err := cluster.Clientset.AppsV1().Deployments(kube.InlayNamespace).GetScale(ctx, "inlay", metav1.GetOptions{})
	must.Do(t, err)
	return awaitPods(t, kube.InlayNamespace, scale.Status.Selector, int(scale.Spec.Replicas))
}
