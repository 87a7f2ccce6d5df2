package rollouts

import (
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
	"github.com/inlay-k8s/inlay/test/must"
)

// openTerminal returns a pseudo-terminal, and the end from which its output is read.
func openTerminal(t *testing.T) (terminal, screen *os.File) {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	must.Do(t, err)
	t.Cleanup(func() { screen.Close() })
	must.Do(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	must.Do(t, err)
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must.Do(t, err)
	return terminal, screen
}

func TestEachStatusReplacesTheLastOnATerminal(t *testing.T) {
	t.Setenv("NO_COLOR", "")
	t.Setenv("TERM", "xterm")
	terminal, screen := openTerminal(t)
	display := &Display{Out: cli.NewPrinter(terminal)}
	show := func(reason string, status rollout.Status) {
		display.Show(&Status{Config: "app", Version: 2, Reason: reason, Workloads: []Workload{{Name: "a", Status: status}}})
	}
	show("Rolling", rollout.Updating)
	show("Applied", rollout.Current)
	must.Do(t, terminal.Close())

	got, _ := io.ReadAll(screen) // Linux ends a closed terminal's output with an error.
	const noWrap, wrap, eraseTwoLines = "\x1b[?7l", "\x1b[?7h", "\x1b[2A\x1b[J"
	want := noWrap + "app, version 2: Rolling; 0 of 1 workloads are current\r\n\x1b[33m  a  updating\x1b[0m\r\n" + wrap +
		eraseTwoLines +
		noWrap + "app, version 2: Applied; 1 of 1 workloads are current\r\n\x1b[32m  a  current\x1b[0m\r\n" + wrap
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Error(diff)
	}
}
