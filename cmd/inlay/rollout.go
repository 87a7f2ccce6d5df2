package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/connect"
	"github.com/inlay-k8s/inlay/internal/cli/kubeconfig"
	"github.com/inlay-k8s/inlay/internal/cli/rollouts"
)

func newRolloutCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollout",
		Short: "Follow, undo, retry or pause the rollout of a config",
		Long:  "NAME is a PodConfig's name, or clusterpodconfig/NAME.",
		Example: `  inlay rollout status prometheus --wait
  inlay rollout status clusterpodconfig/ca-bundle
  inlay rollout undo prometheus`,
	}
	var to int64
	undo := rolloutAction(&cobra.Command{
		Use:   "undo NAME",
		Short: "Put an earlier spec back",
		Long: `Undo gives the config the spec of an earlier version, which is then rolled out like any other change.
It creates a deleted config again. If Helm or a GitOps tool owns the config, revert it there too.`,
		Example: `  inlay rollout undo prometheus
  inlay rollout undo prometheus --to 3`,
	}, func(t *rollouts.Target, ctx context.Context) (string, error) { return t.Undo(ctx, to) })
	undo.Flags().Int64Var(&to, "to", 0, "`number` of the version (default: the last that did not fail)")

	retry := rolloutAction(&cobra.Command{
		Use:     "retry NAME",
		Short:   "Try a change again that failed, or that was taken back",
		Long:    "Retry adds one to spec.rollout.attempt, which makes a new version of the same spec.",
		Example: "  inlay rollout retry prometheus",
	}, (*rollouts.Target).Retry)
	pause := rolloutAction(&cobra.Command{
		Use:     "pause NAME",
		Short:   "Start no further workload",
		Long:    "Pause sets spec.rollout.paused. A workload that is being rolled finishes, and goes back if it fails.",
		Example: "  inlay rollout pause prometheus",
	}, func(t *rollouts.Target, ctx context.Context) (string, error) { return t.SetPaused(ctx, true) })
	resume := rolloutAction(&cobra.Command{
		Use:     "resume NAME",
		Short:   "Go on with a paused rollout",
		Example: "  inlay rollout resume prometheus",
	}, func(t *rollouts.Target, ctx context.Context) (string, error) { return t.SetPaused(ctx, false) })

	cmd.AddCommand(newRolloutStatusCommand(), newRolloutHistoryCommand(), undo, retry, pause, resume)
	return cmd
}

// onTarget makes a command take the name of a config, and run with that.
func onTarget(cmd *cobra.Command, run func(*cobra.Command, *rollouts.Target) error) *cobra.Command {
	var cluster kubeconfig.Flags
	cluster.AddFlags(cmd)
	names := cluster.Names(v1alpha1.GroupVersion.WithResource("podconfigs"), meta.RESTScopeNamespace)
	cmd.Args, cmd.ValidArgsFunction = cobra.ExactArgs(1), kubeconfig.FirstArg(names)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		live, err := connect.ToInlay(cmd.Context(), &cluster)
		if err != nil {
			return err
		}
		cache, err := live.Cache(cmd.Context())
		if err != nil {
			return err
		}
		target, err := rollouts.NewTarget(cache, live.Namespace, args[0])
		if err != nil {
			return err
		}
		return run(cmd, target)
	}
	return cmd
}

func rolloutAction(cmd *cobra.Command, act func(*rollouts.Target, context.Context) (string, error)) *cobra.Command {
	return onTarget(cmd, func(cmd *cobra.Command, target *rollouts.Target) error {
		done, err := act(target, cmd.Context())
		if err == nil {
			cli.Stdout(cmd).Printf("%s\n", done)
		}
		return err
	})
}

func newRolloutStatusCommand() *cobra.Command {
	var (
		output  cli.Output
		wait    bool
		timeout time.Duration
	)
	cmd := onTarget(&cobra.Command{
		Use:   "status NAME",
		Short: "Show how far a config's change has come",
		Long: `Status lists the config's workloads, and after a failure the end of the failed container's log.
It exits 1 if the change has failed or cannot go on. It needs to read the Secrets that the pods use.`,
		Example: "  kubectl apply -f podconfig.yaml && inlay rollout status prometheus --wait",
	}, func(cmd *cobra.Command, target *rollouts.Target) error {
		ctx := cmd.Context()
		if timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeoutCause(ctx, timeout, errors.New("the rollout did not end within --timeout"))
			defer cancel()
		}
		display := &rollouts.Display{Out: cli.Stdout(cmd)}
		show := display.Show
		if output.JSON {
			show = func(*rollouts.Status) {}
		}
		status, err := target.Follow(ctx, wait, show)
		if err != nil {
			return err
		}
		if output.JSON {
			return errors.Join(cli.Stdout(cmd).JSON(status), status.Err())
		}
		display.Conclude(status)
		return status.Err()
	})
	output.AddFlag(cmd, "text")
	cmd.Flags().BoolVarP(&wait, "wait", "w", false, "show progress until the rollout has ended")
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "give up after this long (default: never)")
	return cmd
}

func newRolloutHistoryCommand() *cobra.Command {
	var output cli.Output
	cmd := onTarget(&cobra.Command{
		Use:     "history NAME",
		Short:   "List a config's versions, with their times, outcomes and changed options",
		Example: "  inlay rollout history prometheus",
	}, func(cmd *cobra.Command, target *rollouts.Target) error {
		history, err := target.History(cmd.Context())
		switch {
		case err != nil:
			return err
		case output.JSON:
			return cli.Stdout(cmd).JSON(history)
		}
		history.Print(cli.Stdout(cmd))
		return nil
	})
	output.AddFlag(cmd, "text")
	return cmd
}
