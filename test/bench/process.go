package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"github.com/inlay-k8s/inlay/test/programs"
)

func describeMachine() (string, error) {
	fs, err := procfs.NewDefaultFS()
	if err != nil {
		return "", fmt.Errorf("the benchmark needs Linux's /proc: %w", err)
	}
	cpus, err := fs.CPUInfo()
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%d cores of %s, %s/%s, %s",
		runtime.NumCPU(), cpus[0].ModelName, runtime.GOOS, runtime.GOARCH, runtime.Version()), nil
}

// usage is what a running process has used. Sizes are in bytes.
type usage struct {
	cpu time.Duration
	// resident includes the pages of the program's file, which own leaves out.
	resident, own, peak int64
}

func usageOf(pid int) (usage, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return usage{}, err
	}
	stat, statErr := process.Stat()
	status, err := process.NewStatus()
	return usage{
		cpu:      time.Duration(stat.CPUTime() * float64(time.Second)),
		resident: int64(status.VmRSS), own: int64(status.RssAnon), peak: int64(status.VmHWM),
	}, errors.Join(statErr, err)
}

// background starts a program that runs until the section ends, and returns its process id.
func (b *bench) background(program string, args ...string) (int, error) {
	wrapped, err := programs.KillWithParent(program, b.dir)
	if err != nil {
		return 0, err
	}
	cmd := exec.Command(wrapped, args...)
	cmd.Stderr = os.Stderr
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	b.stops = append(b.stops, func() error {
		err := cmd.Process.Kill()
		_ = cmd.Wait() // It tells only of the kill.
		return err
	})
	return cmd.Process.Pid, nil
}

// command is a whole process to be timed.
type command struct {
	args []string
	// want is text that its output must hold, and exit is its exit code.
	want string
	exit int
}

// cost is what a command used, from its start to its end.
type cost struct {
	wall, cpu time.Duration
	peak      int64
}

func (b *bench) execute(ctx context.Context, c command) (cost, error) {
	measure, err := b.program(ctx, "./test/bench/measure")
	if err != nil {
		return cost{}, err
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return cost{}, err
	}
	defer reader.Close()
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, measure, c.args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = b.dir, &output, &output, []*os.File{writer}
	err = errors.Join(cmd.Run(), writer.Close())
	if cmd.ProcessState.ExitCode() != c.exit || !bytes.Contains(output.Bytes(), []byte(c.want)) {
		line := filepath.Base(c.args[0]) + " " + strings.Join(c.args[1:], " ")
		wrong := fmt.Errorf("%.200s: want exit code %d and %q, got:\n%.1000s", line, c.exit, c.want, &output)
		return cost{}, errors.Join(wrong, err)
	}
	return readCost(reader)
}

func readCost(r io.Reader) (c cost, err error) {
	_, err = fmt.Fscan(r, &c.wall, &c.cpu, &c.peak)
	c.peak <<= 10
	return c, err
}

// timeCommands runs the commands in turns, and returns the median cost of each.
func (b *bench) timeCommands(ctx context.Context, rounds int, commands ...command) ([]cost, error) {
	samples, err := alternate(rounds, commands, func(c command) (cost, error) { return b.execute(ctx, c) })
	var costs []cost
	for _, s := range samples {
		costs = append(costs, cost{
			wall: medianOf(s, func(c cost) time.Duration { return c.wall }),
			cpu:  medianOf(s, func(c cost) time.Duration { return c.cpu }),
			peak: medianOf(s, func(c cost) int64 { return c.peak }),
		})
	}
	return costs, err
}
