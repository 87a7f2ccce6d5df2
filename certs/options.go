package certs

import (
	"errors"
	"fmt"
	"slices"

	cmv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	"github.com/spf13/pflag"
)

// Names that the chart and this package agree on.
const (
	// installName names the Service, both webhook configurations and the serving Certificate.
	installName = "inlay"
	// modeConfigMap names the ConfigMap that remembers the mode.
	modeConfigMap     = "inlay-certificate"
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
	issuerGroup  string
	keyAlgorithm cmv1.PrivateKeyAlgorithm
	keySize      int
}

// BindFlags declares the flags.
func (o *Options) BindFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.dir, "cert-dir", "", "serve tls.crt and tls.key from this directory, and manage no certificate")
	flags.StringVar((*string)(&o.mode), "cert-mode", string(Auto),
		"who issues the certificate: Auto, CertManager, SelfManaged or Secret")
	flags.StringVar(&o.secret, "cert-secret", "", "your own TLS Secret in Inlay's namespace, for --cert-mode Secret")
	flags.StringVar(&o.issuerName, "cert-issuer", "", "your own cert-manager issuer, for --cert-mode CertManager")
	flags.StringVar(&o.issuerKind, "cert-issuer-kind", "Issuer", "kind of that issuer")
	flags.StringVar(&o.issuerGroup, "cert-issuer-group", "cert-manager.io", "API group of that issuer")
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
