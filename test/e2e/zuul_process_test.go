//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/inlay-k8s/inlay/test/gitserver"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
)

// process is a config-update that the test runs.
type process struct {
	cmd *exec.Cmd

	mu     sync.Mutex
	output bytes.Buffer
	// killAt is text at which the process is killed.
	killAt string
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.output.Write(data)
	if p.killAt != "" && strings.Contains(p.output.String(), p.killAt) {
		_ = p.cmd.Process.Kill()
	}
	return len(data), nil
}

func (p *process) String() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

func (s *site) start(t *testing.T, kubeconfig, killAt string, args ...string) *process {
	t.Helper()
	p := &process{killAt: killAt}
	args = append(args, "--name=zuul", "--namespace="+s.ns, "--kubeconfig="+kubeconfig)
	p.cmd = exec.CommandContext(t.Context(), inCheckout("bin/linux/config-update"), args...)
	p.cmd.Stdout, p.cmd.Stderr = p, p
	must.Do(t, p.cmd.Start())
	return p
}

// run starts the Job's program with the Job's permissions, but outside a pod, which is quicker.
func (s *site) run(t *testing.T, args ...string) *process {
	t.Helper()
	return s.start(t, s.kubeconfig, "", append([]string{"run", "--lease-duration=5s"}, args...)...)
}

// trigger starts the Job itself.
func (s *site) trigger(t *testing.T, args ...string) *process {
	t.Helper()
	return s.start(t, s.ci, "", append([]string{"trigger", "--wait"}, args...)...)
}

// await waits until the process has written text.
func (p *process) await(t *testing.T, text string) {
	t.Helper()
	kube.Eventually(t, func() error {
		if !strings.Contains(p.String(), text) {
			return fmt.Errorf("no %q in:\n%s", text, p)
		}
		return nil
	})
}

// want waits for the end, and checks the exit code and that each text was written.
func (p *process) want(t *testing.T, code int, texts ...string) {
	t.Helper()
	if err := p.cmd.Wait(); p.cmd.ProcessState.ExitCode() != code {
		t.Fatalf("ended with %v, want exit code %d:\n%s", err, code, p)
	}
	for _, text := range texts {
		if !strings.Contains(p.String(), text) {
			t.Fatalf("no %q in:\n%s", text, p)
		}
	}
	if strings.Contains(p.String(), gitserver.Password) || strings.Contains(p.String(), "PRIVATE KEY") {
		t.Fatalf("the output holds credentials:\n%s", p)
	}
	t.Logf("%s", p)
}
