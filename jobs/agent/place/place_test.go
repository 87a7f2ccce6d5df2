package place

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inlay-k8s/inlay/test/must"
)

func TestCopiesAndLinksAndMayRunAgain(t *testing.T) {
	from, to := t.TempDir(), t.TempDir()
	// This is how the kubelet lays out a volume.
	for _, name := range []string{"a", "omitted", "sub/b", "sub/omitted", "whole/c"} {
		path := filepath.Join(from, "..2027", name)
		must.Do(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must.Do(t, os.WriteFile(path, []byte(name), 0o444))
	}
	must.Do(t, os.Symlink("..2027", filepath.Join(from, "..data")))
	for _, name := range []string{"a", "omitted", "sub", "whole"} {
		must.Do(t, os.Symlink("..data/"+name, filepath.Join(from, name)))
	}

	for range 2 {
		must.Do(t, Run([]string{
			"--copy=" + from + "/a," + to + "/copy,0460", "--link=" + from + "," + to,
			"--omit=" + to + "/omitted", "--omit=" + to + "/sub/omitted",
		}))
	}

	got := map[string]string{}
	must.Do(t, fs.WalkDir(os.DirFS(to), ".", func(name string, entry fs.DirEntry, err error) error {
		if entry.Type() == fs.ModeSymlink {
			got[name], err = os.Readlink(filepath.Join(to, name))
		} else if info, _ := entry.Info(); !entry.IsDir() {
			content, _ := os.ReadFile(filepath.Join(to, name))
			got[name] = info.Mode().String() + " " + string(content)
		}
		return err
	}))
	want := map[string]string{"copy": "-r--rw---- a", "a": from + "/a",
		"sub/b": from + "/sub/b", "whole": from + "/whole"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
