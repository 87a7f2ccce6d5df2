package tenants

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/zuul/tenants/yaml11"
)

// optionPrefix marks the attributes of a resource that are meant for Zuul.
const optionPrefix = "zuul/"

// tenantBuilder gathers one tenant's block. Within a list the order is flat files, projects, unlisted repos.
type tenantBuilder struct {
	generator *generator
	report    *report
	// id and fields are those of the tenant's resource.
	id     yaml11.Node
	fields *yaml11.Node
	// tree holds the tenant's projects and flat files: the main tree, or a remote deployment's.
	tree       *tree
	connection *yaml11.Node
	// body stays empty, and the tenant is left out, unless something is given for it.
	body nodeBuilder
	// listed holds the repositories that are settled for this tenant. As in managesf, the connection plays no part.
	listed map[string]bool
}

func newTenantBuilder(g *generator, declared resource) *tenantBuilder {
	return &tenantBuilder{
		generator: g, report: g.report, id: declared.id, fields: declared.fields,
		body: nodeBuilder{value: declared.id.NewMap()}, listed: map[string]bool{},
	}
}

func (t *tenantBuilder) compare(other *tenantBuilder) int {
	return cmp.Compare(t.id.Text, other.id.Text)
}

func (t *tenantBuilder) isLocal() bool { return t.tree == t.generator.main }

// takesUnassigned reports whether the tenant gets its tree's projects that name no tenant, and its unlisted repos.
func (t *tenantBuilder) takesUnassigned() bool {
	return !t.isLocal() || t.id.Text == t.generator.options.DefaultTenant
}

// claim marks a repository as listed, so that no later listing or unlisted repo adds it.
func (t *tenantBuilder) claim(name string) { t.listed[name], t.generator.claimed[name] = true, true }

// findConnection sets the default connection. A local tenant may leave it to the default tenant.
func (t *tenantBuilder) findConnection() bool {
	t.connection = t.fields.Get("default-connection")
	declared := t.generator.main.resources[tenantResources]
	i, hasDefault := declared.ids[t.generator.options.DefaultTenant]
	if hasDefault && t.isLocal() && t.report.name(t.connection, "default-connection") == "" {
		t.connection = declared.all[i].fields.Get("default-connection")
	}
	if t.connection.Scalar() == "" {
		t.report.failUnlessPartial(&t.id, "tenant %q has no default-connection", t.id.Text)
	}
	return t.connection.Scalar() != ""
}

func (t *tenantBuilder) addFlatBlocks() {
	for _, block := range t.tree.blocks[t.id.Text] {
		for key, value := range block.Pairs() {
			first := t.body.children[key.Text]
			switch {
			case key.Text == "name":
				t.body.set(key, &t.id)
			case key.Text == "source":
				t.addSource(key, value)
			case first != nil:
				t.report.fail(key, "%s is set twice for tenant %q: it is also at %s", key.Text, t.id.Text,
					location(&first.key))
			default:
				t.body.set(key, value)
			}
		}
		for l := range listings(block) {
			t.claim(l.name.Text)
		}
	}
}

// addSource appends entries as they are; the check finds those that are listed twice.
func (t *tenantBuilder) addSource(key, source *yaml11.Node) {
	if !t.report.expect(source, yaml11.Map, "source") {
		return
	}
	merged := t.body.child(key, yaml11.Map)
	for connection, lists := range source.Pairs() {
		// Flat files may use a connection that only zuul.conf has, so an undeclared one is only a warning.
		declared := t.generator.main.declares(connectionResources, connection.Text)
		if t.generator.options.Connections == nil && !t.report.partial && !declared {
			t.report.warn(connection, "%s", t.undeclared(connection))
		}
		t.report.expect(lists, yaml11.Map, "connection "+connection.Text)
		mergedLists := merged.child(connection, yaml11.Map)
		for kind, entries := range lists.Pairs() {
			list := mergedLists.child(kind, yaml11.List)
			if t.report.expect(entries, yaml11.List, kind.Text) {
				list.value.Items = append(list.value.Items, entries.Items...)
			}
		}
	}
}

func (t *tenantBuilder) undeclared(connection *yaml11.Node) string {
	hint := suggest(t.report, connection.Text, t.generator.main.resources[connectionResources].ids)
	return fmt.Sprintf("connection %q is not declared in the resources%s", connection.Text, hint)
}

// zuulOptions returns the attributes that are meant for Zuul, but for the excepted ones, without their prefix.
func zuulOptions(at, attributes *yaml11.Node, except ...string) yaml11.Node {
	options := nodeBuilder{value: at.NewMap()}
	for key, value := range attributes.Pairs() {
		if strings.HasPrefix(key.Text, optionPrefix) && !slices.Contains(except, key.Text) {
			options.set(new(key.NewText(strings.ReplaceAll(key.Text, optionPrefix, ""))), value)
		}
	}
	return options.build()
}

// addOptions applies tenant-options, which override the flat files.
func (t *tenantBuilder) addOptions() {
	given := t.fields.Get("tenant-options")
	t.report.optional(given, yaml11.Map, "tenant-options")
	t.report.warnOfTypos(given, nil, tenantFields)
	options := zuulOptions(&t.id, given)
	for key, value := range options.Pairs() {
		if key.Text == "source" {
			delete(t.body.children, key.Text)
			t.addSource(key, value)
		} else {
			t.body.set(key, value)
		}
	}
}

