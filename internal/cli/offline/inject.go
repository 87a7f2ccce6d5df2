package offline

import (
	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/bundle"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// Inject is `inlay inject`.
type Inject struct {
	Options plan.Options
	Output  cli.Output
}

// Run prints the bundle's workloads as they would be admitted.
func (c *Inject) Run(cmd *cobra.Command, b *bundle.Bundle) error {
	objects, findings, err := b.Inject(&c.Options)
	if err != nil {
		return err
	}
	if err := Report(cmd, findings); err != nil {
		return err
	}
	return cli.Stdout(cmd).Objects(objects, c.Output.JSON)
}
