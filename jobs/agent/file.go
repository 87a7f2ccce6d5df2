package agent

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"github.com/inlay-k8s/inlay/internal/agentapi"
)

// abandonedAfter is the age at which a temporary file can belong to no transfer that still runs.
const abandonedAfter = time.Hour

// providedMarker is a file in the state directory, there once the pod has been given its tenant file.
const providedMarker = "provided"

// setAsidePath is where put keeps the file to go back to. A Job that takes over from
// a crashed one finds it there, even if it is too large for the Secret.
func setAsidePath(path string) string {
	return filepath.Join(filepath.Dir(path), ".inlay-previous-"+filepath.Base(path))
}

func digestOf(r io.Reader) (agentapi.Reply, error) {
	sum := sha256.New()
	n, err := io.Copy(sum, r)
	return agentapi.Reply{Digest: agentapi.FormatDigest(sum.Sum(nil)), Length: n}, err
}

// digestFile returns a file's digest and length, which are empty if it does not exist.
func digestFile(path string) (agentapi.Reply, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return agentapi.Reply{}, nil
	} else if err != nil {
		return agentapi.Reply{}, err
	}
	defer f.Close()
	return digestOf(f)
}

func stat(path string) (agentapi.Reply, error) {
	reply, err := digestFile(path)
	dir := filepath.Dir(path)
	denied := unix.Access(dir, unix.W_OK)
	if denied != nil && !errors.Is(denied, fs.ErrNotExist) {
		reply.Unwritable = fmt.Sprintf("user %d cannot write to %s: %v", os.Getuid(), dir, denied)
	}
	return reply, err
}

func (a *Agent) get(req agentapi.Request) error {
	for _, path := range []string{req.Path, setAsidePath(req.Path)} {
		f, err := os.Open(path)
		if err != nil {
			continue
		}
		defer f.Close()
		reply, err := digestOf(f)
		if err == nil && reply.Digest == req.Digest {
			if err := a.answer(reply, nil); err != nil {
				return err
			}
			_, err := io.Copy(a.Stdout, io.NewSectionReader(f, 0, reply.Length))
			return err
		}
	}
	return a.answer(agentapi.Reply{}, nil)
}

func (a *Agent) put(ctx context.Context, req agentapi.Request) (agentapi.Reply, error) {
	if req.Length <= 0 || req.Length > agentapi.MaxFileSize {
		return agentapi.Reply{}, fmt.Errorf("a tenant file has 1 to %d bytes, not %d", agentapi.MaxFileSize, req.Length)
	}
	pending, err := newPending(req.Path)
	if err != nil {
		return agentapi.Reply{}, err
	}
	defer pending.Cleanup() //nolint:errcheck // a later put removes what is left

	// A read of standard input cannot be interrupted, so it is left behind when ctx ends.
	var got agentapi.Reply
	received := make(chan error, 1)
	go func() {
		var err error
		got, err = digestOf(io.TeeReader(io.LimitReader(a.Stdin, req.Length), pending))
		received <- err
	}()
	select {
	case <-ctx.Done():
		return agentapi.Reply{}, fmt.Errorf("the transfer did not finish: %w", context.Cause(ctx))
	case err = <-received:
	}
	switch {
	case err != nil:
		return got, err
	case got.Length != req.Length:
		return got, fmt.Errorf("the transfer was cut after %d of %d bytes", got.Length, req.Length)
	case got.Digest != req.Digest:
		return got, fmt.Errorf("received %s instead of %s", got.Digest, req.Digest)
	}

	err = a.provide(func() error {
		if err := setAside(req.Path, req.SetAside); err != nil {
			return fmt.Errorf("keeping the previous file: %w", err)
		}
		return pending.CloseAtomicallyReplace()
	})
	return got, err
}

// setAside copies the file if it has the digest. It makes no hard link, because
// whatever else writes the file may do so in place.
func setAside(path, digest string) error {
	live, err := digestFile(path)
	if err != nil || digest == "" || live.Digest != digest {
		return err
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return replace(setAsidePath(path), f)
}

// replace writes a file atomically.
func replace(path string, content io.Reader) error {
	pending, err := newPending(path)
	if err != nil {
		return err
	}
	defer pending.Cleanup() //nolint:errcheck // a later put removes what is left
	if _, err := io.Copy(pending, content); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}

// newPending starts the file that will replace path, and clears away those of agents that were killed.
func newPending(path string) (*renameio.PendingFile, error) {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		// renameio names its files with a dot, the final name, and digits.
		digits, ours := strings.CutPrefix(e.Name(), "."+filepath.Base(path))
		if !ours || digits == "" || strings.Trim(digits, "0123456789") != "" {
			continue
		}
		info, err := e.Info()
		if err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
	// The scheduler must be able to read the file even if it is another user.
	return renameio.NewPendingFile(path, renameio.WithTempDir(dir), renameio.WithStaticPermissions(0o644))
}

// provide runs write under the lock that put and serve share, and notes that the pod has its file.
// An ephemeral agent has no state directory, and no serve to keep out.
func (a *Agent) provide(write func() error) error {
	state, err := os.Open(a.StateDir)
	if errors.Is(err, fs.ErrNotExist) {
		return write()
	} else if err != nil {
		return err
	}
	defer state.Close()
	if err := unix.Flock(int(state.Fd()), unix.LOCK_EX); err != nil {
		return fmt.Errorf("locking %s: %w", a.StateDir, err)
	}
	if err := write(); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(a.StateDir, providedMarker), nil, 0o644)
}

// provided says whether this pod has been given its file.
func (a *Agent) provided() bool {
	_, err := os.Stat(filepath.Join(a.StateDir, providedMarker))
	return err == nil
}
