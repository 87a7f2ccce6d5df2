//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
)

// TestFaultBurstFromAServiceAccount creates pods as a CI runner does. There are more clients than the API server
// has seats for service accounts, so without its FlowSchema Inlay's requests would queue behind the pods
// that wait for it.
func TestFaultBurstFromAServiceAccount(t *testing.T) {
	const clients = 400
	pods, namespaces := 400, make([]string, 10)
	if *soak {
		pods, namespaces = 2000, make([]string, 100)
	}
	for i := range namespaces {
		namespaces[i] = cluster.Namespace(t)
		apply(t, namespaces[i], greeting("hello"))
	}
	for _, name := range namespaces {
		awaitEnforced(t, name)
		awaitDefaultAccount(t, name)
	}
	runner := runnerClient(t, namespaces[0])
	before := replicaRestarts(t)
	dispatched := requestsAtInlaysLevel(t)

	var mu sync.Mutex
	var failures []error
	var group errgroup.Group
	group.SetLimit(clients)
	start := time.Now()
	for i := range pods {
		group.Go(func() error {
			name := namespaces[i%len(namespaces)]
			pod, err := runner.CoreV1().Pods(name).Create(t.Context(), idlePod(name), metav1.CreateOptions{})
			if err != nil {
				mu.Lock()
				defer mu.Unlock()
				failures = append(failures, err)
			} else if !hasGreeting(pod) {
				return fmt.Errorf("pod %s/%s was not injected", name, pod.Name)
			}
			return nil
		})
	}
	must.Do(t, group.Wait())
	t.Logf("%d pods in %d namespaces took %s", pods, len(namespaces), time.Since(start).Round(time.Second))

	if len(failures) > 0 {
		t.Errorf("%d pods failed, the first with: %v", len(failures), failures[0])
	}
	if diff := cmp.Diff(before, replicaRestarts(t)); diff != "" {
		t.Errorf("a replica restarted:\n%s", diff)
	}
	if requestsAtInlaysLevel(t) == dispatched {
		t.Error("no request was served at Inlay's own priority level")
	}
}

// runnerClient acts as an ordinary service account that may create pods anywhere.
func runnerClient(t *testing.T, namespace string) kubernetes.Interface {
	t.Helper()
	kubectl(t, "create", "clusterrole", namespace, "--verb", "create", "--resource", "pods")
	kubectl(t, "create", "clusterrolebinding", namespace, "--clusterrole", namespace,
		"--serviceaccount", namespace+":default")
	t.Cleanup(func() {
		_, err := cluster.Kubectl(context.WithoutCancel(t.Context()), "delete", "clusterrole,clusterrolebinding", namespace)
		must.Do(t, err)
	})
	config := rest.AnonymousClientConfig(cluster.Config)
	config.BearerToken = strings.TrimSpace(kubectl(t, "create", "token", "default", "--namespace", namespace))
	runner, err := kubernetes.NewForConfig(config)
	must.Do(t, err)
	kube.Eventually(t, func() error {
		dryRun := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
		_, err := runner.CoreV1().Pods(namespace).Create(t.Context(), idlePod(namespace), dryRun)
		return err
	})
	return runner
}

// requestsAtInlaysLevel is the API server's count of the requests that the chart's FlowSchema has matched.
func requestsAtInlaysLevel(t *testing.T) float64 {
	t.Helper()
	count, err := kube.SumMetric(kubectl(t, "get", "--raw", "/metrics"),
		"apiserver_flowcontrol_dispatched_requests_total", `priority_level="inlay"`)
	must.Do(t, err)
	return count
}

// replicaRestarts returns the restart count of each replica, by its pod's name.
func replicaRestarts(t *testing.T) map[string]int32 {
	t.Helper()
	restarts := map[string]int32{}
	for _, replica := range awaitReplicas(t) {
		restarts[replica.Name] = replica.Status.ContainerStatuses[0].RestartCount
	}
	return restarts
}

// TestFaultEtcdStalled stops etcd until the leader has given up its lease.
func TestFaultEtcdStalled(t *testing.T) {
	ns := greetedNamespace(t)
	before := replicaRestarts(t)
	replicas := awaitReplicas(t)
	awaitLeaders(t, replicas, 1)

	resume := sync.OnceFunc(func() { must.Do(t, nodeCluster(context.WithoutCancel(t.Context()), "resume", "etcd")) })
	t.Cleanup(resume)
	must.Do(t, nodeCluster(t.Context(), "pause", "etcd"))
	awaitLeaders(t, replicas, 0)
	for _, replica := range replicas {
		_, err := kube.Get(t.Context(), "http://"+replica.Status.PodIP+":8081/readyz")
		must.Do(t, err)
	}
	resume()

	awaitLeaders(t, replicas, 1)
	applyGreeter(t, ns, 1, "true")
	awaitGreeters(t, ns, 1, "hello")
	awaitConfigCurrent(t, ns, 1)
	if diff := cmp.Diff(before, replicaRestarts(t)); diff != "" {
		t.Errorf("a replica restarted:\n%s", diff)
	}
}

// awaitLeaders waits until every replica answers, and that many of them lead. It needs no API server.
func awaitLeaders(t *testing.T, replicas []corev1.Pod, want float64) {
	t.Helper()
	kube.Eventually(t, func() error {
		var leaders float64
		for _, replica := range replicas {
			leading, err := kube.Metric(t.Context(), metricsURL(&replica), "leader_election_master_status")
			if err != nil {
				return err
			}
			leaders += leading
		}
		if leaders != want {
			return fmt.Errorf("%.0f replicas lead, want %.0f", leaders, want)
		}
		return nil
	})
}
