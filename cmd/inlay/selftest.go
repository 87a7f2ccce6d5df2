package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/kubeconfig"
)

func newSelfTestCommand() *cobra.Command {
	var cluster kubeconfig.Flags
	cmd := &cobra.Command{
		Use:   "self-test",
		Short: "Check that a pod is injected and a bad config is refused",
		Long: `Self-test is what helm test runs. It creates a PodConfig that selects no pod, checks that the dry run
of a pod which requires it comes back injected and that a bad config is refused, and deletes the PodConfig.`,
		Example: `  inlay self-test -n openstack`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			live, err := connectToInlay(cmd.Context(), &cluster)
			if err != nil {
				return err
			}
			return selfTest(cmd.Context(), live, live.namespace, cli.Stdout(cmd))
		},
	}
	cluster.AddFlags(cmd)
	return cmd
}

func selfTest(ctx context.Context, live client.Writer, namespace string, out *cli.Printer) (err error) {
	const path = "/etc/self-test.conf"
	config := func(conf string) *v1alpha1.PodConfig {
		return &v1alpha1.PodConfig{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "self-test-"},
			Spec: v1alpha1.PodConfigSpec{
				Files: map[string]v1alpha1.File{"test": {Path: path, Format: v1alpha1.FormatOslo}},
				Conf:  map[string]runtime.RawExtension{conf: {Raw: []byte(`{"default": {"debug": true}}`)}},
			},
		}
	}

	good := config("test")
	if err := live.Create(ctx, good); err != nil {
		return fmt.Errorf("creating a PodConfig: %w", err)
	}
	defer func() { err = errors.Join(err, live.Delete(context.WithoutCancel(ctx), good)) }()

	pod := restrictedPod(namespace, good.Name)
	if err := live.Create(ctx, pod, client.DryRunAll); err != nil {
		return fmt.Errorf("the dry run of a pod: %w", err)
	}
	if !slices.ContainsFunc(pod.Spec.Containers[0].VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == path }) {
		return errors.New("a pod came back without its file; see kubectl get mutatingwebhookconfiguration inlay")
	}
	out.Printf("A pod came back injected.\n")

	switch err := live.Create(ctx, config("no_such_file"), client.DryRunAll); {
	case err == nil:
		return errors.New("a bad config was accepted; see kubectl get validatingwebhookconfiguration inlay")
	case !strings.Contains(err.Error(), "no_such_file"):
		return fmt.Errorf("the dry run of a bad config: %w", err)
	}
	out.Printf("A bad config was refused.\n")
	return nil
}

// restrictedPod returns a pod that requires a config and passes every Pod Security level.
func restrictedPod(namespace, config string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "self-test-", Labels: map[string]string{v1alpha1.RequireLabel: config}},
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
