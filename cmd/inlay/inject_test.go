package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inlay-k8s/inlay/internal/cli/manifest"
)

const everyKind = `
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Pod
  metadata: {name: pod}
  spec: &pod
    futureField: {big: 9007199254740993, text: "<a> & \"yes\""}
    containers: [{name: c, futureField: "no", volumeMounts: [{name: v, mountPath: /v, futureField: 1}]}]
    volumes: [{name: v, futureSource: {}}]
- {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: set}, spec: {futureField: 1, template: {spec: *pod}}}
- {apiVersion: batch/v1, kind: CronJob, metadata: {name: cron}, spec: {jobTemplate: {spec: {template: {spec: *pod}}}}}
- {apiVersion: batch/v1, kind: Job, metadata: {name: elsewhere, namespace: other}, spec: {template: {spec: *pod}}}
- {apiVersion: v1, kind: Service, metadata: {name: passed-over}}
---
`

const everyPod = podConfigHead +
	"  {selector: {}, files: {a: {path: /a}}, conf: {a: {override: text}}, env: [{name: A, value: b}]}\n"

func TestInjectKeepsUnknownFieldsInEveryKind(t *testing.T) {
	for _, format := range []string{"yaml", "json"} {
		out := runOffline(t, everyKind+everyPod, "inject -f - -n default -o "+format).ok(t)
		documents, err := manifest.Parse("stdout", []byte(out))
		if err != nil || len(documents) != 4 || strings.Contains(out, `"kind": "List"`) != (format == "json") {
			t.Fatalf("got %v for\n%s", err, out)
		}
		for _, d := range documents {
			text := string(d.JSON)
			for _, want := range []string{
				`{"big":9007199254740993,"text":"<a> & \"yes\""}`,
				`"futureField":"no"`,
				`"mountPath":"/v","futureField":1`,
				`"futureSource":{}`,
			} {
				if !strings.Contains(text, want) {
					t.Errorf("%s lost %s: %s", d, want, text)
				}
			}
			injected := strings.Contains(text, `"mountPath":"/a"`) && strings.Contains(text, `{"name":"A","value":"b"}`)
			if injected != (d.Namespace == "") {
				t.Errorf("%s in namespace %q: %s", d, d.Namespace, text)
			}
		}
	}
}

func TestInjectingTwiceChangesNothing(t *testing.T) {
	once := runOffline(t, everyKind+everyPod, "inject -f - -n default").ok(t)
	twice := runOffline(t, once+"---\n"+everyPod, "inject -f - -n default").ok(t)
	if diff := cmp.Diff(once, twice); diff != "" {
		t.Error(diff)
	}
}

func TestInjectWarnsOfAConfigThatSelectsNothing(t *testing.T) {
	got := runOffline(t, "", "inject -f @nova -f @layers/gpu.yaml")
	want := `layers/gpu.yaml:7: PodConfig "nova-gpu": selector: selects none of the input's pods`
	if got.code != 0 || !strings.Contains(got.stderr, want) {
		t.Errorf("got %+v, want %s", got, want)
	}
}

func TestInjectAddsTheZuulSidecar(t *testing.T) {
	const scheduler = `
apiVersion: v1
kind: Pod
metadata: {name: p, labels: {run: zuul-scheduler}}
spec:
  containers: [{name: zuul-scheduler, volumeMounts: [{name: state, mountPath: /var/lib/zuul}]}]
  volumes: [{name: state, emptyDir: {}}]`
	got := runOffline(t, scheduler, "inject -f - -f @zuul/zuultenantconfig.yaml --agent-image localhost/agent:1").ok(t)
	if !strings.Contains(got, "image: localhost/agent:1") {
		t.Errorf("got no sidecar in\n%s", got)
	}
}
