package tenants

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/inlay-k8s/inlay/test/configrepo"
)

func TestEverydayFormsOfAFileGiveTheSameBytes(t *testing.T) {
	clean := configrepo.Resources(4, 30)
	want := outcome(Generate(t.Context(), clean, gateway))
	for name, change := range map[string]func(string) string{
		"as it is":         strings.Clone,
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"byte-order mark":  func(s string) string { return "\ufeff" + s },
		"no final newline": strings.TrimSpace,
		"empty documents":  func(s string) string { return "---\n# é\n---\n" + s + "---\n" },
	} {
		repo := fstest.MapFS{}
		for path, file := range clean {
			repo[path] = &fstest.MapFile{Data: []byte(change(string(file.Data)))}
		}
		diff := cmp.Diff(want, outcome(Generate(t.Context(), repo, gateway)))
		if diff != "" || !strings.HasPrefix(want, sfRules) {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestOnlyRegularFilesInsideTheRepositoryAreRead(t *testing.T) {
	const project = "resources: {projects: {p: {source-repositories: [a]}}}"
	link := func(target string) func(string) error {
		return func(path string) error { return os.Symlink(target, path) }
	}
	for _, tc := range []struct {
		path string
		make func(path string) error
		want string
	}{
		{"resources/inside.yaml", link("../kept.yaml"), onlyA},
		{"resources/out.yaml", link("../../outside/a.yaml"), "resources/out.yaml: cannot be read: path escapes from parent"},
		{"zuul", link("../outside"), "zuul: cannot be read: path escapes from parent"},
		{"zuul", link("gone"), "zuul: cannot be read: no such file or directory"},
		{
			"resources/pipe.yaml",
			func(path string) error { return syscall.Mkfifo(path, 0o600) },
			"resources/pipe.yaml: cannot be read: it is not a regular file",
		},
	} {
		dir := t.TempDir()
		files := repoOf("outside/a.yaml", project, "repo/kept.yaml", project, "repo/resources/_.yaml", declarations)
		err := os.CopyFS(dir, files)
		if err := errors.Join(err, tc.make(filepath.Join(dir, "repo", tc.path))); err != nil {
			t.Fatal(err)
		}
		root, err := os.OpenRoot(filepath.Join(dir, "repo"))
		if err != nil {
			t.Fatal(err)
		}
		expectText(t, outcome(Generate(t.Context(), root.FS(), gateway)), tc.want)
		root.Close()
	}
}

func TestInputPastALimitIsRefused(t *testing.T) {
	bomb := []byte("a0: &a0 [x, x, x, x, x, x, x, x]\n")
	for i := range 12 {
		bomb = fmt.Appendf(bomb, "a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	many, large := sfRepo(), sfRepo()
	for i := range maxFiles {
		many[fmt.Sprintf("zuul/%d.yaml", i)] = &fstest.MapFile{}
	}
	lines := &fstest.MapFile{Data: []byte(strings.Repeat("\n", maxBytes/4))}
	for i := range 5 {
		large[fmt.Sprintf("resources/%d.yaml", i)] = lines
	}
	for want, repo := range map[string]fstest.MapFS{
		"aliases expand to more than the limit": sfRepo("resources/a.yaml", string(bomb)),
		"limit of 50000 YAML files":             many,
		"limit of 128 MiB of YAML":              large,
	} {
		if got := brief(t, repo, gateway); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCancellationIsNotAFault(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Generate(ctx, sfRepo(), gateway); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAllocationsGrowLinearly(t *testing.T) {
	allocations := func(scale int) float64 {
		repo := configrepo.Resources(5*scale, 50*scale)
		return testing.AllocsPerRun(1, func() {
			if file, err := Generate(t.Context(), repo, gateway); err != nil || file.ProjectCount() != 50*scale+1 {
				t.Fatalf("got %v", err)
			}
		})
	}
	if small, large := allocations(1), allocations(10); large > 11*small {
		t.Errorf("ten times the input takes %.0f allocations, against %.0f", large, small)
	}
}

func BenchmarkGenerate(b *testing.B) {
	repo := configrepo.Resources(400, 1700)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Generate(b.Context(), repo, gateway); err != nil {
			b.Fatal(err)
		}
	}
}
