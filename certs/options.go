// Package certs owns the webhook server's certificate: where it comes from (cert-manager, Inlay
// itself, the user's Secret or a directory), getting the API server to trust it, and saying how it is.
//
// The choice between cert-manager and Inlay's own CA is made here and not in the chart. A chart
// cannot remember a choice without lookup, which helm template and Argo CD do not have.
package certs

import (
	"crypto/tls"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	cmv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/pflag"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

// Names that the chart and this package agree on.
const (
	// installName names the Service, both webhook configurations and the serving Certificate.
	installName = "inlay"
	// recordName names the ConfigMap that remembers the mode.
	recordName        = "inlay-certificate"
	certManagerSecret = "inlay-tls"
	selfManagedSecret = "inlay-self-managed-tls"
	// caName names the CA's Certificate, its Secret, and the Issuer that signs with it.
	caName         = "inlay-ca"
	selfSignedName = "inlay-self-signed"
)

// Mode says who issues the certificate.
type Mode string

// The modes. Auto becomes CertManager or SelfManaged at the first start, and stays that.
const (
	Auto        Mode = "Auto"
	CertManager Mode = "CertManager"
	SelfManaged Mode = "SelfManaged"
	Secret      Mode = "Secret"
)

// Options are the certificate flags of inlay serve.
type Options struct {
	dir          string
	mode         Mode
	secret       string
	issuerName   string
	issuerKind   string
	issuerAPI    string
	keyAlgorithm cmv1.PrivateKeyAlgorithm
	keySize      int
}

// BindFlags declares the flags.
func (o *Options) BindFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.dir, "cert-dir", "", "serve tls.crt and tls.key from this directory, and manage no certificate")
	flags.StringVar((*string)(&o.mode), "cert-mode", string(Auto), "who issues the certificate: Auto, CertManager, SelfManaged or Secret")
	flags.StringVar(&o.secret, "cert-secret", "", "your own TLS Secret in Inlay's namespace, for --cert-mode Secret")
	flags.StringVar(&o.issuerName, "cert-issuer", "", "your own cert-manager issuer, for --cert-mode CertManager")
	flags.StringVar(&o.issuerKind, "cert-issuer-kind", "Issuer", "kind of that issuer")
	flags.StringVar(&o.issuerAPI, "cert-issuer-group", "cert-manager.io", "API group of that issuer")
	flags.StringVar((*string)(&o.keyAlgorithm), "cert-key-algorithm", string(cmv1.ECDSAKeyAlgorithm),
		"type of the key that cert-manager makes: ECDSA or RSA")
	flags.IntVar(&o.keySize, "cert-key-size", 0, "size of that key in bits; 0 is cert-manager's default")
}

func (o *Options) validate(namespace string) error {
	switch {
	case !slices.Contains([]Mode{Auto, CertManager, SelfManaged, Secret}, o.mode):
		return fmt.Errorf("--cert-mode %q is not Auto, CertManager, SelfManaged or Secret", o.mode)
	case (o.mode == Secret) != (o.secret != ""):
		return errors.New("--cert-mode Secret and --cert-secret need each other")
	case o.issuerName != "" && o.mode != CertManager:
		return errors.New("--cert-issuer needs --cert-mode CertManager")
	case o.keyAlgorithm != cmv1.ECDSAKeyAlgorithm && o.keyAlgorithm != cmv1.RSAKeyAlgorithm:
		return fmt.Errorf("--cert-key-algorithm %q is not ECDSA or RSA", o.keyAlgorithm)
	case o.dir != "" && o.mode != Auto:
		return errors.New("give --cert-dir or --cert-mode, not both")
	case o.dir == "" && namespace == "":
		return errors.New("no certificate to serve: give --cert-dir, or --namespace where the chart is installed")
	}
	return nil
}

// Setup adds to mgr what keeps the certificate current, and a readiness check that waits for it.
// The result is the server's GetCertificate. Namespace is Inlay's own.
func (o *Options) Setup(mgr manager.Manager, namespace string) (func(*tls.ClientHelloInfo) (*tls.Certificate, error), error) {
	if err := o.validate(namespace); err != nil {
		return nil, err
	}
	if o.dir != "" {
		watcher, err := certwatcher.New(filepath.Join(o.dir, "tls.crt"), filepath.Join(o.dir, "tls.key"))
		if err != nil {
			return nil, fmt.Errorf("--cert-dir: %w", err)
		}
		return serveFrom(mgr, watcher)
	}
	keeper, err := newKeeper(mgr.GetConfig(), mgr.GetLogger().WithName("certs"), *o, namespace)
	if err != nil {
		return nil, err
	}
	if err := mgr.AddReadyzCheck("certificate", keeper.ready); err != nil {
		return nil, err
	}
	return serveFrom(mgr, keeper)
}

// A source has a certificate that it keeps current while it runs, on every replica.
type source interface {
	manager.Runnable
	manager.LeaderElectionRunnable
	GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error)
}

func serveFrom(mgr manager.Manager, s source) (func(*tls.ClientHelloInfo) (*tls.Certificate, error), error) {
	expiry := prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "inlay_certificate_expiry_timestamp_seconds",
		Help: "When the certificate being served expires, or 0 while there is none.",
	}, func() float64 {
		cert, err := s.GetCertificate(nil)
		if err != nil {
			return 0
		}
		return float64(cert.Leaf.NotAfter.Unix())
	})
	if err := errors.Join(metrics.Registry.Register(expiry), mgr.Add(s)); err != nil {
		return nil, err
	}
	return s.GetCertificate, nil
}
