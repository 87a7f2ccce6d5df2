package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

const mebibyte = 1 << 20

// report prints each row's tables as they come, and the targets at the end.
type report struct {
	out     io.Writer
	targets [][]string
}

func (r *report) table(title string, header ...string) {
	fmt.Fprintf(r.out, "\n%s\n\n", title)
	r.line(header...)
	fmt.Fprintln(r.out, strings.Repeat("|---", len(header))+"|")
}

func (r *report) line(cells ...string) {
	fmt.Fprintln(r.out, "| "+strings.Join(cells, " | ")+" |")
}

func (r *report) target(work, want, got string, met bool) {
	verdict := "**missed**"
	if met {
		verdict = "met"
	}
	r.targets = append(r.targets, []string{work, want, got, verdict})
}

// unmeasured notes a target that this machine lacks something for.
func (r *report) unmeasured(work, want, why string) {
	r.targets = append(r.targets, []string{work, want, why, "not measured"})
}

func (r *report) atLeast(work string, want, got float64) {
	r.target(work, fmt.Sprintf("at least %g×", want), times(got), got >= want)
}

func (r *report) atMost(work string, want, got float64) {
	r.target(work, fmt.Sprintf("at most %g×", want), times(got), got <= want)
}

func (r *report) within(work string, want, got time.Duration) {
	r.target(work, duration(want), duration(got), got <= want)
}

func (r *report) fits(work string, want, got int64) {
	r.target(work, memory(want), memory(got), got <= want)
}

func (r *report) summarize() {
	r.table("Targets", "Work", "Target", "Measured", "")
	for _, cells := range r.targets {
		r.line(cells...)
	}
}

func ratio[T ~int64 | ~float64](a, b T) float64 { return float64(a) / float64(b) }

func times(ratio float64) string { return fmt.Sprintf("%.3g×", ratio) }

func memory(bytes int64) string { return fmt.Sprintf("%.0f MiB", float64(bytes)/mebibyte) }

func duration(d time.Duration) string {
	switch {
	case d.Abs() < time.Millisecond:
		return fmt.Sprintf("%d µs", d.Microseconds())
	case d.Abs() < time.Second:
		return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.3g s", d.Seconds())
}

// alternate gives each contestant one turn in each round, so that a change in the machine's speed falls on all alike.
// It returns each contestant's samples.
func alternate[C, S any](rounds int, contestants []C, turn func(C) (S, error)) ([][]S, error) {
	samples := make([][]S, len(contestants))
	for round := range rounds {
		for n := range contestants {
			i := (round + n) % len(contestants)
			sample, err := turn(contestants[i])
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], sample)
		}
	}
	return samples, nil
}

func medianOf[S any, T cmp.Ordered](samples []S, figure func(S) T) T {
	figures := make([]T, len(samples))
	for i, sample := range samples {
		figures[i] = figure(sample)
	}
	return median(figures)
}

func median[T cmp.Ordered](figures []T) T {
	return slices.Sorted(slices.Values(figures))[len(figures)/2]
}
