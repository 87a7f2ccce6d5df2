package render

import (
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

func TestEdits(t *testing.T) {
	const base = ". {\n    errors\n    cache 30\n    loop\n}"
	run(t, "", nil, []example{
		{name: "each verb, in order", base: base,
			conf: `{misc: "a {\n}\n", edits: [{replace: cache 30, with: cache 60}, {after: errors, insert: "    log"},
  {before: cache 60, insert: "    ready\n"}, {delete: loop}, {after: "}", insert: b}]}`,
			want: ". {\n    errors\n    log\n    ready\n    cache 60\n}\nb\na {\n}\n"},
		{name: "several lines", base: base, conf: `edits: [{delete: "errors\n    cache"}]`, want: ". {\n    loop\n}"},
		{name: "the start of a line", base: "ab\nb\nc\n", conf: `edits: [{delete: "\nb"}]`, want: "ab\nc\n"},
		{name: "as Windows saves it", base: "\ufeffa\r\nb\r\nbc\r\n",
			conf: `{edits: [{before: "a\nb", insert: "x\ny"}, {delete: "\nbc"}], misc: z}`,
			want: "\ufeffx\r\ny\r\na\r\nb\r\nz\r\n"},
		{name: "a Secret", base: "pass X;\n", in: Input{Values: secret("s\n")}, want: "pass s;\ns\n",
			conf: `{edits: [{replace: X, with: ` + fromSecret + `}], misc: ` + fromSecret + `}`},
		{name: "layers", base: "a\n", want: "c\n2\n", in: Input{Layers: layers(
			`{edits: [{replace: a, with: b}], misc: "1"}`, `{edits: [{replace: b, with: c}], misc: {unset: true}}`,
			`misc: "2"`)}},
		{name: "peers agree", base: "a\n", want: "a\nb\nc\n",
			in: Input{Layers: peers(`{edits: [{after: a, insert: b}], misc: c}`,
				`{edits: [{after: a, insert: b}], misc: c}`)}},
		{name: "above an override", in: Input{Layers: layers(`override: a`, `edits: [{replace: a, with: ""}]`)}},
		{name: "no base at hand", in: Input{BaseUnknown: true}, conf: `edits: [{delete: a}]`},

		{name: "absent", base: base, conf: `edits: [{delete: cache 31}]`,
			findings: found(`refused conf.f.edits[0].delete: "cache 31" is not in the file; copy it`)},
		{name: "other white space", base: base, conf: `edits: [{delete: "cache  30"}]`,
			findings: found(`refused conf.f.edits[0].delete: "cache  30" is not in the file; ` +
				`the file has it with other white space`)},
		{name: "twice", base: "b\naaa\n", conf: `edits: [{delete: aa}]`,
			findings: found(`refused conf.f.edits[0].delete: "aa" occurs more than once, first on lines 2 and 2`)},
		{name: "malformed", conf: `edits: [{replace: a}, {after: a, with: b}, {delete: ""}, {remove: a}]`,
			findings: found(
				`refused conf.f.edits[0]: needs with`, `refused conf.f.edits[1].with: does not belong here`,
				`refused conf.f.edits[2].delete: needs the text`, `refused conf.f.edits[3]: is not an edit`)},
		{name: "too many", conf: "edits: [" + strings.Repeat("{delete: a}, ", maxEdits+1) + "]",
			findings: found(`refused conf.f.edits: the file has over 1000 edits`)},
		{name: "a map", conf: `edits: {delete: a}`, findings: found(`refused conf.f.edits: is a map; give a list`)},
		{name: "UTF-16", base: "\xff\xfea\x00", conf: `edits: [{delete: a}]`,
			findings: found(`refused conf.f.edits: base of /etc/f is binary or UTF-16`)},
		{name: "broken YAML", base: "a: 1\n", in: Input{Path: "/a.yaml"}, conf: `edits: [{replace: "1", with: "["}]`,
			findings: found(`refused conf.f.edits: the file is no longer valid yaml`)},
	})
	run(t, v1alpha1.FormatINI, nil, []example{
		{name: "before the options", base: "[s]\n#a = 1\n", conf: `{edits: [{replace: "#a", with: a}], s: {a: 2}}`,
			want: "[s]\na = 2\n"},
		{name: "a section of that name", conf: `{edits: {a: 1}, misc: {a: 1}}`,
			want: "[edits]\na = 1\n\n[misc]\na = 1\n"},
	})
	run(t, v1alpha1.FormatYAML, nil, []example{
		{name: "beside keys", base: "# a\nb: 1\n", conf: `{edits: [{delete: "# a"}], b: 2}`, want: "b: 2\n"},
		{name: "a key of that name", conf: `{edits: [a], misc: b}`, want: "edits:\n- a\nmisc: b\n"},
	})
	run(t, v1alpha1.FormatPolicy, nil, []example{
		{name: "only strings", base: "a: role:a\n", conf: `edits: [{replace: "role:a", with: "false"}]`,
			findings: found(`refused base of /etc/f after edits, line 1: the rule is not text`)},
	})
}
