package agent_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/jobs/agent"
)

// pod is the directories of one scheduler pod.
type pod struct {
	agent.Agent
	t    *testing.T
	path string
}

func newPod(t *testing.T) *pod {
	return &pod{t: t, path: filepath.Join(t.TempDir(), "main.yaml"), Agent: agent.Agent{
		StateDir: t.TempDir(), RecordDir: t.TempDir(), OriginalDir: t.TempDir(), Stderr: io.Discard,
		Generator: []string{"echo", "-n", "generated"},
	}}
}

func (p *pod) write(path, content string) {
	p.t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		p.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		p.t.Fatal(err)
	}
}

func (p *pod) want(path, want string) {
	p.t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		p.t.Errorf("%s holds %q (%v), want %q", filepath.Base(path), got, err, want)
	}
}

// call goes through the command line, as an exec does.
func (p *pod) call(req agentapi.Request, stdin io.Reader) (reply agentapi.Reply, rest string) {
	p.t.Helper()
	req.Path = p.path
	argv := req.Argv()
	parsed, err := agentapi.Parse(argv[1], argv[2:])
	if err != nil || parsed != req {
		p.t.Fatalf("%q reads back as %+v, %v", argv, parsed, err)
	}
	var out strings.Builder
	a := p.Agent
	a.Stdin, a.Stdout = stdin, &out
	err = a.Run(p.t.Context(), parsed)
	line, rest, _ := strings.Cut(out.String(), "\n")
	if bad := json.Unmarshal([]byte(line), &reply); bad != nil || (err != nil) != (reply.Error != "") {
		p.t.Fatalf("the agent answered %q, and ended with %v", line, err)
	}
	return reply, rest
}

func digest(content string) string { return agentapi.Digest([]byte(content)) }

func put(content string) agentapi.Request {
	return agentapi.Request{Command: agentapi.Put, Digest: digest(content), Length: int64(len(content))}
}

// serve runs the sidecar until it is ready.
func (p *pod) serve(mirror string) {
	p.t.Helper()
	ctx, cancel := context.WithCancel(p.t.Context())
	done := make(chan error)
	go func() { done <- p.Run(ctx, agentapi.Request{Command: agentapi.Serve, Path: p.path, Mirror: mirror}) }()
	ready := agentapi.Request{Command: agentapi.Ready}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline) && p.Run(ctx, ready) != nil; {
		time.Sleep(5 * time.Millisecond)
	}
	cancel()
	if err := <-done; err != nil {
		p.t.Fatal(err)
	}
}

func (p *pod) record(content string, kept bool) {
	record := fmt.Sprintf(`{"version":1,"applied":{"commit":"abc","digest":%q}}`, digest(content))
	p.write(filepath.Join(p.RecordDir, agentapi.RecordKey), record)
	if kept {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = io.WriteString(w, content)
		w.Close()
		p.write(filepath.Join(p.RecordDir, agentapi.FileKey), packed.String())
	}
}

func TestFirstFile(t *testing.T) {
	for name, c := range map[string]struct {
		live, original, applied string
		kept                    bool
		want                    string
	}{
		"first start":                   {want: "generated"},
		"nothing applied, and a file":   {live: "live", want: "live"},
		"nothing applied, and a Secret": {original: "original", want: "original"},
		"applied": {
			live:     "stale",
			original: "original",
			applied:  "applied",
			kept:     true,
			want:     "applied",
		},
		"too large to keep":                    {live: "stale", applied: "applied", want: "generated --ref=abc"},
		"too large to keep, but still on disk": {live: "applied", applied: "applied", want: "applied"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPod(t)
			if c.live != "" {
				p.write(p.path, c.live)
			}
			if c.original != "" {
				p.write(filepath.Join(p.OriginalDir, "main.yaml"), c.original)
			}
			if c.applied != "" {
				p.record(c.applied, c.kept)
			}
			p.serve(filepath.Dir(p.path))
			p.want(p.path, c.want)
		})
	}
}

func TestRestartedSidecarLeavesTheDeliveredFile(t *testing.T) {
	p := newPod(t)
	p.record("old", true)
	p.serve("")
	p.call(put("new"), strings.NewReader("new"))
	p.serve("")
	p.want(p.path, "new")
}

