package certs

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	cmv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	cmmeta "github.com/cert-manager/cert-manager/pkg/apis/meta/v1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ErrNotInstalled means that the cluster has no webhook configuration of Inlay's.
var ErrNotInstalled = errors.New("there is no ValidatingWebhookConfiguration inlay: Inlay is not installed")

// Report describes the serving certificate, which is healthy if there are no problems.
type Report struct {
	// Namespace is Inlay's own. It is empty, like the rest, when the webhooks are called by URL:
	// Inlay then runs outside the cluster with a certificate from files.
	Namespace string    `json:"namespace,omitempty"`
	Mode      Mode      `json:"mode,omitempty"`
	Secret    string    `json:"secret,omitempty"`
	Expires   time.Time `json:"expires,omitzero"`
	Problems  []string  `json:"problems,omitempty"`
}

// String gives the problems, or else the mode and the end of the certificate's life.
func (r Report) String() string {
	switch {
	case len(r.Problems) > 0:
		return strings.Join(r.Problems, "; ")
	case r.Mode == "":
		return "from files, outside the cluster"
	}
	return fmt.Sprintf("%s, valid until %s", r.Mode, r.Expires.Format(time.RFC3339))
}

// Health is Inspect with any error as a problem.
func Health(ctx context.Context, config *rest.Config) Report {
	report, err := Inspect(ctx, config)
	if errors.Is(err, ErrNotInstalled) {
		report.Problems = []string{err.Error()}
	} else if err != nil {
		report.Problems = []string{"could not be looked at: " + err.Error()}
	}
	return report
}

// Inspect finds the install and reports on its certificate. An error means that it could not look,
// for example because the caller may not read Inlay's namespace.
func Inspect(ctx context.Context, config *rest.Config) (Report, error) {
	c, err := newClient(config)
	if err != nil {
		return Report{}, err
	}
	var webhooks []*admissionv1.WebhookClientConfig
	for _, configuration := range webhookConfigurations() {
		err := c.Get(ctx, client.ObjectKey{Name: installName}, configuration)
		if client.IgnoreNotFound(err) != nil {
			return Report{}, err
		}
		webhooks = append(webhooks, clientConfigs(configuration)...)
	}
	if len(webhooks) == 0 {
		return Report{}, ErrNotInstalled
	}
	if webhooks[0].Service == nil {
		return Report{}, nil
	}
	return installation{client: c, namespace: webhooks[0].Service.Namespace}.inspect(ctx, webhooks)
}

func (in installation) inspect(ctx context.Context, webhooks []*admissionv1.WebhookClientConfig) (Report, error) {
	report := Report{Namespace: in.namespace}
	var configMap corev1.ConfigMap
	err := in.get(ctx, modeConfigMap, &configMap)
	if apierrors.IsNotFound(err) {
		report.Problems = []string{"no replica has started yet; see kubectl -n " + in.namespace + " describe pods"}
		return report, nil
	}
	if err != nil {
		return report, err
	}
	active := modeFromConfigMap(&configMap)
	report.Mode, report.Secret = active.mode, active.secret

	if active.mode == CertManager {
		report.Problems = in.whyNotIssued(ctx, installName)
	}
	pair, err := in.readKeyPair(ctx, active.secret)
	if apierrors.IsForbidden(err) {
		return report, err
	}
	if err != nil {
		report.Problems = append(report.Problems, err.Error())
		return report, nil
	}
	report.Expires = pair.chain[0].NotAfter
	for _, webhook := range webhooks {
		if err := pair.verify(parseCABundle(webhook), in.dnsName()); err != nil {
			report.Problems = append(report.Problems,
				"a webhook's caBundle does not trust the certificate; a running replica would mend that")
			break
		}
	}
	return report, nil
}

// whyNotIssued follows a Certificate that is not ready, or fails to renew, to its issuer and on to our CA.
func (in installation) whyNotIssued(ctx context.Context, name string) []string {
	var certificate cmv1.Certificate
	if err := in.get(ctx, name, &certificate); err != nil {
		return []string{fmt.Sprintf("Certificate %s: %v", name, err)}
	}
	if len(certificate.Status.Conditions) == 0 {
		return []string{fmt.Sprintf("Certificate %s has no status: is cert-manager running?", name)}
	}
	var reasons []string
	for _, c := range certificate.Status.Conditions {
		switch {
		case c.Status == cmmeta.ConditionTrue:
		case c.Type == cmv1.CertificateConditionReady:
			reasons = append(reasons, fmt.Sprintf("Certificate %s is not ready: %s", name, c.Message))
		case c.Type == cmv1.CertificateConditionIssuing:
			reasons = append(reasons, fmt.Sprintf("Certificate %s could not be issued: %s", name, c.Message))
		}
	}
	if len(reasons) == 0 {
		return nil
	}
	reasons = append(reasons, in.whyIssuerNotReady(ctx, certificate.Spec.IssuerRef)...)
	if name != caName && certificate.Spec.IssuerRef == ownIssuer(caName) {
		reasons = append(reasons, in.whyNotIssued(ctx, caName)...)
	}
	return reasons
}

func (in installation) whyIssuerNotReady(ctx context.Context, ref cmmeta.IssuerReference) []string {
	if ref.Group != cmv1.SchemeGroupVersion.Group {
		return []string{fmt.Sprintf("see kubectl -n %s describe %s.%s %s", in.namespace, ref.Kind, ref.Group, ref.Name)}
	}
	var issuer interface {
		client.Object
		GetStatus() *cmv1.IssuerStatus
	} = &cmv1.Issuer{}
	if ref.Kind == cmv1.ClusterIssuerKind {
		issuer = &cmv1.ClusterIssuer{}
	}
	if err := in.get(ctx, ref.Name, issuer); err != nil {
		return []string{fmt.Sprintf("%s %s: %v", ref.Kind, ref.Name, err)}
	}
	for _, c := range issuer.GetStatus().Conditions {
		if c.Type == cmv1.IssuerConditionReady && c.Status != cmmeta.ConditionTrue {
			return []string{fmt.Sprintf("%s %s is not ready: %s", ref.Kind, ref.Name, c.Message)}
		}
	}
	return nil
}
