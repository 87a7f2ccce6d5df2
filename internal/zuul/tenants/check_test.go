package tenants

import (
	"errors"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/test/configrepo"
)

// findings returns the faults, or else the warnings, without the file's name.
func findings(data string, options Options) string {
	file, err := Check("f", []byte(data), options)
	if err != nil {
		return strings.ReplaceAll(err.Error(), "f:", "")
	}
	return strings.ReplaceAll(file.Warnings.Error(), "f:", "warning ")
}

func tenantWith(keys string) string { return "- tenant: {name: t, " + keys + "}\n" }

func projects(trusted, untrusted string) string {
	return tenantWith("source: {g: {config-projects: [" + trusted + "],\n  untrusted-projects: [" + untrusted + "]}}")
}

const everyKey = `
- admin-rule: {name: old, conditions: {a: [1, {b: ~}]}}
- authorization-rule: {name: rule, conditions: [{a: b}]}
- global-semaphore: {name: s, max: 2}
- api-root: {authentication-realm: r, access-rules: rule, anonymous-read-access: no}
- role:
    name: role
    permissions: {read: yes, promote: yes, set-tenant-state: yes, build-image: yes, upload-image: yes,
      autohold: yes, enqueue: yes,
      delete-image-build-artifact: yes, delete-image-upload: yes, modify-node: yes, modify-nodeset-request: yes,
      dequeue: {conditions: {project: p, ref: r}}}
- tenant: {name: roles, role-mappings: {rule: [role, admin], old: read}, default-ansible-version: 9}
- tenant:
    name: t
    <<: {default-parent: b, authentication-realm: r, web-root: w,
      max-nodes-per-job: -1, max-job-timeout: 3:00:00, max-dependencies: 0,
      max-changes-per-pipeline: 1, max-oidc-ttl: 1,
      exclude-unprotected-branches: on, exclude-locked-branches: off, use-nodepool: no,
      anonymous-read-access: no, report-build-page: no, allow-circular-dependencies: no,
      allowed-triggers: [g], allowed-reporters: [g], allowed-labels: [^a.*], disallowed-labels: [],
      semaphores: [s], allowed-oidc-issuers: i, admin-rules: old, access-rules: [rule],
      default-ansible-version: '11'}
    source:
      g:
        config-projects:
          - config: {allow-base-jobs: no, load-branch: main, include: [job, provider], exclude: secret,
              include-provider-config: yes}
        untrusted-projects:
          - a:
              shadow: [config, git.example.org/config]
              include-branches: ^(?!wip/).*
              exclude-branches: ['(?<=x)y', '(a)\1']
              always-dynamic-branches: [feature/.*]
              extra-config-paths: [zuul-extra.d/]
              configure-projects: ['(?!config$).*', conf]
              <<: {exclude-unprotected-branches: no, exclude-locked-branches: no, implied-branch-matchers: no,
                allow-circular-dependencies: no, allow-reporter-jobs: no}
          - {include: [], exclude: job, include-provider-config: no, projects: [b, c: {include: job}]}
          - projects: {include: job}
      h: {untrusted-projects: [a]}
`

func TestEveryKeyOfTheSchemaPasses(t *testing.T) {
	expectText(t, findings(everyKey, Options{Connections: []string{"g", "h"}}))
}

