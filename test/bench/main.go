package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
)

// A section prints one or two tables. Each gets an API server and an Inlay of its own.
type section struct {
	name, about string
	run         func(*bench, context.Context) error
}

var sections = []section{
	{"create", "the time and API calls added to creating a pod", (*bench).create},
	{"reviews", "CPU, latency and memory of reviews, beside a stock webhook", (*bench).reviews},
	{"controller", "the controller's API calls for events that do not concern it", (*bench).controller},
	{"memory", "memory in a large cluster", (*bench).memory},
	{"configs", "reviews and writes beside many PodConfigs", (*bench).configs},
	{"promise", "reviews of a large Promise and of a large image", (*bench).promise},
	{"render", "inlay render beside oslo-config-validator, if that is installed", (*bench).render},
	{"commands", "the offline commands, on usual inputs and on ten times those", (*bench).commands},
	{"cluster", "the commands that read a cluster, likewise", (*bench).clusterCommands},
	{"job", "Zuul's Job up to the reconfigure command, if test/node-cluster is up", (*bench).job},
}

var defaultSections = []string{"create", "reviews", "controller", "memory"}

func main() {
	b := new(bench)
	var list strings.Builder
	for _, s := range sections {
		fmt.Fprintf(&list, "\n  %-10s %s", s.name, s.about)
	}
	root := &cobra.Command{
		Use:     "bench [all | SECTION...]",
		Short:   "Measure Inlay beside its baselines",
		Long:    "Bench runs the named sections, or else the first four:\n" + list.String(),
		Example: "  make bench\n  make bench ARGS='reviews --profiles /tmp'",
		Args:    cobra.ArbitraryArgs,
		RunE:    b.run,
	}
	flags := root.Flags()
	flags.IntVar(&b.burstPods, "burst", 160, "pods in a burst, in section create")
	flags.IntVar(&b.configCount, "configs", 1000, "PodConfigs in one namespace, in sections create and configs")
	flags.IntVar(&b.baseCount, "bases", 200, "workloads that each have a base of their own, in section controller")
	flags.IntVar(&b.podCount, "pods", 10000, "pods in section memory, in steps of 100")
	flags.IntVar(&b.secretCount, "secrets", 15000, "Secrets in section memory")
	flags.IntVar(&b.rounds, "rounds", 3, "turns that each of the things compared gets; figures are medians")
	flags.DurationVar(&b.turn, "turn", time.Second, "length of a turn under load")
	flags.StringVar(&b.profiles, "profiles", "", "`directory` for profiles of inlay serve, taken after the turns")
	root.AddCommand(newLoadCommand())
	cli.Main(root)
}

func selectSections(names []string) ([]section, error) {
	if slices.Contains(names, "all") {
		return sections, nil
	}
	if len(names) == 0 {
		names = defaultSections
	}
	var selected []section
	for _, name := range names {
		i := slices.IndexFunc(sections, func(s section) bool { return s.name == name })
		if i < 0 {
			return nil, cli.Usagef("there is no section %q", name)
		}
		selected = append(selected, sections[i])
	}
	return selected, nil
}

func (b *bench) run(cmd *cobra.Command, names []string) error {
	ctx := cmd.Context()
	selected, err := selectSections(names)
	if err != nil {
		return err
	}
	if min(b.rounds, b.burstPods, b.configCount, b.baseCount) < 1 || b.podCount < 100 {
		return cli.Usagef("--rounds, --burst, --configs and --bases must be 1 or more, and --pods 100 or more")
	}
	machine, err := describeMachine()
	if err != nil {
		return err
	}
	b.report.out = cmd.OutOrStdout()
	b.report.note(machine)

	b.dir, err = os.MkdirTemp("", "inlay-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if err := b.prepare(ctx); err != nil {
		return err
	}

	var errs []error
	for _, s := range selected {
		start := time.Now()
		if err := errors.Join(s.run(b, ctx), b.stopServers()); err != nil {
			errs = append(errs, fmt.Errorf("section %s: %w", s.name, err))
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		cli.Stderr(cmd).Printf("Section %s took %s.\n", s.name, time.Since(start).Round(time.Second))
	}
	return errors.Join(errs...)
}
