package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/tenantfile"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
	"github.com/inlay-k8s/inlay/test/gitserver"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

// offlineRun is what a command did.
type offlineRun struct {
	Code           int
	Stdout, Stderr string
}

func runOffline(t *testing.T, stdin string, args ...string) offlineRun {
	t.Helper()
	var stdout, stderr bytes.Buffer
	root := newRootCommand()
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	code := cli.Run(t.Context(), root, args)
	return offlineRun{code, stdout.String(), stderr.String()}
}

// expect compares the exit code and stdout exactly, and looks for each of the texts in stderr.
func (r offlineRun) expect(t *testing.T, code int, stdout string, stderr ...string) {
	t.Helper()
	lacks := func(text string) bool { return !strings.Contains(r.Stderr, text) }
	if r.Code != code || r.Stdout != stdout || slices.ContainsFunc(stderr, lacks) || len(stderr) == 0 && r.Stderr != "" {
		t.Errorf("got %+v\nwant %+v", r, offlineRun{code, stdout, strings.Join(stderr, " ... ")})
	}
}

// enterTree moves to a new directory with the files, given as names and contents in turn.
func enterTree(t *testing.T, files ...string) {
	t.Helper()
	tree := fstest.MapFS{}
	for file := range slices.Chunk(files, 2) {
		tree[file[0]] = &fstest.MapFile{Data: []byte(file[1])}
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", tree); err != nil {
		t.Fatal(err)
	}
}

func serveJSON(t *testing.T, path, reply string) *httptest.Server {
	t.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server
}

const (
	plainTenant = "- tenant:\n    name: t\n    source:\n      gerrit:\n        config-projects:\n        - config\n"
	configHead  = "apiVersion: inlay.dev/v1alpha1\nkind: ZuulTenantConfig\nmetadata: {name: zuul}\nspec:\n"
)

func TestGenerateIsTheTwinOfTheJob(t *testing.T) {
	const internal = "- tenant:\n    name: internal\n    novel: 1\n"
	enterTree(t, "zuul/main.yaml", plainTenant, "live.yaml", internal+"- tenant: {name: old}\n",
		"config.yaml", configHead+"  allowKeys: [novel]\n  extraTenants: [{tenant: {name: internal, novel: 1}}]\n")
	args := []string{"generate", "-f", "config.yaml", "--against", "live.yaml"}

	runOffline(t, "", args...).expect(t, 1, "",
		"+ project config (gerrit) BECOMES TRUSTED", `error: tenant "old" would be removed`, "--allow-removals")
	runOffline(t, "", append(args, "--allow-removals")...).expect(t, 0, internal+plainTenant, "- tenant old (0 projects)")

	run := runOffline(t, "", append(args, "-o", "json")...)
	var got tenantfile.Report
	if err := json.Unmarshal([]byte(run.Stdout), &got); err != nil {
		t.Fatal(err)
	}
	if run.Code != 1 || got.Accepted || got.Tenants != 2 || len(got.Changes.Tenants) != 2 ||
		!strings.Contains(got.Faults.Error(), "would be removed") {
		t.Errorf("got %+v", run)
	}
}

func TestGenerateReadsApprovalsFromCommits(t *testing.T) {
	repo := gitserver.New(t)
	repo.Commit(map[string]string{"zuul/main.yaml": plainTenant})
	repo.Git("commit", "--allow-empty", "--message=Retire a tenant", "--trailer=Allow-Removals: old")
	generate := func(args ...string) offlineRun {
		args = append([]string{"generate", "--dir", repo.Dir, "--against", "-"}, args...)
		return runOffline(t, plainTenant+"- tenant: {name: old}\n", args...)
	}
	generate().expect(t, 0, plainTenant, "- tenant old")
	repo.Commit(nil)
	generate().expect(t, 1, "", "Allow-Removals: old")
	generate("--since", "HEAD~2").expect(t, 0, plainTenant, "- tenant old")
	generate("--since", "absent").expect(t, 1, "", `revision "absent"`)
}

func TestGenerateFollowsNoLinkOutOfTheTree(t *testing.T) {
	enterTree(t, "secret.yaml", plainTenant, "repo/zuul/README", "")
	if err := os.Symlink("../../secret.yaml", "repo/zuul/main.yaml"); err != nil {
		t.Fatal(err)
	}
	runOffline(t, "", "generate", "--dir", "repo").expect(t, 1, "", "zuul/main.yaml: cannot be read: path escapes")
}

