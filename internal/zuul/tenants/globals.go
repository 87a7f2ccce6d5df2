package tenants

import (
	"maps"
	"slices"

	"github.com/inlay-k8s/inlay/internal/zuul/tenants/yaml11"
)

// The rules that Software Factory gives every tenant.
const (
	defaultAdminRule = "__SF_DEFAULT_ADMIN"
	tenantAdminRule  = "__SF_TENANT_ZUUL_ADMIN"
)

// globalItems returns what comes before the tenants: the two fixed rules, the flat files' rules by name,
// and then the flat files' other items as they are.
func (g *generator) globalItems(tenants []*tenantBuilder) []yaml11.Node {
	rules := map[string]*yaml11.Node{}
	owners := map[[2]string]*tree{} // by kind and name
	var others []yaml11.Node
	for _, from := range g.trees(tenants) {
		for _, item := range from.globals {
			kind, body := splitEntry(item)
			name := body.Get("name").Scalar()
			switch {
			case kind.Text == apiRootItem && from != g.main:
				g.report.fail(kind, "api-root controls access to all of Zuul, so only the main deployment may set it")
			case currentKind(kind) != ruleItem || name == "":
				id := [2]string{kind.Text, name}
				owner := owners[id]
				if owner != nil && owner != from {
					g.report.fail(kind, "%s %q is also defined by another deployment; rename one", kind.Text, name)
				}
				owners[id] = from
				others = append(others, *item)
			case name == defaultAdminRule || name == tenantAdminRule:
				g.report.warn(kind, "%s %q is built in, so this one is left out", kind.Text, name)
			default:
				if first := rules[name]; first != nil {
					g.report.warn(kind, "%s %q replaces the one at %s", kind.Text, name, location(first))
				}
				rules[name] = item
			}
		}
	}
	list := []yaml11.Node{
		fixedRule(defaultAdminRule, "preferred_username", "admin", "roles", "zuul_admin"),
		fixedRule(tenantAdminRule, "roles", "{tenant.name}_zuul_admin"),
	}
	for _, name := range slices.Sorted(maps.Keys(rules)) {
		list = append(list, g.trimRule(rules[name]))
	}
	return append(list, others...)
}

// trimRule keeps only the name and conditions of an authorization-rule, as managesf does.
func (g *generator) trimRule(item *yaml11.Node) yaml11.Node {
	kind, body := splitEntry(item)
	trimmed := body.NewMap()
	for key, value := range body.Pairs() {
		if kind.Text == oldRuleItem || key.Text == "name" || key.Text == "conditions" {
			trimmed.Items = append(trimmed.Items, *key, *value)
		} else {
			g.report.warn(key, "the key %q of an authorization-rule is left out", key.Text)
		}
	}
	return item.NewMap(*kind, trimmed)
}

// fixedRule returns a rule that any one of the claims, given as keys and values in turn, satisfies.
func fixedRule(name string, claims ...string) yaml11.Node {
	origin := "built-in rule"
	at := yaml11.Node{File: &origin}
	conditions := at.NewList()
	for claim := range slices.Chunk(claims, 2) {
		conditions.Items = append(conditions.Items, at.NewMap(at.NewText(claim[0]), at.NewText(claim[1])))
	}
	body := at.NewMap(at.NewText("name"), at.NewText(name), at.NewText("conditions"), conditions)
	return at.NewMap(at.NewText(ruleItem), body)
}
