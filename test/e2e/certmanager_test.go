//go:build e2e

package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/inlay-k8s/inlay/test/programs"
)

// startCertManager runs cert-manager's controllers.
func startCertManager(ctx context.Context) (stop func(), err error) {
	state := os.Getenv("NODE_CLUSTER")
	program, err := programs.Tether(inCheckout("bin/certmanager"), state)
	if err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(state, "log", "cert-manager.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := cluster.Command(ctx, program)
	cmd.Stdout, cmd.Stderr = log, log
	return func() {
		_ = cmd.Process.Kill() // It may have ended by itself, and its log says why.
		_ = cmd.Wait()
	}, cmd.Start()
}

// installCertManagerCRDs takes them from cert-manager's Go module.
func installCertManagerCRDs(ctx context.Context) error {
	module, err := programs.Output(exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/cert-manager/cert-manager"))
	if err != nil {
		return err
	}
	crds := filepath.Join(strings.TrimSpace(module), "deploy", "crds")
	if _, err := cluster.Kubectl(ctx, "apply", "--server-side", "--filename", crds); err != nil {
		return err
	}
	_, err = cluster.Kubectl(ctx, "wait", "--for", "condition=Established", "--filename", crds)
	return err
}
