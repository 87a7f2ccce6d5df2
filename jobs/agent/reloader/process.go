package reloader

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/inlay-k8s/inlay/internal/podconfig/reload"
)

const (
	// startupGrace is how long a new process may take to install its signal handler.
	startupGrace = 30 * time.Second
	// clockTick is the unit of times in /proc.
	clockTick = 10 * time.Millisecond
)

// process is what /proc/PID/stat says of one.
type process struct {
	pid int
	// started is counted from the node's boot.
	started time.Duration
	// caught has a bit for each signal that it has a handler for.
	caught uint64
}

// mainProcess returns the oldest process of the container that mounts a marker, or nil if it has none.
// The marker is a directory on this pod's own file system, so no other container on the node has that mount.
func mainProcess(output, marker string) (*process, error) {
	var volume unix.Stat_t
	if err := unix.Stat(output, &volume); err != nil {
		return nil, err
	}
	device := uint64(volume.Dev) //nolint:unconvert // Its type differs between systems.
	mount := fmt.Appendf(nil, " %d:%d /%s %s ", unix.Major(device), unix.Minor(device), marker, reload.MarkerPath)
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, err
	}
	var oldest *process
	for _, entry := range entries {
		p := readProcess(entry.Name())
		if p == nil || oldest != nil && !p.olderThan(oldest) {
			continue
		}
		mounts, _ := os.ReadFile("/proc/" + entry.Name() + "/mountinfo") // A process that has ended has none.
		if bytes.Contains(mounts, mount) {
			oldest = p
		}
	}
	return oldest, nil
}

func (p *process) olderThan(other *process) bool {
	return p.started < other.started || p.started == other.started && p.pid < other.pid
}

// readProcess returns nil for an entry of /proc that is not a running process.
func readProcess(name string) *process {
	pid, err := strconv.Atoi(name)
	if err != nil {
		return nil
	}
	stat, _ := os.ReadFile("/proc/" + name + "/stat")
	// These are the numbers that proc(5) gives the fields. The second is a name in brackets, and may hold anything.
	const afterName, startTime, sigCatch = 3, 22, 34
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= sigCatch-afterName {
		return nil
	}
	ticks, _ := strconv.ParseInt(fields[startTime-afterName], 10, 64)
	caught, _ := strconv.ParseUint(fields[sigCatch-afterName], 10, 64)
	return &process{pid: pid, started: time.Duration(ticks) * clockTick, caught: caught}
}

// mayNotHandleYet reports whether a signal might end a process that is still starting. An older process
// gets the signal even with no handler, because an init such as tini waits for signals without one.
func (p *process) mayNotHandleYet(signal unix.Signal) bool {
	text, _ := os.ReadFile("/proc/uptime")
	seconds, _, _ := strings.Cut(string(text), " ")
	uptime, err := time.ParseDuration(seconds + "s")
	return p.caught&(1<<(signal-1)) == 0 && err == nil && uptime-p.started < startupGrace
}
