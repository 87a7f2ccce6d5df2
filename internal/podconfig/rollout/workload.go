package rollout

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// Workload is whatever makes some pods, or a pod that nothing made.
type Workload struct {
	Kind, Namespace, Name string
	// Configs are those that select it, or once did.
	Configs []*Config
	// FirstFor are those whose rollout.first selects it.
	FirstFor []*Config
	// Newest are the versions that a new template of it gets.
	Newest v1alpha1.Versions
	State  v1alpha1.WorkloadStateSpec
	Checks []*Check

	// Unmanaged says why Inlay never rolls it, or is empty. Such a workload has no state.
	Unmanaged string
	// Paused is true for a paused Deployment.
	Paused bool
	// Denied is the cluster's refusal of Inlay's last attempt to roll it, or empty.
	Denied string
	// Delayed is a disruption budget's refusal of the last eviction, or empty.
	Delayed string

	Generation int64
	// Token is the value of its template's inlay.dev/restarted-for annotation.
	Token string
	// Template is its current template. It is empty until the workload's controller has made that.
	Template string
	// Templates are all that it can still go back to.
	Templates []string
	// Replicas is how many pods it should have, and MaxUnavailable how many its strategy lets be down.
	Replicas, MaxUnavailable int
	// Recreate is true if an update stops every pod first.
	Recreate bool

	// Pods leaves out those that are being deleted, and those whose node has gone.
	Pods []*Pod
	// LastDeletion is when the last of its pods that are being deleted is due to have stopped.
	LastDeletion time.Time
	// Next stands for the pods of the current template while it has none. It has no name.
	Next *Pod
}

func (w *Workload) String() string { return w.Kind + "/" + w.Name }

// Pod is a running pod, and how it differs from the pod that a new template would make.
type Pod struct {
	Name string
	UID  types.UID
	// Slot is shared with the pod that replaces it: a DaemonSet's node, a StatefulSet's pod name, or else empty.
	Slot     string
	Template string
	// Partitioned is true for a pod below its StatefulSet's partition.
	Partitioned bool
	Created     time.Time
	Health

	// Versions are those that it got.
	Versions v1alpha1.Versions
	// Wanted is a digest of what it would get now.
	Wanted string
	// Causes are the configs that would give it something else. There are none if it is current.
	Causes []Cause
	// Obstacle says why a new pod must not take its place, or is empty.
	Obstacle string
	Reload   Reload
}

// Health is what the kubelet says of a pod.
type Health struct {
	Ready bool
	// Since is when Ready last changed or a ready pod's container restarted, or else when the pod was created.
	Since time.Time
	// Restarted is true if any of its containers has.
	Restarted bool
	// CrashLoop is true if a container has failed three times and is not running.
	CrashLoop bool
	// LastRun is when that container's last run began.
	LastRun time.Time
	// Container is the one that crashes or is not ready, and Detail what the kubelet says of that.
	Container, Detail string
}

// Cause is a config that would give a pod something else.
type Cause struct {
	Config *Config
	// Edit is true if the pod has another version of it. Otherwise a base, a Secret or a schema has changed.
	Edit bool
	// Had is the hash of the version that the pod has.
	Had string
	// Obstacle says why this is no reason to replace the pod, or is empty.
	Obstacle string
	// Kept is true if that is as it should be.
	Kept bool
}

// rolls reports whether the cause is a reason to replace the pod.
func (c Cause) rolls() bool {
	return c.Config.Policy.Rolls && c.Obstacle == "" && !c.Halted()
}

// Halted reports whether the pod has a version that failed, and there has been no edit since.
// Only a rollback takes that version away, and only where Inlay brought it.
func (c Cause) Halted() bool {
	had := c.Config.find(c.Had)
	return c.Edit && c.Config.Latest().Failed() && had != nil && had.Failed()
}

func (p *Pod) due() bool { return slices.ContainsFunc(p.Causes, Cause.rolls) }

func (p *Pod) edited() bool {
	return slices.ContainsFunc(p.Causes, func(c Cause) bool { return c.Edit && c.rolls() })
}

// cause returns the pod's cause for a config, or nil.
func (p *Pod) cause(c *Config) *Cause {
	i := slices.IndexFunc(p.Causes, func(cause Cause) bool { return cause.Config == c })
	if i < 0 {
		return nil
	}
	return &p.Causes[i]
}

func (p *Pod) ready() bool   { return p.Ready }
func (p *Pod) unready() bool { return !p.Ready }

// currentPods are those of the current template.
func (w *Workload) currentPods() []*Pod {
	return filter(w.Pods, func(p *Pod) bool { return p.Template == w.Template })
}

// outdatedPods are those that the workload's own controller has yet to replace.
func (w *Workload) outdatedPods() []*Pod {
	return filter(w.Pods, func(p *Pod) bool { return p.Template != w.Template && !p.Partitioned })
}

// podsAndNext returns the pods, and the one that stands for a template without any.
func (w *Workload) podsAndNext() []*Pod {
	if w.Next == nil {
		return w.Pods
	}
	return append(slices.Clip(w.Pods), w.Next)
}

// configsOf returns the configs that an update is for.
func (w *Workload) configsOf(u *v1alpha1.Update) []*Config {
	return filter(w.Configs, func(c *Config) bool { return slices.Contains(u.Configs, c.Key.ID()) })
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
