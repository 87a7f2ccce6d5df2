package render

import (
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

func TestINI(t *testing.T) {
	run(t, v1alpha1.FormatINI, nil, []example{
		{
			name: "nothing is escaped",
			conf: `s: {log: "%t $a 'b'", env: {type: multistring, values: [A=1, B=2]}, list: [a, b], text: "a\n\nb"}`,
			want: "[s]\nenv = A=1\nenv = B=2\nlist = a,b\nlog = %t $a 'b'\ntext = a\n\n    b\n",
		},
		{
			name: "a loose base",
			conf: `mysqld: {skip-networking: {unset: true}, PORT: 2}`,
			base: "top = 1\n[mysqld]\n  skip-networking\n  port = 1\n  a = 1\n  a = 2\n  [client]\n",
			want: "top = 1\n[mysqld]\n  PORT = 2\n  a = 1\n  a = 2\n  [client]\n",
		},
		{
			name: "an exact section name",
			conf: `{"[default]": {a: 1}, default: {a: 2}}`,
			want: "[DEFAULT]\na = 2\n\n[default]\na = 1\n",
		},
		{name: "what cannot be written", conf: `s: {a: " x", b: "x\n# y", c: {d: e}}`, findings: found(
			`refused conf.f.s.a: " x" has white space`,
			`refused conf.f.s.b: "x\n# y" has a later line that starts with #`,
			`refused conf.f.s.c: is a map`,
		)},
		{
			name:     "misc cannot repeat a key",
			conf:     `s: {misc: "A = 2"}`,
			base:     "[s]\na = 1\n",
			findings: found(`refused conf.f.s.misc, line 1: repeats "A" from base of /etc/f, line 2`),
		},
		{
			name: "a list over a repeated key",
			base: "[s]\na = 1\na = 2\n",
			conf: `s: {a: [3, 4]}`,
			want: "[s]\na = 3\na = 4\n",
		},
		{name: "indented options", base: "[s]\na = 1\n  b = 2\n", conf: `s: {a: 2}`,
			findings: found(`refused conf.f.s.a: would also remove the indented lines below base of /etc/f, line 2`)},
		{name: "a value of several lines", base: "[s]\na =\n  b = 2\n", conf: `s: {a: 2}`, want: "[s]\na = 2\n"},
		{
			name: "no sections",
			base: "# c\na=1\n",
			conf: `{"[]": {a: 2, b: 3}, misc: "c = 4"}`,
			want: "# c\na=2\nb=3\nc = 4\n",
		},
		{
			name: "above the first section",
			base: "# top\n\n# s\n[s]\n",
			conf: `"[]": {a: 1}`,
			want: "# top\n\na = 1\n# s\n[s]\n",
		},
		{name: "default in a file with no sections", base: "tickTime=2000\n", conf: `default: {tickTime: 1}`,
			findings: found(
				`refused conf.f.default: would add a section [DEFAULT], but the file has options outside any section; write "[]"`,
			)},
		{name: "a section in rabbitmq.conf", base: "a = b\n", in: Input{Path: "/rabbitmq.conf"}, conf: `default: {a: c}`,
			findings: found(
				`refused conf.f.default: would add a section, which this file cannot have; set files.f.format to rabbitmq`,
			)},
		{
			name:     "misc cannot be indented",
			conf:     `s: {misc: "\n b = 2"}`,
			findings: found(`refused conf.f.s.misc, line 1: is indented`),
		},
	})
}

func TestPaste(t *testing.T) {
	const base = "[pipeline:main]\npipeline = a app\n[filter:a]\nuse = x\n[app:app]\nuse = y\n"
	run(t, v1alpha1.FormatPaste, nil, []example{
		{
			name: "lists and percents",
			base: base,
			conf: `{"pipeline:main": {pipeline: [a, "egg:Paste#gzip", app]},
				"app:app": {dir: "%(here)s/5%", roles: [a, b], key: ` + fromSecret + `}}`,
			in: Input{Values: secret("%(here)s")},
			want: strings.Replace(base, "a app", "a egg:Paste#gzip app", 1) +
				"dir = %(here)s/5%%\nkey = %%(here)s\nroles = a,b\n",
		},
		{
			name: "an unknown reference",
			base: base,
			conf: `"app:app": {a: "%(b)s"}`,
			findings: found(`refused conf.f.app:app.a: %(b)s names no key of this section or of [DEFAULT]; ` +
				`if it is plain text, write {literal: "%(b)s"}`),
		},
		{
			name:     "a circle",
			conf:     `"app:app": {a: "%(a)s"}`,
			findings: found(`refused conf.f.app:app.a: its references lead in a circle`),
		},
		{
			name:     "an unknown filter",
			base:     base,
			conf:     `"pipeline:main": {pipeline: [b, app]}`,
			findings: found(`refused conf.f.pipeline:main.pipeline: "b" names no filter or app`),
		},
		{
			name:     "a filter in use",
			base:     base,
			conf:     `"filter:a": {unset: true}`,
			findings: found(`refused conf.f: this breaks base of /etc/f, line 2: "a" names no filter`),
		},
		{
			name:     "an unknown base",
			in:       Input{BaseUnknown: true},
			conf:     `"pipeline:main": {pipeline: [b, "%(c)s"]}`,
			want:     "[pipeline:main]\npipeline = b %(c)s\n",
			findings: found(`warned conf.f.pipeline:main.pipeline: %(c)s names no key`),
		},
		{
			name:     "a key that DEFAULT hides",
			base:     "[DEFAULT]\na = 1\n[app:app]\n",
			conf:     `"app:app": {a: 2}`,
			findings: found(`refused conf.f.app:app.a: PasteDeploy ignores a key`),
		},
		{
			name: "repeats",
			base: base,
			conf: `"app:app": {a: {type: multistring, values: [1, 2]}, misc: "use = z"}`,
			findings: found(
				`refused conf.f.app:app.a: a repeated key is fatal`,
				`refused conf.f.app:app.misc, line 1: repeats "use"`,
			),
		},
		{
			name:     "a bare percent in misc",
			conf:     `"app:app": {misc: "a = 5%"}`,
			findings: found(`refused conf.f.app:app.misc, line 1: holds a % that starts no reference`),
		},
		{
			name:     "a broken base",
			base:     "[app:a]\na = 5%\n",
			conf:     `"app:a": {b: 1}`,
			want:     "[app:a]\na = 5%\nb = 1\n",
			findings: found(`warned base of /etc/f, line 2: holds a %`),
		},
	})
}

func TestLogging(t *testing.T) {
	const base = "[loggers]\n" +
		"keys = root\n" +
		"[handlers]\n" +
		"keys = null\n" +
		"[formatters]\n" +
		"keys =\n" +
		"[handler_null]\n" +
		"class = NullHandler\n" +
		"[logger_root]\n" +
		"handlers = null\n"
	run(t, v1alpha1.FormatLogging, nil, []example{
		{
			name:     "percents",
			base:     base,
			conf:     `{logger_root: {propagate: false}, formatter_a: {format: "%(message)s %%"}, handler_a: {args: "('5%',)"}}`,
			want:     base + "propagate = 0\n\n[formatter_a]\nformat = %(message)s %%\n\n[handler_a]\nargs = ('5%%',)\n",
			findings: found(`warned conf.f.formatter_a.format: has no effect`, `warned conf.f.handler_a.args: has no effect`),
		},
		{name: "an unlisted logger", base: base, conf: `logger_sql: {level: DEBUG, qualname: sql}`,
			want: base + "\n[logger_sql]\nlevel = DEBUG\nqualname = sql\n",
			findings: found(`warned conf.f.logger_sql.level: has no effect, because [loggers] keys lacks "sql"; ` +
				`set conf.f.loggers.keys to {editList: {append: ["sql"]}}`)},
		{name: "a listed logger", base: base,
			conf: `{loggers: {keys: {editList: {append: [sql]}}}, logger_sql: {handlers: "", qualname: sql}}`,
			want: strings.Replace(base, "keys = root", "keys = root,sql", 1) + "\n[logger_sql]\nhandlers =\nqualname = sql\n"},
		{
			name: "what Python rejects",
			base: base,
			conf: `{logger_root: {level: debug, handlers: [stdout]}, loggers: {keys: [nova]}, handlers: {keys: ["null", file]}}`,
			findings: found(
				`refused conf.f.loggers.keys: "nova" names a logger that has no [logger_…] section`,
				`refused conf.f.loggers.keys: does not list root`,
				`refused conf.f.handlers.keys: "file" names a handler that has no`,
				`refused conf.f.logger_root.level: "debug" is not a level`,
			),
		},
		{
			name:     "an unknown handler",
			base:     base,
			conf:     `logger_root: {handlers: [stdout]}`,
			findings: found(`refused conf.f.logger_root.handlers: "stdout" is not among the keys of [handlers]`),
		},
		{
			name:     "an unquoted null",
			base:     base,
			conf:     `logger_root: {handlers: [null]}`,
			findings: found(`refused conf.f.logger_root.handlers[0]: is null`),
		},
		{
			name:     "an unknown base",
			in:       Input{BaseUnknown: true},
			conf:     `{loggers: {keys: [root, nova]}, logger_nova: {level: LOUD}}`,
			findings: found(`refused conf.f.logger_nova.level: "LOUD"`),
		},
		{
			name:     "a secret is not evaluated",
			base:     base,
			in:       Input{Values: secret("', print(1), '")},
			conf:     `handler_null: {args: {template: "('{p}',)", values: {p: ` + fromSecret + `}}}`,
			findings: found(`refused conf.f.handler_null.args: a value of the template holds a quote`),
		},
	})
}
