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
	// loaded are the tenants that zuul-web shows, or nil if it shows none.
	loaded []tenants.Tenant
	// withPipelines names those of them that have a pipeline.
	withPipelines []string
	// known is true if zuul-web, the record or a scheduler's log shows what Zuul runs. A pod's file alone does not:
	// a scheduler that restarts takes its tenants from ZooKeeper, whatever its file says.
	known bool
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
		state.loaded, state.withPipelines, err = readLoaded(ctx, in.web)
		if err != nil {
			in.log.warnOncef("zuul-web does not show what Zuul runs: %v", err)
		}
	}
	state.known = state.loaded != nil || in.records.appliedDigest() != ""
	if state.known {
		return state, nil, nil
	}

	var starting []scheduler
	for _, s := range found.schedulers {
		origin := in.origin(ctx, s)
		if origin == schedulerlog.OriginFile {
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
