package zuul

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v4"
)

// Poison is the start of the name of a project that is stored and then fails to load.
// It stands for a fault that no offline check knows of.
const Poison = "poison"

// Behaviour is how schedulers treat the commands that they get.
type Behaviour struct {
	// Silent schedulers log nothing.
	Silent bool
	// Noisy schedulers log unrelated exceptions before and during a reconfiguration.
	Noisy bool
	// Deaf schedulers take commands and do nothing.
	Deaf bool
}

// Command is a line that a scheduler read from its socket.
type Command struct{ Scheduler, Line string }

// Cluster is the state that schedulers share. Its zero value is an empty ZooKeeper.
type Cluster struct {
	mu             sync.Mutex
	stored, loaded map[string]tenant
	reconfigured   map[string]time.Time
	commands       []Command
	jams           int
	behaviour      Behaviour
	gate           *gate
}

type tenant map[string]any

type project struct {
	Name       string `json:"name"`
	Connection string `json:"connection_name"`
	Type       string `json:"type"`
}

// outcome is the answer to a scheduler that reconfigures.
type outcome struct {
	Tenants []string
	Error   string
}

type gate struct{ reached, open chan struct{} }

// Behave sets how the next commands are treated.
func (c *Cluster) Behave(b Behaviour) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.behaviour = b
}

// Hold makes the next reconfiguration stop between storing and loading, until it is released or its scheduler dies.
func (c *Cluster) Hold() (reached <-chan struct{}, release func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	g := &gate{make(chan struct{}), make(chan struct{})}
	c.gate = g
	return g.reached, sync.OnceFunc(func() { close(g.open) })
}

// TakeCommands returns the commands that have come since the last call.
func (c *Cluster) TakeCommands() []Command {
	c.mu.Lock()
	defer c.mu.Unlock()
	commands := c.commands
	c.commands = nil
	return commands
}

// Jams counts the connections that were closed without a whole command.
func (c *Cluster) Jams() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.jams
}

// Loaded returns the projects that Zuul runs, each as tenant/project, sorted.
func (c *Cluster) Loaded() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var names []string
	for name, t := range c.loaded {
		for _, p := range t.projects() {
			names = append(names, name+"/"+p.Name)
		}
	}
	slices.Sort(names)
	return names
}

// Handler serves the schedulers, and zuul-web's API.
func (c *Cluster) Handler() http.Handler {
	mux := http.NewServeMux()
	handle := func(pattern string, reply func(r *http.Request, body []byte) any) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			body, err := io.ReadAll(r.Body)
			if err != nil {
				return
			}
			c.mu.Lock()
			defer c.mu.Unlock()
			_ = json.NewEncoder(w).Encode(reply(r, body))
		})
	}
	handle("POST /prime", func(_ *http.Request, file []byte) any { return c.prime(file) })
	handle("POST /reconfigure/{kind}", func(r *http.Request, file []byte) any { return c.reconfigure(r, file) })
	handle("POST /jam", func(*http.Request, []byte) any { c.jams++; return nil })
	handle("POST /command/{scheduler}", func(r *http.Request, line []byte) any {
		c.commands = append(c.commands, Command{r.PathValue("scheduler"), string(line)})
		return c.behaviour
	})

	handle("GET /api/connections", func(*http.Request, []byte) any { return named("gerrit", "github") })
	handle("GET /api/tenants", func(*http.Request, []byte) any { return named(slices.Sorted(maps.Keys(c.loaded))...) })
	handle("GET /api/tenant/{name}/projects", func(r *http.Request, _ []byte) any { return c.loaded[r.PathValue("name")].projects() })
	handle("GET /api/tenant/{name}/status", func(r *http.Request, _ []byte) any {
		return map[string]int64{"last_reconfigured": c.reconfigured[r.PathValue("name")].Unix() * 1000}
	})
	handle("GET /api/tenant/{name}/config-errors", func(r *http.Request, _ []byte) any {
		return slices.DeleteFunc(c.loaded[r.PathValue("name")].projects(), func(p project) bool { return p.Name != "missing" })
	})
	return mux
}