func TestCheck(t *testing.T) {
	const none = " there is no tenant, so Zuul would delete every tenant that it has"
	const badName = `: the name may not be "." or "..", or hold a slash or a control character`
	valid := tenantWith("")
	for _, tc := range []struct{ data, want string }{
		// What Zuul's own check refuses.
		{"", none},
		{"tenant: {name: t}", "1: a tenant file must be a list, not a map"},
		{
			"- tenant:\n  name: t\n",
			"1: an item must have one key, such as tenant, with the rest indented under it; this has 2",
		},
		{"- tenants: {}", `1: the file has the unknown key "tenants"; did you mean "tenant"?`},
		{"- tenant: {}", "1: tenant has no name"},
		{valid + valid, `2: tenant "t" is also defined at 1`},
		{valid + "---\n", "2: this --- adds an empty document, but the file must hold only one; remove it"},
		{valid + "- api-root: {}\n- api-root: {}", "3: there may be only one api-root, and another is at 2"},
		{
			tenantWith("max-node-per-job: 1"),
			`1: tenant has the unknown key "max-node-per-job"; did you mean "max-nodes-per-job"?`,
		},
		{tenantWith("max-job-timeout: 1.5"), "1: max-job-timeout must be a whole number, not 1.5"},
		{tenantWith("use-nodepool: n"), `1: use-nodepool must be true or false, not the text "n"`},
		{tenantWith("admin-rules: "), "1: admin-rules is empty; write [] for none"},
		{tenantWith("source: {gerit: {}}"), `1: Zuul has no connection "gerit"; did you mean "gerrit"?`},
		{projects("a: {load-branch: 1.10}", ""), "1: load-branch must be text, but YAML reads 1.10 as a number; quote it"},
		{projects("on", ""), "1: a project's name must be text, but YAML reads on as true or false; quote it"},
		{projects("a: ", ""), `1: project "a" has a colon but no options; remove the colon`},
		{
			projects("a: {include: jobs}", ""),
			`1: include names "jobs", which is no kind of configuration item; did you mean "job"?`,
		},
		{
			projects("", "web: {zuul/include: []}"),
			`2: project web has the unknown key "zuul/include"; write "include", since the prefix zuul/ is only for resources/`,
		},
		{
			projects("", "web: {zuul/skip: yes}"),
			`2: project web has the unknown key "zuul/skip"; keys with the prefix zuul/ are only for resources/`,
		},
		{projects("a: {configure-projects: b}", ""), "1: configure-projects is only for untrusted projects"},
		{
			projects("a: {extra-config-paths: zuul.d/}", ""),
			"1: extra-config-paths must not name zuul.d/, which Zuul always reads",
		},

		// What Zuul stores, and then fails to load.
		{projects("", "a, {include: [], projects: [a]}"), `2: project "a" is listed twice in tenant "t": it is also at 2`},
		{projects("a", "a"), `2: project "a" is both trusted and untrusted in tenant "t": it is also at 1`},
		{
			"- global-semaphore: {name: deploy}\n" + tenantWith("semaphores: deplo"),
			`2: global-semaphore "deplo" is not defined; did you mean "deploy"?`,
		},
		{
			tenantWith("default-ansible-version: 2.9"),
			`1: default-ansible-version "2.9" is not one of 8, 9, 11, 13; if your Zuul has it, add it to ansibleVersions`,
		},
		{
			projects(`a: {include-branches: '\pL'}`, ""),
			"1: include-branches: `\\pL` is not a Python regular expression: bad escape \\p at position 2",
		},
		{
			projects("a: {always-dynamic-branches: f.*}", ""),
			"1: Zuul takes a lone always-dynamic-branches letter by letter; put it in a list",
		},
		{"- tenant: {name: team/x}", `1: Zuul cannot load a tenant named "team/x"` + badName},
		{"- tenant: {name: .}", `1: Zuul cannot load a tenant named "."` + badName},
		{valid + "- authorization-rule: {name: r}", "2: authorization-rule has no conditions"},
		{valid + "- authorization-rule: {name: r, conditions: [admin]}", `2: conditions must be a map, not the text "admin"`},
		{
			valid + "- authorization-rule: {name: r, conditions: {since: 2001-01-01}}",
			"2: since must be text, but YAML reads 2001-01-01 as a date or other special value; quote it",
		},
		{valid + "- role: {name: admin, permissions: {}}", `2: the role "admin" is built in; choose another name`},
		{
			valid + "- role: {name: r, permissions: {enqueue: {conditions: {}}}}",
			"2: the conditions of enqueue need a project or a ref",
		},
		{tenantWith("role-mappings: {x: y}"), "1: authorization-rule \"x\" is not defined\n1: role \"y\" is not defined"},
		{
			projects("projects: [a]", ""),
			"1: a group needs include or exclude beside projects; otherwise list its projects directly",
		},
		{
			projects("{a: {}, b: {}}", ""),
			`1: "b" is beside "a" in one entry; indent a project's options under its name, and give a group its projects`,
		},
		{
			projects("config", "a: {configure-projects: '(?!a).*'}"),
			"2: configure-projects: `(?!a).*` matches the config-project \"config\", " +
				"which an untrusted project may not configure",
		},

		// What Zuul applies, though it cannot be meant.
		{"[]", "1:" + none},
		{tenantWith("source: {g: {config-projects: config}}"), `1: config-projects must be a list, not the text "config"`},
		{tenantWith("allowed-labels: ^ubuntu"), "1: Zuul takes a lone allowed-labels letter by letter; put it in a list"},
		{
			tenantWith("allowed-triggers: github"),
			`warning 1: with a lone allowed-triggers, ` +
				`Zuul allows any connection whose name is a part of "github"; put it in a list`,
		},
		{tenantWith("admin-rules: nobody"), `warning 1: authorization-rule "nobody" is not defined`},
		{projects("a: {shadow: b}", ""), `warning 1: shadow names "b", which is not in this tenant`},
		{projects("a\n  b", ""), `warning 1: the project name "a b" holds a space; is a dash missing on the next line?`},
		{
			tenantWith("allowed-labels: ['(?!x)']"),
			"warning 1: allowed-labels: error parsing regexp: invalid or unsupported Perl syntax: `(?!`",
		},
		{
			"- admin-rule: {name: r, conditions: []}\n" + tenantWith("admin-rules: [r], role-mappings: {r: read}"),
			"warning 2: with role-mappings set, Zuul ignores admin-rules [r]",
		},

		// A name cannot drive the terminal.
		{projects(`"\e[2J": []`, ""), `1: "project \x1b[2J must be a map, not a list"`},
	} {
		expectText(t, findings(tc.data, Options{Connections: []string{"g", "gerrit"}}), tc.want)
	}
}

