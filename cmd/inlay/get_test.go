package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/inlay-k8s/inlay/internal/cli/effective"
	"github.com/inlay-k8s/inlay/test/oslo"
	"github.com/inlay-k8s/inlay/test/python"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

const svcGenerator = `{"options": {
 "DEFAULT": {"opts": [{"dest": "debug", "type": "boolean value", "default": false}, {"dest": "log_config_append"}]},
 "api": {"opts": [
  {"dest": "a", "default": "d"}, {"dest": "b", "deprecated_opts": [{"group": "DEFAULT", "name": "old_b"}]},
  {"dest": "m", "type": "multi valued"}, {"dest": "signature", "secret": true, "min": 1}]}}}`

// service is a pod that reads oslo files from one Secret.
type service struct {
	Command []string          `json:"command"`
	Env     map[string]string `json:"env"`
	// Files are by their path under /etc/svc.
	Files map[string]string `json:"files"`
	// Conf is conf.svc, for svc.conf.
	Conf string `json:"-"`
}

func (s service) manifests(t *testing.T) string {
	t.Helper()
	data, env := map[string]string{}, []map[string]string{}
	var items []map[string]string
	for name, content := range s.Files {
		key := strings.ReplaceAll(name, "/", "_")
		data[key], items = content, append(items, map[string]string{"key": key, "path": name})
	}
	for name, value := range s.Env {
		env = append(env, map[string]string{"name": name, "value": value})
	}
	encode := func(v any) []byte {
		encoded, err := json.Marshal(v)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	return runOffline(t, svcGenerator, "schema import --name svc -").ok(t) + "---\n" + podConfigHead +
		fmt.Sprintf(`  selector: {}
  files: {svc: {path: /etc/svc/svc.conf, schema: svc, comments: None}}
  conf: {svc: {%s}}
---
{apiVersion: v1, kind: Secret, metadata: {name: etc}, stringData: %s}
---
apiVersion: v1
kind: Pod
metadata: {name: svc}
spec:
  volumes: [{name: etc, secret: {secretName: etc, items: %s}}]
  initContainers: [{name: init, volumeMounts: [{name: etc, mountPath: /etc/svc}]}]
  containers: [{name: main, command: %s, env: %s, volumeMounts: [{name: etc, mountPath: /etc/svc}]}]
`, s.Conf, encode(data), encode(items), encode(s.Command), encode(env))
}

func TestGetSaysWhereEachValueCameFrom(t *testing.T) {
	input := service{
		Command: []string{"/bin/sh", "/etc/svc/start.sh"},
		Env:     map[string]string{"OS_API__M": "v", "OS_AUTH_URL": "x"},
		Files: map[string]string{
			"start.sh": "#!/bin/sh\nsvc-check --config-file /etc/svc/svc.conf # first\nexec svc-agent \\\n" +
				"  --config-file /etc/svc/svc.conf \\\n  --config-file=/tmp/ip.conf --config-file \"/etc/svc/late.ini\"\n",
			"svc.conf":          "[DEFAULT]\nlog_config_append = /etc/svc/log\n[api]\nsignature = c4nary\n[c4nary]\nother = 1\n",
			"svc.conf.d/a.conf": "[DEFAULT]\ndebug = false\n",
			"late.ini":          "[DEFAULT]\nold_b = late\n",
		},
		Conf: `default: {debug: true}, api: {b: mine, m: [x]},
			db: {url: {secretKeyRef: {name: etc, key: svc.conf.d_a.conf}, urlEncode: true}}`,
	}.manifests(t)
	got := runOffline(t, input, "get -f - --defaults")
	const want = "==> /etc/svc/svc.conf.d/a.conf, then /etc/svc/svc.conf, then /tmp/ip.conf, " +
		"then /etc/svc/late.ini in main <==" + `
OPTION                       FROM                                       VALUE
[DEFAULT] debug              PodConfig "test"                           true
[DEFAULT] log_config_append  base in Secret/etc                         /etc/svc/log
[api] b                      /etc/svc/late.ini, over PodConfig "test"   late
[api] m                      variable OS_API__M, over PodConfig "test"  v
[api] signature              base in Secret/etc                         (hidden)
[db] url                     PodConfig "test"                           (hidden)
[api] a                      default                                    d
(/tmp/ip.conf is not in a Secret or ConfigMap at hand, so what it sets is not known)
(not listed: 1 that only a Secret names; ask for one by name, or use --show-secrets)
`
	if diff := cmp.Diff(want, got.ok(t)); diff != "" {
		t.Error(diff)
	}
	for _, warning := range []string{
		"conf.svc.api.b: /etc/svc/late.ini also sets this, and wins, because the container reads it after this file",
		"conf.svc.api.m: has no effect, because the container sets OS_API__M",
		"conf.svc.default.debug: does not change the log level, because log_config_append is set",
	} {
		if !strings.Contains(got.stderr, warning) {
			t.Errorf("no %q in:\n%s", warning, got.stderr)
		}
	}
	if strings.Contains(got.stderr, "a.conf") {
		t.Errorf("a file that is read first does not win:\n%s", got.stderr)
	}

	for line, want := range map[string]string{
		"c4nary.other":             "base in Secret/etc  1",
		"signature --show-secrets": "c4nary",
		"-c init default.debug":    "/etc/svc/svc.conf.d/a.conf, over PodConfig",
		"--set conf.svc.api.a=e a": `PodConfig "test"  e`,
	} {
		if got := runOffline(t, input, "get -f - "+line).ok(t); !strings.Contains(got, want) {
			t.Errorf("%s: no %q in:\n%s", line, want, got)
		}
	}
	if got := runOffline(t, input, "get -f - -o json").ok(t); strings.Contains(got, "c4nary") {
		t.Error(got)
	}
	for line, want := range map[string]string{
		"api.signatur": `did you mean "api.signature"?`, "--file svd": `did you mean "svc"?`, "-c x": "there are init, main",
	} {
		if got := runOffline(t, input, "get -f - "+line); got.code != 1 || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: exit %d: %s", line, got.code, got.stderr)
		}
	}
}

