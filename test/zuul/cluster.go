package zuul

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"sync"
	"time"
)

// Behaviour is how schedulers treat the commands that they get.
type Behaviour struct {
	// Silent schedulers log nothing.
	Silent bool
	// LogWarnings has schedulers log at level WARN.
	LogWarnings bool
	// Noisy schedulers log unrelated exceptions before and during a reconfiguration.
	Noisy bool
	// Deaf schedulers take commands and do nothing.
	Deaf bool
	// NoMerger leaves repositories that Zuul has not read before without their configuration.
	NoMerger bool
	// NoPython schedulers run in a container where the stored tenants cannot be read.
	NoPython bool
	// WebLag is how long zuul-web goes on showing the old tenants after a reconfiguration.
	WebLag time.Duration
}

// Command is a line that a scheduler read from its socket.
type Command struct{ Scheduler, Line string }

// Cluster is the state that schedulers share. Its zero value is an empty ZooKeeper.
type Cluster struct {
	mu     sync.Mutex
	stored map[string]tenant
	loaded map[string]layout
	// cached holds the repositories whose configuration a merger has delivered.
	cached map[string]bool
	// webLayouts is what zuul-web shows until webCatchesUp.
	webLayouts   map[string]layout
	webCatchesUp time.Time
	reconfigured map[string]time.Time
	commands     []Command
	jams         int
	behaviour    Behaviour
	gate         *gate
}

// layout is a tenant as it was loaded.
type layout struct {
	projects     []project
	hasPipeline  bool
	configErrors int
}

// outcome is the answer to a scheduler that reconfigures.
type outcome struct {
	Tenants []string
	Error   string
	// FromZooKeeper is true for a scheduler that starts without reading its file.
	FromZooKeeper  bool
	ConfigErrors   map[string]int
	MergerFailures int
}

// replyFunc answers a request with a value to send as JSON. It runs under the Cluster's lock.
type replyFunc func(r *http.Request, body []byte) any

type gate struct{ reached, open chan struct{} }

// Behave sets how the next commands are treated, and lets zuul-web catch up.
func (c *Cluster) Behave(b Behaviour) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.behaviour, c.webCatchesUp = b, time.Time{}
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
	for name, l := range c.loaded {
		for _, p := range l.projects {
			names = append(names, name+"/"+p.Name)
		}
	}
	slices.Sort(names)
	return names
}

// HasPipeline reports whether Zuul runs a pipeline for the tenant.
func (c *Cluster) HasPipeline(tenant string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.loaded[tenant].hasPipeline
}

// Handler serves the schedulers, and zuul-web's API.
func (c *Cluster) Handler() http.Handler {
	mux := http.NewServeMux()
	handle := func(pattern string, reply replyFunc) {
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
	handle("POST /behaviour", func(*http.Request, []byte) any { return c.behaviour })
	handle("POST /stored", func(*http.Request, []byte) any { return c.storedFile() })
	handle("POST /jam", func(*http.Request, []byte) any { c.jams++; return nil })
	handle("POST /command/{scheduler}", func(r *http.Request, line []byte) any {
		c.commands = append(c.commands, Command{r.PathValue("scheduler"), string(line)})
		return c.behaviour
	})

	c.serveWeb(handle)
	return mux
}

// storedFile returns the stored tenants as the items of a tenant file, or nil if nothing is stored.
func (c *Cluster) storedFile() (items []item) {
	for _, name := range slices.Sorted(maps.Keys(c.stored)) {
		items = append(items, item{Tenant: new(c.stored[name])})
	}
	return items
}

// prime starts a scheduler. It reads its own file only if nothing is stored.
func (c *Cluster) prime(file []byte) outcome {
	if c.stored == nil {
		parsed, err := parse(file)
		if err != nil {
			return outcome{Error: err.Error()}
		}
		c.stored, c.loaded, c.reconfigured = parsed, map[string]layout{}, map[string]time.Time{}
		c.cached = map[string]bool{}
		return c.load(slices.Sorted(maps.Keys(parsed)))
	}
	for _, t := range c.stored {
		if err := t.check(); err != nil {
			return outcome{Error: err.Error()}
		}
	}
	return outcome{FromZooKeeper: true}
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

	names := slices.AppendSeq(slices.Collect(maps.Keys(c.loaded)), maps.Keys(parsed))
	slices.Sort(names)
	names = slices.Compact(names)
	if r.PathValue("kind") == "smart" {
		// Zuul compares with what was stored, and not with what was loaded.
		same := func(name string) bool { return reflect.DeepEqual(before[name], parsed[name]) }
		names = slices.DeleteFunc(names, same)
	}
	return c.load(names)
}

func (c *Cluster) load(names []string) outcome {
	c.webLayouts, c.webCatchesUp = maps.Clone(c.shown()), time.Now().Add(c.behaviour.WebLag)
	result := outcome{Tenants: names, ConfigErrors: map[string]int{}}
	for _, name := range names {
		t, declared := c.stored[name]
		if !declared {
			delete(c.loaded, name)
			continue
		}
		if err := t.check(); err != nil {
			return outcome{Error: err.Error()}
		}
		l := layout{projects: t.projects()}
		for _, p := range l.projects {
			switch {
			case !p.exists():
				l.configErrors++
				result.ConfigErrors[name]++
			case c.behaviour.NoMerger && !c.cached[p.Name]:
				result.MergerFailures++
			default:
				c.cached[p.Name] = true
				l.hasPipeline = l.hasPipeline || p.definesPipeline()
			}
		}
		c.loaded[name], c.reconfigured[name] = l, time.Now()
	}
	return result
}
