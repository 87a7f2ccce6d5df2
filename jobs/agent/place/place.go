package place

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"
)

// Run does what args say. It may run again in the same pod, when the pod's sandbox is made anew.
func Run(args []string) error {
	var copies, links [][]string
	var omit []string
	flags := flag.NewFlagSet("place", flag.ContinueOnError)
	flags.Func("copy", "copy a file: `FROM,TO,MODE`", fields(&copies, 3))
	flags.Func("link", "link to each file of a volume: `FROM,TO`", fields(&links, 2))
	flags.Func("omit", "make no link at this `PATH`", func(path string) error {
		omit = append(omit, path)
		return nil
	})
	if err := flags.Parse(args); err != nil {
		return err
	}

	for _, c := range copies {
		if err := copyFile(c[0], c[1], c[2]); err != nil {
			return err
		}
	}
	for _, l := range links {
		if err := LinkAll(l[0], l[1], omit); err != nil {
			return err
		}
	}
	return nil
}

func fields(into *[][]string, n int) func(string) error {
	return func(value string) error {
		parts := strings.Split(value, ",")
		if len(parts) != n {
			return fmt.Errorf("want %d parts with commas between them", n)
		}
		*into = append(*into, parts)
		return nil
	}
}

func copyFile(from, to, octal string) error {
	mode, err := strconv.ParseUint(octal, 8, 9)
	if err != nil {
		return err
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return WriteFile(to, source, fs.FileMode(mode))
}

// WriteFile replaces a file in one step. The file gets exactly that mode, and this process's user and group.
func WriteFile(path string, content io.Reader, mode fs.FileMode) error {
	file, err := renameio.NewPendingFile(path,
		renameio.WithStaticPermissions(mode), renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // It fails only after an error that is returned.
	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	// Under an fsGroup, new files take the directory's group and not ours.
	if err := file.Chown(-1, os.Getegid()); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// LinkAll links to the entries of from by their lasting names, which the kubelet keeps pointing at
// the newest content. It makes no link at the paths in omit, and enters a directory only to leave one out.
func LinkAll(from, to string, omit []string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		target, link := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "..") || slices.Contains(omit, link):
		case slices.ContainsFunc(omit, func(path string) bool { return strings.HasPrefix(path, link+"/") }):
			err = os.MkdirAll(link, 0o755)
			if err == nil {
				err = LinkAll(target, link, omit)
			}
		default:
			err = os.Symlink(target, link)
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}
