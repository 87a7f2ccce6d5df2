package certs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr/testr"
	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/test/apiserver"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
)

type fixture struct{ *apiserver.Server }

// install applies the chart. Nothing runs its pods.
func (f fixture) install(t *testing.T, set ...string) {
	t.Helper()
	objects, err := f.Chart(t.Context(), set...)
	must.Do(t, err)
	for _, obj := range objects {
		must.Do(t, f.ApplyObject(t.Context(), obj))
	}
}

// start runs a reconciler with the chart's rights until the test ends.
func (f fixture) start(t *testing.T, args ...string) *reconciler {
	t.Helper()
	account, err := f.ServiceAccount()
	must.Do(t, err)
	r, err := newReconciler(account.Config, testr.New(t), parse(t, args...), kube.InlayNamespace)
	must.Do(t, err)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		if err := r.Start(t.Context()); err != nil && !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
	})
	return r
}

func (f fixture) webhooks(t *testing.T) *admissionv1.ValidatingWebhookConfiguration {
	t.Helper()
	var configuration admissionv1.ValidatingWebhookConfiguration
	must.Do(t, f.Client.Get(t.Context(), client.ObjectKey{Name: installName}, &configuration))
	return &configuration
}

// remove deletes a field from the first webhook's clientConfig.
func (f fixture) remove(t *testing.T, field string) {
	t.Helper()
	patch := `[{"op": "remove", "path": "/webhooks/0/clientConfig/` + field + `"}]`
	must.Do(t, f.Client.Patch(t.Context(), f.webhooks(t), client.RawPatch(types.JSONPatchType, []byte(patch))))
}

func (f fixture) awaitTrust(t *testing.T, r *reconciler) {
	t.Helper()
	kube.Eventually(t, func() error {
		if err := r.ready(nil); err != nil {
			return err
		}
		return r.serving.Load().verify(parseCABundle(&f.webhooks(t).Webhooks[0].ClientConfig), testName)
	})
}

// awaitSecretPath waits until the configs' webhook has a random path that every replica allows, and returns it.
func (f fixture) awaitSecretPath(t *testing.T, reconcilers []*reconciler) (path string) {
	t.Helper()
	kube.Eventually(t, func() error {
		path = ptr.Deref(f.webhooks(t).Webhooks[0].ClientConfig.Service.Path, "")
		if slices.ContainsFunc(reconcilers, func(r *reconciler) bool { return !r.AllowsPath(path) }) {
			return fmt.Errorf("a replica does not allow path %q", path)
		}
		return nil
	})
	if !regexp.MustCompile(`^/validate-configs/[a-z2-7]{26}$`).MatchString(path) {
		t.Errorf("the path is %q", path)
	}
	return path
}

func (f fixture) awaitProblem(t *testing.T, want string) {
	t.Helper()
	kube.Eventually(t, func() error {
		report, err := Inspect(t.Context(), f.Config)
		if !strings.Contains(strings.Join(report.Problems, "\n"), want) {
			return fmt.Errorf("got problems %q, want %q: %w", report.Problems, want, err)
		}
		return nil
	})
}

func TestReconciler(t *testing.T) {
	server, err := apiserver.Start(t.Context())
	must.Do(t, err)
	t.Cleanup(func() { must.Do(t, server.Stop()) })
	f := fixture{server}
	if _, err := Inspect(t.Context(), f.Config); !errors.Is(err, ErrNotInstalled) {
		t.Errorf("got %v before the install, want %v", err, ErrNotInstalled)
	}
	must.Do(t, f.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: kube.InlayNamespace}}))
	// With a list of namespaces, the reconciler has only the rights that are meant for it.
	f.install(t, "namespaces={default}")
	f.awaitProblem(t, "no replica has started yet")

	t.Run("replicas that start together share one certificate", f.testRace)
	t.Run("the user's Secret", f.testOwnSecret)
}

func (f fixture) testRace(t *testing.T) {
	reconcilers := []*reconciler{f.start(t), f.start(t), f.start(t)}
	for _, r := range reconcilers {
		f.awaitTrust(t, r)
	}
	leaf := reconcilers[0].serving.Load().chain[0]
	if slices.ContainsFunc(reconcilers, func(r *reconciler) bool { return !r.serving.Load().chain[0].Equal(leaf) }) {
		t.Error("the replicas serve different certificates")
	}
	report, err := Inspect(t.Context(), f.Config)
	must.Do(t, err)
	diff := cmp.Diff(
		Report{Namespace: kube.InlayNamespace, Mode: SelfManaged, Secret: selfManagedSecret, Expires: leaf.NotAfter},
		report)
	if diff != "" {
		t.Error(diff)
	}

	f.remove(t, "caBundle")
	f.awaitTrust(t, reconcilers[0])

	first := f.awaitSecretPath(t, reconcilers)
	f.remove(t, "service/path")
	f.awaitSecretPath(t, reconcilers)
	for _, path := range []string{first, "/validate-configs", "/validate-configs/", ""} {
		if reconcilers[0].AllowsPath(path) {
			t.Errorf("path %q is allowed", path)
		}
	}

	before := f.webhooks(t).ResourceVersion
	f.install(t, "namespaces={default}")
	if f.webhooks(t).ResourceVersion != before {
		t.Error("applying the chart again changed the webhooks")
	}
}

func (f fixture) testOwnSecret(t *testing.T) {
	f.install(t, "namespaces={default}", "certificates.mode=Secret", "certificates.secretName=mine")
	r := f.start(t, "--cert-mode=Secret", "--cert-secret=mine")
	f.awaitProblem(t, `secrets "mine" not found`)

	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: kube.InlayNamespace, Name: "mine"},
		Data:       issued(t, nil, "other.example.org", time.Now()),
	}
	must.Do(t, f.Client.Create(t.Context(), secret))
	f.awaitProblem(t, "valid for other.example.org, not "+testName)
	if r.ready(nil) == nil {
		t.Error("the replica is ready with a certificate for another name")
	}

	secret.Data = issued(t, nil, testName, time.Now())
	delete(secret.Data, caCertKey)
	must.Do(t, f.Client.Update(t.Context(), secret))
	f.awaitTrust(t, r)
	first := r.serving.Load()

	// A damaged Secret leaves the last good certificate in service, and trusted.
	secret.Data[corev1.TLSPrivateKeyKey] = []byte("damaged")
	must.Do(t, f.Client.Update(t.Context(), secret))
	f.awaitProblem(t, "needs a matching tls.crt and tls.key")
	f.remove(t, "caBundle")
	f.awaitTrust(t, r)

	// Under a new CA, whichever certificate is being served is trusted.
	secret.Data = issued(t, nil, testName, time.Now())
	must.Do(t, f.Client.Update(t.Context(), secret))
	kube.Eventually(t, func() error {
		pair := r.serving.Load()
		must.Do(t, pair.verify(parseCABundle(&f.webhooks(t).Webhooks[0].ClientConfig), testName))
		if pair.chain[0].Equal(first.chain[0]) {
			return errors.New("the old certificate is still served")
		}
		return nil
	})
	must.Do(t, first.verify(parseCABundle(&f.webhooks(t).Webhooks[0].ClientConfig), testName))

	must.Do(t, r.load(t.Context(), true))
	if got := f.webhooks(t).Webhooks[0].ClientConfig.CABundle; !bytes.Equal(got, secret.Data[caCertKey]) {
		t.Errorf("after pruning, caBundle is not just the new CA:\n%s", got)
	}
}
