package importer

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// daemonSetOverrides is conf.overrides.<chart>_<daemonset> in openstack-helm's values.
type daemonSetOverrides struct {
	Labels []struct {
		Label struct {
			Key    string   `json:"key"`
			Values []string `json:"values"`
		} `json:"label"`
		Conf jsontext.Value `json:"conf"`
	} `json:"labels"`
	Hosts []struct {
		Name string         `json:"name"`
		Conf jsontext.Value `json:"conf"`
	} `json:"hosts"`
}

// nodeOverride is the conf that one DaemonSet gets on the nodes that have one label.
type nodeOverride struct {
	// path is where the values have it.
	path, daemonSet string
	label, value    string
	priority        int32
	values          Values
}

// nodeOverrides returns the overrides with the chart's precedence: a host beats a label, and a later label an earlier.
func (v *Values) nodeOverrides() ([]nodeOverride, error) {
	var byDaemonSet map[string]daemonSetOverrides
	if given := membersOf(v.conf)["overrides"]; given != nil {
		if err := json.Unmarshal(given, &byDaemonSet); err != nil {
			return nil, fmt.Errorf("conf.overrides is not a map of DaemonSets with lists of hosts and labels: %w", err)
		}
	}
	var overrides []nodeOverride
	for _, daemonSet := range slices.Sorted(maps.Keys(byDaemonSet)) {
		priority := int32(1)
		add := func(list string, i int, label, value string, conf jsontext.Value) {
			path := fmt.Sprintf("conf.overrides.%s.%s[%d]", daemonSet, list, i)
			overrides = append(overrides, nodeOverride{path, daemonSet, label, value, priority, Values{conf}})
		}
		for i, item := range byDaemonSet[daemonSet].Labels {
			for _, value := range item.Label.Values {
				add("labels", i, item.Label.Key, value, item.Conf)
			}
			priority++
		}
		for i, host := range byDaemonSet[daemonSet].Hosts {
			add("hosts", i, corev1.LabelHostname, host.Name, host.Conf)
		}
	}
	return overrides, nil
}

func (o nodeOverride) sets(entry string) bool {
	value, err := o.values.entry(entry)
	return err == nil && value.Kind() != 'n'
}

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

// addOverride adds what an override says of one file to that override's PodConfig.
func (im *Importer) addOverride(o nodeOverride, key string, file v1alpha1.File, entry string) error {
	value, _ := o.values.entry(entry) // the caller has checked that it is set
	conf, err := im.convert(key, file, value)
	if err != nil {
		return err
	}

	_, component, _ := strings.Cut(o.daemonSet, "_")
	component = cmp.Or(component, o.daemonSet)
	wanted := newSpec(im.daemonSetSelector(o.daemonSet, component))
	wanted.NodeSelector, wanted.Priority = map[string]string{o.label: o.value}, o.priority

	suffix := notInNames.ReplaceAllString(strings.ToLower(component+"-"+o.value), "-")
	stem := im.options.Name + "-" + strings.Trim(suffix, "-")
	name := stem
	for n := 2; im.isTaken(name, wanted); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	if _, found := im.overrides[name]; !found {
		im.overrides[name] = wanted
	}
	put(im.overrides[name], key, file, conf)

	const note = "a node that several of conf.overrides select gets them all, by priority; the chart gives it only one"
	if o.priority > 1 && !slices.Contains(im.Notes, note) {
		im.Notes = append(im.Notes, note)
	}
	return nil
}

// isTaken reports whether another override has a name.
func (im *Importer) isTaken(name string, wanted v1alpha1.PodConfigSpec) bool {
	spec, found := im.overrides[name]
	return found && (spec.Priority != wanted.Priority || !maps.Equal(spec.NodeSelector, wanted.NodeSelector) ||
		spec.Selector.String() != wanted.Selector.String())
}

// daemonSetSelector narrows the import's selector to one DaemonSet's pods. The charts label those of
// nova_compute "compute", and those of neutron_ovs-agent "neutron-ovs-agent".
func (im *Importer) daemonSetSelector(daemonSet, component string) *metav1.LabelSelector {
	selector := im.options.Selector.DeepCopy()
	if selector == nil {
		selector = &metav1.LabelSelector{MatchLabels: map[string]string{v1alpha1.RequireLabel: im.options.Name}}
	}
	selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{
		Key:      "component",
		Operator: metav1.LabelSelectorOpIn,
		Values:   slices.Compact([]string{component, strings.ReplaceAll(daemonSet, "_", "-")}),
	})
	return selector
}
