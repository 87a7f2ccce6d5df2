package promises

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/renameio/v2/maybe"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/promise/migrate"
)

// Migration is one run of inlay promise migrate.
type Migration struct {
	Options migrate.Options
	// Image names the image to build. It is pushed, or written to the file Archive, or both.
	Image   string
	Archive string
	Push    bool
	// JSON prints the Promise as JSON instead of YAML.
	JSON bool

	Out, Messages *cli.Printer
}

// Run migrates the one Promise among documents, and prints it.
func (m *Migration) Run(ctx context.Context, checker *promise.Checker, documents []manifest.Document) error {
	tag, err := name.NewTag(m.Image, name.WithDefaultTag(""))
	if err != nil {
		return cli.Usagef("--image must name the image to build, as in registry.example.org/cache-dependencies or localhost/cache-dependencies:v1")
	}
	if !m.Push && m.Archive == "" {
		return cli.Usagef("say where the image goes: --push, or --archive FILE")
	}
	plan, err := m.plan(ctx, checker, documents)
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
	reference := m.Image
	if tag.TagStr() == "" {
		tag = tag.Tag(digest.Hex[:12])
		reference += ":" + tag.TagStr()
	}
	if m.Push {
		reference += "@" + digest.String()
	}
	migrated, err := plan.Rewrite(reference)
	if err != nil {
		return err
	}
	if err := m.deliver(ctx, tag, index); err != nil {
		return err
	}

	messages := m.Messages
	for _, p := range plan.Pipelines {
		messages.Printf("workflow promise.%s, pipeline %q now starts with %s\n", p.Action, p.Name, reference)
	}
	for _, warning := range plan.Warnings {
		messages.Warnf("%s", warning)
	}
	if !m.JSON {
		return m.Out.Data(migrated)
	}
	documents, err = manifest.Parse("the migrated Promise", migrated)
	if err != nil {
		return err
	}
	return m.Out.JSON(jsontext.Value(documents[0].JSON))
}

func (m *Migration) plan(ctx context.Context, checker *promise.Checker, documents []manifest.Document) (*migrate.Plan, error) {
	promises := slices.DeleteFunc(slices.Clone(documents), func(d manifest.Document) bool { return !isKratix(d, "Promise") })
	if len(promises) != 1 {
		return nil, fmt.Errorf("the files hold %d Promises; each needs an image of its own, so give one", len(promises))
	}
	plan, err := migrate.New(ctx, *checker, promises[0].Node, m.Options)
	if err != nil {
		return nil, promises[0].Errorf("%v", err)
	}
	return plan, nil
}

func (m *Migration) deliver(ctx context.Context, tag name.Tag, index v1.ImageIndex) error {
	if m.Archive != "" {
		var archive bytes.Buffer
		if err := migrate.WriteArchive(&archive, tag, index); err != nil {
			return err
		}
		if err := maybe.WriteFile(m.Archive, archive.Bytes(), 0o644); err != nil {
			return fmt.Errorf("writing %s: %w", m.Archive, err)
		}
	}
	if m.Push {
		if err := remote.WriteIndex(tag, index, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
			return fmt.Errorf("pushing %s: %w", tag, err)
		}
	}
	return nil
}
