package tenants

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/zuul/tenants/yaml11"
)

// Keys of the tenant file that several files here act on.
const (
	tenantItem    = "tenant"
	ruleItem      = "authorization-rule"
	oldRuleItem   = "admin-rule"
	semaphoreItem = "global-semaphore"
	roleItem      = "role"
	apiRootItem   = "api-root"

	trustedList   = "config-projects"
	untrustedList = "untrusted-projects"
)

// File is a tenant file.
type File struct {
	// Data is the file's content.
	Data []byte
	// Tenants are in the file's order.
	Tenants []Tenant
	// Warnings are likely mistakes that Zuul survives.
	Warnings Findings

	globals []setting // the rules, roles, semaphores and API root
}

// Tenant is one tenant of a file.
type Tenant struct {
	Name string
	// Projects are in the order of the file, with groups flattened.
	Projects []Project

	settings []setting
}

// Project is a repository in a tenant.
type Project struct {
	Name       string
	Connection string
	// Trusted is true for a config-project.
	Trusted bool

	settings []setting
}

func (p *Project) id() projectID { return projectID{p.Connection, p.Name} }

// HasConfigProject reports whether any project is trusted. Only such a project can define pipelines.
func (t Tenant) HasConfigProject() bool {
	return slices.ContainsFunc(t.Projects, func(p Project) bool { return p.Trusted })
}

// setting keeps a value as one line of text, which is all that a diff needs, so that the tree can be freed.
type setting struct{ key, value string }

// ProjectCount counts a project once for each tenant that lists it.
func (f *File) ProjectCount() int {
	count := 0
	for _, tenant := range f.Tenants {
		count += len(tenant.Projects)
	}
	return count
}

// Read leniently parses a file that may not pass the check, such as the one that a scheduler has now.
// It fails only for data that is not a YAML list; an empty file has no tenants.
func Read(name string, data []byte) (*File, error) {
	var r report
	root := r.rootOf(yaml11.Parse(name, data))
	r.optional(root, yaml11.List, "a tenant file")
	if len(r.faults) > 0 {
		return nil, r.faults
	}
	return newFile(root, data), nil
}

// newFile reorders the keys under root, so data must be written first.
func newFile(root *yaml11.Node, data []byte) *File {
	file := &File{Data: data}
	globals := map[string]*yaml11.Node{} // as in Zuul, the last of a name counts
	for kind, body := range items(root) {
		name := body.Get("name").Scalar()
		if kind.Text != tenantItem {
			globals[strings.TrimSpace(currentKind(kind)+" "+name)] = body
		} else if name != "" {
			file.Tenants = append(file.Tenants, newTenant(body))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(globals)) {
		file.globals = append(file.globals, newSetting(key, globals[key]))
	}
	return file
}

func newTenant(body *yaml11.Node) Tenant {
	tenant := Tenant{Name: body.Get("name").Scalar(), settings: appendSettings(nil, "", body, "source")}
	count := 0
	for range listings(body) {
		count++
	}
	tenant.Projects = make([]Project, 0, count)
	for l := range listings(body) {
		settings := appendSettings(appendSettings(nil, "group ", l.group, "projects"), "", l.options, "")
		tenant.Projects = append(tenant.Projects, Project{l.name.Text, l.connection, l.trusted, settings})
	}
	return tenant
}

func appendSettings(settings []setting, prefix string, from *yaml11.Node, except string) []setting {
	for key, value := range from.Pairs() {
		if key.Text != except && key.Text != "name" {
			settings = append(settings, newSetting(prefix+key.Text, value))
		}
	}
	return settings
}

func newSetting(key string, value *yaml11.Node) setting {
	value.SortKeys()
	return setting{key, value.String()}
}

// currentKind names an item's kind, with the two spellings of a rule as one.
func currentKind(kind *yaml11.Node) string {
	if kind.Text == oldRuleItem {
		return ruleItem
	}
	return kind.Text
}

// items yields the kind and the body of each top-level item.
func items(root *yaml11.Node) iter.Seq2[*yaml11.Node, *yaml11.Node] {
	return func(yield func(*yaml11.Node, *yaml11.Node) bool) {
		for item := range root.Each() {
			for kind, body := range item.Pairs() {
				if !yield(kind, body) {
					return
				}
			}
		}
	}
}

// listing is one mention of a project. Its options and group may be nil.
type listing struct {
	name, options, group *yaml11.Node
	connection           string
	trusted              bool
}

// listings yields a tenant's projects, passing over whatever has the wrong shape.
func listings(tenant *yaml11.Node) iter.Seq[listing] {
	return func(yield func(listing) bool) {
		for connection, lists := range tenant.Get("source").Pairs() {
			if !yieldListings(lists.Get(trustedList), listing{connection: connection.Text, trusted: true}, yield) ||
				!yieldListings(lists.Get(untrustedList), listing{connection: connection.Text}, yield) {
				return
			}
		}
	}
}

func yieldListings(list *yaml11.Node, l listing, yield func(listing) bool) bool {
	for entry := range list.Each() {
		member := l
		var more bool
		if isGroup(entry) {
			member.group = entry
			more = yieldListings(entry.Get("projects"), member, yield)
		} else {
			member.name, member.options = splitEntry(entry)
			more = member.name.Scalar() == "" || yield(member)
		}
		if !more {
			return false
		}
	}
	return true
}

// isGroup tells a group from a repository that happens to be called "projects".
func isGroup(entry *yaml11.Node) bool {
	members := entry.Get("projects")
	return members != nil && (len(entry.Items) > 2 || members.Kind == yaml11.List)
}

// splitEntry takes apart an entry that is a name, or a map from a name to its options.
func splitEntry(entry *yaml11.Node) (name, options *yaml11.Node) {
	if entry.Kind == yaml11.Map && len(entry.Items) > 0 {
		return &entry.Items[0], &entry.Items[1]
	}
	return entry, nil
}
