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

// Check judges data as Zuul would on loading it. Of the options it uses AllowKeys, AnsibleVersions and
// Connections. Its error is Faults.
func Check(name string, data []byte, options Options) (*File, error) {
	c := checker{report: &report{}, Options: options}
	doc, err := yaml11.Parse(name, data)
	root := c.parsed(doc, err)
	if err == nil {
		for _, refusal := range doc.Refusals {
			c.faults = append(c.faults, Fault(*refusal))
		}
		if root.Absent() || c.expect(root, yaml11.List, "a tenant file") {
			c.check(root)
		}
	}
	if len(c.faults) > 0 {
		return nil, c.faults.sorted()
	}
	file := newFile(root, data)
	file.Warnings = c.warnings.sorted()
	return file, nil
}

type checker struct {
	*report
	Options
	// rewriting is set when the tree will be written out again, so that what is plainly meant can be mended.
	rewriting bool
	// declared holds the place of each name, by kind of item.
	declared map[string]map[string]*yaml11.Node
}

// isText is expect for text. When rewriting, any scalar becomes the text that was written.
func (c *checker) isText(n *yaml11.Node, what string) bool {
	if c.rewriting && n.Scalar() != "" {
		n.Kind = yaml11.Text
	}
	return c.expect(n, yaml11.Text, what)
}

func (c *checker) check(root *yaml11.Node) {
	for item := range root.Each() {
		if c.isItem(item) {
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
				c.refer(name, semaphoreItem, c.fail)
			}
		case apiRootItem:
			c.checkAccess(body)
		}
	}
	// A fault elsewhere is the likelier reason for there being none.
	if len(c.declared[tenantItem]) == 0 && len(c.faults) == 0 {
		c.fail(root, "there is no tenant, so Zuul would delete every tenant that it has")
	}
}

// isItem reports whether item is a map of one key, as each entry of a tenant file must be.
func (r *report) isItem(item *yaml11.Node) bool {
	if !r.expect(item, yaml11.Map, "an item") {
		return false
	}
	if len(item.Items) != 2 {
		r.fail(item, "an item must have one key, such as tenant, with the rest indented under it; this has %d", len(item.Items)/2)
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
		switch first := names[name]; {
		case first == nil:
			names[name] = key
		case kind == apiRootItem:
			c.fail(key, "there may be only one api-root, and another is at %s", place(first))
		case kind == tenantItem:
			c.fail(key, "tenant %q is also defined at %s", name, place(first))
		default:
			c.warn(key, "%s %q replaces the one at %s", kind, name, place(first))
		}
	}
}

// refer calls say if no item of that kind has the name.
func (c *checker) refer(name *yaml11.Node, kind string, say func(*yaml11.Node, string, ...any)) {
	if name.Kind == yaml11.Text && c.declared[kind][name.Text] == nil && !c.partial {
		say(name, "%s %q is not defined%s", kind, name.Text, hintAmong(c.report, name.Text, c.declared[kind]))
	}
}

// hintAmong suggests one of the names. It stops once the report is too long to read, since each hint searches them all.
func hintAmong[V any](r *report, word string, names map[string]V) string {
	if len(r.faults)+len(r.warnings) > maxListed {
		return ""
	}
	return text.Hint(word, slices.Sorted(maps.Keys(names)))
}

// checkAccess follows the references to rules and roles. Zuul fails on those in role-mappings, and ignores the rest.
func (c *checker) checkAccess(body *yaml11.Node) {
	mappings := body.Get("role-mappings")
	for name, roles := range mappings.Pairs() {
		c.refer(name, ruleItem, c.fail)
		for role := range roles.Each() {
			if !slices.Contains(builtInRoles, role.Text) {
				c.refer(role, roleItem, c.fail)
			}
		}
	}
	for _, key := range []string{"admin-rules", "access-rules"} {
		rules := body.Get(key)
		if rules != nil && mappings != nil && len(mappings.Items) > 0 {
			c.warn(mappings, "with role-mappings set, Zuul ignores %s %s", key, rules)
		}
		for name := range rules.Each() {
			c.refer(name, ruleItem, c.warn)
		}
	}
}

// projectID is what must be unique within a tenant.
type projectID struct{ connection, name string }

func (c *checker) checkProjects(tenant *yaml11.Node) {
	seen := map[projectID]*yaml11.Node{}
	trusted := map[projectID]bool{}
	name := tenant.Get("name").Scalar()
	var shadows, grants []*yaml11.Node
	for l := range listings(tenant) {
		id := projectID{l.connection, l.name.Text}
		switch first := seen[id]; {
		case first == nil:
			seen[id] = l.name
			if l.trusted {
				trusted[id] = true
			}
		case trusted[id] != l.trusted:
			c.fail(l.name, "project %q is both trusted and untrusted in tenant %q: it is also at %s", id.name, name, place(first))
		default:
			c.fail(l.name, "project %q is listed twice in tenant %q: it is also at %s", id.name, name, place(first))
		}
		shadows = slices.AppendSeq(shadows, l.options.Get("shadow").Each())
		if !l.trusted {
			grants = slices.AppendSeq(grants, l.options.Get("configure-projects").Each())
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
	for _, grant := range grants {
		c.checkGrant(grant, trustedNames)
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
			c.warn(shadow, "shadow names %q, which is not in this tenant", shadow.Text)
		}
	}
}

// checkGrant refuses a pattern of configure-projects that covers a config-project.
func (c *checker) checkGrant(grant *yaml11.Node, trusted []string) {
	compiled, err := pyre.Compile(grant.Text)
	if err != nil {
		return // the schema has said so
	}
	for _, name := range trusted {
		if matched, err := compiled.FullMatch(name); err != nil {
			c.fail(grant, "configure-projects: cannot tell whether %#q matches %q: %v", grant.Text, name, err)
			return
		} else if matched {
			c.fail(grant, "configure-projects: %#q matches the config-project %q, which an untrusted project may not configure", grant.Text, name)
			return
		}
	}
}
