//go:build e2e

package e2e

import (
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kube"
)

// workload returns the manifest of a workload, labelled app=name, that mounts /etc/app.conf from Secret etc.
func workload(kind, name, more string) string {
	return fmt.Sprintf(`---
apiVersion: apps/v1
kind: %[1]s
metadata: {name: %[2]s}
spec:
  %[3]s
  selector: {matchLabels: {app: %[2]s}}
  template:
    metadata: {labels: {app: %[2]s}}
    spec:
      terminationGracePeriodSeconds: 0
      containers: [{name: main, image: "%[4]s", command: [sleep, "86400"],
        volumeMounts: [{name: etc, mountPath: /etc/app.conf, subPath: app.conf}]}]
      volumes: [{name: etc, secret: {secretName: etc}}]
`, kind, name, more, busyboxImage)
}

const baseConf = "[DEFAULT]\nfrom = base\n"

func appConfig(more, options string) string {
	return kube.PodConfig("app", more+`rollout: {healthyFor: 1s, maxConcurrent: 3},
		selector: {matchExpressions: [{key: app, operator: NotIn, values: [bystander]}]},
		files: {app: {path: /etc/app.conf, format: oslo}}, conf: {app: {default: {`+options+`}}}`)
}

// templates counts the pod templates that the namespace's workloads have had, by workload.
func templates(s kube.Space) string {
	s.T.Helper()
	var sets appsv1.ReplicaSetList
	var revisions appsv1.ControllerRevisionList
	s.Must(s.Client.List(s.T.Context(), &sets, client.InNamespace(s.Name)))
	s.Must(s.Client.List(s.T.Context(), &revisions, client.InNamespace(s.Name)))
	counts := map[string]int{}
	for _, set := range sets.Items {
		counts[set.Labels["app"]]++
	}
	for _, revision := range revisions.Items {
		counts[revision.Labels["app"]]++
	}
	return fmt.Sprint(counts)
}

// awaitConf waits until each of the workloads has just the given number of pods, all with text in their file.
func awaitConf(s kube.Space, text string, pods int, names ...string) {
	s.T.Helper()
	t := s.T.(*testing.T)
	for _, name := range names {
		kube.Eventually(t, func() error {
			for _, pod := range awaitPods(t, s.Name, "app="+name, pods) {
				got, err := s.Kubectl(t.Context(), "exec", "--namespace", s.Name, pod.Name, "--", "cat", "/etc/app.conf")
				if got != text {
					return fmt.Errorf("%s has %q, want %q: %w", pod.Name, got, text, err)
				}
			}
			return nil
		})
	}
}

func TestChangeRollsJustTheWorkloadsThatItAffectsOnce(t *testing.T) {
	t.Parallel()
	s := space(t)
	affected := []string{"deployment", "statefulset", "daemonset"}
	s.Put(kube.Secret("etc", "app.conf", baseConf) + kube.Secret("db", "password", "one") +
		workload("Deployment", "deployment", "") + workload("StatefulSet", "statefulset", "") +
		workload("DaemonSet", "daemonset", "") + workload("Deployment", "bystander", ""))
	awaitConf(s, baseConf, 1, append(affected, "bystander")...)
	expect := func(text string, rollouts int) {
		t.Helper()
		awaitConf(s, baseConf+text, 1, affected...)
		time.Sleep(7 * time.Second) // Longer than the quiet period before a rollout.
		s.Holds(templates(s), fmt.Sprintf("bystander:1 daemonset:%[1]d deployment:%[1]d statefulset:%[1]d", 1+rollouts))
	}

	s.Put(appConfig("", "password: {secretKeyRef: {name: db, key: password}}"))
	expect("password = one\n", 1)
	s.AwaitStatus("app", "Ready Applied 3/0/0")

	s.Put(kube.Secret("etc", "app.conf", baseConf, "unrelated", "x") +
		kube.Secret("db", "password", "one", "unrelated", "x"))
	expect("password = one\n", 1)

	s.Put(kube.Secret("db", "password", "two"))
	expect("password = two\n", 2)

	s.Put(kube.Secret("db", "password", "cannot\rbe written"))
	s.AwaitStatus("app", "Stalled Refused 0/3/0")
	expect("password = two\n", 2)

	s.Delete("app", &v1alpha1.PodConfig{})
	expect("", 3)
	kube.Eventually(t, func() error {
		var ns corev1.Namespace
		if err := s.Get(s.Name, &ns); err != nil || ns.Labels[v1alpha1.EnforcedLabel] != "" {
			return fmt.Errorf("the namespace still has %v: %w", ns.Labels, err)
		}
		return nil
	})
}
