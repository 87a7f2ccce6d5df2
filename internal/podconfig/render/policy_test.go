package render

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

func TestPolicy(t *testing.T) {
	run(t, v1alpha1.FormatPolicy, nil, []example{
		{
			name: "always quoted",
			base: "a: role:a\nb: role:b\n",
			conf: `{a: {unset: true}, b: null, c: "!", "d:e": "@"}`,
			want: "b: role:b\n\"c\": \"!\"\n\"d:e\": \"@\"\n",
		},
		{
			name: "JSON by name",
			base: `{"a": "@"}`,
			in:   Input{Path: "/etc/policy.json"},
			conf: `b: "!"`,
			want: `{"a": "@", "b": "!"}`,
		},
		{name: "empty JSON", base: "{}", in: Input{Path: "/etc/policy.json"}, conf: `b: "!"`, want: "{\n  \"b\": \"!\"\n}"},
		{name: "openstack-helm's empty file", base: "{}", conf: `b: "!"`, want: "\"b\": \"!\"\n"},
		{
			name: "a sample file",
			base: "# List servers.\n#\"a\": \"role:a\"\n",
			conf: `a: "!"`,
			want: "# List servers.\n#\"a\": \"role:a\"\n\"a\": \"!\"\n",
		},
		{name: "nothing left", base: "a: role:a\n", conf: `a: {unset: true}`, want: "{}\n"},
		{name: "only strings", conf: `{a: false, b: [], c: {}, d: 0, e: {literal: false}}`, findings: found(
			`refused conf.f.a: is a boolean, and oslo.policy takes`,
			`refused conf.f.b: is a list`,
			`refused conf.f.c: is a map`,
			`refused conf.f.d: is a number`,
			`refused conf.f.e: is a map`,
		)},
		{
			name: "only strings in an override",
			conf: `override: "a: !\nb: false\nc:\nd: ''\ne: no\nf: ! 'false'\n"`,
			findings: found(
				`refused conf.f.override, line 1: the rule is not text`,
				`refused conf.f.override, line 2:`,
				`refused conf.f.override, line 3:`,
				`refused conf.f.override, line 5:`,
				`refused conf.f.override, line 6:`,
			),
		},
		{
			name:     "an override that cannot be read",
			conf:     `override: "a: @"`,
			findings: found(`refused conf.f.override, line 1: not valid YAML`),
		},
		{
			name:     "a base's own",
			base:     "a: false\n",
			conf:     `b: "!"`,
			want:     "a: false\n\"b\": \"!\"\n",
			findings: found(`warned base of /etc/f, line 1: the rule is not text`),
		},
		{
			name:     "doubtful rules",
			conf:     `{a: "", b: "role:a role:b"}`,
			want:     "\"a\": \"\"\n\"b\": \"role:a role:b\"\n",
			findings: found(`warned conf.f.a: an empty rule allows everyone`, `warned conf.f.b: "role:a role:b" is not a rule`),
		},
		{
			name:     "peers",
			in:       Input{Layers: peers(`a: "!"`, `a: "@"`)},
			findings: found(`refused conf.f.a: PodConfigs "a" and "b" disagree`),
		},
		{
			name:     "policy.d",
			conf:     `a: "!"`,
			in:       Input{DropIns: []DropIn{{Path: "/etc/policy.d/x", Content: []byte(`a: "@"`)}}},
			want:     "\"a\": \"!\"\n",
			findings: found(`warned conf.f.a: /etc/policy.d/x also sets this rule`),
		},
	})
}

func TestPolicyIsEnforcedAsWritten(t *testing.T) {
	t.Parallel()
	const enforce = `
    import logging
    from oslo_config import cfg
    from oslo_policy import policy
    logging.disable(logging.CRITICAL)
    conf = cfg.ConfigOpts()
    conf([])
    enforcer = policy.Enforcer(conf, policy_file=path)
    enforcer.load_rules()
    return {name: bool(enforcer.enforce(name, {}, {"roles": ["a"]})) for name in enforcer.rules}`
	want := map[string]bool{
		"!": false, "@": true, "role:a": true, "role:b": false, "not role:b": true,
		"(role:b OR ( role:a )) and not (role:c)": true,
		// Each of these would allow role a if it could be read.
		"role:a role:a": false, "role:a and": false, "(role:a": false, "role:a)": false,
		"or role:a": false, "a": false, "role:a or ()": false,
	}
	rules := map[string]string{}
	for rule, allows := range want {
		rules[rule] = rule
		if wellFormedRule(rule) != (allows || rule == "!" || rule == "role:b") {
			t.Errorf("wellFormedRule(%q) = %v", rule, wellFormedRule(rule))
		}
	}
	for _, path := range []string{"policy.yaml", "policy.json"} {
		content := mustRender(t, Input{
			Path:   path,
			Format: v1alpha1.FormatPolicy,
			Layers: []Layer{{Conf: marshal(rules)}},
		}).Content
		if diff := cmp.Diff(want, withFile[map[string]bool](t, enforce, content)[0]); diff != "" {
			t.Error(path, diff)
		}
	}
}
