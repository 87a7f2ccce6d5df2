package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/certs"
	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/kubeconfig"
	"github.com/inlay-k8s/inlay/internal/revision"
	"github.com/inlay-k8s/inlay/internal/survey"
)

type status struct {
	Configs []*survey.Report `json:"configs"`
	Webhook struct {
		Answers bool   `json:"answers"`
		Detail  string `json:"detail"`
	} `json:"webhook"`
	Certificate certs.Report `json:"certificate"`
}

func newStatusCommand() *cobra.Command {
	var cluster kubeconfig.Flags
	var output cli.Output
	var everywhere bool
	cmd := &cobra.Command{
		Use:   "status [POD]",
		Short: "Show which pods have their configs, and whether Inlay is well",
		Long: `Status compares running pods with what they would get if they were created now, and tries the
webhook and its certificate. Given a pod, it says for each config why the pod did or did not get it.

It does the work itself, so it also works while Inlay is down, and needs to read the pods' Secrets.`,
		Example: `  inlay status -n openstack
  inlay status -n openstack nova-compute-x7k2p
  inlay status -A -o json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: kubeconfig.FirstArg(cluster.Names(corev1.SchemeGroupVersion.WithResource("pods"), meta.RESTScopeNamespace)),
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
			live, err := connectToInlay(cmd.Context(), &cluster)
			if err != nil {
				return err
			}
			s, err := readStatus(cmd.Context(), live, pod, everywhere)
			if err != nil {
				return err
			}
			if output.JSON {
				return cli.Stdout(cmd).JSON(s)
			}
			s.print(cli.Stdout(cmd), pod != "")
			return nil
		},
	}
	cluster.AddFlags(cmd)
	output.AddFlag(cmd, "text")
	cmd.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "report on every namespace that holds a config")
	return cmd
}

func readStatus(ctx context.Context, live *connection, pod string, everywhere bool) (*status, error) {
	var err error
	namespace := live.namespace
	namespaces := []string{namespace}
	if everywhere {
		if namespaces, err = namespacesWithConfigs(ctx, live); err != nil {
			return nil, err
		}
	} else if apierrors.IsNotFound(live.Get(ctx, client.ObjectKey{Name: namespace}, new(corev1.Namespace))) {
		return nil, fmt.Errorf("the cluster has no namespace %q", namespace)
	}

	s := new(status)
	for _, namespace = range namespaces {
		reports, err := survey.Reports(ctx, live, namespace, pod)
		if err != nil {
			return nil, err
		}
		s.Configs = append(s.Configs, reports...)
	}
	// With -A this is one that holds a config, if any does.
	s.Webhook.Answers, s.Webhook.Detail = survey.Probe(ctx, live, namespace)
	if s.Certificate, err = certs.Inspect(ctx, live.config); errors.Is(err, certs.ErrNotInstalled) {
		s.Certificate.Problems = []string{err.Error()}
	} else if err != nil {
		s.Certificate.Problems = []string{"could not be looked at: " + err.Error()}
	}
	return s, ctx.Err() // An interrupt is no news about the webhook or the certificate.
}

func namespacesWithConfigs(ctx context.Context, live client.Reader) ([]string, error) {
	found := map[string]bool{}
	for _, kind := range []string{v1alpha1.PodConfigKind, v1alpha1.ZuulTenantConfigKind} {
		list := revision.MetadataList(v1alpha1.GroupVersion.WithKind(kind))
		if err := live.List(ctx, list); err != nil {
			return nil, err
		}
		for _, config := range list.Items {
			found[config.Namespace] = true
		}
	}
	return slices.Sorted(maps.Keys(found)), nil
}

func (s *status) print(out *cli.Printer, onePod bool) {
	if len(s.Configs) == 0 {
		out.Printf("No configs.\n")
	} else if !onePod {
		var text strings.Builder
		table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
		fmt.Fprintln(table, "NAMESPACE\tCONFIG\tREADY\tCURRENT\tSTALE\tMISSED\tSTATUS")
		for _, r := range s.Configs {
			message, _, _ := strings.Cut(r.Message, "\n")
			fmt.Fprintf(table, "%s\t%s/%s\t%s\t%d\t%d\t%d\t%s\n", r.Namespace, r.Kind, r.Name, r.Ready, r.Counts.Current, r.Counts.Stale, r.Counts.Missed, message)
		}
		table.Flush()
		out.Printf("%s\n", text.String())
	}

	styles := map[survey.State]cli.Style{survey.Current: cli.Green, survey.Stale: cli.Yellow, survey.Missed: cli.Red, survey.NotSelected: cli.Faint}
	for _, r := range s.Configs {
		for _, pods := range r.Pods {
			if pods.State == survey.Current && !onePod {
				continue
			}
			out.Printf("%s/%s: %s: ", r.Kind, r.Name, survey.Pods(pods.Names))
			out.Styled(styles[pods.State], "%s", pods.State)
			out.Printf(": %s\n", pods.Why)
		}
	}

	out.Printf("Webhook:     ")
	out.Styled(map[bool]cli.Style{true: cli.Green, false: cli.Red}[s.Webhook.Answers], "%s\n", s.Webhook.Detail)
	out.Printf("Certificate: ")
	switch c := s.Certificate; {
	case len(c.Problems) > 0:
		out.Styled(cli.Red, "%s\n", strings.Join(c.Problems, "; "))
	case c.Mode == "":
		out.Printf("from files, outside the cluster\n")
	default:
		out.Styled(cli.Green, "%s, valid until %s\n", c.Mode, c.Expires.Format(time.RFC3339))
	}
}
