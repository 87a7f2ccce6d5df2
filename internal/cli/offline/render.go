package offline

import (
	"bytes"
	"errors"

	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/bundle"
)

// Render is `inlay render`.
type Render struct {
	// Workload, File and Container narrow what is printed. Each may be empty.
	Workload, File, Container string
	Output                    cli.Output
}

// Run prints the files that the bundle's PodConfigs give.
func (c *Render) Run(cmd *cobra.Command, b *bundle.Bundle) error {
	if c.Container != "" && c.Workload == "" && len(b.SelectedWorkloads()) != 1 {
		return cli.Usagef("--container needs --for")
	}
	rendering, err := b.Render(c.Workload)
	if err != nil {
		return err
	}
	refusal := Report(cmd, rendering.Findings)
	if refusal == nil {
		if err := c.narrow(rendering); err != nil {
			return err
		}
	}

	out := cli.Stdout(cmd)
	switch {
	case c.Output.JSON:
		return errors.Join(refusal, out.JSON(rendering))
	case refusal != nil:
		return refusal
	case c.File != "":
		return out.Data(rendering.Files[0].Content())
	default:
		return printFiles(out, rendering.Files)
	}
}

func (c *Render) narrow(rendering *bundle.Rendering) error {
	if c.Container != "" {
		if err := rendering.KeepContainer(c.Container); err != nil {
			return err
		}
	}
	if c.File != "" {
		return rendering.KeepFile(c.File)
	}
	return nil
}

func printFiles(out *cli.Printer, files []bundle.File) error {
	for i, file := range files {
		if i > 0 {
			out.Printf("\n")
		}
		out.Styled(cli.Bold, "==> %s: %s <==\n", file.Name, file.String())
		if file.Binary != nil {
			out.Printf("(%d bytes that are not text; --file %s prints them)\n", len(file.Binary), file.Name)
			continue
		}
		content := file.Content()
		if len(content) > 0 && !bytes.HasSuffix(content, []byte("\n")) {
			content = append(content, '\n')
		}
		if err := out.Data(content); err != nil {
			return err
		}
	}
	return nil
}
