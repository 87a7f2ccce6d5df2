package main

import (
	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/bundle"
	"github.com/inlay-k8s/inlay/internal/cli/setflag"
	"github.com/inlay-k8s/inlay/internal/podconfig"
)

// input is the flags by which render, inject and diff are given their documents.
type input struct {
	files          cli.Files
	set, setString []string
	options        bundle.Options
}

func (in *input) addFlags(cmd *cobra.Command, what string) {
	in.files.AddFlag(cmd, what)
	cmd.Flags().StringArrayVar(&in.set, "set", nil, "set `path=value` in the PodConfig's spec, as Helm does; may be repeated")
	cmd.Flags().StringArrayVar(&in.setString, "set-string", nil, "the same for a `path=value` that is always text")
}

// addOfflineFlags adds the flags that stand in for what a cluster would know.
func (in *input) addOfflineFlags(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&in.options.Namespace, "namespace", "n", "", "`name` of the namespace for documents that have none (default: the one that the others have)")
	cmd.Flags().StringToStringVar(&in.options.NodeLabels, "node-labels", nil, "`key=value` labels of the node that a DaemonSet's pod is on, for nodeSelector")
	cmd.Flag("node-labels").DefValue = ""
}

func (in *input) load(cmd *cobra.Command) (*bundle.Bundle, error) {
	options := in.options
	for i, text := range append(in.set, in.setString...) {
		assignments, err := setflag.Parse(text, i >= len(in.set))
		if err != nil {
			return nil, cli.Usagef("--set: %w", err)
		}
		options.Set = append(options.Set, assignments...)
	}
	documents, err := in.files.Load(cmd)
	if err != nil {
		return nil, err
	}
	b, err := bundle.New(documents, options)
	if err != nil {
		return nil, err
	}
	for _, note := range b.Notes {
		cli.Stderr(cmd).Warnf("%s", note)
	}
	return b, nil
}

// report prints the warnings, and returns the refusals.
func report(cmd *cobra.Command, findings podconfig.Findings) error {
	for _, f := range findings {
		if f.Severity == podconfig.Warning {
			cli.Stderr(cmd).Warnf("%s", f)
		}
	}
	return findings.Err()
}
