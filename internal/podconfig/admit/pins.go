package admit

import (
	"slices"
	"sync"
	"time"

	utilcache "k8s.io/apimachinery/pkg/util/cache"

	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
)

// configsFor returns the versions that a pod's template is pinned to, or else the newest.
func (a *Admitter) configsFor(view *inputs.View, catalog *inputs.Catalog, pod *plan.Metadata) (*plan.Configs, error) {
	if catalog.Empty() {
		return catalog.Newest, nil
	}
	// Only the controller moves a pin, and it gives every replica time to see that.
	view = a.cache.View(view.Context(), view.Namespace)
	w, err := workloadOf(view, pod.Controller())
	if w == nil || w.Unmanaged != "" {
		return catalog.Newest, err
	}
	state, err := view.States.Get(view.Context(), view.Namespace, string(w.UID))
	if err != nil {
		return nil, err
	}
	template := inputs.TemplateID(pod.Controller(), pod.Labels)
	if state != nil {
		if pins, pinned := rollout.Pins(&state.Spec, template, pod.RestartToken()); pinned {
			return catalog.Pinned(pod.Labels, pins), nil
		}
		return catalog.Newest, nil
	}
	hasSidecar := func(c *plan.Config) bool { return c.Sidecar != nil }
	if a.plain.has(template) && !slices.ContainsFunc(catalog.Newest.Matching(pod.Labels), hasSidecar) {
		return catalog.Pinned(pod.Labels, nil), nil
	}
	return catalog.Newest, nil
}

// workloadOf returns the Deployment, StatefulSet or DaemonSet behind a pod's owner, or nil.
func workloadOf(view *inputs.View, owner plan.Owner) (*inputs.Workload, error) {
	if owner.Is(inputs.ReplicaSetKind) {
		set, err := view.ReplicaSets.Get(view.Context(), view.Namespace, owner.Name)
		if set == nil || set.UID != owner.UID {
			return nil, err
		}
		owner.Kind, owner.Name, owner.UID = inputs.DeploymentKind.Kind, set.OwnerName, set.OwnerUID
	}
	lister := view.Workloads[owner.Kind]
	if lister == nil {
		return nil, nil
	}
	w, err := lister.Get(view.Context(), view.Namespace, owner.Name)
	if w == nil || w.UID != owner.UID {
		return nil, err
	}
	return w, nil
}

// plainFor is how long a template counts as plain after its last ready pod. The controller pins it well within that.
const plainFor = 30 * time.Second

// plainTemplates are those that run without any config. The controller pins a template only once a config selects
// it, and a pod that is replaced in that very moment must not be the first to try the config.
type plainTemplates struct {
	mu sync.Mutex
	// ready counts the pods of each template that are ready and have no record.
	ready  map[string]int
	lately *utilcache.Expiring
}

func newPlainTemplates() *plainTemplates {
	return &plainTemplates{ready: map[string]int{}, lately: utilcache.NewExpiring()}
}

func (p *plainTemplates) handle(e inputs.Event) {
	before, _ := e.Before.(*inputs.Pod)
	after, _ := e.After.(*inputs.Pod)
	p.mu.Lock()
	defer p.mu.Unlock()
	if runsPlain(after) {
		p.ready[after.Template()]++
	}
	if !runsPlain(before) {
		return
	}
	template := before.Template()
	p.ready[template]--
	if p.ready[template] == 0 {
		delete(p.ready, template)
		p.lately.Set(template, nil, plainFor)
	}
}

func runsPlain(pod *inputs.Pod) bool {
	return pod != nil && pod.Ready && pod.Record() == "" && pod.Owner.UID != ""
}

func (p *plainTemplates) has(template string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, lately := p.lately.Get(template)
	return lately || p.ready[template] > 0
}
