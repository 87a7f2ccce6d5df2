package integration

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

// deployment creates a Deployment, and the ReplicaSet and pod that Kubernetes' controllers would.
func (s podSpace) deployment(name string) {
	s.T.Helper()
	pod := s.appPod(map[string]string{"workload": name})
	selector := &metav1.LabelSelector{MatchLabels: pod.Labels}
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: appsv1.DeploymentSpec{
		Selector: selector,
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels}, Spec: pod.Spec},
	}}
	s.Create(deployment)
	_, err := cluster.StartPod(s.T.Context(), s.Name, name)
	s.Must(err)
}

func (s podSpace) restarted(name string) bool {
	s.T.Helper()
	var deployment appsv1.Deployment
	s.Must(s.Get(name, &deployment))
	return deployment.Spec.Template.Annotations[v1alpha1.RestartAnnotation] != ""
}

// Deleting the CRDs deletes every PodConfig, as `kubectl delete -f install.yaml` does while Inlay still runs.
func TestDeletingTheCRDsRestartsNothing(t *testing.T) {
	s := newPodSpace(t)
	s.Put(kube.PodConfig("app", debugOn))
	s.deployment("before")
	s.AwaitStatus("app", "Ready Applied 1/0/0")
	time.Sleep(time.Second) // Creation times are in whole seconds.

	_, err := s.Kubectl(t.Context(), "delete", "crd", "podconfigs.inlay.dev")
	s.Must(err)
	s.run(map[string]string{"app": "other"})
	s.Must(cluster.InstallCRDs(filepath.Join(shareddata.Root(), "manifests", "crds")))
	kube.Eventually(t, func() error {
		_, err := s.Write(kube.PodConfig("later", `selector: {matchLabels: {workload: after}}, env: [{name: A, value: b}]`))
		return err
	})
	s.deployment("after")
	s.AwaitStatus("later", "Ready Applied 1/0/0")

	s.Delete("later", &v1alpha1.PodConfig{})
	kube.Eventually(t, func() error {
		if !s.restarted("after") {
			return errors.New("a real deletion has not been rolled back")
		}
		return nil
	})
	if s.restarted("before") {
		t.Error("the uninstall was taken for a deletion")
	}
}
