package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/inlay-k8s/inlay/internal/cli/manifest"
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
	reference := registry.Push(t, "a", kratix.Image(t, v1.Config{Cmd: []string{"/job"}}, kratix.Files{"/job": "#!/bin/sh\n" + readStatic}))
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

	mounted := kratix.Promise("cache", "promise.configure",
		"volumes: [{name: s, configMap: {name: s}}], containers: [{name: c, command: [/s/job], volumeMounts: [{name: s, mountPath: /s}]}]")
	configMap := "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: s}, data: {job: " + readStatic + "}}"
	runOffline(t, mounted+configMap, "promise check -f - --no-images").fails(t, 1, "1 of 1 rejected")
	private := kratix.Promise("cache", "promise.configure", "imagePullSecrets: [{name: pull}], "+kratix.Using(reference))
	secret := "---\n{apiVersion: v1, kind: Secret, metadata: {name: pull}, data: null, stringData: {.dockerconfigjson: '{}'}}"
	runOffline(t, private+secret, "promise check -f - --registries 127.0.0.1").fails(t, 1, "1 of 1 rejected")
	runOffline(t, configMap, "promise check -f - --no-images").fails(t, 1, "no Promise")
	runOffline(t, input, "promise check -f - --mode loose").fails(t, 2, "must be Enforce, Warn or Strict")
	runOffline(t, input, "promise check -f - --registries https://example.org").fails(t, 2, "not a registry's host")
}

func TestPromiseCheckPrintsTheRejectedLast(t *testing.T) {
	running := func(name, script string) string {
		return kratix.Promise(name, "promise.configure", kratix.Running("localhost/x", script))
	}
	out := runOffline(t, running("a", readStatic)+"---\n"+running("b", "tool "+kratix.StaticFile), "promise check -f - --no-images").stdout
	if a, b := strings.Index(out, "Promise/a"), strings.Index(out, "Promise/b"); b < 0 || a < b {
		t.Error(out)
	}
}

func migrateOffline(t *testing.T, input, flags string) offlineRun {
	t.Helper()
	return runOffline(t, input, "promise migrate -f - --no-images --image localhost/deps:v1 --archive "+filepath.Join(t.TempDir(), "image.tar")+" "+flags)
}

func TestPromiseMigrateInTwoSteps(t *testing.T) {
	const original = `# The cache.
apiVersion: platform.kratix.io/v1alpha1
kind: Promise
metadata:
  name: cache
spec:
  dependencies:
    - {apiVersion: v1, kind: Namespace, metadata: {name: &name cache}}
  workflows:
    promise:
      configure:
        - metadata: {name: *name}
          spec:
            Containers: &shared
              - {name: static-deps, command: [sh, -c, '[ $KRATIX_WORKFLOW_TYPE = resource ] || ` + readStatic + `']} # reads
    resource:
      configure:
        - spec: {containers: *shared}
`
	first := migrateOffline(t, original, "--keep-dependencies")
	second := migrateOffline(t, first.ok(t), "")
	if diff := cmp.Diff(migrateOffline(t, original, "").ok(t), second.ok(t)); diff != "" {
		t.Errorf("two steps differ from one:\n%s", diff)
	}
	for text, want := range map[string][2]int{"kind: Namespace": {1, 0}, "dependencies: []": {0, 1}, "name: static-deps-2": {1, 1}, "# The cache.": {1, 1}, "{name: cache}": {2, 1}} {
		if got := [2]int{strings.Count(first.stdout, text), strings.Count(second.stdout, text)}; got != want {
			t.Errorf("%q occurs %v times, want %v:\n%s", text, got, want, first.stdout)
		}
	}
	if strings.Contains(first.stderr, "prune") || !strings.Contains(second.stderr, "prune") || strings.Contains(second.stderr, "--keep-dependencies") {
		t.Errorf("only the second step may prune, and it must not ask for the first again:\n%s\n%s", first.stderr, second.stderr)
	}
	for _, result := range []string{first.stdout, second.stdout, migrateOffline(t, original, "-o json").ok(t)} {
		runOffline(t, result, "promise check -f - --no-images --mode Strict").ok(t)
	}
}

