package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/promise"
)

func newPromiseCheckCommand() *cobra.Command {
	var files cli.Files
	var output cli.Output
	var images imageFlags
	cmd := &cobra.Command{
		Use:   "check -f FILE",
		Short: "Judge Promises as the webhook would, with no cluster",
		Long: `Check follows what each pipeline container would run, in the Promise, its ConfigMaps and its image,
and reports where it reads the static dependencies. It runs nothing. It exits 1 if it rejects any.

ConfigMaps and pull secrets are taken from the files. Docker's logins are used too.`,
		Example: `  inlay promise check -f promise.yaml
  inlay promise check -f promises/ --no-images -o json`,
		Args: cobra.NoArgs,
	}
	mode := addModeFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		documents, err := files.Load(cmd)
		if err != nil {
			return err
		}
		checker, err := images.checker(cmd, *mode, givenObjects(documents))
		if err != nil {
			return err
		}
		reports, err := checkDocuments(cmd, checker, documents)
		if err != nil {
			return err
		}
		return printReports(cmd, reports, output.JSON)
	}
	files.AddFlag(cmd, "Promises or PromiseRevisions, and their ConfigMaps and pull secrets")
	output.AddFlag(cmd, "text")
	images.add(cmd)
	return cmd
}

func checkDocuments(cmd *cobra.Command, checker *promise.Checker, documents []manifest.Document) ([]*promise.Report, error) {
	var reports []*promise.Report
	for _, d := range documents {
		switch {
		case isKratix(d, "Promise"):
			p, err := promise.Decode(d.JSON)
			if err != nil {
				return nil, d.Errorf("%v", err)
			}
			reports = append(reports, checker.Check(cmd.Context(), p))
		case isKratix(d, "PromiseRevision"):
			r, err := promise.DecodeRevision(d.JSON)
			if err != nil {
				return nil, d.Errorf("%v", err)
			}
			reports = append(reports, checker.CheckRevision(cmd.Context(), r))
		case d.Group() == promise.Kratix.Group && strings.EqualFold(d.Kind, "Promise"):
			return nil, d.Errorf(`the kind must be written "Promise"`)
		}
	}
	if len(reports) == 0 {
		message := "the files hold no Promise of " + promise.Kratix.Group
		if len(documents) > 0 {
			message += fmt.Sprintf("; the first object has apiVersion %q and kind %q", documents[0].APIVersion, documents[0].Kind)
		}
		return nil, errors.New(message)
	}
	return reports, nil
}
