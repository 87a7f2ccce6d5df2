package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/jobs/agent/place"
)

const (
	maxRetryDelay  = 30 * time.Second
	mirrorInterval = 10 * time.Second
)

// serve provides the file once in a pod's life. A sidecar that restarts must not do it again:
// the kubelet's copy of the record may be older than what the Job has delivered since.
func (a *Agent) serve(ctx context.Context, req agentapi.Request) error {
	if err := a.mirror(req); err != nil {
		return err
	}
	for delay := time.Second; !a.provided(); delay = min(2*delay, maxRetryDelay) {
		err := a.provideFirst(ctx, req)
		if err == nil {
			break
		}
		a.logf("no tenant file yet, trying again in %s: %v", delay, err)
		if !sleep(ctx, delay) {
			return nil
		}
	}
	debug.FreeOSMemory()

	if req.Mirror == "" {
		<-ctx.Done()
		return nil
	}
	for sleep(ctx, mirrorInterval) {
		if err := a.mirror(req); err != nil {
			a.logf("%v", err)
		}
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

func (a *Agent) provideFirst(ctx context.Context, req agentapi.Request) error {
	content, origin, err := a.firstFile(ctx, req)
	if err != nil {
		return err
	}
	return a.provide(func() error {
		if a.provided() {
			return nil // the Job came first, and its file is at least as new
		}
		if content != nil {
			if err := replace(req.Path, bytes.NewReader(content)); err != nil {
				return err
			}
		}
		a.logf("%s is %s", req.Path, origin)
		return nil
	})
}

// firstFile returns what the file should hold, or nil if it is right as it is.
func (a *Agent) firstFile(ctx context.Context, req agentapi.Request) (content []byte, origin string, err error) {
	applied, err := a.applied()
	if err != nil {
		return nil, "", err
	}
	live, err := digestFile(req.Path)
	if err != nil {
		return nil, "", err
	}

	if applied != nil {
		origin = "the last applied file, from commit " + applied.Commit
		if live.Digest == applied.Digest {
			return nil, origin, nil
		}
		packed, err := os.ReadFile(filepath.Join(a.RecordDir, agentapi.FileKey))
		if err == nil {
			content, err = applied.Unpack(packed)
		}
		if err == nil {
			return content, origin, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			a.logf("cannot use the kept file: %v", err)
		}
		// The head of the branch may be a commit that the Job refused or rolled back.
		content, err = a.generate(ctx, "--ref="+applied.Commit)
		return content, "generated from the last applied commit, " + applied.Commit, err
	}

	if live.Length > 0 {
		return nil, "kept as it is, since nothing has been applied yet", nil
	}
	if req.Mirror != "" {
		rel, _ := filepath.Rel(req.Mirror, req.Path)
		content, err := os.ReadFile(filepath.Join(a.OriginalDir, rel))
		if len(content) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return content, "taken from the pod's own volume, since nothing has been applied yet", err
		}
	}
	content, err = a.generate(ctx)
	return content, "generated from the repository", err
}

func (a *Agent) applied() (*agentapi.Applied, error) {
	data, err := os.ReadFile(filepath.Join(a.RecordDir, agentapi.RecordKey))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	record, err := agentapi.ParseRecord(data)
	return record.Applied, err
}

// generate runs the Job's own code in another process, so that git and the generator
// cost this one no memory for the rest of the pod's life.
func (a *Agent) generate(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, a.Generator[0], slices.Concat(a.Generator[1:], args)...)
	cmd.Env = append(os.Environ(), "TMPDIR="+a.StateDir) // the root file system is read-only
	cmd.Stderr = a.Stderr
	content, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("generating it: %w", err)
	}
	return content, nil
}

// mirror makes the directory that replaced a read-only volume show that volume's other files.
// They are links, so they follow updates to the volume and no secret is copied to disk.
func (a *Agent) mirror(req agentapi.Request) error {
	if req.Mirror == "" {
		return nil
	}
	if err := place.LinkAll(a.OriginalDir, req.Mirror, []string{req.Path}); err != nil {
		return fmt.Errorf("showing the other files of %s: %w", req.Mirror, err)
	}
	// A link to a key that the volume has lost would still show in a listing.
	return filepath.WalkDir(req.Mirror, func(link string, _ fs.DirEntry, _ error) error {
		target, _ := os.Readlink(link)
		if !strings.HasPrefix(target, a.OriginalDir+"/") {
			return nil
		}
		_, err := os.Lstat(target)
		if errors.Is(err, fs.ErrNotExist) {
			return os.Remove(link)
		}
		return nil
	})
}
