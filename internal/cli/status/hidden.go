package status

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
)

// Unknown is the state of pods that cannot be compared without a ClusterPodConfig that the user may not read.
const Unknown observe.State = "unknown"

func (n *namespace) addHidden(key podconfig.Key) {
	report := n.config(key)
	report.Hidden, report.Ready = true, string(metav1.ConditionUnknown)
	report.Message = "It applies to this namespace, or is being taken away; you may not read it"
}

// whyUnknown says why a group's state with a config cannot be told, or is empty if it can.
func (n *namespace) whyUnknown(g *observe.Group, key podconfig.Key) string {
	if slices.Contains(n.hidden, key) {
		return "it has this config; you may not read that, so whether it is current cannot be told"
	}
	// Another version of a config is a difference whatever else the pods have.
	got, has := g.Record().Versions()[key.ID()]
	newest := n.Catalog.Newest.Get(key)
	if g.States[key] == observe.Current || !has || newest == nil || newest.Version != got {
		return ""
	}
	for _, hidden := range n.hidden {
		if _, layered := g.States[hidden]; layered {
			return fmt.Sprintf("it has this version, but cannot be compared without %s, which you may not read", hidden)
		}
	}
	return ""
}
