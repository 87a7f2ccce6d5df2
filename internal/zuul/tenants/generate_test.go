package tenants

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/inlay-k8s/inlay/internal/zuul/tenants/yaml11"
	"github.com/inlay-k8s/inlay/test/python"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

const declarations = `resources:
  tenants:
    local: {url: https://sf.example.org/manage, default-connection: g}
  connections: {g: {}, h: {}}
`

var gateway = Options{GatewayURL: "https://sf.example.org"}

// repoOf takes names and contents in turn.
func repoOf(files ...string) fstest.MapFS {
	repo := fstest.MapFS{}
	for file := range slices.Chunk(files, 2) {
		repo[file[0]] = &fstest.MapFile{Data: []byte(file[1])}
	}
	return repo
}

// sfRepo is repoOf with a tenant and two connections declared.
func sfRepo(files ...string) fstest.MapFS {
	return repoOf(append([]string{"resources/_.yaml", declarations}, files...)...)
}

// brief returns the faults; or else each item on a line, without the fixed rules, and then the warnings.
// It makes sure that whatever is generated passes the strict check.
func brief(t *testing.T, repo fstest.MapFS, options Options) string {
	t.Helper()
	file, err := Generate(t.Context(), repo, options)
	if err != nil {
		return err.Error()
	}
	if _, err := Check("main.yaml", file.Data, options); err != nil && options.MainURL == "" {
		t.Errorf("the generated file fails the check: %v", err)
	}
	doc, err := yaml11.Parse("main.yaml", []byte(strings.Replace(string(file.Data), sfRules, "", 1)))
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for item := range doc.Root.Each() {
		const fixedRules = "admin-rules: [__SF_DEFAULT_ADMIN, __SF_TENANT_ZUUL_ADMIN], "
		lines = append(lines, strings.Replace(item.String(), fixedRules, "", 1))
	}
	for _, warning := range file.Warnings {
		lines = append(lines, "warning: "+warning.String())
	}
	return strings.Join(lines, "\n")
}

func expectText(t *testing.T, got string, want ...string) {
	t.Helper()
	if got != strings.Join(want, "\n") {
		t.Errorf("got:\n%s\nwant:\n%s", got, strings.Join(want, "\n"))
	}
}

func TestProjects(t *testing.T) {
	for _, tc := range []struct{ name, resources, want string }{
		{
			"skip does not claim, so the repo comes back unlisted; ignore and private do",
			`{projects: {p: {source-repositories: [a: {zuul/skip: true}, b: {zuul/ignore: true}, c: {private: true}]}},
				repos: {a: {}, b: {}, c: {}}}`,
			`{g: {untrusted-projects: [{a: {include: []}}]}}`,
		},
		{
			"a whole project is skipped",
			`{projects: {p: {options: [zuul/skip], source-repositories: [a, b]}, q: {source-repositories: [b]}}}`,
			`{g: {untrusted-projects: [{b: {}}]}}`,
		},
		{
			"the first listing wins, on any connection",
			`{projects: {p: {source-repositories: [a]},
				q: {connection: h, source-repositories: [a: {zuul/config-project: true}]}}}`,
			`{g: {untrusted-projects: [{a: {}}]}}`,
		},
		{
			"the nearest connection wins",
			`{projects: {p: {connection: h, source-repositories: [a, b: {connection: g}, c: {connection: ""}]}}}`,
			`{g: {untrusted-projects: [{b: {}}]}, h: {untrusted-projects: [{a: {}}, {c: {}}]}}`,
		},
		{
			"names that look like other things stay text",
			`{projects: {p: {source-repositories: [010, on, 2001-01-01, projects,
				日本: {zuul/include-branches: [1.10, no]}]},
				q: {source-repositories: }}}`,
			`{g: {untrusted-projects: [{'010': {}}, {'on': {}}, {'2001-01-01': {}}, {projects: {}}, ` +
				`{"\u65e5\u672c": {include-branches: ['1.10', 'no']}}]}}`,
		},
		{
			"anchors and merge keys",
			`{projects: {p: {source-repositories: [a: &o {zuul/config-project: true, zuul/include: job},
				b: {<<: *o, zuul/include: []}]}}}`,
			`{g: {config-projects: [{a: {include: job}}, {b: {include: []}}]}}`,
		},
		{
			"a lone dynamic pattern becomes a list",
			`{projects: {p: {source-repositories: [a: {zuul/always-dynamic-branches: feature/.*}]}}}`,
			`{g: {untrusted-projects: [{a: {always-dynamic-branches: ['feature/.*']}}]}}`,
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			repo := sfRepo("resources/a.yml", "resources: "+tc.resources)
			expectText(t, brief(t, repo, gateway), "{tenant: {name: local, source: "+tc.want+"}}")
		})
	}
}

