package promises

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/renameio/v2/maybe"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/promise/image"
	"github.com/inlay-k8s/inlay/internal/promise/migrate"
)

// Migration is one run of inlay promise migrate.
type Migration struct {
	Options migrate.Options
	// Image names the image to build. It is pushed, or written to the file Archive, or both.
	Image   string
	Archive string
	Push    bool
	// Base is the reference or archive of the image to build on. Empty means DefaultBase, if Registries allows it.
	Base       string
	Registries image.Hosts
	// JSON prints the Promise as JSON instead of YAML.
	JSON bool

	Out, Messages *cli.Printer
}

// Run migrates the one Promise among documents, and prints it.
func (m *Migration) Run(ctx context.Context, checker *promise.Checker, documents []manifest.Document) error {
	tag, err := name.NewTag(m.Image, name.WithDefaultTag(""))
	if err != nil {
		return cli.Usagef("--image must name the image to build, " +
			"as in registry.example.org/cache-dependencies or localhost/cache-dependencies:v1")
	}
	if !m.Push && m.Archive == "" {
		return cli.Usagef("say where the image goes: --push, or --archive FILE")
	}
	plan, err := m.plan(ctx, checker, documents)
	if err != nil {
		return err
	}
	if err := checkTagIsFree(tag, plan.KeptImages()); err != nil {
		return err
	}

	scratch, err := os.MkdirTemp("", "inlay-base")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	base, err := m.base(ctx, scratch)
	if err != nil {
		return err
	}
	index, err := migrate.Image(base, plan.Dependencies)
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
	m.Messages.Printf("built %s for %s\n", reference, strings.Join(base.Platforms(), ", "))
	return m.print(plan, migrated)
}

func (m *Migration) plan(
	ctx context.Context, checker *promise.Checker, documents []manifest.Document,
) (*migrate.Plan, error) {
	isOther := func(d manifest.Document) bool { return !isKratix(d, "Promise") }
	promises := slices.DeleteFunc(slices.Clone(documents), isOther)
	if len(promises) == 0 {
		return nil, noPromise(documents)
	}
	if len(promises) > 1 {
		return nil, fmt.Errorf("the files hold %d Promises; each needs an image of its own, so give one", len(promises))
	}
	plan, err := migrate.New(ctx, checker, promises[0].Node, m.Options)
	if err != nil {
		return nil, promises[0].Errorf("%v", err)
	}
	return plan, nil
}

// checkTagIsFree refuses to move a tag off an image that holds the only copy of the dependencies.
func checkTagIsFree(tag name.Tag, keptImages []string) error {
	for _, kept := range keptImages {
		tagged, _, _ := strings.Cut(kept, "@")
		if other, err := name.NewTag(tagged); err == nil && other.Name() == tag.Name() {
			return cli.Usagef("--image: %s holds the dependencies, and must stay; choose another tag, or none", tagged)
		}
	}
	return nil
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
		if err := remote.WriteIndex(tag, index, asDocker(ctx)...); err != nil {
			return fmt.Errorf("pushing %s: %w", tag, err)
		}
	}
	return nil
}

func (m *Migration) print(plan *migrate.Plan, migrated []byte) error {
	for _, p := range plan.Pipelines {
		m.Messages.Printf("migrated workflow %s, pipeline %q\n", p.Workflow, p.Name)
	}
	for _, warning := range plan.Warnings {
		m.Messages.Warnf("%s", warning)
	}
	if !m.JSON {
		return m.Out.Data(migrated)
	}
	documents, err := manifest.Parse("the migrated Promise", migrated)
	if err != nil {
		return err
	}
	return m.Out.JSON(jsontext.Value(documents[0].JSON))
}
