package tenants

import (
	"fmt"
	"slices"
	"strings"
)

// ApprovalTrailer starts the line of a commit message that approves removals from the tenants that it names.
const ApprovalTrailer = "Allow-Removals"

// A tenant may always lose this many projects, however few it has.
const freeRemovals = 5

// Approvals returns the tenants that commit messages name after ApprovalTrailer, separated by commas.
// The line need not be in the last paragraph, since a squash merge joins several messages.
func Approvals(messages []string) []string {
	var approved []string
	for line := range strings.Lines(strings.Join(messages, "\n")) {
		key, names, _ := strings.Cut(line, ":")
		if !strings.EqualFold(key, ApprovalTrailer) {
			continue
		}
		for name := range strings.SplitSeq(names, ",") {
			approved = append(approved, strings.TrimSpace(name))
		}
	}
	return approved
}

// CheckRemovals returns an error if a tenant that is not approved is lost, loses its last config-project, or loses
// over a quarter of its projects and more than five. Zuul deletes a lost pipeline's queued work at once, and such
// a loss is more often a mistake than a wish.
func (c *Changes) CheckRemovals(approved []string) error {
	var lines, names []string
	tenantRemoved := false
	for _, t := range c.Tenants {
		loss := t.describeLoss()
		if loss == "" || slices.Contains(approved, t.Name) {
			continue
		}
		lines = append(lines, fmt.Sprintf("tenant %q would %s", t.Name, loss))
		names = append(names, t.Name)
		tenantRemoved = tenantRemoved || t.Change == Removed
	}
	if len(lines) == 0 {
		return nil
	}
	if tenantRemoved {
		lines = append(lines, "to keep a tenant that the repository does not define, add it to extraTenants")
	}
	return fmt.Errorf("%s\nif the loss is meant, put the line %q in the commit's message, or pass --allow-removals",
		strings.Join(lines, "\n"), ApprovalTrailer+": "+strings.Join(names, ", "))
}

// describeLoss returns "" if the tenant loses too little to need approval.
func (t *TenantChange) describeLoss() string {
	lost := t.count(Removed)
	switch {
	case t.Change == Removed:
		return "be removed, with its " + plural(lost, "project")
	case len(t.lostConfigProjects) > 0:
		return fmt.Sprintf("keep none of its config-projects %q, which hold its pipelines", t.lostConfigProjects)
	case lost > freeRemovals && 4*lost > t.ProjectsBefore:
		return fmt.Sprintf("lose %d of its %d projects", lost, t.ProjectsBefore)
	}
	return ""
}

// lostConfigProjects returns the config-projects of was, or nil if any of them is still one.
func lostConfigProjects(was, is *Tenant) []string {
	remaining := map[projectID]bool{}
	for _, project := range is.Projects {
		if project.Trusted {
			remaining[project.id()] = true
		}
	}
	var lost []string
	for _, project := range was.Projects {
		if !project.Trusted {
			continue
		}
		if remaining[project.id()] {
			return nil
		}
		lost = append(lost, project.Name)
	}
	return lost
}
