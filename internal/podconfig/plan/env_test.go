package plan_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestVariableExtendsItsOwnValue(t *testing.T) {
	const extend = `{selector: {}, env: [{name: A, value: $(A) ours}]}`
	for name, test := range map[string]struct {
		container string
		specs     []string
		// want lists the definitions. The kubelet expands each from those before it.
		want, warning string
	}{
		"a literal": {`env: [{name: A, value: own}]`, []string{extend}, "A=own; A=$(A) ours", ""},
		"a Secret's value": {
			`env: [{name: A, valueFrom: {secretKeyRef: {name: etc, key: a.conf}}}]`, []string{extend}, "A=; A=$(A) ours", "",
		},
		"envFrom": {
			`envFrom: [{prefix: X, configMapRef: {name: etc}}]`,
			[]string{`{selector: {}, env: [{name: Xa.conf, value: $(Xa.conf) ours}]}`}, "Xa.conf=$(Xa.conf) ours", "",
		},
		"two extensions": {
			`env: [{name: A, value: own}]`,
			[]string{extend, `{selector: {}, priority: 1, env: [{name: A, value: top $(A)}]}`}, "A=own; A=top $(A) ours", "",
		},
		"a lower config's": {
			`env: [{name: A, value: own}]`,
			[]string{extend, `{selector: {}, priority: -1, env: [{name: A, value: low}]}`}, "A=low; A=$(A) ours", "",
		},
		"an escaped reference": {
			`env: [{name: A, value: own}]`, []string{`{selector: {}, env: [{name: A, value: $$(A)}]}`}, "A=$$(A)", "",
		},
		"no value": {`image: app`, []string{extend}, "A= ours", "so $(A) is empty"},
	} {
		t.Run(name, func(t *testing.T) {
			pod, configs := podJSON(t, `spec: {containers: [{name: c, `+test.container+`}]}`), specs(t, test.specs...)
			var got []string
			for _, v := range admit(t, pod, configs).Spec.Containers[0].Env {
				got = append(got, v.Name+"="+v.Value)
			}
			if diff := cmp.Diff(test.want, strings.Join(got, "; ")); diff != "" {
				t.Error(diff)
			}
			found := findings(t, pod, configs)
			if !strings.Contains(found, test.warning) || test.warning == "" && found != "" {
				t.Errorf("got the findings %q, want %q", found, test.warning)
			}
		})
	}
}

func TestImagesPathCannotBeExtended(t *testing.T) {
	p := planFor(t, podJSON(t, appPod), specs(t, `{selector: {}, env: [{name: PATH, value: "$(PATH):/opt"}]}`))
	if !strings.Contains(p.Findings.Refusal(), "write it out in full") {
		t.Errorf("got %v", p.Findings)
	}
}

func TestReplacedLiteralIsNowhereInThePod(t *testing.T) {
	pod := podJSON(t, `spec: {containers: [{name: c, env: [{name: PASSWORD, value: hunter2}]}]}`)
	configs := specs(t, `{selector: {}, env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: etc, key: a.conf}}}]}`)
	if text := string(marshal(t, admit(t, pod, configs))); strings.Contains(text, "hunter2") {
		t.Errorf("got %s", text)
	}
}
