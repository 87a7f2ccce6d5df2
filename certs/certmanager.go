package certs

import (
	"context"
	"fmt"
	"time"

	cmv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	cmmeta "github.com/cert-manager/cert-manager/pkg/apis/meta/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	day          = 24 * time.Hour
	caLifetime   = 3650 * day
	leafLifetime = 90 * day
)

// requestFromCertManager declares the serving Certificate and, unless the user has an issuer, a CA
// to sign it. Renewing a leaf under a lasting CA needs no change to what the API server trusts.
//
// Without overwrite it only restores what is missing: during a rollout, old and new replicas
// may want different issuers.
func (in installation) requestFromCertManager(ctx context.Context, o Options, overwrite bool) error {
	issuer := func(name string, config cmv1.IssuerConfig) error {
		var obj cmv1.Issuer
		return in.createOrUpdate(ctx, name, &obj, func() error {
			obj.Spec.IssuerConfig = config
			return nil
		})
	}
	certificate := func(name string, spec cmv1.CertificateSpec) error {
		var obj cmv1.Certificate
		return in.createOrUpdate(ctx, name, &obj, func() error {
			if overwrite || obj.ResourceVersion == "" {
				obj.Spec = spec
			}
			return nil
		})
	}

	signer := cmmeta.IssuerReference{Name: o.issuerName, Kind: o.issuerKind, Group: o.issuerGroup}
	if o.issuerName == "" {
		signer = ownIssuer(caName)
		if err := issuer(selfSignedName, cmv1.IssuerConfig{SelfSigned: &cmv1.SelfSignedIssuer{}}); err != nil {
			return fmt.Errorf("declaring Issuer %s: %w", selfSignedName, err)
		}
		if err := certificate(caName, caSpec()); err != nil {
			return fmt.Errorf("declaring Certificate %s: %w", caName, err)
		}
		if err := issuer(caName, cmv1.IssuerConfig{CA: &cmv1.CAIssuer{SecretName: caName}}); err != nil {
			return fmt.Errorf("declaring Issuer %s: %w", caName, err)
		}
	}
	if err := certificate(installName, leafSpec(in.dnsName(), signer, o)); err != nil {
		return fmt.Errorf("declaring Certificate %s: %w", installName, err)
	}
	return nil
}

func ownIssuer(name string) cmmeta.IssuerReference {
	return cmmeta.IssuerReference{Name: name, Kind: cmv1.IssuerKind, Group: cmv1.SchemeGroupVersion.Group}
}

func caSpec() cmv1.CertificateSpec {
	return cmv1.CertificateSpec{
		IsCA:       true,
		CommonName: caName,
		SecretName: caName,
		Duration:   &metav1.Duration{Duration: caLifetime},
		PrivateKey: &cmv1.CertificatePrivateKey{
			Algorithm: cmv1.ECDSAKeyAlgorithm, RotationPolicy: cmv1.RotationPolicyNever,
		},
		IssuerRef: ownIssuer(selfSignedName),
	}
}

// leafSpec describes the serving certificate. Its key is ECDSA by default, because the API server keeps
// few connections open, and so a burst of pods pays for handshakes.
func leafSpec(dnsName string, signer cmmeta.IssuerReference, o Options) cmv1.CertificateSpec {
	// Some issuers insist on a common name, and none takes one that is too long.
	commonName := dnsName
	if len(commonName) > 64 {
		commonName = ""
	}
	return cmv1.CertificateSpec{
		CommonName: commonName,
		DNSNames:   []string{dnsName},
		SecretName: certManagerSecret,
		Duration:   &metav1.Duration{Duration: leafLifetime},
		PrivateKey: &cmv1.CertificatePrivateKey{
			Algorithm: o.keyAlgorithm, Size: o.keySize, RotationPolicy: cmv1.RotationPolicyAlways,
		},
		Usages:    []cmv1.KeyUsage{cmv1.UsageDigitalSignature, cmv1.UsageServerAuth},
		IssuerRef: signer,
	}
}
