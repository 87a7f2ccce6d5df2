package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/inlay-k8s/inlay/certs"
	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/connect"
	"github.com/inlay-k8s/inlay/internal/cli/kubeconfig"
	"github.com/inlay-k8s/inlay/internal/cli/status"
)

func newStatusCommand() *cobra.Command {
	var cluster kubeconfig.Flags
	var output cli.Output
	var everywhere bool
	cmd := &cobra.Command{
		Use:   "status [POD]",
		Short: "Show which pods have their configs, and whether Inlay is well",
		Long: `Status compares running pods with what they would get if they were created now, and tries the
webhook and its certificate. Given a pod, it says for each config why the pod did or did not get it.

It does the work itself, so it also works while Inlay is down, and needs to read the pods' Secrets.
Of a ClusterPodConfig that you may not read, it says only that it applies, and which pods have it.`,
		Example: `  inlay status -n openstack
  inlay status -n openstack nova-compute-x7k2p
  inlay status -A -o json`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: kubeconfig.FirstArg(
			cluster.Names(corev1.SchemeGroupVersion.WithResource("pods"), meta.RESTScopeNamespace),
		),
		RunE: func(cmd *cobra.Command, args []string) error {
			pod := strings.Join(args, "")
			if kind, name, ok := strings.Cut(pod, "/"); ok {
				if !slices.Contains([]string{"po", "pod", "pods"}, strings.ToLower(kind)) {
					return cli.Usagef("%q is not a pod; name one of its pods, or none to see them all", pod)
				}
				pod = name
			}
			if pod != "" && everywhere {
				return cli.Usagef("a pod is in one namespace; give -n and not -A")
			}
			live, err := connect.ToInlay(cmd.Context(), &cluster)
			if err != nil {
				return err
			}
			cache, err := live.Cache(cmd.Context())
			if err != nil {
				return err
			}
			query := status.Query{Namespace: live.Namespace, Pod: pod, AllNamespaces: everywhere}
			report, err := status.Read(cmd.Context(), cache, query)
			if err != nil {
				return err
			}
			result := struct {
				*status.Report
				Certificate certs.Report `json:"certificate"`
			}{report, certs.Health(cmd.Context(), live.Config)}
			switch {
			case cmd.Context().Err() != nil: // An interrupt is no news about the webhook or the certificate.
				return cmd.Context().Err()
			case output.JSON:
				return cli.Stdout(cmd).JSON(result)
			}
			report.Print(cli.Stdout(cmd), pod != "")
			status.PrintHealth(
				cli.Stdout(cmd),
				"Certificate",
				len(result.Certificate.Problems) == 0,
				result.Certificate.String(),
			)
			return nil
		},
	}
	cluster.AddFlags(cmd)
	output.AddFlag(cmd, "text")
	cmd.Flags().BoolVarP(
		&everywhere,
		"all-namespaces",
		"A",
		false,
		"report on every namespace that a config applies to",
	)
	return cmd
}
