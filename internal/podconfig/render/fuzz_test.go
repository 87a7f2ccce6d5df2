package render

import (
	"bytes"
	"slices"
	"testing"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
)

var fuzzFiles = []string{
	"[DEFAULT]\napi_port: '1'\n# c\n[api]\nname = $a\\$\n  b\n",
	"[pipeline:a]\n pipeline = %(b)s\n\n  c\n[loggers]\nkeys=root\n",
	"a: &x {b: [1, ~]}\nc: {<<: *x}\nd: |\n  e\n",
	`{"a": {"b": 1.0}}`,
}

// FuzzFile reaches the reader of confs and every format's parser.
func FuzzFile(f *testing.F) {
	for i := range formats {
		for _, file := range fuzzFiles {
			f.Add(uint8(i), []byte(file),
				conf(
					`{api: {alias: [a], port: {unset: true}, misc: "a = b", name: {template: "{p}", values: {p: `+fromSecret+`}}}}`))
		}
		f.Add(uint8(i), []byte{}, conf(`{a: "role:a or (not b:c)", override: {base64: YTog}}`))
	}
	f.Fuzz(func(t *testing.T, format uint8, base, conf []byte) {
		in := Input{
			Format: formats[int(format)%len(formats)],
			Base:   base,
			Layers: []Layer{{Config: podconfig.KeyOf("a"), File: "f", Conf: conf}},
			Values: secret("a$b"),
		}
		if in.Format == v1alpha1.FormatOslo {
			in.Schema = app
		}
		result, again := File(in), File(in)
		if !bytes.Equal(result.Content, again.Content) || !slices.Equal(result.Findings, again.Findings) {
			t.Fatal("two runs differ")
		}
		for _, refusal := range result.Findings.Refusals() {
			if refusal.Config.IsZero() {
				t.Fatalf("the base refuses: %s", refusal)
			}
		}
		// A second byte-order mark is part of a name, but would be dropped by a second reading.
		if result.document == nil || bytes.HasPrefix(result.Content, byteOrderMark) {
			return
		}
		meant, written := result.document.Settings(), Stored(result.Content, false).settingsAs(in.Format)
		if meant != nil && !sameValues(meant, written) {
			t.Fatalf("%q reads back as %v, but %v was meant", result.Content, written, meant)
		}
	})
}

func FuzzImport(f *testing.F) {
	for i := range formats {
		for _, file := range fuzzFiles {
			f.Add(uint8(i), []byte(file))
		}
	}
	f.Fuzz(func(t *testing.T, choice uint8, content []byte) {
		format := formats[int(choice)%len(formats)]
		conf, err := Import(format, content)
		if err != nil {
			return
		}
		result := mustRender(t, Input{Format: format, Layers: []Layer{{Conf: conf}}})
		if changes := Diff(Stored(content, false), result); len(changes) > 0 && !bytes.HasPrefix(content, byteOrderMark) {
			t.Fatalf("%s changes %v", conf, changes)
		}
	})
}

var byteOrderMark = []byte("\ufeff")
