package render

import (
	"testing"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

var jobsSchema = loadSchema("jobs", []byte(`
$schema: http://json-schema.org/draft-07/schema#
required: [jobs]
properties:
  port: {type: integer, minimum: 1}
  level: {enum: [info, debug]}
  password: {type: string, minLength: 5}
  timeout: {anyOf: [{type: integer}, {type: string, pattern: "^[0-9]+s$"}]}
  jobs:
    type: array
    minItems: 1
    items: {required: [name], additionalProperties: false, properties: {name: {type: string}, every: {type: string}}}
if: {required: [level], properties: {level: {const: debug}}}
then: {properties: {port: {maximum: 100}}}
`))

func TestJSONSchema(t *testing.T) {
	run(t, "", jobsSchema, []example{
		{
			name: "valid",
			base: jobs,
			conf: `{port: 80, timeout: 1, other: x}`,
			want: jobs + "other: x\nport: 80\ntimeout: 1\n",
		},
		{name: "values", base: jobs, conf: `{port: 0, level: loud, timeout: soon}`, findings: found(
			`refused conf.f.level: "loud" is not one of "info", "debug", by schema "jobs"`,
			`refused conf.f.port: 0 is below the minimum 1`,
			"refused conf.f.timeout: \"soon\" does not match the pattern `^[0-9]+s$`")},
		{name: "types", base: jobs, conf: `{port: "80", timeout: [1]}`, findings: found(
			`refused conf.f.port: "80" is not of type integer`,
			`refused conf.f.timeout: this list is not of type integer or string`,
		)},
		{name: "a forbidden key", base: jobs, conf: `jobs: {editList: {key: name, change: {b: {evry: 1m}}}}`, findings: found(
			`refused conf.f.jobs.editList.change.b.evry: this key is not in schema "jobs"; did you mean "every"?`)},
		{name: "a likely typo", base: jobs, conf: `prot: 1`, want: jobs + "prot: 1\n", findings: found(
			`warned conf.f.prot: this key is not in schema "jobs"; did you mean "port"?`)},
		{name: "a required key goes", base: jobs, conf: `jobs: {unset: true}`, findings: found(
			`refused conf.f: this map lacks the required keys ["jobs"]`)},
		{name: "an unknown base may have it", in: Input{BaseUnknown: true}, conf: `port: 1`, want: "port: 1\n"},
		{
			name: "the base's own faults",
			base: "level: loud\n",
			conf: `port: 1`,
			want: "level: loud\nport: 1\n",
			findings: found(
				`warned base of /etc/f, line 1: this map lacks`, `warned base of /etc/f, line 1: "loud" is not one of`),
		},
		{name: "a line that the change makes invalid", base: jobs + "port: 200\n", conf: `level: debug`, findings: found(
			`refused conf.f: with these changes, base of /etc/f, line 7: 200 is above the maximum 100`)},
		{name: "an override", conf: `override: "jobs: []"`, findings: found(
			`refused conf.f.override, line 1: this list has fewer than 1 items`)},
		{
			name: "each document",
			base: jobs + "---\n" + jobs,
			conf: `editList: {key: "#", change: {"1": {port: 0}}}`,
			findings: found(
				`refused conf.f.editList.change.1.port: 0 is below`),
		},
		{
			name: "TOML by its path",
			in:   Input{Path: "/f.toml"},
			base: "[[jobs]]\nname = 'a'\n",
			conf: `port: x`,
			findings: found(
				`refused conf.f.port: "x" is not of type integer`),
		},
		{name: "a reference", base: jobs, in: Input{Values: secret("abc")}, conf: `password: ` + fromSecret, findings: found(
			`refused conf.f.password: the value from Secret "s" (key "k") is shorter than 5 characters`)},
		{name: "a base in a Secret", base: "jobs: [{name: 1, hunter2: x}]\n", in: Input{BaseSecret: true}, conf: `{}`,
			want: "jobs: [{name: 1, hunter2: x}]\n", findings: found(
				`warned base of /etc/f, line 1: this key is not in schema "jobs"`,
				`warned base of /etc/f, line 1: the value is not of type string`)},
	})
	run(t, v1alpha1.FormatOslo, jobsSchema, []example{
		{name: "another format", conf: `s: {k: 1}`, want: "[s]\nk = 1\n", findings: found(
			`warned files.f.schema: a JSON Schema checks nothing in this oslo file`)},
	})
}