func TestPromiseMigrateKeepsTheDependenciesScheduled(t *testing.T) {
	original := kratix.Promise("cache", "promise.delete", "imagePullSecrets: [{name: pull}], "+kratix.Running("localhost/x", readStatic))
	// The first step must have the pipeline too, or the second would prune.
	first := migrateOffline(t, original, "-o json --keep-dependencies").ok(t)
	for _, out := range []string{first, migrateOffline(t, first, "-o json").ok(t), migrateOffline(t, original, "-o json").ok(t)} {
		p, err := promise.Decode([]byte(out))
		must.Do(t, err)
		w := p.Spec.Workflows.Promise
		if len(w.Configure) != 1 || !w.Configure[0].Spec.Containers[0].IsEmitter() || len(w.Configure[0].Spec.ImagePullSecrets) != 1 ||
			len(w.Delete[0].Spec.Containers) != 2 || !w.Delete[0].Spec.Containers[0].IsEmitter() {
			t.Errorf("got %s", out)
		}
	}
}

func TestPromiseMigrateAsksOnlyAboutPipelinesThatItLeaves(t *testing.T) {
	run := migrateOffline(t, kratix.Promise("cache", "promise.configure", kratix.Running("localhost/x", readStatic, "tool "+kratix.StaticFile)), "")
	if run.ok(t); strings.Contains(run.stderr, "--pipeline") {
		t.Error(run.stderr)
	}
}

func TestPromiseMigrateFindsKeysAsKratixDoes(t *testing.T) {
	original := kratix.Promise("cache", "promise.configure", kratix.Running("localhost/x", readStatic))
	runOffline(t, migrateOffline(t, original+"  Workflows: {config: {}}\n", "").ok(t), "promise check -f - --no-images").ok(t)
	migrateOffline(t, strings.Replace(original, "dependencies:", "_dependencies:", 1), "").fails(t, 1, "no spec.dependencies")
}

func TestPromiseMigrateChangesNoValue(t *testing.T) {
	long := strings.Repeat("word ", 40) + "end"
	input := strings.Replace(kratix.Promise("cache", "promise.configure", kratix.Running("localhost/x", readStatic)), "spec:\n",
		"spec:\n  api:\n    long: "+long+"\n    values: [0440, no, '1.10', 2026-01-01, 荻沼]\n    folded: >\n      a\n        b\n\n      c\n", 1)
	api := func(text string) string {
		documents, err := manifest.Parse("", []byte(text))
		must.Do(t, err)
		before, _, _ := strings.Cut(string(documents[0].JSON), `"dependencies"`)
		return before
	}
	out := migrateOffline(t, "\ufeff"+strings.ReplaceAll(input, "\n", "\r\n"), "--keep-dependencies").ok(t)
	if diff := cmp.Diff(api(input), api(out)); diff != "" || !strings.Contains(out, long) {
		t.Errorf("%s\n%s", diff, out)
	}
}

func TestPromiseMigrateRefusals(t *testing.T) {
	running := func(script string) string {
		return kratix.Promise("cache", "promise.configure", kratix.Running("localhost/x", script))
	}
	migrateOffline(t, running("yq .spec.dependencies /kratix/input/object.yaml"), "").fails(t, 1, "would find nothing")
	migrateOffline(t, running("true"), "").fails(t, 1, "name it with --pipeline")
	migrateOffline(t, running("true"), "--pipeline other").fails(t, 1, `no pipeline "other"`)
	migrateOffline(t, running("true"), "--pipeline mainn").fails(t, 1, `did you mean "main"?`)
	migrateOffline(t, running("true"), "").fails(t, 1, "images were not looked at")
	migrateOffline(t, migrateOffline(t, running("true"), "--pipeline main").ok(t), "").fails(t, 1, "no spec.dependencies")
	migrateOffline(t, running(readStatic)+"---\n"+running(readStatic), "").fails(t, 1, "2 Promises")
	runOffline(t, running(readStatic), "promise migrate -f - --no-images --image localhost/deps").fails(t, 2, "--push, or --archive")
	runOffline(t, running(readStatic), "promise migrate -f - --no-images --push").fails(t, 2, "--image must name")
}

func TestPromiseMigratePushesAnImageForBothArchitectures(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	registry := kratix.StartRegistry(t, "127.0.0.1")
	input := kratix.Promise("cache", "promise.configure", kratix.Running("localhost/x", readStatic))
	p, err := promise.Decode([]byte(runOffline(t, input, "promise migrate -f - --no-images --push -o json --image "+registry.Host+"/deps").ok(t)))
	must.Do(t, err)
	pinned, err := name.NewDigest(p.Spec.Workflows.Promise.Configure[0].Spec.Containers[0].Image)
	must.Do(t, err)
	for _, architecture := range []string{"amd64", "arm64"} {
		if _, err := remote.Image(pinned, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: architecture})); err != nil {
			t.Error(err)
		}
	}
}
