//go:build e2e

package e2e

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
)

var soak = flag.Bool("soak", false, "repeat each fault until 2,000 pods have been created under it")

const (
	greetingPath = "/etc/greeting"
	loadWorkers  = 8
	// maxLoad stops a load whose test is stuck.
	maxLoad = 20000
)

// applyGreeting gives every pod of a namespace a file with the text, and waits until the namespace fails closed.
func applyGreeting(t *testing.T, namespace, text string) {
	t.Helper()
	apply(t, namespace, greeting(text))
	awaitEnforced(t, namespace)
}

func greeting(text string) string {
	return fmt.Sprintf(`
apiVersion: inlay.dev/v1alpha1
kind: PodConfig
metadata: {name: greeting}
spec:
  selector: {}
  files: {greeting: {path: %s}}
  conf: {greeting: {override: %s}}
  rollout: {healthyFor: 1s}
`, greetingPath, text)
}

func awaitEnforced(t *testing.T, namespace string) {
	t.Helper()
	kubectl(t, "wait", "namespace", namespace, "--timeout", "2m",
		"--for", `jsonpath={.metadata.labels.inlay\.dev/enforced}=true`)
}

// applyGreeter runs pods labelled app=greeter that are ready while the shell command succeeds.
func applyGreeter(t *testing.T, namespace string, replicas int, ready string) {
	t.Helper()
	apply(t, namespace, fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: greeter}
spec:
  replicas: %d
  selector: {matchLabels: {app: greeter}}
  template:
    metadata: {labels: {app: greeter}}
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - name: main
          image: %s
          readinessProbe: {exec: {command: [sh, -c, %q]}, periodSeconds: 1, timeoutSeconds: 10}
`, replicas, busyboxImage, ready))
}

// awaitGreeters waits for the pods, and checks the file in each.
func awaitGreeters(t *testing.T, namespace string, replicas int, text string) []corev1.Pod {
	t.Helper()
	pods := awaitPods(t, namespace, "app=greeter", replicas)
	for _, pod := range pods {
		if got := execIn(t, &pod, "main", "cat", greetingPath); got != text {
			t.Errorf("pod %s has %q, want %q", pod.Name, got, text)
		}
	}
	return pods
}

// idlePod is stored like any other, but no scheduler takes it: one node could not run thousands.
func idlePod(namespace string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "idle-", Labels: map[string]string{"app": "idle"}},
		Spec: corev1.PodSpec{
			SchedulerName: "none",
			Containers:    []corev1.Container{{Name: "main", Image: busyboxImage}},
		},
	}
}

func hasGreeting(pod *corev1.Pod) bool {
	return pod.Annotations[v1alpha1.RevisionsAnnotation] != "" &&
		slices.ContainsFunc(pod.Spec.Containers[0].VolumeMounts,
			func(m corev1.VolumeMount) bool { return m.MountPath == greetingPath })
}

// load creates pods at a steady rate, and never tries one again.
type load struct {
	namespace       string
	created, failed atomic.Int64
	firstError      atomic.Pointer[error]
	stop            func()
}

func startLoad(t *testing.T, namespace string) *load {
	interval := 50 * time.Millisecond
	if *soak {
		interval = 20 * time.Millisecond
	}
	ticker := time.NewTicker(interval)
	done := make(chan struct{})
	var workers sync.WaitGroup
	l := &load{namespace: namespace, stop: sync.OnceFunc(func() {
		close(done)
		workers.Wait()
		ticker.Stop()
	})}
	t.Cleanup(l.stop)
	for range loadWorkers {
		workers.Go(func() {
			for l.created.Load()+l.failed.Load() < maxLoad {
				select {
				case <-done:
					return
				case <-ticker.C:
					l.create(context.WithoutCancel(t.Context()))
				}
			}
		})
	}
	l.await(t, 20)
	return l
}

func (l *load) create(ctx context.Context) {
	_, err := cluster.Clientset.CoreV1().Pods(l.namespace).Create(ctx, idlePod(l.namespace), metav1.CreateOptions{})
	if err != nil {
		l.failed.Add(1)
		l.firstError.CompareAndSwap(nil, &err)
		return
	}
	l.created.Add(1)
}

// await returns when that many more pods have been created with no failure in between.
func (l *load) await(t *testing.T, more int64) {
	t.Helper()
	from, failed := l.created.Load(), l.failed.Load()
	kube.Eventually(t, func() error {
		if now := l.failed.Load(); now != failed {
			from, failed = l.created.Load(), now
		}
		if got := l.created.Load() - from; got < more {
			return fmt.Errorf("%d pods in a row were created, want %d; %s", got, more, l)
		}
		return nil
	})
}

// repeat causes a fault once or, in a soak, until enough pods have been created.
func (l *load) repeat(t *testing.T, fault func()) {
	t.Helper()
	for times := 1; ; times++ {
		fault()
		l.await(t, 20)
		if !*soak || l.created.Load() >= 2000 {
			t.Logf("the fault was caused %d times", times)
			return
		}
	}
}

func (l *load) String() string {
	text := fmt.Sprintf("%d created, %d failed", l.created.Load(), l.failed.Load())
	if err := l.firstError.Load(); err != nil {
		text += fmt.Sprintf(" (first: %v)", *err)
	}
	return text
}

// wantNoneFailed stops the load.
func (l *load) wantNoneFailed(t *testing.T) {
	t.Helper()
	l.stop()
	if l.failed.Load() > 0 {
		t.Errorf("want no failure: %s", l)
	}
}

// wantAllInjected stops the load. It lists the pods, because a request that failed may still have created one.
func (l *load) wantAllInjected(t *testing.T) {
	t.Helper()
	l.stop()
	pods, err := cluster.Clientset.CoreV1().Pods(l.namespace).List(t.Context(), metav1.ListOptions{})
	must.Do(t, err)
	if int64(len(pods.Items)) < l.created.Load() {
		t.Errorf("only %d pods are stored: %s", len(pods.Items), l)
	}
	uninjected := len(slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return hasGreeting(&pod) }))
	t.Logf("%d uninjected, %s", uninjected, l)
	if uninjected > 0 {
		t.Fail()
	}
}
