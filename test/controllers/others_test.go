package controllers

import (
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kube"
)

// These tests are about what other people and tools do to a workload.

func TestRolloutUndoBringsTheOldFileBack(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		t.Run(kind, func(t *testing.T) {
			s := newSpace(t)
			s.addNodes(1)
			s.start(config("good", ""), s.workload(kind, "app", ""), 1)
			s.Put(config("other", ""))
			s.awaitPods(1, 1, "other")
			s.AwaitStatus("app", "Ready Applied 1/0/0")
			s.kubectl("rollout", "undo", kind+"/app")
			s.awaitPods(1, 1, "good")
			s.AwaitStatus("app", "Stalled PodsBehind 0/1/0", "taken back to an earlier template")
			time.Sleep(afterQuiet)
			s.expectStarted(1, "other")

			s.inlay(0, "", "rollout retry app")
			s.awaitPods(1, 1, "other")
		})
	}
}

func TestPartitionKeepsPodsOnTheOldFile(t *testing.T) {
	s := newSpace(t)
	const partitioned = "replicas: 3\n  updateStrategy: {rollingUpdate: {partition: 2}}"
	s.start(config("good", ""), s.workload("StatefulSet", "db", partitioned), 3)
	s.Put(config("other", ""))
	s.AwaitStatus("app", "Stalled PodsBehind 1/2/0", "StatefulSet/db", "partition")
	s.Delete("db-0", new(corev1.Pod))
	time.Sleep(2 * time.Second)
	s.awaitPods(3, 2, "good")
	s.expectStarted(4, "good")
	s.Patch("db", new(appsv1.StatefulSet), `{"spec":{"updateStrategy":{"rollingUpdate":{"partition":0}}}}`)
	s.AwaitStatus("app", "Ready Applied 3/0/0")
}

func TestImageAndConfigThatChangeTogetherEndWithBoth(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"Deployment", "StatefulSet"} {
		for _, order := range []string{"image first", "config first"} {
			t.Run(kind+"/"+order, func(t *testing.T) {
				s := newSpace(t)
				workload := s.workload(kind, "app", "replicas: 2")
				s.start(config("good", ""), workload, 2)
				upgraded := strings.Replace(workload, "image: app", "image: needs-better", 1)
				if order == "image first" {
					s.Put(upgraded)
					time.Sleep(2 * time.Second)
				}
				s.Put(config("better", "") + upgraded)
				s.awaitPods(2, 2, "better")
				s.AwaitStatus("app", "Ready Applied 2/0/0")
				for _, pod := range s.running() {
					s.Holds(pod.Spec.Containers[0].Image, "needs-better")
				}
			})
		}
	}
}

func TestToolThatRevertsTheTemplateCausesNoLoop(t *testing.T) {
	s := newSpace(t)
	s.start(config("good", ""), s.deployments(1), 1)
	s.Put(config("hang", ""))
	s.awaitPods(2, 1, "hang")
	s.Patch("app-00", deployment(), `{"spec":{"template":{"metadata":{"annotations":null}}}}`)
	s.AwaitStatus("app", "Stalled PodsBehind 0/1/0", "have the tool keep the annotation "+v1alpha1.RestartAnnotation)
	time.Sleep(afterQuiet)
	s.expectStarted(1, "hang")
}

func TestRestartThatTheLastReleaseSawRevertedIsNotMadeAgain(t *testing.T) {
	s := newSpace(t)
	s.Put(s.deployments(1))
	s.awaitPods(1, 1, "base")
	s.Put(config("good", "paused: true"))
	s.AwaitStatus("app", "Stalled Paused")

	// That release had no states, and kept its memory on the namespace.
	allow := s.Forbid("apps", "deployments", "true")
	s.Put(config("good", ""))
	s.AwaitStatus("app", "Stalled PodsBehind", "the policy forbids")
	s.Patch(s.Name, new(corev1.Namespace),
		`{"metadata":{"annotations":{
			"inlay.dev/rollouts":"{\"v\":1,\"restarted\":{\"Deployment/app-00\":\"0123456789ab\"}}"}}}`)
	allow()
	s.AwaitStatus("app", "Stalled PodsBehind", "have the tool keep the annotation")
	s.expectStarted(1, "")
	if annotations := s.kubectl("get", "namespace", s.Name, "-o", "jsonpath={.metadata.annotations}"); annotations != "" {
		t.Errorf("the namespace still has %s", annotations)
	}
}

func TestDeniedPatchIsReportedAndTriedAgain(t *testing.T) {
	s := newSpace(t)
	s.start(config("good", ""), s.deployments(2), 2)
	allow := s.Forbid("apps", "deployments", "request.name == 'app-00'")
	s.Put(config("other", ""))
	s.AwaitStatus("app", "Stalled PodsBehind 1/1/0",
		"Deployment/app-00 is not restarted: the patch that restarts it is refused", "the policy forbids app-00")
	allow()
	s.AwaitStatus("app", "Ready Applied 2/0/0")
}

