package main

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/promise/migrate"
)

type migrateCommand struct {
	files   cli.Files
	output  cli.Output
	images  imageFlags
	options migrate.Options

	image, archive string
	push           bool
}

func newPromiseMigrateCommand() *cobra.Command {
	var m migrateCommand
	cmd := &cobra.Command{
		Use:   "migrate -f FILE --image NAME (--push | --archive FILE)",
		Short: "Move a Promise's static dependencies into the pipelines that read them",
		Long: `Migrate builds an image that writes a Promise's dependencies to /kratix/output/static/dependencies.yaml,
puts it first in each pipeline that reads them, empties spec.dependencies, and prints the Promise.
The old readers then work unchanged. It needs no Docker and no base image, and touches no cluster.

Emptying spec.dependencies can make a destination prune them before the pipeline has run. On a live
platform, apply the result of --keep-dependencies first, and then migrate that result.`,
		Example: `  inlay promise migrate -f promise.yaml --image registry.example.org/cache-dependencies --push --keep-dependencies > step1.yaml
  inlay promise migrate -f step1.yaml --image registry.example.org/cache-dependencies --push > step2.yaml

  # With no registry
  inlay promise migrate -f promise.yaml --image localhost/cache-dependencies:v1 --archive image.tar`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return m.run(cmd) },
	}
	m.files.AddFlag(cmd, "one Promise, and its ConfigMaps and pull secrets")
	m.output.AddFlag(cmd, "yaml")
	m.images.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&m.image, "image", "", "`name` of the image to build; with no tag, it gets one from its content")
	flags.BoolVar(&m.push, "push", false, "push the image with Docker's login, and pin it by digest")
	flags.StringVar(&m.archive, "archive", "", "write the image to this `file`, as an OCI archive")
	flags.BoolVar(&m.options.KeepDependencies, "keep-dependencies", false, "leave spec.dependencies in place, as a first step that prunes nothing")
	flags.StringArrayVar(&m.options.Pipelines, "pipeline", nil, "also give the dependencies to the promise pipeline of this `name`; repeats")
	return cmd
}

func (m *migrateCommand) run(cmd *cobra.Command) error {
	tag, err := name.NewTag(m.image, name.WithDefaultTag(""))
	if err != nil {
		return cli.Usagef("--image must name the image to build, as in registry.example.org/cache-dependencies or localhost/cache-dependencies:v1")
	}
	if !m.push && m.archive == "" {
		return cli.Usagef("say where the image goes: --push, or --archive FILE")
	}
	plan, err := m.plan(cmd)
	if err != nil {
		return err
	}
	index, err := migrate.Image(plan.Dependencies)
	if err != nil {
		return err
	}
	digest, err := index.Digest()
	if err != nil {
		return err
	}
	reference := m.image
	if tag.TagStr() == "" {
		tag = tag.Tag(digest.Hex[:12])
		reference += ":" + tag.TagStr()
	}
	if m.push {
		reference += "@" + digest.String()
	}
	migrated, err := plan.Rewrite(reference)
	if err != nil {
		return err
	}
	if err := m.deliver(cmd, tag, index); err != nil {
		return err
	}

	messages := cli.Stderr(cmd)
	for _, p := range plan.Pipelines {
		messages.Printf("workflow promise.%s, pipeline %q now starts with %s\n", p.Action, p.Name, reference)
	}
	for _, warning := range plan.Warnings {
		messages.Warnf("%s", warning)
	}
	if !m.output.JSON {
		return cli.Stdout(cmd).Data(migrated)
	}
	documents, err := manifest.Parse("the migrated Promise", migrated)
	if err != nil {
		return err
	}
	return cli.Stdout(cmd).JSON(jsontext.Value(documents[0].JSON))
}

func (m *migrateCommand) plan(cmd *cobra.Command) (*migrate.Plan, error) {
	documents, err := m.files.Load(cmd)
	if err != nil {
		return nil, err
	}
	promises := slices.DeleteFunc(slices.Clone(documents), func(d manifest.Document) bool { return !isKratix(d, "Promise") })
	if len(promises) != 1 {
		return nil, fmt.Errorf("the files hold %d Promises; each needs an image of its own, so give one", len(promises))
	}
	checker, err := m.images.checker(cmd, promise.Enforce, givenObjects(documents))
	if err != nil {
		return nil, err
	}
	plan, err := migrate.New(cmd.Context(), *checker, promises[0].Node, m.options)
	if err != nil {
		return nil, promises[0].Errorf("%v", err)
	}
	return plan, nil
}

func (m *migrateCommand) deliver(cmd *cobra.Command, tag name.Tag, index v1.ImageIndex) error {
	if m.archive != "" {
		var archive bytes.Buffer
		if err := migrate.WriteArchive(&archive, tag, index); err != nil {
			return err
		}
		if err := maybe.WriteFile(m.archive, archive.Bytes(), 0o644); err != nil {
			return fmt.Errorf("writing %s: %w", m.archive, err)
		}
	}
	if m.push {
		if err := remote.WriteIndex(tag, index, remote.WithContext(cmd.Context()), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
			return fmt.Errorf("pushing %s: %w", tag, err)
		}
	}
	return nil
}
