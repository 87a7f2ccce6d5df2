//go:build e2e

package e2e

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inlay-k8s/inlay/certs"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
)

func greetedNamespace(t *testing.T) string {
	t.Helper()
	ns := namespace(t)
	applyGreeting(t, ns, "hello")
	return ns
}

func wantNoRequestLost(t *testing.T, fault func()) {
	t.Helper()
	pods := startLoad(t, greetedNamespace(t))
	pods.repeat(t, fault)
	pods.wantNoneFailed(t)
	pods.wantAllInjected(t)
}

func TestFaultRollingUpgrade(t *testing.T) {
	if !*soak {
		t.Skip("TestFaultCAReplaced makes two rolling upgrades under the same load")
	}
	wantNoRequestLost(t, func() { must.Do(t, installInlay(t.Context(), "podAnnotations.roll=r"+rand.Text())) })
}

func TestFaultReplicaDeleted(t *testing.T) {
	wantNoRequestLost(t, func() {
		// The older replica holds the API server's connections.
		oldest := slices.MinFunc(awaitReplicas(t),
			func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
		kubectl(t, "delete", "pod", oldest.Name, "--namespace", oldest.Namespace)
		awaitReplicas(t)
	})
}

func TestFaultLeafRenewed(t *testing.T) {
	wantNoRequestLost(t, func() {
		awaitNewCertificate(t, func() {
			// This is what cmctl renew does.
			kubectl(t, "patch", "certificate", "inlay", "--namespace", kube.InlayNamespace, "--subresource", "status",
				"--type", "json", "--patch", `[{"op": "add", "path": "/status/conditions/-",
				"value": {"type": "Issuing", "status": "True", "reason": "ManuallyTriggered"}}]`)
		})
	})
}

// A change of mode replaces the CA while replicas of both kinds serve. It ends in the mode that it began with.
func TestFaultCAReplaced(t *testing.T) {
	wantNoRequestLost(t, func() {
		must.Do(t, installInlay(t.Context(), "certificates.mode=SelfManaged"))
		wantCertificate(t, certs.SelfManaged)
		awaitNewCertificate(t,
			func() { kubectl(t, "delete", "secret", "inlay-self-managed-tls", "--namespace", kube.InlayNamespace) })
		must.Do(t, installInlay(t.Context(), "certificates.mode=CertManager"))
		wantCertificate(t, certs.CertManager)
	})
}

// awaitNewCertificate waits until each replica serves another certificate than before the change.
// All the while, a new connection must pass the check that the API server would make.
func awaitNewCertificate(t *testing.T, change func()) {
	t.Helper()
	replicas := awaitReplicas(t)
	before := servedCertificate(t, &replicas[0])
	change()
	kube.Eventually(t, func() (err error) {
		for _, replica := range replicas {
			if servedCertificate(t, &replica).Equal(before) {
				err = fmt.Errorf("%s serves the old certificate", replica.Name)
			}
		}
		return err
	})
}

func servedCertificate(t *testing.T, replica *corev1.Pod) *x509.Certificate {
	t.Helper()
	conn, err := tls.Dial("tcp", replica.Status.PodIP+":9443", apiServerTLS(t))
	must.Do(t, err)
	defer conn.Close()
	return conn.ConnectionState().PeerCertificates[0]
}

// apiServerTLS trusts what the API server trusts.
func apiServerTLS(t *testing.T) *tls.Config {
	t.Helper()
	configurations := cluster.Clientset.AdmissionregistrationV1().MutatingWebhookConfigurations()
	configuration, err := configurations.Get(t.Context(), "inlay", metav1.GetOptions{})
	must.Do(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(configuration.Webhooks[0].ClientConfig.CABundle)
	return &tls.Config{RootCAs: roots, ServerName: "inlay." + kube.InlayNamespace + ".svc"}
}

func metricsURL(replica *corev1.Pod) string {
	return "http://" + replica.Status.PodIP + ":8080/metrics"
}

// kill ends replicas as the kernel would for lack of memory, and waits until the kubelet has started them again.
func kill(t *testing.T, replicas []corev1.Pod, meanwhile func()) {
	t.Helper()
	for _, replica := range replicas {
		id := strings.TrimPrefix(replica.Status.ContainerStatuses[0].ContainerID, "containerd://")
		must.Do(t, nodeCluster(t.Context(), "kill", id))
	}
	meanwhile()
	for _, replica := range replicas {
		restarts := replica.Status.ContainerStatuses[0].RestartCount + 1
		kubectl(t, "wait", "pod/"+replica.Name, "--namespace", replica.Namespace, "--timeout", "6m",
			"--for", fmt.Sprintf("jsonpath={.status.containerStatuses[0].restartCount}=%d", restarts))
	}
	awaitReplicas(t)
}

// leader waits for a replica that holds the lease and has counted stale pods in the namespace.
func leader(t *testing.T, namespace string) (found corev1.Pod) {
	t.Helper()
	kube.Eventually(t, func() error {
		for _, found = range awaitReplicas(t) {
			stale, _ := kube.Metric(t.Context(), metricsURL(&found), "inlay_pods", `namespace="`+namespace+`"`,
				`state="stale"`)
			if stale > 0 {
				return nil
			}
		}
		return errors.New("no replica reports stale pods")
	})
	return found
}

func TestFaultLeaderKilled(t *testing.T) {
	// New pods do not become ready until told, so the leader dies in the middle of a rollout.
	ns := greetedNamespace(t)
	applyGreeter(t, ns, 1, "grep -q hello "+greetingPath+" || test -e /tmp/go")
	awaitGreeters(t, ns, 1, "hello")
	applyGreeting(t, ns, "goodbye")
	kubectl(t, "wait", "deployment/greeter", "--namespace", ns, "--timeout", "2m",
		"--for", "jsonpath={.status.replicas}=2")

	pods := startLoad(t, greetedNamespace(t))
	pods.repeat(t, func() {
		kill(t, []corev1.Pod{leader(t, ns)}, func() { pods.await(t, 20) })
		leader(t, ns)
	})
	pods.wantAllInjected(t)

	for pod := range strings.FieldsSeq(kubectl(t, "get", "pods", "--namespace", ns, "--output", "name")) {
		// The old pod may be gone by its turn.
		_, _ = cluster.Kubectl(t.Context(), "exec", pod, "--namespace", ns, "--", "touch", "/tmp/go")
	}
	awaitGreeters(t, ns, 1, "goodbye")
	awaitConfigCurrent(t, ns, 1)
	got := kubectl(t, "get", "deployment/greeter", "--namespace", ns, "--output", "jsonpath={.metadata.generation}")
	if got != "2" {
		t.Errorf("the Deployment is at generation %s, want 2: created, and restarted once", got)
	}
}

func awaitConfigCurrent(t *testing.T, namespace string, pods int) {
	t.Helper()
	for _, state := range []string{fmt.Sprintf("jsonpath={.status.pods.current}=%d", pods), "condition=Ready"} {
		kubectl(t, "wait", "podconfig/greeting", "--namespace", namespace, "--timeout", "2m", "--for", state)
	}
}

func TestFaultAllReplicasKilled(t *testing.T) {
	ns := greetedNamespace(t)
	pods, bystanders := startLoad(t, ns), startLoad(t, namespace(t))
	var greeters int
	pods.repeat(t, func() {
		greeters++
		kill(t, awaitReplicas(t), func() { applyGreeter(t, ns, greeters, "true") })
		awaitGreeters(t, ns, greeters, "hello")
	})
	pods.wantAllInjected(t)
	bystanders.wantNoneFailed(t)
	t.Logf("in a namespace that does not use Inlay: %s", bystanders)
}

func TestFaultAPIServerRestarted(t *testing.T) {
	ns := greetedNamespace(t)
	pods := startLoad(t, ns)
	pods.repeat(t, func() {
		must.Do(t, nodeCluster(t.Context(), "restart", "kube-apiserver"))
		pods.await(t, 200)
	})
	pods.wantAllInjected(t)

	// The controller is back too, if a new namespace comes to fail closed.
	ns = greetedNamespace(t)
	applyGreeter(t, ns, 1, "true")
	awaitGreeters(t, ns, 1, "hello")
	awaitConfigCurrent(t, ns, 1)
}
