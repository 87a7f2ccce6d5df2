package tenants

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Each directory of testdata/managesf holds a repository, and what the real managesf made of it.
const managesfCases = "testdata/managesf"

// onlyA is the tenant that lists the project a and nothing else.
const onlyA = sfRules + sfTenant + "      g:\n        untrusted-projects:\n        - a: {}\n"

// differences are the cases where the result is not managesf's output byte for byte: first those that
// managesf refuses too, then those where it differs on purpose.
var differences = map[string]string{
	"dup-id":            `resources/b.yaml:1: "p" is declared twice under projects: it is also at resources/a.yaml:5`,
	"flat-dup-equal":    `zuul/f.yaml:1: project "a" is listed twice in tenant "local": it is also at zuul/f.yaml:1`,
	"flat-option-twice": `zuul/f.yaml:2: max-job-timeout is set twice for tenant "local": it is also at zuul/f.yaml:1`,
	"unknown-conn":      `resources/a.yaml:5: connection "zz" is not declared in the resources`,
	"unknown-type":      `resources/a.yaml:6: "foo" is no type of resource`,

	"flat-dup-differs":       `zuul/f.yaml:1: project "a" is listed twice in tenant "local": it is also at zuul/f.yaml:1`,
	"flat-undeclared-tenant": `zuul/f.yaml:1: this block is for tenant "other", which is not declared`,
	"two-local":              `resources/a.yaml:6: project "w" names tenant "typo", which is not declared`,
	"no-tenants":             noTenant,
	// These two pass their item through, but give their tenant nothing. TestFlatFilesGlobalItems adds a project.
	"flat-admin-rule": noTenant,
	"flat-semaphore":  noTenant,

	"empty-file":         onlyA,
	"null-attrs":         onlyA,
	"no-zuul-dir":        onlyA,
	"false-flags":        onlyA + "        - b: {}\n        - c: {}\n",
	"admin-rules-string": strings.Replace(onlyA, "admin-rules:\n", "admin-rules:\n    - me\n", 1),
	"no-zuul-dir-repos":  strings.Replace(onlyA, "untrusted-projects", "config-projects", 1),
	"flat-group-dict": sfRules + sfTenant + `      g:
        untrusted-projects:
        - include: []
          projects:
          - a:
              shadow: x
`,
	"yaml11": sfRules + sfTenant + `      g:
        config-projects:
        - a:
            exclude-unprotected-branches: false
            load-branch: '1.10'
`,
}

const (
	noTenant = "resources: there is no tenant, so Zuul would delete every tenant that it has"
	sfRules  = `- authorization-rule:
    conditions:
    - preferred_username: admin
    - roles: zuul_admin
    name: __SF_DEFAULT_ADMIN
- authorization-rule:
    conditions:
    - roles: '{tenant.name}_zuul_admin'
    name: __SF_TENANT_ZUUL_ADMIN
`
	sfTenant = `- tenant:
    admin-rules:
    - __SF_DEFAULT_ADMIN
    - __SF_TENANT_ZUUL_ADMIN
    name: local
    source:
`
)

// caseRemote answers for the tenant "far" from a case's directory.
type caseRemote string

func (dir caseRemote) Resources(_ context.Context, endpoint string) ([]byte, error) {
	name := strings.ReplaceAll(strings.TrimPrefix(endpoint, "http://127.0.0.1:29100/"), "/", "-")
	return os.ReadFile(filepath.Join(string(dir), name+".json"))
}

func (dir caseRemote) Repository(context.Context, string, string) (fs.FS, error) {
	return os.DirFS(filepath.Join(string(dir), "repo")), nil
}

func TestManagesfCases(t *testing.T) {
	cases, err := os.ReadDir(managesfCases)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range cases {
		t.Run(entry.Name(), func(t *testing.T) {
			dir := filepath.Join(managesfCases, entry.Name())
			want, differs := differences[entry.Name()]
			if !differs {
				want = readFile(t, filepath.Join(dir, "managesf.yaml"))
			}
			options := Options{GatewayURL: "http://127.0.0.1:29100", Remotes: caseRemote(dir)}
			got := outcome(Generate(t.Context(), os.DirFS(filepath.Join(dir, "repo")), options))
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestTwoLocalTenantsMatchManagesfWithoutTheTypo(t *testing.T) {
	dir := filepath.Join(managesfCases, "two-local")
	const typo = ", w: {source-repositories: [c], tenant: typo}"
	source := strings.Replace(readFile(t, dir+"/repo/resources/a.yaml"), typo, "", 1)
	options := Options{GatewayURL: "http://127.0.0.1:29100/"}
	got := outcome(Generate(t.Context(), repoOf("resources/a.yaml", source), options))
	if diff := cmp.Diff(readFile(t, dir+"/managesf.yaml"), got); diff != "" {
		t.Error(diff)
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func outcome(file *File, err error) string {
	if err != nil {
		return err.Error()
	}
	return string(file.Data)
}
