package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/manifest"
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
	cmd.Flags().BoolVar(&f.none, "no-images", false, "fetch no image: look only at commands, arguments, variables and ConfigMaps")
	cmd.Flags().StringSliceVar(&f.registries, "registries", []string{"*"}, "fetch images only from these `hosts`; wildcards and ports are allowed")
}

// checker returns a Checker that logs in to registries with pull secrets, or else as Docker would.
func (f *imageFlags) checker(cmd *cobra.Command, mode promise.Mode, objects promise.Objects) (*promise.Checker, error) {
	hosts := image.Hosts(f.registries)
	if err := hosts.Validate(); err != nil {
		return nil, cli.Usagef("--registries: %v", err)
	}
	checker := &promise.Checker{Mode: mode, Objects: objects}
	if f.none || hosts.None() {
		return checker, nil
	}
	var mu sync.Mutex
	progress := func(reference string, size int64) {
		const noticeable = 16 << 20
		if size >= noticeable {
			mu.Lock()
			defer mu.Unlock()
			cli.Stderr(cmd).Styled(cli.Faint, "reading a layer of %d MiB from %s\n", size>>20, reference)
		}
	}
	checker.Images = image.NewFetcher(image.Options{Hosts: hosts, Keychain: authn.DefaultKeychain, OnScan: progress})
	return checker, nil
}

func addModeFlag(cmd *cobra.Command) *promise.Mode {
	mode := promise.Enforce
	cmd.Flags().Var(&mode, "mode", "what is rejected: Enforce (readers), Warn (nothing) or Strict (warnings too)")
	return &mode
}

// givenObjects is the ConfigMaps and Secrets among a command's files. One with no namespace is in every namespace.
type givenObjects []manifest.Document

func (g givenObjects) find(kind, namespace, name string, into any) error {
	for _, d := range slices.Backward(g) {
		if d.Kind == kind && d.Group() == "" && d.Name == name && (d.Namespace == "" || d.Namespace == namespace) {
			return d.DecodeKnown(into)
		}
	}
	return fmt.Errorf("%w; give it with -f", promise.ErrNotFound)
}

func (g givenObjects) ConfigMap(_ context.Context, namespace, name string) (*corev1.ConfigMap, error) {
	var configMap corev1.ConfigMap
	return &configMap, g.find("ConfigMap", namespace, name, &configMap)
}

func (g givenObjects) Secret(_ context.Context, namespace, name string) (*corev1.Secret, error) {
	var secret corev1.Secret
	err := g.find("Secret", namespace, name, &secret)
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	for key, text := range secret.StringData {
		secret.Data[key] = []byte(text)
	}
	return &secret, err
}

func isKratix(d manifest.Document, kind string) bool {
	return d.Group() == promise.Kratix.Group && d.Kind == kind
}

// printReports writes the reports, and fails if any rejects.
func printReports(cmd *cobra.Command, reports []*promise.Report, asJSON bool) error {
	if err := cmd.Context().Err(); err != nil {
		return err
	}
	out := cli.Stdout(cmd)
	if asJSON {
		if err := out.JSON(map[string][]*promise.Report{"reports": reports}); err != nil {
			return err
		}
	} else {
		printReportTable(out, reports)
	}
	rejected := 0
	for _, r := range reports {
		if r.Verdict == promise.Reject {
			rejected++
		}
	}
	if rejected > 0 {
		return fmt.Errorf("%d of %d rejected", rejected, len(reports))
	}
	return nil
}

func printReportTable(out *cli.Printer, reports []*promise.Report) {
	var table strings.Builder
	w := tabwriter.NewWriter(&table, 0, 0, 3, ' ', 0)
	fmt.Fprintln(w, "KIND\tNAME\tVERDICT\tFINDINGS")
	for _, r := range reports {
		fmt.Fprintf(w, "%s\t%s\t%s\t%d\n", r.Kind, strings.Join(strings.Fields(r.Name), " "), r.Verdict, len(r.Findings))
	}
	_ = w.Flush() // It writes to memory.
	out.Printf("%s", table.String())

	styles := map[promise.Verdict]cli.Style{promise.Reject: cli.Red, promise.Warn: cli.Yellow}
	var remedies []string
	for _, r := range reports {
		if len(r.Findings) == 0 {
			continue
		}
		out.Styled(cli.Bold, "\n%s/%s\n", r.Kind, r.Name)
		for _, f := range r.Findings {
			out.Styled(styles[f.Verdict], "  %s: ", f.Verdict)
			out.Printf("%s\n", strings.ReplaceAll(f.String(), "\n", " "))
		}
		if r.Allowed != "" {
			out.Printf("  allowed by its annotation: %q\n", r.Allowed)
		}
		if r.Remedy != "" && !slices.Contains(remedies, r.Remedy) {
			remedies = append(remedies, r.Remedy)
		}
	}
	for _, remedy := range remedies {
		out.Printf("\n%s\n", remedy)
	}
}
