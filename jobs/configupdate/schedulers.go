package configupdate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/zuul/sidecar"
)

// scheduler is a scheduler's pod, as it was when listed.
type scheduler struct {
	pod *corev1.Pod
	// container is the name of Zuul's container, and agent that of the agent's, or "" if there is none.
	container, agent string
}

func (s scheduler) status() corev1.ContainerStatus { return sidecar.Status(s.pod, s.container) }
func (s scheduler) running() bool                  { return s.status().State.Running != nil }
func (s scheduler) agentRunning() bool             { return sidecar.Status(s.pod, s.agent).State.Running != nil }

// serving is false while a scheduler with a readiness probe loads its tenants, or keeps failing to.
func (s scheduler) serving() bool { return s.running() && s.status().Ready }

func (s scheduler) startedAfter(t time.Time) bool {
	return s.running() && s.status().State.Running.StartedAt.After(t)
}

// waitingReason returns what keeps a container from starting, or "" if Kubernetes does not say.
func waitingReason(pod *corev1.Pod, container string) string {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
			return c.Reason + ": " + c.Message
		}
	}
	waiting := sidecar.Status(pod, container).State.Waiting
	if waiting != nil && waiting.Message != "" {
		return waiting.Reason + ": " + waiting.Message
	}
	return ""
}

// schedulerSet is the scheduler pods that a ZuulTenantConfig selects. They may come and go during a run.
type schedulerSet struct {
	pods    corev1client.PodInterface
	spec    v1alpha1.ZuulTenantConfigSpec
	options Options
	adopter *adopter
	// skipped holds the pods that this run has given up waiting for.
	skipped map[types.UID]bool
	log     *logger
}

// list returns the pods that run a scheduler or are about to.
// It leaves out a pod that has no node yet, whose agent will take its file from the record.
func (set *schedulerSet) list(ctx context.Context) ([]scheduler, error) {
	selector, err := metav1.LabelSelectorAsSelector(&set.spec.Selector)
	if err != nil {
		return nil, err
	}
	list, err := set.pods.List(ctx, metav1.ListOptions{LabelSelector: selector.String()})
	if err != nil {
		return nil, fmt.Errorf("listing the schedulers: %w", err)
	}
	var found []scheduler
	for i := range list.Items {
		pod := &list.Items[i]
		finished := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
		ignored := pod.Labels[v1alpha1.IgnoreLabel] == "true"
		if finished || ignored || pod.DeletionTimestamp != nil || pod.Spec.NodeName == "" {
			continue
		}
		container, err := sidecar.Scheduler(set.spec.Container, pod)
		if err != nil {
			return nil, fmt.Errorf("pod %s: %w", pod.Name, err)
		}
		found = append(found, scheduler{pod: pod, container: container.Name, agent: set.adopter.agentIn(pod)})
	}
	return found, nil
}

// noneServing reports whether it is known that no scheduler is serving.
func (set *schedulerSet) noneServing(ctx context.Context) bool {
	all, err := set.list(ctx)
	return err == nil && !slices.ContainsFunc(all, scheduler.serving)
}

// restarted reports whether the process that s had when it was listed is known to be gone.
func (set *schedulerSet) restarted(ctx context.Context, s scheduler) bool {
	pod, err := set.pods.Get(ctx, s.pod.Name, metav1.GetOptions{})
	if err != nil {
		return apierrors.IsNotFound(err)
	}
	now := scheduler{pod: pod, container: s.container}
	return pod.UID != s.pod.UID || !now.running() || now.status().RestartCount != s.status().RestartCount
}

// visitMode says what forEach does about a pod in which no agent runs.
type visitMode int

const (
	// readOnly visits a pod that has no agent as it is.
	readOnly visitMode = iota
	// adopting gives such a pod an agent, and waits for it.
	adopting
	// bestEffort is for undoing: it waits for no pod, and a pod that fails does not stop the others.
	bestEffort
)

// permanentError is an error that a retry cannot mend.
type permanentError struct{ err error }

func (e permanentError) Error() string { return e.err.Error() }
func (e permanentError) Unwrap() error { return e.err }

// forEach calls visit for every scheduler until it succeeds there, and waits for those that are starting.
// It fails if there is no scheduler.
func (set *schedulerSet) forEach(ctx context.Context, mode visitMode, visit func(scheduler) error) error {
	deadline := time.Now().Add(set.options.PodTimeout)
	done := map[types.UID]bool{}
	failures := map[types.UID]int{}
	var tolerated error
	for {
		all, err := set.list(ctx)
		if err == nil && mode == adopting {
			err = set.adopter.adopt(ctx, podsWithoutAgent(all))
		}
		if err != nil {
			return err
		}

		timedOut := time.Now().After(deadline)
		retry, delay := false, pollInterval
		for _, s := range all {
			uid := s.pod.UID
			if done[uid] {
				continue
			}
			reachable := s.agentRunning() || s.agent == "" && mode == readOnly
			if !reachable {
				wait, err := set.shouldWait(s, mode, timedOut)
				if err != nil {
					return err
				}
				retry = retry || wait
				continue
			}
			err := visit(s)
			if err == nil {
				done[uid] = true
				continue
			}
			failures[uid]++
			err = podError(s, err)
			_, permanent := errors.AsType[permanentError](err)
			switch {
			case !permanent && failures[uid] < maxAttempts && ctx.Err() == nil:
				set.log.warnf("%v; trying again", err)
				retry, delay = true, pollInterval<<failures[uid]
			case mode == bestEffort:
				done[uid], tolerated = true, errors.Join(tolerated, err)
			default:
				return err
			}
		}

		selector := metav1.FormatLabelSelector(&set.spec.Selector)
		switch {
		case !retry && (len(done) > 0 || mode == bestEffort):
			return tolerated
		case !retry && (timedOut || set.options.DryRun):
			return fmt.Errorf("no scheduler is running: no pod that has started matches %s", selector)
		case len(all) == 0:
			set.log.infoOncef("waiting for a pod that matches %s", selector)
		}
		if err := sleep(ctx, delay); err != nil {
			return err
		}
	}
}

// podError names the pod in which err happened, and the remedy if the Job lacks the right to act there.
func podError(s scheduler, err error) error {
	if apierrors.IsForbidden(err) {
		err = permanentError{fmt.Errorf("%w; add the pod to the chart's schedulerPods", err)}
	}
	return fmt.Errorf("pod %s: %w", s.pod.Name, err)
}

// shouldWait decides whether to go on waiting for a pod whose agent is not running.
func (set *schedulerSet) shouldWait(s scheduler, mode visitMode, timedOut bool) (bool, error) {
	name, timeout := s.pod.Name, set.options.PodTimeout
	reason := waitingReason(s.pod, s.agent)
	if reason != "" {
		reason = ": " + reason
	}
	switch {
	case mode == bestEffort, set.options.DryRun, set.skipped[s.pod.UID] && !s.running():
		return false, nil
	case !timedOut:
		set.log.infoOncef("waiting for the agent in pod %s to start%s", name, reason)
		return true, nil
	case s.running():
		return false, fmt.Errorf("pod %s runs a scheduler, but its agent did not start in %s%s", name, timeout, reason)
	}
	// A replica that cannot start must not hold up those that serve.
	set.skipped[s.pod.UID] = true
	set.log.warnf("pod %s did not start in %s, and is left out; run again once it has started", name, timeout)
	return false, nil
}
