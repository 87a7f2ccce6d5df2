package tenants

import (
	"context"
	"maps"
	"slices"

	"github.com/inlay-k8s/inlay/internal/text"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants/yaml11"
)

// The types of resource. Only the ids of the last two matter here, in that each must be unique.
const (
	tenantResources     = "tenants"
	projectResources    = "projects"
	connectionResources = "connections"
	repoResources       = "repos"
	aclResources        = "acls"
	groupResources      = "groups"
)

// tree is what one deployment's config repository declares.
type tree struct {
	resources map[string]*resourceSet
	// blocks are the tenant items of the flat files under zuul/, by tenant.
	blocks map[string][]*yaml11.Node
	// globals are the other items of those files.
	globals []*yaml11.Node
	// projects are by the tenant that they name; those that name none are under "".
	projects map[string][]int
}

// resourceSet holds the resources of one type, in file order.
type resourceSet struct {
	all []resource
	ids map[string]int
}

type resource struct {
	id     yaml11.Node
	fields *yaml11.Node
}

func newTree() *tree {
	t := &tree{resources: map[string]*resourceSet{}, blocks: map[string][]*yaml11.Node{}, projects: map[string][]int{}}
	kinds := []string{
		tenantResources, projectResources, connectionResources, repoResources, aclResources, groupResources,
	}
	for _, kind := range kinds {
		t.resources[kind] = &resourceSet{ids: map[string]int{}}
	}
	return t
}

func (t *tree) all(kind string) []resource { return t.resources[kind].all }

func (t *tree) declares(kind, id string) bool {
	_, ok := t.resources[kind].ids[id]
	return ok
}

// readTree reads resources/ and the flat files.
func readTree(ctx context.Context, repo *repository) *tree {
	t := newTree()
	for _, root := range repo.parse(ctx, repo.list("resources", false)) {
		t.addResources(repo.report, root)
	}
	t.addFlatFiles(ctx, repo)
	return t
}

func (t *tree) addResources(r *report, root *yaml11.Node) {
	if !r.optional(root, yaml11.Map, "a resources file") {
		return
	}
	types := root.Get("resources")
	if types == nil && len(root.Items) > 0 {
		r.fail(root, "the top-level key \"resources\" is missing")
	}
	r.optional(types, yaml11.Map, "resources")
	for kind, byID := range types.Pairs() {
		set := t.resources[kind.Text]
		if set == nil {
			hint := text.Hint(kind.Text, slices.Sorted(maps.Keys(t.resources)))
			r.fail(kind, "%q is no type of resource%s", kind.Text, hint)
			continue
		}
		r.optional(byID, yaml11.Map, kind.Text)
		for id, fields := range byID.Pairs() {
			if first, repeated := set.ids[id.Text]; repeated {
				r.fail(id, "%q is declared twice under %s: it is also at %s", id.Text, kind.Text,
					location(&set.all[first].id))
				continue
			}
			r.optional(fields, yaml11.Map, id.Text)
			if used := usedFields[kind.Text]; used != nil {
				r.warnOfTypos(fields, used, nil)
			}
			if kind.Text == projectResources {
				tenant := r.name(fields.Get("tenant"), "tenant")
				t.projects[tenant] = append(t.projects[tenant], len(set.all))
			}
			set.ids[id.Text] = len(set.all)
			set.all = append(set.all, resource{id.NewText(id.Text), fields})
		}
	}
}

func (t *tree) addFlatFiles(ctx context.Context, repo *repository) {
	if !repo.has("zuul") {
		return
	}
	for _, root := range repo.parse(ctx, repo.list("zuul", true)) {
		// managesf passes over a file that holds only {}, as over an empty one.
		emptyMap := root.Kind == yaml11.Map && len(root.Items) == 0
		if emptyMap || !repo.report.optional(root, yaml11.List, "a file under zuul/") {
			continue
		}
		for item := range root.Each() {
			if repo.report.isItem(item) {
				t.addFlatItem(repo.report, item)
			}
		}
	}
}

func (t *tree) addFlatItem(r *report, item *yaml11.Node) {
	kind, body := splitEntry(item)
	if kind.Text != tenantItem {
		t.globals = append(t.globals, item)
		return
	}
	if !r.expect(body, yaml11.Map, tenantItem) {
		return
	}
	name := body.Get("name").Scalar()
	if name == "" {
		r.fail(body, "tenant has no name")
	} else {
		t.blocks[name] = append(t.blocks[name], body)
	}
}

// projectsOf returns, in file order, the projects that name the tenant, and if wanted those that name none.
func (t *tree) projectsOf(tenant string, andUnassigned bool) []resource {
	indexes := t.projects[tenant]
	if andUnassigned {
		indexes = slices.Concat(indexes, t.projects[""])
		slices.Sort(indexes)
	}
	projects := make([]resource, len(indexes))
	for i, index := range indexes {
		projects[i] = t.all(projectResources)[index]
	}
	return projects
}
