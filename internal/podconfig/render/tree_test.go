package render

import (
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

const jobs = `jobs:
  # The first.
  - name: a
    every: 1m   # often
  - {name: b, every: 1m}
password: '${PW}'
`

func TestYAML(t *testing.T) {
	run(t, v1alpha1.FormatYAML, nil, []example{
		{name: "deep merge", base: "#cloud-config\na: {b: 1, c: [1, 2], d: x}\n",
			in: Input{
				Layers: layers(`a: {c: [3], d: {unset: true}, e: {f: 1000000}}`,
					`{a: {b: null, e: {g: "no"}}, x: {z: {unset: true}}}`),
			},
			want: "#cloud-config\na: {b: 1, c: [3], e: {f: 1000000, g: \"no\"}}\n"},
		{
			name: "a directive",
			base: "%YAML 1.1\n---\nstats: {enabled: no}\n",
			conf: `stats: {enabled: true}`,
			want: "%YAML 1.1\n---\nstats: {enabled: true}\n",
		},
		{name: "one key", base: jobs, conf: `port: "${PORT}"`, want: jobs + "port: \"${PORT}\"\n"},
		{name: "the same value keeps its spelling", base: jobs, conf: `password: "${PW}"`, want: jobs},
		{name: "comments and indentation", base: "a:\r\n    b:   1  # one\r\n    # two\r\n    c: 2\r\n    d: # three\r\n",
			conf: `a: {b: 5, c: {unset: true}, d: {e: [f]}, g: {}}`,
			want: "a:\r\n    b:   5  # one\r\n    # two\r\n    d: # three\r\n      e:\r\n      - f\r\n    g: {}\r\n"},
		{
			name: "a placeholder becomes a block",
			base: "a: {} # none\nb: []",
			conf: `{a: {c: 1}, b: {d: 2}}`,
			want: "a: # none\n  c: 1\nb:\n  d: 2\n",
		},
		{name: "the last key goes", base: "a:\n  # c\n  b: 1\n", conf: `a: {b: {unset: true}}`, want: "a:\n  # c\n  {}\n"},
		{name: "text at the very end", base: "a: |\n  x", conf: `b: 1`, want: "a: |-\n  x\nb: 1\n"},
		{name: "UTF-16", base: "\xff\xfea\x00:\x00 \x001\x00\n\x00", conf: `b: 2`, want: "a: 1\nb: 2\n"},
		{name: "JSON stays JSON", base: `{"a": "\ud83d\ude00"}`, conf: `b: c`, want: `{"a": "\ud83d\ude00", "b": "c"}`},

		{
			name: "anchors stay",
			base: "a: &x {k: on}\nb: *x\nc: {<<: *x, m: 0440}\n",
			conf: `c: {k: 2}`,
			want: "a: &x {k: on}\nb: *x\nc: {<<: *x, m: 0440, k: 2}\n",
		},
		{
			name: "an edit of an anchor",
			base: "a: &x {k: on}\nb: *x\nc: {<<: *x, m: 0440}\n",
			conf: `a: {k: 2}`,
			want: "a: &x {k: 2}\nb:\n  k: on\nc: {<<: {k: on}, m: 0440}\n",
		},
		{
			name: "an edit of an alias",
			base: "a: &x {k: on}\nb: *x\n",
			conf: `b: {l: 2}`,
			want: "a: &x {k: on}\nb:\n  k: on\n  l: 2\n",
		},
		{
			name: "a merged key goes",
			base: "a: &x {k: 1, l: 2}\nb:\n  <<: *x\n  m: 3\n",
			conf: `b: {k: {unset: true}}`,
			want: "a: &x {k: 1, l: 2}\nb:\n  m: 3\n  l: 2\n",
		},

		{name: "untouched", base: "a:   1 # one\n---\nb: 2", conf: `{}`, want: "a:   1 # one\n---\nb: 2"},
		{name: "secrets are text", conf: `a: [` + fromSecret + `]`, in: Input{Values: secret("1\n")}, want: "a:\n- \"1\"\n"},
		{
			name: "literal",
			conf: `{a: {literal: {unset: true, b: null}}, c: {template: x}, d: {literal: [null]}}`,
			want: "a:\n  b: null\n  unset: true\nc:\n  template: x\nd:\n- null\n",
		},
		{
			name:     "peers",
			in:       Input{Layers: peers(`a: {b: 1}`, `a: 1`)},
			findings: found(`refused conf.f.a: PodConfigs "a" and "b" disagree`),
		},
		{
			name:     "a broken base",
			base:     "a: [",
			conf:     `b: 1`,
			findings: found(`refused conf.f: cannot be merged into base of /etc/f`),
		},
		{
			name: "plain text",
			base: "appendonly yes\nport 1\n",
			conf: `b: 1`,
			findings: found(
				`refused conf.f: cannot be merged into base of /etc/f: it is one value, and not a map or list; mend it`,
			),
		},
		{
			name: "TOML",
			base: "a = 1\n",
			conf: `b: 1`,
			findings: found(`refused conf.f: cannot be merged into base of /etc/f: it is one value, and not a map or list; ` +
				`it reads as TOML, so set files.f.format to toml`),
		},
		{
			name:     "an alias bomb",
			base:     "a: &a [" + strings.Repeat("x,", 1000) + "]\nb: [" + strings.Repeat("*a,", 1000) + "]",
			conf:     `c: 1`,
			findings: found(`refused conf.f: cannot be merged into base of /etc/f: its aliases expand`),
		},
	})
}

func TestListsInTrees(t *testing.T) {
	const documents = "# one\nkind: A\nx: 1\n---\nkind: B\nmetadata: {name: b}\nx: 1\n"
	run(t, v1alpha1.FormatYAML, nil, []example{
		{
			name: "change",
			base: jobs,
			conf: `jobs: {editList: {key: name, change: {a: {every: 5m}, b: {every: {unset: true}}}}}`,
			want: strings.NewReplacer("1m   #", `"5m"   #`, ", every: 1m", "").Replace(jobs),
		},
		{
			name: "remove and add",
			base: jobs,
			conf: `jobs: {editList: {key: name, remove: [b], prepend: [{name: p}], append: [{name: a}, {name: z, to: [x]}]}}`,
			want: "jobs:\n" +
				"  - name: p\n" +
				"  # The first.\n" +
				"  - name: a\n" +
				"    every: 1m   # often\n" +
				"  - name: z\n" +
				"    to:\n" +
				"    - x\n" +
				"password: '${PW}'\n",
		},
		{
			name: "layers in order",
			base: "a: [b, c]\n",
			in: Input{
				Layers: layers(`a: {editList: {append: [d], remove: [b]}}`, `a: {editList: {prepend: [e, c], remove: [d]}}`),
			},
			want: "a: [e, c]\n",
		},
		{
			name: "peers both apply",
			base: "a: [b]\n",
			in:   Input{Layers: peers(`a: {editList: {append: [c]}}`, `a: {editList: {append: [d]}}`)},
			want: "a: [b, c, d]\n",
		},
		{
			name:     "a peer replaces the list",
			base:     "a: [b]\n",
			in:       Input{Layers: peers(`a: {editList: {append: [c]}}`, `a: [d]`)},
			findings: found(`refused conf.f.a: PodConfigs "a" and "b" disagree`),
		},
		{
			name: "items of one name",
			base: "- {k: a}\n- {k: a}\n",
			conf: `editList: {key: k, change: {a: {v: 1}}}`,
			want: "- {k: a, v: 1}\n- {k: a, v: 1}\n",
		},
		{
			name: "no list yet",
			base: "a:\n",
			conf: `{a: {editList: {append: [1]}}, b: {c: {editList: {}}}}`,
			want: "a:\n- 1\n",
		},
		{
			name: "no such item",
			base: jobs,
			conf: `jobs: {editList: {key: name, change: {aa: {every: 5m}}}}`,
			findings: found(`refused conf.f.jobs.editList.change.aa: the list has no item with this name; ` +
				`to add one, use append; did you mean "a"?`),
		},
		{
			name: "an unknown base",
			in:   Input{BaseUnknown: true},
			conf: `{jobs: {editList: {key: name, change: {a: {every: 5m}}}}, b: 1}`,
			want: "b: 1\n",
		},
		{
			name:     "not a list",
			base:     jobs,
			conf:     `password: {editList: {append: [1]}}`,
			findings: found(`refused conf.f.password.editList: the file has no list here`),
		},
		{
			name: "a map on a list",
			base: jobs,
			conf: `jobs: {a: {every: 5m}}`,
			findings: found(`refused conf.f.jobs: is a map, but the file has a list here, ` +
				`and every item of it would be lost; to change items, write {editList:`),
		},
		{name: "a chart's placeholder on a list", base: jobs, conf: `jobs: {}`, want: jobs},
		{
			name: "holes",
			base: jobs,
			conf: `jobs: [null, null, {every: 5m}]`,
			findings: found(`refused conf.f.jobs[0]: is a hole in a list, as --set with an index leaves, ` +
				`and this list would replace the file's; to change one item, write {editList:`),
		},

		{
			name: "a document by a field",
			base: documents,
			conf: `editList: {key: kind, change: {A: {x: 2}}}`,
			want: strings.Replace(documents, "x: 1", "x: 2", 1),
		},
		{
			name: "a document by a path",
			base: documents,
			conf: `editList: {key: metadata.name, change: {b: {z: 2}}}`,
			want: documents + "z: 2\n",
		},
		{
			name: "a document by position",
			base: documents,
			conf: `editList: {key: "#", change: {"1": {z: 2}}}`,
			want: documents + "z: 2\n",
		},
		{
			name:     "no document named",
			base:     documents,
			conf:     `x: 2`,
			findings: found(`refused conf.f: base of /etc/f has 2 documents; name the one to change`),
		},
		{
			name:     "a list on documents",
			base:     documents,
			conf:     `[1]`,
			findings: found(`refused conf.f: base of /etc/f has 2 documents`),
		},
		{
			name:     "a document removed",
			base:     documents,
			conf:     `editList: {key: kind, remove: [A]}`,
			findings: found(`refused conf.f.editList: a file's documents can only be changed`),
		},
	})
}

func TestJSON(t *testing.T) {
	run(t, v1alpha1.FormatJSON, nil, []example{
		{
			name: "one line",
			base: "\ufeff" + `{"z": 12345678901234567890, "a": {"b": 1.0, "c": null}}`,
			conf: `a: {d: [true, x, "1"]}`,
			want: `{"z": 12345678901234567890, "a": {"b": 1.0, "c": null, "d": [true, "x", "1"]}}`,
		},
		{
			name: "comments",
			base: "{\n\t// one\n\t\"a\": 1, // two\n\t\"b\": [\n\t\t1,\n\t],\n\t\"c\": 3 /* three */\n}\n",
			conf: `{a: {unset: true}, b: {editList: {append: [2]}}, d: {e: 4}}`,
			want: "{\n\t// one\n\t\"b\": [\n\t\t1,\n\t\t2,\n\t],\n\t\"c\": 3, /* three */\n\t\"d\": {\n\t\t\"e\": 4\n\t}\n}\n",
		},
		{
			name: "the last key goes with its comma",
			base: "{\n  \"a\": 1,\n  \"b\": 2\n}",
			conf: `b: {unset: true}`,
			want: "{\n  \"a\": 1\n}",
		},
		{name: "empty", conf: `{}`, want: "{}\n"},
		{name: "a list", conf: `[1]`, want: "[\n  1\n]\n"},
		{
			name: "YAML",
			base: "a: 1",
			conf: `b: 1`,
			findings: found(`refused conf.f: cannot be merged into base of /etc/f, line 1: not valid JSON; ` +
				`it reads as YAML, so set files.f.format to yaml`),
		},
		{
			name:     "damaged",
			base:     "{\na: 1}",
			conf:     `b: 1`,
			findings: found(`refused conf.f: cannot be merged into base of /etc/f, line 2: not valid JSON; mend it`),
		},
	})
}

func TestTOML(t *testing.T) {
	const containerd = `version = 2 # two

[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = 'pause:3'
  cni.bin_dir = "/opt"

# Inputs.
[[inputs]]
  name = "cpu"
[inputs.tags]
  a = 1

[[inputs]]
  name = "disk"
`
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(containerd) }
	run(t, v1alpha1.FormatTOML, nil, []example{
		{
			name: "values",
			base: containerd,
			conf: `{version: 3, root: /x, plugins: {io.containerd.grpc.v1.cri: {sandbox_image: "p:4", cni: {conf_dir: /etc}}}}`,
			want: edit("2 # two\n", "3 # two\nroot = \"/x\"\n", "'pause:3'", `"p:4"`, "\"/opt\"\n",
				"\"/opt\"\n  cni.conf_dir = \"/etc\"\n"),
		},
		{
			name: "a new table",
			base: containerd,
			conf: `plugins: {a: 1, b: {c: {d: [1]}}}`,
			want: edit("\"/opt\"\n", "\"/opt\"\n\n[plugins]\na = 1\n\n[plugins.b.c]\nd = [1]\n"),
		},
		{
			name: "an array of tables",
			base: containerd,
			conf: `inputs: {editList: {key: name, remove: [cpu], change: {disk: {all: true}}, append: [{name: mem}]}}`,
			want: edit("[[inputs]]\n  name = \"cpu\"\n[inputs.tags]\n  a = 1\n", "") +
				"  all = true\n\n[[inputs]]\nname = \"mem\"\n",
		},
		{
			name: "from nothing",
			conf: `{a: {b: 1.5}, c: [{d: x}], e: true}`,
			want: "e = true\n\n[a]\nb = 1.5\n\n[[c]]\nd = \"x\"\n",
		},
		{
			name:     "null",
			conf:     `a: {literal: [null]}`,
			findings: found(`refused conf.f.a.literal[0]: is null, which TOML does not have`),
		},
		{name: "a list", conf: `[1]`, findings: found(`refused conf.f: is a list; give a map of keys`)},
		{
			name:     "a secret base",
			base:     "hunter2 = 1\nhunter2 = 2\n",
			in:       Input{BaseSecret: true},
			conf:     `a: 1`,
			findings: found(`refused conf.f: cannot be merged into base of /etc/f, line 2: not valid TOML; mend it`),
		},
	})
}
