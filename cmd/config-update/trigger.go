package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/jobs/configupdate"
)

func newTriggerCommand() *cobra.Command {
	var target targetFlags
	var wait bool
	choices := choiceFlags(new(configupdate.Options))
	cmd := &cobra.Command{
		Use:   "trigger --name NAME",
		Short: "Start the config-update Job in the cluster",
		Long: `Start a Job from the CronJob that the inlay-zuul chart installed, and print its name.
With --wait, follow its log and exit as it did; config-update run --help lists the codes.

The caller needs neither the git credentials nor a way to the repository, only the chart's Role NAME-trigger.`,
		Example: `  # In a post-merge job
  config-update trigger --name zuul -n sf --ref "$COMMIT" --wait`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			updater, err := target.updater(cmd)
			if err != nil {
				return err
			}
			var args []string
			choices.VisitAll(func(f *pflag.Flag) {
				if f.Changed {
					args = append(args, "--"+f.Name+"="+f.Value.String())
				}
			})
			job, err := updater.Trigger(cmd.Context(), args)
			if err != nil {
				return err
			}
			cli.Stdout(cmd).Printf("job.batch/%s created\n", job.Name)
			if !wait {
				return nil
			}
			// The Job made its log safe for a terminal when it wrote it.
			code, err := updater.Wait(cmd.Context(), job, cmd.OutOrStdout())
			if code != 0 {
				return cli.Exit(code, err)
			}
			return nil
		},
	}
	target.add(cmd)
	cmd.Flags().AddFlagSet(choices)
	cmd.Flags().BoolVar(&wait, "wait", false, "follow the Job's log, and exit as it did")
	return cmd
}
