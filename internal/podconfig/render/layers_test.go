package render

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
)

func TestLayers(t *testing.T) {
	const override = `override: "[api]\r\nport=1"`
	run(t, v1alpha1.FormatOslo, app, []example{
		{
			name: "priority",
			in: Input{
				Layers: layers(`api: {port: 1, name: a, alias: [a, b]}`, `api: {port: 2, name: {unset: true}, alias: [c]}`),
			},
			want: "[api]\nalias = c\nport = 2\n",
		},
		{name: "unset false", conf: `api: {port: {unset: false}}`, base: "[api]\nport=1\n", want: "[api]\nport=1\n"},
		{
			name: "unset a section",
			in:   Input{Layers: layers(`api: {misc: "name = a"}`, `api: {unset: true, port: 2}`)},
			base: "[api]\nmode = fast\n[DEFAULT]\n",
			want: "[DEFAULT]\n\n[api]\nport = 2\n",
		},
		{
			name: "peers agree",
			in:   Input{Layers: peers(`api: {port: 1}`, `api: {port: "1", name: a}`)},
			want: "[api]\nport = 1\nname = a\n",
		},
		{
			name: "peers disagree",
			in:   Input{Layers: peers(`api: {port: 1, name: a}`, `api: {port: 2, name: {unset: true}}`)},
			findings: found(
				`refused conf.f.api.name: PodConfigs "a" and "b" disagree on this at the same priority (0); `+
					`give one of them a higher priority`,
				`refused conf.f.api.port: PodConfigs`,
			),
		},
		{
			name: "a base as users save it",
			conf: `api: {port: 2}`,
			base: "\ufeff[api]\r\nname = é\r\n  x\rport = 1",
			want: "[api]\r\nname = é\r\n  x\rport = 2\r\n",
		},

		{
			name: "override is byte for byte",
			in:   Input{Comments: v1alpha1.CommentsAll, Layers: layers(`api: {name: a}`, override)},
			base: "[api]\nmode = fast\n",
			want: "[api]\r\nport=1",
		},
		{
			name: "options above an override",
			in:   Input{Layers: layers(override, `api: {name: a}`)},
			want: "[api]\r\nport=1\r\nname = a\r\n",
		},
		{
			name:     "options beside an override",
			conf:     `{api: {name: a}, ` + override + `}`,
			want:     "[api]\r\nport=1",
			findings: found(`warned conf.f: override replaces the whole file`),
		},
		{
			name:     "options level with an override",
			in:       Input{Layers: peers(`api: {name: a}`, override)},
			findings: found(`refused conf.f: PodConfig "b" overrides the whole file`),
		},
		{
			name:     "two overrides",
			in:       Input{Layers: peers(`override: ""`, override)},
			findings: found(`refused conf.f.override: PodConfigs "a" and "b" disagree`),
		},
		{name: "override is checked", conf: `override: "\ufeff[api]\nport = x\nwhat"`, findings: found(
			`refused conf.f.override, line 1: starts with a byte-order mark`,
			`refused conf.f.override, line 3: is not a key = value line`,
			`refused conf.f.override, line 2: port: "x"`,
		)},
	})
}

func TestRaw(t *testing.T) {
	run(t, "", nil, []example{
		{name: "base", conf: `{a: null, b: {}}`, base: "\ufeffa\r\n\xff", want: "\ufeffa\r\n\xff"},
		{name: "empty", conf: `override: ""`, base: "a"},
		{name: "binary", conf: `override: {base64: "AP\n8=\n"}`, want: "\x00\xff"},
		{name: "secret", conf: `override: ` + fromSecret, in: Input{Values: secret("\xff$\n")}, want: "\xff$\n"},
		{
			name: "template",
			conf: `override: {template: "a {p} ${HOME} %{User-Agent}i {}\n", values: {p: ` + fromSecret + `}}`,
			in:   Input{Values: secret("x\n")},
			want: "a x ${HOME} %{User-Agent}i {}\n",
		},
		{
			name:     "bad base64",
			conf:     `override: {base64: "*"}`,
			findings: found(`refused conf.f.override.base64: illegal base64`),
		},
		{name: "a map", conf: `override: {a: b}`, findings: found(`refused conf.f.override: is a map; give text`)},
		{
			name:     "options",
			conf:     `a: {b: c}`,
			findings: found(`refused conf.f: sets options, but the file is raw; set files.f.format`),
		},
		{
			name:     "text",
			conf:     `"text"`,
			findings: found(`refused conf.f: is text; give the file's content as conf.f.override`),
		},
	})
	run(t, v1alpha1.FormatRaw, app, []example{
		{
			name:     "with a schema",
			conf:     `override: "[api]\nport = x"`,
			findings: found(`refused conf.f.override, line 2: port`),
		},
	})
}