func TestFilesAreTakenInSortedOrder(t *testing.T) {
	project := func(name string) string {
		return fmt.Sprintf("resources: {projects: {%[1]s: {source-repositories: [%[1]s]}}}", name)
	}
	flat := func(name string) string {
		return fmt.Sprintf("- tenant: {name: local, source: {g: {untrusted-projects: [%s]}}}", name)
	}
	repo := sfRepo(
		"resources/b.yaml", project("b"),
		"resources/a.yml", project("a"),
		"resources/sub/c.yaml", project("nested"),
		"resources/c.txt", project("text"),
		"zuul/x/y.yaml", flat("deep"),
		"zuul/x.yaml", flat("top"),
		"zuul/empty.yaml", "{}")
	expectText(t, brief(t, repo, gateway),
		"{tenant: {name: local, source: {g: {untrusted-projects: [top, deep, {a: {}}, {b: {}}]}}}}")
}

func TestFlatFilesGlobalItems(t *testing.T) {
	repo := sfRepo("zuul/f.yaml", `
- global-semaphore: {name: s, max: 2}
- authorization-rule: {name: z, conditions: {a: 1}}
- admin-rule: {name: old, conditions: []}
- authorization-rule: {name: z, conditions: {a: yes}, note: x}
- authorization-rule: {name: __SF_DEFAULT_ADMIN, conditions: []}
- role: {name: r, permissions: {enqueue: {conditions: {project: 1}}}}
- api-root: {role-mappings: {z: r}}
- tenant: {name: local, semaphores: s, source: {elsewhere: {config-projects: []}}}
`)
	expectText(t, brief(t, repo, gateway),
		`{admin-rule: {conditions: [], name: old}}`,
		`{authorization-rule: {conditions: {a: true}, name: z}}`,
		`{global-semaphore: {max: 2, name: s}}`,
		`{role: {name: r, permissions: {enqueue: {conditions: {project: '1'}}}}}`,
		`{api-root: {role-mappings: {z: r}}}`,
		`{tenant: {name: local, semaphores: s, source: {elsewhere: {config-projects: []}}}}`,
		`warning: zuul/f.yaml:5: authorization-rule "z" replaces the one at zuul/f.yaml:3`,
		`warning: zuul/f.yaml:5: the key "note" of an authorization-rule is left out`,
		`warning: zuul/f.yaml:6: authorization-rule "__SF_DEFAULT_ADMIN" is built in, so this one is left out`,
		`warning: zuul/f.yaml:9: connection "elsewhere" is not declared in the resources`)
}

func TestTenantOptionsOverwriteEvenNameAndSource(t *testing.T) {
	const options = `g, tenant-options: {zuul/name: other, zuul/source: {h: {}}}}`
	repo := repoOf("resources/a.yaml", strings.Replace(declarations, "g}", options, 1)+
		"  projects: {p: {source-repositories: [a, b]}}",
		"zuul/f.yaml", "- tenant: {name: local, source: {g: {config-projects: [a]}}}")
	expectText(t, brief(t, repo, gateway), "{tenant: {name: other, source: {g: {untrusted-projects: [{b: {}}]}, h: {}}}}")
}

