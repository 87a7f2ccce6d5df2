package plan

import (
	"errors"
	"slices"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// Inputs gives the objects that a plan depends on.
type Inputs interface {
	// Object returns a Secret or ConfigMap of the pod's namespace, or nil if there is none.
	Object(kind render.RefKind, name string) (*Object, error)
	// Keys is Object for a caller that reads no value, so that a large ConfigMap need not be held.
	Keys(kind render.RefKind, name string) (*Object, error)
	// Shared is Object for Inlay's own namespace. Call it only through Read.
	Shared(kind render.RefKind, name string) (*Object, error)
	// NodeLabels returns a node's labels, or nil if there is no such node.
	NodeLabels(name string) (map[string]string, error)
}

// Plan is what one pod gets.
type Plan struct {
	// Configs are the PodConfigs that select the pod, lowest priority first.
	Configs []*Config
	// SidecarConfig is the config that gives it a sidecar, or nil.
	SidecarConfig *Config
	Files         []*File
	// Unwritten are the paths at which a container gets no file, because it has an emptyDir that nothing has written.
	Unwritten []string
	// Injections lists all that the PodConfigs give.
	Injections []Injection
	// Findings that refuse leave the plan incomplete.
	Findings podconfig.Findings
	// PreviousRecord is the pod's record, or nil.
	PreviousRecord *Record

	pod     *Pod
	options *Options
	targets []target
	// volumes are the pod's own, and then those to add.
	volumes    []volume
	ownVolumes int
	// initContainers are those to add, in order.
	initContainers []initContainer
	// sidecar is what SidecarConfig adds, or nil.
	sidecar     *Addition
	sidecarHash string
	// sharesProcesses is true if a sidecar signals the pod's containers.
	sharesProcesses bool
	// snapshots are the last of Files.
	snapshots        []*File
	immutableSources map[sourceID]immutableSource
}

// Injection is one file, mount, variable or argument for one container.
type Injection struct {
	// Kind is "file", "mount", "env" or "argument", and Name the path, the variable or the flag.
	Kind, Container, Name string
	// Detail differs when the injection does, apart from a file's content.
	Detail string
	// Config is the one whose mount, variable or argument it is. A file has its layers instead.
	Config podconfig.Key
}

// New plans a pod. An error is a failure to read an input; what is wrong with a config is among the findings.
func New(pod *Pod, configs *Configs, in Inputs, options *Options) (*Plan, error) {
	p := &Plan{pod: pod, options: options}
	if pod.Metadata.Exempt() {
		p.pod = new(Pod)
		return p, nil
	}
	if err := p.choose(configs, in); err != nil {
		return nil, err
	}
	for _, c := range p.Configs {
		p.Findings.Add(c.Check(options)...)
	}
	p.PreviousRecord = ParseRecord(pod.Metadata.Annotation())
	if p.Findings.Refused() || len(p.Configs) == 0 && p.SidecarConfig == nil && p.PreviousRecord == nil {
		return p, nil
	}

	p.Injections = make([]Injection, 0, p.expectedAdditions())
	p.loadOriginal()
	if err := errors.Join(p.planMounts(in), p.planEnv(in)); err != nil {
		return nil, err
	}
	p.planArgs()
	p.planSidecar()
	for _, layers := range p.layersByPath() {
		if err := p.planPath(layers, in); err != nil {
			return nil, err
		}
	}
	p.keepEmptyBases()
	p.refuseOnWindows()
	p.checkReloads()
	p.Files = append(p.Files, p.snapshots...)
	return p, nil
}

// WithoutPod plans the files of some configs with no pod at hand. The plan cannot be patched in.
func WithoutPod(configs []*Config, in Inputs, options *Options) (*Plan, error) {
	p := &Plan{Configs: slices.SortedFunc(slices.Values(configs), lowestFirst), options: options}
	for _, c := range p.Configs {
		p.Findings.Add(c.Check(options)...)
	}
	for _, layers := range p.layersByPath() {
		for _, applied := range layerCombinations(layers) {
			file := p.merge(applied)
			if file.usesContainerBase() {
				file.Base = options.Bases[file.Spec.Path]
				file.BaseUnknown = file.Base.Object == nil
			}
			if err := p.readNamedBase(file, in); err != nil {
				return nil, err
			}
			p.Files = append(p.Files, file)
		}
	}
	return p, nil
}

// layerCombinations returns each different choice of the layers that some container would get.
func layerCombinations(layers []*Layer) [][]*Layer {
	names := []string{""} // No container has this name, so it stands for those that no layer names.
	for _, l := range layers {
		names = append(names, l.spec.Containers...)
	}
	var all [][]*Layer
	for _, name := range names {
		t := target{name: name}
		applied := slices.DeleteFunc(slices.Clone(layers),
			func(l *Layer) bool { return !t.selectedBy(l.spec.Containers) })
		seen := slices.ContainsFunc(all, func(other []*Layer) bool { return slices.Equal(other, applied) })
		if len(applied) > 0 && !seen {
			all = append(all, applied)
		}
	}
	return all
}

// Selected says whether the config with that key selects the pod.
func (p *Plan) Selected(key podconfig.Key) bool {
	hasKey := func(c *Config) bool { return c != nil && c.Key == key }
	return hasKey(p.SidecarConfig) || slices.ContainsFunc(p.Configs, hasKey)
}

// InjectionHash is a digest of the injections, or empty if there are none. Nothing that differs between
// releases of Inlay goes into it, so that an upgrade makes no pod stale.
func (p *Plan) InjectionHash() string {
	text := make([]byte, 0, 512)
	for _, g := range p.Injections {
		text = g.appendTo(text)
	}
	return digestOrEmpty(text)
}

// ConfigHash is a digest of one config's part in the plan, or empty if it has none. For a sidecar's config
// it changes when the pod would have to restart to follow it.
func (p *Plan) ConfigHash(c *Config) string {
	if c == p.SidecarConfig {
		return p.sidecarHash
	}
	text := make([]byte, 0, 256)
	for _, g := range p.Injections {
		if g.Config == c.Key {
			text = g.appendTo(text)
		}
	}
	for _, f := range p.Files {
		for _, l := range f.Layers {
			if l.Config == c.Key {
				text = append(text, l.Digest...)
			}
		}
	}
	return digestOrEmpty(text)
}

func (g *Injection) appendTo(text []byte) []byte {
	for _, part := range [...]string{g.Kind, g.Container, g.Name, g.Detail} {
		text = append(append(text, part...), 0)
	}
	return text
}

func digestOrEmpty(text []byte) string {
	if len(text) == 0 {
		return ""
	}
	return digest(text)
}
