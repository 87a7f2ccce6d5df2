package integration

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

// terminal is a user at the command line, in a namespace of their own and the directory of examples.
type terminal struct {
	*testing.T
	namespace string
}

func newTerminal(t *testing.T) terminal {
	t.Parallel()
	return terminal{t, namespace(t)}
}

func (t terminal) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t terminal) example(name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(shareddata.Root(), "manifests", "examples", name))
	t.must(err)
	return string(data)
}

func (t terminal) apply(examples ...string) {
	t.Helper()
	for _, name := range examples {
		t.must(cluster.Apply(t.Context(), t.namespace, t.example(name)))
	}
}

// inlay runs a command line that must end with the given code, and returns all that it printed.
func (t terminal) inlay(code int, stdin, line string) string {
	t.Helper()
	binary, err := cluster.Binary()
	t.must(err)
	var stdout, stderr bytes.Buffer
	cmd := cluster.Command(t.Context(), binary, append(strings.Fields(line), "-n", t.namespace)...)
	cmd.Dir = filepath.Join(shareddata.Root(), "manifests", "examples")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	cmd.Env = append(cmd.Env, "GORACE=atexit_sleep_ms=0")
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
		t.Fatalf("inlay %s: got %v, want exit %d\n%s%s", line, err, code, &stderr, &stdout)
	}
	return stderr.String() + stdout.String()
}

func (t terminal) startPod(name string) *corev1.Pod {
	t.Helper()
	pod, err := cluster.StartPod(t.Context(), t.namespace, name)
	t.must(err)
	return pod
}

func (t terminal) equal(want, got string) {
	t.Helper()
	if diff := cmp.Diff(want, strings.ReplaceAll(got, t.namespace, "NS")); diff != "" {
		t.Error(diff)
	}
}

func TestDiffShowsOptionsAndRestarts(tt *testing.T) {
	t := newTerminal(tt)
	t.apply("nova/workload.yaml", "nova/inputs.yaml")
	t.startPod("nova-api")
	t.startPod("nova-api")
	t.equal(`Deployment/nova-api in NS (2 pods) would restart
  + mount /etc/ssl/corp in nova-api
  + file /etc/motd in nova-api
      + line 1: Inlay wrote this file.
  ~ file /etc/nova/nova.conf in nova-api
      + [DEFAULT] debug: true
      ~ [DEFAULT] osapi_compute_workers: 1 -> 4
      + [api_database] connection: (hidden)

1 workload would change, and 1 would restart.
`, withoutWarnings(t.inlay(0, "", "diff -f nova/podconfig.yaml -f nova/configschema.yaml")))

	var configs v1alpha1.PodConfigList
	if t.must(cluster.Client.List(t.Context(), &configs, client.InNamespace(t.namespace))); len(configs.Items) > 0 {
		t.Errorf("diff wrote %v", configs.Items)
	}
}

func TestDiffSaysThatItCannotSeeAFileInTheImage(tt *testing.T) {
	t := newTerminal(tt)
	t.apply("nova/workload.yaml", "nova/inputs.yaml")
	t.startPod("nova-api")
	config := kube.PodConfig("image", `selector: {}, files: {f: {path: /f}}, conf: {f: {edits: [{delete: x}]}}`)
	t.equal(`Deployment/nova-api in NS (1 pod) would restart
  + file /f in nova-api
      (made from the container's own file when the pod starts; inlay render --base shows the result)

1 workload would change, and 1 would restart.
`, withoutWarnings(t.inlay(0, config, "diff -f -")))
}

func withoutWarnings(output string) string {
	isWarning := func(line string) bool { return strings.HasPrefix(line, "warning: ") }
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(output)), isWarning), "")
}

