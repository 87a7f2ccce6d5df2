package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

var formats = append(slices.Sorted(maps.Keys(fileFormats)), v1alpha1.FormatRaw)

const canary = "canary"

// TestNoSecretIsShown puts a canary, in shapes that provoke each kind of finding, wherever a Secret can reach.
func TestNoSecretIsShown(t *testing.T) {
	t.Parallel()
	values := []string{
		"CANARY", "pa$CANARY", "${CANARY.x}", "%(CANARY)s", "5%CANARY", "CANARY\r", "CANARY\n\nx", " CANARY, x",
		"CANARY\xff", "*CANARY", "!CANARY x", "!!int CANARY", "[CANARY", "\"CANARY\\q\"", "'CANARY", "%CANARY",
		"x\nCANARY\nCANARY=",
	}
	// These make the canary a name in a well-formed file.
	names := []string{"[{name: CANARY, a: 1}]", "CANARY = 1", "x\nCANARY=", "{CANARY: 1, CANARY: 2}", "x\n[CANARY]\nk = v"}
	files := []string{
		"[api]\nport = @\nmode = @\nname = @\nlabels = @\nunknown = @\n[DEFAULT]\nenabled_backends = @\napi_port = @\n",
		"[pipeline:main]\n" +
			"pipeline = @\n" +
			"[loggers]\n" +
			"keys = root,@\n" +
			"[handlers]\n" +
			"keys = a\n" +
			"[logger_root]\n" +
			"level = @\n" +
			"propagate = @\n" +
			"handlers = @\n",
		"api:\n  name: @\n  list: [@]\nrule: @\n", `{"api": {"name": "@", "list": ["@"]}, "rule": "@"}`, "@",
		"rule = '@'\n[api]\nname = '@'\n'@' = 1\n",
	}
	var confs []string
	for _, value := range []string{
		"@",
		"[@, x]",
		"{k: @}",
		"[{k: @}]",
		"{type: multistring, values: [@, @]}",
		`{template: "[$x {p} %(x)s]", values: {p: @}}`,
		"{literal: @}",
	} {
		for _, shape := range []string{
			"api: {port: @, mode: @, labels: @, filters: @, alias: @, misc: @}",
			"api: {name: @}",
			"api: {filters: @}",
			"api: {labels: @}",
			"rule: @",
			"rule: [{name: @, a: 1}]",
			"override: @",
			`{"pipeline:main": {pipeline: @}, loggers: {keys: @}, logger_root: {level: @, handlers: @}}`,
		} {
			confs = append(confs, strings.ReplaceAll(shape, "@", strings.ReplaceAll(value, "@", fromSecret)))
		}
	}
	// Inputs are converted once, as that costs more than rendering.
	secretLayers := layers(confs...)
	edits := layers(`{}`, `api: {name: x, port: {unset: true}, list: {unset: true}, misc: "mode = safe"}`, `rule: "@"`,
		`override: x`,
		`api: {name: {editList: {append: [x], remove: [y1]}}, filters: {editList: {append: [$x]}}}`,
		`edits: [{delete: port}]`,
		`override: `+fromSecret)

	findings, changes := 0, 0
	check := func(in Input, before Result) {
		result := File(in)
		diffs := [][]Change{
			Diff(before, result),
			Diff(result, before),
			Diff(Result{Format: v1alpha1.FormatRaw}, Stored(in.Base, true)),
			Diff(result, Result{Format: v1alpha1.FormatRaw}),
		}
		findings, changes = findings+len(result.Findings), changes+len(diffs[0])
		if said := fmt.Sprint(result.Findings, diffs); strings.Contains(strings.ToLower(said), canary) {
			t.Fatalf("%s: %s\nbase %q\nconf %s\nvalues %q",
				in.Format, said, in.Base, in.Layers[0].Conf, slices.Collect(maps.Values(in.Values)))
		}
	}
	for _, format := range formats {
		in := Input{Format: format, Comments: v1alpha1.CommentsNone}
		if format == v1alpha1.FormatOslo {
			in.Schema = app
		}
		for _, value := range append(values, names...) {
			in.Base, in.BaseSecret, in.Values = nil, false, secret(value)
			for _, layer := range secretLayers {
				in.Layers = []Layer{layer}
				check(in, Stored(nil, false))
			}
			for _, file := range files {
				content := strings.ReplaceAll(file, "@", value)
				in.Base, in.BaseSecret, in.Values = []byte(content), true, secret(content)
				in.DropIns = []DropIn{{Path: "/d/a.conf", Content: in.Base, Secret: true}}
				for _, layer := range edits {
					in.Layers = []Layer{layer}
					check(in, Stored(in.Base, true))
				}
			}
		}
	}
	if findings < 1000 || changes < 1000 {
		t.Errorf("only %d findings and %d changes were provoked", findings, changes)
	}
}

func TestABrokenSecretBaseNamesItsLineAndCause(t *testing.T) {
	for _, test := range []struct {
		format     v1alpha1.Format
		base, want string
	}{
		{
			v1alpha1.FormatYAML, "a:\n\tb: c4nary\n",
			"line 2: not valid YAML; line 2 is indented with a tab, and YAML needs spaces",
		},
		{v1alpha1.FormatYAML, "a: [c4nary\n", "not valid YAML, or past the limits"},
		{v1alpha1.FormatJSON, "\ufeff{\n  \"a\": 1,\n  c4nary\n}", "line 3: not valid JSON"},
		{v1alpha1.FormatJSON, "{}\nc4nary", "line 2: not valid JSON"},
		{v1alpha1.FormatJSON, "{\"c4nary\":\n", "line 2: not valid JSON"},
	} {
		in := Input{
			Path:       "/f",
			Format:     test.format,
			Base:       []byte(test.base),
			BaseSecret: true,
			Layers:     []Layer{{File: "f", Conf: []byte(`{"a": 1}`)}},
		}
		got := fmt.Sprint(File(in).Findings.Refusals())
		if !strings.Contains(got, test.want) || strings.Contains(got, "c4nary") {
			t.Errorf("%q: got %s, want %s", test.base, got, test.want)
		}
	}
}
