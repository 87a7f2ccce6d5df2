package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/cli/setflag"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
	"github.com/inlay-k8s/inlay/internal/text"
	"github.com/inlay-k8s/inlay/internal/zuul/sidecar"
)

var inlayKinds = []string{
	v1alpha1.PodConfigKind, v1alpha1.ClusterPodConfigKind, v1alpha1.ConfigSchemaKind, v1alpha1.ZuulTenantConfigKind,
}

// Options say how to read the documents.
type Options struct {
	// Namespace is for documents that name none. If it is empty, they are in the one
	// namespace that the others name, or else in "default".
	Namespace string
	// InlayNamespace holds the Secrets and ConfigMaps that the files of ClusterPodConfigs name.
	InlayNamespace string
	// Live is true if a cluster is at hand to say which namespaces a ClusterPodConfig selects.
	Live bool
	// Set is laid on the PodConfigs' specs.
	Set []setflag.Assignment
	// NodeLabels are the labels of any node that the documents do not hold.
	NodeLabels map[string]string
	// Bases are, by path, the files that containers have in their images or on their own volumes.
	Bases map[string][]byte
}

// Bundle is a set of documents, sorted by what Inlay does with them. Other kinds are passed over.
type Bundle struct {
	// Workloads are the pods and the objects that make pods, in the order given.
	Workloads []*Workload
	// SchemaDocuments are the ConfigSchemas, in the order given.
	SchemaDocuments []manifest.Document
	// Notes are warnings about the documents themselves.
	Notes []string

	options     Options
	namespaces  map[string]*Namespace
	clusterWide *Namespace
	schemas     map[string]*schema.Schema
	nodes       map[string]map[string]string
}

