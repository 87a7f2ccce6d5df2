package nova

import (
	"os"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
	"github.com/inlay-k8s/inlay/test/oslo"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

// Secrets returns the Secrets that hold nova's config files and its drop-ins.
func Secrets(t testing.TB, namespace string) []*corev1.Secret {
	t.Helper()
	secret := func(name, dir string) *corev1.Secret {
		return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Data: files(t, dir)}
	}
	return []*corev1.Secret{
		secret("nova-etc", "etc"),
		secret("nova-compute-default", "etc"),
		secret("nova-ks-etc", "etc/nova.conf.d"),
	}
}

// Templates returns the pod template of each workload, by the workload's name.
func Templates(t testing.TB) map[string]*corev1.PodTemplateSpec {
	t.Helper()
	templates := map[string]*corev1.PodTemplateSpec{}
	for _, manifest := range files(t, "workloads") {
		var workload struct {
			Metadata metav1.ObjectMeta
			Spec     struct{ Template corev1.PodTemplateSpec }
		}
		if err := yaml.Unmarshal(manifest, &workload); err != nil {
			t.Fatal(err)
		}
		templates[workload.Metadata.Name] = &workload.Spec.Template
	}
	return templates
}

func files(t testing.TB, dir string) map[string][]byte {
	t.Helper()
	dir = filepath.Join("openstack-helm", "nova", dir)
	entries, err := os.ReadDir(shareddata.Path(t, dir))
	if err != nil {
		t.Fatal(err)
	}
	data := map[string][]byte{}
	for _, entry := range entries {
		if !entry.IsDir() {
			data[entry.Name()] = shareddata.Read(t, filepath.Join(dir, entry.Name()))
		}
	}
	return data
}

// Schema returns nova's ConfigSchema under the given name.
func Schema(t testing.TB, name string) *v1alpha1.ConfigSchema {
	t.Helper()
	config, err := schema.Import(name, oslo.Generator(t, "nova"))
	if err != nil {
		t.Fatal(err)
	}
	return config
}
