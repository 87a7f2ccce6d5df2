package gitrepo

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// Linux's limits on links.
const (
	maxLinks      = 40
	maxLinkLength = 4096
)

var (
	errOutside  = errors.New("a symbolic link leads outside the repository")
	errLinkLoop = errors.New("too many levels of symbolic links")
)

// Checkout is the files of one commit. It is an fs.ReadLinkFS, and is not safe for concurrent use.
type Checkout struct {
	// Commit is the commit's ID.
	Commit string

	remote Remote
	store  *filesystem.Storage
	root   plumbing.Hash
	trees  map[plumbing.Hash]*object.Tree
}

func newCheckout(remote Remote, store *filesystem.Storage, tip plumbing.Hash) (*Checkout, error) {
	for {
		found, err := object.GetObject(store, tip)
		switch found := found.(type) {
		case *object.Tag:
			tip = found.Target
		case *object.Commit:
			return &Checkout{
				Commit: tip.String(), remote: remote, store: store,
				root: found.TreeHash, trees: map[plumbing.Hash]*object.Tree{},
			}, nil
		default:
			return nil, errors.Join(fmt.Errorf("%s is not a commit", tip), err)
		}
	}
}

// Open implements fs.FS.
func (c *Checkout) Open(name string) (fs.File, error) {
	n, err := c.find("open", name, true)
	if err != nil {
		return nil, err
	}
	f, err := n.open()
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return f, nil
}

// Stat implements fs.StatFS.
func (c *Checkout) Stat(name string) (fs.FileInfo, error) { return c.find("stat", name, true) }

// Lstat implements fs.ReadLinkFS.
func (c *Checkout) Lstat(name string) (fs.FileInfo, error) { return c.find("lstat", name, false) }

// ReadLink implements fs.ReadLinkFS.
func (c *Checkout) ReadLink(name string) (string, error) {
	n, err := c.find("readlink", name, false)
	if err != nil {
		return "", err
	}
	if n.entry.Mode != filemode.Symlink {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	return n.target()
}

func (c *Checkout) find(op, name string, follow bool) (node, error) {
	n, err := node{}, fs.ErrInvalid
	if fs.ValidPath(name) {
		n, err = c.walk(strings.Split(name, "/"), follow)
	}
	if err != nil {
		return node{}, &fs.PathError{Op: op, Path: name, Err: err}
	}
	n.entry.Name = path.Base(name)
	return n, nil
}

// walk resolves a path a step at a time, as a kernel would, but with nothing above the root.
func (c *Checkout) walk(steps []string, follow bool) (node, error) {
	resolved := []node{{c, object.TreeEntry{Mode: filemode.Dir, Hash: c.root}}}
	for links := 0; len(steps) > 0; {
		step := steps[0]
		steps = steps[1:]
		switch step {
		case "", ".":
			continue
		case "..":
			resolved = resolved[:len(resolved)-1]
			if len(resolved) == 0 {
				return node{}, errOutside
			}
			continue
		}
		next, err := resolved[len(resolved)-1].child(step)
		if err != nil {
			return node{}, err
		}
		if next.entry.Mode != filemode.Symlink || !follow && len(steps) == 0 {
			resolved = append(resolved, next)
			continue
		}
		target, err := next.target()
		links++
		switch {
		case err != nil:
			return node{}, err
		case path.IsAbs(target):
			return node{}, errOutside
		case links > maxLinks:
			return node{}, errLinkLoop
		}
		steps = append(strings.Split(target, "/"), steps...)
	}
	return resolved[len(resolved)-1], nil
}

// node is an entry of a tree, and its fs.FileInfo.
type node struct {
	c     *Checkout
	entry object.TreeEntry
}

func (n node) Name() string       { return n.entry.Name }
func (n node) IsDir() bool        { return n.Mode().IsDir() }
func (n node) ModTime() time.Time { return time.Time{} }
func (n node) Sys() any           { return nil }

func (n node) Mode() fs.FileMode {
	mode, _ := n.entry.Mode.ToOSFileMode()
	return mode
}

func (n node) Size() int64 {
	size, _ := n.c.store.EncodedObjectSize(n.entry.Hash)
	return size
}

func (n node) tree() (*object.Tree, error) {
	if n.entry.Mode == filemode.Submodule {
		// Showing it as empty would silently drop the projects that it lists.
		return nil, errors.New("it is a git submodule, and those are not fetched")
	}
	if tree, ok := n.c.trees[n.entry.Hash]; ok {
		return tree, nil
	}
	tree, err := object.GetTree(n.c.store, n.entry.Hash)
	if err == nil {
		n.c.trees[n.entry.Hash] = tree
	}
	return tree, err
}

func (n node) child(name string) (node, error) {
	if !n.IsDir() {
		return node{}, fs.ErrNotExist
	}
	tree, err := n.tree()
	if err != nil {
		return node{}, err
	}
	entry, err := tree.FindEntry(name)
	if err != nil {
		return node{}, fs.ErrNotExist
	}
	return node{n.c, *entry}, nil
}

func (n node) target() (string, error) {
	f, err := n.open()
	if err != nil {
		return "", err
	}
	defer f.Close()
	target, err := io.ReadAll(io.LimitReader(f, maxLinkLength))
	return string(target), err
}

func (n node) open() (fs.File, error) {
	if n.IsDir() {
		tree, err := n.tree()
		if err != nil {
			return nil, err
		}
		return &directory{n, tree.Entries}, nil
	}
	blob, err := object.GetBlob(n.c.store, n.entry.Hash)
	if err != nil {
		return nil, err
	}
	content, err := blob.Reader()
	return file{n, content}, err
}

type file struct {
	info node
	io.ReadCloser
}

func (f file) Stat() (fs.FileInfo, error) { return f.info, nil }

type directory struct {
	info   node
	unread []object.TreeEntry
}

func (d *directory) Stat() (fs.FileInfo, error) { return d.info, nil }
func (d *directory) Close() error               { return nil }

func (d *directory) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: d.info.Name(), Err: errors.New("is a directory")}
}

func (d *directory) ReadDir(count int) ([]fs.DirEntry, error) {
	if count > 0 && len(d.unread) == 0 {
		return nil, io.EOF
	}
	if count <= 0 || count > len(d.unread) {
		count = len(d.unread)
	}
	entries := make([]fs.DirEntry, count)
	for i := range entries {
		entries[i] = fs.FileInfoToDirEntry(node{d.info.c, d.unread[i]})
	}
	d.unread = d.unread[count:]
	return entries, nil
}
