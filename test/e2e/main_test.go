//go:build e2e

package e2e

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/programs"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

const (
	// nodeIP is the address at which pods reach a server that a test starts.
	nodeIP = "10.244.0.1"
	// busyboxImage is on the node already. It sleeps unless given a command.
	busyboxImage = "localhost/busybox:local"
)

var cluster *kube.Cluster

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		log.Fatal(err)
	}
}

func run(m *testing.M) (err error) {
	ctx := context.Background()
	if os.Getenv("NODE_CLUSTER") == "" {
		return errors.New("these tests run only inside the node cluster: use make e2e or make e2e-dev")
	}
	cluster, err = kube.Connect(os.Getenv("KUBECONFIG"))
	if err != nil {
		return err
	}
	defer stopCertManager()
	if err := errors.Join(installCertManager(ctx), loadInlayImage(ctx)); err != nil {
		return err
	}
	if err := installInlay(ctx); err != nil {
		return fmt.Errorf("%w\n%s", err, describe(ctx, kube.InlayNamespace))
	}
	m.Run()
	return nil
}

// inCheckout returns the absolute form of a path from the top of the checkout.
func inCheckout(path string) string {
	return filepath.Join(shareddata.Root(), path)
}

func nodeCluster(ctx context.Context, args ...string) error {
	_, err := programs.Output(exec.CommandContext(ctx, inCheckout("test/node-cluster"), args...))
	return err
}

// imageStamp tells one build of the image from another, so that a reused cluster rolls only for a new one.
var imageStamp string

func loadInlayImage(ctx context.Context) error {
	inputs, err := os.ReadFile(inCheckout("bin/inlay-image.tar.inputs"))
	if err != nil {
		return err
	}
	imageStamp = fmt.Sprintf("sha256-%x", sha256.Sum256(inputs))
	loaded := filepath.Join(os.Getenv("NODE_CLUSTER"), "inlay-image")
	if stamp, _ := os.ReadFile(loaded); string(stamp) == imageStamp {
		return nil
	}
	if err := nodeCluster(ctx, "load", inCheckout("bin/inlay-image.tar")); err != nil {
		return err
	}
	return os.WriteFile(loaded, []byte(imageStamp), 0o600)
}

// installInlay installs or upgrades the release with the default values and those in set.
// Only a soak has the full shutdown delay.
// The Promise guard may read only a registry that a test starts on the node's address.
func installInlay(ctx context.Context, set ...string) error {
	args := []string{
		"upgrade", "--install", "inlay", inCheckout("charts/inlay"), "--namespace", kube.InlayNamespace,
		"--create-namespace", "--reset-values", "--wait", "--timeout", "3m",
		"--set", "promises.registries={" + nodeIP + "},podAnnotations.image=" + imageStamp,
	}
	if !*soak {
		args = append(args, "--set", "webhook.shutdownDelaySeconds=4")
	}
	for _, value := range set {
		args = append(args, "--set", value)
	}
	if _, err := cluster.Helm(ctx, args...); err != nil {
		return err
	}
	return awaitRollout(ctx)
}

// awaitRollout also waits out the old replicas' shutdown delay, in which the API server may still reach them,
// and waits for the Service to lead to a new one.
func awaitRollout(ctx context.Context) error {
	_, err := cluster.Kubectl(ctx, "rollout", "status", "deployment/inlay", "--namespace", kube.InlayNamespace,
		"--timeout", "2m")
	if err != nil {
		return err
	}
	return kube.Poll(ctx, func() error {
		pods, err := cluster.Clientset.CoreV1().Pods(kube.InlayNamespace).List(ctx, metav1.ListOptions{})
		if err == nil && slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool {
			return pod.DeletionTimestamp != nil && pod.Status.Phase == corev1.PodRunning
		}) {
			return errors.New("an old replica is still running")
		}
		if err != nil {
			return err
		}
		const bad = "apiVersion: inlay.dev/v1alpha1\nkind: ConfigSchema\nmetadata: {name: probe}\nspec: {data: AA==}"
		err = cluster.Apply(ctx, "", bad, client.DryRunAll)
		if err == nil || !strings.Contains(err.Error(), "denied the request") {
			return fmt.Errorf("no replica refused a bad schema: %w", err)
		}
		return nil
	})
}

// restoreInlay puts the usual release back when the test ends.
func restoreInlay(t *testing.T) {
	t.Cleanup(func() {
		ctx := context.WithoutCancel(t.Context())
		if t.Failed() {
			t.Log(describe(ctx, kube.InlayNamespace))
		}
		must.Do(t, installInlay(ctx))
	})
}

// namespace returns a fresh namespace. If the test fails, it shows the state of that and of Inlay.
func namespace(t *testing.T) string {
	t.Helper()
	name := cluster.Namespace(t)
	t.Cleanup(func() {
		if t.Failed() {
			ctx := context.WithoutCancel(t.Context())
			t.Log(describe(ctx, name), describe(ctx, kube.InlayNamespace))
		}
	})
	awaitDefaultAccount(t, name)
	return name
}

// awaitDefaultAccount waits until pods can be created in a new namespace.
func awaitDefaultAccount(t *testing.T, namespace string) {
	t.Helper()
	kube.Eventually(t, func() error {
		_, err := cluster.Clientset.CoreV1().ServiceAccounts(namespace).Get(t.Context(), "default", metav1.GetOptions{})
		return err
	})
}

// describe gathers what explains a failure: objects, warnings and the end of each log.
func describe(ctx context.Context, namespace string) string {
	var report strings.Builder
	show := func(args ...string) {
		out, err := cluster.Kubectl(ctx, append(args, "--namespace", namespace)...)
		if err != nil {
			out += err.Error()
		}
		lines := strings.Split(out, "\n")
		fmt.Fprintf(&report, "\n$ kubectl -n %s %s\n%s", namespace, strings.Join(args, " "),
			strings.Join(lines[max(0, len(lines)-40):], "\n"))
	}
	show("get", "pods,deployments,statefulsets,daemonsets,jobs,podconfigs,zuultenantconfigs")
	show("get", "events", "--field-selector", "type=Warning,reason!=MissingClusterDNS",
		"--sort-by", ".metadata.creationTimestamp")
	pods, _ := cluster.Kubectl(ctx, "get", "pods", "--namespace", namespace, "--field-selector", "spec.nodeName=node",
		"--output", "name")
	for pod := range strings.FieldsSeq(pods) {
		show("logs", pod, "--all-containers", "--prefix", "--ignore-errors", "--tail", "12")
	}
	return report.String()
}
