package controller

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// label makes the webhook fail closed in the namespace while it holds a config.
func (p *pass) label(ctx context.Context) error {
	value := ""
	if slices.ContainsFunc(p.configs.All(), func(c *plan.Config) bool { return !c.Preview() }) {
		value = "true"
	}
	return p.setOnNamespace(ctx, "labels", p.namespace.Labels, v1alpha1.EnforcedLabel, value)
}

// setOnNamespace sets one of the namespace's labels or annotations, or removes it if value is empty.
func (p *pass) setOnNamespace(ctx context.Context, field string, now map[string]string, key, value string) error {
	if now[key] == value {
		return nil
	}
	entry := map[string]*string{key: &value}
	if value == "" {
		entry[key] = nil
	}
	patch, err := json.Marshal(map[string]map[string]map[string]*string{"metadata": {field: entry}})
	if err == nil {
		err = p.Live.Patch(ctx, p.namespace.DeepCopy(), client.RawPatch(types.MergePatchType, patch))
	}
	if err != nil {
		return fmt.Errorf("setting %s on namespace %q: %w", key, p.namespace.Name, err)
	}
	return nil
}

const ledgerVersion = 1

// ledger is what the controller must remember about a namespace's rollouts. It is kept on the
// namespace, where it outlasts a change of leader and is out of reach of tools that revert workloads.
type ledger struct {
	Version int `json:"v"`
	// Restarted has, for each workload that has not caught up yet, the state that it was restarted for.
	Restarted map[string]string `json:"restarted,omitempty"`
	// NoRestart lists the PodConfigs with onChange: None, so that this still holds once they are deleted.
	NoRestart []podconfig.Key `json:"noRestart,omitempty"`
}

// readLedger takes a ledger that it cannot read for an empty one, which at worst costs one more restart.
func (p *pass) readLedger() *ledger {
	l := new(ledger)
	if err := json.Unmarshal([]byte(p.namespace.Annotations[v1alpha1.RolloutsAnnotation]), l); err != nil || l.Version != ledgerVersion {
		l = &ledger{Version: ledgerVersion}
	}
	if l.Restarted == nil {
		l.Restarted = map[string]string{}
	}
	return l
}

func (p *pass) writeLedger(ctx context.Context, l *ledger) error {
	var text []byte
	if len(l.Restarted)+len(l.NoRestart) > 0 {
		var err error
		if text, err = json.Marshal(l, json.Deterministic(true)); err != nil {
			return err
		}
	}
	return p.setOnNamespace(ctx, "annotations", p.namespace.Annotations, v1alpha1.RolloutsAnnotation, string(text))
}
