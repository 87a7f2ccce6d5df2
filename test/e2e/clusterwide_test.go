//go:build e2e

package e2e

import (
	"context"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
)

func TestExampleCABundleIsTrustedByATLSClient(t *testing.T) {
	t.Parallel()
	image := loadImage(t, "./test/e2e/testdata/tlsclient", "tlsclient")
	chain, key, err := certutil.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	must.Do(t, err)
	_, ca := pem.Decode(chain)
	example, err := os.ReadFile(inCheckout("manifests/examples/ca-bundle/clusterpodconfig.yaml"))
	must.Do(t, err)

	s := space(t)
	bundle := &corev1.ConfigMap{Data: map[string]string{"ca-bundle.pem": string(ca)}}
	bundle.Namespace, bundle.Name = kube.InlayNamespace, "ca-bundle"
	s.Must(s.Client.Create(t.Context(), bundle))
	t.Cleanup(func() {
		config := new(v1alpha1.ClusterPodConfig)
		config.Name = "ca-bundle"
		s.Must(s.Client.Delete(context.WithoutCancel(t.Context()), config))
		s.Must(s.Client.Delete(context.WithoutCancel(t.Context()), bundle))
	})
	s.Must(s.Apply(t.Context(), "", string(example)))

	connect := func(name string) string {
		pod := &corev1.Pod{Spec: corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{
			Name: "client", Image: image,
			Env: []corev1.EnvVar{{Name: "CERT", Value: string(chain)}, {Name: "KEY", Value: string(key)}},
		}}}}
		pod.Name = name
		s.Create(pod)
		kubectl(t, "wait", "--namespace", s.Name, "--for=jsonpath={.status.phase}=Succeeded", "pod/"+name, "--timeout=2m")
		return kubectl(t, "logs", "--namespace", s.Name, name)
	}
	s.Holds(connect("before"), "certificate signed by unknown authority")
	s.Label("example.org/ca-bundle", "true")
	s.Holds(connect("after"), "the server is trusted")
}

func TestClusterWideFileIsCheckedAndThenReloaded(t *testing.T) {
	t.Parallel()
	spaces := []kube.Space{space(t), space(t)}
	name := spaces[0].Name
	write := func(directive string) {
		must.Do(t, spaces[0].Apply(t.Context(), "", fmt.Sprintf(`
apiVersion: inlay.dev/v1alpha1
kind: ClusterPodConfig
metadata: {name: %[1]s}
spec:
  namespaceSelector: {matchLabels: {example.org/nginx: %[1]s}}
  selector: {}
  rollout: {healthyFor: 1s}
  files:
    f: {path: /etc/app.conf, format: raw, check: [nginx, -e, stderr, -t, -c, /etc/app.conf], reload: {signal: HUP}}
  conf:
    f: {edits: [{replace: "return 404", with: %[2]q}]}
`, name, directive)))
	}
	config := new(v1alpha1.ClusterPodConfig)
	config.Name = name
	awaitReason := func(reason string) {
		awaitText(t, func() (string, error) {
			err := spaces[0].Client.Get(t.Context(), client.ObjectKeyFromObject(config), config)
			return fmt.Sprint(config.Status.Conditions), err
		}, reason)
	}
	write("return 200 old")
	t.Cleanup(func() { must.Do(t, spaces[0].Client.Delete(context.WithoutCancel(t.Context()), config)) })

	const base = `daemon off; pid /nginx.pid; events {} http { access_log off; server { listen 80; return 404; } }`
	deployment := strings.NewReplacer(
		busyboxImage, imageOf(t, "nginx"),
		`command: [sleep, "86400"]`, `command: [nginx, -e, stderr, -c, /etc/app.conf]`,
	).Replace(workload("Deployment", "app", ""))
	var pods []*corev1.Pod
	for _, s := range spaces {
		s.Label("example.org/nginx", name)
		s.Put(kube.Secret("etc", "app.conf", base) + deployment)
		pods = append(pods, &awaitPods(t, s.Name, "app=app", 1)[0])
	}
	awaitAnswer := func(want string) {
		for i, pod := range pods {
			awaitText(t, func() (string, error) { return callPod(t, http.MethodGet, pod, "80/") }, want)
			wantUndisturbed(spaces[i], pod)
		}
	}

	write("retrun 200 typo")
	awaitReason(v1alpha1.ReasonCheckFailed)
	awaitAnswer("old")
	write("return 200 new")
	awaitReason(v1alpha1.ReasonApplied)
	awaitAnswer("new")
}
