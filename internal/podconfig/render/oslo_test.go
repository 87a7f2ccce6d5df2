package render

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/oslo"
)

func TestOsloValues(t *testing.T) {
	run(t, v1alpha1.FormatOslo, app, []example{
		{
			name: "presence counts",
			conf: `{default: {debug: false, workers: null}, api: {port: 0, name: ""}}`,
			base: "[DEFAULT]\nworkers=2\n",
			want: "[DEFAULT]\nworkers=2\ndebug = false\n\n[api]\nname =\nport = 0\n",
		},
		{
			name: "lists and maps",
			conf: `api: {filters: [a, 1], alias: ["a,b", c], labels: {b: "x:y", a: 1}, enabled_import_methods: [a, b],
				reserved_huge_pages: [{node: 0, size: 2}, "node:1"]}`,
			want: "[api]\n" +
				"alias = a,b\n" +
				"alias = c\n" +
				"enabled_import_methods = [a,b]\n" +
				"filters = a,1\n" +
				"labels = a:1,b:x:y\n" +
				"reserved_huge_pages = node:0,size:2\n" +
				"reserved_huge_pages = node:1\n",
		},
		{
			name: "openstack-helm's lists",
			conf: `api: {filters: {type: csv, values: [a, b]}, alias: {type: multistring, values: [c, d]}}`,
			want: "[api]\nalias = c\nalias = d\nfilters = a,b\n",
		},
		{
			name:     "a repeat that the schema does not mark",
			conf:     `api: {labels: [{a: 1}, {a: 2}]}`,
			want:     "[api]\nlabels = a:1\nlabels = a:2\n",
			findings: found(`warned conf.f.api.labels: the schema does not say that this option repeats`),
		},
		{name: "empty list and map", conf: `api: {filters: [], labels: {}}`, want: "[api]\nfilters =\nlabels =\n"},
		{
			name: "one trailing newline",
			conf: `api: {name: "a\n", password: ` + fromSecret + `}`,
			in:   Input{Values: secret(" p$w\n")},
			want: "[api]\nname = a\npassword = \" p\\$w\"\n",
		},
		{
			name: "every fault at once",
			conf: `{default: {debug: maybe, workers: 1.5}, api: {port: 99999, mode: slow, name: 2.10, ratio: 9007199254740993}}`,
			findings: found(
				`refused conf.f.api.mode: "slow" is not one of "fast", "safe"`,
				`refused conf.f.api.name: 2.1 is a number, but the option takes text`,
				`refused conf.f.api.port: 99999 is not a port; use 0 to 65535`,
				`refused conf.f.api.ratio: a number this large may have been rounded on its way here; quote it`,
				`refused conf.f.default.debug: "maybe" is not a boolean; use true or false`,
				`refused conf.f.default.workers: 1.5 is not a whole number`),
		},
		{
			name: "what cannot be written",
			conf: `api: {alias: [], filters: ["a,b", " c", null], labels: {"a:b": 1, c: "d,e"}, name: "a\n\nb",
				password: "a\rb"}`,
			findings: found(
				`refused conf.f.api.alias: no lines read back as an empty list`,
				`refused conf.f.api.filters[2]: is null`,
				`refused conf.f.api.labels.a:b: cannot be a key`,
				`refused conf.f.api.labels.c: "d,e" cannot be a value`,
				`refused conf.f.api.name: "a\n\nb" holds an empty line`,
				`refused conf.f.api.password: "a\rb" holds a carriage return`,
			),
		},
		{name: "items that would change", conf: `api: {filters: ["a,b", " c", ""]}`, findings: found(
			`refused conf.f.api.filters[0]: "a,b" holds a comma`,
			`refused conf.f.api.filters[1]: " c" starts or ends with white space`,
			`refused conf.f.api.filters[2]: "" is an empty last item`,
		)},
		{
			name:     "brackets from --set",
			conf:     `api: {filters: "[]", labels: '{"a": 1}'}`,
			findings: found(`refused conf.f.api.filters: "[]" is text`, `refused conf.f.api.labels: "{\"a\": 1}" is text`),
		},
		{name: "doubtful values", conf: `api: {name: no, mode: FAST}`, want: "[api]\nmode = FAST\nname = false\n",
			findings: found(
				`warned conf.f.api.mode: "FAST" differs in case`,
				`warned conf.f.api.name: the option takes text and gets "false"`,
			)},
		{
			name: "misspelt forms",
			conf: `api: {name: {secretKeyRefs: {name: s, key: k}}, password: {secretKeyRef: {name: s, key: k}, urlencode: true},
				port: {unset: 1}}`,
			findings: found(
				`refused conf.f.api.name: is a map that holds a map, which no option takes; did you mean "secretKeyRef"?`,
				`refused conf.f.api.password.urlencode: does not belong here; the fields are secretKeyRef and urlEncode; `+
					`did you mean "urlEncode"?`,
				`refused conf.f.api.port.unset: is a number`),
		},
		{
			name: "an option without its section",
			conf: `debug: true`,
			findings: found(`refused conf.f.debug: is a boolean, but a section belongs here; ` +
				`an option goes under its section, as in conf.f.default.debug`),
		},
		{name: "names that would break the file", conf: `{"a]\n[b": {x: 1}, api: {"a=b": 1, "#c": 1}}`, findings: found(
			`refused conf.f."a]\n[b": cannot name a section`,
			`refused conf.f.api.#c: cannot name an option`,
			`refused conf.f.api.a\=b: cannot name an option`,
		)},
		{name: "a value that is not at hand", conf: `api: {port: ` + fromSecret + `, name: a}`, want: "[api]\nname = a\n"},
	})
}

