package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
)

// verdict is what -o json prints.
type verdict struct {
	Accepted bool             `json:"accepted"`
	Tenants  int              `json:"tenants"`
	Projects int              `json:"projects"`
	Faults   tenants.Faults   `json:"faults"`
	Warnings tenants.Faults   `json:"warnings"`
	Changes  *tenants.Changes `json:"changes,omitzero"`
}

// conclude reports on a file, or on the error that came instead. In text, the changes go to diff,
// and accepted prints the result if nothing is refused.
func (f *checkFlags) conclude(cmd *cobra.Command, file *tenants.File, err error, diff *cli.Printer, accepted func() error) error {
	var result verdict
	if err == nil {
		result = verdict{Tenants: len(file.Tenants), Projects: file.ProjectCount(), Warnings: file.Warnings}
		result.Changes, err = f.compare(cmd, file)
	}
	if f.output.JSON {
		if result.Accepted = err == nil; err != nil && !errors.As(err, &result.Faults) {
			result.Faults = tenants.Faults{{Message: err.Error()}}
		}
		return errors.Join(err, cli.Stdout(cmd).JSON(result))
	}
	for _, warning := range result.Warnings {
		cli.Stderr(cmd).Warnf("%s", warning)
	}
	if result.Changes != nil {
		diff.Diff(result.Changes.String())
	}
	if err != nil {
		return err
	}
	return accepted()
}

// compare returns the changes from --against, if that is given, even when they are refused.
func (f *checkFlags) compare(cmd *cobra.Command, file *tenants.File) (*tenants.Changes, error) {
	if f.against == "" {
		return nil, nil
	}
	name, data, err := manifest.ReadFile(f.against, cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	before, err := tenants.Read(name, data)
	if err != nil {
		return nil, err
	}
	if len(before.Tenants) == 0 {
		cli.Stderr(cmd).Warnf("%s has no tenant, so no removal can be seen", name)
	}
	changes := tenants.Diff(before, file)
	if err := changes.CheckRemovals(); err != nil && !f.allowRemovals {
		return changes, errors.Join(err, errors.New("if that is meant, pass --allow-removals"))
	}
	return changes, nil
}
