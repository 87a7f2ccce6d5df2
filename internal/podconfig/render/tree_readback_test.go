package render

import (
	"bytes"
	stdjson "encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v4"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/format/tree"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

// lookalikes are text that some reader takes for another type, or for syntax.
var lookalikes = strings.Fields(`y N yes No ON off true Null ~ 0440 0o7 0x1f 0b1 1_000 _1 1e3 .5 .inf .NaN nan inf
	1:30 2001-01-01 2001-01-01T00:00:00Z = << --- ... ? | > &a *a !t e3 E1 /a a/b a.b a-`)

// randomTreeValue returns a value as encoding/json would decode it.
func randomTreeValue(random *rand.Rand, depth int) any {
	switch choice := random.IntN(12); {
	case choice == 0:
		return float64(random.Int64N(1<<random.IntN(53))) * float64(1-2*random.IntN(2))
	case choice == 1:
		return random.NormFloat64() * []float64{1e-9, 1, 1e9}[random.IntN(3)]
	case choice == 2:
		return random.IntN(2) == 0
	case choice == 3 && depth < 3:
		list := []any{}
		for range random.IntN(3) {
			list = append(list, randomTreeValue(random, depth+1))
		}
		return list
	case choice == 4 && depth < 3:
		members := map[string]any{}
		for range random.IntN(3) {
			members[randomTreeText(random)] = randomTreeValue(random, depth+1)
		}
		return members
	}
	return randomTreeText(random)
}

func randomTreeText(random *rand.Rand) string {
	if random.IntN(4) == 0 {
		return lookalikes[random.IntN(len(lookalikes))]
	}
	return randomText(random)
}

// treeReaders has, for each format, a base with a line for each key, and the Go function that reads a file.
var treeReaders = map[v1alpha1.Format]struct {
	opening, line, closing string
	unmarshal              func([]byte, any) error
}{
	v1alpha1.FormatYAML: {"", "k%d: 'old'  # c\n", "", yaml.Unmarshal},
	v1alpha1.FormatJSON: {"{\n", "  \"k%d\": \"old\",\n", "  \"last\": 1\n}\n", stdjson.Unmarshal},
	v1alpha1.FormatTOML: {"", "k%d = 'old'  # c\n", "", toml.Unmarshal},
}

// Half of the values replace one in the base, and half are added.
func TestTreeReadersReadBackTenThousandValues(t *testing.T) {
	for name, reader := range treeReaders {
		t.Run(string(name), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(5, 6))
			base := []byte(reader.opening + numbered(reader.line, 500) + reader.closing)
			var wanted []map[string]any
			var files [][]byte
			for range 10 {
				want := map[string]any{"last": 2.0, strings.Repeat("long ", 200): "key"}
				for i := range 1000 {
					want[fmt.Sprint("k", i)] = randomTreeValue(random, 0)
				}
				in := Input{Format: name, Base: base, Layers: []Layer{{Conf: marshal(want)}}}
				wanted, files = append(wanted, want), append(files, mustRender(t, in).Content)
			}
			for i, byPython := range withFile[map[string]any](t, pythonReaders[name], files...) {
				compare(t, wanted[i], byPython)
				var read, byGo map[string]any
				if err := reader.unmarshal(files[i], &read); err != nil {
					t.Fatal(err)
				}
				// JSON turns Go's integers into floats, which is what was given.
				if err := stdjson.Unmarshal(marshal(read), &byGo); err != nil {
					t.Fatal(err)
				}
				compare(t, wanted[i], byGo)
			}
		})
	}
}

// scalarEdits returns a conf for each one-line scalar within n, which sets it to "changed".
func scalarEdits(n *tree.Node) []any {
	if len(n.Entries) == 0 {
		if n.Is(tree.List) || n.Is(tree.Map) || len(n.Text) > 60 || strings.Contains(n.Text, "\n") {
			return nil
		}
		return []any{"changed"}
	}
	var confs []any
	for i, entry := range n.Entries {
		for _, inner := range scalarEdits(entry.Value) {
			conf := map[string]any{entry.Step(i): inner}
			if n.Is(tree.List) {
				conf = map[string]any{editListKey: map[string]any{"key": byPosition, "change": conf}}
			}
			confs = append(confs, conf)
		}
	}
	return confs
}

func TestSettingAValueInARealFileChangesOnlyItsLine(t *testing.T) {
	t.Parallel()
	for name, most := range map[string]int{
		"charts/prometheus.yml":               500,
		"charts/alertmanager.yml":             500,
		"charts/loki.yaml":                    500,
		"charts/otel-collector.yaml":          500,
		"openstack-helm/keystone/values.yaml": 15,
		"openstack-helm/nova/values.yaml":     15,
	} {
		base := shareddata.Read(t, name)
		confs := scalarEdits(tree.YAML.Read(base).Root)
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(confs), func(i, j int) { confs[i], confs[j] = confs[j], confs[i] })
		if len(confs) < 5 {
			t.Errorf("%s has only %d values", name, len(confs))
		}
		for _, conf := range confs[:min(most, len(confs))] {
			result := mustRender(t, Input{Format: v1alpha1.FormatYAML, Base: base, Layers: []Layer{{Conf: marshal(conf)}}})
			removed, added := changedLines(base, result.Content)
			if strings.Contains(removed+added, "\n") || !strings.Contains(added, "changed") {
				t.Errorf("%s: %s changes %q to %q", name, marshal(conf), removed, added)
			}
		}
	}
}

