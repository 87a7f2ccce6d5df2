package effective

import (
	"github.com/inlay-k8s/inlay/internal/cli/bundle"
)

// Offline returns the pod that a workload of the input would make. An empty workload means the only one.
func Offline(b *bundle.Bundle, workload string) (*Pod, error) {
	planned, err := b.Plan(workload)
	if err != nil {
		return nil, err
	}
	return fromBundle(planned)
}

// AllOffline returns a pod for each workload of the input, and one for the PodConfigs that select none of them.
func AllOffline(b *bundle.Bundle) ([]*Pod, error) {
	all, err := b.PlanAll()
	if err != nil {
		return nil, err
	}
	pods := make([]*Pod, len(all))
	for i, planned := range all {
		pods[i], err = fromBundle(planned)
		if err != nil {
			return nil, err
		}
	}
	return pods, nil
}

func fromBundle(from bundle.Planned) (*Pod, error) {
	pod, err := planned(from.Outcome, from.Namespace.Over(nil))
	if err != nil {
		return nil, err
	}
	pod.Findings = from.Namespace.Locate(pod.Findings)
	return pod, nil
}
