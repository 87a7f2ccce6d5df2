package configupdate

import (
	"context"
	"fmt"
	"slices"

	"github.com/inlay-k8s/inlay/internal/agentapi"
)

// podFiles is what the scheduler pods have at spec.path.
type podFiles struct {
	// schedulers are all the pods that could be inspected.
	schedulers []scheduler
	// files has an entry for each of them that has a file.
	files []podFile
}

// podFile is one pod's tenant file.
type podFile struct {
	scheduler scheduler
	digest    string
	// content is set only if the pod has no agent to ask for the digest alone.
	content []byte
}

// inspectPods finds which file each scheduler has. It writes no file.
func inspectPods(ctx context.Context, schedulers *schedulerSet, agents *agentClient, mode visitMode) (podFiles, error) {
	var found podFiles
	err := schedulers.forEach(ctx, mode, func(s scheduler) error {
		file, err := inspectPod(ctx, agents, s)
		if err != nil {
			return err
		}
		found.schedulers = append(found.schedulers, s)
		if file.digest != "" {
			found.files = append(found.files, file)
		}
		return nil
	})
	return found, err
}

// inspectPod leaves the digest empty if the pod has no file.
func inspectPod(ctx context.Context, agents *agentClient, s scheduler) (podFile, error) {
	if s.agent == "" {
		content, err := agents.cat(ctx, s, agents.path)
		if err != nil || len(content) == 0 {
			return podFile{}, err
		}
		return podFile{scheduler: s, digest: agentapi.Digest(content), content: content}, nil
	}
	reply, err := agents.stat(ctx, s)
	if reply.Unwritable != "" {
		err = fmt.Errorf("%s; give the pod a securityContext.runAsUser that owns the directory", reply.Unwritable)
		return podFile{}, permanentError{err}
	}
	return podFile{scheduler: s, digest: reply.Digest}, err
}

// putFirst makes the file of s the likeliest to be what Zuul runs.
func (f podFiles) putFirst(s scheduler) {
	i := slices.IndexFunc(f.files, func(file podFile) bool { return file.scheduler.pod.UID == s.pod.UID })
	if i > 0 {
		f.files[0], f.files[i] = f.files[i], f.files[0]
	}
}

func (f podFiles) digests() []string {
	var digests []string
	for _, file := range f.files {
		digests = append(digests, file.digest)
	}
	return digests
}

// download returns the file with this digest, or nil if no pod has it.
// It asks every agent, since one may have set the file aside.
func (f podFiles) download(ctx context.Context, agents *agentClient, digest string) ([]byte, error) {
	var lastErr error
	for _, file := range f.files {
		if file.scheduler.agent == "" {
			if file.digest == digest {
				return file.content, nil
			}
			continue
		}
		content, err := agents.get(ctx, file.scheduler, digest)
		if content != nil {
			return content, nil
		}
		if err != nil {
			lastErr = fmt.Errorf("reading the live file from pod %s: %w", file.scheduler.pod.Name, err)
		}
	}
	return nil, lastErr
}