func TestOpenStackHelmsEmptyFilesTakeAValue(t *testing.T) {
	for _, c := range []struct {
		file   string
		format v1alpha1.Format
		want   string
	}{
		{"keystone/etc/policy.yaml", v1alpha1.FormatPolicy, "\"a:b\": \"role:c\"\n"},
		{"nova/etc/policy.yaml", v1alpha1.FormatPolicy, "\"a:b\": \"role:c\"\n"},
		{"keystone/etc/access_rules.json", v1alpha1.FormatJSON, "{\n  \"a:b\": \"role:c\"\n}"},
	} {
		in := Input{Path: c.file, Format: c.format, Base: shareddata.Read(t, "openstack-helm/"+c.file)}
		in.Layers = layers(`"a:b": "role:c"`)
		if diff := cmp.Diff(c.want, string(mustRender(t, in).Content)); diff != "" {
			t.Errorf("%s: %s", c.file, diff)
		}
	}
}

func TestPromtoolAcceptsAnEditedChartsFile(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("promtool"); err != nil {
		shareddata.Skip(t, "needs promtool (prometheus)")
	}
	base := shareddata.Read(t, "charts/prometheus.yml")
	// Debian builds Prometheus without Kubernetes discovery.
	var jobs []string
	for _, job := range tree.YAML.Read(base).Root.Get("scrape_configs").Entries {
		jobs = append(jobs, job.Value.Get("job_name").Text+": {kubernetes_sd_configs: {unset: true}}")
	}
	noDiscovery := "scrape_configs: {editList: {key: job_name, change: {" + strings.Join(jobs, ", ") + "}}}"
	result := mustRender(t, Input{Format: v1alpha1.FormatYAML, Base: base, Layers: layers(noDiscovery, `
global: {scrape_interval: 30s, external_labels: {cluster: "no"}}
scrape_configs:
  editList:
    key: job_name
    change: {kubernetes-nodes: {scrape_interval: 5m}}
    remove: [kubernetes-pods-slow]
    append: [{job_name: mine, static_configs: [{targets: ["db:9187"]}]}]`)})
	if len(result.Findings) > 0 || bytes.Contains(result.Content, []byte("job_name: kubernetes-pods-slow")) {
		t.Fatalf("%v\n%s", result.Findings, result.Content)
	}
	file := filepath.Join(t.TempDir(), "prometheus.yml")
	if err := os.WriteFile(file, result.Content, 0o600); err != nil {
		t.Fatal(err)
	}
	said, err := exec.CommandContext(t.Context(), "promtool", "check", "config", "--syntax-only", file).CombinedOutput()
	if err != nil {
		t.Errorf("%v: %s", err, said)
	}
}

func TestTreesThatMeanTheSame(t *testing.T) {
	for _, c := range []struct {
		format v1alpha1.Format
		a, b   string
		same   bool
	}{
		{v1alpha1.FormatYAML, "a: [x, 1]\nb: &b {c: d}\ne: *b\n", "# c\na:\n  - 'x'\n  - 1\nb: {c: d}\ne: {c: d}", true},
		{v1alpha1.FormatYAML, "a: 1\n---\nb: 2\n", "a: 1 # c\n---\nb: 2\n", true},
		{v1alpha1.FormatYAML, "a: 1\nb: 2", "b: 2\na: 1", true},
		{v1alpha1.FormatJSON, `{"a": "\u0078"}`, "{\n // c\n \"a\": \"x\",\n}", true},
		{v1alpha1.FormatTOML, "[a]\nb = 'x' # c\n", `a.b = "x"`, true},
		{v1alpha1.FormatPolicy, "", "# nothing\n{}", true},
		{v1alpha1.FormatPolicy, "a: role:a", `"a": "role:a"`, true},
		{v1alpha1.FormatYAML, "a: no", "a: 'no'", false},
		{v1alpha1.FormatYAML, "a: 1", "a: '1'", false},
		{v1alpha1.FormatYAML, "a: 1", "a: 1.0", false},
		{v1alpha1.FormatYAML, "a: [1, 2]", "a: [2, 1]", false},
		{v1alpha1.FormatYAML, "a: !env X", "a: X", false},
		{v1alpha1.FormatYAML, "a: |\n  x\n  # c\n", "a: |\n  x\n", false},
		{v1alpha1.FormatYAML, "a: 1\n---\nb: 2\n", "- a: 1\n- b: 2\n", false},
		{v1alpha1.FormatYAML, "a: ${X}", "a: '${X}'", false},
		{v1alpha1.FormatYAML, "a: 1", "a: [", false},
		{v1alpha1.FormatJSON, `{"a": null}`, `{}`, false},
		{v1alpha1.FormatTOML, "a = 2001-01-01", "a = '2001-01-01'", false},
	} {
		result := mustRender(t, Input{Format: c.format, Base: []byte(c.a)})
		if got := result.SameSettings([]byte(c.b)); got != c.same {
			t.Errorf("%s: %q and %q: got %v", c.format, c.a, c.b, got)
		}
	}
}
