package configupdate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
	"github.com/inlay-k8s/inlay/internal/zuul/zuulweb"
)

// webVerifier tells from zuul-web that a file was loaded, and that no tenant lost its pipelines by it.
type webVerifier struct {
	web  *zuulweb.Client
	file *tenants.File
	log  *logger
	// withPipelines are the tenants that must have a pipeline afterwards.
	withPipelines []string
	// reloaded holds the tenants that the command must reload, as they were before it.
	reloaded map[string]tenantState
	// contentChanges is true if tenants or projects must change. Otherwise all that shows is the time
	// of a reload, which a change inside a repository moves too.
	contentChanges bool
	// reloadsUnseen is true if a tenant is reloaded with the projects that it had.
	// Nothing then tells whether zuul-web has caught up with the scheduler.
	reloadsUnseen bool
}

type tenantState struct {
	reconfigured time.Time
	configErrors int
	hasPipelines bool
}

// newWebVerifier notes how things stand before the command. It returns nil if zuul-web cannot show a difference.
func newWebVerifier(
	ctx context.Context, web *zuulweb.Client, file *tenants.File, cmd command, log *logger,
) (*webVerifier, error) {
	if web == nil {
		return nil, nil
	}
	w := &webVerifier{
		web: web, file: file, log: log, withPipelines: cmd.withPipelines, reloaded: map[string]tenantState{},
	}
	if err := w.noteState(ctx, cmd); err != nil {
		return nil, fmt.Errorf("zuul-web cannot confirm the result: %w", err)
	}
	if len(w.reloaded) == 0 && !w.contentChanges {
		return nil, nil
	}
	return w, nil
}

func (w *webVerifier) noteState(ctx context.Context, cmd command) error {
	live, err := w.web.Tenants(ctx)
	if err != nil {
		return err
	}
	w.contentChanges = !w.declaresJust(live)
	var latest time.Time
	for _, tenant := range w.file.Tenants {
		if !slices.Contains(live, tenant.Name) {
			w.reloaded[tenant.Name] = tenantState{}
			continue
		}
		if !cmd.full && !slices.Contains(cmd.tenants, tenant.Name) {
			continue
		}
		state, err := w.readState(ctx, tenant.Name)
		if err != nil {
			return err
		}
		same, err := w.hasProjects(ctx, tenant)
		if err != nil {
			return err
		}
		w.reloaded[tenant.Name] = state
		w.contentChanges = w.contentChanges || !same
		w.reloadsUnseen = w.reloadsUnseen || same
		if state.reconfigured.After(latest) {
			latest = state.reconfigured
		}
	}
	// Zuul counts whole seconds, so a reload within the same one would not show.
	return sleep(ctx, min(time.Second, time.Until(latest.Add(time.Second))))
}

func (w *webVerifier) readState(ctx context.Context, tenant string) (tenantState, error) {
	reconfigured, timeErr := w.web.LastReconfigured(ctx, tenant)
	hasPipelines, pipelinesErr := w.web.HasPipelines(ctx, tenant)
	configErrors, _ := w.web.ConfigErrors(ctx, tenant) // these only ever give a warning
	return tenantState{reconfigured, configErrors, hasPipelines}, errors.Join(timeErr, pipelinesErr)
}

// declaresJust reports whether the file has these tenants and no other.
func (w *webVerifier) declaresJust(names []string) bool {
	absent := func(t tenants.Tenant) bool { return !slices.Contains(names, t.Name) }
	return len(names) == len(w.file.Tenants) && !slices.ContainsFunc(w.file.Tenants, absent)
}

func (w *webVerifier) hasProjects(ctx context.Context, tenant tenants.Tenant) (bool, error) {
	live, err := w.web.Projects(ctx, tenant.Name)
	return err == nil && tenants.SameProjects(live, tenant.Projects), err
}

// showsProjects reports whether zuul-web has just the file's tenants, and the file's projects in each reloaded one.
func (w *webVerifier) showsProjects(ctx context.Context) bool {
	live, err := w.web.Tenants(ctx)
	if err != nil || !w.declaresJust(live) {
		return false
	}
	for _, tenant := range w.file.Tenants {
		if _, reloaded := w.reloaded[tenant.Name]; !reloaded {
			continue
		}
		same, _ := w.hasProjects(ctx, tenant)
		if !same {
			return false
		}
	}
	return true
}

// showsReload reports whether a scheduler has since reloaded each tenant that the command must reload.
func (w *webVerifier) showsReload(ctx context.Context) bool {
	for name, before := range w.reloaded {
		at, err := w.web.LastReconfigured(ctx, name)
		if err != nil || !at.After(before.reconfigured) {
			return false
		}
	}
	return true
}

// awaitReload waits for zuul-web to catch up with a scheduler that has finished, and then checks the pipelines.
// Where nothing tells that it has, it is given delay.
func (w *webVerifier) awaitReload(ctx context.Context, delay, timeout time.Duration) error {
	if !w.reloadsUnseen {
		delay = 0
	}
	start := time.Now()
	for pause := pollInterval / 4; ; pause = min(2*pause, checkInterval) {
		elapsed := time.Since(start)
		if elapsed >= delay && w.showsProjects(ctx) {
			err := w.checkPipelines(ctx, w.withPipelines)
			if err == nil || isLoadError(err) {
				return err
			}
			w.log.warnOncef("%v", err)
		}
		if err := w.checkNoPipelinesLost(ctx); err != nil {
			return err
		}
		if elapsed > delay+timeout {
			return fmt.Errorf("the scheduler has reconfigured, but zuul-web does not show the result after %s",
				elapsed.Round(time.Second))
		}
		if elapsed > checkInterval {
			w.log.infoOncef("waiting for zuul-web to load the configuration")
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// checkNoPipelinesLost may be called before zuul-web has caught up,
// since it looks only at the tenants that had pipelines just before the command.
func (w *webVerifier) checkNoPipelinesLost(ctx context.Context) error {
	hadNone := func(name string) bool { return !w.reloaded[name].hasPipelines }
	err := w.checkPipelines(ctx, slices.DeleteFunc(slices.Clone(w.withPipelines), hadNone))
	if isLoadError(err) {
		return err
	}
	return nil
}

// checkPipelines returns a loadError if one of these tenants is reloaded, and has no pipeline.
func (w *webVerifier) checkPipelines(ctx context.Context, names []string) error {
	for _, name := range names {
		if _, reloaded := w.reloaded[name]; !reloaded {
			continue
		}
		hasPipelines, err := w.web.HasPipelines(ctx, name)
		if err != nil {
			return err
		}
		if !hasPipelines {
			return &loadError{reason: fmt.Sprintf("tenant %q lost all its pipelines; "+
				"check the names, load-branch and include of its config-projects", name)}
		}
	}
	return nil
}

func isLoadError(err error) bool {
	_, ok := errors.AsType[*loadError](err)
	return ok
}

// warnOfNewErrors tells of faults that Zuul loads a tenant in spite of, such as a repository that does not exist.
func (w *webVerifier) warnOfNewErrors(ctx context.Context) {
	for _, name := range slices.Sorted(maps.Keys(w.reloaded)) {
		before := w.reloaded[name].configErrors
		now, err := w.web.ConfigErrors(ctx, name)
		if err == nil && now > before {
			w.log.warnf("the config errors of tenant %q rose from %d to %d; zuul-web lists them", name, before, now)
		}
	}
}
