package reloader_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/renameio/v2"

	"github.com/inlay-k8s/inlay/internal/podconfig/reload"
	"github.com/inlay-k8s/inlay/jobs/agent/reloader"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
)

// writeVolume swaps a volume's files as the kubelet does.
func writeVolume(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	data := filepath.Join(dir, ".."+rand.Text())
	for name, content := range files {
		must.Do(t, os.MkdirAll(filepath.Dir(filepath.Join(data, name)), 0o755))
		must.Do(t, os.WriteFile(filepath.Join(data, name), []byte(content), 0o644))
	}
	must.Do(t, renameio.Symlink(filepath.Base(data), filepath.Join(dir, "..data")))
}

// pod is a sidecar and a program, which refuses a file that holds "bad".
type pod struct {
	*testing.T
	spec reload.Spec
	stop func()

	mu       sync.Mutex
	log      bytes.Buffer
	loaded   []string
	starting bool
}

func newPod(t *testing.T) *pod {
	t.Parallel()
	p := &pod{T: t}
	program := httptest.NewServer(p)
	t.Cleanup(program.Close)
	p.spec = reload.Spec{
		Source: t.TempDir(), Output: t.TempDir(),
		Files:       []reload.File{{Path: "/etc/f", Container: "c", Mode: 0o440, Output: "file", Post: program.URL}},
		Directories: []reload.Directory{{Source: t.TempDir(), Output: "dir", Files: map[string]int{"f": 0}}},
	}
	writeVolume(t, p.spec.Directories[0].Source, map[string]string{"f": "base", "gone": "", "sub/other": "1"})
	p.ask("", "first", "")
	p.start()
	p.await("", reload.Applied)
	return p
}

func (p *pod) start() {
	ctx, cancel := context.WithCancel(p.Context())
	var running sync.WaitGroup
	running.Go(func() { reloader.Run(ctx, p.spec, p) })
	p.stop = func() {
		cancel()
		running.Wait()
	}
	p.Cleanup(p.stop)
}

func (p *pod) Write(line []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.Write(line)
}

func (p *pod) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	content := p.read("file")
	switch {
	case p.starting:
		w.WriteHeader(http.StatusServiceUnavailable)
	case content == "bad":
		http.Error(w, "line 1 has hunter2", http.StatusInternalServerError)
	default:
		p.loaded = append(p.loaded, content)
	}
}

func (p *pod) setStarting(starting bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.starting = starting
}

// ask writes the record. Each revision's content is its name, and only "late" is missing.
func (p *pod) ask(request, confirmed, next string) {
	const record = `{"request":%q,"files":[{"path":"/etc/f","containers":["c"],"secret":%q,"next":%q}]}`
	writeVolume(p.T, p.spec.Source, map[string]string{
		reload.RecordName:     fmt.Sprintf(record, request, confirmed, next),
		"first":               "first",
		reload.LiveKey("2nd"): string(reload.Compress([]byte("2nd"))),
		reload.LiveKey("bad"): string(reload.Compress([]byte("bad"))),
	})
}

func (p *pod) await(request string, want reload.Result) (report reload.Report) {
	p.Helper()
	kube.Eventually(p, func() error {
		p.mu.Lock()
		defer p.mu.Unlock()
		report = reload.LastReport(p.log.Bytes(), request)
		if report.Result != want {
			return fmt.Errorf("want %s for request %q in:\n%s", want, request, &p.log)
		}
		return nil
	})
	return report
}

func (p *pod) read(name string) string {
	content, err := os.ReadFile(filepath.Join(p.spec.Output, name))
	if err != nil {
		return "(none)"
	}
	return string(content)
}

// want checks the file in both its places, and all that the program has loaded.
func (p *pod) want(content string, loaded ...string) {
	p.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	diff := cmp.Diff(content, p.read("file")) + cmp.Diff(content, p.read("dir/f")) + cmp.Diff(loaded, p.loaded)
	if diff != "" {
		p.Error(diff)
	}
}

func TestChangeIsPlacedAndToldOnce(t *testing.T) {
	p := newPod(t)
	p.want("first")
	mounted, err := os.Stat(filepath.Join(p.spec.Output, "file"))
	must.Do(t, err)

	p.ask("1", "first", "2nd")
	p.await("1", reload.Applied)
	p.ask("confirmed", "2nd", "")
	p.await("confirmed", reload.Applied)
	p.want("2nd", "2nd")

	now, err := os.Stat(filepath.Join(p.spec.Output, "file"))
	must.Do(t, err)
	if !os.SameFile(mounted, now) || now.Mode() != 0o440 {
		t.Errorf("the file is another one than was mounted, or has the mode %s", now.Mode())
	}
}

func TestRefusedFileIsPutBack(t *testing.T) {
	p := newPod(t)
	p.ask("1", "first", "bad")
	report := p.await("1", reload.Refused)
	p.want("first", "first")
	if !strings.HasSuffix(report.Message, "500 Internal Server Error") || !strings.Contains(report.Answer, "hunter2") {
		t.Errorf("got %+v", report)
	}
}

func TestProgramThatIsStartingIsToldLater(t *testing.T) {
	p := newPod(t)
	p.setStarting(true)
	p.ask("1", "first", "2nd")
	p.await("1", reload.Waiting)
	p.want("2nd")
	p.setStarting(false)
	p.await("1", reload.Applied)
	p.want("2nd", "2nd")
}

func TestRevisionThatHasNotArrivedChangesNothing(t *testing.T) {
	p := newPod(t)
	p.ask("1", "first", "late")
	p.await("1", reload.Waiting)
	p.want("first")
}

func TestRestartedSidecarFinishesTheRequest(t *testing.T) {
	p := newPod(t)
	p.stop()
	p.ask("1", "first", "2nd")
	p.start()
	p.await("1", reload.Applied)
	p.want("2nd", "2nd")
}

func TestOtherFilesOfTheDirectoryFollowTheirVolume(t *testing.T) {
	p := newPod(t)
	writeVolume(t, p.spec.Directories[0].Source, map[string]string{"f": "base", "new": "x", "sub/other": "2"})
	kube.Eventually(t, func() error {
		entries, err := os.ReadDir(filepath.Join(p.spec.Output, "dir"))
		got := p.read("dir/new") + p.read("dir/sub/other") + p.read("dir/gone")
		// They are the data, its link, f, new and sub.
		if got != "x2(none)" || len(entries) != 5 {
			return fmt.Errorf("got %q and the entries %v: %w", got, entries, err)
		}
		return nil
	})
	p.want("first")
}