// New sorts documents. Of two for one object the later counts, as with kubectl apply.
// The error lists every bad document.
func New(documents []manifest.Document, options Options) (*Bundle, error) {
	options.InlayNamespace = cmp.Or(options.InlayNamespace, DefaultInlayNamespace)
	sole := soleNamespace(documents, options.InlayNamespace)
	options.Namespace = cmp.Or(options.Namespace, sole, metav1.NamespaceDefault)
	b := &Bundle{
		options:    options,
		namespaces: map[string]*Namespace{},
		schemas:    map[string]*schema.Schema{},
		nodes:      map[string]map[string]string{},
	}
	b.clusterWide = b.newNamespace("")
	var errs []error
	for _, d := range b.latest(documents) {
		errs = append(errs, b.add(d))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if err := b.set(options.Set); err != nil {
		return nil, err
	}
	if !options.Live {
		b.distribute()
	}
	return b, b.checkBases()
}

// soleNamespace passes over Inlay's own, which has no workloads that could get a config.
func soleNamespace(documents []manifest.Document, own string) string {
	sole := ""
	for _, d := range documents {
		if d.Namespace == own {
			continue
		}
		sole = cmp.Or(sole, d.Namespace)
		if d.Namespace != "" && d.Namespace != sole {
			return ""
		}
	}
	return sole
}

// latest gives each document its namespace, and keeps the last one for each object.
func (b *Bundle) latest(documents []manifest.Document) []manifest.Document {
	var kept []manifest.Document
	positions := map[[4]string]int{}
	for _, d := range documents {
		d.Namespace = cmp.Or(d.Namespace, b.options.Namespace)
		if d.Kind == v1alpha1.ClusterPodConfigKind {
			d.Namespace = ""
		}
		id := [...]string{d.Group(), d.Kind, d.Namespace, d.Name}
		if i, repeated := positions[id]; repeated && d.Name != "" {
			b.Notes = append(b.Notes, d.Errorf("replaces the one at %s:%d", kept[i].File, kept[i].Line).Error())
			kept[i] = d
			continue
		}
		positions[id] = len(kept)
		kept = append(kept, d)
	}
	return kept
}

func (b *Bundle) add(d manifest.Document) error {
	hasInlayKind := slices.ContainsFunc(inlayKinds, func(kind string) bool { return strings.EqualFold(kind, d.Kind) })
	if d.Group() == v1alpha1.GroupVersion.Group || hasInlayKind {
		return b.addInlay(d)
	}
	switch d.APIVersion + " " + d.Kind {
	case "v1 Secret":
		var secret corev1.Secret
		err := d.Decode(&secret)
		b.namespace(d.Namespace).addObject(plan.SecretObject(&secret))
		return err
	case "v1 ConfigMap":
		var configMap corev1.ConfigMap
		err := d.Decode(&configMap)
		b.namespace(d.Namespace).addObject(plan.ConfigMapObject(&configMap))
		return err
	case "v1 Namespace":
		var namespace metav1.PartialObjectMetadata
		err := d.DecodeKnown(&namespace)
		b.namespace(d.Name).labels = labels.Merge(namespace.Labels, nil)
		return err
	case "v1 Node":
		var node metav1.PartialObjectMetadata
		err := d.DecodeKnown(&node)
		b.nodes[d.Name] = node.Labels
		return err
	}
	workload, err := newWorkload(d)
	if workload != nil {
		b.Workloads = append(b.Workloads, workload)
	}
	return err
}

func (b *Bundle) addInlay(d manifest.Document) error {
	switch {
	case d.APIVersion != v1alpha1.GroupVersion.String():
		return d.Errorf("apiVersion must be %s", v1alpha1.GroupVersion)
	case !slices.Contains(inlayKinds, d.Kind):
		return d.Errorf("Inlay has no such kind%s", text.Hint(d.Kind, inlayKinds))
	case d.Name == "":
		return d.Errorf("metadata.name is missing")
	case d.Kind != v1alpha1.ConfigSchemaKind:
		config, err := compile(d)
		if err == nil {
			b.namespace(d.Namespace).addConfig(config, d)
		}
		if err == nil && config.Sidecar == nil {
			b.Notes = append(b.Notes, checkSpelling(d, config.Spec.Files)...)
		}
		return err
	}
	var stored v1alpha1.ConfigSchema
	err := d.Decode(&stored)
	if err != nil {
		return err
	}
	b.schemas[d.Name], err = schema.Load(&stored)
	if err != nil {
		return d.Errorf("%v", err)
	}
	b.SchemaDocuments = append(b.SchemaDocuments, d)
	return nil
}

func compile(d manifest.Document) (*plan.Config, error) {
	var compiled *plan.Config
	if d.Kind == v1alpha1.ZuulTenantConfigKind {
		var config v1alpha1.ZuulTenantConfig
		if err := d.Decode(&config); err != nil {
			return nil, err
		}
		config.Namespace = d.Namespace
		compiled = sidecar.Compile(&config)
	} else {
		config := plan.ObjectOf(podconfig.Key{Kind: d.Kind}, metav1.ObjectMeta{}, nil, v1alpha1.PodConfigSpec{})
		if err := d.Decode(config); err != nil {
			return nil, err
		}
		config.SetNamespace(d.Namespace)
		compiled = plan.CompileAny(config)
	}
	applyCRD(compiled, d)
	return compiled, nil
}

func (b *Bundle) namespace(name string) *Namespace {
	if name == "" {
		return b.clusterWide
	}
	if b.namespaces[name] == nil {
		b.namespaces[name] = b.newNamespace(name)
	}
	return b.namespaces[name]
}

func (b *Bundle) newNamespace(name string) *Namespace {
	return &Namespace{
		Name: name, bundle: b,
		documents: map[podconfig.Key]manifest.Document{}, objects: map[objectID]*plan.Object{},
	}
}

// Namespaces returns, by name, the namespaces that hold a config or an input, and ClusterWide if that holds a config.
// With none, it returns the default one, which a ConfigSchema may still affect.
func (b *Bundle) Namespaces() []*Namespace {
	all := slices.Collect(maps.Values(b.namespaces))
	if len(b.clusterWide.Configs) > 0 {
		all = append(all, b.clusterWide)
	}
	if len(all) == 0 {
		all = append(all, b.namespace(b.options.Namespace))
	}
	slices.SortFunc(all, func(a, b *Namespace) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// Schema returns the ConfigSchema of that name or, given no name, the only one.
func (b *Bundle) Schema(name string) (*schema.Schema, error) {
	known := slices.Sorted(maps.Keys(b.schemas))
	if name == "" {
		if len(known) != 1 {
			return nil, fmt.Errorf(
				"the input has %d ConfigSchemas; give one, or name one and pass the files with -f", len(known))
		}
		name = known[0]
	}
	if b.schemas[name] == nil {
		return nil, fmt.Errorf("the input has no ConfigSchema %q%s", name, suggest(name, known))
	}
	return b.schemas[name], nil
}

// suggest ends a message about a name that was not found, with the nearest one or else the first few.
func suggest(name string, known []string) string {
	const few = 8
	hint := text.Hint(name, known)
	if hint != "" || len(known) == 0 {
		return hint
	}
	if len(known) > few {
		known = append(known[:few:few], "…")
	}
	return "; it has " + strings.Join(known, ", ")
}