func TestDeliveryEndsTheWaitForGit(t *testing.T) {
	p := newPod(t)
	// The generator delivers a file behind serve's back, and then offers an older one.
	p.Generator = []string{"sh", "-c", `echo -n delivered > "$0"; touch "$TMPDIR/provided"; echo late`, p.path}
	if p.Run(t.Context(), agentapi.Request{Command: agentapi.Ready}) == nil {
		t.Error("the pod is ready without a file")
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if err := p.Run(ctx, agentapi.Request{Command: agentapi.Serve, Path: p.path}); err != nil {
		t.Fatal(err)
	}
	p.want(p.path, "delivered")
}

func TestMirrorHidesNothing(t *testing.T) {
	p := newPod(t)
	top := filepath.Dir(p.path)
	p.path = filepath.Join(top, "tenant", "main.yaml")
	for _, name := range []string{"zuul.conf", "gone", "tenant/main.yaml", "tenant/notes", "..data/x"} {
		p.write(filepath.Join(p.OriginalDir, name), name)
	}
	p.serve(top)
	p.call(put("new"), strings.NewReader("new"))
	p.write(filepath.Join(p.OriginalDir, "zuul.conf"), "edited")
	p.write(filepath.Join(p.OriginalDir, "added"), "added")
	os.Remove(filepath.Join(p.OriginalDir, "gone"))
	p.serve(top)

	for name, want := range map[string]string{
		"zuul.conf":        "edited",
		"added":            "added",
		"tenant/notes":     "tenant/notes",
		"tenant/main.yaml": "new",
	} {
		p.want(filepath.Join(top, name), want)
	}
	p.want(filepath.Join(p.OriginalDir, "tenant/main.yaml"), "tenant/main.yaml")
	if entries, _ := os.ReadDir(top); len(entries) != 3 {
		t.Errorf("the directory holds %v", entries)
	}
}

func TestBadTransferLeavesTheOldFile(t *testing.T) {
	stalled, writer := io.Pipe()
	defer writer.Close()
	for want, stdin := range map[string]io.Reader{
		"cut after 3 of 8 bytes": strings.NewReader("new"),
		"instead of":             strings.NewReader("new pile"),
		"did not finish":         stalled,
	} {
		p := newPod(t)
		p.write(p.path, "old")
		req := put("new file")
		if stdin == stalled {
			req.Timeout = time.Millisecond
		}
		if reply, _ := p.call(req, stdin); !strings.Contains(reply.Error, want) {
			t.Errorf("got %+v, want %q", reply, want)
		}
		p.want(p.path, "old")
		if entries, _ := os.ReadDir(filepath.Dir(p.path)); len(entries) != 1 {
			t.Errorf("the directory holds %v", entries)
		}
	}
}

func TestPutSetsTheOldFileAside(t *testing.T) {
	p := newPod(t)
	p.write(p.path, "old")
	abandoned := filepath.Join(filepath.Dir(p.path), ".main.yaml123")
	users := filepath.Join(filepath.Dir(p.path), ".main.yaml.bak")
	for _, path := range []string{abandoned, users} {
		p.write(path, "left")
		_ = os.Chtimes(path, time.Time{}, time.Now().Add(-2*time.Hour))
	}
	for _, content := range []string{"new", "newer"} {
		req := put(content)
		req.SetAside = digest("old")
		p.call(req, strings.NewReader(content))
	}
	for content, want := range map[string]string{"old": "old", "new": "", "newer": "newer"} {
		if _, got := p.call(agentapi.Request{Command: agentapi.Get, Digest: digest(content)}, nil); got != want {
			t.Errorf("asked for %q, the agent sent %q", content, got)
		}
	}
	p.want(abandoned, "")
	p.want(users, "left")
}

func TestSocketIsOpenedOnlyForAWholeCommand(t *testing.T) {
	p := newPod(t)
	p.write(p.path, "file")
	t.Chdir(t.TempDir()) // a socket's path must be short
	req := agentapi.Request{Command: agentapi.Reconfigure, Socket: "socket", Digest: digest("file")}
	if reply, _ := p.call(req, nil); reply.Unreachable == "" {
		t.Errorf("with no socket, got %+v", reply)
	}
	listener, err := net.Listen("unix", "socket")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()

	stale, late, full := req, req, req
	stale.Digest, late.Timeout, full.Full = digest("another"), time.Nanosecond, true
	for _, refused := range []agentapi.Request{stale, late} {
		if reply, _ := p.call(refused, nil); reply.Error == "" {
			t.Errorf("%+v was sent", refused)
		}
	}
	p.call(req, nil)
	p.call(full, nil)
	for _, want := range []string{"smart-reconfigure\n", "full-reconfigure\n"} {
		conn, err := listener.Accept()
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := io.ReadAll(conn); string(got) != want {
			t.Errorf("the socket got %q, want %q", got, want)
		}
		conn.Close()
	}
}

func TestAgentLinksNoKubernetesOrGit(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "../../cmd/inlay-agent").Output()
	if err != nil || strings.Contains(string(out), "k8s.io/") || strings.Contains(string(out), "go-git") {
		t.Errorf("%v; the agent imports:\n%s", err, out)
	}
}
