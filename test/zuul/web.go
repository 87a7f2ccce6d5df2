package zuul

import (
	"maps"
	"net/http"
	"slices"
	"time"
)

// serveWeb adds the part of zuul-web's API that Inlay reads.
func (c *Cluster) serveWeb(handle func(pattern string, reply replyFunc)) {
	ofTenant := func(resource string, reply func(layout) any) {
		handle("GET /api/tenant/{name}/"+resource, func(r *http.Request, _ []byte) any {
			return reply(c.shown()[r.PathValue("name")])
		})
	}
	handle("GET /api/connections", func(*http.Request, []byte) any { return named("gerrit", "github", "git") })
	handle("GET /api/tenants", func(*http.Request, []byte) any { return named(slices.Sorted(maps.Keys(c.shown()))...) })
	ofTenant("projects", func(l layout) any { return l.projects })
	ofTenant("tenant-status", func(l layout) any { return map[string]int{"config_error_count": l.configErrors} })
	ofTenant("pipelines", func(l layout) any {
		if l.hasPipeline {
			return named("check")
		}
		return named()
	})
	// zuul-web reads this time from ZooKeeper, so it does not lag.
	handle("GET /api/tenant/{name}/status", func(r *http.Request, _ []byte) any {
		return map[string]int64{"last_reconfigured": c.reconfigured[r.PathValue("name")].Unix() * 1000}
	})
}

// shown returns the tenants as zuul-web has them.
func (c *Cluster) shown() map[string]layout {
	if time.Now().Before(c.webCatchesUp) {
		return c.webLayouts
	}
	return c.loaded
}

func named(names ...string) []map[string]string {
	list := []map[string]string{}
	for _, name := range names {
		list = append(list, map[string]string{"name": name})
	}
	return list
}
