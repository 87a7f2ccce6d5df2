package controllers

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/standin"
)

const (
	base = "[DEFAULT]\nhost = base\n"
	// fromDB is a value that comes from the Secret db.
	fromDB = "{secretKeyRef: {name: db, key: password}}"
	// afterQuiet is long enough for a change to have begun rolling, if it was going to.
	afterQuiet = 8 * time.Second
)

type space struct{ kube.Space }

// newSpace returns a namespace with the Secret that workloads mount. The test runs beside the others.
func newSpace(t *testing.T) space {
	t.Parallel()
	return newSerialSpace(t)
}

func newSerialSpace(t *testing.T) space {
	s := space{kube.Space{Cluster: cluster.Cluster, T: t, Name: cluster.Namespace(t)}}
	t.Cleanup(func() {
		if !t.Failed() {
			return
		}
		states, _ := s.Kubectl(context.WithoutCancel(t.Context()), "get", "workloadstates,pods", "-n", s.Name)
		t.Log(states)
		for line := range strings.Lines(inlay.Logs()) {
			if strings.Contains(line, s.Name) {
				t.Log(strings.TrimSpace(line))
			}
		}
	})
	s.Put(kube.Secret("etc", "app.conf", base) + kube.Secret("db", "password", "one"))
	return s
}

// workload returns the manifest of a workload, labelled app=name, that mounts /etc/app.conf.
// A DaemonSet runs on the nodes of the test's own pool.
func (s space) workload(kind, name, spec string) string {
	pool := ""
	if kind == "DaemonSet" {
		pool = "nodeSelector: {pool: " + s.Name + "}"
	}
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
      %[4]s
      containers:
        - {name: main, image: app, volumeMounts: [{name: etc, mountPath: /etc/app.conf, subPath: app.conf}]}
      volumes: [{name: etc, secret: {secretName: etc}}]
`, kind, name, spec, pool)
}

func (s space) deployments(n int) string {
	var manifests strings.Builder
	for i := range n {
		manifests.WriteString(s.workload("Deployment", fmt.Sprintf("app-%02d", i), ""))
	}
	return manifests.String()
}

func (s space) node(i int) string { return fmt.Sprintf("%s-%d", s.Name, i) }

func (s space) addNodes(n int) {
	for i := range n {
		s.Must(nodes.Add(s.T.Context(), s.node(i), map[string]string{"pool": s.Name, "host": s.node(i)}))
	}
}

// config returns the PodConfig app, which sets one option in every pod. rollout holds more members of that field.
func config(value, rollout string) string { return namedConfig("app", "driver", value, rollout, "") }

func namedConfig(name, option, value, rollout, more string) string {
	return kube.PodConfig(name, fmt.Sprintf(`%s selector: {}, rollout: {healthyFor: 1s, %s},
		files: {app: {path: /etc/app.conf, format: oslo}}, conf: {app: {default: {%s: %s}}}`, more, rollout, option, value))
}

// start writes a config and then workloads, and waits until they have that many pods with it.
func (s space) start(config, workloads string, pods int) {
	s.T.Helper()
	s.Put(config + workloads)
	s.AwaitStatus("app", fmt.Sprintf("Ready Applied %d/0/0", pods))
}

// running returns the pods that have been started and are not being deleted.
func (s space) running() []standin.Pod {
	s.T.Helper()
	var list corev1.PodList
	s.Must(s.Client.List(s.T.Context(), &list, client.InNamespace(s.Name)))
	return slices.DeleteFunc(s.started(), func(started standin.Pod) bool {
		return !slices.ContainsFunc(list.Items, func(pod corev1.Pod) bool {
			return pod.UID == started.UID && pod.DeletionTimestamp == nil
		})
	})
}

// started returns the pods that have ever been started, but for those of checks.
func (s space) started() []standin.Pod {
	isCheck := func(pod standin.Pod) bool { return pod.Labels[v1alpha1.CheckLabel] != "" }
	return slices.DeleteFunc(nodes.Started(s.Name), isCheck)
}

func with(pods []standin.Pod, text string) []standin.Pod {
	return slices.DeleteFunc(pods, func(pod standin.Pod) bool { return !strings.Contains(pod.Files, text) })
}

// awaitPods waits until just that many pods run, and the given number of them have a text in their file.
func (s space) awaitPods(total, having int, text string) {
	s.T.Helper()
	kube.Eventually(s.T, func() error {
		running := s.running()
		if all, some := len(running), len(with(running, text)); all != total || some != having {
			return fmt.Errorf("%d of %d pods have %q, want %d of %d", some, all, text, having, total)
		}
		return nil
	})
}

// expectStarted fails unless just that many pods have ever been started with a text in their file.
func (s space) expectStarted(want int, text string) {
	s.T.Helper()
	if got := len(with(s.started(), text)); got != want {
		s.T.Errorf("%d pods were started with %q, want %d", got, text, want)
	}
}

func (s space) deletePods() {
	s.T.Helper()
	s.Must(s.Client.DeleteAllOf(s.T.Context(), &corev1.Pod{}, client.InNamespace(s.Name), client.GracePeriodSeconds(0)))
}

func (s space) kubectl(args ...string) string {
	s.T.Helper()
	out, err := s.Kubectl(s.T.Context(), append(args, "-n", s.Name)...)
	s.Must(err)
	return out
}

// inlay runs a command line that must end with the given code, and returns all that it printed.
func (s space) inlay(code int, stdin, line string) string {
	s.T.Helper()
	binary, err := cluster.Binary()
	s.Must(err)
	var output bytes.Buffer
	cmd := s.Command(s.T.Context(), binary, append(strings.Fields(line), "-n", s.Name)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &output, &output
	cmd.Env = append(cmd.Env, "GORACE=atexit_sleep_ms=0")
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
		s.T.Fatalf("inlay %s: got %v, want exit %d\n%s", line, err, code, &output)
	}
	return output.String()
}

func (s space) awaitEvent(text string) {
	s.T.Helper()
	kube.Eventually(s.T, func() error {
		var events corev1.EventList
		s.Must(s.Client.List(s.T.Context(), &events, client.InNamespace(s.Name)))
		if !slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return strings.Contains(e.Message, text) }) {
			return fmt.Errorf("no event holds %q", text)
		}
		return nil
	})
}
