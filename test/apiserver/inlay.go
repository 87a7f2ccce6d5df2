package apiserver

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/programs"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

// Options change an install.
type Options struct {
	// Replicas is 1 unless set. More than one sit behind a balancer.
	Replicas int

	// Set holds chart values, each as for helm --set. Unless they say otherwise there is no
	// shutdown delay, and the Promise guard reads only registries on loopback.
	Set []string

	// Flags go to inlay serve after the chart's.
	Flags []string
}

// Inlay is a running install. A server can have one at a time.
type Inlay struct {
	Replicas []*Replica

	// URL is where the API server sends reviews, and CA is the PEM that it trusts there.
	URL string
	CA  []byte

	// CertDir holds the replicas' tls.crt and tls.key.
	CertDir string

	server   *Server
	options  Options
	objects  []*unstructured.Unstructured
	balancer *balancer
}

// Chart returns what helm template makes of charts/inlay.
func (s *Server) Chart(ctx context.Context, set ...string) ([]*unstructured.Unstructured, error) {
	args := []string{
		"template", "inlay", filepath.Join(shareddata.Root(), "charts", "inlay"),
		"--namespace", kube.InlayNamespace, "--no-hooks",
		"--set", "crds.enabled=false,promises.registries={127.0.0.1,localhost}",
		"--set", "webhook.shutdownDelaySeconds=0,webhook.failOpenTimeoutSeconds=10",
	}
	for _, value := range set {
		args = append(args, "--set", value)
	}
	manifests, err := s.Helm(ctx, args...)
	if err != nil {
		return nil, err
	}
	return kube.Decode(manifests)
}

// ServiceAccount returns clients with the rights that the chart gives Inlay.
func (s *Server) ServiceAccount() (*kube.Cluster, error) {
	return s.User("system:serviceaccount:"+kube.InlayNamespace+":inlay", "system:serviceaccounts")
}

// Install starts Inlay, and returns once the API server sends it reviews.
func (s *Server) Install(ctx context.Context, options Options) (*Inlay, error) {
	in := &Inlay{server: s}
	if err := in.install(ctx, options); err != nil {
		return nil, errors.Join(err, in.Uninstall(context.WithoutCancel(ctx)))
	}
	return in, nil
}

// Reinstall stops Inlay and starts it with other options, and returns those that it had.
func (in *Inlay) Reinstall(ctx context.Context, options Options) (Options, error) {
	previous := in.options
	if err := in.Uninstall(ctx); err != nil {
		return previous, err
	}
	return previous, in.install(ctx, options)
}

func (in *Inlay) install(ctx context.Context, options Options) error {
	in.options = options
	objects, err := in.server.Chart(ctx, options.Set...)
	if err != nil {
		return err
	}
	err = in.server.Apply(ctx, "", "apiVersion: v1\nkind: Namespace\nmetadata: {name: "+kube.InlayNamespace+"}")
	if err != nil {
		return err
	}
	var deployment appsv1.Deployment
	var webhooks []*unstructured.Unstructured
	for _, obj := range objects {
		switch {
		case obj.GetKind() == "Deployment":
			err = runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &deployment)
		case strings.HasSuffix(obj.GetKind(), "WebhookConfiguration"):
			webhooks = append(webhooks, obj)
		default:
			err = in.apply(ctx, obj)
		}
		if err != nil {
			return err
		}
	}
	if err := in.startReplicas(ctx, deployment.Spec.Template.Spec.Containers[0]); err != nil {
		return err
	}
	for _, configuration := range webhooks {
		for _, webhook := range configuration.Object["webhooks"].([]any) {
			webhook := webhook.(map[string]any)
			path, found, _ := unstructured.NestedString(webhook, "clientConfig", "service", "path")
			if !found {
				// With --cert-dir the replicas fill in no path, and ask for no secret in it.
				subject, _, _ := strings.Cut(webhook["name"].(string), ".")
				path = "/validate-" + subject
			}
			webhook["clientConfig"] = map[string]any{
				"url":      in.URL + path,
				"caBundle": base64.StdEncoding.EncodeToString(in.CA),
			}
		}
		if err := in.apply(ctx, configuration); err != nil {
			return err
		}
	}
	return in.server.awaitWebhooks(ctx)
}

func (in *Inlay) apply(ctx context.Context, obj *unstructured.Unstructured) error {
	in.objects = append(in.objects, obj)
	return in.server.ApplyObject(ctx, obj)
}

