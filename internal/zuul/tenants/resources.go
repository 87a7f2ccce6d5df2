package tenants

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/inlay-k8s/inlay/internal/zuul/tenants/yaml11"
)

// generator builds a tenant file from resources, by the rules of managesf.
type generator struct {
	report  *report
	options Options
	// main declares the tenants and the connections.
	main *tree
	// remotes are by endpoint.
	remotes map[string]*tree
	// claimed holds the repositories that some tenant has listed, by bare name.
	claimed map[string]bool
	// reported holds the mentions of undeclared connections. Each is reported once, however many projects inherit it.
	reported map[*yaml11.Node]bool
}

// fromResources returns the items of the tenant file.
func fromResources(ctx context.Context, repo *repository, options Options) []yaml11.Node {
	g := &generator{
		report: repo.report, options: options,
		remotes: map[string]*tree{}, claimed: map[string]bool{}, reported: map[*yaml11.Node]bool{},
	}
	own := readTree(ctx, repo)
	g.main = own
	if g.options.MainURL != "" && !g.fetchMainTree(ctx, own) {
		return nil
	}
	tenants := g.declaredTenants(ctx)
	g.checkTenantNames(tenants)
	for _, t := range tenants {
		t.addFlatBlocks()
		t.addOptions()
		t.addProjects()
	}
	for _, t := range tenants {
		t.addUnlistedRepos()
	}

	list := yaml11.Node{Kind: yaml11.List, Items: g.globalItems(tenants)}
	slices.SortFunc(tenants, (*tenantBuilder).compare)
	for _, t := range tenants {
		if item, ok := t.item(); ok {
			list.Items = append(list.Items, item)
		}
	}
	list.SortKeys()
	return list.Items
}

// fetchMainTree takes the tenants and connections from the main deployment, and makes own the tree of one of
// its remote tenants.
func (g *generator) fetchMainTree(ctx context.Context, own *tree) bool {
	if g.options.GatewayURL == "" {
		g.report.unreadable("", errors.New("checking against the main deployment needs this deployment's gateway URL"))
		return false
	}
	endpoint, ownURL := resourcesEndpoint(manageURL(g.options.MainURL)), manageURL(g.options.GatewayURL)
	var err error
	g.main, _, err = g.fetchResources(ctx, endpoint)
	if err != nil {
		g.report.unreadable(withoutCredentials(endpoint), err)
		return false
	}
	g.remotes[resourcesEndpoint(ownURL)] = own
	isOwn := func(t resource) bool { return t.fields.Get("url").Scalar() == ownURL }
	if !slices.ContainsFunc(g.main.all(tenantResources), isOwn) {
		err := fmt.Errorf("no tenant has the url %s", withoutCredentials(ownURL))
		g.report.unreadable(withoutCredentials(endpoint), err)
		return false
	}
	return true
}

// declaredTenants finds each tenant's tree and default connection, in file order.
func (g *generator) declaredTenants(ctx context.Context) []*tenantBuilder {
	var tenants []*tenantBuilder
	for _, declared := range g.main.all(tenantResources) {
		name, address := declared.id.Text, declared.fields.Get("url")
		atGateway := address.Scalar() == manageURL(g.options.GatewayURL)
		t := newTenantBuilder(g, declared)
		switch {
		case g.options.MainURL != "" && !atGateway:
			continue
		case address.Scalar() == "":
			g.report.fail(&declared.id, "tenant %q has no url", name)
		case g.options.MainURL == "" && (name == g.options.DefaultTenant || atGateway):
			t.tree = g.main
		case g.options.GatewayURL == "":
			g.report.fail(address, "whether tenant %q is local or remote depends on the gateway URL, which is not set",
				name)
		default:
			t.tree = g.remoteTree(ctx, name, address)
		}
		if t.tree != nil && t.findConnection() {
			tenants = append(tenants, t)
		}
	}
	if len(tenants) > 0 && len(g.main.all(connectionResources)) == 0 {
		g.report.failUnlessPartial(&tenants[0].id, "the resources declare a tenant but no connections")
	}
	return tenants
}

// checkTenantNames finds the projects and flat blocks that no tenant takes, which managesf drops in silence.
func (g *generator) checkTenantNames(tenants []*tenantBuilder) {
	trees := map[string]*tree{}
	for _, t := range tenants {
		trees[t.id.Text] = t.tree
	}
	for _, from := range g.trees(tenants) {
		check := func(at *yaml11.Node, what, tenant string) {
			switch {
			case !g.main.declares(tenantResources, tenant) && !from.declares(tenantResources, tenant):
				hint := suggest(g.report, tenant, g.main.resources[tenantResources].ids)
				g.report.failUnlessPartial(at, "%s tenant %q, which is not declared%s", what, tenant, hint)
			case from == g.main && trees[tenant] != nil && trees[tenant] != from:
				g.report.warn(at, "%s tenant %q, which is remote and takes nothing from this repository", what, tenant)
			}
		}
		for _, project := range from.all(projectResources) {
			tenant := project.fields.Get("tenant")
			if tenant.Scalar() != "" {
				check(tenant, fmt.Sprintf("project %q names", project.id.Text), tenant.Text)
			} else if from == g.main {
				check(&project.id, fmt.Sprintf("project %q belongs to the default", project.id.Text),
					g.options.DefaultTenant)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(from.blocks)) {
			for _, block := range from.blocks[name] {
				check(block.Get("name"), "this block is for", name)
			}
		}
	}
}

// trees returns the trees that this generation checks, each once, ordered by the last tenant that reads it.
func (g *generator) trees(tenants []*tenantBuilder) []*tree {
	var trees []*tree
	for _, t := range slices.Backward(tenants) {
		if !slices.Contains(trees, t.tree) {
			trees = append(trees, t.tree)
		}
	}
	if g.options.MainURL == "" && !slices.Contains(trees, g.main) {
		trees = append(trees, g.main)
	}
	slices.Reverse(trees)
	return trees
}
