package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
)

func TestArgs(t *testing.T) {
	for name, test := range map[string]struct {
		container, args string
		// want is the command and the args, or a finding.
		want string
	}{
		"set with equals":    {`args: [--a=1, --b=2]`, `set: {--a: 30d}`, `[] [--a=30d --b=2]`},
		"set with a space":   {`args: [--a, "1", --b]`, `set: {--a: 2}`, `[] [--a 2 --b]`},
		"set in the command": {`command: [app, --a=1], args: [x]`, `set: {--a: 2}`, `[app --a=2] [x]`},
		"set across both":    {`command: [app, --a], args: ["1"]`, `set: {--a: 2}`, `[app --a] [2]`},
		"set a repeated one": {`args: [--a=1, --b, --a, "2"]`, `set: {--a: 3}`, `[] [--a=3 --b]`},
		"set a new one":      {`command: [app]`, `set: {--a: 1, -v: 2}`, `[app] [--a=1 -v 2]`},
		"set a switch":       {`args: [--verbose, serve]`, `set: {--verbose: false}`, `[] [--verbose=false serve]`},
		"set below zero":     {`args: [--a, "-1"]`, `set: {--a: -2}`, `[] [--a -2]`},
		"set a longer name":  {`args: [--ab=1]`, `set: {--a: 2}`, `[] [--ab=1 --a=2]`},
		"append":             {`args: [--a]`, `append: [--b, x, --c]`, `[] [--a --b x --c]`},
		"append what is in":  {`args: [--b, x, --a]`, `append: [--b, x, --b, z]`, `[] [--b x --a --b z]`},
		"remove":             {`args: [--a, --b=1, --c]`, `remove: [--a, --b]`, `[] [--c]`},
		"remove one value":   {`args: [--a, x, --a=z, --a=w]`, `remove: [--a=x, --a=z]`, `[] [--a=w]`},
		"remove a switch":    {`args: [--a, serve]`, `remove: [--a=]`, `[] [serve]`},
		"a script's flags":   {`command: [sh, -c, 'exec app "$@"', --]`, `append: [--a]`, `[sh -c exec app "$@" --] [--a]`},
		"a script with no $0": {
			`command: [sh, -c, 'exec app "$@"']`, `append: [--a]`, `[sh -c exec app "$@"] [-- --a]`,
		},
		"a flag that the shell has too": {
			`command: [sh, -c, 'exec app "$@"', --]`, `set: {-c: x}`, `[sh -c exec app "$@" --] [-c x]`,
		},

		"the shell's own flag": {`command: [sh, -c, app]`, `set: {-c: x}`, `a shell script that would ignore -c`},
		"the image's line":     {`image: app`, `append: [--a]`, `would replace its image's own arguments`},
		"the last argument":    {`args: [--a]`, `remove: [--a]`, `its image's own would come back`},
		"a shell script":       {`command: [/bin/sh, -ec, app]`, `set: {--a: 1}`, `a shell script that would ignore --a`},
		"value or operand":     {`args: [--a, x]`, `remove: [--a]`, `the word after --a may be its value`},
		"nothing to remove":    {`args: [--a]`, `remove: [--b]`, `container "c" has no argument --b`},
		"a fraction":           {`args: [--a]`, `set: {--a: 2.10}`, `args[0].set.--a: is not text`},
		"no dashes":            {`args: [--a]`, `set: {a: 1}`, `is not a flag's name`},
		"two containers":       {`args: [--a]}, {name: d`, `append: [--b]`, `name the one to change, such as [c]`},
	} {
		t.Run(name, func(t *testing.T) {
			pod := podJSON(t, `spec: {containers: [{name: c, `+test.container+`}]}`)
			configs := specs(t, `{selector: {}, args: [{`+test.args+`}]}`)
			if found := findings(t, pod, configs); found != "" {
				if !strings.Contains(found, test.want) {
					t.Errorf("got %s, want %s", found, test.want)
				}
				return
			}
			if diff := cmp.Diff(test.want, commandLine(admit(t, pod, configs))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func commandLine(pod *corev1.Pod) string {
	c := pod.Spec.Containers[0]
	return fmt.Sprint(c.Command, c.Args)
}

func TestArgsOfSeveralConfigs(t *testing.T) {
	pod := podJSON(t, `spec: {containers: [{name: c, args: [--password=hunter2, --a=0]}]}`)
	const low = `{selector: {}, args: [{set: {--a: 1}, append: [--b], remove: [--password]}]}`

	admitted := admit(t, pod, specs(t, low, `{selector: {}, priority: 1, args: [{set: {--a: 2}, remove: [--b]}]}`))
	if got := commandLine(admitted); got != "[] [--a=2]" {
		t.Errorf("got %s, want the higher priority to win", got)
	}
	if text := string(marshal(t, admitted)); strings.Contains(text, "hunter2") {
		t.Errorf("the removed argument is still in %s", text)
	}
	got := findings(t, pod, specs(t, low, `{selector: {}, args: [{set: {--a: 2}}]}`))
	if !strings.Contains(got, "has the same priority and disagrees on --a") {
		t.Errorf("got %q, want a conflict", got)
	}
}

func TestLineThatWasEditedAlreadyRefusesNoRemoval(t *testing.T) {
	for name, test := range map[string]struct{ own, before, after string }{
		"the other argument": {`[--a, --b]`, `remove: [--a]`, `remove: [--b]`},
		"an appended flag":   {`[x, --f=old]`, `remove: [--f], append: [--f, a]`, `remove: [--f], append: [--f, b]`},
	} {
		pod := podJSON(t, `spec: {containers: [{name: c, args: `+test.own+`}]}`)
		running, _ := inject(t, pod, specs(t, `{selector: {}, args: [{`+test.before+`}]}`))
		if got := findings(t, running, specs(t, `{selector: {}, args: [{`+test.after+`}]}`)); got != "" {
			t.Errorf("%s: %s", name, got)
		}
	}
}
