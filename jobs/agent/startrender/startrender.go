package startrender

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/inlay-k8s/inlay/internal/podconfig/deferred"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/jobs/agent/place"
)

// file is one file to render.
type file struct {
	// revision is the path of the stored input, and output the path to write.
	revision, output string
	mode             fs.FileMode
	// addToBaseMode is true if mode is added to the base's.
	addToBaseMode bool
}

// Run renders the files that args name, and writes warnings to log.
// It may run again in the same pod, when the pod's sandbox is made anew.
func Run(args []string, log io.Writer) error {
	var files []file
	flags := flag.NewFlagSet("inlay-render", flag.ContinueOnError)
	flags.SetOutput(log)
	const usage = "render `REVISION,OUTPUT,MODE`; a mode that starts with + is added to the base's"
	flags.Func("file", usage, func(value string) error {
		f, err := parseFile(value)
		files = append(files, f)
		return err
	})
	keepOwner := flags.Bool("keep-owner", false, "give each file its base's owner, if this user may")
	if err := flags.Parse(args); err != nil {
		return err
	}
	for _, f := range files {
		if err := f.render(*keepOwner, log); err != nil {
			return err
		}
	}
	return nil
}

func parseFile(value string) (file, error) {
	parts := strings.Split(value, ",")
	if len(parts) != 3 {
		return file{}, errors.New("want 3 parts with commas between them")
	}
	octal, add := strings.CutPrefix(parts[2], "+")
	mode, err := strconv.ParseUint(octal, 8, 9)
	return file{revision: parts[0], output: parts[1], mode: fs.FileMode(mode), addToBaseMode: add}, err
}

func (f *file) render(keepOwner bool, log io.Writer) error {
	stored, err := os.ReadFile(f.revision)
	if err != nil {
		return err
	}
	in, err := deferred.Decode(stored)
	if err != nil {
		return err
	}
	base, err := readBase(in.Path)
	if err != nil {
		return fmt.Errorf(
			"cannot read the base as user %d: %w; set the file's base in the PodConfig",
			os.Geteuid(),
			err,
		)
	}
	if !base.exists {
		fmt.Fprintf(log, "warning: the container has no %s, so its base is empty\n", in.Path)
	}
	// The base may hold passwords, and findings go to the container's log.
	in.Base, in.BaseSecret = base.content, true
	result := render.File(in)
	for _, warning := range result.Findings.Warnings() {
		fmt.Fprintln(log, "warning:", warning)
	}
	if err := result.Findings.Err(); err != nil {
		return fmt.Errorf("%s: %w", in.Path, err)
	}

	mode := f.mode
	if f.addToBaseMode {
		mode |= base.mode
	}
	if err := place.WriteFile(f.output, bytes.NewReader(result.Content), mode); err != nil {
		return err
	}
	if !keepOwner || !base.exists {
		return nil
	}
	// Only root can give a file away. Any other user's program runs as that user, and can read the file as it is.
	err = os.Chown(f.output, base.uid, base.gid)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
}

// base is the file that the container has at a path.
type base struct {
	exists   bool
	content  []byte
	mode     fs.FileMode
	uid, gid int
}

func readBase(path string) (base, error) {
	none := base{mode: 0o644}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return none, nil
	case err != nil:
		return none, err
	case info.IsDir() && isEmptyDir(path):
		// The kubelet makes a directory for a subPath that does not exist.
		return none, nil
	case !info.Mode().IsRegular():
		return none, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > render.MaxBytes:
		return none, fmt.Errorf("%s is over the limit of 1 MiB", path)
	}
	content, err := os.ReadFile(path)
	stat := info.Sys().(*syscall.Stat_t)
	return base{exists: true, content: content, mode: info.Mode().Perm(), uid: int(stat.Uid), gid: int(stat.Gid)}, err
}

func isEmptyDir(path string) bool {
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}
