package main

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"time"

	"github.com/inlay-k8s/inlay/test/programs"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

// job needs a kubelet, so an end-to-end test takes the samples, on a node cluster that is up already.
func (b *bench) job(ctx context.Context) error {
	ways := [][2]string{
		{"run", "From the start of `config-update run` to the reconfigure command"},
		{"trigger", "The same from `config-update trigger`, with the start of the Job's pod"},
	}
	inCheckout := func(program string, args ...string) (string, error) {
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Dir = shareddata.Root()
		return programs.Output(cmd)
	}
	if _, err := inCheckout("test/node-cluster", "run", "true"); err != nil {
		b.report.note("Section job is skipped: it needs `test/node-cluster up`.")
		return nil
	}
	log, err := inCheckout("make", "e2e-dev", "RUN=TestTimeToReconfigure", fmt.Sprint("BENCH_SAMPLES=", b.rounds))
	if err != nil {
		return fmt.Errorf("%w\n%s", err, log)
	}
	b.report.table("Zuul's Job", "Work", "Time")
	for _, way := range ways {
		var samples []time.Duration
		sample := regexp.MustCompile(way[0] + ` reached the scheduler in (\S+)`)
		for _, match := range sample.FindAllStringSubmatch(log, -1) {
			if took, err := time.ParseDuration(match[1]); err == nil {
				samples = append(samples, took)
			}
		}
		if len(samples) != b.rounds {
			return fmt.Errorf("want %d samples of %s in:\n%s", b.rounds, way[0], log)
		}
		b.report.line(way[1], duration(median(samples)))
	}
	return nil
}
