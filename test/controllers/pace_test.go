package controllers

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kube"
)

func deployment() client.Object { return new(appsv1.Deployment) }

// updateStarts counts the updates that began in each of the controller's decisions, in order.
func (s space) updateStarts() []int {
	var states v1alpha1.WorkloadStateList
	s.Must(s.Client.List(s.T.Context(), &states, client.InNamespace(s.Name)))
	counts := map[time.Time]int{}
	var times []time.Time
	for _, state := range states.Items {
		started := state.Spec.Update.Started.Time
		if counts[started] == 0 {
			times = append(times, started)
		}
		counts[started]++
	}
	slices.SortFunc(times, time.Time.Compare)
	var batches []int
	for _, t := range times {
		batches = append(batches, counts[t])
	}
	return batches
}

func TestRotationUnderFiftyWorkloadsIsPaced(t *testing.T) {
	s := newSpace(t)
	s.start(config(fromDB, ""), s.deployments(50), 50)
	s.Put(kube.Secret("db", "password", "two"))
	s.awaitPods(50, 50, "two")
	s.AwaitStatus("app", "Ready Applied 50/0/0")
	s.expectStarted(50, "two")
	if batches := s.updateStarts(); batches[0] != 1 || batches[1] != 13 || slices.Max(batches) > 13 {
		t.Errorf("the workloads were started in batches of %v", batches)
	}
}

func TestDeletionGoesOnAtFullPaceAfterTheFirstWorkload(t *testing.T) {
	s := newSpace(t)
	s.start(config("good", "maxConcurrent: 3"), s.deployments(4), 4)
	s.Delete("app", &v1alpha1.PodConfig{})
	s.awaitPods(4, 0, "good")
	if batches := s.updateStarts(); !slices.Equal(batches, []int{1, 3}) {
		t.Errorf("the workloads were started in batches of %v", batches)
	}
}

func TestEveryPodCatchesUpWithASecretThatKeepsChanging(t *testing.T) {
	s := newSpace(t)
	s.start(config(fromDB, ""), s.deployments(3), 3)
	last := ""
	for i := 0; len(with(s.running(), "= one")) > 0; i++ {
		if i == 20 {
			t.Fatal("some pod has never been rolled")
		}
		last = fmt.Sprint("round-", i, "!")
		s.Put(kube.Secret("db", "password", last))
		time.Sleep(6 * time.Second)
	}
	s.awaitPods(3, 3, last)
}

func TestFirstAndPauseOrderTheWorkloads(t *testing.T) {
	s := newSpace(t)
	const first = "first: {matchLabels: {app: app-02}}"
	s.start(config("good", ""), s.deployments(3), 3)
	s.Put(config("better", first+", paused: true"))
	s.AwaitStatus("app", "Stalled Paused 0/3/0")
	s.Holds(s.inlay(0, "", "status"), "Deployment/app-00 waits for its turn")
	s.inlay(0, "", "rollout resume app")
	s.Holds(s.inlay(0, "", "rollout status app --wait"), "3 of 3 workloads are current")
	s.Holds(with(s.started(), "better")[0].Name, "app-02-")
}

func TestOnlyThePodOfTheNodeThatChangesRestarts(t *testing.T) {
	s := newSpace(t)
	s.addNodes(12)
	gpu := namedConfig("gpu", "gpu", "present", "", "nodeSelector: {gpu: "+s.Name+"},")
	s.start(config("good", "")+gpu, s.workload("DaemonSet", "agent", ""), 12)

	s.Patch(s.node(3), new(corev1.Node), `{"metadata":{"labels":{"gpu":"`+s.Name+`"}}}`)
	s.awaitPods(12, 1, "present")
	s.AwaitStatus("gpu", "Ready Applied 1/0/0")

	host := namedConfig("host", "named", "chosen", "", "nodeSelector: {host: "+s.node(5)+"},")
	s.Holds(s.inlay(0, host, "diff -f -"), "DaemonSet/agent in "+s.Name+" (1 pod) would restart\n")
	s.Put(host)
	s.awaitPods(12, 1, "chosen")
	s.AwaitStatus("host", "Ready Applied 1/0/0")

	s.Put(strings.Replace(host, "chosen", "crash", 1))
	s.AwaitStatus("host", "Stalled RolledBack 1/0/0")
	s.awaitPods(12, 1, "chosen")

	s.Delete(s.node(3), new(corev1.Node))
	time.Sleep(afterQuiet)
	s.expectStarted(12+4, "good")
	s.Holds(s.kubectl("get", "daemonset", "agent", "-o", "jsonpath=generation {.metadata.generation}."), "generation 1.")
}

