package tenants

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

func diffOf(t *testing.T, before, after string) *Changes {
	t.Helper()
	var files [2]*File
	for i, data := range []string{before, after} {
		var err error
		files[i], err = Read("f", []byte(data))
		if err != nil {
			t.Fatal(err)
		}
	}
	return Diff(files[0], files[1])
}

func TestDiff(t *testing.T) {
	changes := diffOf(t, `
- admin-rule: {name: r, conditions: {a: 1}}
- tenant: {name: gone, source: {g: {untrusted-projects: [x]}}}
- tenant: {name: same}
- tenant:
    name: t
    max-job-timeout: 1
    web-root: w
    source:
      g:
        config-projects: [config, demoted]
        untrusted-projects: [promoted, old, a: {include: job}, {include: [], projects: [b]}]
`, `
- authorization-rule: {name: r, conditions: {a: 2}}
- tenant: {name: same}
- tenant:
    name: t
    max-job-timeout: 2
    source:
      g:
        config-projects: [config, promoted]
        untrusted-projects: [demoted, "new\e", more, a: {include: []}, b]
- tenant: {name: fresh, source: {h: {config-projects: [c]}}}
`)
	expectText(t, changes.String(), `~ authorization-rule r: {conditions: {a: 1}, name: r} -> {conditions: {a: 2}, name: r}
~ tenant t (6 -> 7 projects)
    ~ max-job-timeout: 1 -> 2
    - web-root: w
    ~ projects load in another order
    + project "new\x1b" (g)
    + project more (g)
    ~ project promoted (g) BECOMES TRUSTED
    ~ project demoted (g) is no longer trusted
    ~ project a (g)
        ~ include: job -> []
    ~ project b (g)
        - group include: []
    - project old (g)
+ tenant fresh (1 project)
    + project c (h) BECOMES TRUSTED
- tenant gone (1 project)
1 tenant added, 1 tenant removed, 1 tenant changed, 3 projects added, 2 projects removed, 4 projects changed, `+
		`2 projects newly trusted, 1 global item changed
`)
}

func TestDiffAsJSON(t *testing.T) {
	data, err := json.Marshal(diffOf(t, projects("", "a"), projects("a: {include: []}", "")))
	if err != nil {
		t.Fatal(err)
	}
	expectText(t, string(data), `{"globals":[],"tenants":[`+
		`{"name":"t","change":"changed","projectsBefore":1,"projectsAfter":1,"projects":[`+
		`{"name":"a","connection":"g","change":"changed","becomesTrusted":true,`+
		`"settings":[{"key":"include","change":"added","after":"[]"}]}]}]}`)
}

func TestSpellingIsNoChange(t *testing.T) {
	changes := diffOf(t,
		"- admin-rule: {name: r, conditions: {a: 1, b: yes}}\n"+projects("c", "a, b: {include: [job], shadow: c}"),
		"# comment\n- admin-rule: {name: r, conditions: {replaced: below}}\n"+
			tenantWith(`source: {g: {untrusted-projects: ["a": {}, b: {shadow: 'c', include: ["job"]}],
				config-projects: [c]}}`)+
			"- authorization-rule: {conditions: {b: true, a: 1}, name: r}")
	expectText(t, changes.String(), "no changes\n")
}

func TestReadTakesABrokenLiveFile(t *testing.T) {
	changes := diffOf(t, "- junk\n- tenant:\n"+projects("[], {}", "a, a, b: "), projects("", "a, b"))
	expectText(t, changes.String(), "no changes\n")
	if _, err := Read("f", []byte("a: b")); err == nil {
		t.Error("a map is taken for a tenant file")
	}
}

func numbered(n int) string {
	var list strings.Builder
	for i := range n {
		fmt.Fprintf(&list, "p%d, ", i)
	}
	return list.String()
}

func TestALongDiffHidesNoTrustedProject(t *testing.T) {
	text := diffOf(t, "", projects(numbered(150), strings.ReplaceAll(numbered(150), "p", "u"))).String()
	if strings.Count(text, "BECOMES TRUSTED") != 150 || !strings.Contains(text, "+ and 50 more\n") {
		t.Error(text)
	}
}
