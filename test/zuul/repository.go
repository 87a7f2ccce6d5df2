package zuul

import "strings"

// Resources returns the files of a config repository in Software Factory's format,
// whose one tenant, "local", has the config repository and these projects.
func Resources(projects ...string) map[string]string {
	return map[string]string{"resources/all.yaml": `resources:
  tenants:
    local: {url: https://sf.example.org/manage, default-connection: gerrit}
  connections:
    gerrit: {type: gerrit}
  projects:
    internal:
      source-repositories:
        - config: {zuul/config-project: true}
    work:
      source-repositories: [` + strings.Join(projects, ", ") + "]\n"}
}

// TenantFile returns a main.yaml whose one tenant, "local", has the config repository and these projects.
// It is laid out as the generator would, so it passes through that unchanged.
func TenantFile(projects ...string) string {
	return `- tenant:
    name: local
    source:
      gerrit:
        config-projects:
        - config
        untrusted-projects:
        - ` + strings.Join(projects, "\n        - ") + "\n"
}
