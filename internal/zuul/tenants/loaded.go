package tenants

import "maps"

// AsLoaded returns f with its tenants and projects replaced by those that Zuul has loaded, for use in Diff.
// Zuul does not show options or order, so those come from f, which may be nil. The result has no Data.
func AsLoaded(f *File, loaded []Tenant) *File {
	if f == nil {
		f = &File{}
	}
	inFile := map[string]Tenant{}
	for _, tenant := range f.Tenants {
		inFile[tenant.Name] = tenant
	}
	result := &File{globals: f.globals}
	for _, tenant := range loaded {
		known := inFile[tenant.Name]
		tenant.settings = known.settings
		tenant.Projects = projectsAsLoaded(known.Projects, tenant.Projects)
		result.Tenants = append(result.Tenants, tenant)
	}
	return result
}

// projectsAsLoaded returns the loaded projects: first those that the file lists, in its order and with its options.
func projectsAsLoaded(inFile, loaded []Project) []Project {
	unlisted := make(map[projectID]Project, len(loaded))
	for _, project := range loaded {
		unlisted[project.id()] = project
	}
	projects := make([]Project, 0, len(loaded))
	for _, listed := range inFile {
		project, found := unlisted[listed.id()]
		if found {
			project.settings = listed.settings
			projects = append(projects, project)
			delete(unlisted, listed.id())
		}
	}
	for _, project := range loaded {
		if _, found := unlisted[project.id()]; found {
			projects = append(projects, project)
		}
	}
	return projects
}

// SameProjects reports whether two lists hold the same projects with the same trust, in any order.
func SameProjects(a, b []Project) bool {
	trust := func(projects []Project) map[projectID]bool {
		trusted := make(map[projectID]bool, len(projects))
		for _, project := range projects {
			trusted[project.id()] = project.Trusted
		}
		return trusted
	}
	return maps.Equal(trust(a), trust(b))
}
