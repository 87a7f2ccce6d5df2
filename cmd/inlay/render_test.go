package main

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/inlay-k8s/inlay/internal/cli/bundle"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

// activeLines returns a file's lines without its comments and blank lines.
func activeLines(content string) []string {
	var lines []string
	for line := range strings.Lines(content) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestRenderLaysOverridesOnTheWorkloadsBase(t *testing.T) {
	got := runOffline(t, "", `render -f @nova --for deploy/nova-api --file /etc/nova/nova.conf
		--set conf.nova_conf.DEFAULT.debug=false,conf.nova_conf.default.enabled_apis={a,b}
		--set conf.nova_conf.api_database.max_retries=1000000`).ok(t)
	for _, want := range []string{
		"state_path = /var/lib/nova", "osapi_compute_workers = 4", "debug = false", "enabled_apis = a,b",
		"max_retries = 1000000",
	} {
		if !strings.Contains(got, "\n"+want+"\n") {
			t.Errorf("%q is not in\n%s", want, got)
		}
	}
}

func TestRenderGivesTheGPULayerOnlyToItsNodes(t *testing.T) {
	const command = "render -f @nova -f @layers --for daemonset.apps/nova-compute --file nova_conf"
	if got := runOffline(t, "", command).ok(t); strings.Contains(got, "[pci]") {
		t.Errorf("a plain node got\n%s", got)
	}
	got := runOffline(t, "", command+" --node-labels example.org/gpu=true").ok(t)
	if strings.Count(got, "\nalias = ") != 2 || !strings.Contains(got, "\ndebug = false") {
		t.Errorf("a GPU node got\n%s", got)
	}
}

func TestRenderOnRealWorkloads(t *testing.T) {
	input := []byte(podConfigHead + `
  selector: {matchLabels: {application: nova}}
  files: {nova_conf: {path: /etc/nova/nova.conf, format: oslo}}
`)
	for secret, key := range map[string]string{"nova-etc": "nova.conf", "nova-compute-default": "nova-compute.conf"} {
		content := base64.StdEncoding.EncodeToString(shareddata.Read(t, "openstack-helm/nova/etc/"+key))
		input = fmt.Appendf(input,
			"---\n{apiVersion: v1, kind: Secret, metadata: {name: %s, namespace: openstack}, data: {%s: %s}}\n", secret, key,
			content)
	}
	command := "render -f - -f " + shareddata.Path(t, "openstack-helm/nova/workloads") +
		" --file nova_conf --set conf.nova_conf.default.debug=true --for "
	for workload, hasDatabase := range map[string]bool{
		"deployment/nova-conductor": true,
		"ds/nova-compute-default":   false,
	} {
		got := runOffline(t, string(input), command+workload).ok(t)
		if !strings.Contains(got, "\ndebug = true\n") || strings.Contains(got, "[database]") != hasDatabase {
			t.Errorf("%s got\n%s", workload, got)
		}
	}
}

func TestRenderEveryFileOfAService(t *testing.T) {
	result := runOffline(t, "", "render -f @every-file --for widget -o json")
	var rendering bundle.Rendering
	if err := json.Unmarshal([]byte(result.ok(t)), &rendering); err != nil || result.stderr != "" {
		t.Fatal(err, result.stderr)
	}
	formats := map[string]bool{}
	for _, file := range rendering.Files {
		formats[string(file.Format)] = len(file.Content()) > 0
	}
	for _, format := range []string{"oslo", "uwsgi", "paste", "logging", "policy", "yaml", "json", "raw"} {
		if !formats[format] {
			t.Errorf("the example gives no %s file", format)
		}
	}
	got := runOffline(t, "", "render -f @every-file --file signing_key").ok(t)
	if got != "\x00\x01\x02\x03\xfc\xfd\xfe\xff" {
		t.Errorf("--file gave %q for a binary file", got)
	}
}

func TestRenderTellsContainersApart(t *testing.T) {
	const input = podConfigHead + `
  selector: {}
  files:
    a: {path: /a, containers: [one]}
    b: {path: /a, containers: [two]}
  conf: {a: {override: "1"}, b: {override: "2"}}
---
{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: one}, {name: two}]}}`
	got := runOffline(t, input, "render -f - --for p --file /a")
	if got.code != 1 || !strings.Contains(got.stderr, "/a in one; /a in two") {
		t.Errorf("got %+v, want a refusal to guess", got)
	}
	if got := runOffline(t, input, "render -f - --for p --file /a -c two").ok(t); got != "2" {
		t.Errorf("got %q, want 2", got)
	}
}

func TestEverydayFilesRenderTheSame(t *testing.T) {
	const clean = podConfigHead + `  files: {a: {path: /a, format: oslo}}
  conf:
    a:
      default:
        größe: 日本語
        misc: |
          x = 1
          y = 2
`
	anchors := strings.NewReplacer(
		"{name: test}", "{name: test, labels: &l {format: oslo}}",
		"/a, format: oslo", "/a, <<: *l",
	)
	const asJSON = `{"apiVersion": "inlay.dev/v1alpha1", "kind": "PodConfig", "metadata": {"name": "test"},
	"spec": {"files": {"a": {"path": "\/a", "format": "oslo"}},
		"conf": {"a": {"default": {"gr\u00f6\u00dfe": "日本語", "misc": "x = 1\ny = 2\n"}}}}}`
	for name, input := range map[string]string{
		"clean":            clean,
		"CRLF and BOM":     "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"no final newline": strings.TrimSuffix(clean, "\n"),
		"empty documents":  "---\n# comment\n---\n" + clean + "---\n",
		"anchors":          anchors.Replace(clean),
		"JSON":             asJSON,
		"List":             `{"apiVersion": "v1", "kind": "List", "items": [` + asJSON + `]}`,
	} {
		got := activeLines(runOffline(t, input, "render -f - --file a").ok(t))
		if diff := cmp.Diff([]string{"[DEFAULT]", "größe = 日本語", "x = 1", "y = 2"}, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestALaterDocumentReplacesAnEarlierOne(t *testing.T) {
	got := runOffline(t, "{apiVersion: v1, kind: Secret, metadata: {name: nova-db}, stringData: {password: new}}",
		"render -f @nova -f - --file nova_conf")
	if !strings.Contains(got.ok(t), "nova:new@mariadb") ||
		got.stderr != "warning: <stdin>:1: Secret/nova-db: replaces the one at nova/inputs.yaml:2\n" {
		t.Errorf("got %+v", got)
	}
}

func TestRenderWithoutForSaysWhatItLeavesOut(t *testing.T) {
	const input = podConfigHead + `  selector: {matchLabels: {app: web}}
  files: {a: {path: /etc/a/a.conf}}
  conf: {a: {edits: [{replace: old, with: new}]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: etc}, data: {a.conf: old text}}
`
	pod := func(name, app string) string {
		return fmt.Sprintf(`---
apiVersion: v1
kind: Pod
metadata: {name: %s, labels: {app: %s}}
spec:
  containers: [{name: main, volumeMounts: [{name: etc, mountPath: /etc/a}]}]
  volumes: [{name: etc, configMap: {name: etc}}]
`, name, app)
	}
	for _, test := range []struct{ name, pods, content, warning string }{
		{name: "one of two is selected", pods: pod("a", "db") + pod("b", "web"), content: "new text"},
		{name: "both are", pods: pod("a", "web") + pod("b", "web"), warning: "--for: 2 workloads are selected"},
		{name: "no pod", warning: "no edit of it is shown; give it with --base /etc/a/a.conf=FILE"},
	} {
		got := runOffline(t, input+test.pods, "render -f - --file a")
		warns := strings.Contains(got.stderr, test.warning) && (got.stderr == "") == (test.warning == "")
		if got.ok(t) != test.content || !warns {
			t.Errorf("%s: got %+v", test.name, got)
		}
	}
}
