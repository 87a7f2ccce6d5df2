package certs

import (
	"crypto/tls"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

// Credentials are how the webhook server and the API server recognise each other. Every replica keeps them current.
type Credentials interface {
	manager.Runnable
	manager.LeaderElectionRunnable
	GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error)
	// AllowsPath reports whether a validating webhook may be called at a URL's path.
	AllowsPath(path string) bool
}

// Setup adds the credentials to mgr, with a readiness check that waits for them. Namespace is Inlay's own.
func (o *Options) Setup(mgr manager.Manager, namespace string) (Credentials, error) {
	if err := o.validate(namespace); err != nil {
		return nil, err
	}
	if o.dir != "" {
		watcher, err := certwatcher.New(filepath.Join(o.dir, "tls.crt"), filepath.Join(o.dir, "tls.key"))
		if err != nil {
			return nil, fmt.Errorf("--cert-dir: %w", err)
		}
		return directory{watcher}, register(mgr, directory{watcher})
	}
	r, err := newReconciler(mgr.GetConfig(), mgr.GetLogger().WithName("certs"), *o, namespace)
	if err != nil {
		return nil, err
	}
	return r, errors.Join(mgr.AddReadyzCheck("certificate", r.ready), register(mgr, r))
}

// directory serves a certificate from files. Inlay then manages no webhook configuration, and so has no secret paths.
type directory struct{ *certwatcher.CertWatcher }

func (directory) AllowsPath(string) bool { return true }

func register(mgr manager.Manager, credentials Credentials) error {
	expiry := prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "inlay_certificate_expiry_timestamp_seconds",
		Help: "When the certificate being served expires, or 0 while there is none.",
	}, func() float64 {
		cert, err := credentials.GetCertificate(nil)
		if err != nil {
			return 0
		}
		return float64(cert.Leaf.NotAfter.Unix())
	})
	return errors.Join(metrics.Registry.Register(expiry), mgr.Add(credentials))
}
