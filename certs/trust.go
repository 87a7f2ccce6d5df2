package certs

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// identity is a certificate and the roots that the API server needs to accept it.
type identity struct {
	cert  tls.Certificate
	chain []*x509.Certificate
	roots []*x509.Certificate
}

// identityIn reads a TLS Secret, and refuses one that the API server would refuse.
func identityIn(secret *corev1.Secret, dnsName string) (*identity, error) {
	var id identity
	var err error
	if id.cert, err = tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey]); err != nil {
		return nil, fmt.Errorf("needs a matching tls.crt and tls.key: %w", err)
	}
	if id.chain, err = certutil.ParseCertsPEM(secret.Data[corev1.TLSCertKey]); err != nil {
		return nil, fmt.Errorf("tls.crt: %w", err)
	}
	// Not every issuer gives a ca.crt. The top of the chain serves as a root just as well.
	id.roots = id.chain[len(id.chain)-1:]
	if pem := secret.Data[caCertKey]; len(pem) > 0 {
		if id.roots, err = certutil.ParseCertsPEM(pem); err != nil {
			return nil, fmt.Errorf("ca.crt: %w", err)
		}
	}
	if err := id.verify(id.roots, dnsName); err != nil {
		return nil, err
	}
	return &id, nil
}

func (id *identity) verify(roots []*x509.Certificate, dnsName string) error {
	_, err := id.chain[0].Verify(x509.VerifyOptions{DNSName: dnsName, Roots: poolOf(roots), Intermediates: poolOf(id.chain[1:])})
	return err
}

func poolOf(certs []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, cert := range certs {
		pool.AddCert(cert)
	}
	return pool
}

// webhookConfigurations returns one empty object for each that the chart installs.
func webhookConfigurations() []client.Object {
	return []client.Object{&admissionv1.MutatingWebhookConfiguration{}, &admissionv1.ValidatingWebhookConfiguration{}}
}

func clientConfigs(configuration client.Object) (configs []*admissionv1.WebhookClientConfig) {
	switch c := configuration.(type) {
	case *admissionv1.MutatingWebhookConfiguration:
		for i := range c.Webhooks {
			configs = append(configs, &c.Webhooks[i].ClientConfig)
		}
	case *admissionv1.ValidatingWebhookConfiguration:
		for i := range c.Webhooks {
			configs = append(configs, &c.Webhooks[i].ClientConfig)
		}
	}
	return configs
}

// trustedBy returns the roots of a webhook. A bundle that cannot be read trusts nothing.
func trustedBy(config *admissionv1.WebhookClientConfig) []*x509.Certificate {
	roots, _ := certutil.ParseCertsPEM(config.CABundle)
	return roots
}

// publish adds roots to the caBundle of every webhook. Other roots stay unless prune is set,
// because another replica may still be serving under one of them.
func (in installation) publish(ctx context.Context, roots []*x509.Certificate, prune bool) error {
	for _, configuration := range webhookConfigurations() {
		// One may be absent: its job is switched off, or it was deleted in an emergency.
		if err := in.client.Get(ctx, client.ObjectKey{Name: installName}, configuration); client.IgnoreNotFound(err) != nil {
			return err
		}
		before := configuration.DeepCopyObject().(client.Object)
		for _, config := range clientConfigs(configuration) {
			var err error
			if config.CABundle, err = certutil.EncodeCertificates(merge(trustedBy(config), roots, prune)...); err != nil {
				return err
			}
		}
		if equality.Semantic.DeepEqual(before, configuration) {
			continue
		}
		// A patch of caBundle alone leaves every other field to Helm.
		if err := in.client.Patch(ctx, configuration, client.StrategicMergeFrom(before, client.MergeFromWithOptimisticLock{})); err != nil {
			return err
		}
	}
	return nil
}

func merge(trusted, roots []*x509.Certificate, prune bool) []*x509.Certificate {
	if prune {
		return roots
	}
	for _, root := range roots {
		if !slices.ContainsFunc(trusted, root.Equal) {
			trusted = append(trusted, root)
		}
	}
	return trusted
}
