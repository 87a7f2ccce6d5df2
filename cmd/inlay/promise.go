package main

import (
	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/promises"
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
	cmd.Flags().BoolVar(&f.none, "no-images", false,
		"fetch no image: look only at commands, arguments, variables and ConfigMaps")
	cmd.Flags().StringSliceVar(&f.registries, "registries", []string{"*"},
		"fetch images only from these `hosts`; wildcards and ports are allowed")
}

func (f *imageFlags) hosts() image.Hosts {
	if f.none {
		return nil
	}
	return f.registries
}

func (f *imageFlags) checker(cmd *cobra.Command, mode promise.Mode, objects promise.Objects) (*promise.Checker, error) {
	hosts := f.hosts()
	if err := hosts.Validate(); err != nil {
		return nil, cli.Usagef("--registries: %v", err)
	}
	checker := &promise.Checker{Mode: mode, Objects: objects}
	if !hosts.None() {
		checker.Images = promises.NewImages(hosts, cli.Stderr(cmd))
	}
	return checker, nil
}

func addModeFlag(cmd *cobra.Command) *promise.Mode {
	mode := promise.Enforce
	cmd.Flags().Var(&mode, "mode", "what is rejected: Enforce (readers), Warn (nothing) or Strict (warnings too)")
	return &mode
}
