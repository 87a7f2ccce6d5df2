package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/text"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

// version is set for releases with -ldflags "-X github.com/inlay-k8s/inlay/internal/cli.version=v1.2.3".
var version string

// Version returns the program's version: the one that it was linked with, or else the module's.
func Version() string {
	if version != "" {
		return version
	}
	info, ok := debug.ReadBuildInfo()
	if ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

type exitError struct {
	code int
	err  error
}

func (e *exitError) Error() string {
	if e.err == nil {
		return fmt.Sprintf("exit status %d", e.code)
	}
	return e.err.Error()
}

func (e *exitError) Unwrap() error { return e.err }

// Exit returns an error that ends the program with code. With a nil err nothing more is printed.
func Exit(code int, err error) error { return &exitError{code: code, err: err} }

// Usagef returns an error that ends the program with exit 2 and a pointer to --help.
func Usagef(format string, args ...any) error { return Exit(exitUsage, fmt.Errorf(format, args...)) }

// Main runs the command tree on the process's arguments, and exits. The first interrupt or SIGTERM
// cancels the command's context, and the second ends the process.
func Main(root *cobra.Command) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	root.SetIn(interruptible(ctx, os.Stdin))
	os.Exit(Run(ctx, root, os.Args[1:]))
}

// Run runs the command tree on args, prints any error, and returns the exit code.
// An error from before a command's RunE starts is wrong usage.
func Run(ctx context.Context, root *cobra.Command, args []string) int {
	root.Version = Version()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetArgs(append([]string{}, args...)) // given nil, cobra would read os.Args
	root.InitDefaultCompletionCmd(args...)
	started := false
	prepare(root, &started)

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	code := exitFailed
	if exit, ok := errors.AsType[*exitError](err); ok {
		code, err = exit.code, exit.err
	} else if !started {
		code = exitUsage
	} else if ctx.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(ctx))) {
		err = errors.New("interrupted")
	}
	if err != nil {
		Stderr(cmd).Error(err)
		if code == exitUsage {
			Stderr(cmd).Printf("See '%s --help'.\n", cmd.CommandPath())
		}
	}
	return code
}

// prepare notes when a command starts, and makes groups refuse an unknown subcommand, which cobra answers with success.
func prepare(cmd *cobra.Command, started *bool) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return run(cmd, args)
		}
		if cmd.Args != nil {
			cmd.Args = explained(cmd.Args)
		}
	} else if !cmd.Runnable() {
		cmd.Args, cmd.RunE = cobra.ArbitraryArgs, runGroup
	}
	for _, sub := range cmd.Commands() {
		prepare(sub, started)
	}
}

// explained rewords cobra's complaints about the number of arguments, which call a stray file name an unknown command.
func explained(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case check(cmd, args) == nil:
			return nil
		case len(args) == 0:
			return fmt.Errorf("an argument is missing; the usage is: %s", cmd.UseLine())
		case check(cmd, args[:1]) == nil || check(cmd, nil) != nil:
			return fmt.Errorf("too many arguments; the usage is: %s", cmd.UseLine())
		case cmd.Flags().Lookup("filename") != nil:
			return fmt.Errorf("%s takes no arguments; if %q is a file, put -f before it", cmd.CommandPath(), args[0])
		}
		return fmt.Errorf("%s takes no arguments, but was given %q", cmd.CommandPath(), args[0])
	}
}

func runGroup(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return cmd.Help()
	}
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	return Usagef("unknown command %q%s", args[0], text.Hint(args[0], names))
}
