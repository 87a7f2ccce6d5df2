package configupdate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/zuul/source"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
)

// updatePlan is what a run has to do.
type updatePlan struct {
	// unchanged means that Zuul has loaded the file, and nothing since.
	unchanged bool
	// previous is the file to go back to, or nil if there is none.
	previous *tenantFile
	command  command
}

// canGoBackFrom reports whether the plan has another file than next to go back to.
func (p updatePlan) canGoBackFrom(next *tenantFile) bool {
	return p.previous != nil && p.previous.digest != next.digest
}

// planner compares the next file with what Zuul runs, shows the changes, and chooses how to make them.
type planner struct {
	spec        v1alpha1.ZuulTenantConfigSpec
	options     Options
	commit      string
	next        *tenantFile
	showChanges func(*tenants.Changes)

	inspector *inspector
	guard     *removalGuard
	adopter   *adopter
	records   *recordStore
	agents    *agentClient
	log       *logger
}

// plan first plans without adding to any pod, so that a refused file adds no agent.
// If some pods have no agent it then adopts them and plans again, since only an agent proves that a file was read
// whole.
func (p *planner) plan(ctx context.Context) (updatePlan, error) {
	state, err := p.inspector.inspect(ctx, readOnly)
	if err != nil {
		return updatePlan{}, err
	}
	plan, err := p.planFrom(ctx, state)
	if err != nil {
		return updatePlan{}, err
	}
	unadopted := podsWithoutAgent(state.schedulers)
	if err := p.adopter.checkAdoptable(unadopted); err != nil {
		return updatePlan{}, err
	}
	if len(unadopted) == 0 || p.options.DryRun {
		return plan, nil
	}
	state, err = p.inspector.inspect(ctx, adopting)
	if err != nil {
		return updatePlan{}, err
	}
	return p.planFrom(ctx, state)
}

func (p *planner) planFrom(ctx context.Context, state liveState) (updatePlan, error) {
	full := p.needsFull(state) || p.options.Full
	if !full && p.isUnchanged(state) {
		return updatePlan{unchanged: true}, nil
	}
	candidates, err := p.candidates(ctx, state.podFiles)
	if err != nil {
		return updatePlan{}, err
	}
	if err := p.checkEvidence(state, candidates); err != nil {
		return updatePlan{}, err
	}

	diffs := p.diffs(state, candidates)
	changes := diffs[0]
	p.showChanges(changes)
	for _, diff := range diffs {
		if err := p.guard.check(ctx, diff); err != nil {
			return updatePlan{}, refusal(p.commit, err)
		}
	}

	plan := updatePlan{previous: p.previousFile(state, candidates)}
	if !plan.canGoBackFrom(p.next) && state.differsFrom(p.next) {
		p.log.warnOncef("no file holds what Zuul runs now, so if it fails on this commit there is none to go back to")
	}
	// What something else has stored, Zuul may have failed to load.
	storedByOthers := len(candidates) > 0 && state.differsFrom(candidates[0])
	plan.command.full = full || storedByOthers || p.spec.Reconfigure == v1alpha1.ReconfigureFull
	plan.command.withPipelines = p.mustKeepPipelines(state)
	for _, tenant := range changes.Tenants {
		plan.command.tenants = append(plan.command.tenants, tenant.Name)
	}
	return plan, nil
}

// diffs returns the changes from the live tenants and, unless zuul-web shows those, from each file that Zuul may be
// running. There is at least one, and the likeliest comes first.
func (p *planner) diffs(state liveState, candidates []*tenantFile) []*tenants.Changes {
	if len(candidates) == 0 {
		return []*tenants.Changes{state.changesTo(p.next.parsed, nil)}
	}
	var diffs []*tenants.Changes
	if state.tenants != nil {
		diffs = append(diffs, state.changesTo(p.next.parsed, candidates[0].parsed))
	}
	if state.fromWeb {
		return diffs
	}
	for _, candidate := range candidates {
		diffs = append(diffs, tenants.Diff(candidate.parsed, p.next.parsed))
	}
	return diffs
}

// needsFull reports whether what Zuul has stored may not be what it has loaded.
// A smart reconfiguration would pass over such tenants, and report success.
func (p *planner) needsFull(state liveState) bool {
	overwritten := p.checkForeignWrites(state.files)
	pending := p.records.current.Pending
	if pending != nil {
		p.log.warnOncef("the run for commit %s was not confirmed, so this one reconfigures in full",
			short(pending.Commit))
	}
	return p.records.appliedDigest() == "" || pending != nil || overwritten
}

// isUnchanged reports whether the next file is the applied one, and Zuul still runs it.
func (p *planner) isUnchanged(state liveState) bool {
	applied := p.records.current.Applied
	if applied.Digest != p.next.digest {
		return false
	}
	if !slices.ContainsFunc(state.schedulers, scheduler.serving) {
		p.log.warnOncef("no scheduler is running, so nothing shows that Zuul has the applied file")
		return false
	}
	if state.differsFrom(p.next) {
		p.log.warnOncef("Zuul's tenants and projects are not the applied file's: something else has reconfigured Zuul")
		return false
	}
	if state.fromWeb {
		return true
	}
	for _, s := range state.schedulers {
		if s.startedAfter(applied.Time) {
			p.log.infoOncef("pod %s has started since Zuul loaded the file, so its copy proves nothing", s.pod.Name)
			return false
		}
	}
	return true
}

