package main

import (
	"strings"
	"testing"
)

// yamlConfig is a PodConfig whose file f is YAML, on a base.
func yamlConfig(conf, base string) string {
	return podConfigHead + "  selector: {}\n" +
		"  files: {f: {path: /etc/app.yaml, format: yaml, base: {configMapKeyRef: {name: base, key: k}}}}\n" +
		"  conf:\n    f:\n      " + conf + "\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: base}\n" +
		"data: {k: \"" + base + "\"}\n"
}

func TestWhatYAMLLosesOnItsWayIsNamed(t *testing.T) {
	for _, c := range []struct {
		conf, base, set string
		code            int
		want            string
	}{
		{"retry: {n: 3}", `retry:\n  n: 1\n`, "", 0,
			`warning: <stdin>:9: PodConfig/test: conf.f.retry.n: Kubernetes reads this key as false; ` +
				`write "n", with the quotes`},
		{"processors:\n        batch:", `processors: {}\n`, "", 0,
			"<stdin>:10: PodConfig/test: conf.f.processors.batch: has no value, so it changes nothing; " +
				"to add the key, write `batch: {}`"},
		{`{"n": 3, a: null, b: {literal: {c: }}, 80: x}`, `{}`, "", 0, ""},
		{"a: 1", `jobs: [{a: 1}, {a: 2}]`, "--set conf.f.jobs[1].a=3", 1, "to change one item, write {editList:"},
		{"a: 1", `jobs: []`, "--set conf.f.jobs[65536][65536]=3", 1, "more than 100 items past the ends"},
		{"a: 1", `jobs: [{a: 1}]`, "--set conf.f.jobs.editList.key=a,conf.f.jobs.editList.change.1.b=2", 0, ""},
	} {
		got := runOffline(t, yamlConfig(c.conf, c.base), "render -f - "+c.set)
		if got.code != c.code || !strings.Contains(got.stderr, c.want) || c.want == "" && got.stderr != "" {
			t.Errorf("%s %s: exit %d: %s", c.conf, c.set, got.code, got.stderr)
		}
	}
}

func TestExplainAJSONSchema(t *testing.T) {
	const jsonSchema = `{"properties": {"jobs": {"type": "array", "items": {"properties": {"every": {"default": "1m"}}}}}}`
	imported := runOffline(t, jsonSchema, "schema import --name app -").ok(t)
	for query, want := range map[string]string{
		"":               "conf.app_conf.jobs",
		"jobs":           "conf.app_conf.jobs.editList.change.NAME.every",
		"jobs.every":     "conf.app_conf.jobs.editList.change.NAME.every",
		"--search every": "conf.app_conf.jobs.editList.change.NAME.every",
	} {
		if got := strings.Join(explainedPaths(t, imported, "app "+query), " "); got != want {
			t.Errorf("%q: got %s, want %s", query, got, want)
		}
	}
	if got := runOffline(t, jsonSchema, "explain - jobs.every").ok(t); !strings.Contains(got, "jobs.every\nTYPE:") {
		t.Error(got)
	}
}

func TestExplainSaysWhetherAnOptionIsMutable(t *testing.T) {
	const generated = `{"options": {"DEFAULT": {"opts": [{"dest": "debug", "mutable": true}, {"dest": "port"}]}}}`
	for _, c := range []struct{ schema, option, want string }{
		{generated, "debug", "MUTABLE:   yes"},
		{generated, "port", "MUTABLE:   no;"},
		{strings.Replace(generated, "true", "false", 1), "debug", "MUTABLE:   not known"},
	} {
		if got := runOffline(t, c.schema, "explain - "+c.option).ok(t); !strings.Contains(got, c.want) {
			t.Errorf("want %s in:\n%s", c.want, got)
		}
	}
}
