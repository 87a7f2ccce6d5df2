package controller

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/store"
)

// labelGrace is how long a namespace keeps its label without a config. The webhook sets the label
// before the first config is stored.
const labelGrace = 10 * time.Second

// label makes the webhook fail closed in the namespace while a config applies to it, or is being taken away.
func (r *run) label(ctx context.Context, installed bool) error {
	inForce := func(c *plan.Config) bool { return !c.Preview() }
	deleting := func(h *inputs.History) bool {
		return h.Written == nil && h.Latest().Outcome == nil && h.Policy().Rolls
	}
	needed := slices.ContainsFunc(r.Catalog.Written.All(), inForce) ||
		slices.ContainsFunc(r.Catalog.Newest.All(), inForce) ||
		installed && (slices.ContainsFunc(r.ownHistories(), deleting) || len(inputs.SelectionsOf(r.object)) > 0)

	value, labelled := r.object.Labels[v1alpha1.EnforcedLabel]
	if needed || !labelled {
		r.unneededLabel = time.Time{}
		if !needed || value == "true" {
			return nil
		}
		return store.SetEnforced(ctx, r.Cache.Client, r.object.Name, true)
	}
	if r.unneededLabel.IsZero() {
		r.unneededLabel = time.Now()
	}
	if due := r.unneededLabel.Add(labelGrace); installed && time.Now().Before(due) {
		r.requeueAt(due)
		return nil
	}
	return store.SetEnforced(ctx, r.Cache.Client, r.object.Name, false)
}

// readOldRollouts takes over what format version 1 kept on the namespace: the restarts that a deployment
// tool has reverted, which must not be made again. Its list of configs under onChange: None needs nothing,
// because pods never lose a config that Inlay has no version of.
func (r *run) readOldRollouts() {
	var old struct {
		// Restarted has the beginning of each workload's token.
		Restarted map[string]string `json:"restarted"`
	}
	if json.Unmarshal([]byte(r.object.Annotations[v1alpha1.RolloutsAnnotation]), &old) != nil {
		return
	}
	for _, w := range r.Workloads {
		token, restarted := old.Restarted[w.String()]
		if !restarted || w.State.Update != nil || strings.HasPrefix(w.Token, token) {
			continue
		}
		wanted := sets.New[string]()
		for _, pod := range w.Pods {
			wanted.Insert(pod.Wanted)
		}
		w.State.Update = &v1alpha1.Update{
			Method: v1alpha1.UpdateRestart, Phase: v1alpha1.UpdateReverted,
			Started: metav1.NowMicro(), Wanted: sets.List(wanted),
		}
	}
}

func (r *run) removeOldRollouts(ctx context.Context) error {
	if _, found := r.object.Annotations[v1alpha1.RolloutsAnnotation]; !found {
		return nil
	}
	return store.RemoveRolloutsAnnotation(ctx, r.Cache.Client, r.object.Name)
}
