//go:build e2e

package e2e

import (
	"context"
	"crypto/rsa"
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/certs"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
)

// release runs a helm command on Inlay's release.
func release(t *testing.T, command string, args ...string) string {
	t.Helper()
	return helm(t, append([]string{command, "inlay", "--namespace", kube.InlayNamespace}, args...)...)
}

// wantCertificate waits for a healthy certificate of that mode.
func wantCertificate(t *testing.T, mode certs.Mode) (report certs.Report) {
	t.Helper()
	kube.Eventually(t, func() (err error) {
		report, err = certs.Inspect(t.Context(), cluster.Config)
		if err == nil && len(report.Problems) > 0 {
			err = fmt.Errorf("the certificate has problems: %q", report.Problems)
		}
		return err
	})
	if report.Mode != mode {
		t.Fatalf("the certificate mode is %s, want %s", report.Mode, mode)
	}
	return report
}

func wantHelmTestToPass(t *testing.T) {
	t.Helper()
	out := release(t, "test", "--logs")
	if !strings.Contains(out, "A pod came back injected.\nA bad config was refused.") {
		t.Errorf("helm test printed:\n%s", out)
	}
}

// awaitService waits until the Service leads to a replica, which is a moment after the replica is ready.
func awaitService(t *testing.T, namespace string) {
	t.Helper()
	kube.Eventually(t, func() error {
		pod := idlePod(namespace)
		if err := cluster.Client.Create(t.Context(), pod, client.DryRunAll); err != nil || !hasGreeting(pod) {
			return fmt.Errorf("a pod is not injected: %w", err)
		}
		return nil
	})
}

// TestInstall goes from each way of installing straight to the next, because putting the usual release back
// in between would cost a rollout each time.
func TestInstall(t *testing.T) {
	restoreInlay(t)
	t.Run("with cert-manager", testInstallWithCertManager)
	t.Run("lifecycle", testInstallLifecycle)
	t.Run("with the user's issuer", testInstallWithOwnIssuer)
	t.Run("narrowed, on the host's network", testInstallNarrowedOnHostNetwork)
	t.Run("without Helm", testInstallWithoutHelm)
}

func testInstallWithCertManager(t *testing.T) {
	report := wantCertificate(t, certs.CertManager)
	replicas := awaitReplicas(t)
	if len(replicas) != 2 {
		t.Fatalf("got %d replicas, want 2", len(replicas))
	}
	for _, replica := range replicas {
		leaf := servedCertificate(t, &replica)
		if leaf.PublicKeyAlgorithm != x509.ECDSA || leaf.Issuer.CommonName != "inlay-ca" ||
			!leaf.NotAfter.Equal(report.Expires) {
			t.Errorf("%s serves a %s leaf of %s until %s", replica.Name, leaf.PublicKeyAlgorithm, leaf.Issuer, leaf.NotAfter)
		}
		expiry, err := kube.Metric(t.Context(), metricsURL(&replica), "inlay_certificate_expiry_timestamp_seconds")
		if err != nil || int64(expiry) != leaf.NotAfter.Unix() {
			t.Errorf("the expiry metric is %.0f (%v), want %d", expiry, err, leaf.NotAfter.Unix())
		}
	}
}

