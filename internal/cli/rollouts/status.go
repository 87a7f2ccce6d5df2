package rollouts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
	"github.com/inlay-k8s/inlay/internal/podconfig/store"
)

// pollInterval is how often Follow looks again.
const pollInterval = time.Second

// Status is how far a config's rollout has come.
type Status struct {
	Config string `json:"config"`
	// Version is the number of its latest version.
	Version int64 `json:"version"`
	// Condition is Ready, Reconciling or Stalled.
	Condition string     `json:"condition"`
	Reason    string     `json:"reason"`
	Message   string     `json:"message"`
	Workloads []Workload `json:"workloads"`
}

// Workload is how one workload stands.
type Workload struct {
	Name   string         `json:"name"`
	Status rollout.Status `json:"status"`
	Detail string         `json:"detail,omitzero"`
	// Log is the end of the log of the container that failed.
	Log string `json:"log,omitzero"`
}

// Follow shows the status once or, if wait is true, until the rollout has ended. It returns the last.
func (t *Target) Follow(ctx context.Context, wait bool, show func(*Status)) (*Status, error) {
	memos := map[string]observe.Memo{}
	for {
		status, err := t.status(ctx, memos)
		if err != nil {
			return nil, err
		}
		show(status)
		if !wait || status.ended() {
			return status, nil
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pollInterval):
		}
	}
}

// ended is false while a failed version is still being taken back.
func (s *Status) ended() bool {
	goingBack := s.Reason == v1alpha1.ReasonRolledBack && slices.ContainsFunc(s.Workloads, func(w Workload) bool {
		return w.Status == rollout.Updating || w.Status == rollout.Failed
	})
	return s.Condition != v1alpha1.ReconcilingCondition && !goingBack
}

func (t *Target) status(ctx context.Context, memos map[string]observe.Memo) (*Status, error) {
	view := t.Cache.LiveView(ctx, t.Namespace)
	h, err := t.historyIn(view)
	if err != nil {
		return nil, err
	}
	shared, namespaces, err := t.observe(view, memos)
	if err != nil {
		return nil, err
	}
	config := shared[t.Key]
	if config == nil {
		config = namespaces[0].Configs[t.Key]
	}

	decision, parts := observe.PlanTogether(time.Now(), shared, namespaces)
	status := &Status{Config: t.Key.ID(), Version: h.Latest().Number}
	progress := decision.Progress[config]
	if h.Written != nil && slices.ContainsFunc(namespaces, hasHidden) {
		progress = rollout.Progress{} // Without that config's layers, pods may seem to be behind for ever.
	}
	status.Reason, status.Message = verdict(h, progress)
	status.Condition = rollout.ConditionOf(status.Reason)
	for i, n := range namespaces {
		for j, step := range parts[i].Steps {
			if slices.Contains(step.Workload.Configs, config) {
				status.Workloads = append(status.Workloads, t.describe(ctx, n.Workloads[j], step, config, status))
			}
		}
	}
	return status, nil
}

// hasHidden is true on an error too, since the config's own status is then the safer guide.
func hasHidden(n *observe.Namespace) bool {
	hidden, err := n.Hidden()
	return err != nil || len(hidden) > 0
}

// verdict goes by the config's status, since only the controller knows what the cluster has refused it.
// But that may not have seen the last change of a Secret yet.
func verdict(h *inputs.History, progress rollout.Progress) (reason, message string) {
	if h.Written == nil {
		return progress.Reason, progress.Message
	}
	ready := meta.FindStatusCondition(h.Written.Conditions, v1alpha1.ReadyCondition)
	switch {
	case ready == nil || ready.ObservedGeneration != h.Written.Meta.Generation:
		return v1alpha1.ReasonRollingOut, "Waiting for Inlay to see the change"
	case rollout.ConditionOf(ready.Reason) == v1alpha1.ReadyCondition && progress.Reason == v1alpha1.ReasonRollingOut,
		progress.Failed() && progress.Reason == ready.Reason:
		return progress.Reason, progress.Message
	}
	return ready.Reason, ready.Message
}

func (t *Target) describe(
	ctx context.Context,
	w *observe.Workload,
	step *rollout.Step,
	c *rollout.Config,
	of *Status,
) Workload {
	described := Workload{Name: w.String()}
	if t.Key.ClusterWide() {
		described.Name += " in " + w.Namespace
	}
	described.Status, described.Detail = step.StatusFor(c)
	if described.Status == rollout.Waiting {
		described.Detail = "" // The pace depends on when inputs changed, which only the controller has seen.
	}
	u := step.State.Update
	if u == nil || u.Failure == "" || !slices.Contains(u.Configs, c.Key.ID()) ||
		of.Condition != v1alpha1.StalledCondition {
		return described
	}
	if u.Rollback && described.Status == rollout.Current {
		described.Detail = "it has gone back"
	}
	log, err := store.Log(ctx, t.Cache.Client, w.Object)
	described.Log = string(log)
	if err != nil {
		described.Log = fmt.Sprintf("It could not be read: %v\n", err)
	}
	return described
}

// Err returns the message of a rollout that has failed or cannot go on, or nil.
func (s *Status) Err() error {
	if s.Condition != v1alpha1.StalledCondition {
		return nil
	}
	return errors.New(s.Message)
}
