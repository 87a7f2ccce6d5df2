package certs

import (
	"context"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"time"

	"github.com/open-policy-agent/cert-controller/pkg/rotator"
	corev1 "k8s.io/api/core/v1"
)

const (
	caCertKey = "ca.crt"
	caKeyKey  = "ca.key"

	// renewBefore matches cert-manager, which renews with a third of the lifetime left.
	renewBefore = leafLifetime / 3
	// backdate allows for an API server whose clock is behind ours.
	backdate = time.Hour
)

// issueSelfManaged keeps a CA and a leaf in the self-managed Secret.
//
// It uses cert-controller to issue and check them, but not its controller: that needs the Secret
// mounted, which delays readiness by a kubelet sync, and replaces the trusted CA with no overlap.
func (in installation) issueSelfManaged(ctx context.Context) error {
	var secret corev1.Secret
	return in.createOrUpdate(ctx, selfManagedSecret, &secret, func() (err error) {
		secret.Data, err = renew(secret.Data, in.dnsName(), time.Now())
		return err
	})
}

// renew returns data with whatever is missing, damaged or about to expire issued anew.
func renew(data map[string][]byte, dnsName string, now time.Time) (map[string][]byte, error) {
	issuer := rotator.CertRotator{
		CAName: caName, CAOrganization: "Inlay", DNSName: dnsName,
		ExtKeyUsages: &[]x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	ca := reusableCA(data, now)
	if ca == nil {
		var err error
		ca, err = issuer.CreateCACert(now.Add(-backdate), now.Add(caLifetime))
		if err != nil {
			return nil, err
		}
	}
	cert, key := data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey]
	valid, _ := rotator.ValidCert(ca.CertPEM, cert, key, dnsName, issuer.ExtKeyUsages, now.Add(renewBefore))
	if !valid {
		var err error
		cert, key, err = issuer.CreateCertPEM(ca, now.Add(-backdate), now.Add(leafLifetime))
		if err != nil {
			return nil, err
		}
	}
	return map[string][]byte{
		caCertKey: ca.CertPEM, caKeyKey: ca.KeyPEM, corev1.TLSCertKey: cert, corev1.TLSPrivateKeyKey: key,
	}, nil
}

// reusableCA returns the stored CA if it is whole and would outlive a leaf issued now.
func reusableCA(data map[string][]byte, now time.Time) *rotator.KeyPairArtifacts {
	pair, err := tls.X509KeyPair(data[caCertKey], data[caKeyKey])
	key, isRSA := pair.PrivateKey.(*rsa.PrivateKey)
	if err != nil || !isRSA || !pair.Leaf.IsCA || pair.Leaf.NotAfter.Before(now.Add(leafLifetime)) {
		return nil
	}
	return &rotator.KeyPairArtifacts{Cert: pair.Leaf, Key: key, CertPEM: data[caCertKey], KeyPEM: data[caKeyKey]}
}
