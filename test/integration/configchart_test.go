package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/cli/setflag"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

func (t terminal) valuesFile(values string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "values.yaml")
	t.must(os.WriteFile(path, []byte(values), 0o600))
	return path
}

// parentChart returns a copy of the example chart, with inlay-config in place as its dependency.
func (t terminal) parentChart() string {
	t.Helper()
	dir := t.TempDir()
	t.must(os.CopyFS(dir, os.DirFS(filepath.Join(shareddata.Root(), "manifests", "examples", "helm", "nova"))))
	t.must(os.RemoveAll(filepath.Join(dir, "charts")))
	t.must(os.CopyFS(filepath.Join(dir, "charts", "inlay-config"), os.DirFS(configChart())))
	return dir
}

func configChart() string { return filepath.Join(shareddata.Root(), "charts", "inlay-config") }

func TestConfigChartCarriesValuesUnharmed(tt *testing.T) {
	t := newTerminal(tt)
	_, err := cluster.Helm(t.Context(), "install", "tuning", configChart(), "--namespace", t.namespace, "--values",
		t.valuesFile(`
selector: {}
files:
  a: {path: /a, format: oslo, mode: 0440}
  gone: null
  z: {path: /z, mode: "0440", readOnly: false}
conf:
  a:
    default: {million: 1000000, big: 9007199254740991, zero: 0, "off": false, empty: "", nothing: null, ratio: 1.5,
      template: "{{ .Release.Name }}"}
  z: {override: "---\nyes\n\n\n"}
`), "--set", `conf.a.x\.y.set=1000000`)
	t.must(err)
	saved, err := cluster.Kubectl(t.Context(), "get", "podconfig", "tuning", "--namespace", t.namespace, "-o", "yaml")
	t.must(err)
	t.equal("---\nyes\n\n\n", t.inlay(0, saved, "render -f - --file z"))
	got := t.inlay(0, saved, "render -f - --file a")
	for _, want := range []string{
		"million = 1000000\n", "big = 9007199254740991\n", "zero = 0\n", "off = false\n", "empty =", "ratio = 1.5\n",
		"[x.y]\nset = 1000000\n", "{{ .Release.Name }}",
	} {
		if !strings.Contains(got, want) || strings.Contains(got, "nothing") {
			t.Errorf("want %q, and no null, in\n%s", want, got)
		}
	}
	var config v1alpha1.PodConfig
	t.must(cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: t.namespace, Name: "tuning"}, &config))
	if config.Spec.Selector == nil {
		t.Error("the empty selector, which means every pod, was dropped")
	}
}

func TestConfigChartRefusesMistakes(tt *testing.T) {
	t := newTerminal(tt)
	parent := t.parentChart()
	for _, test := range []struct{ chart, set, want string }{
		{configChart(), "file.a.path=/a", "file"},
		{configChart(), "files.a.path=/a,files.a.fromat=oslo", "fromat"},
		{configChart(), "files.a.path=a", "path"},
		{configChart(), "conf.a.default.debug=true", "conf.a names no file; set files.a.path"},
		{parent, "conf.nova.default.debug=true", "conf.nova names no file; set files.nova.path, or use one of: nova_conf"},
		{parent, "podConfig.priorty=1", "podConfig.priorty is not a setting"},
	} {
		_, err := cluster.Helm(t.Context(), "template", "x", test.chart, "--set", test.set)
		if _, stderr, _ := strings.Cut(fmt.Sprint(err), "\n"); !strings.Contains(stderr, test.want) {
			t.Errorf("--set %s: got %v, want %s", test.set, err, test.want)
		}
	}
}

func TestParentChartGivesItsPodsTheValue(tt *testing.T) {
	t := newTerminal(tt)
	manifests, err := cluster.Helm(t.Context(), "template", "prod", t.parentChart(), "--set",
		"conf.nova_conf.default.debug=true,podConfig.priority=5")
	t.must(err)
	if strings.Count(manifests, "kind: PodConfig") != 1 ||
		!strings.Contains(manifests, `inlay.dev/require: "prod-nova"`) || !strings.Contains(manifests, "priority: 5") {
		t.Errorf("got\n%s", manifests)
	}
	t.namespace = "default"
	if got := t.inlay(0, manifests, "render -f - --for prod --file nova_conf"); !strings.Contains(got, "debug = true\n") {
		t.Errorf("got\n%s", got)
	}
}

func TestSetFlagAgreesWithHelm(tt *testing.T) {
	t := newTerminal(tt)
	const set = `conf.a.t=TRUE,conf.a.f=false,conf.a.zero=0,conf.a.octal=0440,conf.a.minus=-01,conf.a.plus=+1,` +
		`conf.a.fraction=2.10,conf.a.word=no,` +
		`conf.a.list={x,1,true,},conf.a.none={},conf.a.brackets=[],conf.a.empty=,conf.a.eq=a=b,` +
		`conf.a.escaped=a\,b\\c,conf.a.dot\.ted:key=日本語,` +
		`conf.a.items[1].k=v,conf.a.huge=99999999999999999999`
	manifests, err := cluster.Helm(t.Context(), "template", "x", configChart(), "--set", "files.a.path=/a", "--set", set)
	t.must(err)
	documents, err := manifest.Parse("helm", []byte(manifests))
	t.must(err)
	var config v1alpha1.PodConfig
	t.must(documents[0].Decode(&config))

	assignments, err := setflag.Parse(set, false)
	t.must(err)
	var ours []byte
	for _, assignment := range assignments {
		ours, err = assignment.Apply(ours)
		t.must(err)
	}
	t.equal(`{"conf":{"a":`+string(config.Spec.Conf["a"].Raw)+`}}`, string(ours))
}