// checkEvidence stops a run that could not tell what it removes, or could not go back.
func (p *planner) checkEvidence(state liveState, candidates []*tenantFile) error {
	anyRunning := slices.ContainsFunc(state.schedulers, scheduler.running)
	switch {
	case p.options.AllowRemovals:
		if !state.known {
			p.log.warnOncef("nothing shows what Zuul runs, so it may lose more than the changes show")
		}
	case len(candidates) == 0 && anyRunning:
		return refusal(p.commit, fmt.Errorf("no scheduler has a tenant file at %s that can be read\n"+
			"check that spec.path is tenant_config in zuul.conf; to go on with no file to go back to, "+
			"pass --allow-removals", p.spec.Path))
	case !state.known && !anyRunning:
		return errors.New("no scheduler is running, so nothing shows what Zuul would lose; " +
			"to deliver the file all the same, pass --allow-removals")
	case !state.known:
		return refusal(p.commit, fmt.Errorf("nothing shows what Zuul runs: "+
			"no tenant can be read from ZooKeeper, and a scheduler that restarts does not read %s\n"+
			"set webURL to zuul-web's address; or, if Zuul has no tenant or project that this commit lacks, "+
			"pass --allow-removals", p.spec.Path))
	}
	return nil
}

// previousFile returns the file to go back to, or nil if none is safe.
func (p *planner) previousFile(state liveState, candidates []*tenantFile) *tenantFile {
	pending := p.records.current.Pending
	for _, candidate := range candidates {
		// A file that Zuul never read may lack a tenant, which the rollback would then delete. No approval covers that.
		removes := state.changesTo(candidate.parsed, candidate.parsed).CheckRemovals(nil) != nil
		if pending != nil && candidate.digest == pending.Previous {
			// What an unconfirmed run added may go, unless zuul-web shows it running and a later commit is to blame.
			if !removes || !state.fromWeb || p.next.digest == pending.Digest {
				return candidate
			}
		}
		if !removes && p.safeToRestore(state, candidate) {
			return candidate
		}
	}
	return nil
}

// mustKeepPipelines returns the tenants that have pipelines, or had them before a run that was not confirmed.
// It leaves out those that the next file gives no config-project, which the guard has seen to.
func (p *planner) mustKeepPipelines(state liveState) []string {
	had := state.withPipelines
	pending := p.records.current.Pending
	if pending != nil {
		had = slices.Concat(had, pending.WithPipelines)
	}
	var names []string
	for _, tenant := range p.next.parsed.Tenants {
		if tenant.HasConfigProject() && slices.Contains(had, tenant.Name) {
			names = append(names, tenant.Name)
		}
	}
	return names
}

// checkForeignWrites warns of each file that no run wrote, and reports whether one has replaced the applied file.
func (p *planner) checkForeignWrites(files []podFile) bool {
	applied, pending := p.records.appliedDigest(), p.records.current.Pending
	ours := []string{applied}
	if pending != nil {
		ours = append(ours, pending.Digest, pending.Previous)
	}
	overwritten := false
	for _, file := range files {
		pod := file.scheduler.pod.Name
		switch {
		case applied != "" && !slices.Contains(ours, file.digest):
			overwritten = true
			p.log.warnOncef("%s in pod %s is not the last applied file: something else has written it", p.spec.Path,
				pod)
		case applied == "" && file.digest != files[0].digest:
			p.log.warnOncef("%s in pod %s is not the same as in pod %s", p.spec.Path, pod, files[0].scheduler.pod.Name)
		}
	}
	return overwritten
}

// candidates returns the files that Zuul may be running, the likeliest first.
// Each pod's file is one, since whatever wrote it may have had that pod reconfigure.
func (p *planner) candidates(ctx context.Context, found podFiles) ([]*tenantFile, error) {
	applied, pending := p.records.appliedDigest(), p.records.current.Pending
	var digests []string
	if pending != nil {
		digests = append(digests, pending.Previous)
	}
	if slices.Contains(found.digests(), applied) {
		digests = append(digests, applied)
	}
	digests = append(digests, found.digests()...)
	digests = append(digests, applied)

	var files []*tenantFile
	for i, digest := range digests {
		if digest == "" || slices.Contains(digests[:i], digest) {
			continue
		}
		file, err := p.readFile(ctx, found, digest)
		if err != nil {
			return nil, err
		}
		if file != nil {
			files = append(files, file)
		}
	}
	return files, nil
}

// readFile returns the file with this digest, or nil if neither the record nor a pod has it, or it cannot be parsed.
func (p *planner) readFile(ctx context.Context, found podFiles, digest string) (*tenantFile, error) {
	if digest == p.next.digest {
		return p.next, nil
	}
	content := p.records.keptFile(digest)
	if content == nil {
		var err error
		content, err = found.download(ctx, p.agents, digest)
		if content == nil {
			return nil, err
		}
	}
	parsed, err := tenants.Read(p.spec.Path, content)
	if err != nil {
		p.log.warnOncef("the live file cannot be compared: %v", err)
		return nil, nil
	}
	return &tenantFile{parsed, digest}, nil
}

// safeToRestore keeps a rollback from loading a file that is itself suspect:
// one that an earlier run could not confirm and zuul-web does not show, or a bad one that something else wrote.
func (p *planner) safeToRestore(state liveState, file *tenantFile) bool {
	applied, pending := p.records.appliedDigest(), p.records.current.Pending
	switch {
	case file.digest == applied:
		return true
	case pending != nil && file.digest == pending.Digest:
		return file != p.next && state.fromWeb && !state.differsFrom(file)
	case file == p.next && applied != "", len(file.parsed.Tenants) == 0:
		return false
	case applied == "":
		return true // there is no other file, and Zuul may know keys that the check does not
	}
	_, err := tenants.Check(p.spec.Path, file.parsed.Data, source.Options(p.spec, nil))
	return err == nil
}
