package render

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

func TestMySQL(t *testing.T) {
	run(t, v1alpha1.FormatMySQL, nil, []example{
		{name: "indented lines are options", base: "[mysqld]\nport = 1 # why\n  datadir = /d\n",
			conf: `mysqld: {port: 2}`,
			want: "[mysqld]\nport = 2 # why\n  datadir = /d\n"},
		{name: "dashes are underscores", base: "[mysqld]\nskip_name_resolve\nloose-a-b=1\n!includedir /d\n",
			conf: `mysqld: {skip-name-resolve: {unset: true}, a_b: {unset: true}}`, want: "[mysqld]\n!includedir /d\n"},
		{name: "quotes", conf: `client: {password: ` + fromSecret + `, user: '"a"'}`,
			in:   Input{Values: secret(`a\sb#c`)},
			want: "[client]\npassword = \"a\\\\sb#c\"\nuser = \"\\\"a\\\"\"\n"},
		{name: "lists", conf: `mysqld: {sql_mode: [A, B], replicate-do-db: [a, b], misc: skip-networking}`,
			want: "[mysqld]\nreplicate-do-db = a\nreplicate-do-db = b\nsql_mode = A,B\nskip-networking\n"},
		{name: "no section", conf: `port: 1`,
			findings: found(`refused conf.f.port: is a number, but a section belongs here; ` +
				`an option goes under its section, as in conf.f.mysqld.port`)},
	})
}

func TestUWSGI(t *testing.T) {
	const conditional = "[uwsgi]\nif-env = DEBUG\nprocesses = 1\nendif =\n"
	run(t, v1alpha1.FormatUWSGI, nil, []example{
		{name: "a list", base: "[uwsgi]\nenv = A=1\n", conf: `uwsgi: {env: [A=1, B=2]}`,
			want: "[uwsgi]\nenv = A=1\nenv = B=2\n"},
		{name: "variables", conf: `uwsgi: {a: "%t %(b) $(HOME)", b: ` + fromSecret + `}`,
			in:   Input{Values: secret("a%pb#")},
			want: "[uwsgi]\na = %t %(b) $(HOME)\nb = a%%pb#\n"},
		{name: "no escape", conf: `uwsgi: {a: ` + fromSecret + `}`, in: Input{Values: secret("@(file)")},
			findings: found(`refused conf.f.uwsgi.a: the value from Secret "s" (key "k") holds text such as $(…)`)},
		{name: "outside a condition", base: conditional, conf: `uwsgi: {processes: 4}`,
			want: conditional + "processes = 4\n"},
		{name: "a condition that is never closed", base: "[uwsgi]\nc = 1\nif-env = A\n", conf: `uwsgi: {a: 1}`,
			want:     "[uwsgi]\nc = 1\na = 1\nif-env = A\n",
			findings: found(`warned base of /etc/f, line 3: opens a block`)},
		{name: "a directive", conf: `uwsgi: {if-env: A}`,
			findings: found(`refused conf.f.uwsgi.if-env: cannot name an option: it is a directive`)},
	})
}

func TestGrafana(t *testing.T) {
	run(t, v1alpha1.FormatGrafana, nil, []example{
		{name: "a password", base: "app_mode = a\n[smtp]\n", in: Input{Values: secret("a#b")},
			conf: `{default: {app_mode: b}, smtp: {password: ` + fromSecret + `, user: "$__env{USER}"}}`,
			want: "app_mode = b\n[smtp]\npassword = \"\"\"a#b\"\"\"\nuser = $__env{USER}\n"},
	})
}

func TestINIStandsForItsReader(t *testing.T) {
	const password = `s: {a: ` + fromSecret + `}`
	at := func(path string) Input { return Input{Path: path, Values: secret("a#%p")} }
	run(t, v1alpha1.FormatINI, nil, []example{
		{name: "my.cnf", in: at("/my.cnf"), conf: password, want: "[s]\na = \"a#%p\"\n"},
		{name: "openssl.cnf", in: at("/openssl.cnf"), conf: password, want: "[s]\na = a#%p\n"},
		{name: "grafana.ini", in: at("/grafana.ini"), conf: password, want: "[s]\na = \"\"\"a#%p\"\"\"\n"},
		{name: "[uwsgi] in the base", in: at("/a.ini"), base: "[uwsgi]\n",
			conf: password, want: "[uwsgi]\n\n[s]\na = a#%%p\n"},
		{name: "[uwsgi] in a layer", in: at("/a.ini"), conf: `uwsgi: {a: ` + fromSecret + `}`,
			want: "[uwsgi]\na = a#%%p\n"},
		{name: "quotes that go-ini cuts", in: at("/grafana.ini"), conf: `s: {a: '"a#b"'}`,
			want: "[s]\na = \"\"\"a#b\"\"\"\n"},
		{name: "inline quotes are syntax", in: at("/my.cnf"),
			conf: `s: {a: '"a#\tb"', b: {template: "'{p}'", values: {p: ` + fromSecret + `}}, c: {literal: "'c'"}}`,
			want: "[s]\na = \"a#\\tb\"\nb = \"a#%p\"\nc = \"'c'\"\n"},
	})
}