func TestAllFaultsComeAtOnceFromTheirSource(t *testing.T) {
	repo := sfRepo("resources/web.yaml", `resources:
  projects:
    web:
      tenant: locl
      source-repositories: [a]
    api:
      source-repositories:
        - b:
            zuul/includes: job
            zuul/exclude-branches: "stable/("
        - c:
          private: true
        - d: {zuul/skip: "true"}
        - e: [x]
    bare: {}
  repoz: {}
`, "resources/x.yaml", "projects: {}",
		"zuul/1.yaml", "- tenant: {name: local, source: {g: {config-projects: [f]}}}\n- global-semaphore: {max: many}\n",
		"zuul/2.yaml", "- tenant:\n    name: local\n    source: {g: {untrusted-projects: [f]}}\n- tenant: {}\n- job: {}\n")
	expectText(t, brief(t, repo, gateway),
		`resources/web.yaml:4: project "web" names tenant "locl", which is not declared; did you mean "local"?`,
		`resources/web.yaml:9: project b has the unknown key "includes"; did you mean "include"?`,
		"resources/web.yaml:10: exclude-branches: `stable/(` is not a Python regular expression: missing ) at position 8",
		`resources/web.yaml:12: "private" is beside "c", where it has no effect; indent it under the name`,
		`resources/web.yaml:13: zuul/skip must be true or false, not the text "true"`,
		`resources/web.yaml:14: the attributes of e must be a map, not a list`,
		`resources/web.yaml:15: project "bare" has no source-repositories; write [] for none`,
		`resources/web.yaml:16: "repoz" is no type of resource; did you mean "repos"?`,
		`resources/x.yaml:1: the top-level key "resources" is missing`,
		`zuul/1.yaml:2: global-semaphore has no name`,
		`zuul/1.yaml:2: max must be a whole number, not the text "many"`,
		`zuul/2.yaml:3: project "f" is both trusted and untrusted in tenant "local": it is also at zuul/1.yaml:1`,
		`zuul/2.yaml:4: tenant has no name`,
		`zuul/2.yaml:5: the file has the unknown key "job"; if your Zuul knows it, add it to allowKeys`)
}

func TestDeclarationFaults(t *testing.T) {
	const project = "  projects: {p: {source-repositories: [a, b]}}\n"
	for _, tc := range []struct {
		name, from, to string
		options        Options
		want           string
	}{
		{"no url", "url: https://sf.example.org/manage,", "", gateway, `resources/a.yaml:3: tenant "local" has no url`},
		{
			"no default connection",
			", default-connection: g",
			"",
			gateway,
			`resources/a.yaml:3: tenant "local" has no default-connection`,
		},
		{
			"one mistake is one fault",
			"default-connection: g",
			"default-connection: gerrit",
			gateway,
			`resources/a.yaml:3: connection "gerrit" is not declared in the resources`,
		},
		{
			"no default tenant", "local:", "locals:", gateway,
			`resources/a.yaml:5: project "p" belongs to the default tenant "local", ` +
				`which is not declared; did you mean "locals"?`,
		},
		{
			"no gateway", "  connections", "    second: {url: https://sf.example.org/manage}\n  connections", Options{},
			`resources/a.yaml:4: whether tenant "second" is local or remote depends on the gateway URL, which is not set`,
		},
		{
			"a connection that Zuul lacks",
			"",
			"",
			Options{Connections: []string{"github"}},
			`resources/a.yaml:3: Zuul has no connection "g"`,
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			repo := repoOf("resources/a.yaml", strings.Replace(declarations, tc.from, tc.to, 1)+project)
			expectText(t, brief(t, repo, tc.options), tc.want)
		})
	}
}

func TestAnUnreadableFileCausesNoFalseFaults(t *testing.T) {
	repo := repoOf("resources/_.yaml", declarations+"\tx",
		"resources/a.yaml", "resources: {projects: {p: {source-repositories: [a]}}}")
	got := brief(t, repo, gateway)
	if !strings.HasPrefix(got, "resources/_.yaml:5: not valid YAML") || strings.Contains(got, "\n") {
		t.Errorf("got %s", got)
	}
}

