package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/explain"
	"github.com/inlay-k8s/inlay/internal/cli/kubeconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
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
With SCHEMA alone it lists the sections, and with a SECTION that section's options.

The schema is read from the cluster or, with -f, from files. SCHEMA may also be the path of a YAML or JSON
file that holds one ConfigSchema. Paths use the name of the file that a PodConfig gives this schema, or else SCHEMA_conf.`,
		Example: `  inlay explain nova libvirt.virt_type
  inlay explain nova --search quorum
  inlay explain nova-example default -f manifests/examples/nova`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: kubeconfig.FirstArg(f.cluster.Names(v1alpha1.GroupVersion.WithResource("configschemas"), meta.RESTScopeRoot)),
		RunE:              func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0], strings.Join(args[1:], "")) },
	}
	f.files.AddFlag(cmd, "the ConfigSchema, in place of the cluster")
	f.cluster.AddFlags(cmd)
	f.output.AddFlag(cmd, "text")
	cmd.Flags().StringVar(&f.search, "search", "", "list the options whose name or help holds these `words`")
	cmd.Flags().StringVar(&f.file, "file", "", "`name` of the file under conf to write paths for")
	return cmd
}

func (f *explainFlags) run(cmd *cobra.Command, name, query string) error {
	if slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) {
		f.files.Paths, name = append(f.files.Paths, name), ""
	}
	read := f.fromCluster
	if len(f.files.Paths) > 0 {
		read = f.fromFiles
	}
	found, configs, err := read(cmd, name)
	if err != nil {
		return err
	}
	guide := explain.Guide{Schema: found, File: cmp.Or(f.file, explain.FileFor(found.Name(), configs))}
	var answer explain.Answer
	if f.search != "" {
		answer, err = guide.Search(f.search, query)
	} else {
		answer, err = guide.Explain(query)
	}
	switch {
	case err != nil:
		return err
	case f.output.JSON:
		return cli.Stdout(cmd).JSON(answer)
	}
	cli.Stdout(cmd).Printf("%s", answer)
	return nil
}

func (f *explainFlags) fromFiles(cmd *cobra.Command, name string) (*schema.Schema, []*v1alpha1.PodConfigSpec, error) {
	b, err := f.load(cmd)
	if err != nil {
		return nil, nil, err
	}
	var specs []*v1alpha1.PodConfigSpec
	for _, n := range b.Namespaces() {
		for _, config := range n.Configs {
			if config.Sidecar == nil {
				specs = append(specs, config.Spec)
			}
		}
	}
	found, err := b.Schema(name)
	return found, specs, err
}

func (f *explainFlags) fromCluster(cmd *cobra.Command, name string) (*schema.Schema, []*v1alpha1.PodConfigSpec, error) {
	live, err := connectToInlay(cmd.Context(), &f.cluster)
	if err != nil {
		return nil, nil, fmt.Errorf("%w\nwith no cluster, give the schema with -f", err)
	}
	var stored v1alpha1.ConfigSchema
	if err := live.Get(cmd.Context(), client.ObjectKey{Name: name}, &stored); apierrors.IsNotFound(err) {
		return nil, nil, fmt.Errorf("the cluster has no ConfigSchema %q; kubectl get configschemas lists them, and inlay schema import makes one", name)
	} else if err != nil {
		return nil, nil, fmt.Errorf("reading ConfigSchema %q: %w", name, err)
	}
	// The PodConfigs only improve the paths, so someone who may not list them still gets an answer.
	var configs v1alpha1.PodConfigList
	if err := live.List(cmd.Context(), &configs, client.InNamespace(live.namespace)); err != nil && !apierrors.IsForbidden(err) {
		return nil, nil, fmt.Errorf("listing PodConfigs: %w", err)
	}
	var specs []*v1alpha1.PodConfigSpec
	for i := range configs.Items {
		specs = append(specs, &configs.Items[i].Spec)
	}
	found, err := schema.Load(&stored)
	return found, specs, err
}