func TestDiffOfAConfigInUse(tt *testing.T) {
	t := newTerminal(tt)
	t.apply("nova/configschema.yaml", "nova/workload.yaml", "nova/inputs.yaml", "nova/podconfig.yaml")
	t.startPod("nova-api")
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: nova-db}, stringData: "
	for _, test := range []struct {
		code              int
		stdin, line, want string
	}{
		{0, "", "diff -f nova", "Nothing would change for any running pod."},
		{
			0, "", "diff -f nova/podconfig.yaml --set conf.nova_conf.default.debug=false",
			"would restart\n  ~ file /etc/nova/nova.conf in nova-api\n      ~ [DEFAULT] debug: true -> false\n\n",
		},
		{
			0, "", "diff -f nova/podconfig.yaml --set conf.nova_conf.default.debug=false,onChange=None",
			"would not restart: onChange is None",
		},
		{0, "", "diff -f nova/podconfig.yaml --set conf.nova_conf.default.debug=false -o json", `"restarts": true`},
		{0, "", "diff -f nova/podconfig.yaml --delete", "would restart\n  - mount /etc/ssl/corp"},
		{0, "", "diff -f layers/gpu.yaml", "selects no pod or workload"},
		{0, secret + "{password: c4nary}}", "diff -f -", "~ [api_database] connection: (hidden) -> (hidden)"},
		{0, secret + "{password: c4nary}}", "diff -f - -o json", `"restarts": true`},
		{0, secret + "{password: p@ss/word, other: c4nary}}", "diff -f -", "Nothing would change for any running pod."},
		{1, secret + "{other: c4nary}}", "diff -f -", `Secret "nova-db" has no key "password"`},
		{
			0, strings.Replace(t.example("nova/workload.yaml"), "/var/lib/nova", "/c4nary", 1), "diff -f -",
			"~ [DEFAULT] state_path: (hidden) -> (hidden)",
		},
		{1, "", "diff -f refused", `refused/podconfig.yaml:15: PodConfig "nova-mistakes": conf.nova_conf.default.debug: `},
		{0, "", "explain nova-example debug", "--set conf.nova_conf.default.debug=VALUE"},
		{1, "", "explain absent", `the cluster has no ConfigSchema "absent"`},
	} {
		got := t.inlay(test.code, test.stdin, test.line)
		if !strings.Contains(got, test.want) || strings.Contains(got, "c4nary") || strings.Contains(got, "p%40ss") ||
			strings.Contains(got, "/var/lib/nova") {
			t.Errorf("inlay %s printed\n%s\nwant %q, and nothing from a Secret", test.line, got, test.want)
		}
	}
}

func TestDiffRefusesWhatTheClusterRefuses(tt *testing.T) {
	t := newTerminal(tt)
	t.apply("nova/configschema.yaml", "nova/workload.yaml", "nova/inputs.yaml", "nova/podconfig.yaml")
	t.startPod("nova-api")
	mount := func(volume string) string {
		return kube.PodConfig("new", "selector: {}, mounts: [{name: a, mountPath: /a, volume: "+volume+"}]")
	}
	debug := func(name, value string) string {
		return kube.PodConfig(name,
			"selector: {}, files: {f: {path: /f, format: oslo}}, conf: {f: {default: {debug: "+value+"}}}") + "\n---\n"
	}
	t.must(cluster.Apply(t.Context(), t.namespace, debug("a", "true")+debug("b", "true")))
	for _, test := range []struct {
		code              int
		stdin, line, want string
	}{
		{0, mount("{emptyDir: {}}"), "diff -f -", "+ mount /a"},
		{1, mount("{hostPath: {path: /a}}"), "diff -f -", "host paths are off"},
		{1, mount("{nfs: {server: a, path: relative}}"), "diff -f -", "must be an absolute path"},
		{1, "", "diff -f nova/podconfig.yaml --set preview=true", "would lose this config"},
		{0, debug("a", "false") + debug("b", "false"), "diff -f -", "PodConfig/a: apply the rest of the input first"},
	} {
		if got := t.inlay(test.code, test.stdin, test.line); !strings.Contains(got, test.want) {
			t.Errorf("inlay %s printed\n%s\nwant %q", test.line, got, test.want)
		}
	}

	// Someone who may only read still gets a diff.
	reader, err := cluster.User(t.namespace)
	t.must(err)
	t.must(cluster.Apply(t.Context(), t.namespace, `
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: read},
  rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: read},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: read},
  subjects: [{kind: User, name: `+t.namespace+`}]}`))
	// Its schema is not in the namespace.
	_, err = cluster.Kubectl(t.Context(), "delete", "podconfig", "nova", "-n", t.namespace)
	t.must(err)
	got := t.inlay(0, mount("{emptyDir: {}}"), "diff -f - --kubeconfig "+reader.Kubeconfig)
	if !strings.Contains(got, "a dry run needs the right to create podconfigs") {
		t.Errorf("got %s", got)
	}
}

func TestNamesComeFromTheCluster(tt *testing.T) {
	t := newTerminal(tt)
	t.apply("nova/configschema.yaml", "nova/workload.yaml")
	pod := t.startPod("nova-api")
	binary, err := cluster.Binary()
	t.must(err)
	for line, want := range map[string]string{
		"__complete status -n " + t.namespace + " nova": pod.Name + "\n",
		"__complete diff -n " + t.namespace[:1]:         t.namespace + "\n",
		"__complete explain nova":                       "nova-example\n",
		"status -n absent":                              `the cluster has no namespace "absent"`,
	} {
		got, _ := cluster.Command(t.Context(), binary, strings.Fields(line)...).CombinedOutput()
		if !strings.Contains(string(got), want) {
			t.Errorf("inlay %s printed\n%s\nwant %q", line, got, want)
		}
	}
}