func (in *Inlay) startReplicas(ctx context.Context, container corev1.Container) error {
	dir, err := os.MkdirTemp(in.server.Dir, "inlay-")
	if err != nil {
		return err
	}
	binary, err := in.server.Binary()
	if err != nil {
		return err
	}
	binary, err = programs.KillWithParent(binary, dir)
	if err != nil {
		return err
	}
	account, err := in.server.ServiceAccount()
	if err != nil {
		return err
	}
	in.CA, err = writeCertificate(dir)
	if err != nil {
		return err
	}
	in.CertDir = dir
	args := slices.Concat(container.Args, []string{"--kubeconfig", account.Kubeconfig, "--cert-dir", dir},
		in.options.Flags)
	env := os.Environ()
	for _, variable := range container.Env {
		env = append(env, variable.Name+"="+variable.Value)
	}
	for i := range max(in.options.Replicas, 1) {
		replica, err := newReplica(binary, args, env, filepath.Join(dir, fmt.Sprintf("replica-%d.log", i)))
		if err != nil {
			return err
		}
		in.Replicas = append(in.Replicas, replica)
		if err := replica.Start(ctx); err != nil {
			return err
		}
	}
	in.URL = in.Replicas[0].URL
	if len(in.Replicas) > 1 {
		in.balancer, err = newBalancer(in.Replicas)
		if err != nil {
			return err
		}
		in.URL = "https://" + in.balancer.Addr().String()
	}
	return nil
}

// writeCertificate returns a PEM that holds the CA.
func writeCertificate(dir string) ([]byte, error) {
	chain, key, err := certutil.GenerateSelfSignedCertKey("127.0.0.1", nil, []string{"localhost"})
	if err != nil {
		return nil, err
	}
	return chain, errors.Join(os.WriteFile(filepath.Join(dir, "tls.crt"), chain, 0o600),
		os.WriteFile(filepath.Join(dir, "tls.key"), key, 0o600))
}

// awaitWebhooks returns once the API server acts on the webhook configurations written so far.
// It learns of them by watch, in order, so it has them all when a later one is seen to work.
func (s *Server) awaitWebhooks(ctx context.Context) error {
	for _, marker := range []client.Object{
		&admissionv1.MutatingWebhookConfiguration{},
		&admissionv1.ValidatingWebhookConfiguration{},
	} {
		gvk, err := s.Client.GroupVersionKindFor(marker)
		if err != nil {
			return err
		}
		name := "marker-" + strings.ToLower(rand.Text())
		err = s.Apply(ctx, "", fmt.Sprintf(markerWebhook, gvk.Kind, name, strings.TrimSuffix(s.Config.Host, "/")))
		if err != nil {
			return err
		}
		probe := &corev1.PodTemplate{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name, Labels: map[string]string{"marker": name}},
		}
		probe.Template.Spec.Containers = []corev1.Container{{Name: "none", Image: "localhost/none"}}
		err = kube.Poll(ctx, func() error {
			err := s.Client.Create(ctx, probe.DeepCopy(), client.DryRunAll)
			if err == nil || !strings.Contains(err.Error(), "markerIsInForce") {
				return errors.Join(errors.New("the API server has not picked up the webhooks"), err)
			}
			return nil
		})
		marker.SetName(name)
		if err := errors.Join(err, s.Client.Delete(ctx, marker)); err != nil {
			return err
		}
	}
	return nil
}

// markerWebhook refuses its probe without calling anything, because its condition cannot be evaluated.
const markerWebhook = `
apiVersion: admissionregistration.k8s.io/v1
kind: %[1]s
metadata: {name: %[2]s}
webhooks:
  - name: marker.example.org
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {url: "%[3]s"}
    matchConditions: [{name: fails, expression: "object.markerIsInForce == 1"}]
    objectSelector: {matchLabels: {marker: %[2]s}}
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [podtemplates]}]
`

// Metric adds up a metric over the running replicas; see kube.Metric.
func (in *Inlay) Metric(ctx context.Context, name string, labels ...string) (float64, error) {
	var sum float64
	for _, replica := range in.Replicas {
		if !replica.serving.Load() {
			continue
		}
		value, err := kube.Metric(ctx, replica.MetricsURL, name, labels...)
		if err != nil {
			return 0, err
		}
		sum += value
	}
	return sum, nil
}

// Logs returns all that the replicas have logged.
func (in *Inlay) Logs() string {
	var logs strings.Builder
	for _, replica := range in.Replicas {
		logs.WriteString(replica.Logs())
	}
	return logs.String()
}

// Uninstall stops the replicas and deletes the chart's objects.
func (in *Inlay) Uninstall(ctx context.Context) error {
	var errs []error
	for _, replica := range in.Replicas {
		errs = append(errs, replica.Stop())
	}
	if in.balancer != nil {
		errs = append(errs, in.balancer.Close())
	}
	for _, obj := range in.objects {
		errs = append(errs, client.IgnoreNotFound(in.server.Client.Delete(ctx, obj)))
	}
	in.Replicas, in.balancer, in.objects = nil, nil, nil
	return errors.Join(append(errs, in.server.awaitWebhooks(ctx))...)
}