func testInstallWithOwnIssuer(t *testing.T) {
	must.Do(t, installInlay(t.Context(), "certificates.mode=CertManager",
		"certificates.issuer.name=corp", "certificates.issuer.kind=ClusterIssuer",
		"certificates.privateKey.algorithm=RSA", "certificates.privateKey.size=3072"))
	kube.Eventually(t, func() error {
		report, err := certs.Inspect(t.Context(), cluster.Config)
		problems := strings.Join(report.Problems, "\n")
		if !strings.Contains(problems, "Certificate inlay is not ready") || !strings.Contains(problems, `"corp" not found`) {
			return fmt.Errorf("the missing issuer is not named in %q: %w", problems, err)
		}
		return nil
	})

	t.Cleanup(func() {
		_, err := cluster.Kubectl(context.WithoutCancel(t.Context()), "delete", "clusterissuer", "corp")
		must.Do(t, err)
	})
	awaitNewCertificate(t, func() {
		apply(t, "", "apiVersion: cert-manager.io/v1\nkind: ClusterIssuer\nmetadata: {name: corp}\nspec: {selfSigned: {}}")
	})
	wantCertificate(t, certs.CertManager)
	leaf := servedCertificate(t, &awaitReplicas(t)[0])
	if key, ok := leaf.PublicKey.(*rsa.PublicKey); !ok || key.N.BitLen() != 3072 {
		t.Errorf("the certificate has a %s key, want RSA with 3072 bits", leaf.PublicKeyAlgorithm)
	}
}

func testInstallNarrowedOnHostNetwork(t *testing.T) {
	// The release has a Role there, so the namespace must outlast this test.
	const ns = "kube-public"
	must.Do(t, installInlay(t.Context(),
		"namespaces={"+ns+"}", "hostNetwork=true", "replicas=1", "webhook.port=10260", "networkPolicy.enabled=true"))
	if replica := awaitReplicas(t)[0]; replica.Status.PodIP != nodeIP {
		t.Errorf("the replica has address %s, want the node's", replica.Status.PodIP)
	}
	wantHelmTestToPass(t)
	for namespace, want := range map[string]string{ns: "yes\n", "default": "no\n"} {
		got, _ := cluster.Kubectl(t.Context(), "auth", "can-i", "get", "secrets", "--namespace", namespace,
			"--as", "system:serviceaccount:"+kube.InlayNamespace+":inlay")
		if got != want {
			t.Errorf("may Inlay read Secrets in %s? Got %q, want %q", namespace, got, want)
		}
	}
}

func testInstallLifecycle(t *testing.T) {
	t.Log(strings.TrimSpace(helm(t, "version", "--short")), strings.Fields(kubectl(t, "get", "nodes", "--no-headers"))[4])
	t.Cleanup(func() { must.Do(t, installCertManager(context.WithoutCancel(t.Context()))) })
	ns, doomed := greetedNamespace(t), greetedNamespace(t)
	applyGreeter(t, ns, 1, "true")
	running := awaitGreeters(t, ns, 1, "hello")[0]

	t.Log("An uninstall leaves nothing in the way.")
	pods, bystanders := startLoad(t, doomed), startLoad(t, namespace(t))
	uninstall(t)
	pods.await(t, 20)
	pods.stop()
	t.Logf("in a namespace that used Inlay: %s", pods)
	requiring := idlePod(doomed)
	requiring.Labels[v1alpha1.RequireLabel] = "greeting"
	must.Do(t, cluster.Client.Create(t.Context(), requiring))
	kubectl(t, "delete", "namespace", doomed, "--timeout", "2m")

	t.Log("With no cert-manager and no values, Inlay issues its own certificate.")
	must.Do(t, removeCertManager(t.Context()))
	release(t, "install", inCheckout("charts/inlay"), "--wait")
	wantCertificate(t, certs.SelfManaged)
	wantHelmTestToPass(t)
	bystanders.wantNoneFailed(t)
	t.Logf("in one that did not, until it was installed again: %s", bystanders)

	t.Log("An upgrade brings new CRDs, and keeps the mode although cert-manager has come.")
	must.Do(t, installCertManager(t.Context()))
	clientConfigs := []string{"get", "validatingwebhookconfiguration/inlay", "-o", "jsonpath={.webhooks[*].clientConfig}"}
	trusted := kubectl(t, clientConfigs...)
	release(t, "upgrade", chartWithShortName(t, "upgraded"), "--wait", "--set", "webhook.shutdownDelaySeconds=1")
	awaitReplicas(t)
	wantCertificate(t, certs.SelfManaged)
	if kubectl(t, clientConfigs...) != trusted {
		t.Error("the upgrade changed caBundle or a secret path")
	}
	got := kubectl(t, "get", "crd/podconfigs.inlay.dev", "--output", "jsonpath={.spec.names.shortNames[0]}")
	if got != "upgraded" {
		t.Errorf("the CRD's short name is %q after the upgrade", got)
	}

	t.Log("A reinstall chooses anew.")
	uninstall(t)
	must.Do(t, installInlay(t.Context()))
	wantCertificate(t, certs.CertManager)
	awaitService(t, ns)

	// The new leader has been through its namespaces once it has labelled a later one.
	greetedNamespace(t)
	awaitConfigCurrent(t, ns, 1)
	now := awaitGreeters(t, ns, 1, "hello")[0]
	if now.UID != running.UID ||
		now.Status.ContainerStatuses[0].RestartCount != 0 {
		t.Errorf("pod %s was replaced or restarted", running.Name)
	}
}