func TestDiffShowsARestartThatWasHeldBack(tt *testing.T) {
	t := newTerminal(tt)
	t.apply("nova/configschema.yaml", "nova/workload.yaml", "nova/inputs.yaml")
	t.startPod("nova-api")
	t.must(cluster.Apply(t.Context(), t.namespace, t.example("nova/podconfig.yaml")+"  onChange: None\n"))
	t.equal("Nothing would change for any running pod.\n",
		t.inlay(0, "", "diff -f nova/podconfig.yaml --set onChange=None"))
	t.equal(`Deployment/nova-api in NS (1 pod) would restart
  ~ earlier changes that onChange: None or a pause held back

1 workload would change, and 1 would restart.
`, t.inlay(0, "", "diff -f nova/podconfig.yaml"))
}

func TestOfflineCommandsAgreeWithTheWebhook(tt *testing.T) {
	t := newTerminal(tt)
	t.apply("nova/configschema.yaml", "nova/workload.yaml", "nova/inputs.yaml", "nova/podconfig.yaml",
		"every-file/service.yaml")
	saved, err := cluster.Kubectl(t.Context(), "get", "deployments,secrets,configmaps,podconfigs", "-n", t.namespace,
		"-o", "yaml")
	t.must(err)

	var injected struct{ Items []appsv1.Deployment }
	agent := t.startPod("widget").Spec.InitContainers[0]
	output := t.inlay(0, saved,
		"inject -f - -f nova/configschema.yaml -o json --agent-image "+agent.Image+" --agent-pull-policy "+
			string(agent.ImagePullPolicy))
	if t.must(json.Unmarshal([]byte(withoutWarnings(output)), &injected)); len(injected.Items) != 2 {
		t.Fatalf("got %s", output)
	}
	for _, deployment := range injected.Items {
		admitted := t.startPod(deployment.Name)

		// The API server adds its defaults to the offline pod, and the label keeps the webhook from adding anything.
		offline := &corev1.Pod{ObjectMeta: deployment.Spec.Template.ObjectMeta, Spec: deployment.Spec.Template.Spec}
		offline.Namespace, offline.Name = t.namespace, "offline"
		offline.Labels = map[string]string{v1alpha1.IgnoreLabel: "true"}
		t.must(cluster.Client.Create(t.Context(), offline, client.DryRunAll))
		if diff := cmp.Diff(admitted.Spec, offline.Spec) + cmp.Diff(admitted.Annotations, offline.Annotations); diff != "" {
			t.Errorf("%s: %s", deployment.Name, diff)
		}

		for _, file := range plan.ParseRecord(admitted.Annotations[v1alpha1.RevisionsAnnotation]).Files {
			var stored corev1.Secret
			t.must(cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: t.namespace, Name: file.Revision}, &stored))
			rendered := t.inlay(0, saved, "render -f - -f nova/configschema.yaml --for "+deployment.Name+" --file "+file.Path)
			t.equal(string(stored.Data[plan.ContentKey]), withoutWarnings(rendered))
		}
	}
}

func TestRenderRefusesWhatTheCRDRefuses(tt *testing.T) {
	t := newTerminal(tt)
	for _, spec := range []string{
		"onChange: restart",
		"files: {a: {path: /a, format: hcl}}",
		"files: {a: {path: /a, comments: all}}",
		"files: {a: {path: /a, owner: {uid: -1}}}",
		"files: {a: {path: /a, owner: {uid: 1, gid: 2147483648}}}",
		"files: {a: {path: /a, base: {secretKeyRef: {name: a}}}}",
		"files: {a: {format: raw}}",
		"mounts: [{name: A_b, mountPath: /a, volume: {emptyDir: {}}}]",
		"mounts: [{name: a, mountPath: /a, volume: {emptyDir: {}}}, {name: a, mountPath: /b, volume: {emptyDir: {}}}]",
		"env: [{value: a}]",
		"priority: 2147483648",
		"onChange: ''",
		"files: {a: {path: /a, containers: [b, b]}}",
		"files: {a: {path: /a, owner: {gid: 1}}}",
		"env: [{name: a, valueFrom: {fieldRef: {}}}]",
		"mounts: [{name: a, mountPath: /a, volume: {persistentVolumeClaim: {}}}]",
	} {
		config := "apiVersion: inlay.dev/v1alpha1\nkind: PodConfig\nmetadata: {name: a}\nspec: {" + spec + "}"
		if err := cluster.Apply(t.Context(), t.namespace, config, client.DryRunAll); err == nil {
			t.Errorf("the cluster takes %s", spec)
		}
		t.inlay(1, config, "render -f -")
	}
}