func TestFormatsWithoutSections(t *testing.T) {
	run(t, v1alpha1.FormatProperties, nil, []example{
		{name: "dots and maps", base: "# c\nlog.dir : a\\\n  b\nx=1",
			conf: `{log: {dir: é, retention.hours: 1}, l: [a, b], misc: "x=2"}`,
			want: "# c\nlog.dir=\\u00E9\nx=1\nl=a,b\nlog.retention.hours=1\nx=2\n"},
		{name: "two spellings", conf: `{a: {b: 1}, a.b: 2}`,
			findings: found(`refused conf.f.a\.b: disagrees with conf.f.a.b`)},
		{name: "a key named template", conf: `mail: {template: a}`, want: "mail.template=a\n"},
	})
	run(t, v1alpha1.FormatPostgreSQL, nil, []example{
		{name: "types", base: "Port 1\t# restart\ninclude_dir 'd'\n", conf: `{port: 2, ssl: true, a: {b: "it's"}}`,
			want: "port = 2\t# restart\ninclude_dir 'd'\na.b = 'it''s'\nssl = true\n"},
	})
	run(t, v1alpha1.FormatRedis, nil, []example{
		{name: "words", base: "save \"\"\nAppendOnly yes\n", in: Input{Values: secret("a b")},
			conf: `{appendonly: false, save: [900 1, 60 9], bind: [a, b], requirepass: ` + fromSecret + `,
  user: {template: "app on >{p}", values: {p: ` + fromSecret + `}}}`,
			want: "save 900 1\nsave 60 9\nappendonly no\nbind a b\nrequirepass \"a b\"\nuser app on \">a b\"\n"},
		{name: "one line over several", base: "sentinel a 1\nsentinel b 1\n", conf: `sentinel: a 2`,
			findings: found(`refused conf.f.sentinel: would replace each of the file's sentinel lines`)},
	})
	run(t, v1alpha1.FormatRabbitMQ, nil, []example{
		{name: "numbered keys", base: "a.b = 1 # c\n", conf: `{a: {b: 2}, auth_backends: {1: ldap}}`,
			want: "a.b = 2 # c\nauth_backends.1 = ldap\n"},
		{name: "several lines", base: "a = '''\nb = 1\n'''\n", conf: `{a: 1, b: 2}`, want: "a = 1\nb = 2\n"},
		{name: "what cannot be written", conf: `{a: [b], c: "", d: "e#f"}`,
			findings: found(`refused conf.f.a: "b" is a list`, `refused conf.f.c: "" is empty`,
				`refused conf.f.d: "e#f" holds a #`)},
	})
	run(t, v1alpha1.FormatLibvirt, nil, []example{
		{name: "types", base: "acl = [\n  \"a\", # c\n]\nlisten_tls = 1\n",
			conf: `{acl: [b, 1], listen_tls: false, tcp_port: "1"}`,
			want: "acl = [\"b\", 1]\nlisten_tls = 0\ntcp_port = \"1\"\n"},
		{name: "the first of a repeat wins", base: "a = 1\n", conf: `misc: a = 2`,
			findings: found(`refused conf.f.misc, line 1: repeats "a"`)},
	})
}

func TestADottedKeyIsNotSetTwice(t *testing.T) {
	run(t, v1alpha1.FormatYAML, nil, []example{
		{name: "flat in the file", base: "a.b: 1\n", conf: `a: {b: 2}`,
			findings: found(`refused conf.f.a: the file spells this setting differently, and would get it twice; ` +
				`write conf.f.a\.b`)},
		{name: "nested in the file", base: "a: {b: {c: 1}}\n", conf: `a.b.c: 2`,
			findings: found(`refused conf.f.a\.b\.c: the file spells this setting differently, ` +
				`and would get it twice; write conf.f.a.b.c`)},
		{name: "other settings", base: "a.b: 1\nc:\n  d: 1\n", conf: `{a: {e: 2}, c.f: 2}`,
			want: "a.b: 1\nc:\n  d: 1\na:\n  e: 2\nc.f: 2\n"},
	})
}