// uninstall checks that only the CRDs stay, and the Secrets that are cert-manager's.
func uninstall(t *testing.T) {
	t.Helper()
	release(t, "uninstall")
	// A replica still in its shutdown delay would hand its certificate mode on to the next install.
	kubectl(t, "delete", "pods", "--all", "--namespace", kube.InlayNamespace)
	awaitNothingLeft(t)
	kubectl(t, "get", "--filename", inCheckout("manifests/crds"))
}

func awaitNothingLeft(t *testing.T) {
	t.Helper()
	kube.Eventually(t, func() error {
		const kinds = "mutatingwebhookconfigurations,validatingwebhookconfigurations,clusterroles,clusterrolebindings," +
			"priorityclasses,flowschemas,prioritylevelconfigurations,roles,deployments,services,configmaps,secrets," +
			"certificates,issuers"
		out, err := cluster.Kubectl(context.WithoutCancel(t.Context()),
			"get", kinds, "--namespace", kube.InlayNamespace, "--output", "name")
		var left []string
		for name := range strings.FieldsSeq(out) {
			if strings.Contains(name, "/inlay") && name != "secret/inlay-ca" && name != "secret/inlay-tls" {
				left = append(left, name)
			}
		}
		if len(left) > 0 {
			return fmt.Errorf("left behind: %s", left)
		}
		return err
	})
}

// chartWithShortName returns a copy of the chart with a change in the PodConfig CRD.
func chartWithShortName(t *testing.T, name string) string {
	t.Helper()
	chart := t.TempDir()
	must.Do(t, os.CopyFS(chart, os.DirFS(inCheckout("charts/inlay"))))
	path := filepath.Join(chart, "files", "crds", "inlay.dev_podconfigs.yaml")
	crd, err := os.ReadFile(path)
	must.Do(t, err)
	edited := strings.Replace(string(crd), "    singular:", "    shortNames: ["+name+"]\n    singular:", 1)
	must.Do(t, os.WriteFile(path, []byte(edited), 0o600))
	return chart
}

func testInstallWithoutHelm(t *testing.T) {
	uninstall(t)

	manifests := inCheckout("manifests/install.yaml")
	t.Cleanup(func() {
		// The label leaves out the CRDs and the namespace.
		ctx := context.WithoutCancel(t.Context())
		_, err := cluster.Kubectl(ctx, "delete", "--filename", manifests, "--selector", "app.kubernetes.io/name=inlay")
		must.Do(t, err)
		_, err = cluster.Kubectl(ctx, "label", "namespace", kube.InlayNamespace, "pod-security.kubernetes.io/enforce-")
		must.Do(t, err)
		awaitNothingLeft(t)
	})
	kubectl(t, "apply", "--filename", manifests)
	awaitReplicas(t)
	wantCertificate(t, certs.CertManager)
	awaitService(t, greetedNamespace(t))
}
