package configupdate

import (
	"context"
	"fmt"
	"slices"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/internal/zuul/source"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
)

// file is a tenant file and its digest.
type file struct {
	*tenants.File
	digest string
}

// plan is what a run has to do, given what the schedulers hold.
type plan struct {
	// unchanged means that Zuul has loaded the file, and nothing since.
	unchanged bool
	// unadopted are the schedulers that have no agent yet.
	unadopted []scheduler
	// previous is the file to go back to, if there is one.
	previous *file
	command  command
}

// holding is the file that one scheduler has.
type holding struct {
	scheduler
	digest string
	// content is set only if there was no agent to ask for the digest alone.
	content []byte
}

// plan compares next with what the schedulers hold, shows the changes, and refuses large removals.
func (r *run) plan(ctx context.Context, next *file, mode visitMode) (plan, error) {
	var p plan
	var held []holding
	running := false
	err := r.visit(ctx, mode, func(s scheduler) error {
		h, err := r.inspect(ctx, s)
		if err != nil {
			return err
		}
		if s.agent == "" {
			p.unadopted = append(p.unadopted, s)
		}
		if h.digest != "" {
			held = append(held, h)
		}
		running = running || s.runs(s.container)
		return nil
	})
	if err != nil {
		return p, err
	}

	var applied string
	if r.record.Applied != nil {
		applied = r.record.Applied.Digest
	}
	pending := r.record.Pending
	if pending != nil {
		r.warnOnce("the run for commit %s was not confirmed, so this one reconfigures in full", short(pending.Commit))
	}
	foreign := false
	for _, h := range held {
		if applied != "" && h.digest != applied && (pending == nil || h.digest != pending.Digest && h.digest != pending.Previous) {
			foreign = true
			r.warnOnce("%s in pod %s is not the last applied file: something else has written it", r.spec.Path, h.pod.Name)
		} else if applied == "" && h.digest != held[0].digest {
			r.warnOnce("%s in pod %s is not the same as in pod %s", r.spec.Path, h.pod.Name, held[0].pod.Name)
		}
	}
	// Before the first run, and after a crash or a foreign write, what Zuul has stored need not be what it has loaded.
	// A smart reconfiguration would pass over such tenants, and report success.
	p.command.full = r.Full || applied == "" || pending != nil || foreign || r.spec.Reconfigure == v1alpha1.ReconfigureFull
	if p.unchanged = applied == next.digest && pending == nil && !foreign && !r.Full; p.unchanged {
		return p, nil
	}

	candidates, err := r.candidates(ctx, next, held, applied)
	if err != nil {
		return p, err
	}
	var live *tenants.File
	if len(candidates) > 0 {
		live = candidates[0].File
	} else if running && !r.AllowRemovals {
		return p, r.refuse(fmt.Errorf("no scheduler has a tenant file at %s that can be read, so nothing shows what Zuul would lose\n"+
			"check that spec.path is tenant_config in zuul.conf; to go on with no file to go back to, pass --allow-removals", r.spec.Path))
	}
	changes := tenants.Diff(live, next.File)
	if r.result.Changes == nil || r.result.Changes.Summary() != changes.Summary() {
		if r.result.Changes = changes; r.ShowChanges != nil {
			r.ShowChanges(changes)
		}
	}
	for _, tenant := range changes.Tenants {
		p.command.tenants = append(p.command.tenants, tenant.Name)
	}

	for i, c := range candidates {
		if i > 0 {
			changes = tenants.Diff(c.File, next.File)
		}
		if err := changes.CheckRemovals(); err != nil && !r.AllowRemovals {
			return p, r.refuse(fmt.Errorf("%w\nif that is meant, pass --allow-removals", err))
		}
		if p.previous == nil && r.safeToRestore(c, next, applied) {
			p.previous = c
		}
	}
	return p, nil
}

// candidates returns the files that Zuul may be running, the likeliest first.
// Each pod's file is one, since whatever wrote it may have had that pod reconfigure.
func (r *run) candidates(ctx context.Context, next *file, held []holding, applied string) ([]*file, error) {
	var digests []string
	if pending := r.record.Pending; pending != nil {
		digests = append(digests, pending.Previous)
	}
	if slices.ContainsFunc(held, func(h holding) bool { return h.digest == applied }) {
		digests = append(digests, applied)
	}
	for _, h := range held {
		digests = append(digests, h.digest)
	}
	digests = append(digests, applied)

	var files []*file
	for i, digest := range digests {
		if digest == "" || slices.Contains(digests[:i], digest) {
			continue
		}
		if digest == next.digest {
			files = append(files, next)
			continue
		}
		content, err := r.content(ctx, digest, held)
		if err != nil {
			return nil, err
		}
		if content == nil {
			continue
		}
		if read, err := tenants.Read(r.spec.Path, content); err != nil {
			r.warnOnce("the live file cannot be compared: %v", err)
		} else {
			files = append(files, &file{read, digest})
		}
	}
	return files, nil
}

// safeToRestore keeps a rollback from loading a file that is itself suspect:
// one that an earlier run could not confirm, or a bad one that something else wrote.
func (r *run) safeToRestore(c, next *file, applied string) bool {
	pending := r.record.Pending
	switch {
	case c.digest == applied, pending != nil && c.digest == pending.Previous:
		return true
	case pending != nil && c.digest == pending.Digest, c == next && applied != "", len(c.Tenants) == 0:
		return false
	case applied == "":
		return true // it is all that there is, and Zuul may know keys that the check does not
	}
	_, err := tenants.Check(r.spec.Path, c.Data, source.Options(r.spec, nil))
	return err == nil
}

// content returns the file with this digest from the record or from a scheduler, or nil if none has it.
func (r *run) content(ctx context.Context, digest string, held []holding) ([]byte, error) {
	if applied := r.record.Applied; applied != nil && applied.Digest == digest {
		if content, err := applied.Unpack(r.secret.Data[agentapi.FileKey]); err == nil {
			return content, nil
		}
	}
	var failure error
	for _, h := range held {
		if h.agent == "" {
			if h.digest == digest {
				return h.content, nil
			}
			continue
		}
		content, err := r.download(ctx, h.scheduler, digest)
		if content != nil {
			return content, nil
		}
		if err != nil {
			failure = fmt.Errorf("reading the live file from pod %s: %w", h.pod.Name, err)
		}
	}
	return nil, failure
}
