package controllers

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kube"
)

func TestHarmfulValueReachesOneWorkloadOfTwenty(t *testing.T) {
	s := newSpace(t)
	s.start(config("good", ""), s.deployments(20), 20)
	s.Put(config("crash", ""))
	s.AwaitStatus("app", "Stalled RolledBack 20/0/0", "Version 2 failed: pod app-00-", "crash-loops", "exit code 1")
	s.awaitPods(20, 20, "good")
	s.expectStarted(1, "crash")
	s.expectStarted(20, "good")
	s.awaitEvent("~ [DEFAULT] driver: good -> crash")

	s.Holds(s.inlay(1, "", "rollout status app --wait"), "app, version 2: RolledBack", "it has gone back")
	s.Holds(s.inlay(0, "", "rollout history app"),
		"Applied (new workloads get this)", "RolledBack", `~ conf.app.default.driver: "good" -> "crash"`)
	stalled, err := inlay.Metric(t.Context(), "inlay_config_status", `namespace="`+s.Name+`"`, `reason="RolledBack"`)
	if stalled != 1 {
		t.Errorf("the metric is %v: %v", stalled, err)
	}

	s.Put(s.workload("Deployment", "later", ""))
	s.awaitPods(21, 21, "good")
	s.Holds(s.inlay(0, "", "rollout undo app"), "has the spec of version 1 again")
	s.Holds(s.inlay(0, "", "rollout status app --wait"), "Every selected pod is current")
	s.expectStarted(21, "good")
}

func TestFirstEditAfterAnUpgradeIsRolledBack(t *testing.T) {
	s := newSpace(t)
	s.start(config("good", ""), s.deployments(2), 2)
	// The first release's records name no version.
	for _, pod := range s.running() {
		record := regexp.MustCompile(`,"version":"[^"]*"`).ReplaceAllString(pod.Annotations[v1alpha1.RevisionsAnnotation], "")
		s.kubectl("annotate", "--overwrite", "pod", pod.Name, v1alpha1.RevisionsAnnotation+"="+record)
	}
	s.Put(config("crash", ""))
	s.AwaitStatus("app", "Stalled RolledBack 2/0/0")
	s.deletePods()
	s.awaitPods(2, 2, "good")
	s.expectStarted(1, "crash")
}

func TestRetryTriesAFailedVersionOnceMore(t *testing.T) {
	s := newSpace(t)
	s.start(config("good", ""), s.deployments(2), 2)
	s.Put(config("crash", ""))
	s.AwaitStatus("app", "Stalled RolledBack 2/0/0")
	s.inlay(0, "", "rollout retry app")
	s.AwaitStatus("app", "Stalled RolledBack 2/0/0", "Version 3 failed")
	s.expectStarted(2, "crash")
}

