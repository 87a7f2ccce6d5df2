package main

import (
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/connect"
	"github.com/inlay-k8s/inlay/internal/cli/effective"
	"github.com/inlay-k8s/inlay/internal/cli/kubeconfig"
)

type getFlags struct {
	input
	cluster  kubeconfig.Flags
	output   cli.Output
	workload string
	query    effective.Query
}

func newGetCommand() *cobra.Command {
	var f getFlags
	cmd := &cobra.Command{
		Use:   "get (POD | -f FILE...) [SECTION.OPTION]",
		Short: "Show the value that each option has in a pod, and where it came from",
		Long: `Show the value that a container's program gets for each option, and where it came from: the schema's default,
the base, a config and its version, another file that the program reads, or a variable.

For an oslo file it follows --config-file and --config-dir, on the container's command line or in a script that
it mounts, and then OS_SECTION__OPTION variables. SECTION.OPTION may also be a section, a dotted path into a YAML,
JSON or TOML file, or an option's name alone.

It reads a running pod's rendered Secrets and their inputs, and runs nothing in the pod. With -f it needs no
cluster, and shows what a workload of the input would get.

Values from references, and those that may be credentials, are hidden. Of a base in a Secret, only the options
that a schema knows or that you ask for by name are listed. --show-secrets lifts both.`,
		Example: `  # Why is this option what it is?
  inlay get -n openstack nova-compute-x7k2p libvirt.virt_type

  # All that one file sets
  inlay get -n monitoring prometheus-0 --file prom

  # Before anything is installed
  inlay get -f manifests/examples/nova --for deployment/nova-api default.debug`,
		Args: cobra.MaximumNArgs(2),
		ValidArgsFunction: kubeconfig.FirstArg(
			f.cluster.Names(corev1.SchemeGroupVersion.WithResource("pods"), meta.RESTScopeNamespace)),
		RunE: f.run,
	}
	f.addFlags(cmd, "PodConfigs, their inputs and workloads, in place of the cluster")
	f.addStandInFlags(cmd)
	f.cluster.AddFlags(cmd)
	f.output.AddFlag(cmd, "text")
	flags := cmd.Flags()
	flags.StringVar(&f.workload, "for", "",
		"with -f, the pod or workload of the input, as `KIND/NAME` (default: the only one)")
	flags.StringVar(&f.query.File, "file", "", "show only the file with this `name` under conf, or this path")
	flags.StringVarP(&f.query.Container, "container", "c", "",
		"`name` of the container (default: the first that gets a file)")
	flags.BoolVar(&f.query.Defaults, "defaults", false, "also list the options that nothing sets")
	flags.BoolVar(&f.query.ShowSecrets, "show-secrets", false, "hide nothing")
	return cmd
}

func (f *getFlags) run(cmd *cobra.Command, args []string) error {
	read := f.fromCluster
	if len(f.files.Paths) > 0 {
		read = f.fromFiles
	}
	pod, err := read(cmd, args)
	if err != nil {
		return err
	}
	if err := report(cmd, pod.Findings); err != nil {
		return err
	}
	answer, err := pod.Get(f.query)
	if err != nil {
		return err
	}
	return f.output.Print(cmd, answer)
}

func (f *getFlags) fromFiles(cmd *cobra.Command, args []string) (*effective.Pod, error) {
	if len(args) > 1 {
		return nil, cli.Usagef("with -f, name the workload with --for, and give one option")
	}
	f.query.Option, f.options.Namespace = strings.Join(args, ""), f.cluster.Namespace
	b, err := f.load(cmd)
	if err != nil {
		return nil, err
	}
	return effective.Offline(b, f.workload)
}

func (f *getFlags) fromCluster(cmd *cobra.Command, args []string) (*effective.Pod, error) {
	if len(args) == 0 {
		return nil, cli.Usagef("name a pod, or give manifests with -f")
	}
	for _, flag := range []string{"for", "set", "set-string", "base", "node-labels", "inlay-namespace"} {
		if cmd.Flags().Changed(flag) {
			return nil, cli.Usagef("--%s needs -f", flag)
		}
	}
	f.query.Option = strings.Join(args[1:], "")
	live, err := connect.ToInlay(cmd.Context(), &f.cluster)
	if err != nil {
		return nil, err
	}
	cache, err := live.Cache(cmd.Context())
	if err != nil {
		return nil, err
	}
	return effective.FromCluster(cmd.Context(), cache, live.Namespace, args[0])
}
