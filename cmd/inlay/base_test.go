package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/test/must"
)

func TestPodWithoutTheFileIsLeftAlone(t *testing.T) {
	got := runOffline(t, "", "inject -f testdata/pods/job-refused.yaml")
	if strings.Contains(got.ok(t), "inlay") || !strings.Contains(got.stderr, "that no init container writes") {
		t.Errorf("got %+v", got)
	}
}

func TestMistypedPathGetsTheNearestOne(t *testing.T) {
	for _, command := range []string{"render", "inject"} {
		got := runOffline(t, "", command+" -f testdata/pods/path-typo.yaml -f testdata/pods/workload.yaml")
		if got.code != 0 || !strings.Contains(got.stderr, "did you mean /etc/app/app.yml?") {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}

func TestExtendedVariableFollowsItsDefinition(t *testing.T) {
	got := runOffline(t, "", "inject -f testdata/pods/env-append.yaml -f testdata/pods/workload.yaml -o json").ok(t)
	const want = `[{"name":"JAVA_OPTS","value":"-Xmx1g"},{"name":"JAVA_OPTS","value":"$(JAVA_OPTS)-Dx=1"}]`
	if !strings.Contains(strings.Join(strings.Fields(got), ""), want) {
		t.Errorf("got %s", got)
	}
}

func TestRenderTakesTheOnlyWorkloadsBase(t *testing.T) {
	const config = podConfigHead +
		"  {selector: {}, files: {f: {path: /etc/app/app.yml, format: yaml}}, conf: {f: {x: 1}}}"
	got := runOffline(t, config, "render -f - -f testdata/pods/workload.yaml --file f").ok(t)
	if !strings.Contains(got, "jobs:") || !strings.Contains(got, "x: 1") {
		t.Errorf("got %s", got)
	}
}

func TestBaseInTheImageComesFromAFlag(t *testing.T) {
	const (
		config  = podConfigHead + "  {selector: {}, files: {f: {path: /opt/f.yaml, format: yaml}}, conf: {f: {x: 1}}}"
		command = "render -f - -f testdata/pods/workload.yaml --file f"
	)
	base := filepath.Join(t.TempDir(), "f.yaml")
	must.Do(t, os.WriteFile(base, []byte("own: true\n"), 0o600))

	got := runOffline(t, config, command)
	if got.ok(t) != "x: 1\n" || !strings.Contains(got.stderr, "give it with --base /opt/f.yaml=FILE") {
		t.Errorf("without the flag: %+v", got)
	}
	got = runOffline(t, config, command+" --base /opt/f.yaml="+base)
	if got.ok(t) != "own: true\nx: 1\n" || got.stderr != "" {
		t.Errorf("with the flag: %+v", got)
	}
	got = runOffline(t, config, command+" --base /opt/f.yml="+base)
	if got.code == 0 || !strings.Contains(got.stderr, `did you mean "/opt/f.yaml"`) {
		t.Errorf("with a mistyped path: %+v", got)
	}
}
