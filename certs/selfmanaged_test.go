package certs

import (
	"bytes"
	"crypto/x509"
	"maps"
	"testing"
	"time"

	"github.com/open-policy-agent/cert-controller/pkg/rotator"
)

const testName = "inlay.inlay-system.svc"

func issued(t *testing.T, from map[string][]byte, name string, at time.Time) map[string][]byte {
	t.Helper()
	data, err := renew(from, name, at)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestRenew(t *testing.T) {
	now := time.Now()
	stored := issued(t, nil, testName, now)
	for name, c := range map[string]struct {
		after          time.Duration
		damage         string
		newCA, newLeaf bool
	}{
		"a young leaf stays":              {after: 59 * day},
		"an old leaf is renewed":          {after: 61 * day, newLeaf: true},
		"an expired leaf is renewed":      {after: 400 * day, newLeaf: true},
		"a CA that a leaf would outlive":  {after: caLifetime - 89*day, newCA: true, newLeaf: true},
		"a damaged key keeps the CA":      {damage: "tls.key", newLeaf: true},
		"a damaged CA key starts it anew": {damage: "ca.key", newCA: true, newLeaf: true},
	} {
		t.Run(name, func(t *testing.T) {
			data := maps.Clone(stored)
			if c.damage != "" {
				data[c.damage] = []byte("damaged")
			}
			at := now.Add(c.after)
			got := issued(t, data, testName, at)
			newCA, newLeaf := !bytes.Equal(got["ca.crt"], stored["ca.crt"]), !bytes.Equal(got["tls.crt"], stored["tls.crt"])
			if newCA != c.newCA || newLeaf != c.newLeaf {
				t.Errorf("new CA %t, new leaf %t; want %t, %t", newCA, newLeaf, c.newCA, c.newLeaf)
			}
			_, err := rotator.ValidCert(got["ca.crt"], got["tls.crt"], got["tls.key"], testName,
				&[]x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}, at)
			if err != nil {
				t.Error(err)
			}
		})
	}
}
