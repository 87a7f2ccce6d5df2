package effective

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// OriginKind is the kind of place that a value comes from.
type OriginKind string

// The kinds of origin.
const (
	// FromDefault is the schema's default.
	FromDefault OriginKind = "Default"
	// FromBase is the base of a file that Inlay gives.
	FromBase   OriginKind = "Base"
	FromConfig OriginKind = "Config"
	// FromFile is another file that the program reads.
	FromFile     OriginKind = "File"
	FromVariable OriginKind = "Variable"
	// FromEarlierInput is a base, Secret or config that has changed since the pod got the file.
	FromEarlierInput OriginKind = "EarlierInput"
	// FromUnknownInput is any input of a pod that has a ClusterPodConfig which the user may not read.
	FromUnknownInput OriginKind = "UnknownInput"
)

// Origin says where a value comes from.
type Origin struct {
	Kind OriginKind `json:"kind"`
	// Path is the file that holds the value.
	Path   string        `json:"path,omitzero"`
	Config podconfig.Key `json:"config,omitzero"`
	// Version is the config's version in a running pod.
	Version int64 `json:"version,omitzero"`
	// Object is the Secret or ConfigMap that holds a base or file, as in Secret/nova-etc.
	Object   string `json:"object,omitzero"`
	Variable string `json:"variable,omitzero"`
}

func (o Origin) String() string {
	switch o.Kind {
	case FromBase:
		return strings.TrimSuffix("base in "+o.Object, " in ")
	case FromConfig:
		return strings.TrimSuffix(fmt.Sprintf("%s, version %d", o.Config, o.Version), ", version 0")
	case FromFile:
		return o.Path
	case FromVariable:
		return "variable " + o.Variable
	case FromEarlierInput:
		return "an input that has changed since"
	case FromUnknownInput:
		return "an input that cannot be traced"
	case FromDefault:
	}
	return "default"
}

// Setting is an option as one source sets it.
type Setting struct {
	render.Option
	Origin Origin
	// Beats are the sources that set it too, and lose.
	Beats []Origin
}

// Key returns the option's name as a schema has it.
func (s Setting) Key() schema.Key {
	if len(s.Keys) == 0 {
		return schema.Key{}
	}
	last := len(s.Keys) - 1
	return schema.Key{Section: strings.Join(s.Keys[:last], "."), Name: s.Keys[last]}
}

func objectName(b plan.Base) string {
	if b.Object == nil {
		return ""
	}
	return string(b.Object.Kind) + "/" + b.Object.Name
}

// settingsOf lists what a given file sets. It reports false if the file is not made of options.
func (p *Pod) settingsOf(f *givenFile) ([]Setting, bool) {
	var options []render.Option
	ok := false
	if f.planned != nil {
		options, ok = f.planned.Options()
	}
	settings := make([]Setting, len(options))
	planned := map[string]Setting{}
	for i, option := range options {
		origin := Origin{Kind: FromBase, Path: f.path, Object: objectName(f.base)}
		if !option.Config.IsZero() {
			origin = Origin{Kind: FromConfig, Path: f.path, Config: option.Config, Version: p.versions[option.Config]}
		}
		settings[i] = Setting{Option: option, Origin: origin}
		planned[option.Name] = settings[i]
	}
	if f.stored == nil {
		return settings, ok
	}

	options, ok = f.stored.Options()
	settings = make([]Setting, len(options))
	for i, option := range options {
		s := planned[option.Name]
		if !slices.Equal(s.Values, option.Values) {
			// Nothing says any longer whether it came through a reference.
			option.Referenced = true
			option.PublicName = len(s.Values) > 0 && (s.PublicName || !s.Secret)
			s = Setting{Option: option, Origin: Origin{Kind: FromEarlierInput, Path: f.path}}
			if f.hidden {
				s.Origin.Kind = FromUnknownInput
			}
		}
		settings[i] = s
	}
	return settings, ok
}
