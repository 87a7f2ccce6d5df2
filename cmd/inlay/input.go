package main

import (
	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/bundle"
	"github.com/inlay-k8s/inlay/internal/cli/offline"
	"github.com/inlay-k8s/inlay/internal/podconfig"
)

// input is the flags by which render, inject and diff are given their documents.
type input struct {
	files    cli.Files
	overlays offline.Overlays
	options  bundle.Options
}

func (in *input) addFlags(cmd *cobra.Command, what string) {
	in.files.AddFlag(cmd, what)
	cmd.Flags().StringArrayVar(&in.overlays.Set, "set", nil,
		"set `path=value` in the PodConfig's spec, as Helm does; may be repeated")
	cmd.Flags().StringArrayVar(&in.overlays.SetString, "set-string", nil,
		"the same for a `path=value` that is always text")
}

// addOfflineFlags adds the flags that stand in for what a cluster would know.
func (in *input) addOfflineFlags(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&in.options.Namespace, "namespace", "n", "",
		"`name` of the namespace for documents that have none (default: the one that the others have)")
	in.addStandInFlags(cmd)
}

// addStandInFlags is addOfflineFlags for a command that has -n already.
func (in *input) addStandInFlags(cmd *cobra.Command) {
	cmd.Flags().StringToStringVar(&in.options.NodeLabels, "node-labels", nil,
		"`key=value` labels of the node that a DaemonSet's pod is on, for nodeSelector")
	cmd.Flags().StringVar(&in.options.InlayNamespace, "inlay-namespace", bundle.DefaultInlayNamespace,
		"`name` of the namespace that holds what a ClusterPodConfig's files name")
	cmd.Flag("node-labels").DefValue = ""
	cmd.Flags().StringArrayVar(&in.overlays.Bases, "base", nil,
		"`PATH=FILE` gives the file that a container has at PATH in its image or on its own volume; may be repeated")
}

func (in *input) load(cmd *cobra.Command) (*bundle.Bundle, error) {
	return offline.Load(cmd, in.files, in.overlays, in.options)
}

// report prints the warnings, and returns the refusals.
func report(cmd *cobra.Command, findings podconfig.Findings) error {
	return offline.Report(cmd, findings)
}
