package tenants

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/inlay-k8s/inlay/internal/yamldoc"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants/yaml11"
)

// Limits on what is read from one repository; yamldoc limits each file.
const (
	maxFiles = 50_000
	maxBytes = 128 << 20
)

// repository reads YAML from a config repository.
type repository struct {
	report *report
	files  fs.FS
	// prefix goes before file names in messages, to tell another deployment's files from ours.
	prefix       string
	count, bytes int
}

// has reports whether there is an entry of that name, even if only a link that leads nowhere.
func (r *repository) has(name string) bool {
	_, err := fs.Lstat(r.files, name)
	return !errors.Is(err, fs.ErrNotExist)
}

func (r *repository) cannotRead(name string, err error) {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	r.report.unreadable(r.prefix+name, fmt.Errorf("cannot be read: %w", err))
}

// list returns the YAML files in dir, sorted. Like managesf it enters no link to a directory below dir.
func (r *repository) list(dir string, recursive bool) []string {
	var names []string
	_ = fs.WalkDir(r.files, dir, func(name string, entry fs.DirEntry, err error) error {
		extension := path.Ext(name)
		switch {
		case err != nil:
			r.cannotRead(name, err)
		case name == dir && !entry.IsDir():
			r.cannotRead(name, errors.New("it is not a directory"))
		case entry.IsDir() && name != dir && !recursive:
			return fs.SkipDir
		case !entry.IsDir() && (extension == ".yaml" || extension == ".yml"):
			names = append(names, name)
		}
		return nil
	})
	slices.Sort(names)
	r.count += len(names)
	if r.count > maxFiles {
		r.cannotRead(dir, fmt.Errorf("the repository has more than the limit of %d YAML files", maxFiles))
		return nil
	}
	return names
}

// parse returns the root of each file that can be read. Files are read in turn, since a git checkout
// is not safe for concurrent use, and parsed in parallel.
func (r *repository) parse(ctx context.Context, names []string) []*yaml11.Node {
	docs, errs := make([]*yaml11.Document, len(names)), make([]error, len(names))
	var parsers errgroup.Group
	parsers.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		if ctx.Err() != nil || r.bytes > maxBytes {
			break
		}
		data, err := r.read(name)
		if err != nil {
			r.cannotRead(name, err)
			continue
		}
		parsers.Go(func() error {
			docs[i], errs[i] = yaml11.Parse(r.prefix+name, data)
			return nil
		})
	}
	_ = parsers.Wait()
	var roots []*yaml11.Node
	for i, doc := range docs {
		if doc != nil || errs[i] != nil {
			roots = append(roots, r.report.rootOf(doc, errs[i]))
		}
	}
	return roots
}

func (r *repository) read(name string) ([]byte, error) {
	// Opening a named pipe would block.
	info, err := fs.Stat(r.files, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := r.files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := yamldoc.Read(file)
	r.bytes += len(data)
	if r.bytes > maxBytes {
		return nil, fmt.Errorf("the repository has more than the limit of %d MiB of YAML", maxBytes>>20)
	}
	return data, err
}
