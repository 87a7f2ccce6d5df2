package manifest

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

func TestLoad(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.MkdirAll("dir/empty", 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"dir/a.yaml":  "\ufeff---\r\n# empty\r\n---\r\napiVersion: v1\r\nkind: Secret\r\nmetadata: {name: a, namespace: ns}",
		"dir/b.json":  `{"apiVersion": "v1", "kind": "PodList", "items": [` + "\n" + `{"metadata": {"name": "b"}}]}`,
		"dir/c.txt":   "not read",
		"values.yaml": "# values\nreplicas: 1\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	stdin := strings.NewReader(
		"apiVersion: v1\nkind: List\nitems:\n- {apiVersion: apps/v1, kind: Deployment, metadata: {name: c}}\n")
	documents, err := Load([]string{"dir", "-", "./dir/a.yaml"}, stdin)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, d := range documents {
		got = append(got, fmt.Sprintf("%s:%d %s group=%s namespace=%s", d.File, d.Line, d, d.Group(), d.Namespace))
	}
	want := []string{
		"dir/a.yaml:4 Secret/a group= namespace=ns",
		"dir/b.json:2 Pod/b group= namespace=",
		"<stdin>:4 Deployment/c group=apps namespace=",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	_, err = Load([]string{"missing.yaml", "dir/empty", "values.yaml"}, nil)
	if diff := cmp.Diff(`missing.yaml: no such file or directory
dir/empty: the directory has no .yaml, .yml or .json file; subdirectories are not read
values.yaml:2: this is not a Kubernetes object: it needs both apiVersion and kind`, fmt.Sprint(err)); diff != "" {
		t.Error(diff)
	}
}

func parseOne(t *testing.T, text string) Document {
	t.Helper()
	documents, err := Parse("f.yaml", []byte(text))
	if err != nil || len(documents) != 1 {
		t.Fatalf("got %d documents, %v", len(documents), err)
	}
	return documents[0]
}

func TestDecode(t *testing.T) {
	var config v1alpha1.PodConfig
	err := parseOne(t, `apiVersion: inlay.dev/v1alpha1
kind: PodConfig
metadata: {name: nova, creationTimestamp: null}
spec:
  files: {a: {path: /a, mode: 0440, readOnly: no}}
  conf: {a: {any: {thing: 1}}}
  env: [{name: A, value: b, containers: [c]}]
  mounts: [{name: m, mountPath: /m, volume: {secret: {secretName: s}}}]
`).Decode(&config)
	if err != nil {
		t.Fatal(err)
	}
	file := config.Spec.Files["a"]
	got := fmt.Sprintf("%s %o %v %s %s",
		config.Kind, file.Mode.IntVal, *file.ReadOnly, config.Spec.Conf["a"].Raw, config.Spec.Env[0].Value)
	if want := `PodConfig 440 false {"any":{"thing":1}} b`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDecodeListsEveryMisspeltField(t *testing.T) {
	err := parseOne(t, `apiVersion: inlay.dev/v1alpha1
kind: PodConfig
metadata: {name: nova}
spec:
  files:
    a: {pth: /a}
  mounts:
    - mountpath: /m
      banana: 1
  env:
    - {name: A, value: 1}
`).Decode(&v1alpha1.PodConfig{})
	if diff := cmp.Diff(`f.yaml:6: PodConfig/nova: unknown field "spec.files.a.pth"; did you mean "path"?
f.yaml:8: PodConfig/nova: unknown field "spec.mounts[0].mountpath"; did you mean "mountPath"?
f.yaml:9: PodConfig/nova: unknown field "spec.mounts[0].banana"
f.yaml:11: PodConfig/nova: spec.env[0].value must be a string; put it in quotes`, fmt.Sprint(err)); diff != "" {
		t.Error(diff)
	}
}

func TestDecodeKeepsValuesOutOfErrors(t *testing.T) {
	secret := parseOne(t, "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\ndata: {password: hunter2!}")
	err := secret.Decode(&corev1.Secret{})
	if want := "f.yaml:4: Secret/db: data.password must be base64 text"; fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{apiVersion: v1, kind: List,
		items: [{apiVersion: a/b, kind: PodConfig, spec: {mounts: [{name: 1}], files: {yes: {mode: []}}}}]}`)
	f.Add("apiVersion: a\nkind: b\nspec: &a {env: [{nme: x}]}\nstatus: {<<: *a}")
	f.Fuzz(func(t *testing.T, text string) {
		documents, _ := Parse("f.yaml", []byte(text))
		for _, d := range documents {
			if err := d.Decode(&v1alpha1.PodConfig{}); err != nil && !strings.HasPrefix(err.Error(), "f.yaml:") {
				t.Errorf("the error does not name the file: %v", err)
			}
		}
	})
}
