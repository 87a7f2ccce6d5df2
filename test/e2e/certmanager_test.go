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

// certManager runs cert-manager's controllers, or is nil.
var certManager *exec.Cmd

// installCertManager applies the CRDs from cert-manager's Go module and starts its controllers.
func installCertManager(ctx context.Context) error {
	if certManager != nil {
		return nil
	}
	crds, err := certManagerCRDs(ctx)
	if err != nil {
		return err
	}
	if _, err := cluster.Kubectl(ctx, "apply", "--server-side", "--filename", crds); err != nil {
		return err
	}
	if _, err := cluster.Kubectl(ctx, "wait", "--for", "condition=Established", "--filename", crds); err != nil {
		return err
	}
	state := os.Getenv("NODE_CLUSTER")
	program, err := programs.KillWithParent(inCheckout("bin/certmanager"), state)
	if err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(state, "log", "cert-manager.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := cluster.Command(context.WithoutCancel(ctx), program)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	certManager = cmd
	return nil
}

func stopCertManager() {
	if certManager != nil {
		_ = certManager.Process.Kill() // It may have ended by itself, and its log says why.
		_ = certManager.Wait()
		certManager = nil
	}
}

func removeCertManager(ctx context.Context) error {
	stopCertManager()
	crds, err := certManagerCRDs(ctx)
	if err == nil {
		_, err = cluster.Kubectl(ctx, "delete", "--filename", crds)
	}
	return err
}

func certManagerCRDs(ctx context.Context) (string, error) {
	module, err := programs.Output(
		exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/cert-manager/cert-manager"))
	return filepath.Join(strings.TrimSpace(module), "deploy", "crds"), err
}