func TestLimits(t *testing.T) {
	const tooLarge = `refused conf.f: the file is over the limit of 1 MiB, which is all that a Secret holds; split it`
	full := strings.Repeat("a", MaxBytes)
	run(t, "", nil, []example{
		{name: "at the limit", conf: `override: ` + fromSecret, in: Input{Values: secret(full)}, want: full},
		{name: "over it", conf: `override: ` + fromSecret, in: Input{Values: secret(full + "a")}, findings: found(tooLarge)},
		{
			name:     "a repeated value",
			conf:     `override: {template: "` + strings.Repeat("{p}", 20000) + `", values: {p: ` + fromSecret + `}}`,
			in:       Input{Values: secret(full)},
			findings: found(tooLarge),
		},
		{
			name:     "nesting",
			in:       Input{Layers: []Layer{{File: "f", Conf: bytes.Repeat([]byte("["), 1e5)}}},
			findings: found(`refused conf.f: cannot be read: the path to a value is over the limit`),
		},
	})

	var options []string
	for i := range 1000 {
		options = append(options, fmt.Sprintf("o%d: 1", i))
	}
	findings := File(Input{
		Schema: app,
		Strict: true,
		Layers: layers("api: {" + strings.Join(options, ", ") + "}"),
	}).Findings
	last := findings[len(findings)-1]
	if len(findings) != maxFindings+1 || last.String() != `PodConfig "a": conf.f: 800 more findings are not listed` {
		t.Errorf("%d findings, ending with %q", len(findings), last)
	}
}

func TestOrderDoesNotMatter(t *testing.T) {
	in := Input{Schema: app, Layers: []Layer{
		{
			Config: podconfig.KeyOf("a"),
			File:   "one",
			Conf:   []byte(`{"api":{"x":1,"labels":{"a":1,"b":2},"misc":"alias = a"},"z":{"y":1}}`),
		},
		{Config: podconfig.KeyOf("b"), File: "two", Conf: []byte(`{"api":{"misc":"alias = b","w":1}}`)},
	}}
	want := mustRender(t, in)
	in.Layers[0].Conf = []byte(`{"z":{"y":1},"api":{"misc":"alias = a","labels":{"b":2,"a":1},"x":1.0}}`)
	slices.Reverse(in.Layers)
	for range 20 {
		if got := File(in); !bytes.Equal(got.Content, want.Content) || !slices.Equal(got.Findings, want.Findings) {
			t.Fatal(cmp.Diff(string(want.Content), string(got.Content)), cmp.Diff(want.Findings, got.Findings))
		}
	}
}

func TestRefs(t *testing.T) {
	got := Refs(podconfig.Key{}, conf(`{s: {a: `+fromSecret+`,
		b: [`+fromSecret+`, {template: x, values: {x: {configMapKeyRef: {name: c, key: d}}}}],
  c: {literal: {secretKeyRef: {name: data, key: k}}}, d: {secretKeyRef: {name: broken}}}}`))
	want := []Ref{{Kind: ConfigMap, Name: "c", Key: "d"}, {Kind: Secret, Name: "s", Key: "k"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	run(t, v1alpha1.FormatINI, nil, []example{
		{
			name:     "a value that Refs does not list",
			conf:     `literal: {a: ` + fromSecret + `}`,
			findings: found(`refused conf.f.literal.a.secretKeyRef: is not read under a key named "literal"`),
		},
	})
}
