//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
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
      containers: [{name: main, image: "%[4]s", command: [sleep, "86400"], volumeMounts: [{name: etc, mountPath: /etc/app.conf, subPath: app.conf}]}]
      volumes: [{name: etc, secret: {secretName: etc}}]
`, kind, name, more, busyboxImage)
}

const baseConf = "[DEFAULT]\nfrom = base\n"

func appConfig(more, options string) string {
	return kube.PodConfig("app", more+`selector: {matchExpressions: [{key: app, operator: NotIn, values: [bystander]}]},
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
				if got, err := s.Kubectl(t.Context(), "exec", "--namespace", s.Name, pod.Name, "--", "cat", "/etc/app.conf"); got != text {
					return fmt.Errorf("%s has %q, want %q: %w", pod.Name, got, text, err)
				}
			}
			return nil
		})
	}
}

// settle returns once the controller has made a whole pass that began after this call.
func settle(s kube.Space) {
	s.T.Helper()
	s.Put(kube.PodConfig("settle", "preview: true"))
	s.AwaitStatus("settle", "Ready")
	s.Delete("settle", &v1alpha1.PodConfig{})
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
		settle(s)
		s.Holds(templates(s), fmt.Sprintf("bystander:1 daemonset:%[1]d deployment:%[1]d statefulset:%[1]d", 1+rollouts))
	}

	s.Put(appConfig("", "password: {secretKeyRef: {name: db, key: password}}"))
	expect("password = one\n", 1)
	s.AwaitStatus("app", "Ready Applied 3/0/0")

	s.Put(kube.Secret("etc", "app.conf", baseConf, "unrelated", "x") + kube.Secret("db", "password", "one", "unrelated", "x"))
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
		if err := s.Get(s.Name, &ns); err != nil || len(ns.Annotations) > 0 {
			return fmt.Errorf("the namespace still has %v: %w", ns.Annotations, err)
		}
		return nil
	})
}

func TestWorkloadsThatAreNotOursToRestartAreReported(t *testing.T) {
	t.Parallel()
	s := space(t)
	s.Put(kube.Secret("etc", "app.conf", baseConf) + workload("Deployment", "paused", "") + workload("Deployment", "owned", "") +
		workload("DaemonSet", "ondelete", "updateStrategy: {type: OnDelete}") + workload("Deployment", "forbidden", ""))
	awaitConf(s, baseConf, 1, "paused", "owned", "ondelete", "forbidden")
	var owner corev1.Secret
	s.Must(s.Get("etc", &owner))
	s.Patch("owned", &appsv1.Deployment{}, fmt.Sprintf(`{"metadata":{"ownerReferences":[{"apiVersion":"v1","kind":"Secret","name":"etc","uid":%q,"controller":true}]}}`, owner.UID))
	s.Patch("paused", &appsv1.Deployment{}, `{"spec":{"paused":true}}`)
	s.Label("pod-security.kubernetes.io/enforce", "restricted")

	s.Put(appConfig("", "debug: true"))
	s.AwaitStatus("app", "Stalled PodsBehind 0/0/4",
		"Deployment/paused is not restarted: it is paused",
		`Deployment/owned is not restarted: Secret "etc" controls it`,
		"DaemonSet/ondelete is not restarted: its update strategy is OnDelete",
		"Deployment/forbidden is not restarted: new pods would be refused: violates PodSecurity")
	s.Holds(templates(s), "forbidden:1 ondelete:1 owned:1 paused:1")

	s.Label("pod-security.kubernetes.io/enforce", "privileged")
	s.Patch("paused", &appsv1.Deployment{}, `{"spec":{"paused":false}}`)
	awaitConf(s, baseConf+"debug = true\n", 1, "paused", "forbidden")
}

func TestOnChangeNoneHoldsEvenAfterDeletion(t *testing.T) {
	t.Parallel()
	s := space(t)
	s.Put(kube.Secret("etc", "app.conf", baseConf) + appConfig("onChange: None, ", "debug: true") + workload("Deployment", "app", ""))
	s.AwaitStatus("app", "Ready Applied 1/0/0")
	s.Put(appConfig("onChange: None, ", "debug: false"))
	s.AwaitStatus("app", "Ready NotRestarted 0/1/0", "Deployment/app")
	s.Delete("app", &v1alpha1.PodConfig{})
	settle(s)
	s.Holds(templates(s), "app:1")
	awaitConf(s, baseConf+"debug = true\n", 1, "app")
}

func TestToolThatRevertsTheTemplateCausesNoLoop(t *testing.T) {
	t.Parallel()
	s := space(t)
	// The long wait keeps the old pod alive until the template has been reverted.
	s.Put(kube.Secret("etc", "app.conf", baseConf) + workload("Deployment", "app", "minReadySeconds: 500"))
	awaitConf(s, baseConf, 1, "app")
	s.Put(appConfig("", "debug: true"))
	s.AwaitStatus("app", "Reconciling RollingOut")
	s.Patch("app", &appsv1.Deployment{}, `{"spec":{"template":{"metadata":{"annotations":null}}}}`)
	s.AwaitStatus("app", "Stalled PodsBehind", "it was restarted for this already")

	var deployment appsv1.Deployment
	s.Must(s.Get("app", &deployment))
	if annotations := deployment.Spec.Template.Annotations; len(annotations) > 0 {
		t.Errorf("the template was changed again: %v", annotations)
	}
	s.Holds(templates(s), "app:2")
}

func TestHelmUpgradeOfImageBaseAndConfConverges(t *testing.T) {
	t.Parallel()
	s := space(t)
	chart := t.TempDir()
	must.Do(t, os.Mkdir(filepath.Join(chart, "templates"), 0o755))
	for name, text := range map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}",
		"templates/all.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: etc}\nstringData: {app.conf: \"[DEFAULT]\\nbase = {{ .Values.n }}\\n\"}\n" +
			strings.Replace(workload("Deployment", "app", "replicas: 2"), busyboxImage, "{{ .Values.image }}", 1) + appConfig("", "conf: {{ .Values.n }} "),
	} {
		must.Do(t, os.WriteFile(filepath.Join(chart, name), []byte(text), 0o644))
	}

	for n, image := range []string{busyboxImage, loadImage(t, "./cmd/inlay-agent", "next")} {
		helm(t, "upgrade", "--install", "app", chart, "--namespace", s.Name, "--set", fmt.Sprintf("n=%d,image=%s", n, image))
		awaitConf(s, fmt.Sprintf("[DEFAULT]\nbase = %d\nconf = %[1]d\n", n), 2, "app")
		s.AwaitStatus("app", "Ready Applied 2/0/0")
		for _, pod := range awaitPods(t, s.Name, "app=app", 2) {
			s.Holds(pod.Spec.Containers[0].Image, image)
		}
	}
}
