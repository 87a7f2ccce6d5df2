package rollouts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
)

// maxListed is how many workloads are listed. Those that are current or waiting are the first to be left out.
const maxListed = 20

var styles = map[rollout.Status]cli.Style{
	rollout.Current: cli.Green, rollout.Updating: cli.Yellow, rollout.Waiting: cli.Faint,
	rollout.Kept: cli.Faint, rollout.Held: cli.Red, rollout.Failed: cli.Red,
}

// Display shows statuses one after another. On a terminal each takes the place of the last.
// Elsewhere only the lines that have changed are printed.
type Display struct {
	Out   *cli.Printer
	shown []cli.Line
}

// Show shows a status.
func (d *Display) Show(s *Status) {
	lines := s.lines()
	if d.Out.Redraw(len(d.shown), lines) {
		d.shown = lines
		return
	}
	for _, line := range lines {
		if !slices.Contains(d.shown, line) {
			d.Out.Styled(line.Style, "%s\n", line.Text)
		}
	}
	d.shown = lines
}

func (s *Status) lines() []cli.Line {
	workloads := slices.Clone(s.Workloads)
	current, width := 0, 0
	for _, w := range workloads {
		width = max(width, len(w.Name))
		if w.Status == rollout.Current {
			current++
		}
	}
	if len(workloads) > maxListed {
		workloads = slices.DeleteFunc(workloads, func(w Workload) bool { return w.Detail == "" })
	}

	heading := fmt.Sprintf("%s, version %d: %s; %d of %d workloads are current",
		s.Config, s.Version, s.Reason, current, len(s.Workloads))
	lines := []cli.Line{{Text: heading}}
	for _, w := range workloads[:min(len(workloads), maxListed)] {
		text := fmt.Sprintf("  %-*s  %-8s  %s", width, w.Name, w.Status, w.Detail)
		lines = append(lines, cli.Line{Style: styles[w.Status], Text: strings.TrimRight(text, " ")})
	}
	return lines
}

// Conclude prints the logs of the containers that failed, and the message unless that is an error.
func (d *Display) Conclude(s *Status) {
	for _, w := range s.Workloads {
		if w.Log != "" {
			d.Out.Printf("\nThe end of the log of the container that failed in %s:\n", w.Name)
			d.Out.Styled(cli.Faint, "%s\n", strings.TrimRight(w.Log, "\n"))
		}
	}
	if s.Err() == nil {
		d.Out.Printf("%s\n", s.Message)
	}
}
