// Bench measures Inlay beside its baselines, on Linux, and prints the figures as Markdown.
// A wrong reply or result is an error. A missed target is only reported.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

type row struct {
	name, about string
	run         func(*bench, context.Context) error
}

// The later rows leave more behind, and the last ones time nothing.
var rows = []row{
	{"render", "inlay render against oslo-config-validator", (*bench).render},
	{"commands", "the offline commands, on usual inputs and on ten times those", (*bench).commands},
	{"reviews", "CPU, latency, rate and memory against the defaulter and the floor", (*bench).reviews},
	{"create", "the time added to creating a pod, also by a MutatingAdmissionPolicy", (*bench).create},
	{"promise", "a large Promise, and a large image at first and again", (*bench).promise},
	{"rollout", "from a PodConfig's edit to the start of the rollout", (*bench).rollout},
	{"cluster", "the commands that read a cluster, on a usual one and on ten times that", (*bench).clusterCommands},
	{"configs", "1,000 PodConfigs in the namespace against one", (*bench).configs},
	{"job", "from the start of Zuul's Job to the reconfigure command, if test/node-cluster is up", (*bench).job},
	{"idle", "writes to the API server when nothing changes", (*bench).idle},
	{"scale", "memory with 10,000 injected pods and 15,000 Secrets", (*bench).scale},
	{"agent", "the agent's memory at rest", (*bench).agent},
}

func main() {
	b := new(bench)
	var list strings.Builder
	for _, r := range rows {
		fmt.Fprintf(&list, "\n  %-9s %s", r.name, r.about)
	}
	root := &cobra.Command{
		Use:     "bench [ROW]...",
		Short:   "Measure Inlay beside its baselines",
		Long:    "Bench runs the named rows, or all of them:\n" + list.String(),
		Example: "  make bench\n  make bench ARGS='reviews --profiles /tmp'",
		Args:    cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, names []string) error {
			b.report.out = cmd.OutOrStdout()
			return b.run(cmd, names)
		},
	}
	root.Flags().StringVar(&b.data, "data", filepath.Join(shareddata.Root(), "..", "shared", "data"), "`directory` of the real pods, config files and schemas")
	root.Flags().IntVar(&b.rounds, "rounds", 5, "turns that each contestant gets; figures are medians")
	root.Flags().DurationVar(&b.turn, "turn", 700*time.Millisecond, "length of a turn under load")
	root.Flags().StringVar(&b.profiles, "profiles", "", "`directory` for profiles of inlay serve, taken after the turns")
	root.AddCommand(newLoadCommand())
	cli.Main(root)
}

func (b *bench) run(cmd *cobra.Command, names []string) (err error) {
	for _, name := range names {
		if !slices.ContainsFunc(rows, func(r row) bool { return r.name == name }) {
			return cli.Usagef("there is no row %q", name)
		}
	}
	if b.rounds < 1 {
		return cli.Usagef("--rounds must be 1 or more")
	}
	if err := b.open(cmd.Context()); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.close()) }()

	machine, err := describeMachine()
	if err != nil {
		return err
	}
	fmt.Fprintln(b.report.out, machine)
	var failed []string
	for _, r := range rows {
		if len(names) > 0 && !slices.Contains(names, r.name) || cmd.Context().Err() != nil {
			continue
		}
		start := time.Now()
		if err := r.run(b, cmd.Context()); err != nil {
			cli.Stderr(cmd).Error(fmt.Errorf("%s: %w", r.name, err))
			failed = append(failed, r.name)
		}
		load, _ := os.ReadFile("/proc/loadavg") // It only helps to judge the figures.
		average, _, _ := strings.Cut(string(load), " ")
		cli.Stderr(cmd).Printf("%s took %s; load average %s\n", r.name, time.Since(start).Round(time.Second), average)
	}
	b.report.summarize()
	if len(failed) > 0 {
		return errors.New("these rows failed: " + strings.Join(failed, ", "))
	}
	return cmd.Context().Err()
}
