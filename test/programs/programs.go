package programs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/test/shareddata"
)

const (
	kubernetesMinor  = "1.34"
	helmVersion      = "4.2.0"
	kustomizeVersion = "5.8.1"
	setupEnvtest     = "sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3"
)

// A bundle is programs that are fetched together, from conda-forge or else with the Go toolchain.
type bundle struct {
	dir      string
	packages []string
	withGo   func(ctx context.Context, bin string) error
}

var (
	controlPlane = bundle{
		dir:      "kubernetes-" + kubernetesMinor,
		packages: []string{"etcd", "kubernetes-server=" + kubernetesMinor, "kubernetes-client=" + kubernetesMinor},
		withGo: func(ctx context.Context, bin string) error {
			store := filepath.Dir(bin)
			dir, err := Output(
				exec.CommandContext(
					ctx,
					"go",
					"run",
					setupEnvtest,
					"use",
					kubernetesMinor+".x",
					"--bin-dir",
					store,
					"--print",
					"path",
				),
			)
			if err != nil {
				return err
			}
			return os.Symlink(strings.TrimPrefix(strings.TrimSpace(dir), store+"/"), bin)
		},
	}
	helm = bundle{
		dir:      "helm-" + helmVersion,
		packages: []string{"kubernetes-helm=" + helmVersion},
		withGo:   goInstall("helm.sh/helm/v4/cmd/helm@v" + helmVersion),
	}
	kustomize = bundle{
		dir:      "kustomize-" + kustomizeVersion,
		packages: []string{"kustomize=" + kustomizeVersion},
		withGo:   goInstall("sigs.k8s.io/kustomize/kustomize/v5@v" + kustomizeVersion),
	}
	bundles = map[string]bundle{
		"etcd": controlPlane, "kube-apiserver": controlPlane, "kubectl": controlPlane,
		"kube-controller-manager": controlPlane, "helm": helm, "kustomize": kustomize,
	}
)

func goInstall(module string) func(ctx context.Context, bin string) error {
	return func(ctx context.Context, bin string) error {
		cmd := exec.CommandContext(ctx, "go", "install", module)
		cmd.Env = append(os.Environ(), "GOBIN="+bin)
		_, err := Output(cmd)
		return err
	}
}

// Find returns the path of one of the programs in bundles. $KUBEBUILDER_ASSETS is tried first.
func Find(ctx context.Context, name string) (string, error) {
	b, known := bundles[name]
	if !known {
		return "", fmt.Errorf("%s is not a program that the tests know", name)
	}
	if path, found := inAssets(name); found {
		return path, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "inlay", b.dir)
	if _, err := os.Stat(dir); err != nil {
		fmt.Fprintf(os.Stderr, "Fetching %s into %s (once)\n", name, dir)
		if err := b.fetch(ctx, dir); err != nil {
			return "", fmt.Errorf(
				"fetching %s; to use your own, set KUBEBUILDER_ASSETS to its directory: %w",
				name,
				err,
			)
		}
	}
	return filepath.Join(dir, "bin", name), nil
}

func inAssets(name string) (path string, found bool) {
	assets := os.Getenv("KUBEBUILDER_ASSETS")
	path, err := exec.LookPath(filepath.Join(assets, name))
	return path, assets != "" && err == nil
}

// fetch makes dir appear whole or not at all, because test processes run side by side.
// It is a link, since a conda environment cannot be moved.
func (b bundle) fetch(ctx context.Context, dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(dir), b.dir+".*")
	if err != nil {
		return err
	}
	prefix := filepath.Join(work, "conda")
	if condaErr := b.withConda(ctx, prefix); condaErr != nil {
		prefix = work
		if err := b.withGo(ctx, filepath.Join(work, "bin")); err != nil {
			return errors.Join(condaErr, err, os.RemoveAll(work))
		}
	}
	if err := os.Symlink(prefix, dir); !errors.Is(err, os.ErrExist) {
		return err
	}
	return os.RemoveAll(work)
}

func (b bundle) withConda(ctx context.Context, prefix string) error {
	for _, conda := range []string{"micromamba", "conda"} {
		if _, err := exec.LookPath(conda); err == nil {
			args := append(
				[]string{
					"create",
					"--quiet",
					"--yes",
					"--prefix",
					prefix,
					"--override-channels",
					"--channel",
					"conda-forge",
				},
				b.packages...)
			_, err := Output(exec.CommandContext(ctx, conda, args...))
			return err
		}
	}
	return errors.New("neither micromamba nor conda is installed")
}

// CurrentEtcd is Find for the etcd that today's clusters run, which it builds from test/etcd.
func CurrentEtcd(ctx context.Context) (string, error) {
	if path, found := inAssets("etcd"); found {
		return path, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, "inlay", "etcd")
	cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path)
	cmd.Dir, cmd.Env = filepath.Join(shareddata.Root(), "test", "etcd"), append(os.Environ(), "CGO_ENABLED=0")
	_, err = Output(cmd)
	return path, err
}

// Build compiles a main package of the checkout, such as ./cmd/inlay, into dir and returns its path.
// It has the race detector if the caller has.
func Build(ctx context.Context, pkg, dir string) (string, error) {
	path := filepath.Join(dir, filepath.Base(pkg))
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	cmd := exec.CommandContext(ctx, "go", "build", fmt.Sprint("-race=", race), "-ldflags=-w", "-o", path, pkg)
	cmd.Dir = shareddata.Root()
	_, err := Output(cmd)
	return path, err
}

// Output runs cmd and returns its standard output. An error holds the command line and its standard error.
func Output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf(
			"%s %s: %w\n%s",
			filepath.Base(cmd.Path),
			strings.Join(cmd.Args[1:], " "),
			err,
			bytes.TrimSpace(stderr.Bytes()),
		)
	}
	return string(out), err
}

// KillWithParent writes to dir a script that runs program, and kills it once its parent process is gone.
// Without that, a test that panics or times out would leave servers running.
func KillWithParent(program, dir string) (string, error) {
	script := fmt.Sprintf(`#!/bin/sh
(while kill -0 $$; do kill -0 $PPID || kill -KILL $$; sleep 1; done) >/dev/null 2>&1 &
exec '%s' "$@"
`, strings.ReplaceAll(program, "'", `'\''`))
	path := filepath.Join(dir, "wrapped-"+filepath.Base(program))
	return path, os.WriteFile(path, []byte(script), 0o755)
}
