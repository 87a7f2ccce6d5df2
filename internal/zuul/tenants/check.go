package tenants

import (
	"maps"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/text"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants/pyre"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants/yaml11"
)

// DefaultAnsibleVersions returns the versions that some release from Zuul 11 to Zuul 14 supports.
func DefaultAnsibleVersions() []string { return []string{"8", "9", "11", "13"} }

// Check validates data as Zuul would on loading it. Of the options it uses AllowKeys, AnsibleVersions and
// Connections. Its error is Findings.
func Check(name string, data []byte, options Options) (*File, error) {
	c := checker{report: &report{}, options: options}
	doc, err := yaml11.Parse(name, data)
	root := c.report.rootOf(doc, err)
	if err == nil {
		for _, refusal := range doc.Refusals {
			c.report.faults = append(c.report.faults, Finding(*refusal))
		}
		if root.Absent() || c.report.expect(root, yaml11.List, "a tenant file") {
			c.check(root)
		}
	}
	if len(c.report.faults) > 0 {
		return nil, c.report.faults.sorted()
	}
	file := newFile(root, data)
	file.Warnings = c.report.warnings.sorted()
	return file, nil
}

// checker validates the tree of a tenant file.
type checker struct {
	report  *report
	options Options
	// generating is set when the tree will be written out, so a value whose meaning is clear is corrected in place.
	generating bool
	// declared holds the node that declares each name, by kind of item.
	declared map[string]map[string]*yaml11.Node
}

// isText reports whether n is text, and records a fault if not. When generating, any scalar is taken as text.
func (c *checker) isText(n *yaml11.Node, what string) bool {
	if c.generating && n.Scalar() != "" {
		n.Kind = yaml11.Text
	}
	return c.report.expect(n, yaml11.Text, what)
}

func (c *checker) check(root *yaml11.Node) {
	for item := range root.Each() {
		if c.report.isItem(item) {
			object(itemKinds)(c, item, "the file")
		}
	}
	c.declare(root)
	for kind, body := range items(root) {
		switch kind.Text {
		case tenantItem:
			c.checkAccess(body)
			c.checkProjects(body)
			for name := range body.Get("semaphores").Each() {
				c.checkReference(name, semaphoreItem, c.report.fail)
			}
		case apiRootItem:
			c.checkAccess(body)
		}
	}
	// If there are other faults, they are the likelier reason why no tenant was found.
	if len(c.declared[tenantItem]) == 0 && len(c.report.faults) == 0 {
		c.report.fail(root, "there is no tenant, so Zuul would delete every tenant that it has")
	}
}

// isItem reports whether item is a map of one key, as each entry of a tenant file must be.
func (r *report) isItem(item *yaml11.Node) bool {
	if !r.expect(item, yaml11.Map, "an item") {
		return false
	}
	if len(item.Items) != 2 {
		r.fail(item, "an item must have one key, such as tenant, with the rest indented under it; this has %d",
			len(item.Items)/2)
	}
	return len(item.Items) == 2
}

func (c *checker) declare(root *yaml11.Node) {
	c.declared = map[string]map[string]*yaml11.Node{
		tenantItem: {}, ruleItem: {}, semaphoreItem: {}, apiRootItem: {}, roleItem: {},
	}
	for key, body := range items(root) {
		kind, name := currentKind(key), body.Get("name").Scalar()
		names := c.declared[kind]
		if names == nil || name == "" && kind != apiRootItem {
			continue
		}
		first := names[name]
		switch {
		case first == nil:
			names[name] = key
		case kind == apiRootItem:
			c.report.fail(key, "there may be only one api-root, and another is at %s", location(first))
		case kind == tenantItem:
			c.report.fail(key, "tenant %q is also defined at %s", name, location(first))
		default:
			c.report.warn(key, "%s %q replaces the one at %s", kind, name, location(first))
		}
	}
}

// checkReference calls emit if no item of that kind has the name.
func (c *checker) checkReference(name *yaml11.Node, kind string, emit func(*yaml11.Node, string, ...any)) {
	if name.Kind == yaml11.Text && c.declared[kind][name.Text] == nil && !c.report.partial {
		emit(name, "%s %q is not defined%s", kind, name.Text, suggest(c.report, name.Text, c.declared[kind]))
	}
}

