package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestRun(t *testing.T) {
	for _, test := range []struct {
		args           string
		err            error
		code           int
		stdout, stderr string
	}{
		{args: "group do"},
		{args: "--version", stdout: "tool version "},
		{args: "completion bash", stdout: "# bash completion"},
		{args: "group", stdout: "Usage:"},
		{
			args:   "group do",
			err:    errors.Join(errors.New("one"), errors.New("\x1b[2Jtwo")),
			code:   1,
			stderr: "error: one\n       \\x1b[2Jtwo\n",
		},
		{args: "group do", err: Exit(3, errors.New("rolled back")), code: 3, stderr: "error: rolled back\n"},
		{args: "group do", err: Exit(4, nil), code: 4},
		{args: "group do", err: Usagef("no"), code: 2, stderr: "error: no\nSee 'tool group do --help'.\n"},
		{args: "grup", code: 2, stderr: "error: unknown command \"grup\"; did you mean \"group\"?\nSee 'tool --help'.\n"},
		{args: "group other", code: 2, stderr: "error: unknown command \"other\"\nSee 'tool group --help'.\n"},
		{args: "group do --what", code: 2, stderr: "error: unknown flag: --what\nSee 'tool group do --help'.\n"},
		{
			args:   "group do -o xml",
			code:   2,
			stderr: "error: invalid argument \"xml\" for \"-o, --output\" flag: use text or json\nSee 'tool group do --help'.\n",
		},
	} {
		do := &cobra.Command{Use: "do", RunE: func(*cobra.Command, []string) error { return test.err }}
		new(Output).AddFlag(do, "text")
		root, group := &cobra.Command{Use: "tool"}, &cobra.Command{Use: "group"}
		group.AddCommand(do)
		root.AddCommand(group)
		var stdout, stderr bytes.Buffer
		root.SetOut(&stdout)
		root.SetErr(&stderr)
		code := Run(t.Context(), root, strings.Fields(test.args))
		if code != test.code || !strings.HasPrefix(stdout.String(), test.stdout) || stderr.String() != test.stderr {
			t.Errorf("%s (%v): got exit %d, stdout %.40q, stderr %q", test.args, test.err, code, &stdout, &stderr)
		}
	}
}

func TestInterruptEndsAWaitForStdin(t *testing.T) {
	silent, w := io.Pipe()
	defer w.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	root := &cobra.Command{Use: "tool", RunE: func(cmd *cobra.Command, _ []string) error {
		go interrupt()
		_, err := (&Files{Paths: []string{"-"}}).Load(cmd)
		return err
	}}
	var stderr bytes.Buffer
	root.SetIn(interruptible(ctx, silent))
	root.SetErr(&stderr)
	if code := Run(ctx, root, nil); code != 1 || stderr.String() != "error: interrupted\n" {
		t.Errorf("got exit %d, %q", code, &stderr)
	}
}

func TestSafe(t *testing.T) {
	got := Safe("größe 日本語\t\"a\\b\"\n\r\x1b[0m\u009b\u202e\xff")
	want := "größe 日本語\t\"a\\b\"\n" + `\r\x1b[0m\u009b\u202e\xff`
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPrinterDependsOnTheTerminal(t *testing.T) {
	var pipe, screen bytes.Buffer
	for _, p := range []*Printer{NewPrinter(&pipe), {w: &screen, terminal: true, colour: true}} {
		p.Diff("  + new\n- old\nsame")
		if err := p.Data([]byte("\x1b")); err != nil {
			t.Fatal(err)
		}
	}
	if want := "  + new\n- old\nsame\n\x1b"; pipe.String() != want {
		t.Errorf("in a pipe got %q, want %q", &pipe, want)
	}
	if want := "\x1b[32m  + new\x1b[0m\n\x1b[31m- old\x1b[0m\nsame\n\\x1b"; screen.String() != want {
		t.Errorf("on a terminal got %q, want %q", &screen, want)
	}
}
