package configupdate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/inlay-k8s/inlay/internal/zuul/schedulerlog"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
	"github.com/inlay-k8s/inlay/internal/zuul/zuulweb"
)

// startupTime is how long a scheduler may take from its container's start to logging where its tenants come from.
const startupTime = 2 * time.Minute

// liveState is what is known of Zuul before a run changes it.
type liveState struct {
	podFiles
	// tenants are those that zuul-web shows, or else those in ZooKeeper. It is nil if neither shows any.
	tenants []tenants.Tenant
	// fromWeb is true if zuul-web shows them. Zuul may have failed to load what ZooKeeper has.
	fromWeb bool
	// withPipelines names the tenants for which zuul-web shows a pipeline.
	withPipelines []string
	// known is true if zuul-web, ZooKeeper, the record or a scheduler's log shows what Zuul runs. A pod's file alone
	// does not: a scheduler that restarts takes its tenants from ZooKeeper, whatever its file says.
	known bool
}

// changesTo returns the changes from the live tenants to next. Their options and order are taken from the file from.
func (s liveState) changesTo(next, from *tenants.File) *tenants.Changes {
	return tenants.Diff(tenants.AsLoaded(from, s.tenants), next)
}

// differsFrom reports whether Zuul is seen to have other tenants or projects than file.
func (s liveState) differsFrom(file *tenantFile) bool {
	return s.tenants != nil && !s.changesTo(file.parsed, file.parsed).Empty()
}

// inspector finds out what Zuul runs.
type inspector struct {
	options Options
	// next is given to a pod that cannot start for lack of a file.
	next *tenantFile

	records    *recordStore
	schedulers *schedulerSet
	agents     *agentClient
	// web is nil without spec.webURL.
	web *zuulweb.Client
	log *logger
}

// inspect waits, if nothing else shows what Zuul runs, for the log of schedulers that are starting.
func (in *inspector) inspect(ctx context.Context, mode visitMode) (liveState, error) {
	deadline := time.Now().Add(in.options.PodTimeout)
	for {
		state, starting, err := in.inspectOnce(ctx, mode)
		if err != nil || state.known || len(starting) == 0 {
			return state, err
		}
		if in.options.DryRun || in.options.AllowRemovals || time.Now().After(deadline) {
			return state, nil
		}
		for _, s := range starting {
			in.log.infoOncef("waiting for the scheduler in pod %s to start", s.pod.Name)
			if err := in.provideFile(ctx, state.podFiles, s); err != nil {
				return state, podError(s, err)
			}
		}
		if err := sleep(ctx, checkInterval); err != nil {
			return state, err
		}
	}
}

// inspectOnce also returns the schedulers whose log may yet show what Zuul runs.
func (in *inspector) inspectOnce(ctx context.Context, mode visitMode) (liveState, []scheduler, error) {
	found, err := inspectPods(ctx, in.schedulers, in.agents, mode)
	if err != nil {
		return liveState{}, nil, err
	}
	state := liveState{podFiles: found}
	if in.web != nil {
		state.tenants, state.withPipelines, err = readLoaded(ctx, in.web)
		if err != nil {
			in.log.warnOncef("zuul-web does not show what Zuul runs: %v", err)
		}
	}
	state.fromWeb = state.tenants != nil
	if !state.fromWeb {
		state.tenants = in.storedTenants(ctx, found.schedulers)
	}
	state.known = state.tenants != nil || in.ranSinceApplied(found.schedulers)
	firstRun := in.records.appliedDigest() == ""
	if state.known && !firstRun {
		return state, nil, nil
	}

	var starting []scheduler
	for _, s := range found.schedulers {
		origin := in.origin(ctx, s)
		// After the first run, a log may show only that run's own reconfiguration.
		if origin == schedulerlog.OriginFile && firstRun {
			state.known = true
			state.putFirst(s)
			return state, nil, nil
		}
		justStarted := s.startedAfter(time.Now().Add(-startupTime))
		if !s.running() || origin == schedulerlog.OriginUnknown && justStarted {
			starting = append(starting, s)
		}
	}
	return state, starting, nil
}

// storedTenants returns the tenants in ZooKeeper, or nil if no scheduler can read any.
func (in *inspector) storedTenants(ctx context.Context, schedulers []scheduler) []tenants.Tenant {
	for _, s := range schedulers {
		if !s.running() {
			continue
		}
		stored, err := readStored(ctx, in.agents, s)
		if err != nil {
			in.log.warnOncef("reading Zuul's tenants from ZooKeeper, with python3 in %v", podError(s, err))
		} else if stored != nil {
			return stored.Tenants
		}
	}
	return nil
}

// ranSinceApplied reports whether every scheduler has been running since Zuul loaded the applied file.
// A file that something else has had Zuul load since is then still in one of their pods.
func (in *inspector) ranSinceApplied(schedulers []scheduler) bool {
	applied := in.records.current.Applied
	return applied != nil && !slices.ContainsFunc(schedulers, func(s scheduler) bool {
		return !s.running() || s.startedAfter(applied.Time)
	})
}

// readLoaded returns the tenants that Zuul has loaded, and the names of those that have a pipeline.
func readLoaded(ctx context.Context, web *zuulweb.Client) ([]tenants.Tenant, []string, error) {
	names, err := web.Tenants(ctx)
	if err != nil {
		return nil, nil, err
	}
	var loaded []tenants.Tenant
	var withPipelines []string
	for _, name := range names {
		projects, err := web.Projects(ctx, name)
		if err != nil {
			return nil, nil, err
		}
		loaded = append(loaded, tenants.Tenant{Name: name, Projects: projects})
		hasPipelines, err := web.HasPipelines(ctx, name)
		if err != nil {
			return nil, nil, err
		}
		if hasPipelines {
			withPipelines = append(withPipelines, name)
		}
	}
	return loaded, withPipelines, nil
}

func (in *inspector) origin(ctx context.Context, s scheduler) schedulerlog.Origin {
	if !s.running() {
		return schedulerlog.OriginUnknown
	}
	ctx, cancel := context.WithTimeoutCause(ctx, execTimeout, fmt.Errorf("no answer in %s", execTimeout))
	defer cancel()
	stream, err := in.agents.containers.Log(ctx, s.pod, s.container)
	if err != nil {
		in.log.warnOncef("reading the log of %v", podError(s, err))
		return schedulerlog.OriginUnknown
	}
	defer stream.Close()
	return schedulerlog.ReadOrigin(stream)
}

// provideFile lets a scheduler start whose agent can get no file. Zuul reads that file only if it has stored none.
func (in *inspector) provideFile(ctx context.Context, found podFiles, s scheduler) error {
	hasFile := slices.ContainsFunc(found.files, func(f podFile) bool { return f.scheduler.pod.UID == s.pod.UID })
	if hasFile || s.running() || !s.agentRunning() {
		return nil
	}
	_, err := in.agents.put(ctx, s, in.next, "")
	return err
}
