package integration

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/apiserver"
	"github.com/inlay-k8s/inlay/test/kube"
)

func TestChartPodsAreRestricted(t *testing.T) {
	t.Parallel()
	ns := namespace(t)
	_, err := cluster.Kubectl(t.Context(), "label", "namespace", ns, "pod-security.kubernetes.io/enforce=restricted")
	if err != nil {
		t.Fatal(err)
	}
	objects, err := cluster.Chart(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var pod corev1.Pod
	for _, obj := range objects {
		if obj.GetKind() == "Deployment" {
			err = runtime.DefaultUnstructuredConverter.FromUnstructured(
				obj.Object["spec"].(map[string]any)["template"].(map[string]any), &pod)
		}
	}
	pod.Namespace, pod.Name = ns, "inlay"
	if err == nil {
		err = cluster.Client.Create(t.Context(), &pod, client.DryRunAll)
	}
	if err != nil {
		t.Error(err)
	}
}

// Each job must work alone under the rights that the chart then gives.
func TestChartJobsSwitchOff(t *testing.T) {
	for job, want := range map[string]string{
		"podConfigs": "required.pods enforced.pods critical.pods other.pods configs",
		"zuul":       "required.pods enforced.pods critical.pods other.pods configs",
		"promises":   "promises",
	} {
		t.Run(job, func(t *testing.T) {
			reinstall(t, apiserver.Options{
				Set: []string{"podConfigs.enabled=false,zuul.enabled=false,promises.enabled=false", job + ".enabled=true"},
			})
			names, err := cluster.Kubectl(t.Context(), "get", "mutatingwebhookconfigurations,validatingwebhookconfigurations",
				"--selector", "app.kubernetes.io/name=inlay", "--output", "jsonpath={.items[*].webhooks[*].name}")
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, strings.ReplaceAll(names, ".inlay.dev", "")); diff != "" {
				t.Error(diff)
			}
			_, err = selfTest(t, namespace(t))
			if (err == nil) != (job == "podConfigs") {
				t.Errorf("inlay self-test: %v", err)
			}
			if logs := inlay.Logs(); strings.Contains(logs, "forbidden") {
				t.Errorf("a right is missing:\n%s", logs)
			}
		})
	}
}

func selfTest(t *testing.T, namespace string) ([]byte, error) {
	t.Helper()
	binary, err := cluster.Binary()
	if err != nil {
		t.Fatal(err)
	}
	return cluster.Command(t.Context(), binary, "self-test", "--namespace", namespace).CombinedOutput()
}

func TestChartConfigsCanGoWhileInlayIsDown(t *testing.T) {
	reinstall(t, apiserver.Options{})
	config := &v1alpha1.PodConfig{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace(t), Name: "held", Finalizers: []string{"example.org/hold"}},
	}
	config.Spec.Env = []v1alpha1.EnvVar{{EnvVar: corev1.EnvVar{Name: "A", Value: "1"}}}
	if err := cluster.Client.Create(t.Context(), config); err != nil {
		t.Fatal(err)
	}
	inlay.Replicas[0].Kill()

	patch := func(body string) error {
		return cluster.Client.Patch(t.Context(), config, client.RawPatch(types.MergePatchType, []byte(body)))
	}
	if err := patch(`{"spec": {"priority": 1}}`); err == nil || !strings.Contains(err.Error(), "failed calling webhook") {
		t.Errorf("a change of the spec got %v, want it to fail closed", err)
	}
	if err := cluster.Client.Delete(t.Context(), config); err != nil {
		t.Error(err)
	}
	if err := patch(`{"metadata": {"finalizers": null}}`); err != nil {
		t.Error(err)
	}
	kube.Eventually(t, func() error {
		err := cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(config), config)
		if err == nil || client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("the config is not gone: %w", err)
		}
		return nil
	})
}
