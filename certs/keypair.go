package certs

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	certutil "k8s.io/client-go/util/cert"
)

// keyPair is a certificate with its key, and the roots that the API server needs to accept it.
type keyPair struct {
	cert  tls.Certificate
	chain []*x509.Certificate
	roots []*x509.Certificate
}

func (in installation) readKeyPair(ctx context.Context, name string) (*keyPair, error) {
	var secret corev1.Secret
	if err := in.get(ctx, name, &secret); err != nil {
		return nil, err
	}
	pair, err := parseKeyPair(&secret, in.dnsName())
	if err != nil {
		return nil, fmt.Errorf("the Secret %s/%s cannot be served: %w", in.namespace, name, err)
	}
	return pair, nil
}

// parseKeyPair reads a TLS Secret, and refuses one that the API server would refuse.
func parseKeyPair(secret *corev1.Secret, dnsName string) (*keyPair, error) {
	cert, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return nil, fmt.Errorf("needs a matching tls.crt and tls.key: %w", err)
	}
	chain, err := certutil.ParseCertsPEM(secret.Data[corev1.TLSCertKey])
	if err != nil {
		return nil, fmt.Errorf("tls.crt: %w", err)
	}
	// Not every issuer gives a ca.crt. The top of the chain serves as a root just as well.
	roots := chain[len(chain)-1:]
	if pem := secret.Data[caCertKey]; len(pem) > 0 {
		roots, err = certutil.ParseCertsPEM(pem)
		if err != nil {
			return nil, fmt.Errorf("ca.crt: %w", err)
		}
	}
	pair := &keyPair{cert: cert, chain: chain, roots: roots}
	if err := pair.verify(roots, dnsName); err != nil {
		return nil, err
	}
	return pair, nil
}

func (p *keyPair) verify(roots []*x509.Certificate, dnsName string) error {
	options := x509.VerifyOptions{DNSName: dnsName, Roots: poolOf(roots), Intermediates: poolOf(p.chain[1:])}
	_, err := p.chain[0].Verify(options)
	return err
}

func poolOf(certs []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, cert := range certs {
		pool.AddCert(cert)
	}
	return pool
}