func TestARepeatedKeyKeepsItsLastValueAndIsNamed(t *testing.T) {
	repo := sfRepo("resources/a.yaml", `resources:
  projects:
    p: {source-repositories: [a]}
    p: {source-repositories: [b]}
`)
	expectText(t, brief(t, repo, gateway),
		"{tenant: {name: local, source: {g: {untrusted-projects: [{b: {}}]}}}}",
		`warning: resources/a.yaml:4: key "p" is repeated; it is first set on line 3, and only the last value counts`)
}

func TestPlainRepository(t *testing.T) {
	const main = "- tenant: {source: {z: {config-projects: [a: {load-branch: 1.10}]}, b: {}}, name: t}"
	const want = "{tenant: {source: {z: {config-projects: [{a: {load-branch: '1.10'}}]}, b: {}}, name: t}}"
	extra := func(items ...string) (options Options) {
		for _, item := range items {
			options.ExtraTenants = append(options.ExtraTenants, []byte(item))
		}
		return options
	}
	expectText(t, brief(t, repoOf(plainFile, main, "zuul/other.yaml", "ignored"), Options{}), want)
	expectText(t, brief(t, repoOf(plainFile, main), extra(`{"tenant":{"name":"internal"}}`, `{"name":"bare"}`)),
		"{tenant: {name: internal}}", "{tenant: {name: bare}}", want)
	expectText(t, brief(t, repoOf(plainFile, ""), extra(`{"name":"internal"}`)), "{tenant: {name: internal}}")
	expectText(t, brief(t, repoOf(plainFile, main), extra(`{"name":"t"}`)),
		`zuul/main.yaml:1: tenant "t" is also defined at extraTenants[0]:1`)
	expectText(t, brief(t, repoOf(plainFile, "[]"), Options{}),
		"zuul/main.yaml: there is no tenant, so Zuul would delete every tenant that it has")
	expectText(t, brief(t, repoOf("README", ""), extra(`{"name":"internal"}`)), "{tenant: {name: internal}}")
	expectText(t, brief(t, repoOf("README", ""), extra(`{"global-semaphore":{"name":"s"}}`)),
		"there is no tenant: the repository has neither resources/ nor zuul/main.yaml, and extraTenants gives none")
}

func TestOpenStackPassesAndKeepsItsMeaning(t *testing.T) {
	source := shareddata.Read(t, "zuul/openstack-main.yaml")
	checked, err := Check("main.yaml", source, Options{Connections: []string{"gerrit", "github", "googlesource"}})
	if err != nil {
		t.Fatal(err)
	}
	generated, err := Generate(t.Context(), repoOf(plainFile, string(source)), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if len(generated.Tenants) != 7 || len(generated.Warnings) > 0 || !Diff(checked, generated).Empty() {
		t.Errorf("got %s, warnings %v and changes %s", generated.Summary(), generated.Warnings, Diff(checked, generated))
	}
	// JSON keeps the order of keys, which for connections is the order of loading.
	read := python.Map[string](t, "def f(data): return json.dumps(yaml.safe_load(data), indent=1)",
		string(source), string(generated.Data))
	if diff := cmp.Diff(read[0], read[1]); diff != "" {
		t.Error(diff)
	}
}

func FuzzGenerate(f *testing.F) {
	f.Add(declarations+`
  projects: {p: {connection: h, source-repositories: [a, b: {zuul/include: job, private: no}]}}
  repos: {c: {}}
`, `
- tenant: {name: local, source: {g: {config-projects: [{include: [], projects: [d]}]}}}
- admin-rule: {name: r, conditions: {a: 1}}
`)
	f.Fuzz(func(t *testing.T, resources, flat string) {
		withResources := repoOf("resources/a.yaml", resources, "zuul/f.yaml", flat)
		for _, repo := range []fstest.MapFS{withResources, repoOf(plainFile, flat)} {
			generated, err := Generate(t.Context(), repo, gateway)
			if err != nil {
				continue
			}
			checked, err := Check("main.yaml", generated.Data, Options{})
			if err != nil {
				t.Fatalf("%v in\n%s", err, generated.Data)
			}
			if changes := Diff(generated, checked); !changes.Empty() {
				t.Fatalf("the file differs from what was checked:\n%s", changes)
			}
		}
	})
}
