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

// report prints Markdown.
type report struct{ out io.Writer }

func (r *report) note(text string) { fmt.Fprintf(r.out, "\n%s\n", text) }

func (r *report) table(title string, header ...string) {
	fmt.Fprintf(r.out, "\n### %s\n\n", title)
	r.line(header...)
	fmt.Fprintln(r.out, strings.Repeat("|---", len(header))+"|")
}

func (r *report) line(cells ...string) {
	fmt.Fprintln(r.out, "| "+strings.Join(cells, " | ")+" |")
}

func ratio[T ~int64 | ~float64](a, b T) float64 { return float64(a) / float64(b) }

func times(ratio float64) string { return fmt.Sprintf("%.3g×", ratio) }

func mebibytes(bytes int64) string { return fmt.Sprintf("%.0f MiB", float64(bytes)/mebibyte) }

func duration(d time.Duration) string {
	switch {
	case d.Abs() < time.Millisecond:
		return fmt.Sprintf("%d µs", d.Microseconds())
	case d.Abs() < time.Second:
		return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.3g s", d.Seconds())
}

// alternate gives each candidate one turn in each round, so that a change in the machine's speed falls on all alike.
// It returns each candidate's samples.
func alternate[C, S any](rounds int, candidates []C, turn func(C) (S, error)) ([][]S, error) {
	samples := make([][]S, len(candidates))
	for round := range rounds {
		for n := range candidates {
			i := (round + n) % len(candidates)
			sample, err := turn(candidates[i])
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
