//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/test/kratix"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/programs"
)

var debianImage struct {
	once sync.Once
	name string
}

// onDebian returns a Deployment labelled app=app, whose container "main" runs the node's own programs,
// and a ConfigMap "etc" for it to mount. container and mount are members in YAML's flow style.
func onDebian(t *testing.T, container, mount string, files ...string) string {
	t.Helper()
	debianImage.once.Do(func() {
		debianImage.name = loadLayers(t, "debian", v1.Config{Env: []string{"PATH=/usr/sbin:/usr/bin"}}, kratix.Files{
			"bin": "-> usr/bin", "lib": "-> usr/lib", "lib64": "-> usr/lib64", "var/lib/nginx/.keep": "",
			"etc/passwd": "root:x:0:0::/:\nnobody:x:65534:65534::/:\n", "etc/group": "root:x:0:\nnogroup:x:65534:\n",
		}.Layer(t))
	})
	return configMap("etc", files...) + fmt.Sprintf(`---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}}
    spec:
      terminationGracePeriodSeconds: 0
      containers:
      - {name: main, image: %q, %s, volumeMounts: [{name: usr, mountPath: /usr, readOnly: true}, {name: etc, %s}]}
      - {name: bystander, image: %q}
      volumes: [{name: usr, hostPath: {path: /usr}}, {name: etc, configMap: {name: etc}}]
`, debianImage.name, container, mount, busyboxImage)
}

// configMap returns the manifest of a ConfigMap with the given keys and values, in turn.
func configMap(name string, pairs ...string) string {
	var data []string
	for i := 0; i < len(pairs); i += 2 {
		data = append(data, fmt.Sprintf("%q: %q", pairs[i], pairs[i+1]))
	}
	const manifest = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {%s}\n"
	return fmt.Sprintf(manifest, name, strings.Join(data, ", "))
}

// reloadConfig returns the PodConfig "app", which has the one file f.
func reloadConfig(file, conf string) string {
	return kube.PodConfig("app", `selector: {}, rollout: {healthyFor: 3s}, files: {f: {`+file+`}}, conf: {f: {`+conf+`}}`)
}

// startedPod waits for the only pod, and for its config to be ready.
func startedPod(s kube.Space) *corev1.Pod {
	t := s.T.(*testing.T)
	t.Helper()
	pod := &awaitPods(t, s.Name, "app=app", 1)[0]
	s.AwaitStatus("app", "Ready Applied 1/0/0")
	return pod
}

// wantUndisturbed checks that a pod is still there, and that none of its containers has restarted.
func wantUndisturbed(s kube.Space, pod *corev1.Pod) {
	s.T.Helper()
	var now corev1.Pod
	s.Must(s.Get(pod.Name, &now))
	var restarts int32
	for _, c := range append(now.Status.InitContainerStatuses, now.Status.ContainerStatuses...) {
		restarts += c.RestartCount
	}
	if restarts > 0 || now.UID != pod.UID || now.DeletionTimestamp != nil {
		s.T.Errorf("pod %s is being replaced, or has had %d restarts", pod.Name, restarts)
	}
}

// callPod makes a request on a new connection, and returns the body of a success.
func callPod(t *testing.T, method string, pod *corev1.Pod, portAndPath string) (string, error) {
	request, err := http.NewRequestWithContext(t.Context(), method, "http://"+pod.Status.PodIP+":"+portAndPath, nil)
	if err != nil {
		return "", err
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s", response.Status, body)
	}
	return string(body), err
}

// awaitText waits until read returns text that holds all the wanted parts.
func awaitText(t *testing.T, read func() (string, error), want ...string) {
	t.Helper()
	kube.Eventually(t, func() error {
		got, err := read()
		for _, part := range want {
			if !strings.Contains(got, part) {
				return fmt.Errorf("want %q in %q: %w", part, got, err)
			}
		}
		return nil
	})
}

// logOf returns a function that reads the log of a pod's container "main".
func logOf(s kube.Space, pod *corev1.Pod) func() (string, error) {
	return func() (string, error) {
		options := &corev1.PodLogOptions{Container: "main"}
		log, err := s.Clientset.CoreV1().Pods(s.Name).GetLogs(pod.Name, options).DoRaw(s.T.Context())
		return string(log), err
	}
}

// inlayDiff returns what `inlay diff` says of some manifests.
func inlayDiff(s kube.Space, manifests string) string {
	s.T.Helper()
	diff := exec.CommandContext(s.T.Context(), inCheckout("bin/linux/inlay"), "diff", "--namespace", s.Name, "-f", "-")
	diff.Stdin = strings.NewReader(manifests)
	out, err := programs.Output(diff)
	s.Must(err)
	return out
}
