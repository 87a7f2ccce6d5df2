package tenants

import (
	"context"
	"errors"
	"io/fs"
	"testing"
	"testing/fstest"
)

// deployments maps endpoints to their replies. Every one of them has the same config repository.
type deployments struct {
	replies map[string]string
	repo    fstest.MapFS
}

func (d deployments) Resources(_ context.Context, endpoint string) ([]byte, error) {
	if reply, ok := d.replies[endpoint]; ok {
		return []byte(reply), nil
	}
	return nil, errors.New("connection refused")
}

func (d deployments) Repository(context.Context, string, string) (fs.FS, error) {
	if d.repo == nil {
		return nil, errors.New("not found")
	}
	return d.repo, nil
}

const (
	farTenant = `resources:
  tenants:
    far: {url: 'https://token@far.example.org/manage/v2/', default-connection: h}
`
	farEndpoint = "https://token@far.example.org/manage/v2/resources"
	farReply    = `{"config-repo": "https://me:secret@far.example.org/config", "resources": {"projects": {
		"x": {"source-repositories": [{"r1": {}}]}, "y": {"tenant": "local", "source-repositories": [{"stray": {}}]}}}}`
)

func withFar(reply string, repo fstest.MapFS) Options {
	return Options{GatewayURL: gateway.GatewayURL, Remotes: deployments{map[string]string{farEndpoint: reply}, repo}}
}

func TestARemoteTenantTakesItsOwnFlatFilesAndTouchesNoOtherTenant(t *testing.T) {
	main := sfRepo("resources/far.yaml",
		farTenant+"  projects: {p: {source-repositories: [a]}, q: {tenant: far, source-repositories: [lost]}}")
	far := repoOf("zuul/f.yaml", `
- tenant: {name: far, source: {h: {config-projects: [config]}}}
- tenant: {name: local, source: {g: {config-projects: [intruder]}}}
- authorization-rule: {name: theirs, conditions: []}`)
	expectText(t, brief(t, main, withFar(farReply, far)),
		"{authorization-rule: {conditions: [], name: theirs}}",
		"{tenant: {name: far, source: {h: {config-projects: [config], untrusted-projects: [{r1: {}}]}}}}",
		"{tenant: {name: local, source: {g: {untrusted-projects: [{a: {}}]}}}}",
		`warning: resources/far.yaml:4: project "q" names tenant "far", `+
			`which is remote and takes nothing from this repository`)
}

func TestRemoteFaults(t *testing.T) {
	const failed = `resources/far.yaml:3: tenant "far" is remote, since its url is not https://sf.example.org/manage, ` +
		"and reading https://far.example.org/manage/v2/resources failed: "
	unreachable := Options{GatewayURL: gateway.GatewayURL, Remotes: deployments{}}
	down := withFar(`{"error_description": "down", "resources": {}}`, nil)
	const apiRoot = "https://far.example.org/config//zuul/f.yaml:1: " +
		"api-root controls access to all of Zuul, so only the main deployment may set it"
	for want, options := range map[string]Options{
		failed + "other deployments cannot be reached from here":               gateway,
		failed + "connection refused":                                          unreachable,
		failed + "the reply is not a JSON object within the limits on a file":  withFar("<html>Log in</html>", nil),
		failed + `the deployment reports "down"`:                               down,
		failed + "the reply has no resources":                                  withFar(`{"config-repo": "x"}`, nil),
		failed + "the reply names no config-repo":                              withFar(`{"resources": {}}`, nil),
		failed + "config repository https://far.example.org/config: not found": withFar(farReply, nil),

		apiRoot: withFar(farReply, repoOf("zuul/f.yaml", "- api-root: {}")),
	} {
		expectText(t, brief(t, sfRepo("resources/far.yaml", farTenant), options), want)
	}
}

func TestARemoteCannotReplaceARole(t *testing.T) {
	const role = "- role: {name: viewer, permissions: {}}"
	main := sfRepo("resources/far.yaml", farTenant, "zuul/f.yaml", role)
	expectText(t, brief(t, main, withFar(farReply, repoOf("zuul/f.yaml", role))),
		`https://far.example.org/config//zuul/f.yaml:1: role "viewer" is also defined by another deployment; rename one`)
}

func TestATenantChecksItsOwnRepositoryAgainstTheMainDeployment(t *testing.T) {
	options := Options{GatewayURL: "https://far.example.org/", MainURL: "https://sf.example.org/"}
	options.Remotes = deployments{replies: map[string]string{
		"https://sf.example.org/manage/v2/resources": `{"resources": {"connections": {"g": {}, "h": {}},
			"projects": {"p": {"source-repositories": [{"mains": {}}]}},
			"tenants": {
				"local": {"url": "https://sf.example.org/manage", "default-connection": "g"},
				"unreachable": {"url": "https://other.example.org/manage", "default-connection": "g"},
				"far": {"url": "https://far.example.org/manage", "default-connection": "h",
					"tenant-options": {"zuul/semaphores": ["mains"]}}}}}`,
	}}
	own := func(project string) fstest.MapFS {
		return repoOf("resources/a.yaml",
			"resources: {projects: {x: "+project+"}, connections: {mine: {}}, repos: {unlisted: {}}}")
	}
	expectText(t, brief(t, own("{source-repositories: [r1]}"), options),
		"{tenant: {name: far, semaphores: [mains], "+
			"source: {h: {untrusted-projects: [{r1: {}}, {unlisted: {include: []}}]}}}}")
	expectText(t, brief(t, own("{connection: mine, source-repositories: [r1]}"), options),
		`resources/a.yaml:1: connection "mine" is not declared in the resources`)

	options.GatewayURL = "https://stranger.example.org"
	expectText(t, brief(t, own("{}"), options),
		"https://sf.example.org/manage/v2/resources: no tenant has the url https://stranger.example.org/manage")
	options.MainURL = "https://down.example.org"
	expectText(t, brief(t, own("{}"), options), "https://down.example.org/manage/v2/resources: connection refused")
}