func TestGetReadsATree(t *testing.T) {
	input := yamlConfig("jobs: {editList: {key: name, change: {b: {every: 5m}}}}",
		`jobs: [{name: a}, {name: b}]\nport: 1\n`) +
		"---\n{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c}]}}"
	const want = `==> /etc/app.yaml in c <==
OPTION              FROM                    VALUE
jobs[name=b].every  PodConfig "test"        "5m"
jobs[name=b].name   base in ConfigMap/base  "b"
`
	if diff := cmp.Diff(want, runOffline(t, input, "get -f - jobs[name=b]").ok(t)); diff != "" {
		t.Error(diff)
	}
}

// readWithOslo starts oslo.config as a service does. ~/.svc stands for /etc/svc, since oslo.config looks in both.
const readWithOslo = `
import os, tempfile
from oslo_config import cfg
def f(s):
    with tempfile.TemporaryDirectory() as home:
        os.environ.clear()
        os.environ.update(s["env"], HOME=home)
        for name, content in s["files"].items():
            os.makedirs(os.path.dirname(f"{home}/.svc/{name}"), exist_ok=True)
            open(f"{home}/.svc/{name}", "w").write(content)
        conf = cfg.ConfigOpts()
        old = cfg.DeprecatedOpt("old_b", group="DEFAULT")
        options = [cfg.StrOpt("a", default="d"), cfg.StrOpt("b", deprecated_opts=[old]), cfg.MultiStrOpt("m")]
        conf.register_opts(options, "api")
        conf([w.replace("/etc/svc", home + "/.svc") for w in s["command"][1:]], project="svc", prog=s["command"][0])
        return {"[api] a": conf.api.a, "[api] b": conf.api.b or "", "[api] m": ",".join(conf.api.m or [])}`

func TestGetAgreesWithOsloConfig(t *testing.T) {
	oslo.Require(t, "oslo_config")
	random := rand.New(rand.NewPCG(1, 2))
	files := []string{
		"svc.conf", "x.ini", "svc.conf.d/10-a.conf", "svc.conf.d/2-a.conf", "svc.conf.d/.h.conf", "svc.conf.d/n.ini",
		"agent.conf.d/a.conf", "d/Z.conf", "d/a.conf",
	}
	var services []service
	for range 60 {
		s := service{Command: []string{"agent"}, Env: map[string]string{}, Files: map[string]string{}}
		for _, name := range files {
			s.Files[name] = "[api]\n"
			for _, line := range []string{"a = ", "b = ", "m = ", "[DEFAULT]\nold_b = old-"} {
				if random.IntN(3) == 0 {
					s.Files[name] += line + name + "\n"
				}
			}
		}
		arguments := [][]string{
			{"--config-file", "/etc/svc/svc.conf"}, {"--config-file=/etc/svc/x.ini"},
			{"--config-dir", "/etc/svc/d"}, {"--config-dir", "/etc/svc/svc.conf.d/"},
		}
		onlyDirectories := random.IntN(4) == 0
		for _, i := range random.Perm(len(arguments)) {
			if i == 0 && !onlyDirectories || random.IntN(2) == 0 && (i > 1 || !onlyDirectories) || i == 2 && onlyDirectories {
				s.Command = append(s.Command, arguments[i]...)
			}
		}
		if random.IntN(4) == 0 {
			s.Env[[]string{"OS_API__A", "OS_DEFAULT__OLD_B", "OS_api__a"}[random.IntN(3)]] = "variable"
		}
		services = append(services, s)
	}
	for i, want := range python.Map[map[string]string](t, readWithOslo, services...) {
		var report effective.Report
		err := json.Unmarshal([]byte(runOffline(t, services[i].manifests(t), "get -f - -o json api").ok(t)), &report)
		if err != nil {
			t.Fatal(err)
		}
		got := map[string]string{}
		for _, value := range report.Configurations[0].Values {
			got[value.Option] = strings.TrimPrefix(got[value.Option]+","+strings.Join(value.Values, ","), ",")
		}
		delete(got, "[api] signature")
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%+v: %s", services[i], diff)
		}
	}
}

