package main

import (
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/kubeconfig"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
	"github.com/inlay-k8s/inlay/jobs/configupdate"
)

func newRunCommand() *cobra.Command {
	var target targetFlags
	var output cli.Output
	options := configupdate.DefaultOptions()
	cmd := &cobra.Command{
		Use:   "run --name NAME",
		Short: "Regenerate the tenant file and have the running schedulers load it",
		Long: `Fetch the config repository, generate and check the tenant file, and show what changes.
Then deliver the file to every scheduler, have one of them reconfigure,
and confirm that from its log or from zuul-web.

This is what the Job runs. It also works from a laptop or from CI, and runs take turns through a Lease.

Exit codes:
  0  applied, unchanged, or superseded by a newer commit
  1  refused or failed
  3  Zuul failed on the file or a tenant lost its pipelines, and Zuul was seen to load the previous one again
  4  unconfirmed: nothing shows that Zuul loaded all of the file, and the next run reconfigures in full

A run that is interrupted before it has a result exits 130, and the Job tries it again.`,
		Example: `  # See what the head of the repository would change
  config-update run --name zuul -n sf --dry-run

  # Go back to an earlier commit
  config-update run --name zuul -n sf --ref 3f2a9c1 --allow-older`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := options.Validate(); err != nil {
				return cli.Usagef("%v", err)
			}
			updater, err := target.updater(cmd)
			if err != nil {
				return err
			}
			stdout := cli.Stdout(cmd)
			if !output.JSON {
				options.ShowChanges = func(changes *tenants.Changes) { stdout.Diff(changes.String()) }
			}
			result := updater.Run(cmd.Context(), options)
			code := result.ExitCode()
			if output.JSON {
				err = stdout.JSON(result)
			} else if code == 0 {
				stdout.Printf("%s\n", result.Message)
			}
			if code != 0 {
				return cli.Exit(code, errors.New(result.Message))
			}
			return err
		},
	}
	target.add(cmd)
	output.AddFlag(cmd, "text")
	flags := cmd.Flags()
	flags.AddFlagSet(choiceFlags(&options))
	flags.StringVar(&options.AgentImage.Name, "agent-image", "",
		"Inlay's image, for adopting a scheduler that has no agent (default: the CronJob's)")
	flags.StringVar((*string)(&options.AgentImage.PullPolicy), "agent-image-pull-policy", "",
		"the pull policy for --agent-image")
	flags.StringVar(&options.AwaitSettings, "await-settings", "",
		"wait until the ZuulTenantConfig's "+configupdate.SettingsAnnotation+" annotation has this value "+
			"(for the chart)")
	flags.DurationVar(&options.LeaseDuration, "lease-duration", options.LeaseDuration,
		"how long a run that died keeps the next one waiting")
	flags.DurationVar(&options.PodTimeout, "pod-timeout", options.PodTimeout,
		"how long to wait for scheduler pods to start")
	flags.DurationVar(&options.StartTimeout, "start-timeout", options.StartTimeout,
		"how long to wait for the log to show that the reconfiguration began")
	flags.DurationVar(&options.ConfirmTimeout, "confirm-timeout", options.ConfirmTimeout,
		"how long to wait for the reconfiguration to end")
	flags.DurationVar(&options.WebDelay, "web-delay", options.WebDelay,
		"how much longer than the scheduler zuul-web may take to load a change that it gives no sign of")
	flags.DurationVar(&options.ProgressInterval, "progress-interval", options.ProgressInterval,
		"the time between two lines about a long reconfiguration")
	return cmd
}

// choiceFlags are the flags of run that trigger hands on to the Job.
func choiceFlags(options *configupdate.Options) *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.StringVar(&options.Ref, "ref", "", "the branch, tag or commit to use instead of spec.git.ref")
	flags.BoolVar(&options.DryRun, "dry-run", false, "show what would change, and change nothing")
	flags.BoolVar(&options.AllowOlder, "allow-older", false, "apply a commit that is older than the applied one")
	flags.BoolVar(&options.AllowRemovals, "allow-removals", false,
		"accept the loss of a tenant, of its config-projects or of many projects")
	flags.BoolVar(&options.Full, "full", false, "reconfigure in full, even if the file is unchanged")
	return flags
}

// targetFlags name a ZuulTenantConfig in a cluster.
type targetFlags struct {
	cluster kubeconfig.Flags
	name    string
}

func (f *targetFlags) add(cmd *cobra.Command) {
	f.cluster.AddFlags(cmd)
	cmd.Flags().StringVar(&f.name, "name", "", "the ZuulTenantConfig")
}

func (f *targetFlags) updater(cmd *cobra.Command) (*configupdate.Updater, error) {
	if f.name == "" {
		return nil, cli.Usagef("--name is needed; kubectl get zuultenantconfigs lists the names")
	}
	config, namespace, err := f.cluster.Config()
	if err != nil {
		return nil, err
	}
	return configupdate.New(config, namespace, f.name, cli.Stderr(cmd))
}
