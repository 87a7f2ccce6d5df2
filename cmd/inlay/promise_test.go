package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/test/kratix"
	"github.com/inlay-k8s/inlay/test/must"
)

const readStatic = "cat " + kratix.StaticFile

func (o offlineRun) fails(t *testing.T, code int, message string) {
	t.Helper()
	if o.code != code || !strings.Contains(o.stderr, message) {
		t.Errorf("got exit %d and %q, want %d and %q", o.code, o.stderr, code, message)
	}
}

func TestPromiseCheck(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	registry := kratix.StartRegistry(t, "127.0.0.1")
	files := kratix.Files{"/job": "#!/bin/sh\n" + readStatic}
	reference := registry.Push(t, "a", kratix.Image(t, v1.Config{Cmd: []string{"/job"}}, files))
	input := kratix.Promise("cache", "promise.configure", kratix.Using(reference))

	run := runOffline(t, input, "promise check -f - --registries 127.0.0.1 -o json")
	run.fails(t, 1, "1 of 1 rejected")
	var got struct {
		Reports []promise.Report `json:"reports"`
	}
	must.Do(t, json.Unmarshal([]byte(run.stdout), &got))
	want := []promise.Finding{{
		Verdict: promise.Reject, Rule: promise.ReadsFile, Workflow: "promise.configure", Pipeline: "main", Container: "step1",
		Image: reference, File: "/job", Line: 2, Message: "cat reads " + kratix.StaticFile,
	}}
	if diff := cmp.Diff(want, got.Reports[0].Findings); diff != "" {
		t.Error(diff)
	}
	for flags, want := range map[string]string{
		"--no-images":                        "admit",
		"--registries 127.0.0.1 --mode warn": "/job:2",
		"--registries 127.0.0.1:1":           "its registry is not among those that may be contacted",
	} {
		if out := runOffline(t, input, "promise check -f - "+flags).ok(t); !strings.Contains(out, want) {
			t.Errorf("%s: want %q in:\n%s", flags, want, out)
		}
	}

	mounted := kratix.Promise("cache", "promise.configure", kratix.RunningConfigMap)
	configMap := "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: s}, data: {run: " + readStatic + "}}"
	runOffline(t, mounted+configMap, "promise check -f - --no-images").fails(t, 1, "1 of 1 rejected")
	private := kratix.Promise("cache", "promise.configure", "imagePullSecrets: [{name: pull}], "+kratix.Using(reference))
	const secret = `---
{apiVersion: v1, kind: Secret, metadata: {name: pull}, data: null, stringData: {.dockerconfigjson: '{}'}}`
	runOffline(t, private+secret, "promise check -f - --registries 127.0.0.1").fails(t, 1, "1 of 1 rejected")
	runOffline(t, configMap, "promise check -f - --no-images").fails(t, 1, "no Promise")
	runOffline(t, input, "promise check -f - --mode loose").fails(t, 2, "must be Enforce, Warn or Strict")
	runOffline(t, input, "promise check -f - --registries https://example.org").fails(t, 2, "not a registry's host")
}

func TestPromiseCheckPrintsTheRejectedLast(t *testing.T) {
	running := func(name, script string) string {
		return kratix.Promise(name, "promise.configure", kratix.Running("localhost/x", script))
	}
	input := running("a", readStatic) + "---\n" + running("b", "tool "+kratix.StaticFile)
	out := runOffline(t, input, "promise check -f - --no-images").stdout
	if a, b := strings.Index(out, "Promise/a"), strings.Index(out, "Promise/b"); b < 0 || a < b {
		t.Error(out)
	}
}

func TestPromiseCheckSaysWhatToDoWithARelease(t *testing.T) {
	const release = "{apiVersion: platform.kratix.io/v1alpha1, kind: PromiseRelease, metadata: {name: cache}}\n---\n"
	const advice = "download the file at its spec.sourceRef.url"
	runOffline(t, release, "promise check -f - --no-images").fails(t, 1, advice)
	out := runOffline(t, release+promiseRunning("true"), "promise check -f - --no-images").ok(t)
	if !strings.Contains(out, advice) {
		t.Error(out)
	}
}

func TestPromiseCheckResolvesObjectsAsKratixDoes(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	registry := kratix.StartRegistry(t, "127.0.0.1")
	reference := registry.Push(t, "a", kratix.Image(t, v1.Config{Cmd: []string{"cat", kratix.StaticFile}}))
	registry.Intercept(func(w http.ResponseWriter, req *http.Request) bool {
		if _, password, _ := req.BasicAuth(); password == "right" {
			return false
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
		return true
	})
	secret := func(namespace string) string {
		return fmt.Sprintf(`---
{apiVersion: v1, kind: Secret, metadata: {name: pull, namespace: %s}, type: kubernetes.io/dockerconfigjson,
  stringData: {.dockerconfigjson: '{"auths": {%q: {"username": "u", "password": "right"}}}'}}
`, namespace, registry.Host)
	}
	const controller = `---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: kratix, namespace: kratix-platform-system},
  spec: {template: {spec: {containers: [{env: [{name: PIPELINE_ADAPTER_PULL_SECRET, value: pull}]}]}}}}
`
	const inPipelines = "    config: {pipelineNamespace: pipelines}\n"
	plain := kratix.Promise("cache", "promise.configure", kratix.Using(reference))
	resource := kratix.Promise("cache", "resource.configure", "imagePullSecrets: [{name: pull}], "+kratix.Using(reference))
	for name, test := range map[string]struct {
		input   string
		fetched bool
	}{
		"Kratix's own secret":          {plain + controller + secret(promise.SystemNamespace), true},
		"a secret that nothing names":  {plain + secret(promise.SystemNamespace), false},
		"Kratix's own, but elsewhere":  {plain + inPipelines + controller + secret(promise.SystemNamespace), false},
		"a request's namespace":        {resource + secret("team"), true},
		"the pipelines' namespace":     {resource + inPipelines + secret("pipelines"), true},
		"not the pipelines' namespace": {resource + inPipelines + secret("team"), false},
	} {
		out := runOffline(t, test.input, "promise check -f - --registries 127.0.0.1").stdout
		if strings.Contains(out, "cat reads") != test.fetched || strings.Contains(out, "not checked") == test.fetched {
			t.Errorf("%s: %s", name, out)
		}
	}
}
