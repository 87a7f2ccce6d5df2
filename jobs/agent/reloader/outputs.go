package reloader

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/inlay-k8s/inlay/internal/podconfig/reload"
)

// dataLink is the link through which the kubelet swaps all the files of a volume at once.
const dataLink = "..data"

// volumeVersion returns a name that changes whenever the kubelet writes a volume.
func volumeVersion(dir string) (string, error) {
	return os.Readlink(filepath.Join(dir, dataLink))
}

// outputs writes the files and directories that the containers mount.
type outputs struct {
	spec reload.Spec
	// contents are those of the spec's files, or nil before the first write.
	contents [][]byte
	// copied is the version of each directory's source that its copy has, or empty if it is out of date.
	copied []string
}

func newOutputs(spec reload.Spec) *outputs {
	return &outputs{spec: spec, copied: make([]string, len(spec.Directories))}
}

// differs reports whether a file is known to have other content now.
func (o *outputs) differs(file int, content []byte) bool {
	return o.contents != nil && !bytes.Equal(o.contents[file], content)
}

// write gives the files new contents.
func (o *outputs) write(contents [][]byte) error {
	for i, d := range o.spec.Directories {
		for _, file := range d.Files {
			if o.differs(file, contents[file]) {
				o.copied[i] = ""
			}
		}
	}
	o.contents = contents
	for i, f := range o.spec.Files {
		if f.Output == "" {
			continue
		}
		if err := overwrite(filepath.Join(o.spec.Output, f.Output), contents[i], f.Mode); err != nil {
			return err
		}
	}
	return o.refreshDirectories()
}

// overwrite changes a file's content and keeps its inode, because that is what a subPath mount is bound to.
// It never empties the file first, so a reader can find it incomplete only between two system calls.
func overwrite(path string, content []byte, mode fs.FileMode) error {
	old, err := os.ReadFile(path)
	if err == nil && bytes.Equal(old, content) {
		return os.Chmod(path, mode)
	}
	_ = os.Chmod(path, mode|0o200) // The open below fails if this has failed for a file that exists.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Truncate(int64(len(content))), file.Chmod(mode), file.Close())
}

// refreshDirectories copies each directory again whose source or files have changed.
func (o *outputs) refreshDirectories() error {
	if o.contents == nil {
		return nil
	}
	for i, d := range o.spec.Directories {
		version, err := volumeVersion(d.Source)
		if err != nil {
			return err
		}
		if version == o.copied[i] {
			continue
		}
		if err := o.copyDirectory(d, version); err != nil {
			return err
		}
		o.copied[i] = version
	}
	return nil
}

// copyDirectory lays the copy out as the kubelet does, so that a program which watches for its swap still sees one.
func (o *outputs) copyDirectory(d reload.Directory, version string) error {
	dir := filepath.Join(o.spec.Output, d.Output)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	data, err := os.MkdirTemp(dir, "..")
	if err != nil {
		return err
	}
	err = errors.Join(os.Chmod(data, 0o755), copyFiles(filepath.Join(d.Source, version, d.SubPath), data))
	for path, file := range d.Files {
		err = errors.Join(err, createFile(filepath.Join(data, path), o.contents[file], o.spec.Files[file].Mode))
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(data))
	}
	if err := renameio.Symlink(filepath.Base(data), filepath.Join(dir, dataLink)); err != nil {
		return err
	}
	return relink(dir, data)
}

// copyFiles copies a tree. It leaves out what this user may not read, as the program may not either.
func copyFiles(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(path string, entry fs.DirEntry, err error) error {
		// A subPath need not exist.
		if path == "." && errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, err := os.ReadFile(filepath.Join(from, path))
		if errors.Is(err, fs.ErrPermission) {
			return nil
		}
		if err != nil {
			return err
		}
		return createFile(filepath.Join(to, path), content, info.Mode().Perm()|0o400)
	})
}

func createFile(path string, content []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return overwrite(path, content, mode)
}

// relink gives dir a link to each entry of data, and removes earlier data and the links that lead nowhere.
// Anything else in dir is a mount point.
func relink(dir, data string) error {
	entries, err := os.ReadDir(data)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		err := os.Symlink(filepath.Join(dataLink, entry.Name()), filepath.Join(dir, entry.Name()))
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	entries, err = os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		_, statErr := os.Stat(path)
		isOldData := entry.IsDir() && strings.HasPrefix(entry.Name(), "..") && path != data
		if isOldData || errors.Is(statErr, fs.ErrNotExist) {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}
