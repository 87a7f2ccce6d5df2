package status

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
)

var styles = map[observe.State]cli.Style{
	observe.Current: cli.Green, observe.Stale: cli.Yellow, observe.Missed: cli.Red,
	NotSelected: cli.Faint, Unknown: cli.Faint,
}

// Print gives a table of the configs and the pods that are not current, or all that is known of one pod.
func (r *Report) Print(out *cli.Printer, onePod bool) {
	if len(r.Configs) == 0 {
		out.Printf("No configs.\n")
	} else if !onePod {
		out.Printf("%s\n", r.table())
	}
	for _, c := range r.Configs {
		for _, pods := range c.Pods {
			if pods.State == observe.Current && !onePod {
				continue
			}
			out.Printf("%s/%s: %s: ", c.Kind, c.Name, observe.NamePods(pods.Names))
			out.Styled(styles[pods.State], "%s", pods.State)
			out.Printf(": %s\n", pods.Why)
			if pods.Next != "" {
				out.Printf("  %s\n", pods.Next)
			}
		}
	}
	PrintHealth(out, "Webhook", r.Webhook.Answers, r.Webhook.Detail)
}

func (r *Report) table() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "NAMESPACE\tCONFIG\tREADY\tCURRENT\tSTALE\tMISSED\tSTATUS")
	for _, c := range r.Configs {
		message, _, _ := strings.Cut(c.Message, "\n")
		counts := fmt.Sprintf("%d\t%d\t%d", c.Counts.Current, c.Counts.Stale, c.Counts.Missed)
		if c.Hidden {
			counts = "?\t?\t?"
		}
		fmt.Fprintf(table, "%s\t%s/%s\t%s\t%s\t%s\n", c.Namespace, c.Kind, c.Name, c.Ready, counts, message)
	}
	table.Flush()
	return text.String()
}

// PrintHealth gives one line on a part of the installation.
func PrintHealth(out *cli.Printer, part string, healthy bool, detail string) {
	style := cli.Red
	if healthy {
		style = cli.Green
	}
	out.Printf("%-13s", part+":")
	out.Styled(style, "%s\n", detail)
}