func TestOsloReferences(t *testing.T) {
	template := func(text string) string {
		return `api: {name: {template: '` + text + `', values: {p: ` + fromSecret + `}}}`
	}
	run(t, v1alpha1.FormatOslo, app, []example{
		{
			name: "kept",
			conf: `api: {name: "$state_path/${api.mode}", port: $workers}`,
			want: "[api]\nname = $state_path/${api.mode}\nport = $workers\n",
		},
		{name: "unknown", conf: `api: {name: $state_pth, password: "${DEFAULT.debug}"}`, findings: found(
			`refused conf.f.api.name: $state_pth names no option in schema "app"; `+
				`if it is plain text, write {literal: "$state_pth"}; did you mean "state_path"?`,
			`refused conf.f.api.password: ${DEFAULT.debug} names no option`)},
		{
			name:     "a circle through a default",
			conf:     `default: {state_path: $instances_path/..}`,
			findings: found(`refused conf.f.default.state_path: its references lead in a circle`),
		},
		{
			name:     "no escapes inline",
			conf:     `api: {password: pa$$word}`,
			want:     "[api]\npassword = pa\\$\\$word\n",
			findings: found(`warned conf.f.api.password: $$ is no escape here`),
		},
		{
			name: "a secret does not extend a name",
			conf: template(`$state_path{p}`),
			in:   Input{Values: secret("x")},
			want: "[api]\nname = ${state_path}x\n",
		},
		{name: "a secret does not escape a reference", conf: template(`{p}$state_path`), in: Input{Values: secret(`x\`)},
			findings: found(
				`refused conf.f.api.name: the value from Secret "s" (key "k") has a backslash just before a reference`,
			)},
		{name: "a misspelt placeholder", conf: template(`{q}`), in: Input{Values: secret("x")},
			findings: found(
				`refused conf.f.api.name.template: {q} is not among the values`,
				`refused conf.f.api.name.values.p: is not used`,
			)},
		{
			name:     "a shell placeholder",
			conf:     template(`${p}`),
			in:       Input{Values: secret("x")},
			findings: found(`refused conf.f.api.name.template: ${p} would leave a dollar`),
		},
	})
	run(t, v1alpha1.FormatOslo, nil, []example{
		{
			name:     "without a schema",
			conf:     `s: {a: pa$word, b: $top/$a}`,
			base:     "[DEFAULT]\ntop = /\n",
			want:     "[DEFAULT]\ntop = /\n\n[s]\na = pa$word\nb = $top/$a\n",
			findings: found(`warned conf.f.s.a: $word refers to an option that this file does not set`),
		},
	})
}

func TestOsloMisc(t *testing.T) {
	run(t, v1alpha1.FormatOslo, app, []example{
		{
			name: "last in its section",
			in: Input{
				Layers: layers(`api: {misc: "# why\r\nalias = a\r\nname = b\r\n  c\r\n# end"}`,
					`api: {port: 1, misc: "alias = b"}`),
			},
			base: "[api]\nname = a\n\n# next\n[DEFAULT]",
			want: "[api]\nname = a\nport = 1\n# why\nalias = a\nname = b\n  c\n# end\nalias = b\n\n# next\n[DEFAULT]",
		},
		{
			name:     "cannot open a section",
			conf:     `api: {misc: "name = a\n[DEFAULT]\ndebug = true"}`,
			findings: found(`refused conf.f.api.misc, line 2: opens another section`),
		},
		{
			name:     "cannot continue a value",
			conf:     `api: {misc: "  name = a"}`,
			findings: found(`refused conf.f.api.misc, line 1: is indented`),
		},
		{
			name:     "cannot swallow a value",
			conf:     `api: {misc: "name = a\n  port = 1"}`,
			findings: found(`refused conf.f.api.misc, line 1: would swallow`),
		},
		{
			name:     "is typed",
			conf:     `api: {misc: "port = x"}`,
			findings: found(`refused conf.f.api.misc, line 1: port: "x" is not a whole number`),
		},
		{name: "is unset", in: Input{Layers: layers(`api: {misc: "port = 1"}`, `api: {misc: {unset: true}}`)}},
		{
			name:     "is unset by a peer",
			in:       Input{Layers: peers(`api: {misc: "port = 1"}`, `api: {misc: {unset: true}}`)},
			findings: found(`refused conf.f.api.misc: PodConfigs "a" and "b" disagree`),
		},
		{
			name:     "outlasts an unset",
			in:       Input{Layers: layers(`api: {misc: "port = 1"}`, `api: {port: {unset: true}}`)},
			want:     "[api]\nport = 1\n",
			findings: found(`warned conf.f.api.port: conf.f.api.misc, line 1 of PodConfig "a" still sets this`),
		},
		{
			name: "peers agree",
			in:   Input{Layers: peers(`api: {misc: "alias = 1"}`, `api: {misc: "alias = 1"}`)},
			want: "[api]\nalias = 1\n",
		},
		{
			name:     "peers disagree",
			in:       Input{Layers: peers(`api: {port: 2}`, `api: {misc: "port = 1"}`)},
			findings: found(`refused conf.f.api.misc, line 1: PodConfigs "a" and "b" disagree`),
		},
		{
			name:     "beats an option",
			in:       Input{Layers: layers(`api: {misc: "port = 1"}`, `api: {port: 2}`)},
			want:     "[api]\nport = 2\nport = 1\n",
			findings: found(`warned conf.f.api.port: conf.f.api.misc, line 1 sets this too`),
		},
	})
}

func TestComments(t *testing.T) {
	in := Input{
		Schema:   app,
		Base:     []byte("[api]\n# ours\nextra = 1\n"),
		Layers:   layers(`{default: {debug: true, misc: "workers = 2"}, a.b: {c: 1}}`),
		Comments: v1alpha1.CommentsSet,
	}
	want := `[DEFAULT]

# Log more.
#
# It is verbose.
# Type: boolean
# from conf.f.default.debug
#debug = false
debug = true

# Type: integer; minimum 1
# from conf.f.default.workers
#workers = 4

# from conf.f.default.misc
workers = 2


[a.b]

# from conf.f.a\.b.c
c = 1


[api]

# from conf.f.api.extra
# ours
extra = 1
`
	if diff := cmp.Diff(want, string(mustRender(t, in).Content)); diff != "" {
		t.Error(diff)
	}

	in.Comments = ""
	all := mustRender(t, in).Content
	if !strings.Contains(string(all), "# from conf.f.default.instances_path\n#instances_path = $state_path/instances\n") {
		t.Errorf("an option that is not set lacks its path or default:\n%s", all)
	}
	lines := map[string][]string{"DEFAULT.debug": {"true"}, "DEFAULT.workers": {"2"}, "a.b.c": {"1"}, "api.extra": {"1"}}
	if diff := cmp.Diff(lines, oslo.Read(t, nil, all).Lines); diff != "" {
		t.Error(diff)
	}
}

func TestAnAmbiguousOverrideIsRefused(t *testing.T) {
	const aliases = "[pci]\nalias = a\nalias = b\n"
	run(t, v1alpha1.FormatOslo, nil, []example{
		{
			name:     "a list over repeated lines",
			base:     aliases,
			conf:     `pci: {alias: [c, d]}`,
			findings: found(`refused conf.f.pci.alias: is a list, which would go on one line`),
		},
		{
			name:     "a list over a multistring",
			in:       Input{Layers: layers(`pci: {alias: {type: multistring, values: [a, b]}}`, `pci: {alias: [c, d]}`)},
			findings: found(`refused conf.f.pci.alias: is a list`),
		},
		{
			name: "a list that says its type",
			base: aliases,
			conf: `pci: {alias: {type: csv, values: [c, d]}}`,
			want: "[pci]\nalias = c,d\n",
		},
	})
	const profile = "[default]\nregion = a\n"
	run(t, v1alpha1.FormatINI, nil, []example{
		{
			name:     "default beside [default]",
			base:     profile,
			conf:     `default: {region: b}`,
			findings: found(`refused conf.f.default: means [DEFAULT]`),
		},
		{name: "the exact name", base: profile, conf: `"[default]": {region: b}`, want: "[default]\nregion = b\n"},
	})
}
