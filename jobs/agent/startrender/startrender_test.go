package startrender_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/deferred"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/jobs/agent/startrender"
	"github.com/inlay-k8s/inlay/test/must"
)

func TestRendersOnWhatIsAtThePath(t *testing.T) {
	write := func(content string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(content), 0o600) }
	}
	for name, test := range map[string]struct {
		create     func(path string) error
		mode, want string
	}{
		"a file":         {write("# own\nkept: 1\n"), "+0400", "-rw------- # own\nkept: 1\nadded: true\n"},
		"a given mode":   {write("kept: 1\n"), "0440", "-r--r----- kept: 1\nadded: true\n"},
		"no file":        {func(string) error { return nil }, "+0400", "-rw-r--r-- added: true\n"},
		"a bare subPath": {func(path string) error { return os.Mkdir(path, 0o700) }, "+0400", "-rw-r--r-- added: true\n"},
		"a directory":    {func(path string) error { return os.MkdirAll(path+"/x", 0o700) }, "+0400", "not a regular file"},
		"a large file":   {write(strings.Repeat("#", render.MaxBytes+1)), "+0400", "is over the limit of 1 MiB"},
		"a broken file":  {write("password: [hunter2\n"), "+0400", `app.yaml: PodConfig "c": conf.f`},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			base, revision, output := dir+"/app.yaml", dir+"/revision", dir+"/out"
			must.Do(t, test.create(base))
			layer := render.Layer{Config: podconfig.KeyOf("c"), File: "f", Conf: []byte(`{"added":true}`)}
			in := render.Input{Path: base, Format: v1alpha1.FormatYAML, Layers: []render.Layer{layer}}
			stored, err := deferred.Encode(in)
			must.Do(t, err)
			must.Do(t, os.WriteFile(revision, stored, 0o600))

			for range 2 {
				var log strings.Builder
				err := startrender.Run([]string{"--keep-owner", "--file=" + revision + "," + output + "," + test.mode}, &log)
				got := fmt.Sprint(err)
				if err == nil {
					info, err := os.Stat(output)
					must.Do(t, err)
					content, err := os.ReadFile(output)
					must.Do(t, err)
					got = fmt.Sprintf("%s %s", info.Mode(), content)
				}
				leaks := strings.Contains(got+log.String(), "hunter2")
				if err == nil && got != test.want || !strings.Contains(got, test.want) || leaks {
					t.Errorf("got %q and the log %q, want %q", got, &log, test.want)
				}
			}
		})
	}
}