func TestEveryKindOfWorkloadHealsByItself(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		kind, spec string
		pods       int
	}{
		"StatefulSet": {"StatefulSet", "replicas: 3", 3},
		"DaemonSet":   {"DaemonSet", "", 3},
		"Recreate":    {"Deployment", "strategy: {type: Recreate}", 1},
	} {
		for _, value := range []string{"crash", "hang"} {
			t.Run(name+"/"+value, func(t *testing.T) {
				s := newSpace(t)
				s.addNodes(3)
				s.start(config("good", ""), s.workload(test.kind, "app", test.spec), test.pods)
				s.Put(fmt.Sprintf(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: all},
  spec: {minAvailable: %d, selector: {}}}`, test.pods))
				s.Put(config(value, "timeout: 6s"))
				s.AwaitStatus("app", fmt.Sprintf("Stalled RolledBack %d/0/0", test.pods))
				s.awaitPods(test.pods, test.pods, "good")
				s.expectStarted(1, value)
				s.expectStarted(test.pods+1, "good")
			})
		}
	}
}

func TestOldPodsComeBackWorkingDuringATrial(t *testing.T) {
	s := newSpace(t)
	s.start(config("good", ""), s.workload("Deployment", "a", "replicas: 2")+s.workload("StatefulSet", "b", ""), 3)
	s.Put(config("hang", ""))
	s.awaitPods(4, 1, "hang")
	s.deletePods()
	kube.Eventually(t, func() error {
		if n := len(with(s.started(), "good")); n != 6 {
			return fmt.Errorf("%d good pods were started", n)
		}
		return nil
	})
	s.awaitPods(4, 3, "good")

	// Taking the edit back needs no timeout, and restarts nothing.
	s.Put(config("good", ""))
	s.AwaitStatus("app", "Ready Applied 3/0/0")
	s.expectStarted(6, "good")
}

func TestPodsDeletedInTheSameInstantAsTheChangeComeBackWorking(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]string{"edit": config("good", ""), "first config": ""} {
		t.Run(name, func(t *testing.T) {
			s := newSpace(t)
			s.Put(before + s.deployments(3) + s.workload("StatefulSet", "db", ""))
			s.awaitPods(4, 4, "base")
			time.Sleep(3 * time.Second)
			s.Put(config("crash", ""))
			s.deletePods()
			s.AwaitStatus("app", "Stalled RolledBack")
			s.awaitPods(4, 0, "crash")
			s.expectStarted(1, "crash")
		})
	}
}

func TestHarmfulDeletionIsRolledBack(t *testing.T) {
	s := newSpace(t)
	s.start(config("good", ""), strings.ReplaceAll(s.deployments(2), "image: app", "image: needs-good"), 2)
	s.Delete("app", &v1alpha1.PodConfig{})
	s.Holds(s.inlay(1, "", "rollout status app --wait"), "RolledBack", "crash-loops")
	s.awaitPods(2, 2, "good")
	s.expectStarted(3, "base")
	s.inlay(0, "", "rollout undo app")
	s.AwaitStatus("app", "Ready Applied 2/0/0")
}

func TestHarmfulNarrowingOfASelectorIsRolledBack(t *testing.T) {
	s := newSpace(t)
	s.start(config("good", ""), strings.ReplaceAll(s.deployments(2), "image: app", "image: needs-good"), 2)
	s.Put(strings.Replace(config("good", ""), "selector: {}", "selector: {matchLabels: {app: app-01}}", 1))
	s.AwaitStatus("app", "Stalled RolledBack 2/0/0")
	s.awaitPods(2, 2, "good")
}

func TestHaltLeavesTheHarmedWorkloadAsItIs(t *testing.T) {
	s := newSpace(t)
	s.start(config("good", ""), s.deployments(2), 2)
	s.Put(config("crash", "onFailure: Halt"))
	s.AwaitStatus("app", "Stalled Halted")
	time.Sleep(afterQuiet)
	s.awaitPods(3, 1, "crash")
	s.Put(config("better", "onFailure: Halt"))
	s.AwaitStatus("app", "Ready Applied 2/0/0")
	s.expectStarted(1, "crash")
}

func TestHarmfulSecretHaltsUntilItIsMended(t *testing.T) {
	s := newSpace(t)
	s.start(config(fromDB, ""), s.deployments(3), 3)
	s.Put(kube.Secret("db", "password", "crash"))
	s.AwaitStatus("app", "Stalled Halted", "pod app-00-")
	s.Put(kube.Secret("db", "password", "crash again"))
	s.awaitPods(4, 1, "crash again")
	s.AwaitStatus("app", "Stalled Halted", "pod app-00-")
	s.Put(kube.Secret("db", "password", "two"))
	s.awaitPods(3, 3, "two")
	s.AwaitStatus("app", "Ready Applied 3/0/0")
	s.expectStarted(2, "crash")
}

func TestHarmfulSecretThatComesWithAnEditTakesOneWorkloadDown(t *testing.T) {
	s := newSpace(t)
	s.start(config(fromDB, ""), s.workload("StatefulSet", "a", "")+s.workload("StatefulSet", "b", ""), 2)
	s.Put(kube.Secret("db", "password", "crash") + namedConfig("app", "other", fromDB, "", ""))
	s.AwaitStatus("app", "Stalled RolledBack", "Even without that version, pod a-0", "Look for a Secret")
	time.Sleep(afterQuiet)
	s.expectStarted(2, "crash")

	s.Put(kube.Secret("db", "password", "crash again"))
	s.awaitPods(2, 1, "crash again")
	time.Sleep(afterQuiet)
	s.Put(kube.Secret("db", "password", "two"))
	s.awaitPods(2, 2, "driver = two")
	s.expectStarted(3, "crash")
}

func TestUnhealthyWorkloadGetsTheChangeAndDecidesNothing(t *testing.T) {
	s := newSpace(t)
	s.Put(config("good", "") + s.workload("Deployment", "healthy", "") +
		strings.Replace(s.workload("Deployment", "broken", ""), "image: app", "image: crash", 1) +
		strings.Replace(s.workload("StatefulSet", "curable", ""), "image: app", "image: needs-cure", 1))
	s.AwaitStatus("app", "Stalled PodsUnhealthy")
	s.Put(config("cure", ""))
	s.awaitPods(4, 3, "cure")
	s.AwaitStatus("app", "Stalled PodsUnhealthy 3/1/0", "Deployment/broken")
	s.Delete("broken", deployment())
	s.AwaitStatus("app", "Ready Applied 2/0/0")
}

func TestFailedCheckTouchesNoWorkload(t *testing.T) {
	s := newSpace(t)
	checked := func(value string) string {
		return strings.Replace(config(value, ""), "format: oslo", "format: oslo, check: [app, --test]", 1)
	}
	s.start(checked("good"), s.deployments(3), 3)
	before := len(nodes.Started(s.Name))
	s.Put(checked("invalid"))
	status := s.AwaitStatus("app", "Stalled CheckFailed 3/0/0", "exit code 1", "kubectl logs -n "+s.Name+" inlay-check-")
	checks := nodes.Started(s.Name)[before:]
	if len(checks) != 1 || status.Version != 1 {
		t.Fatalf("%d pods were started, and new workloads get version %d", len(checks), status.Version)
	}
	s.Must(s.Get(checks[0].Name, new(corev1.Pod)))
	if got := fmt.Sprint(checks[0].Spec.Containers[0].Command, checks[0].Labels["app"]); got != "[app --test]" {
		t.Errorf("the check's command and label are %s", got)
	}

	s.Put(checked("better"))
	s.awaitPods(3, 3, "better")
	s.AwaitStatus("app", "Ready Applied 3/0/0")
	kube.Eventually(t, func() error {
		if left := s.kubectl("get", "pods", "-l", v1alpha1.CheckLabel, "-o", "name"); left != "" {
			return fmt.Errorf("these are left: %s", left)
		}
		return nil
	})
}

func TestHaltedWorkloadIsMendedWithinAQuotaThatItsBrokenPodFills(t *testing.T) {
	s := newSpace(t)
	s.start(config(fromDB, ""), s.deployments(1), 1)
	s.Put(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: 2}}}`)
	s.awaitQuota()
	s.Put(kube.Secret("db", "password", "crash"))
	s.AwaitStatus("app", "Stalled Halted")
	s.Put(kube.Secret("db", "password", "two"))
	s.AwaitStatus("app", "Ready Applied 1/0/0")
}

func TestHarmfulEditThatComesWithTheCureOfAnotherConfigIsRolledBack(t *testing.T) {
	s := newSpace(t)
	other := func(value string) string { return namedConfig("other", "other", value, "", "") }
	s.start(config(fromDB, "")+other("good"), s.deployments(1), 1)
	s.Put(kube.Secret("db", "password", "crash"))
	s.AwaitStatus("app", "Stalled Halted")
	s.Put(other("crash") + kube.Secret("db", "password", "two"))
	s.AwaitStatus("other", "Stalled RolledBack")
	s.awaitPods(1, 1, "driver = two")
	s.AwaitStatus("app", "Ready Applied 1/0/0")
}
