package plan

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
)

// Configs are the configs of one namespace, indexed so that a pod's cost does not grow with their number.
type Configs struct {
	all     []*Config
	byKey   map[podconfig.Key]*Config
	byLabel map[label][]*Config
	// unindexed are those whose selector requires no particular label value.
	unindexed []*Config
}

type label struct{ key, value string }

// NewConfigs indexes configs. Of two with one key, the later counts.
func NewConfigs(configs ...*Config) *Configs {
	cs := &Configs{byKey: make(map[podconfig.Key]*Config, len(configs)), byLabel: map[label][]*Config{}}
	for _, c := range configs {
		cs.byKey[c.Key] = c
	}
	popularity := map[label]int{}
	for _, c := range cs.byKey {
		cs.all = append(cs.all, c)
		for choices := range requiredLabels(c) {
			for _, l := range choices {
				popularity[l]++
			}
		}
	}
	slices.SortFunc(cs.all, lowestFirst)

	// Each config is filed under the required label that it shares with the fewest others.
	for _, c := range cs.all {
		var rarest []label
		for choices := range requiredLabels(c) {
			if rarest == nil || popularity[choices[0]] < popularity[rarest[0]] {
				rarest = choices
			}
		}
		for _, l := range rarest {
			cs.byLabel[l] = append(cs.byLabel[l], c)
		}
		_, selectable := c.Selector.Requirements()
		if rarest == nil && selectable {
			cs.unindexed = append(cs.unindexed, c)
		}
	}
	return cs
}

// requiredLabels yields sets of labels, of each of which a selected pod must have one.
func requiredLabels(c *Config) iter.Seq[[]label] {
	return func(yield func([]label) bool) {
		requirements, _ := c.Selector.Requirements()
		for _, r := range requirements {
			if r.Operator() != selection.Equals && r.Operator() != selection.In {
				continue
			}
			var choices []label
			for value := range r.Values() {
				choices = append(choices, label{r.Key(), value})
			}
			if !yield(choices) {
				return
			}
		}
	}
}

func lowestFirst(a, b *Config) int {
	return cmp.Or(cmp.Compare(a.priority(), b.priority()), a.Key.Compare(b.Key))
}

// All returns the configs, lowest priority first. The result is not to be changed.
func (cs *Configs) All() []*Config { return cs.all }

// Get returns the config with that key, or nil.
func (cs *Configs) Get(key podconfig.Key) *Config { return cs.byKey[key] }

// With returns the configs as they would be after c was written.
func (cs *Configs) With(c *Config) *Configs {
	return NewConfigs(append(slices.Clip(cs.all), c)...)
}

// WithInheritedFormats returns a PodConfig in a form that can be checked by itself. A file that it only adds
// a layer to takes its format and schema from a config that gives them for the same path.
func (cs *Configs) WithInheritedFormats(c *Config) *Config {
	spec := *c.Spec
	spec.Files = maps.Clone(spec.Files)
	borrowed := false
	for name, file := range spec.Files {
		if file.Format != "" || file.Schema != "" {
			continue
		}
		for _, other := range cs.all {
			for _, l := range other.layers {
				if l.spec.Path == file.Path && (l.spec.Format != "" || l.spec.Schema != "") {
					file.Format, file.Schema = l.spec.Format, l.spec.Schema
					file.Sections = labels.Merge(l.spec.Sections, c.Spec.Files[name].Sections)
					spec.Files[name], borrowed = file, true
				}
			}
		}
	}
	if !borrowed {
		return c
	}
	return c.WithSpec(spec)
}