func named(names ...string) []map[string]string {
	var list []map[string]string
	for _, name := range names {
		list = append(list, map[string]string{"name": name})
	}
	return list
}

// prime starts a scheduler. It reads its own file only if nothing is stored.
func (c *Cluster) prime(file []byte) outcome {
	if c.stored == nil {
		parsed, err := parse(file)
		if err != nil {
			return outcome{Error: err.Error()}
		}
		c.stored, c.loaded, c.reconfigured = parsed, map[string]tenant{}, map[string]time.Time{}
		return c.load(slices.Sorted(maps.Keys(parsed)))
	}
	for _, t := range c.stored {
		if err := t.check(); err != nil {
			return outcome{Error: err.Error()}
		}
	}
	return outcome{}
}

func (c *Cluster) reconfigure(r *http.Request, file []byte) outcome {
	parsed, err := parse(file)
	if err != nil {
		return outcome{Error: err.Error()}
	}
	before := c.stored
	c.stored = parsed

	if g := c.gate; g != nil {
		c.gate = nil
		close(g.reached)
		c.mu.Unlock()
		select {
		case <-g.open:
		case <-r.Context().Done():
		}
		c.mu.Lock()
		if r.Context().Err() != nil {
			return outcome{Error: "the scheduler died"}
		}
	}

	all := maps.Clone(c.loaded)
	maps.Copy(all, parsed)
	names := slices.Sorted(maps.Keys(all))
	if r.PathValue("kind") == "smart" {
		// Zuul compares with what was stored, and not with what was loaded.
		names = slices.DeleteFunc(names, func(name string) bool { return reflect.DeepEqual(before[name], parsed[name]) })
	}
	return c.load(names)
}

func (c *Cluster) load(names []string) outcome {
	for _, name := range names {
		t, declared := c.stored[name]
		if err := t.check(); err != nil {
			return outcome{Error: err.Error()}
		}
		if c.loaded[name], c.reconfigured[name] = t, time.Now(); !declared {
			delete(c.loaded, name)
		}
	}
	return outcome{Tenants: names}
}

func parse(file []byte) (map[string]tenant, error) {
	var items []map[string]map[string]any
	if err := yaml.Unmarshal(file, &items); err != nil {
		return nil, err
	}
	if items == nil {
		return nil, errors.New("the tenant file is missing or empty")
	}
	tenants := map[string]tenant{}
	for _, item := range items {
		if t, ok := item["tenant"]; ok {
			tenants[fmt.Sprint(t["name"])] = t
		}
	}
	return tenants, nil
}

func (t tenant) check() error {
	seen := map[[2]string]bool{}
	for _, p := range t.projects() {
		key := [2]string{p.Connection, p.Name}
		if seen[key] {
			return fmt.Errorf("project %s is already in project index", p.Name)
		}
		if seen[key] = true; strings.HasPrefix(p.Name, Poison) {
			return fmt.Errorf("project %s cannot be loaded", p.Name)
		}
	}
	return nil
}

func (t tenant) projects() []project {
	projects := []project{}
	source, _ := t["source"].(map[string]any)
	for connection, lists := range source {
		lists, _ := lists.(map[string]any)
		for list, entries := range lists {
			for _, name := range entryNames(entries) {
				projects = append(projects, project{name, connection, strings.TrimSuffix(list, "-projects")})
			}
		}
	}
	return projects
}

func entryNames(entry any) (names []string) {
	switch entry := entry.(type) {
	case string:
		return []string{entry}
	case []any:
		for _, e := range entry {
			names = append(names, entryNames(e)...)
		}
	case map[string]any:
		if group, ok := entry["projects"]; ok {
			return entryNames(group)
		}
		return slices.Collect(maps.Keys(entry))
	}
	return names
}
