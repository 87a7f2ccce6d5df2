package configupdate

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
	"github.com/inlay-k8s/inlay/internal/zuul/zuulweb"
)

// webVerifier tells from zuul-web that a file was loaded. It cannot tell that one was not.
type webVerifier struct {
	web  *zuulweb.Client
	file *tenants.File
	log  *logger
	// reloaded holds the tenants that the command must reload, as they were before it.
	reloaded map[string]tenantState
	// removes is true if a tenant must go.
	removes bool
	// contentChanges is true if tenants or projects must change. Otherwise all that shows is the time
	// of a reload, which a change inside a repository moves too.
	contentChanges bool
}

type tenantState struct {
	reconfigured time.Time
	configErrors int
}

// newWebVerifier notes how things stand before the command. It returns nil if zuul-web cannot show a difference.
func newWebVerifier(
	ctx context.Context, web *zuulweb.Client, file *tenants.File, cmd command, log *logger,
) *webVerifier {
	if web == nil {
		return nil
	}
	w := &webVerifier{web: web, file: file, log: log, reloaded: map[string]tenantState{}}
	if err := w.note(ctx, cmd); err != nil {
		log.warnOncef("zuul-web cannot confirm the result: %v", err)
		return nil
	}
	if len(w.reloaded) == 0 && !w.removes {
		return nil
	}
	return w
}

func (w *webVerifier) note(ctx context.Context, cmd command) error {
	live, err := w.web.Tenants(ctx)
	if err != nil {
		return err
	}
	w.removes = slices.ContainsFunc(live, func(name string) bool { return !w.declares(name) })
	w.contentChanges = w.removes
	var latest time.Time
	for _, tenant := range w.file.Tenants {
		var state tenantState
		if !slices.Contains(live, tenant.Name) {
			w.contentChanges = true
		} else {
			if !cmd.full && !slices.Contains(cmd.tenants, tenant.Name) {
				continue
			}
			if state.reconfigured, err = w.web.LastReconfigured(ctx, tenant.Name); err != nil {
				return err
			}
			same, err := w.hasProjects(ctx, tenant)
			if err != nil {
				return err
			}
			w.contentChanges = w.contentChanges || !same
			state.configErrors, _ = w.web.ConfigErrors(ctx, tenant.Name) // these only ever give a warning
		}
		if w.reloaded[tenant.Name] = state; state.reconfigured.After(latest) {
			latest = state.reconfigured
		}
	}
	// Zuul counts whole seconds, so a reload within the same one would not show.
	return sleep(ctx, min(time.Second, time.Until(latest.Add(time.Second))))
}

func (w *webVerifier) declares(name string) bool {
	return slices.ContainsFunc(w.file.Tenants, func(t tenants.Tenant) bool { return t.Name == name })
}

// loaded says whether Zuul has just the file's tenants, and has reloaded those that it had to with the file's projects.
func (w *webVerifier) loaded(ctx context.Context) bool {
	live, err := w.web.Tenants(ctx)
	if err != nil || len(live) != len(w.file.Tenants) || slices.ContainsFunc(live, func(name string) bool { return !w.declares(name) }) {
		return false
	}
	for _, tenant := range w.file.Tenants {
		before, reloaded := w.reloaded[tenant.Name]
		if !reloaded {
			continue
		}
		// The list of projects is the cheaper of the two for zuul-web to make.
		if same, err := w.hasProjects(ctx, tenant); err != nil || !same {
			return false
		}
		if at, err := w.web.LastReconfigured(ctx, tenant.Name); err != nil || !at.After(before.reconfigured) {
			return false
		}
	}
	return true
}

func (w *webVerifier) hasProjects(ctx context.Context, tenant tenants.Tenant) (bool, error) {
	live, err := w.web.Projects(ctx, tenant.Name)
	got, want := map[zuulweb.Project]bool{}, map[zuulweb.Project]bool{}
	for _, p := range live {
		got[p] = true
	}
	for _, p := range tenant.Projects {
		kind := "untrusted"
		if p.Trusted {
			kind = "config"
		}
		want[zuulweb.Project{Name: p.Name, Connection: p.Connection, Type: kind}] = true
	}
	return maps.Equal(got, want), err
}

// warnOfNewErrors tells of faults that Zuul loads a tenant in spite of, such as a repository that does not exist.
func (w *webVerifier) warnOfNewErrors(ctx context.Context) {
	for _, name := range slices.Sorted(maps.Keys(w.reloaded)) {
		before := w.reloaded[name].configErrors
		if now, err := w.web.ConfigErrors(ctx, name); err == nil && now > before {
			w.log.warnf("the config errors of tenant %q rose from %d to %d; zuul-web lists them", name, before, now)
		}
	}
}
