package tenants

import (
	"fmt"
	"strings"
)

// maxPrintedProjects bounds each tenant's lines for each kind of change.
// A project that becomes trusted is always printed.
const maxPrintedProjects = 100

var signs = map[Change]string{Added: "+", Removed: "-", Changed: "~"}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Summary returns the counts of tenants and projects, on one line.
func (f *File) Summary() string {
	return plural(len(f.Tenants), "tenant") + ", " + plural(f.ProjectCount(), "project")
}

// Summary returns the changes as counts, on one line.
func (c *Changes) Summary() string {
	if c.Empty() {
		return "no changes"
	}
	tenants, projects, trusted := map[Change]int{}, map[Change]int{}, 0
	for _, tenant := range c.Tenants {
		tenants[tenant.Change]++
		for _, project := range tenant.Projects {
			projects[project.Change]++
			if project.BecomesTrusted {
				trusted++
			}
		}
	}
	var parts []string
	addCount := func(n int, noun string, what Change) {
		if n > 0 {
			parts = append(parts, plural(n, noun)+" "+string(what))
		}
	}
	for _, change := range []Change{Added, Removed, Changed} {
		addCount(tenants[change], "tenant", change)
	}
	for _, change := range []Change{Added, Removed, Changed} {
		addCount(projects[change], "project", change)
	}
	addCount(trusted, "project", "newly trusted")
	addCount(len(c.Globals), "global item", Changed)
	return strings.Join(parts, ", ")
}

// String returns the changes for people, one a line, each marked +, - or ~, and then the Summary.
func (c *Changes) String() string {
	p := printer{&strings.Builder{}}
	p.settings(0, c.Globals)
	for i := range c.Tenants {
		p.tenant(&c.Tenants[i])
	}
	fmt.Fprintln(p.out, c.Summary())
	return p.out.String()
}

type printer struct{ out *strings.Builder }

func (p printer) line(depth int, change Change, format string, args ...any) {
	fmt.Fprintln(p.out, strings.Repeat("    ", depth)+signs[change], fmt.Sprintf(format, args...))
}

func (p printer) settings(depth int, changes []SettingChange) {
	for _, s := range changes {
		value := s.Before + s.After
		if s.Change == Changed {
			value = s.Before + " -> " + s.After
		}
		p.line(depth, s.Change, "%s: %s", printable(s.Key), value)
	}
}

func (p printer) tenant(t *TenantChange) {
	size := plural(max(t.ProjectsBefore, t.ProjectsAfter), "project")
	if t.Change == Changed && t.ProjectsBefore != t.ProjectsAfter {
		size = fmt.Sprintf("%d -> %s", t.ProjectsBefore, plural(t.ProjectsAfter, "project"))
	}
	p.line(0, t.Change, "tenant %s (%s)", printable(t.Name), size)
	if t.Change == Removed {
		return
	}
	p.settings(1, t.Settings)
	if t.Reordered {
		p.line(1, Changed, "projects load in another order")
	}
	for _, change := range []Change{Added, Changed, Removed} {
		p.projects(t.Projects, change)
	}
}

func (p printer) projects(projects []ProjectChange, change Change) {
	ordinary := 0
	for _, project := range projects {
		note := ""
		switch {
		case project.Change != change:
			continue
		case project.BecomesTrusted:
			note = " BECOMES TRUSTED"
		case project.BecomesUntrusted:
			note = " is no longer trusted"
		default:
			ordinary++
			if ordinary > maxPrintedProjects {
				continue
			}
		}
		p.line(1, change, "project %s (%s)%s", printable(project.Name), printable(project.Connection), note)
		p.settings(2, project.Settings)
	}
	if ordinary > maxPrintedProjects {
		p.line(1, change, "and %d more", ordinary-maxPrintedProjects)
	}
}