func TestGenerateReadsARemoteTenantOverHTTPAndGit(t *testing.T) {
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(shareddata.Root(), "internal/zuul/tenants/testdata/managesf/remote", name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	resources, reply, want := read("repo/resources/a.yaml"), read("far-v2-resources.json"), read("managesf.yaml")
	farRepo := t.TempDir()
	reply = strings.Replace(reply, "REPLACE WITH THE GIT URL OF repo/", "file://"+farRepo, 1)
	server := serveJSON(t, "/far/v2/resources", reply)
	enterTree(t, "resources/a.yaml", strings.ReplaceAll(resources, "http://127.0.0.1:29100", server.URL))
	const author = "-c user.name=test -c user.email=test@example.org"
	for _, args := range []string{"init -q -b trunk", author + " commit -q --allow-empty -m start"} {
		git := exec.CommandContext(t.Context(), "git", strings.Fields(args)...)
		git.Dir = farRepo
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
	runOffline(t, "", "generate", "--gateway-url", server.URL).
		expect(t, 0, want, `warning: resources/a.yaml:6: project "q" names tenant "far"`)

	server.Close()
	runOffline(t, "", "generate", "--gateway-url", server.URL).
		expect(t, 1, "", `resources/a.yaml:4: tenant "far" is remote`, "connection refused")
}

func TestGenerateAgainstTheMainDeployment(t *testing.T) {
	server := serveJSON(t, "/manage/v2/resources",
		`{"resources": {"connections": {"g": {}},
			"tenants": {"far": {"url": "http://localhost/manage", "default-connection": "g"}}}}`)
	enterTree(t, "resources/a.yaml", "resources: {projects: {p: {connection: mine, source-repositories: [a]}}}")
	runOffline(t, "", "generate", "--gateway-url", "http://localhost", "--main-url", server.URL).
		expect(t, 1, "", `resources/a.yaml:1: connection "mine" is not declared`)
}

func TestCheckCommand(t *testing.T) {
	const valid = "main.yaml: valid, with 1 tenant, 1 project\n"
	web, gone := serveJSON(t, "/api/connections", `[{"name": "github"}]`), serveJSON(t, "/other", "")
	two := configHead + "---\n" + strings.Replace(configHead, "zuul}", "other}", 1)
	enterTree(t, "main.yaml", plainTenant, "two.yaml", two)
	check := func(stdin string, args ...string) offlineRun {
		return runOffline(t, stdin, append([]string{"check", "main.yaml"}, args...)...)
	}
	const unknown = `error: main.yaml:4: Zuul has no connection "gerrit"`

	check("").expect(t, 0, valid)
	check(plainTenant, "--against", "-").expect(t, 0, "no changes\n"+valid)
	check("", "--connections", "github,gitlab").expect(t, 1, "", unknown)
	check("", "--web-url", web.URL).expect(t, 1, "", unknown)
	check(configHead+"  webURL: "+web.URL, "-f", "-").expect(t, 1, "", unknown)
	check(configHead+"  webURL: "+gone.URL, "-f", "-").expect(t, 0, valid, "warning: connections are not checked")
	check("", "--web-url", gone.URL).expect(t, 1, "", "404")

	check("", "-f", "two.yaml").expect(t, 2, "", "choose one with --name")
	check("", "-f", "two.yaml", "--name", "other").expect(t, 0, valid)
	check("", "-f", "two.yaml", "--name", "third").expect(t, 1, "", "-f holds no ZuulTenantConfig third")
	check(configHead+"  alowKeys: []", "-f", "-").expect(t, 1, "", `did you mean "allowKeys"?`)
	check("", "-f", "-", "--against", "-").expect(t, 2, "", "only one input can be -")
	check("", "--against", "").expect(t, 2, "", "--against needs a file")
	check("", "--against", "absent.yaml").expect(t, 1, "", "absent.yaml")
}

func TestCheckReportsFaultsAsJSON(t *testing.T) {
	enterTree(t, "main.yaml", plainTenant+"        - config\n    default-ansible-version: 9\n")
	run := runOffline(t, "", "check", "main.yaml", "--ansible-versions", "11", "-o", "json")
	var got tenantfile.Report
	if err := json.Unmarshal([]byte(run.Stdout), &got); err != nil || run.Code != 1 {
		t.Fatalf("got %+v: %v", run, err)
	}
	want := tenantfile.Report{Warnings: tenants.Findings{}, Faults: tenants.Findings{
		{File: "main.yaml", Line: 7, Message: `project "config" is listed twice in tenant "t": it is also at main.yaml:6`},
		{
			File:    "main.yaml",
			Line:    8,
			Message: `default-ansible-version "9" is not one of 11; if your Zuul has it, add it to ansibleVersions`,
		},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
