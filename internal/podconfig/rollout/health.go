package rollout

import (
	"fmt"
	"time"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// Being ready says little by itself: a container that crash-loops and has no probe is ready for a moment
// at each start. So a pod vouches for a change, or counts as recovered, only once it has stayed ready.

// readySince reports whether the pod has been ready from a time on.
func (p *Pod) readySince(t time.Time) bool { return p.Ready && !p.Since.After(t) }

// stable reports whether a pod has been ready for healthyFor.
func (p *planner) stable(pod *Pod, healthyFor time.Duration) bool {
	return pod.Ready && p.reached(pod.Since.Add(healthyFor))
}

func (p *planner) unstable(pods []*Pod, healthyFor time.Duration) []*Pod {
	return filter(pods, func(pod *Pod) bool { return !p.stable(pod, healthyFor) })
}

// harmed returns a changed pod whose health makes an update fail, and a description of that, or nil.
// allowed counts the pods of each slot that may be unhealthy.
func (p *planner) harmed(w *Workload, u *v1alpha1.Update, changed []*Pod, allowed map[string]int32) (*Pod, string) {
	waits := longestWaits(w.configsOf(u))
	failing := beyond(allowed, filter(changed, func(pod *Pod) bool { return p.failing(pod, waits.timeout) }))
	if failing != nil {
		return failing, describeFailure(w, failing, waits.timeout)
	}
	if !active(u) || !p.reached(lastChange(u, changed).Add(waits.timeout+waits.healthyFor)) {
		return nil, ""
	}
	flapping := beyond(allowed, p.unstable(changed, waits.healthyFor))
	if flapping == nil {
		return nil, ""
	}
	return flapping, fmt.Sprintf("pod %s of %s did not stay ready for %v", flapping.Name, w, waits.healthyFor)
}

// lastChange returns when an update last made or reloaded a pod, or else when it began.
func lastChange(u *v1alpha1.Update, changed []*Pod) time.Time {
	last := latest(u.Started.Time, u.Since.Time)
	for _, pod := range changed {
		last = latest(last, pod.Created)
	}
	return last
}

// beyond returns the first of some pods that is not accounted for by the number allowed in its slot, or nil.
func beyond(allowed map[string]int32, pods []*Pod) *Pod {
	counts := map[string]int32{}
	for _, p := range pods {
		counts[p.Slot]++
		if counts[p.Slot] > allowed[p.Slot] {
			return p
		}
	}
	return nil
}

// failing reports whether a pod crash-loops, or has not been ready for as long as timeout.
func (p *planner) failing(pod *Pod, timeout time.Duration) bool {
	return pod.CrashLoop || !pod.Ready && p.reached(pod.Since.Add(timeout))
}

func describeFailure(w *Workload, pod *Pod, timeout time.Duration) string {
	what := fmt.Sprintf("was not ready within %v", timeout)
	if pod.CrashLoop {
		what = "crash-loops"
	}
	message := fmt.Sprintf("pod %s of %s %s", pod.Name, w, what)
	if pod.Detail != "" {
		message += ": " + pod.Detail
	}
	return message
}
