package migrate

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

func TestEmitter(t *testing.T) {
	for architecture, emulator := range map[string]string{"amd64": "qemu-x86_64-static", "arm64": "qemu-aarch64-static"} {
		t.Run(architecture, func(t *testing.T) {
			dir := t.TempDir()
			program, from, to := filepath.Join(dir, "emit"), filepath.Join(dir, "from"), filepath.Join(dir, "static", "to")
			argv := []string{program}
			if runtime.GOOS != "linux" || runtime.GOARCH != architecture {
				if _, err := exec.LookPath(emulator); err != nil {
					shareddata.Skip(t, "needs "+emulator)
				}
				argv = []string{emulator, program}
			}
			write := func(path, content string, mode os.FileMode) {
				must.Do(t, os.WriteFile(path, []byte(content), mode))
			}
			run := func() (string, error) {
				out, err := exec.CommandContext(t.Context(), argv[0], argv[1:]...).CombinedOutput()
				return string(out), err
			}
			write(program, string(emitter(processors[architecture], from, to)), 0o755)

			if out, err := run(); err == nil || out != "cannot copy "+from+" to "+to+"\n" {
				t.Errorf("with nothing to copy: %q, %v", out, err)
			}
			// The second run finds a longer file in place, as after a restart.
			for _, want := range []string{strings.Repeat("kind: Namespace\n", 200_000), "a: b\n"} {
				write(from, want, 0o644)
				out, err := run()
				if got, _ := os.ReadFile(to); err != nil || out != "" || string(got) != want {
					t.Fatalf("copied %d of %d bytes: %q, %v", len(got), len(want), out, err)
				}
			}
			for path, want := range map[string]os.FileMode{to: 0o666, filepath.Dir(to): 0o777} {
				if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
					t.Errorf("%s: %v, %v; want mode %v", path, info, err, want)
				}
			}
		})
	}
}