func TestEvictionWaitsForBudgetsAndPolicies(t *testing.T) {
	s := newSpace(t)
	s.start(config("good", ""), s.workload("StatefulSet", "db", "replicas: 2"), 2)
	s.Put(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: db},
		spec: {minAvailable: 2, selector: {}}}`)
	allow := s.Forbid("", "pods/eviction", "true")
	one := strings.Replace(namedConfig("one", "role", "primary", "timeout: 20s", ""),
		"selector: {}", "selector: {matchLabels: {"+appsv1.StatefulSetPodNameLabel+": db-0}}", 1)
	s.Put(one)
	s.AwaitStatus("one", "Stalled PodsBehind", "the eviction of pod db-0 is refused", "the policy forbids")
	allow()
	s.Put(strings.Replace(config("good", ""), "healthyFor", "timeout: 20s, healthyFor", 1))
	s.AwaitStatus("one", "Stalled PodsBehind", "a disruption budget keeps pod db-0")
	s.kubectl("delete", "poddisruptionbudget", "db")
	s.AwaitStatus("one", "Ready Applied 1/0/0")
	s.expectStarted(3, "")
}

func TestWorkloadsThatAreNotInlaysToRollAreReported(t *testing.T) {
	s := newSpace(t)
	s.Put(s.workload("Deployment", "paused", "") + s.workload("Deployment", "owned", "") +
		s.workload("StatefulSet", "ondelete", "updateStrategy: {type: OnDelete}"))
	s.awaitPods(3, 3, "base")
	var owner corev1.Secret
	s.Must(s.Get("etc", &owner))
	s.Patch("owned", deployment(),
		`{"metadata":{"ownerReferences":[
			{"apiVersion":"v1","kind":"Secret","name":"etc","uid":"`+string(owner.UID)+`","controller":true}]}}`)
	s.Patch("paused", deployment(), `{"spec":{"paused":true}}`)
	s.Put(config("good", ""))
	s.AwaitStatus("app", "Stalled PodsBehind 0/0/3",
		"Deployment/paused is not restarted: it is paused",
		`Deployment/owned is not restarted: Secret "etc" controls it`,
		"StatefulSet/ondelete is not restarted: its update strategy is OnDelete")

	s.deletePods()
	s.awaitPods(3, 2, "good")
	s.Patch("paused", deployment(), `{"spec":{"paused":false}}`)
	s.AwaitStatus("app", "Ready Applied 3/0/0")
}

func TestOnChangeNoneHoldsEvenAfterDeletion(t *testing.T) {
	s := newSpace(t)
	none := func(value string) string { return namedConfig("app", "driver", value, "", "onChange: None,") }
	s.start(none("good"), s.deployments(1), 1)
	s.Put(none("other"))
	s.AwaitStatus("app", "Ready NotRestarted 0/1/0", "Deployment/app-00")
	s.Holds(s.inlay(0, config("other", ""), "diff -f -"), "would restart\n  ~ earlier changes that onChange: None")
	s.deletePods()
	s.awaitPods(1, 1, "other")
	s.Delete("app", &v1alpha1.PodConfig{})
	time.Sleep(afterQuiet)
	s.expectStarted(2, "")
}

func TestLabelThatANewPodWouldLackCausesNoRestart(t *testing.T) {
	s := newSpace(t)
	primary := kube.PodConfig("primary", `selector: {matchLabels: {role: primary}}, env: [{name: A, value: b}]`)
	s.start(config("good", "")+primary, s.workload("StatefulSet", "db", ""), 1)
	s.Patch("db-0", new(corev1.Pod), `{"metadata":{"labels":{"role":"primary"}}}`)
	s.AwaitStatus("primary", "Stalled PodsBehind", "labels were changed after they were created")
}

func TestReplacementKeepsAConfigThatSelectsALabelOfItsController(t *testing.T) {
	s := newSpace(t)
	const selector = "selector: {matchExpressions: [{key: pod-template-hash, operator: Exists}]}"
	s.start(strings.Replace(config("good", ""), "selector: {}", selector, 1), s.deployments(1), 1)
	time.Sleep(2 * time.Second)
	s.deletePods()
	s.awaitPods(1, 1, "good")
	s.expectStarted(2, "")
}

func TestPodsAreNotRolledOntoAFileWhoseBaseHasGone(t *testing.T) {
	s := newSpace(t)
	directory := strings.Replace(s.deployments(1), "mountPath: /etc/app.conf, subPath: app.conf", "mountPath: /etc", 1)
	s.start(config("good", ""), directory, 1)
	s.Put(kube.Secret("etc", "renamed.conf", base))
	s.AwaitStatus("app", "Stalled PodsBehind", "the base of /etc/app.conf has gone")
}

func TestPodFromABackupKeepsWhatItHas(t *testing.T) {
	s := newSpace(t)
	s.start(config("good", ""), s.deployments(1), 1)
	saved := s.running()[0]
	restored := newSerialSpace(t)
	pod := new(corev1.Pod)
	pod.Namespace, pod.Name, pod.Annotations = restored.Name, "restored", saved.Annotations
	pod.Spec = *saved.Spec.DeepCopy()
	var warnings []string
	s.Must(s.Client.Create(kube.WithWarnings(t.Context(), &warnings), pod))
	s.Holds(strings.Join(warnings, "\n"), `PodConfig "app"`, "so the pod keeps what it has")
	if len(pod.Spec.Volumes) != len(saved.Spec.Volumes) || pod.Annotations[v1alpha1.RevisionsAnnotation] == "" {
		t.Errorf("the pod was changed: %v", pod)
	}
}