// Matching returns the configs that choose a pod by its labels, lowest priority first. It includes
// previews, and takes no account of nodes.
func (cs *Configs) Matching(podLabels map[string]string) []*Config {
	if podLabels[v1alpha1.IgnoreLabel] == "true" {
		return nil
	}
	var matching []*Config
	try := func(candidates []*Config) {
		for _, c := range candidates {
			if c.Selector.Matches(labels.Set(podLabels)) {
				matching = append(matching, c)
			}
		}
	}
	try(cs.unindexed)
	for key, value := range podLabels {
		try(cs.byLabel[label{key, value}])
	}
	required := cs.Required(podLabels[v1alpha1.RequireLabel])
	if required != nil && !slices.Contains(matching, required) {
		matching = append(matching, required)
	}
	slices.SortFunc(matching, lowestFirst)
	return matching
}

// MayAffect says whether a pod may get, lose or lack anything. If not, its plan is empty whatever its spec.
func (cs *Configs) MayAffect(pod *Metadata) bool {
	_, requires := pod.Labels[v1alpha1.RequireLabel]
	return requires || pod.Annotation() != "" || len(cs.Matching(pod.Labels)) > 0
}

// choose sets the plan's configs, and refuses a pod that requires one that it cannot have.
func (p *Plan) choose(configs *Configs, in Inputs) error {
	podLabels := p.pod.Metadata.Labels
	for _, c := range configs.Matching(podLabels) {
		switch {
		case c.Preview():
		case c.Sidecar == nil:
			onNode, err := p.pod.onNode(c.Spec.NodeSelector, in)
			if err != nil {
				return err
			}
			if onNode {
				p.Configs = append(p.Configs, c)
			}
		case p.SidecarConfig != nil:
			p.Findings.Refuse(c.Key, "selector",
				fmt.Sprintf("%s selects this pod too; narrow one of the selectors", p.SidecarConfig.Key.String()))
		default:
			p.SidecarConfig = c
		}
	}

	if name, requires := podLabels[v1alpha1.RequireLabel]; requires {
		p.checkRequired(configs, name)
	}
	return nil
}

// checkRequired refuses a pod that cannot have the config which its inlay.dev/require label names.
func (p *Plan) checkRequired(configs *Configs, name string) {
	if c := configs.Required(name); c != nil {
		if c.Preview() {
			p.Findings.Warn(c.Key, "preview", "the pod requires this config, but gets nothing from a preview")
		}
		return
	}
	// A config of another kind is not given for the label alone: its selector must match too.
	i := slices.IndexFunc(configs.all, func(c *Config) bool { return c.Key.Name == name })
	switch {
	case i < 0:
		p.Findings.AddMissing(podconfig.Key{}, "label "+v1alpha1.RequireLabel,
			fmt.Sprintf("no config named %q exists in this namespace; create it, or remove the label", name))
	case !p.Selected(configs.all[i].Key):
		p.Findings.Refuse(configs.all[i].Key, "selector",
			"the pod requires this config, but the selector does not match it; correct the selector or the pod's labels")
	}
}

// onNode says whether the pod is sure to run on a node with all the wanted labels.
func (p *Pod) onNode(wanted map[string]string, in Inputs) (bool, error) {
	if len(wanted) == 0 {
		return true, nil
	}
	known := decode[map[string]string](p.Spec.NodeSelector)
	node := p.Node()
	if node != "" {
		var err error
		known, err = in.NodeLabels(node)
		if err != nil {
			return false, err
		}
	}
	return labels.ValidatedSetSelector(wanted).Matches(labels.Set(known)), nil
}

// Node returns the name of the node to which the pod is pinned, by name or as a DaemonSet does it, or "".
func (p *Pod) Node() string {
	if p.Spec.NodeName != "" || p.Spec.Affinity == nil {
		return p.Spec.NodeName
	}
	required := decode[corev1.NodeAffinity](p.Spec.Affinity.Node).RequiredDuringSchedulingIgnoredDuringExecution
	if required == nil || len(required.NodeSelectorTerms) != 1 {
		return ""
	}
	for _, f := range required.NodeSelectorTerms[0].MatchFields {
		if f.Key == metav1.ObjectNameField && f.Operator == corev1.NodeSelectorOpIn && len(f.Values) == 1 {
			return f.Values[0]
		}
	}
	return ""
}
