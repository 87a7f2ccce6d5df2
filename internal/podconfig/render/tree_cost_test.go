package render

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// numbered repeats a pattern that has one %d.
func numbered(pattern string, count int) string {
	var out []byte
	for i := range count {
		out = fmt.Appendf(out, pattern, i)
	}
	return string(out)
}

func TestARenderOfATreeTakesUnder100MiB(t *testing.T) {
	laughs := []byte("a0: &a0 [x, x, x, x, x, x, x, x, x]\n")
	for i := 1; i < 40; i++ {
		laughs = fmt.Appendf(laughs, "a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	onlyText := loadSchema("text", []byte(`{"$schema": "http://json-schema.org/draft-07/schema#",
		"additionalProperties": {"type": "string"}}`))
	for _, c := range []struct {
		name    string
		format  v1alpha1.Format
		base    string
		schema  *schema.Schema
		refused bool
	}{
		{"aliases of aliases", v1alpha1.FormatYAML, string(laughs), nil, true},
		{"aliases of long text", v1alpha1.FormatYAML,
			"a: &a " + strings.Repeat("x", 800_000) + "\nb: [" + strings.Repeat("*a,", 40_000) + "]", nil, true},
		{"merge keys", v1alpha1.FormatYAML,
			"a: &a\n" + numbered("  k%d: 1\n", 10_000) + numbered("b%d: {<<: *a}\n", 10_000), nil, true},
		{"an anchor that is edited", v1alpha1.FormatYAML,
			"z: &a\n" + numbered("  k%d: 1\n", 220) + numbered("b%d: *a\n", 220), nil, false},
		{"too many values", v1alpha1.FormatYAML, "a: [" + strings.Repeat("1,", 500_000) + "]", nil, true},
		{"comments", v1alpha1.FormatYAML, "a: 1\n" + strings.Repeat("#\n\n", 340_000), nil, false},
		{"documents", v1alpha1.FormatYAML, strings.Repeat("--- a\n", 49_000), nil, true},
		{"the most YAML keys", v1alpha1.FormatYAML, numbered("k%014d: 1\n", 49_000), nil, false},
		{"the most faults", v1alpha1.FormatYAML, numbered("k%014d: 1\n", 49_000), onlyText, true},
		{"the most JSON maps", v1alpha1.FormatJSON, `{"a": [` + strings.Repeat("{},", 49_000) + "{}]}", nil, false},
		{"a wide TOML table", v1alpha1.FormatTOML, numbered("[k%d]\n", 49_000), nil, true},
		{"the most TOML keys", v1alpha1.FormatTOML, strings.Repeat("[[a]]\n"+numbered("k%010d.b=1\n", 1900), 13), nil, false},
	} {
		in := Input{Format: c.format, Base: []byte(c.base), Schema: c.schema, Layers: layers(`z: {k0: 2}`)}
		var result Result
		start := time.Now()
		peak := peakHeap(func() { result = File(in) })
		t.Logf("%s: %d KiB took %d MiB and %s", c.name, len(c.base)>>10, peak>>20, time.Since(start))
		if peak > 100<<20 || len(c.base) > MaxBytes || result.Findings.Refused() != c.refused {
			t.Errorf("%s: %d bytes took %d MiB: %.300s", c.name, len(c.base), peak>>20, result.Findings.Refusal())
		}
	}
}

// BenchmarkTrees sets one value in a file of a chart's usual size, and in one ten times as large.
func BenchmarkTrees(b *testing.B) {
	for _, c := range []struct {
		format                 v1alpha1.Format
		opening, item, closing string
		conf                   string
	}{
		{v1alpha1.FormatYAML, "", "job%d:\n  # c\n  every: 1m\n  targets: ['a:1', 'b:2']\n  tls: {verify: true}\n", "",
			`job7: {every: 5m}`},
		{
			v1alpha1.FormatJSON, "{\n",
			`  "job%d": {"every": "1m", "targets": ["a:1", "b:2"], "tls": {"verify": true}},` + "\n", "}\n",
			`job7: {every: 5m}`,
		},
		{
			v1alpha1.FormatTOML, "", "[job%d]\n# c\nevery = '1m'\ntargets = ['a:1', 'b:2']\ntls = {verify = true}\n", "",
			`job7: {every: 5m}`,
		},
		{
			v1alpha1.FormatPolicy, "",
			`"compute:server:action%d": "role:admin or (role:member and project_id:%%(project_id)s)"` + "\n", "", `a: "!"`,
		},
	} {
		for _, items := range []int{100, 1000} {
			base := c.opening + numbered(c.item, items) + c.closing
			in := Input{Format: c.format, Base: []byte(base), Layers: layers(c.conf)}
			b.Run(fmt.Sprintf("%s/%dKiB", c.format, len(base)>>10), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					mustRender(b, in)
				}
			})
		}
	}
}
