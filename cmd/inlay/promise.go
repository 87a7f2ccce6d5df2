package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/promise/image"
)

func newPromiseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "promise",
		Short: "Find and mend Kratix Promises whose pipelines read static dependencies",
		Long: `Kratix v0.67 stopped writing a Promise's spec.dependencies to /kratix/output/static/dependencies.yaml.
These commands find the pipelines that still read them, and move the dependencies to where those can.`,
		Example: `  inlay promise check -f promise.yaml
  inlay promise audit
  inlay promise migrate -f promise.yaml --image registry.example.org/cache-dependencies --push`,
	}
	cmd.AddCommand(newPromiseCheckCommand(), newPromiseAuditCommand(), newPromiseMigrateCommand())
	return cmd
}

// imageFlags say which images a command looks into.
type imageFlags struct {
	none       bool
	registries []string
}

func (f *imageFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.none, "no-images", false, "fetch no image: look only at commands, arguments, variables and ConfigMaps")
	cmd.Flags().StringSliceVar(&f.registries, "registries", []string{"*"}, "fetch images only from these `hosts`; wildcards and ports are allowed")
}

// checker returns a Checker that logs in to registries with pull secrets, or else as Docker would.
func (f *imageFlags) checker(cmd *cobra.Command, mode promise.Mode, objects promise.Objects) (*promise.Checker, error) {
	hosts := image.Hosts(f.registries)
	if err := hosts.Validate(); err != nil {
		return nil, cli.Usagef("--registries: %v", err)
	}
	checker := &promise.Checker{Mode: mode, Objects: objects}
	if !f.none && !hosts.None() {
		fetcher := image.NewFetcher(image.Options{Hosts: hosts, Keychain: authn.DefaultKeychain})
		checker.Images = &reportedImages{images: fetcher, messages: cli.Stderr(cmd), patience: 3 * time.Second}
	}
	return checker, nil
}

// reportedImages says which image is keeping the user waiting, whether it is large or its registry silent.
type reportedImages struct {
	images   promise.Images
	patience time.Duration

	mu       sync.Mutex
	messages *cli.Printer
}

func (r *reportedImages) Fetch(ctx context.Context, req image.Request) (*image.Image, error) {
	defer time.AfterFunc(r.patience, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.messages.Styled(cli.Faint, "still reading %s\n", req.Reference)
	}).Stop()
	return r.images.Fetch(ctx, req)
}

func addModeFlag(cmd *cobra.Command) *promise.Mode {
	mode := promise.Enforce
	cmd.Flags().Var(&mode, "mode", "what is rejected: Enforce (readers), Warn (nothing) or Strict (warnings too)")
	return &mode
}

// givenObjects is the ConfigMaps and Secrets among a command's files. One with no namespace is in every namespace.
type givenObjects []manifest.Document

func (g givenObjects) find(kind, namespace, name string, into any) error {
	for _, d := range slices.Backward(g) {
		if d.Kind == kind && d.Group() == "" && d.Name == name && (d.Namespace == "" || d.Namespace == namespace) {
			return d.DecodeKnown(into)
		}
	}
	return fmt.Errorf("%w; give it with -f", promise.ErrNotFound)
}

func (g givenObjects) ConfigMap(_ context.Context, namespace, name string) (*corev1.ConfigMap, error) {
	var configMap corev1.ConfigMap
	return &configMap, g.find("ConfigMap", namespace, name, &configMap)
}

func (g givenObjects) Secret(_ context.Context, namespace, name string) (*corev1.Secret, error) {
	var secret corev1.Secret
	err := g.find("Secret", namespace, name, &secret)
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	for key, text := range secret.StringData {
		secret.Data[key] = []byte(text)
	}
	return &secret, err
}

func isKratix(d manifest.Document, kind string) bool {
	return d.Group() == promise.Kratix.Group && d.Kind == kind
}