func TestFormatFromName(t *testing.T) {
	for path, want := range map[string]string{
		"/a.yml": "a: 1\n", "/a.toml": "a = 1\n", "/a.properties": "a=1\n", "/redis.conf": "a 1\n",
		"/virtqemud.conf": "a = 1\n",
		"/a.conf":         "", "/policy.yaml": "", "/policy.d/a.yaml": "",
	} {
		if got := File(Input{Path: path, Layers: layers(`a: 1`)}); string(got.Content) != want {
			t.Errorf("%s: got %q, %v; want %q", path, got.Content, got.Findings, want)
		}
	}
	whole := mustRender(t, Input{Path: "/a.yaml", Layers: layers(`override: "{{ a template"`)})
	if whole.Format != v1alpha1.FormatRaw || len(whole.Findings) > 0 {
		t.Errorf("a file with no options is %s, with %v", whole.Format, whole.Findings)
	}
}

func TestABaseOfAnotherFormatIsRefused(t *testing.T) {
	for _, test := range []struct {
		format           v1alpha1.Format
		path, base, want string
	}{
		{"ini", "/f", "appendonly yes\n", "to redis if Redis reads it"},
		{"ini", "/f", "[SERVICE]\n    Flush 1\n    Log_Level info\n", "to raw, and use edits"},
		{"ini", "/f", "events {\n  a = b;\n}\n", "to raw, and use edits"},
		{"oslo", "/f", "a:\n  b: 1\n", "to yaml"},
		{"oslo", "/rabbitmq.conf", "a = b\n", "to rabbitmq"},
		{"properties", "/f", "[s]\na = 1\n", "to ini"},
		{"properties", "/f", "{\n  \"a\": 1\n}\n", "to json"},
		{"redis", "/f", "a = 1\n", "to ini"},
	} {
		in := Input{Path: test.path, Format: test.format, Base: []byte(test.base)}
		mustRender(t, in)
		in.Layers = layers(`s: {a: 1}`)
		findings := File(in).Findings
		if len(findings) != 1 || !strings.Contains(findings.Refusal(), "set files.f.format "+test.want) {
			t.Errorf("%q as %s: got %v, want %s", test.base, test.format, findings, test.want)
		}
	}
}

func TestEditListOnLines(t *testing.T) {
	edit := func(option, how string) string { return "api: {" + option + ": {editList: {" + how + "}}}" }
	run(t, v1alpha1.FormatOslo, app, []example{
		{name: "the base's list", base: "[api]\nfilters = a, $state_path,b\\$,c\n",
			conf: edit("filters", "remove: [c], prepend: [p], append: [a, z]"),
			want: "[api]\nfilters = p,a,$state_path,b\\$,z\n"},
		{name: "layers and peers add up", base: "[api]\nfilters = a\n", want: "[api]\nfilters = a,b,c\n",
			in: Input{Layers: peers(edit("filters", "append: [b]"), edit("filters", "append: [c]"))}},
		{name: "a peer's whole list", in: Input{Layers: peers(`api: {filters: [a]}`, edit("filters", "append: [c]"))},
			findings: found(`refused conf.f.api.filters: PodConfigs "a" and "b" disagree`)},
		{name: "an old name", base: "[DEFAULT]\npci_alias = a,b\n", conf: edit("alias", "append: [c]"),
			want: "[DEFAULT]\n\n[api]\nalias = a,b\nalias = c\n"},
		{name: "the last line", base: "[api]\nalias = a\n", conf: edit("alias", "remove: [a]"), want: "[api]\n"},
		{name: "brackets", base: "[api]\nenabled_import_methods = [a, b]\n", conf: edit("enabled_import_methods",
			"remove: [a]"),
			want: "[api]\nenabled_import_methods = [b]\n"},
		{name: "a new backend is typed",
			conf: `{default: {enabled_backends: {editList: {append: [b]}}}, b: {size: big}}`,
			base: "[DEFAULT]\nenabled_backends = a\n", findings: found(`refused conf.f.b.size: "big"`)},
		{name: "no list", conf: edit("port", "append: [1]"),
			findings: found(`refused conf.f.api.port.editList: the option is of type port`)},
		{name: "a comma", conf: edit("filters", `append: ["a,b"]`),
			findings: found(`refused conf.f.api.filters.editList.append[0]: "a,b" holds a comma`)},
	})
	run(t, v1alpha1.FormatOslo, nil, []example{
		{name: "no default", conf: edit("a", "append: [b]"),
			findings: found(`refused conf.f.api.a.editList: the file does not set this option`)},
		{name: "no base at hand", conf: edit("a", "append: [b]"), in: Input{BaseUnknown: true}, want: "[api]\na = b\n"},
		{name: "repeats", base: "[api]\na = 1,2\na = 3\n", conf: edit("a",
			"remove: [3], append: [4]"), want: "[api]\na = 1,2\na = 4\n"},
	})
	run(t, v1alpha1.FormatPaste, nil, []example{
		{name: "a pipeline", base: "[composite:a]\nb = c  d\n", conf: `"composite:a": {b: {editList: {prepend: [e]}}}`,
			want: "[composite:a]\nb = e c d\n"},
	})
	run(t, v1alpha1.FormatRedis, nil, []example{
		{name: "lines and words", base: "save \"\"\nbind a b\n", want: "save 60 1\nbind b\nrename-command KEYS \"\"\n",
			conf: `{save: {editList: {append: [60 1]}}, bind: {editList: {remove: [a]}},
  rename-command: {editList: {append: ['KEYS ""']}}}`},
	})
	run(t, v1alpha1.FormatLibvirt, nil, []example{
		{name: "its own lists", base: "a = [1, \"2\"]\n", conf: `a: {editList: {append: [b]}}`,
			want: "a = [1, \"2\", \"b\"]\n"},
	})
	run(t, v1alpha1.FormatPostgreSQL, nil, []example{
		{name: "in quotes", base: "a = 'b, c'\n", conf: `a: {editList: {append: [d]}}`, want: "a = 'b,c,d'\n"},
	})
}