// suggest returns a "did you mean" hint for word. Each hint searches all the names, so there are none
// once the report is too long to be printed.
func suggest[V any](r *report, word string, names map[string]V) string {
	if len(r.faults)+len(r.warnings) > maxPrintedFindings {
		return ""
	}
	return text.Hint(word, slices.Sorted(maps.Keys(names)))
}

// checkAccess finds undefined rules and roles. Zuul fails on those in role-mappings, and ignores the rest.
func (c *checker) checkAccess(body *yaml11.Node) {
	mappings := body.Get("role-mappings")
	for name, roles := range mappings.Pairs() {
		c.checkReference(name, ruleItem, c.report.fail)
		for role := range roles.Each() {
			if !slices.Contains(builtInRoles, role.Text) {
				c.checkReference(role, roleItem, c.report.fail)
			}
		}
	}
	for _, key := range []string{"admin-rules", "access-rules"} {
		rules := body.Get(key)
		if rules != nil && mappings != nil && len(mappings.Items) > 0 {
			c.report.warn(mappings, "with role-mappings set, Zuul ignores %s %s", key, rules)
		}
		for name := range rules.Each() {
			c.checkReference(name, ruleItem, c.report.warn)
		}
	}
}

// projectID is what must be unique within a tenant.
type projectID struct{ connection, name string }

func (c *checker) checkProjects(tenant *yaml11.Node) {
	seen := map[projectID]*yaml11.Node{}
	trusted := map[projectID]bool{}
	name := tenant.Get("name").Scalar()
	var shadows, configurePatterns []*yaml11.Node
	for l := range listings(tenant) {
		id := projectID{l.connection, l.name.Text}
		first := seen[id]
		switch {
		case first == nil:
			seen[id] = l.name
			if l.trusted {
				trusted[id] = true
			}
		case trusted[id] != l.trusted:
			c.report.fail(l.name, "project %q is both trusted and untrusted in tenant %q: it is also at %s", id.name,
				name, location(first))
		default:
			c.report.fail(l.name, "project %q is listed twice in tenant %q: it is also at %s", id.name, name,
				location(first))
		}
		shadows = slices.AppendSeq(shadows, l.options.Get("shadow").Each())
		if !l.trusted {
			configurePatterns = slices.AppendSeq(configurePatterns, l.options.Get("configure-projects").Each())
		}
	}
	if len(shadows) > 0 {
		c.checkShadows(shadows, seen)
	}
	var trustedNames []string
	for id := range trusted {
		trustedNames = append(trustedNames, id.name)
	}
	slices.Sort(trustedNames)
	for _, pattern := range configurePatterns {
		c.checkConfigureProjects(pattern, trustedNames)
	}
}

// checkShadows only warns, since Zuul loads the tenant and lists the fault among its errors.
func (c *checker) checkShadows(shadows []*yaml11.Node, projects map[projectID]*yaml11.Node) {
	names := make(map[string]bool, len(projects))
	for id := range projects {
		names[id.name] = true
	}
	for _, shadow := range shadows {
		_, withoutHost, _ := strings.Cut(shadow.Text, "/")
		if shadow.Kind == yaml11.Text && !names[shadow.Text] && !names[withoutHost] {
			c.report.warn(shadow, "shadow names %q, which is not in this tenant", shadow.Text)
		}
	}
}

// checkConfigureProjects refuses a pattern of configure-projects that covers a config-project.
func (c *checker) checkConfigureProjects(pattern *yaml11.Node, trusted []string) {
	compiled, err := pyre.Compile(pattern.Text)
	if err != nil {
		return // the schema reports it
	}
	for _, name := range trusted {
		matched, err := compiled.FullMatch(name)
		if err != nil {
			c.report.fail(pattern, "configure-projects: cannot tell whether %#q matches %q: %v", pattern.Text, name,
				err)
			return
		}
		if matched {
			c.report.fail(pattern,
				"configure-projects: %#q matches the config-project %q, which an untrusted project may not configure",
				pattern.Text, name)
			return
		}
	}
}
