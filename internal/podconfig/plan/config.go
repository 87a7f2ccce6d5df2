package plan

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// Config is a config with all the work done that does not depend on a pod. It is read-only.
type Config struct {
	Key  podconfig.Key
	Meta *metav1.ObjectMeta
	// Spec is empty for a config that only adds a sidecar.
	Spec *v1alpha1.PodConfigSpec
	// Version is the hash of a PodConfig's spec.
	Version string
	// Sidecar is nil for a PodConfig.
	Sidecar Sidecar
	// Conditions are from its status, as it was when it was compiled.
	Conditions []metav1.Condition
	// Selector is labels.Nothing if the config has none, or a bad one.
	Selector labels.Selector
	// NamespaceSelector is a ClusterPodConfig's, and Namespaces its compiled form. Both are nil for any other kind.
	NamespaceSelector *metav1.LabelSelector
	Namespaces        labels.Selector
	// Findings are the faults that show without a pod or any other object.
	Findings podconfig.Findings

	layers []*Layer
	mounts []*extraMount
	env    []*extraEnv
	args   []*argsEdit
}

// Layer is what one PodConfig says about one file.
type Layer struct {
	render.Layer
	// Refs are the keys that its values come from.
	Refs []render.Ref
	// Digest changes when the layer does.
	Digest string

	spec v1alpha1.File
	mode *int32
	// overrides says that it replaces everything below it, so no base is needed.
	overrides bool
}

type extraMount struct {
	config *Config
	spec   *v1alpha1.Mount
	mount  mount
	volume volume
	// digest covers what a container gets, and so not the mount's name.
	digest string
}

type extraEnv struct {
	config     *Config
	containers []string
	value      corev1.EnvVar
	json       jsontext.Value
	// extends is true if the value refers to the variable itself.
	extends bool
}

// Compile prepares a PodConfig, which must not be changed afterwards.
func Compile(pc *v1alpha1.PodConfig) *Config {
	return compile(podconfig.KeyOf(pc.Name), &pc.ObjectMeta, pc)
}

func compile(key podconfig.Key, meta *metav1.ObjectMeta, object v1alpha1.AnyPodConfig) *Config {
	spec := object.CommonSpec()
	c := &Config{Key: key, Meta: meta, Spec: spec, Conditions: object.CommonStatus().Conditions}
	c.compileSelector(spec.Selector)
	for _, name := range slices.Sorted(maps.Keys(spec.Files)) {
		c.layers = append(c.layers, c.compileFile(name))
	}
	for i := range spec.Mounts {
		c.mounts = append(c.mounts, c.compileMount(&spec.Mounts[i]))
	}
	for _, env := range spec.Env {
		c.env = append(c.env, c.compileEnv(env))
	}
	for i, args := range spec.Args {
		c.args = append(c.args, c.compileArgs(i, args))
	}
	c.Version = versionOf(*spec)
	c.validate()
	c.validateRollout()
	return c
}

// Preview says that the config is only to be reported on.
func (c *Config) Preview() bool {
	return c.Spec.Preview
}

// Active returns the config as it would be if it were not a preview.
func (c *Config) Active() *Config {
	if !c.Preview() {
		return c
	}
	spec := *c.Spec
	spec.Preview = false
	return c.WithSpec(spec)
}

// Containers returns the names of all the containers that a PodConfig names, sorted.
func (c *Config) Containers() []string {
	var names []string
	for _, l := range c.layers {
		names = append(names, l.spec.Containers...)
	}
	for _, m := range c.mounts {
		names = append(names, m.spec.Containers...)
	}
	for _, e := range c.env {
		names = append(names, e.containers...)
	}
	for _, e := range c.args {
		names = append(names, e.containers...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *Config) priority() int32 {
	return c.Spec.Priority
}

func (c *Config) compileSelector(selector *metav1.LabelSelector) {
	var err error
	c.Selector, err = metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		c.Selector = labels.Nothing()
		c.Findings.Refuse(c.Key, "selector", err.Error())
	}
}

func (c *Config) compileFile(name string) *Layer {
	conf := c.Spec.Conf[name].Raw
	l := &Layer{
		Layer: render.Layer{Config: c.Key, File: name, Priority: c.Spec.Priority, Conf: conf},
		Refs:  render.Refs(c.Key, conf),
		spec:  c.Spec.Files[name],
	}
	canonical := encodeAPI(&v1alpha1.PodConfigSpec{
		Priority: c.Spec.Priority,
		Files:    map[string]v1alpha1.File{name: l.spec},
		Conf:     map[string]runtime.RawExtension{name: {Raw: conf}},
	})
	_ = canonical.Format(lenient, jsontext.ReorderRawObjects(true)) // It was encoded just now.
	l.Digest = digest(canonical)

	override := decode[struct {
		Override jsontext.Value `json:"override"`
	}](conf).Override
	l.overrides = len(override) > 0 && override.Kind() != 'n'

	if l.spec.Mode != nil {
		mode, err := parseMode(*l.spec.Mode)
		if err != nil {
			c.Findings.Refuse(c.Key, l.field("mode"), err.Error())
		}
		l.mode = &mode
	}
	return l
}

func (l *Layer) field(name string) string {
	return "files." + l.File + "." + name
}

func (c *Config) compileMount(spec *v1alpha1.Mount) *extraMount {
	m := &extraMount{
		config: c,
		spec:   spec,
		mount:  mount{MountPath: spec.MountPath, SubPath: spec.SubPath, ReadOnly: ptr.Deref(spec.ReadOnly, true)},
		volume: decode[volume](encodeAPI(&spec.Volume)),
	}
	m.mount.MountPath = m.mount.path()
	m.digest = digest(append(encode(&m.mount), encode(&m.volume)...))
	return m
}

func (m *extraMount) field() string {
	return "mounts[" + m.spec.Name + "]"
}

func (c *Config) compileEnv(spec v1alpha1.EnvVar) *extraEnv {
	value := *spec.EnvVar.DeepCopy()
	// With the API server's defaults applied, a second pass finds the variable unchanged.
	if from := value.ValueFrom; from != nil {
		if from.FieldRef != nil && from.FieldRef.APIVersion == "" {
			from.FieldRef.APIVersion = "v1"
		}
		if from.FileKeyRef != nil && from.FileKeyRef.Optional == nil {
			from.FileKeyRef.Optional = new(false)
		}
	}
	return &extraEnv{
		config: c, containers: spec.Containers, value: value, json: encodeAPI(&value),
		extends: refersTo(value.Value, value.Name),
	}
}
