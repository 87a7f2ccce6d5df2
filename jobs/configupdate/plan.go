package configupdate

import (
	"context"
	"fmt"
	"slices"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/internal/zuul/gitrepo"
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

// planner compares the next file with what Zuul has, shows the changes, and refuses large removals.
type planner struct {
	spec        v1alpha1.ZuulTenantConfigSpec
	options     Options
	repo        *gitrepo.Checkout
	next        *tenantFile
	showChanges func(*tenants.Changes)

	records    *recordStore
	schedulers *schedulerSet
	agents     *agentClient
	log        *logger
}

// plan first plans without touching any pod, so that a refused file adds no agent.
// If some pods have no agent it then adopts them and plans again, since only an agent proves that a file was read
// whole.
func (p *planner) plan(ctx context.Context) (updatePlan, error) {
	found, err := inspectPods(ctx, p.schedulers, p.agents, readOnly)
	if err != nil {
		return updatePlan{}, err
	}
	plan, err := p.planFrom(ctx, found)
	if err != nil {
		return updatePlan{}, err
	}
	unadopted := podsWithoutAgent(found.schedulers)
	if err := p.schedulers.adopter.checkAdoptable(unadopted); err != nil {
		return updatePlan{}, err
	}
	if len(unadopted) == 0 || p.options.DryRun {
		return plan, nil
	}
	found, err = inspectPods(ctx, p.schedulers, p.agents, adopting)
	if err != nil {
		return updatePlan{}, err
	}
	return p.planFrom(ctx, found)
}

func (p *planner) planFrom(ctx context.Context, found podFiles) (updatePlan, error) {
	applied, pending := p.records.appliedDigest(), p.records.current.Pending
	if pending != nil {
		p.log.warnOncef("the run for commit %s was not confirmed, so this one reconfigures in full",
			short(pending.Commit))
	}
	overwritten := p.checkForeignWrites(found.files)
	// Before the first run, and after a crash or a foreign write, what Zuul has stored need not be what it has loaded.
	// A smart reconfiguration would pass over such tenants, and report success.
	full := p.options.Full || applied == "" || pending != nil || overwritten
	if applied == p.next.digest && !full {
		return updatePlan{unchanged: true}, nil
	}
	plan := updatePlan{command: command{full: full || p.spec.Reconfigure == v1alpha1.ReconfigureFull}}

	candidates, err := p.candidates(ctx, found)
	if err != nil {
		return updatePlan{}, err
	}
	var live *tenants.File
	if len(candidates) > 0 {
		live = candidates[0].parsed
	} else if slices.ContainsFunc(found.schedulers, scheduler.running) && !p.options.AllowRemovals {
		return updatePlan{}, refusal(p.repo.Commit, fmt.Errorf(
			"no scheduler has a tenant file at %s that can be read, so nothing shows what Zuul would lose\n"+
				"check that spec.path is tenant_config in zuul.conf; to go on with no file to go back to, "+
				"pass --allow-removals",
			p.spec.Path))
	}
	changes := tenants.Diff(live, p.next.parsed)
	p.showChanges(changes)
	for _, tenant := range changes.Tenants {
		plan.command.tenants = append(plan.command.tenants, tenant.Name)
	}

	for i, candidate := range candidates {
		if i > 0 {
			changes = tenants.Diff(candidate.parsed, p.next.parsed)
		}
		err := changes.CheckRemovals()
		if err != nil && !p.options.AllowRemovals {
			return updatePlan{}, refusal(p.repo.Commit, fmt.Errorf("%w\nif that is meant, pass --allow-removals", err))
		}
		if plan.previous == nil && p.safeToRestore(candidate) {
			plan.previous = candidate
		}
	}
	return plan, nil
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
// one that an earlier run could not confirm, or a bad one that something else wrote.
func (p *planner) safeToRestore(file *tenantFile) bool {
	applied := p.records.appliedDigest()
	var pending agentapi.Pending
	if p.records.current.Pending != nil {
		pending = *p.records.current.Pending
	}
	switch {
	case file.digest == applied, file.digest == pending.Previous:
		return true
	case file.digest == pending.Digest, file == p.next && applied != "", len(file.parsed.Tenants) == 0:
		return false
	case applied == "":
		return true // there is no other file, and Zuul may know keys that the check does not
	}
	_, err := tenants.Check(p.spec.Path, file.parsed.Data, source.Options(p.spec, nil))
	return err == nil
}
