package zuul

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

const (
	// Poison starts the name of a project that is stored and then fails to load.
	// It stands for a fault that no offline check knows of.
	Poison = "poison"
	// Missing starts the name of a repository that does not exist, which is a config error.
	// Every other repository has the one branch master, and defines a pipeline there if it is a config-project.
	Missing = "missing"
)

// item is an item of the file. Tenant is nil for one of another kind.
type item struct {
	Tenant *tenant `json:"tenant" yaml:"tenant"`
}

// tenant is a tenant's block of the file.
type tenant struct {
	AnsibleVersion string `json:"-" yaml:"default-ansible-version"`
	// Source holds the entries of each list of each connection.
	Source map[string]map[string][]any `json:"source" yaml:"source"`
	Name   string                      `json:"name" yaml:"name"`
	Rest   map[string]any              `json:"-" yaml:",inline"`
}

type project struct {
	Name       string `json:"name"`
	Connection string `json:"connection_name"`
	Type       string `json:"type"`
	loadBranch string
}

func (p project) exists() bool { return !strings.HasPrefix(p.Name, Missing) }

func (p project) definesPipeline() bool {
	return p.Type == "config" && p.exists() && (p.loadBranch == "" || p.loadBranch == "master")
}

func parse(file []byte) (map[string]tenant, error) {
	var items []item
	if err := yaml.Unmarshal(file, &items); err != nil {
		return nil, err
	}
	if items == nil {
		return nil, errors.New("the tenant file is missing or empty")
	}
	tenants := map[string]tenant{}
	for _, item := range items {
		if item.Tenant != nil {
			tenants[item.Tenant.Name] = *item.Tenant
		}
	}
	return tenants, nil
}

// check finds what Zuul fails on only after it has stored the file.
func (t tenant) check() error {
	if !slices.Contains([]string{"", "8", "9"}, t.AnsibleVersion) {
		return fmt.Errorf("requested ansible version %q is not supported", t.AnsibleVersion)
	}
	seen := map[[2]string]bool{}
	for _, p := range t.projects() {
		key := [2]string{p.Connection, p.Name}
		if seen[key] {
			return fmt.Errorf("project %s is already in project index", p.Name)
		}
		seen[key] = true
		if strings.HasPrefix(p.Name, Poison) {
			return fmt.Errorf("project %s cannot be loaded", p.Name)
		}
	}
	return nil
}

func (t tenant) projects() []project {
	projects := []project{}
	for connection, lists := range t.Source {
		for list, entries := range lists {
			for _, p := range entryProjects(entries) {
				p.Connection, p.Type = connection, strings.TrimSuffix(list, "-projects")
				projects = append(projects, p)
			}
		}
	}
	return projects
}

// entryProjects reads a list of entries, or one entry: a name, a name with options, or a group.
func entryProjects(entry any) (projects []project) {
	switch entry := entry.(type) {
	case string:
		return []project{{Name: entry}}
	case []any:
		for _, e := range entry {
			projects = append(projects, entryProjects(e)...)
		}
	case map[string]any:
		if group, ok := entry["projects"]; ok {
			return entryProjects(group)
		}
		for name := range entry {
			options, _ := entry[name].(map[string]any)
			branch, _ := options["load-branch"].(string)
			projects = append(projects, project{Name: name, loadBranch: branch})
		}
	}
	return projects
}