func TestANewerZuulCanBeAllowedFor(t *testing.T) {
	data := "- novel: {}\n" + tenantWith(`novel: 1, default-ansible-version: 15,
  source: {g: {config-projects: [a: {novel: [], include: novel}]}}`)
	if faults := strings.Count(findings(data, Options{}), "if your Zuul"); faults != 5 {
		t.Errorf("got %d faults, want 5", faults)
	}
	expectText(t, findings(data, Options{AllowKeys: []string{"novel"}, AnsibleVersions: []string{"15"}}))
}

func TestALongListOfFaultsIsKeptWholeAndPrintedShort(t *testing.T) {
	data := strings.ReplaceAll(string(configrepo.MainYAML(200_000)), "include:", "inclde:")
	_, err := Check("f", []byte(data), Options{})
	faults, _ := errors.AsType[Findings](err)
	if len(faults) != strings.Count(data, "inclde:") || strings.Count(faults.Error(), "\n") != maxPrintedFindings ||
		!strings.HasSuffix(faults.Error(), " more") {
		t.Errorf("got %d faults on %d lines", len(faults), strings.Count(faults.Error(), "\n"))
	}
}

func BenchmarkCheck(b *testing.B) {
	data := configrepo.MainYAML(2 << 20)
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Check("main.yaml", data, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(everyKey)
	f.Add(projects("a", "a"))
	f.Fuzz(func(t *testing.T, data string) {
		read, readErr := Read("f", []byte(data))
		if readErr == nil && strings.ContainsAny(Diff(nil, read).String(), "\x1b\r") {
			t.Fatal("the diff holds control characters")
		}
		checked, err := Check("f", []byte(data), Options{})
		if err != nil {
			return
		}
		if readErr != nil || len(checked.Tenants) == 0 || !Diff(read, checked).Empty() {
			t.Fatalf("a file that passes reads differently: %v", readErr)
		}
	})
}
