package promises

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/promise"
)

// Print writes reports, and returns an error if any rejects.
func Print(out *cli.Printer, reports []*promise.Report, asJSON bool) error {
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
		name := strings.Join(strings.Fields(r.Name), " ")
		fmt.Fprintf(w, "%s\t%s\t%s\t%d\n", r.Kind, name, r.Verdict, len(r.Findings))
	}
	_ = w.Flush() // It writes to memory.
	out.Printf("%s", table.String())

	// The rejected come last, where a long output leaves them in view.
	var remedies []string
	for _, verdict := range []promise.Verdict{promise.Warn, promise.Reject} {
		for _, r := range reports {
			if r.Verdict != verdict {
				continue
			}
			printFindings(out, r)
			if r.Remedy != "" && !slices.Contains(remedies, r.Remedy) {
				remedies = append(remedies, r.Remedy)
			}
		}
	}
	for _, remedy := range remedies {
		out.Printf("\n%s\n", remedy)
	}
}

func printFindings(out *cli.Printer, r *promise.Report) {
	styles := map[promise.Verdict]cli.Style{promise.Reject: cli.Red, promise.Warn: cli.Yellow}
	out.Styled(cli.Bold, "\n%s/%s\n", r.Kind, r.Name)
	for _, f := range r.Findings {
		out.Styled(styles[f.Verdict], "  %s: ", f.Verdict)
		out.Printf("%s\n", strings.ReplaceAll(f.String(), "\n", " "))
	}
	if r.Allowed != "" {
		out.Printf("  allowed by its annotation: %q\n", r.Allowed)
	}
}
