package certs

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func parse(t *testing.T, args ...string) Options {
	t.Helper()
	var o Options
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	o.BindFlags(flags)
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	return o
}

func TestFlagsThatDisagree(t *testing.T) {
	for args, want := range map[string]string{
		"": "no certificate to serve: give --cert-dir, or --namespace where the chart is installed",

		"--cert-mode auto":                     `--cert-mode "auto" is not Auto, CertManager, SelfManaged or Secret`,
		"--cert-mode Secret":                   "--cert-mode Secret and --cert-secret need each other",
		"--cert-secret mine":                   "--cert-mode Secret and --cert-secret need each other",
		"--cert-key-algorithm rsa":             `--cert-key-algorithm "rsa" is not ECDSA or RSA`,
		"--cert-issuer corp":                   "--cert-issuer needs --cert-mode CertManager",
		"--cert-dir . --cert-mode SelfManaged": "give --cert-dir or --cert-mode, not both",
	} {
		o := parse(t, strings.Fields(args)...)
		if err := o.validate(""); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", args, err, want)
		}
	}
}
