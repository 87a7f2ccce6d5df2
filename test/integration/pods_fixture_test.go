package integration

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kube"
)

const (
	appConf = "/etc/app/app.conf"
	appBase = "[DEFAULT]\nhost = base\n"
	// appSpec selects appPod and names its file.
	appSpec = `selector: {matchLabels: {app: x}}, files: {app: {path: ` + appConf + `, format: oslo}}, `
	debugOn = appSpec + `conf: {app: {default: {debug: true}}}`
)

type podSpace struct{ kube.Space }

// newPodSpace returns a fresh namespace with the Secret that appPod mounts.
func newPodSpace(t *testing.T) podSpace {
	t.Helper()
	s := podSpaceAt(t, namespace(t))
	s.Put(kube.Secret("etc", "app.conf", appBase))
	return s
}

func podSpaceAt(t *testing.T, name string) podSpace {
	return podSpace{kube.Space{Cluster: cluster.Cluster, T: t, Name: name}}
}

// appPod returns a pod, with no name yet, that is labelled app=x unless more labels say otherwise.
func (s podSpace) appPod(more ...labels.Set) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Name, GenerateName: "app-", Labels: labels.Set{"app": "x"}},
	}
	for _, set := range more {
		pod.Labels = labels.Merge(pod.Labels, set)
	}
	pod.Spec.Containers = []corev1.Container{{
		Name: "main", Image: "localhost/app",
		VolumeMounts: []corev1.VolumeMount{{Name: "etc", MountPath: appConf, SubPath: "app.conf", ReadOnly: true}},
	}}
	pod.Spec.Volumes = []corev1.Volume{{
		Name:         "etc",
		VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "etc"}},
	}}
	return pod
}

func (s podSpace) try(pod *corev1.Pod, options ...client.CreateOption) error {
	pod.Namespace = s.Name
	return s.Client.Create(s.T.Context(), pod, options...)
}

func (s podSpace) run(more ...labels.Set) *corev1.Pod {
	s.T.Helper()
	pod := s.appPod(more...)
	s.Create(pod)
	return pod
}

func (s podSpace) refuses(manifests string, texts ...string) {
	s.T.Helper()
	_, err := s.Write(manifests)
	s.Refused(err, texts...)
}

// secretAt returns the Secret and key that a container mounts by subPath at path, or "".
func secretAt(pod *corev1.Pod, c *corev1.Container, path string) (name, key string) {
	for _, m := range c.VolumeMounts {
		v := pod.Spec.Volumes[slices.IndexFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == m.Name })]
		if m.MountPath == path && v.Secret != nil {
			return v.Secret.SecretName, m.SubPath
		}
	}
	return "", ""
}

func revisionOf(pod *corev1.Pod) string {
	name, _ := secretAt(pod, &pod.Spec.Containers[0], appConf)
	return name
}

func (s podSpace) fileIn(pod *corev1.Pod, c *corev1.Container, path string) string {
	s.T.Helper()
	name, key := secretAt(pod, c, path)
	if name == "" {
		return ""
	}
	var secret corev1.Secret
	s.Must(s.Get(name, &secret))
	return string(secret.Data[key])
}

// conf returns appConf as the pod's first container would see it.
func (s podSpace) conf(pod *corev1.Pod) string {
	s.T.Helper()
	return s.fileIn(pod, &pod.Spec.Containers[0], appConf)
}

func (s podSpace) revisions() []string {
	s.T.Helper()
	var secrets corev1.SecretList
	s.Must(s.Client.List(s.T.Context(), &secrets, client.InNamespace(s.Name), client.HasLabels{v1alpha1.RevisionLabel}))
	var names []string
	for _, secret := range secrets.Items {
		names = append(names, secret.Name)
	}
	return names
}
