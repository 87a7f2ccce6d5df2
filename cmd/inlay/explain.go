package main

import (
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/connect"
	"github.com/inlay-k8s/inlay/internal/cli/explain"
	"github.com/inlay-k8s/inlay/internal/cli/kubeconfig"
)

type explainFlags struct {
	input
	cluster      kubeconfig.Flags
	output       cli.Output
	search, file string
}

func newExplainCommand() *cobra.Command {
	var f explainFlags
	cmd := &cobra.Command{
		Use:   "explain SCHEMA [SECTION[.OPTION]]",
		Short: "Describe a service's options, and the --set path of each",
		Long: `Describe the options of a ConfigSchema: their help, type, default, and the --set path that sets them.
With SCHEMA alone it lists the sections, and with a SECTION that section's options. In a JSON Schema
each map is a section, named by its dotted path.

The schema is read from the cluster or, with -f, from files. SCHEMA may also be the path of a YAML or JSON
file: a ConfigSchema, a JSON Schema, or oslo-config-generator's output. Paths use the name of the file that a
PodConfig gives this schema, or else SCHEMA_conf.`,
		Example: `  inlay explain nova libvirt.virt_type
  inlay explain nova --search quorum
  inlay explain nova-example default -f manifests/examples/nova`,
		Args: cobra.RangeArgs(1, 2),
		ValidArgsFunction: kubeconfig.FirstArg(
			f.cluster.Names(v1alpha1.GroupVersion.WithResource("configschemas"), meta.RESTScopeRoot)),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0], strings.Join(args[1:], "")) },
	}
	f.files.AddFlag(cmd, "the ConfigSchema, in place of the cluster")
	f.cluster.AddFlags(cmd)
	f.output.AddFlag(cmd, "text")
	cmd.Flags().StringVar(&f.search, "search", "", "list the options whose name or help holds these `words`")
	cmd.Flags().StringVar(&f.file, "file", "", "`name` of the file under conf to write paths for")
	return cmd
}

func (f *explainFlags) run(cmd *cobra.Command, name, query string) error {
	source, err := schemaSource(cmd, &f.input, &f.cluster)
	if err != nil {
		return err
	}
	guide, err := source.Guide(cmd.Context(), name, f.file)
	if err != nil {
		return err
	}
	answer, err := guide.Answer(query, f.search)
	if err != nil {
		return err
	}
	return f.output.Print(cmd, answer)
}

// schemaSource finds schemas in files, in any -f input, and in the cluster.
func schemaSource(cmd *cobra.Command, in *input, cluster *kubeconfig.Flags) (*explain.Source, error) {
	source := &explain.Source{Stdin: cmd.InOrStdin()}
	source.Connect = func() (client.Reader, string, error) {
		live, err := connect.ToInlay(cmd.Context(), cluster)
		if err != nil {
			return nil, "", err
		}
		return live, live.Namespace, nil
	}
	if len(in.files.Paths) == 0 {
		return source, nil
	}
	var err error
	source.Input, err = in.load(cmd)
	return source, err
}
