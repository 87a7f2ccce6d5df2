package selftest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

const (
	fileName = "test"
	filePath = "/etc/self-test.conf"
	// undeclaredFile makes a config invalid, and must be named in its refusal.
	undeclaredFile = "no_such_file"
)

// Run tests the install from a namespace, and prints each check that passes. It leaves nothing behind.
func Run(ctx context.Context, cluster client.Writer, namespace string, out io.Writer) error {
	if err := checkInjection(ctx, cluster, namespace); err != nil {
		return err
	}
	fmt.Fprintln(out, "A pod came back injected.")
	if err := checkValidation(ctx, cluster, namespace); err != nil {
		return err
	}
	fmt.Fprintln(out, "A bad config was refused.")
	return nil
}

func checkInjection(ctx context.Context, cluster client.Writer, namespace string) (err error) {
	config := newConfig(namespace, fileName)
	if err := cluster.Create(ctx, config); err != nil {
		return fmt.Errorf("creating a PodConfig: %w", err)
	}
	defer func() { err = errors.Join(err, cluster.Delete(context.WithoutCancel(ctx), config)) }()

	pod := newPod(namespace, config.Name)
	if err := cluster.Create(ctx, pod, client.DryRunAll); err != nil {
		return fmt.Errorf("the dry run of a pod: %w", err)
	}
	isInjected := func(mount corev1.VolumeMount) bool { return mount.MountPath == filePath }
	if !slices.ContainsFunc(pod.Spec.Containers[0].VolumeMounts, isInjected) {
		return errors.New("a pod came back without its file; see kubectl get mutatingwebhookconfiguration inlay")
	}
	return nil
}

func checkValidation(ctx context.Context, cluster client.Writer, namespace string) error {
	err := cluster.Create(ctx, newConfig(namespace, undeclaredFile), client.DryRunAll)
	if err == nil {
		return errors.New("a bad config was accepted; see kubectl get validatingwebhookconfiguration inlay")
	}
	if !strings.Contains(err.Error(), undeclaredFile) {
		return fmt.Errorf("the dry run of a bad config: %w", err)
	}
	return nil
}

// newConfig returns a PodConfig that selects no pod, and sets an option in the named file.
func newConfig(namespace, file string) *v1alpha1.PodConfig {
	return &v1alpha1.PodConfig{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "self-test-"},
		Spec: v1alpha1.PodConfigSpec{
			Files: map[string]v1alpha1.File{fileName: {Path: filePath, Format: v1alpha1.FormatOslo}},
			Conf:  map[string]runtime.RawExtension{file: {Raw: []byte(`{"default": {"debug": true}}`)}},
		},
	}
}

// newPod returns a pod that requires a config and passes every Pod Security level.
func newPod(namespace, config string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, GenerateName: "self-test-", Labels: map[string]string{v1alpha1.RequireLabel: config},
		},
		Spec: corev1.PodSpec{Containers: []corev1.Container{{
			Name: "test", Image: "none",
			SecurityContext: &corev1.SecurityContext{
				RunAsNonRoot:             new(true),
				AllowPrivilegeEscalation: new(false),
				Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
				SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			},
		}}},
	}
}