func (t *tenantBuilder) addProjects() {
	for _, project := range t.tree.projectsOf(t.id.Text, t.takesUnassigned()) {
		skipped := false
		for option := range project.fields.Get("options").Each() {
			skipped = skipped || option.Text == skipFlag
		}
		repositories := project.fields.Get("source-repositories")
		if repositories == nil {
			t.report.fail(&project.id, "project %q has no source-repositories; write [] for none", project.id.Text)
		}
		if t.report.optional(repositories, yaml11.List, "source-repositories") && !skipped {
			connection := t.connectionOf(t.connection, project.fields)
			for entry := range repositories.Each() {
				t.addRepository(entry, connection)
			}
		}
	}
}

// connectionOf returns the connection that a project or a repository names, or else the one that it inherits.
func (t *tenantBuilder) connectionOf(inherited, attributes *yaml11.Node) *yaml11.Node {
	own := attributes.Get("connection")
	if t.report.name(own, "connection") != "" {
		return own
	}
	return inherited
}

// The attributes of a source-repository that steer the generator and never reach Zuul.
const (
	skipFlag    = optionPrefix + "skip"
	ignoreFlag  = optionPrefix + "ignore"
	trustedFlag = optionPrefix + "config-project"
)

func (t *tenantBuilder) addRepository(entry, connection *yaml11.Node) {
	name, attributes, ok := t.splitRepository(entry)
	if !ok || t.flag(attributes, skipFlag) || t.listed[name.Text] {
		return
	}
	t.claim(name.Text)
	private := attributes.Get("private")
	if !private.Absent() && private.Kind != yaml11.Bool {
		t.report.warn(private, "private is %s, which is neither true nor false, so %q is not left out", private,
			name.Text)
	}
	if private.True() || t.flag(attributes, ignoreFlag) {
		return
	}
	connection = t.connectionOf(connection, attributes)
	if !t.generator.main.declares(connectionResources, connection.Text) {
		if !t.generator.reported[connection] {
			t.report.failUnlessPartial(connection, "%s", t.undeclared(connection))
		}
		t.generator.reported[connection] = true
		return
	}
	list := untrustedList
	if t.flag(attributes, trustedFlag) {
		list = trustedList
	}
	t.add(connection, list, name.NewText(name.Text), zuulOptions(name, attributes, skipFlag, ignoreFlag, trustedFlag))
}

func (t *tenantBuilder) splitRepository(entry *yaml11.Node) (name, attributes *yaml11.Node, ok bool) {
	name, attributes = splitEntry(entry)
	if name.Scalar() == "" {
		t.report.fail(entry, "a source-repository must be a name, or a map from a name to its attributes")
		return nil, nil, false
	}
	t.report.warnOfTypos(attributes, usedAttributes, untrustedFields)
	if len(entry.Items) > 2 {
		// managesf ignores keys beside the name, but only gets that far if the name has attributes of its own.
		emit := t.report.warn
		if attributes.Absent() {
			emit = t.report.fail
		}
		emit(&entry.Items[2], "%q is beside %q, where it has no effect; indent it under the name", entry.Items[2].Text,
			name.Text)
	}
	ok = attributes.Absent() || t.report.expect(attributes, yaml11.Map, "the attributes of "+name.Text)
	return name, attributes, ok
}

func (t *tenantBuilder) flag(attributes *yaml11.Node, key string) bool {
	value := attributes.Get(key)
	return t.report.optional(value, yaml11.Bool, key) && value.True()
}

func (t *tenantBuilder) add(connection *yaml11.Node, kind string, name, options yaml11.Node) {
	source, listKey := name.NewText("source"), name.NewText(kind)
	list := &t.body.child(&source, yaml11.Map).child(connection, yaml11.Map).child(&listKey, yaml11.List).value
	list.Items = append(list.Items, name.NewMap(name, options))
}

// addUnlistedRepos makes the repos that no tenant lists known to Zuul, which loads no configuration from them.
func (t *tenantBuilder) addUnlistedRepos() {
	if !t.takesUnassigned() {
		return
	}
	for _, repo := range t.tree.all(repoResources) {
		if t.generator.claimed[repo.id.Text] {
			continue
		}
		if !t.generator.main.declares(connectionResources, t.connection.Text) {
			t.report.warn(t.connection, "unlisted repos such as %q are left out, since %s", repo.id.Text,
				t.undeclared(t.connection))
			return
		}
		t.claim(repo.id.Text)
		t.add(t.connection, untrustedList, repo.id, repo.id.NewMap(repo.id.NewText("include"), repo.id.NewList()))
	}
}

// item returns the finished block, and false if nothing was given for the tenant.
func (t *tenantBuilder) item() (yaml11.Node, bool) {
	if len(t.body.children) == 0 {
		return yaml11.Node{}, false
	}
	if t.body.children["name"] == nil {
		t.body.set(new(t.id.NewText("name")), &t.id)
	}
	given := &t.body.child(new(t.id.NewText("admin-rules")), yaml11.List).value
	rules := given.NewList()
	for name := range given.Each() {
		rules.Items = append(rules.Items, *name)
	}
	for _, name := range []string{defaultAdminRule, tenantAdminRule} {
		if !slices.ContainsFunc(rules.Items, func(n yaml11.Node) bool { return n.Text == name }) {
			rules.Items = append(rules.Items, t.id.NewText(name))
		}
	}
	*given = rules
	return t.id.NewMap(t.id.NewText(tenantItem), t.body.build()), true
}
