package tenants

import "testing"

func TestKeysThatLookMeantForZuulAreNamed(t *testing.T) {
	repo := repoOf("resources/a.yaml", `resources:
  tenants:
    local: {url: u, default-connection: g, description: d, tenant-options: {max-job-timeout: 1, other: 1}}
  connections: {g: {}}
  projects:
    p:
      connecton: h
      <<: {description: d, contacts: [], documentation: d, website: w}
      source-repositories:
        - a: {hound/skip: true, repoxplorer/skip: true, default-branch: main, description: d}
        - b: {config-project: true}
        - c: {zul/include: []}
        - d: {Private: true}
        - e: {private: "true"}
`)
	expectText(t, brief(t, repo, gateway),
		"{tenant: {name: local, source: {g: {untrusted-projects: [{a: {}}, {b: {}}, {c: {}}, {d: {}}, {e: {}}]}}}}",
		`warning: resources/a.yaml:3: "max-job-timeout" has no effect on Zuul; did you mean "zuul/max-job-timeout"?`,
		`warning: resources/a.yaml:7: "connecton" has no effect on Zuul; did you mean "connection"?`,
		`warning: resources/a.yaml:11: "config-project" has no effect on Zuul; did you mean "zuul/config-project"?`,
		`warning: resources/a.yaml:12: "zul/include" has no effect on Zuul; did you mean "zuul/include"?`,
		`warning: resources/a.yaml:13: "Private" has no effect on Zuul; did you mean "private"?`,
		`warning: resources/a.yaml:14: private is 'true', which is neither true nor false, so "e" is not left out`)
}