// openStackHelmInput returns the Secret of the chart's nova pods, and a PodConfig for them.
func openStackHelmInput(t *testing.T, files, conf string) string {
	t.Helper()
	input := podConfigHead +
		"  selector: {matchLabels: {application: nova}}\n  files: " + files + "\n  conf: " + conf + "\n"
	data := map[string]string{}
	for _, name := range []string{"nova.conf", "logging.conf", "policy.yaml"} {
		data[name] = string(shareddata.Read(t, "openstack-helm/nova/etc/"+name))
	}
	encoded, err := json.Marshal(data)
	if err != nil {
		t.Fatal(err)
	}
	return input +
		fmt.Sprintf("---\n{apiVersion: v1, kind: Secret, metadata: {name: nova-etc}, stringData: %s}\n", encoded)
}

func TestDebugIsWarnedOfInOpenStackHelm(t *testing.T) {
	input := openStackHelmInput(t, "{nova: {path: /etc/nova/nova.conf, format: oslo}}", "{nova: {default: {debug: true}}}")
	got := runOffline(t, input,
		"render -f - -f "+shareddata.Path(t, "openstack-helm/nova/workloads/deployment-nova-conductor.yaml"))
	got.ok(t)
	if !strings.Contains(got.stderr, "conf.nova.default.debug: does not change the log level") {
		t.Error(got.stderr)
	}
}

// The chart's Jobs run in hooks, carry the service's label, and have /etc/nova on an emptyDir with no policy file.
func TestAPolicyOverrideLetsOpenStackHelmsJobsRun(t *testing.T) {
	const job = `---
apiVersion: batch/v1
kind: Job
metadata: {name: nova-db-sync}
spec:
  template:
    metadata: {labels: {application: nova}}
    spec:
      volumes: [{name: etc-service, emptyDir: {}}, {name: conf, secret: {secretName: nova-etc}}]
      initContainers: [{name: init, image: entrypoint}]
      containers:
      - name: sync
        image: nova
        volumeMounts:
          - {name: etc-service, mountPath: /etc/nova}
          - {name: conf, mountPath: /etc/nova/nova.conf, subPath: nova.conf}
`
	conductor := shareddata.Path(t, "openstack-helm/nova/workloads/deployment-nova-conductor.yaml")
	for _, conf := range []string{`{policy: {"a:b": "role:c"}}`, `{policy: {override: '"a:b": "role:c"'}}`} {
		input := openStackHelmInput(t, "{policy: {path: /etc/nova/policy.yaml, format: policy}}", conf) + job
		got := runOffline(t, input, "inject -f - -f "+conductor)
		_, deployment, _ := strings.Cut(got.ok(t), "kind: Deployment")
		if !strings.Contains(deployment, "inlay-policy") {
			t.Errorf("%s: the conductor gets no file: %s", conf, got.stderr)
		}
	}
}

func TestSchemaDiffPutsTheInputsOptionsFirst(t *testing.T) {
	const next = `{"options": {
 "DEFAULT": {"opts": [{"dest": "debug", "type": "boolean value", "default": true}]},
 "api": {"opts": [
  {"dest": "a", "default": "d", "choices": [["d", null]]}, {"dest": "b"}, {"dest": "fresh"},
  {"dest": "many", "type": "multi valued", "deprecated_opts": [{"name": "m"}]},
  {"dest": "signature", "min": 0, "deprecated_for_removal": true, "deprecated_reason": "Unused."}]}}}`
	file := filepath.Join(t.TempDir(), "next.json")
	if err := os.WriteFile(file, []byte(next), 0o600); err != nil {
		t.Fatal(err)
	}
	input := service{
		Files: map[string]string{"svc.conf": "[DEFAULT]\nold_b = c4nary\n", "svc.conf.d/a.conf": "[api]\nm = c4nary\n"},
		Conf:  "api: {a: c4nary}",
	}.manifests(t)
	const want = `Changes to options that the input sets:
  removed     [DEFAULT] old_b, an old name of [api] b
              set by base in Secret/etc (/etc/svc/svc.conf)
  restricted  [api] a: any text -> any text (d)
              set by PodConfig "test" (/etc/svc/svc.conf); ` +
		`the new release refuses the value in PodConfig "test" (/etc/svc/svc.conf)
  renamed     [api] m -> [api] many
              set by /etc/svc/svc.conf.d/a.conf

Other changes:
  removed     [DEFAULT] log_config_append
  new default [DEFAULT] debug: false -> true
  deprecated  [api] signature: Unused.

Changes: 6. New options: 1.
`
	if diff := cmp.Diff(want, runOffline(t, input, "schema diff svc "+file+" -f -").ok(t)); diff != "" {
		t.Error(diff)
	}
	nova := string(oslo.Generator(t, "nova"))
	if err := os.WriteFile(file, []byte(nova), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := runOffline(t, nova, "schema diff - "+file).ok(t); got != "Changes: 0. New options: 0.\n" {
		t.Errorf("nova differs from itself:\n%s", got)
	}
}
