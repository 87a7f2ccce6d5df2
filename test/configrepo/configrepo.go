package configrepo

import (
	"bytes"
	"fmt"
	"testing/fstest"
)

// GatewayURL is the gateway at which the tenants of Resources are local.
const GatewayURL = "https://sf.example.org"

// Resources returns a repository with that many files under resources/, which give Zuul that many projects
// beside its config repository. It is shaped like a distribution's: most of the bytes are ACLs and groups,
// and 400 files with 1,700 projects come to 2 MB. Write it to disk with os.CopyFS.
func Resources(files, projects int) fstest.MapFS {
	repo := fstest.MapFS{
		"resources/_internal.yaml": {Data: []byte(internal)},
		"zuul/rules.yaml":          {Data: []byte(rules)},
	}
	teams := max(files-1, 1)
	for team := range teams {
		repo[fmt.Sprintf("resources/team-%05d.yaml", team)] = &fstest.MapFile{
			Data: teamFile(team, team*projects/teams, (team+1)*projects/teams),
		}
	}
	return repo
}

const internal = `resources:
  tenants:
    local:
      url: ` + GatewayURL + `/manage
      default-connection: gerrit
      tenant-options:
        zuul/max-job-timeout: 10800
        zuul/admin-rules: [operators]
  connections:
    gerrit: {type: gerrit, base-url: ` + GatewayURL + `/r}
    github: {type: github}
  projects:
    internal:
      description: The deployment's own configuration
      source-repositories:
        - config:
            zuul/config-project: true
`

const rules = `- authorization-rule:
    name: operators
    conditions:
      - groups: operators
`

func teamFile(team, from, to int) []byte {
	var sources, repos, acls, groups bytes.Buffer
	for i := from; i < to; i++ {
		name := fmt.Sprintf("team-%05d/package-%06d", team, i)
		switch i % 10 {
		case 0: // left for the generator to add as an unlisted repo
		case 1:
			fmt.Fprintf(&sources,
				"        - %s:\n            connection: github\n            zuul/include: [job, nodeset]\n", name)
		case 2:
			fmt.Fprintf(&sources, "        - %s:\n            zuul/exclude-branches: ['^(?!stable/).*-wip$']\n", name)
		default:
			fmt.Fprintf(&sources, "        - %s\n", name)
		}
		fmt.Fprintf(
			&repos,
			"    %[1]s:\n      description: Packaging of component %[2]d\n      acl: acl-%[2]d\n",
			name,
			i,
		)
		fmt.Fprintf(&acls, acl, i)
		fmt.Fprintf(&groups, group, i, "core")
		fmt.Fprintf(&groups, group, i, "ptl")
	}
	return fmt.Appendf(
		nil,
		"resources:\n  projects:\n    team-%05[1]d:\n      description: The packages of team %[1]d\n"+
			"      source-repositories:\n%s  repos:\n%s  acls:\n%s  groups:\n%s",
		team,
		&sources,
		&repos,
		&acls,
		&groups,
	)
}

const acl = `    acl-%[1]d:
      file: |
        [access "refs/*"]
          read = group package-%[1]d-core
          owner = group package-%[1]d-ptl
        [access "refs/heads/*"]
          label-Code-Review = -2..+2 group package-%[1]d-core
          label-Verified = -2..+2 group package-%[1]d-ptl
          label-Workflow = -1..+1 group package-%[1]d-core
          submit = group package-%[1]d-ptl
          read = group package-%[1]d-core
        [receive]
          requireChangeId = true
        [submit]
          mergeContent = false
          action = rebase if necessary
      groups:
        - package-%[1]d-core
        - package-%[1]d-ptl
`

const group = `    package-%[1]d-%[2]s:
      description: The %[2]s group of package %[1]d
      members:
        - maintainer-%[1]d@example.org
        - release-team@example.org
`

// MainYAML returns a valid tenant file of just over size bytes. Its one tenant, "big", uses the connection "gerrit".
func MainYAML(size int) []byte {
	data := []byte("- tenant:\n    name: big\n    source:\n      gerrit:\n" +
		"        config-projects:\n        - config\n        untrusted-projects:\n")
	for i := 0; i == 0 || len(data) <= size; i++ {
		data = fmt.Appendf(data, "        - team-%05d/package-%07d", i/50, i)
		switch i % 10 {
		case 1:
			data = append(data, ":\n            include: []"...)
		case 2:
			data = append(data, ":\n            exclude-branches:\n            - '^(?!stable/).*-wip$'"...)
		}
		data = append(data, '\n')
	}
	return data
}