func TestEditListStartsFromTheSchemasDefault(t *testing.T) {
	s := realSchema(t, "nova")
	defaults := s.Section("filter_scheduler").Option("enabled_filters").Default[0]
	run(t, v1alpha1.FormatOslo, s, []example{
		{name: "enabled_filters",
			conf: `filter_scheduler: {enabled_filters: {editList: {append: [NUMATopologyFilter]}}}`,
			want: "[filter_scheduler]\nenabled_filters = " + defaults + ",NUMATopologyFilter\n"},
	})
}

func TestDiffInEachLineFormat(t *testing.T) {
	for _, name := range lineFormats()[1:] {
		start, option, edit := sampleInput(name)
		base := []byte(start + fmt.Sprintf(option, 1) + fmt.Sprintf(option, 2))
		got := Diff(Stored(base, true), mustRender(t, Input{Format: name, Base: base, BaseSecret: true, Layers: edit}))
		if len(got) != 1 || !strings.HasSuffix(got[0].String(), "o1: (hidden) -> 2") {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestSameSettings(t *testing.T) {
	for _, test := range []struct {
		format                  v1alpha1.Format
		content, same, distinct string
	}{
		{"oslo", "[a]\nb = 1\nc = 2\n", "# x\n[z]\n[A]\r\nc=2\nb: 1", "[a]\nb = 1 # x\nc = 2\n"},
		{"ini", "[a]\nb = 1\n", "; x\n[a]\n  b = 1\n\n", "[a]\nb = 1\n#include x\n"},
		{"paste", "[a]\nb = 1\n", "[a]\n# x\nb=1\n", "[a]\nB = 1\n"},
		{"logging", "[a]\nb = 1\n", "[a]\n# x\nb=1\n", "[a]\nb = 1\n c\n"},
		{"mysql", "[a]\nb = 1\nc\n", "[a]\n b=1 # x\nc\n", "[a]\nb = 1\nc =\n"},
		{"uwsgi", "[uwsgi]\na = 1\nb = 2\n", "[uwsgi]\n; x\na=1\nb = 2", "[uwsgi]\nb = 2\na = 1\n"},
		{"grafana", "[a]\nb = 1\n", "[a]\nb = 1 ; x\n", "[a]\nb = `1 ; x`\n"},
		{"properties", "a=1\n", "! x\na : 1\n", "a=1 # x\n"},
		{"properties", "a=1\nb=1\n", "a=1\n#--\nb=1\n", "a=1\n#---\nb=1\n"},
		{"postgresql", "a = 1\n", "a 1 # x\n", "a = 1\ninclude 'b'\n"},
		{"redis", "a b\n", "# x\n a  \"b\"\n", "a b # x\n"},
		{"rabbitmq", "a = b\n", "a=b # x\n", "a = c\n"},
		{"libvirt", "a = [1, \"b\"]\n", "a = [\n 1, # x\n 'b']\n", "a = [\"1\", \"b\"]\n"},
		{"raw", "a\n", "a\n", "# x\na\n"},
	} {
		result := mustRender(t, Input{Format: test.format, Base: []byte(test.content)})
		if !result.SameSettings([]byte(test.same)) {
			t.Errorf("%s: %q is taken to differ from %q", test.format, test.same, test.content)
		}
		if result.SameSettings([]byte(test.distinct)) {
			t.Errorf("%s: %q is taken to mean %q", test.format, test.distinct, test.content)
		}
	}
}
