package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

// offlineRun is one run of a command that needs no cluster.
type offlineRun struct {
	code           int
	stdout, stderr string
}

// runOffline runs inlay on the words of line, in which @ stands for the directory of examples.
func runOffline(t *testing.T, stdin, line string) offlineRun {
	t.Helper()
	examples := filepath.Join(shareddata.Root(), "manifests", "examples") + "/"
	args := strings.Fields(line)
	for i, arg := range args {
		if rest, ok := strings.CutPrefix(arg, "@"); ok {
			args[i] = examples + rest
		}
	}
	var stdout, stderr bytes.Buffer
	root := newRootCommand()
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	code := cli.Run(t.Context(), root, args)
	return offlineRun{code, stdout.String(), strings.ReplaceAll(stderr.String(), examples, "")}
}

// ok returns the stdout of a run that must have succeeded.
func (o offlineRun) ok(t *testing.T) string {
	t.Helper()
	if o.code != 0 {
		t.Fatalf("exit %d: %s", o.code, o.stderr)
	}
	return o.stdout
}

func readExample(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(shareddata.Root(), "manifests", "examples", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

const podConfigHead = "apiVersion: inlay.dev/v1alpha1\nkind: PodConfig\nmetadata: {name: test}\nspec:\n"

func TestBadInputIsNamedAndNothingIsPrinted(t *testing.T) {
	for _, test := range []struct {
		stdin, line string
		code        int
		want        string
	}{
		{"", "render", 2, "name the input with -f"},
		{"", "render a.yaml", 2, `inlay render takes no arguments; if "a.yaml" is a file, put -f before it`},
		{"", "self-test now", 2, `inlay self-test takes no arguments, but was given "now"`},
		{"", "explain", 2, "an argument is missing; the usage is: inlay explain SCHEMA"},
		{"", "status a b", 2, "too many arguments; the usage is: inlay status [POD]"},
		{"", "diff", 2, "name the input with -f"},
		{"", "status deploy/nova", 2, `"deploy/nova" is not a pod`},
		{"", "render -f @nova --set debug", 2, "--set: a path has no value"},
		{"", "render -f @nova -f @layers -c nova-api", 2, "--container needs --for"},
		{"", "render -f @absent.yaml", 1, "absent.yaml: no such file or directory"},
		{"", "render -f @nova/workload.yaml", 1, "the input has no PodConfig"},
		{"", "render -f @nova --file nova-conf", 1, `no file "nova-conf"; did you mean "nova_conf"?`},
		{"", "render -f @nova --for ds/other", 1, `no pod or workload "ds/other"; it has Deployment/nova-api`},
		{"", "render -f @nova --for nova-api -c other", 1, `no container "other" that gets a file; it has nova-api`},
		{
			"", "render -f @nova --for nova-api --set selector.matchLabels.application=other", 1,
			"no PodConfig of the input selects Deployment/nova-api",
		},
		{
			"", "render -f @nova --set files.motd.pth=/a", 1,
			`--set: PodConfig/nova: unknown field "spec.files.motd.pth"; did you mean "path"?`,
		},
		{
			"", "render -f @nova --set onChange=restart,preview=true", 1,
			`onChange: "restart" is not one of Auto, Restart, None; did you mean "Restart"?`,
		},
		{"", "render -f @nova -f @layers --set priority=1", 1, "with several PodConfigs, a path must start with conf.<file>"},
		{"", "render -f @nova -f @layers --set conf.nova_cnf.a.b=1", 1, `did you mean "nova_conf"?`},
		{
			"", "render -f @nova/podconfig.yaml", 1,
			`nova/podconfig.yaml:10: PodConfig "nova": files.nova_conf.schema: ConfigSchema "nova-example" does not exist`,
		},
		{
			"", "render -f @nova -f @refused", 1,
			`refused/podconfig.yaml:15: PodConfig "nova-mistakes": conf.nova_conf.default.debug: `,
		},
		{
			"", "inject -f @nova -f @refused", 1,
			`refused/podconfig.yaml:18: PodConfig "nova-mistakes": conf.nova_conf.libvirt.virt_type: `,
		},
		{"", "inject -f @nova/podconfig.yaml", 1, "the input has no pod or workload"},
		{
			"apiVersion: v1\nkind: Pod\nmetadata: {name: p, labels: {inlay.dev/require: x}}\nspec: {containers: [{name: c}]}",
			"inject -f -", 1, `Pod/p: label inlay.dev/require: no config named`,
		},
		{
			"apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: d}", "inject -f -", 1,
			"<stdin>:1: Deployment/d: spec.template.spec.containers is missing",
		},
		{
			podConfigHead + "  file: {}", "render -f -", 1,
			`<stdin>:5: PodConfig/test: unknown field "spec.file"; did you mean "files"?`,
		},
		{
			podConfigHead + "  conf: {}\n  conf: {}", "render -f -", 1,
			`<stdin>:6: key "conf" is repeated; it is first set on line 5`,
		},
		{strings.Replace(podConfigHead, "PodConfig", "Podconfig", 1), "render -f -", 1, `did you mean "PodConfig"?`},
		{strings.Replace(podConfigHead, "v1alpha1", "v1", 1), "render -f -", 1, "apiVersion must be inlay.dev/v1alpha1"},
		{"", "explain nova -f @nova", 1, `the input has no ConfigSchema "nova"; it has nova-example`},
		{"", "explain @nova/configschema.yaml default.debgu", 1, `did you mean "DEFAULT.debug"?`},
		{"", "explain @nova/configschema.yaml --search banana", 1, `mentions "banana"`},
		{"{}", "schema import -", 2, "--name needs a Kubernetes name"},
		{`{"options": {}, "deprecated_options": {}, "generator_options": {}}`, "schema import --name nova -", 1, "<stdin>: "},
		{"", "import --name nova", 2, "name the files to import"},
		{"", "import --name nova nova.conf", 2, "say where nova.conf goes"},
		{"", "import --name nova --values @import/values.yaml", 2, "the values have: enable_iscsi, nova, policy"},
		{"", "import --name nova --dir /etc @import/nova.conf --schema nova=nova", 2, "the files are nova_conf"},
		{"\n", "import --name nova -- -=/etc/nova/nova.conf", 1, "<stdin>: it is empty"},
		{"<Directory />", "import --name nova -- -=/etc/apache2/site.conf", 1, "add --format site_conf=raw"},
	} {
		got := runOffline(t, test.stdin, test.line)
		if got.code != test.code || got.stdout != "" || !strings.Contains(got.stderr, test.want) {
			t.Errorf("inlay %s: got %+v\nwant exit %d and %s", test.line, got, test.code, test.want)
		}
	}
}

// The files that render prints are the only place for a Secret's values, those of a base included.
func TestSecretValuesStayOutOfMessages(t *testing.T) {
	const workload = `
apiVersion: v1
kind: Pod
metadata: {name: pod, labels: {inlay.dev/require: test}}
spec:
  containers: [{name: c, volumeMounts: [{name: etc, mountPath: /etc/a}]}]
  volumes: [{name: etc, secret: {secretName: s}}]
---
apiVersion: v1
kind: Secret
metadata: {name: s}
stringData:
  word: c4nary
  lines: "c4nary\r\n\n c4nary$c4nary"
  good.conf: "[DEFAULT]\ndebug = c4nary\nstate_path = $c4nary\n"
  broken.conf: "[DEFAULT]\nc4nary\n"
  broken.yaml: "a: *c4nary\n"
---
`
	inputs := []string{
		"apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata: {a: c4nary!}",
		"apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {a: [c4nary]}",
		"apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  a: *c4nary",
		"apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  a: !!int c4nary",
	}
	for _, spec := range []string{
		`files: {a: {path: /etc/a/good.conf, schema: nova-example}},
			conf: {a: {default: {my_ip: {secretKeyRef: {name: s, key: word}}}}}`,
		`files: {a: {path: /etc/a/good.conf, schema: nova-example}},
			conf: {a: {libvirt: {virt_type: {secretKeyRef: {name: s, key: word}}}}}`,
		`files: {a: {path: /etc/a/good.conf, format: oslo}},
			conf: {a: {default: {b: {secretKeyRef: {name: s, key: lines}}}}}`,
		`files: {a: {path: /etc/a/new.conf, schema: nova-example}},
			conf: {a: {override: {secretKeyRef: {name: s, key: good.conf}}}}`,
		"files: {a: {path: /etc/a/broken.conf, format: oslo}}, conf: {a: {default: {debug: true}}}",
		"files: {a: {path: /etc/a/broken.yaml, format: yaml}}, conf: {a: {b: 1}}",
	} {
		inputs = append(inputs, workload+podConfigHead+"  {"+spec+"}")
	}
	for _, input := range inputs {
		for _, command := range []string{
			"render", "render --for pod", "render --for pod -o json", "inject", "inject -o json",
		} {
			got := runOffline(t, input, command+" -f - -f @nova/configschema.yaml")
			if got.code == 0 && strings.HasPrefix(command, "render") {
				_, got.stdout, _ = strings.Cut(got.stdout, `"findings"`)
			}
			if got.code > 1 || strings.Contains(got.stdout+got.stderr, "c4nary") {
				t.Errorf("inlay %s: got %+v for\n%s", command, got, input)
			}
		}
	}
}

func TestEveryCommandHasExamples(t *testing.T) {
	commands := newRootCommand().Commands()
	for len(commands) > 0 {
		cmd := commands[0]
		commands = append(commands[1:], cmd.Commands()...)
		if cmd.Example == "" && !cmd.HasSubCommands() {
			t.Errorf("%s --help has no examples", cmd.CommandPath())
		}
	}
}