func TestRotationRollsWhileAnEditWaitsUnderNone(t *testing.T) {
	s := newSpace(t)
	waiting := func(value string) string { return namedConfig("waiting", "other", value, "", "onChange: None,") }
	s.start(waiting("old")+config(fromDB, ""), s.deployments(2), 2)
	s.Put(waiting("new"))
	s.AwaitStatus("waiting", "Ready NotRestarted 0/2/0")
	s.AwaitStatus("app", "Ready Applied 2/0/0")
	s.Put(kube.Secret("db", "password", "two"))
	s.awaitPods(2, 2, "two")
}

func TestNothingRestartsWithoutADifference(t *testing.T) {
	s := newSpace(t)
	s.start(config(fromDB, ""), s.deployments(2), 2)
	s.Delete("app", &v1alpha1.PodConfig{})
	time.Sleep(2 * time.Second)
	s.Put(config(fromDB, "maxConcurrent: 2") + kube.Secret("db", "password", "one", "unrelated", "x") +
		kube.Secret("etc", "app.conf", "# A comment.\n"+base) +
		kube.PodConfig("nothing", "selector: {}, env: [{name: A, value: b, containers: [elsewhere]}]"))
	time.Sleep(afterQuiet)
	s.AwaitStatus("app", "Ready Applied 2/0/0")
	s.AwaitStatus("nothing", "Ready Applied 2/0/0")
	s.expectStarted(2, "")
}

func TestMountsAndVariablesFollowTheirSecrets(t *testing.T) {
	t.Parallel()
	for name, spec := range map[string]string{
		"variable": `env: [{name: A, valueFrom: ` + fromDB + `}]`,
		"mount":    `mounts: [{name: m, mountPath: /m, subPath: password, volume: {secret: {secretName: db}}}]`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSpace(t)
			s.start(kube.PodConfig("app", "selector: {}, rollout: {healthyFor: 0s}, "+spec), s.deployments(1), 1)
			s.Put(kube.Secret("db", "password", "two"))
			s.awaitEvent("Restarted Deployment/app-00")
			s.AwaitStatus("app", "Ready Applied 1/0/0")
			s.Delete("db", new(corev1.Secret))
			s.AwaitStatus("app", "Stalled MissingInput 0/1/0")
			time.Sleep(afterQuiet)
			s.expectStarted(2, "")
		})
	}
}

func TestWorkloadScaledUpFromZeroGetsTheNewestVersion(t *testing.T) {
	s := newSpace(t)
	s.start(config("good", ""), s.deployments(1), 1)
	s.Patch("app-00", deployment(), `{"spec":{"replicas":0}}`)
	s.AwaitStatus("app", "Ready Applied 0/0/0")
	s.Put(config("better", ""))
	s.Patch("app-00", deployment(), `{"spec":{"replicas":1}}`)
	s.awaitPods(1, 1, "better")
	s.expectStarted(2, "")
}

func TestOldVersionsAndStateAreDeleted(t *testing.T) {
	s := newSpace(t)
	s.start(config("good", ""), s.deployments(1), 1)
	for i := range 12 {
		s.Put(config(fmt.Sprint("waits", i), "paused: true"))
		s.AwaitStatus("app", "Stalled Paused")
	}
	kube.Eventually(t, func() error {
		listed := s.kubectl("get", "controllerrevisions", "--sort-by=.revision", "-o", "jsonpath={..revision}")
		numbers := strings.Fields(listed)
		if got := strings.Join(numbers, " "); got != "1 4 5 6 7 8 9 10 11 12 13" {
			return fmt.Errorf("the versions are %s", got)
		}
		return nil
	})
	s.Delete("app-00", deployment())
	kube.Eventually(t, func() error {
		if left := s.kubectl("get", "workloadstates", "-o", "name"); left != "" {
			return fmt.Errorf("left: %s", left)
		}
		return nil
	})
}
