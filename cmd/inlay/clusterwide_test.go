package main

import (
	"strings"
	"testing"
)

const (
	sharedBundle = `---
{apiVersion: v1, kind: ConfigMap, metadata: {name: ca-bundle, namespace: inlay-system}, data: {ca-bundle.pem: shared}}
`
	shop = `---
{apiVersion: v1, kind: ConfigMap, metadata: {name: ca-bundle, namespace: shop}, data: {ca-bundle.pem: local}}
---
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c}]}}
`
	shopNamespace = `---
{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {example.org/ca-bundle: 'true'}}}
`
)

func TestClusterPodConfigOffline(t *testing.T) {
	const render, inject = "render -f @ca-bundle -f - --file bundle", "inject -f @ca-bundle -f -"
	unlabelled := strings.Replace(shopNamespace, "true", "false", 1)
	elsewhere := strings.Replace(sharedBundle, "inlay-system", "platform", 1)
	for _, test := range []struct {
		stdin, line    string
		code           int
		stdout, stderr string
	}{
		{sharedBundle, render, 0, "shared", ""},
		{sharedBundle + shop, render, 0, "shared", "is taken to select namespace shop"},
		{sharedBundle + shop + shopNamespace, render + " -o json --set files.bundle.path=/ca", 0, `"/ca"`, ""},
		{elsewhere + shop + shopNamespace, render + " --inlay-namespace platform", 0, "shared", ""},
		{shop + shopNamespace, render, 1, "", `ConfigMap "ca-bundle" does not exist in Inlay's namespace`},
		{sharedBundle + shop + shopNamespace, inject, 0, "SSL_CERT_FILE", ""},
		{sharedBundle + shop + unlabelled, inject, 0, "name: web", "selects none of the input's namespaces"},
		{
			"{apiVersion: inlay.dev/v1alpha1, kind: ClusterPodConfig, metadata: {name: a}, spec: {}}", "render -f -",
			1, "", "namespaceSelector",
		},
		{
			shop + `---
{apiVersion: inlay.dev/v1alpha1, kind: ClusterPodConfig, metadata: {name: a},
 spec: {namespaceSelector: {}, selector: {}, files: {a: {path: /a.yaml, base: {empty: true}}}, conf: {a: {k: v}}}}`,
			"get -f -", 0, `ClusterPodConfig "a"`, "",
		},
	} {
		got := runOffline(t, test.stdin, test.line)
		quiet := test.stderr != "" || got.stderr == ""
		if got.code != test.code || !quiet ||
			!strings.Contains(got.stdout, test.stdout) || !strings.Contains(got.stderr, test.stderr) {
			t.Errorf("%s with%s\ngot %+v", test.line, test.stdin, got)
		}
	}
	if out := runOffline(t, sharedBundle+shop+unlabelled, inject).ok(t); strings.Contains(out, "SSL_CERT_FILE") {
		t.Errorf("a namespace without the label got the config:\n%s", out)
	}
}
