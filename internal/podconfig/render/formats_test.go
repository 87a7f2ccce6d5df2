package render

import (
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

func TestINI(t *testing.T) {
	run(t, v1alpha1.FormatINI, nil, []example{
		{name: "nothing is escaped", conf: `uwsgi: {log: "%t $a 'b'", env: {type: multistring, values: [A=1, B=2]}, list: [a, b], text: "a\n\nb"}`,
			want: "[uwsgi]\nenv = A=1\nenv = B=2\nlist = a,b\nlog = %t $a 'b'\ntext = a\n\n    b\n"},
		{name: "a loose base", conf: `mysqld: {skip-networking: {unset: true}, PORT: 2}`, base: "top = 1\n[mysqld]\n  skip-networking\n  port = 1\n  a = 1\n  a = 2\n  [client]\n",
			want: "top = 1\n[mysqld]\nPORT = 2\na = 1\na = 2\n[client]\n"},
		{name: "an exact section name", conf: `{"[default]": {a: 1}, default: {a: 2}}`, want: "[DEFAULT]\na = 2\n\n[default]\na = 1\n"},
		{name: "what cannot be written", conf: `s: {a: " x", b: "x\n# y", c: {d: e}}`, findings: found(
			`refused conf.f.s.a: " x" has white space`, `refused conf.f.s.b: "x\n# y" has a later line that starts with #`, `refused conf.f.s.c: is a map`)},
		{name: "misc cannot repeat a key", conf: `s: {misc: "A = 2"}`, base: "[s]\na = 1\n", findings: found(`refused conf.f.s.misc, line 1: repeats "A" from base of /etc/f, line 2`)},
		{name: "misc cannot be indented", conf: `s: {misc: "\n b = 2"}`, findings: found(`refused conf.f.s.misc, line 1: is indented`)},
	})
}

func TestPaste(t *testing.T) {
	const base = "[pipeline:main]\npipeline = a app\n[filter:a]\nuse = x\n[app:app]\nuse = y\n"
	run(t, v1alpha1.FormatPaste, nil, []example{
		{name: "lists and percents", base: base, conf: `{"pipeline:main": {pipeline: [a, "egg:Paste#gzip", app]}, "app:app": {dir: "%(here)s/5%", roles: [a, b], key: ` + fromSecret + `}}`, in: Input{Values: secret("%(here)s")},
			want: strings.Replace(base, "a app", "a egg:Paste#gzip app", 1) + "dir = %(here)s/5%%\nkey = %%(here)s\nroles = a,b\n"},
		{name: "an unknown reference", base: base, conf: `"app:app": {a: "%(b)s"}`, findings: found(`refused conf.f.app:app.a: %(b)s names no key of this section or of [DEFAULT]; if it is plain text, write {literal: "%(b)s"}`)},
		{name: "a circle", conf: `"app:app": {a: "%(a)s"}`, findings: found(`refused conf.f.app:app.a: its references lead in a circle`)},
		{name: "an unknown filter", base: base, conf: `"pipeline:main": {pipeline: [b, app]}`, findings: found(`refused conf.f.pipeline:main.pipeline: "b" names no filter or app`)},
		{name: "a filter in use", base: base, conf: `"filter:a": {unset: true}`, findings: found(`refused conf.f: this breaks base of /etc/f, line 2: "a" names no filter`)},
		{name: "an unknown base", in: Input{BaseUnknown: true}, conf: `"pipeline:main": {pipeline: [b, "%(c)s"]}`, want: "[pipeline:main]\npipeline = b %(c)s\n",
			findings: found(`warned conf.f.pipeline:main.pipeline: %(c)s names no key`)},
		{name: "a key that DEFAULT hides", base: "[DEFAULT]\na = 1\n[app:app]\n", conf: `"app:app": {a: 2}`, findings: found(`refused conf.f.app:app.a: PasteDeploy ignores a key`)},
		{name: "repeats", base: base, conf: `"app:app": {a: {type: multistring, values: [1, 2]}, misc: "use = z"}`, findings: found(`refused conf.f.app:app.a: a repeated key is fatal`, `refused conf.f.app:app.misc, line 1: repeats "use"`)},
		{name: "a bare percent in misc", conf: `"app:app": {misc: "a = 5%"}`, findings: found(`refused conf.f.app:app.misc, line 1: holds a % that starts no reference`)},
		{name: "a broken base", base: "[app:a]\na = 5%\n", conf: `"app:a": {b: 1}`, want: "[app:a]\na = 5%\nb = 1\n", findings: found(`warned base of /etc/f, line 2: holds a %`)},
	})
}

func TestLogging(t *testing.T) {
	const base = "[loggers]\nkeys = root\n[handlers]\nkeys = null\n[formatters]\nkeys =\n[handler_null]\nclass = NullHandler\n[logger_root]\nhandlers = null\n"
	run(t, v1alpha1.FormatLogging, nil, []example{
		{name: "percents", base: base, conf: `{logger_root: {propagate: false}, formatter_a: {format: "%(message)s %%"}, handler_a: {args: "('5%',)"}}`,
			want: base + "propagate = 0\n\n[formatter_a]\nformat = %(message)s %%\n\n[handler_a]\nargs = ('5%%',)\n"},
		{name: "what Python rejects", base: base, conf: `{logger_root: {level: debug, handlers: [stdout]}, loggers: {keys: [nova]}, handlers: {keys: ["null", file]}}`, findings: found(
			`refused conf.f.loggers.keys: "nova" names a logger that has no [logger_…] section`, `refused conf.f.loggers.keys: does not list root`,
			`refused conf.f.handlers.keys: "file" names a handler that has no`, `refused conf.f.logger_root.level: "debug" is not a level`)},
		{name: "an unknown handler", base: base, conf: `logger_root: {handlers: [stdout]}`, findings: found(`refused conf.f.logger_root.handlers: "stdout" is not among the keys of [handlers]`)},
		{name: "an unquoted null", base: base, conf: `logger_root: {handlers: [null]}`, findings: found(`refused conf.f.logger_root.handlers[0]: is null`)},
		{name: "an unknown base", in: Input{BaseUnknown: true}, conf: `{loggers: {keys: [root, nova]}, logger_nova: {level: LOUD}}`, findings: found(`refused conf.f.logger_nova.level: "LOUD"`)},
		{name: "a secret is not evaluated", base: base, in: Input{Values: secret("', print(1), '")}, conf: `handler_null: {args: {template: "('{p}',)", values: {p: ` + fromSecret + `}}}`,
			findings: found(`refused conf.f.handler_null.args: a value of the template holds a quote`)},
	})
}

func TestPolicy(t *testing.T) {
	run(t, v1alpha1.FormatPolicy, nil, []example{
		{name: "always quoted", base: "a: role:a\nb: role:b\n", conf: `{a: {unset: true}, b: null, c: "!", "d:e": "@"}`, want: "b: role:b\n\"c\": \"!\"\n\"d:e\": \"@\"\n"},
		{name: "JSON by name", base: `{"a": "@"}`, in: Input{Path: "/etc/policy.json"}, conf: `b: "!"`, want: "{\n  \"a\": \"@\",\n  \"b\": \"!\"\n}\n"},
		{name: "nothing left", base: "a: role:a\n", conf: `a: {unset: true}`, want: "{}\n"},
		{name: "only strings", conf: `{a: false, b: [], c: {}, d: 0, e: {literal: false}}`, findings: found(
			`refused conf.f.a: is a boolean, and oslo.policy takes`, `refused conf.f.b: is a list`, `refused conf.f.c: is a map`, `refused conf.f.d: is a number`, `refused conf.f.e: is a map`)},
		{name: "only strings in an override", conf: `override: "a: !\nb: false\nc:\nd: ''\ne: no\nf: ! 'false'\n"`, findings: found(
			`refused conf.f.override, line 1: the rule is not text`, `refused conf.f.override, line 2:`, `refused conf.f.override, line 3:`,
			`refused conf.f.override, line 5:`, `refused conf.f.override, line 6:`)},
		{name: "an override that cannot be read", conf: `override: "a: @"`, findings: found(`refused conf.f.override, line 1: not valid YAML`)},
		{name: "a base's own", base: "a: false\n", conf: `b: "!"`, want: "a: false\n\"b\": \"!\"\n", findings: found(`warned base of /etc/f, line 1: the rule is not text`)},
		{name: "doubtful rules", conf: `{a: "", b: "role:a role:b"}`, want: "\"a\": \"\"\n\"b\": \"role:a role:b\"\n", findings: found(`warned conf.f.a: an empty rule allows everyone`, `warned conf.f.b: "role:a role:b" is not a rule`)},
		{name: "peers", in: Input{Layers: peers(`a: "!"`, `a: "@"`)}, findings: found(`refused conf.f.a: PodConfigs "a" and "b" disagree`)},
		{name: "policy.d", conf: `a: "!"`, in: Input{DropIns: []DropIn{{Path: "/etc/policy.d/x", Content: []byte(`a: "@"`)}}}, want: "\"a\": \"!\"\n", findings: found(`warned conf.f.a: /etc/policy.d/x also sets this rule`)},
	})
}

func TestYAML(t *testing.T) {
	run(t, v1alpha1.FormatYAML, nil, []example{
		{name: "deep merge", base: "#cloud-config\na: {b: 1, c: [1, 2], d: x}\n", in: Input{Layers: layers(`a: {c: [3], d: {unset: true}, e: {f: 1000000}}`, `{a: {b: null, e: {g: "no"}}, x: {z: {unset: true}}}`)},
			want: "#cloud-config\na:\n  b: 1\n  c:\n  - 3\n  e:\n    f: 1000000\n    g: \"no\"\n"},
		{name: "an anchor is edited in one place", base: "a: &x {k: on}\nb: *x\nc: {<<: *x, m: 0440}\n", conf: `a: {k: 2}`, want: "a:\n  k: 2\nb:\n  k: on\nc:\n  k: on\n  m: 0440\n"},
		{name: "untouched", base: "a:   1 # one\n---\nb: 2", conf: `{}`, want: "a:   1 # one\n---\nb: 2"},
		{name: "secrets are text", conf: `a: [` + fromSecret + `]`, in: Input{Values: secret("1\n")}, want: "a:\n- \"1\"\n"},
		{name: "literal", conf: `{a: {literal: {unset: true, b: null}}, c: {template: x}}`, want: "a:\n  b: null\n  unset: true\nc:\n  template: x\n"},
		{name: "peers", in: Input{Layers: peers(`a: {b: 1}`, `a: 1`)}, findings: found(`refused conf.f.a: PodConfigs "a" and "b" disagree`)},
		{name: "a broken base", base: "a: [", conf: `b: 1`, findings: found(`refused conf.f: cannot be merged into base of /etc/f`)},
		{name: "an alias bomb", base: "a: &a [" + strings.Repeat("x,", 1000) + "]\nb: [" + strings.Repeat("*a,", 1000) + "]", conf: `c: 1`, findings: found(`refused conf.f: cannot be merged into base of /etc/f: its aliases expand`)},
	})
}

func TestJSON(t *testing.T) {
	run(t, v1alpha1.FormatJSON, nil, []example{
		{name: "deep merge", base: "\ufeff" + `{"z": 12345678901234567890, "a": {"b": 1.0, "c": null, "s": "\ud83d\ude00"}}`, conf: `a: {d: [true, null, x, "1"]}`,
			want: "{\n  \"z\": 12345678901234567890,\n  \"a\": {\n    \"b\": 1.0,\n    \"c\": null,\n    \"s\": \"😀\",\n    \"d\": [\n      true,\n      null,\n      \"x\",\n      \"1\"\n    ]\n  }\n}\n"},
		{name: "empty", conf: `{}`, want: "{}\n"},
		{name: "a list", conf: `[1]`, want: "[\n  1\n]\n"},
		{name: "a base that is not JSON", base: "a: 1", conf: `b: 1`, findings: found(`refused conf.f: cannot be merged into base of /etc/f, line 1: not valid JSON`)},
	})
}
