package controllers

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/apiserver"
	"github.com/inlay-k8s/inlay/test/kube"
)

var rounds = flag.Int("rounds", 40, "how often to write an input and create a Job at once")

// reinstall runs Inlay with other options until the test ends.
func reinstall(t *testing.T, options apiserver.Options) {
	t.Helper()
	previous, err := inlay.Reinstall(t.Context(), options)
	t.Cleanup(func() {
		if _, err := inlay.Reinstall(context.WithoutCancel(t.Context()), previous); err != nil {
			t.Fatal(err)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestRolloutGoesOnWhereverTheLeaderIsKilled(t *testing.T) {
	// With no namespace of its own the replica holds no election, so the next one leads at once.
	reinstall(t, apiserver.Options{Flags: []string{"--namespace="}})
	s := newSerialSpace(t)
	s.start(config("good", ""), s.deployments(1)+s.workload("StatefulSet", "db", ""), 2)

	killAtEachStep := func(until func() bool) (kills int) {
		deadline := time.Now().Add(kube.Timeout)
		for last := s.updates(); !until(); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("the rollout is stuck at %s", last)
			}
			if now := s.updates(); now != last {
				inlay.Replicas[0].Kill()
				s.Must(inlay.Replicas[0].Start(t.Context()))
				last = now
				kills++
			}
		}
		return kills
	}
	s.Put(config("better", ""))
	kills := killAtEachStep(func() bool { return strings.Count(s.updates(), "false Succeeded") == 2 })
	s.Put(config("crash", ""))
	kills += killAtEachStep(func() bool { return strings.Contains(s.updates(), "true Succeeded") })
	s.AwaitStatus("app", "Stalled RolledBack 2/0/0")
	s.expectStarted(2, "better")
	s.expectStarted(1, "crash")
	if kills < 6 {
		t.Errorf("the leader was killed only %d times", kills)
	}
}

// updates gives each workload's update: whether it is a rollback, its phase, and whether its patch is known to be made.
func (s space) updates() string {
	var states v1alpha1.WorkloadStateList
	s.Must(s.Client.List(s.T.Context(), &states, client.InNamespace(s.Name)))
	var text strings.Builder
	for _, state := range states.Items {
		if u := state.Spec.Update; u != nil {
			fmt.Fprintln(&text, u.Rollback, u.Phase, u.Generation > 0)
		}
	}
	return text.String()
}

func TestWithWatchesThatAreASecondLate(t *testing.T) {
	proxy, err := cluster.Proxy(time.Second)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(proxy.Close)
	reinstall(t, apiserver.Options{Replicas: 2, Flags: []string{"--kubeconfig", proxy.Kubeconfig}})

	t.Run("a Job sees the Secret written before it", func(t *testing.T) {
		inLanes(t, func(t *testing.T) func(int) {
			s := newSerialSpace(t)
			s.Put(config(fromDB, ""))
			return func(round int) {
				value := fmt.Sprint("round-", round, "!")
				s.Put(kube.Secret("db", "password", value))
				s.Holds(s.runJob(round), value)
			}
		})
	})
	t.Run("a Job sees the first config of its namespace", func(t *testing.T) {
		inLanes(t, func(t *testing.T) func(int) {
			return func(round int) {
				s := newSerialSpace(t)
				s.Put(config("first", ""))
				s.Holds(s.runJob(round), "driver = first")
			}
		})
	})
	t.Run("later pods and unrelated events cost no call", func(t *testing.T) { testAPICalls(t, proxy) })
	t.Run("our failure refuses only pods that want a config", func(t *testing.T) {
		s := newSerialSpace(t)
		s.Put(kube.PodConfig("app", "selector: {matchLabels: {app: x}}, env: [{name: A, value: b}]"))
		s.AwaitStatus("app", "Ready")
		proxy.Silent.Store(true)
		defer proxy.Silent.Store(false)
		var other sync.WaitGroup
		other.Go(func() {
			if err := s.Client.Create(t.Context(), s.barePod("y")); err != nil {
				t.Error(err)
			}
		})
		defer other.Wait()
		s.Refused(s.Client.Create(t.Context(), s.barePod("x")), `PodConfig "app": the API server did not answer in time`)
	})
}

// inLanes spreads the rounds over a few goroutines, each of which has a function of its own for a round.
func inLanes(t *testing.T, newLane func(*testing.T) func(round int)) {
	const lanes = 4
	for lane := range lanes {
		t.Run(fmt.Sprint(lane), func(t *testing.T) {
			t.Parallel()
			run := newLane(t)
			for round := lane; round < *rounds; round += lanes {
				run(round)
			}
		})
	}
}

// runJob returns the file of a new Job's pod.
func (s space) runJob(round int) (files string) {
	name := fmt.Sprint("job-", round)
	s.Put(`{apiVersion: batch/v1, kind: Job, metadata: {name: ` + name + `}, spec: {template: {spec: {restartPolicy: Never,
  containers: [{name: main, image: app, volumeMounts: [{name: etc, mountPath: /etc/app.conf, subPath: app.conf}]}],
  volumes: [{name: etc, secret: {secretName: etc}}]}}}}`)
	kube.Eventually(s.T, func() error {
		for _, pod := range s.started() {
			if pod.GenerateName == name+"-" {
				files = pod.Files
				return nil
			}
		}
		return fmt.Errorf("%s has no pod", name)
	})
	return files
}

func (s space) barePod(app string) *corev1.Pod {
	pod := new(corev1.Pod)
	pod.Namespace, pod.GenerateName, pod.Labels = s.Name, app+"-", map[string]string{"app": app}
	pod.Spec.Containers = []corev1.Container{{Name: "main", Image: "app"}}
	return pod
}

func testAPICalls(t *testing.T, proxy *apiserver.Proxy) {
	s, plain := newSerialSpace(t), newSerialSpace(t)
	s.Put(strings.Replace(config(fromDB, ""), "selector: {}", "selector: {matchLabels: {app: app}}", 1) +
		s.workload("Deployment", "app", "") + s.workload("Deployment", "other", ""))
	scale := func(name string, replicas, pods int) {
		s.Patch(name, deployment(), fmt.Sprintf(`{"spec":{"replicas":%d}}`, replicas))
		s.awaitPods(pods, pods, "base")
		time.Sleep(3 * time.Second)
	}
	s.AwaitStatus("app", "Ready Applied 1/0/0")
	time.Sleep(2 * time.Second)
	scale("app", 12, 13)
	scale("other", 12, 24)

	proxy.Requests("")
	scale("other", 16, 28)
	s.Patch("default", new(corev1.Node), `{"metadata":{"labels":{"unrelated":"x"}}}`)
	time.Sleep(2 * time.Second)
	if calls := proxy.Requests(s.Name); len(calls) > 0 {
		t.Errorf("pods and a label that concern no config cost %v", calls)
	}
	scale("app", 16, 32)
	for _, call := range proxy.Requests(s.Name) {
		if !strings.HasSuffix(call, "/status") {
			t.Errorf("later pods of a template cost %s", call)
		}
	}
	plain.Create(plain.barePod("x"))
	if calls := proxy.Requests(plain.Name); len(calls) > 0 {
		t.Errorf("a pod in a namespace with no config cost %v", calls)
	}
}
