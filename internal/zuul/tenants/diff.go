package tenants

import "slices"

// Change is what happened to a tenant, a project or a setting.
type Change string

// The kinds of change.
const (
	Added   Change = "added"
	Removed Change = "removed"
	Changed Change = "changed"
)

// Changes is how two files differ in meaning. Layout, comments and the order of keys do not count.
type Changes struct {
	// Globals are the rules, roles, semaphores and API root, each as one setting.
	Globals []SettingChange `json:"globals"`
	Tenants []TenantChange  `json:"tenants"`
}

// TenantChange is how one tenant differs.
type TenantChange struct {
	Name           string `json:"name"`
	Change         Change `json:"change"`
	ProjectsBefore int    `json:"projectsBefore"`
	ProjectsAfter  int    `json:"projectsAfter"`
	// Reordered is true if Zuul will load the projects that stay in another order.
	Reordered bool            `json:"reordered,omitzero"`
	Settings  []SettingChange `json:"settings,omitempty"`
	Projects  []ProjectChange `json:"projects,omitempty"`

	// lostConfigProjects holds the tenant's config-projects if none of them remains one.
	lostConfigProjects []string
}

// ProjectChange is how one project of a tenant differs.
type ProjectChange struct {
	Name       string `json:"name"`
	Connection string `json:"connection"`
	Change     Change `json:"change"`
	// BecomesTrusted is true for a config-project that was not one: its jobs may then run code on the executors.
	BecomesTrusted   bool            `json:"becomesTrusted,omitzero"`
	BecomesUntrusted bool            `json:"becomesUntrusted,omitzero"`
	Settings         []SettingChange `json:"settings,omitempty"`
}

// SettingChange is how one key differs. Its values are YAML on one line.
type SettingChange struct {
	Key    string `json:"key"`
	Change Change `json:"change"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Diff returns what changes from before, which may be nil, to after.
func Diff(before, after *File) *Changes {
	if before == nil {
		before = &File{}
	}
	changes := &Changes{Globals: diffSettings(before.globals, after.globals)}
	byName := func(t *Tenant) string { return t.Name }
	pairUp(before.Tenants, after.Tenants, byName, func(change Change, was, is *Tenant, name string) {
		tenant := TenantChange{
			Name: name, Change: change, ProjectsBefore: len(was.Projects), ProjectsAfter: len(is.Projects),
			Settings:           diffSettings(was.settings, is.settings),
			lostConfigProjects: lostConfigProjects(was, is),
		}
		tenant.Projects, tenant.Reordered = diffProjects(was.Projects, is.Projects)
		if change != Changed || tenant.Reordered || len(tenant.Settings)+len(tenant.Projects) > 0 {
			changes.Tenants = append(changes.Tenants, tenant)
		}
	})
	return changes
}

// pairUp visits each entry of after, with its match in before, and then the entries that only before has.
// An absent side is the zero value, and Changed only means that both are there. It reports whether the
// entries that both have are in the same order.
func pairUp[T any, K comparable](
	before, after []T, key func(*T) K, visit func(change Change, was, is *T, key K),
) (inOrder bool) {
	if len(before)+len(after) == 0 {
		return true
	}
	positions := make(map[K]int, len(before))
	for i := range before {
		positions[key(&before[i])] = i
	}
	kept := make([]bool, len(before))
	absent, last := new(T), 0
	inOrder = true
	for i := range after {
		k := key(&after[i])
		if at, ok := positions[k]; ok {
			kept[at] = true
			inOrder = inOrder && at >= last
			last = at
			visit(Changed, &before[at], &after[i], k)
		} else {
			visit(Added, absent, &after[i], k)
		}
	}
	for i := range before {
		k := key(&before[i])
		if !kept[i] && positions[k] == i {
			visit(Removed, &before[i], absent, k)
		}
	}
	return inOrder
}

func diffSettings(before, after []setting) (changes []SettingChange) {
	if slices.Equal(before, after) {
		return nil
	}
	byKey := func(s *setting) string { return s.key }
	pairUp(before, after, byKey, func(change Change, was, is *setting, key string) {
		if was.value != is.value {
			changes = append(changes, SettingChange{Key: key, Change: change, Before: was.value, After: is.value})
		}
	})
	return changes
}

func diffProjects(before, after []Project) (changes []ProjectChange, reordered bool) {
	inOrder := pairUp(before, after, (*Project).id, func(change Change, was, is *Project, id projectID) {
		project := ProjectChange{
			Name: id.name, Connection: id.connection, Change: change,
			BecomesTrusted:   is.Trusted && !was.Trusted,
			BecomesUntrusted: change == Changed && was.Trusted && !is.Trusted,
		}
		if change != Removed {
			project.Settings = diffSettings(was.settings, is.settings)
		}
		if change != Changed || was.Trusted != is.Trusted || len(project.Settings) > 0 {
			changes = append(changes, project)
		}
	})
	return changes, !inOrder
}

// Empty reports whether the two files mean the same.
func (c *Changes) Empty() bool { return len(c.Globals)+len(c.Tenants) == 0 }

func (t *TenantChange) count(change Change) int {
	n := 0
	for _, project := range t.Projects {
		if project.Change == change {
			n++
		}
	}
	return n
}
