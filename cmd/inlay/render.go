package main

import (
	"bytes"
	"errors"

	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/bundle"
)

type renderFlags struct {
	input
	output                    cli.Output
	workload, file, container string
}

func newRenderCommand() *cobra.Command {
	var f renderFlags
	cmd := &cobra.Command{
		Use:   "render -f FILE...",
		Short: "Print the files that PodConfigs give, with no cluster",
		Long: `Print the files that PodConfigs give, with no cluster. The input must also hold the Secrets, ConfigMaps
and ConfigSchemas that they name. The files are printed whole, with any values from those Secrets.

With --for, the PodConfigs that select that workload are laid on the files that it mounts. Without it, all
PodConfigs are laid on one another, as for a pod that they all select and that mounts nothing.
A preview is rendered as if it were in force. If anything is refused, every fault is listed and no file is printed.

With several PodConfigs, --set conf.<file>... changes each one that has that file.`,
		Example: `  # Every file, on the base that the Deployment mounts
  inlay render -f manifests/examples/nova --for deployment/nova-api

  # One file's bytes, with one more value
  inlay render -f manifests/examples/nova --file nova_conf --set conf.nova_conf.libvirt.virt_type=qemu

  # Check a chart before installing it
  helm template nova ./nova | inlay render -f - -f nova-schema.yaml > /dev/null`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.addFlags(cmd, "PodConfigs, their inputs and workloads")
	f.addOfflineFlags(cmd)
	f.output.AddFlag(cmd, "text")
	cmd.Flags().StringVar(&f.workload, "for", "", "render for this pod or workload of the input, given as `KIND/NAME`")
	cmd.Flags().StringVar(&f.file, "file", "", "print only the bytes of the file with this `name` under conf, or this path")
	cmd.Flags().StringVarP(&f.container, "container", "c", "", "with --for, print only what the container of this `name` gets")
	return cmd
}

func (f *renderFlags) run(cmd *cobra.Command) error {
	if f.container != "" && f.workload == "" {
		return cli.Usagef("--container needs --for")
	}
	b, err := f.load(cmd)
	if err != nil {
		return err
	}
	rendering, err := b.Render(f.workload)
	if err != nil {
		return err
	}
	refusal := report(cmd, rendering.Findings)
	if refusal == nil {
		if err := f.narrow(rendering); err != nil {
			return err
		}
	}

	switch out := cli.Stdout(cmd); {
	case f.output.JSON:
		return errors.Join(refusal, out.JSON(rendering))
	case refusal != nil:
		return refusal
	case f.file != "":
		return out.Data(rendering.Files[0].Content())
	default:
		return printFiles(out, rendering.Files)
	}
}

func (f *renderFlags) narrow(rendering *bundle.Rendering) error {
	if f.container != "" {
		if err := rendering.KeepContainer(f.container); err != nil {
			return err
		}
	}
	if f.file != "" {
		return rendering.KeepFile(f.file)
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
