package explain

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/cli/bundle"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// Source finds the schema that an argument means: a file, or a ConfigSchema of the input or the cluster.
type Source struct {
	// Input holds the documents given with -f. It may be nil.
	Input *bundle.Bundle
	Stdin io.Reader
	// Connect opens the cluster, and gives the namespace to work in. It is called only if the cluster is needed.
	Connect func() (client.Reader, string, error)
}

func isFile(argument string) bool {
	return argument == "-" || strings.Contains(argument, "/") ||
		slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(argument))
}

// Guide returns the guide to a schema. If file is empty, paths are for the file that a PodConfig gives that schema.
// With an input, the cluster is not asked.
func (s *Source) Guide(ctx context.Context, argument, file string) (Guide, error) {
	var found *schema.Schema
	var err error
	specs := podConfigsIn(s.Input)
	switch {
	case isFile(argument):
		found, specs, err = s.readFile(argument, specs)
	case s.Input != nil:
		found, err = s.Input.Schema(argument)
	default:
		found, specs, err = s.readCluster(ctx, argument)
	}
	if err != nil {
		return Guide{}, err
	}
	return Guide{Schema: found, File: cmp.Or(file, fileFor(found.Name(), specs))}, nil
}

// schema is like Guide, but asks the cluster for a name that the input lacks.
func (s *Source) schema(ctx context.Context, argument string) (*schema.Schema, error) {
	guide, err := s.Guide(ctx, argument, "")
	if err != nil && s.Input != nil && !isFile(argument) {
		guide.Schema, _, err = s.readCluster(ctx, argument)
	}
	return guide.Schema, err
}

func podConfigsIn(b *bundle.Bundle) []*v1alpha1.PodConfigSpec {
	if b == nil {
		return nil
	}
	var specs []*v1alpha1.PodConfigSpec
	for _, n := range b.Namespaces() {
		for _, config := range n.Configs {
			if config.Sidecar == nil {
				specs = append(specs, config.Spec)
			}
		}
	}
	return specs
}

// readFile reads a ConfigSchema, or what `inlay schema import` takes. It adds any PodConfigs in the file to specs.
func (s *Source) readFile(
	path string, specs []*v1alpha1.PodConfigSpec,
) (*schema.Schema, []*v1alpha1.PodConfigSpec, error) {
	file, content, err := manifest.ReadFile(path, s.Stdin)
	if err != nil {
		return nil, nil, err
	}
	documents, err := manifest.Parse(file, content)
	if err != nil || len(documents) == 0 {
		imported, err := schema.Import(nameFromPath(path), content)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", file, err)
		}
		found, err := schema.Load(imported)
		return found, specs, err
	}
	b, err := bundle.New(documents, bundle.Options{})
	if err != nil {
		return nil, nil, err
	}
	found, err := b.Schema("")
	return found, append(specs, podConfigsIn(b)...), err
}

// nameFromPath names a schema after its file, as nova for nova.json.
func nameFromPath(path string) string {
	name, _, _ := strings.Cut(strings.ToLower(filepath.Base(path)), ".")
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return "schema"
	}
	return name
}

func (s *Source) readCluster(ctx context.Context, name string) (*schema.Schema, []*v1alpha1.PodConfigSpec, error) {
	live, namespace, err := s.Connect()
	if err != nil {
		return nil, nil, fmt.Errorf("%w\nwith no cluster, give the schema with -f", err)
	}
	var stored v1alpha1.ConfigSchema
	err = live.Get(ctx, client.ObjectKey{Name: name}, &stored)
	if apierrors.IsNotFound(err) {
		return nil, nil, fmt.Errorf("the cluster has no ConfigSchema %q; "+
			"kubectl get configschemas lists them, and inlay schema import makes one", name)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("reading ConfigSchema %q: %w", name, err)
	}

	// The PodConfigs only improve the paths, so someone who may not list them still gets an answer.
	var configs v1alpha1.PodConfigList
	err = live.List(ctx, &configs, client.InNamespace(namespace))
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, nil, fmt.Errorf("listing PodConfigs: %w", err)
	}
	var specs []*v1alpha1.PodConfigSpec
	for i := range configs.Items {
		specs = append(specs, &configs.Items[i].Spec)
	}
	found, err := schema.Load(&stored)
	return found, specs, err
}
