//go:build e2e

package e2e

import (
	"context"
	"encoding/pem"
	"os"
	"testing"

	corev1 "k8s.io/api/core/v1"
	certutil "k8s.io/client-go/util/cert"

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
