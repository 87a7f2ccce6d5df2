package configupdate

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/zuul/sidecar"
)

// maxAttempts bounds the tries at one thing in one pod.
const maxAttempts = 4

// scheduler is a scheduler's pod, as it was when listed.
type scheduler struct {
	pod       *corev1.Pod
	container string
	// agent is the container that holds the agent, if there is one.
	agent string
}

func (s scheduler) runs(container string) bool {
	return sidecar.Status(s.pod, container).State.Running != nil
}

// holdUp returns what keeps a container from starting, if Kubernetes says.
func holdUp(pod *corev1.Pod, container string) string {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
			return c.Reason + ": " + c.Message
		}
	}
	if w := sidecar.Status(pod, container).State.Waiting; w != nil && w.Message != "" {
		return w.Reason + ": " + w.Message
	}
	return ""
}

// schedulers lists the pods that run a scheduler or are about to. One that has no node yet
// is left out, since it has not read the record either.
func (r *run) schedulers(ctx context.Context) ([]scheduler, error) {
	selector, err := metav1.LabelSelectorAsSelector(&r.spec.Selector)
	if err != nil {
		return nil, err
	}
	list, err := r.kube.CoreV1().Pods(r.Namespace).List(ctx, metav1.ListOptions{LabelSelector: selector.String()})
	if err != nil {
		return nil, fmt.Errorf("listing the schedulers: %w", err)
	}
	var found []scheduler
	for i := range list.Items {
		pod := &list.Items[i]
		ended := pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
		if ended || pod.Spec.NodeName == "" || pod.Labels[v1alpha1.IgnoreLabel] == "true" {
			continue
		}
		container, err := sidecar.Scheduler(r.spec.Container, pod)
		if err != nil {
			return nil, fmt.Errorf("pod %s: %w", pod.Name, err)
		}
		found = append(found, scheduler{pod, container.Name, r.agentIn(pod)})
	}
	return found, nil
}

// visitMode is what visit does about pods that it cannot act in.
type visitMode int

const (
	// readOnly visits a pod without an agent as it is.
	readOnly visitMode = iota
	// adopting gives such a pod an agent.
	adopting
	// bestEffort is for undoing: it waits for no pod, and one that fails does not stop the others.
	bestEffort
)

// permanentError is one that trying again cannot mend.
type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

// visit calls do for every scheduler until it succeeds there, waiting for those that are starting.
// Pods may come and go meanwhile. It fails if there is none.
func (r *run) visit(ctx context.Context, mode visitMode, do func(scheduler) error) error {
	deadline := time.Now().Add(r.PodTimeout)
	done := map[types.UID]bool{}
	failures := map[types.UID]int{}
	var undone error
	for {
		all, err := r.schedulers(ctx)
		if err == nil && mode == adopting {
			err = r.adopt(ctx, all)
		}
		if err != nil {
			return err
		}

		late := time.Now().After(deadline)
		again, delay := false, pollInterval
		for _, s := range all {
			uid := s.pod.UID
			if done[uid] {
				continue
			}
			if reachable := s.runs(s.agent) || s.agent == "" && mode == readOnly; !reachable {
				wait, err := r.awaitAgent(s, mode, late)
				if again = again || wait; err != nil {
					return err
				}
				continue
			}
			err := do(s)
			if err == nil {
				done[uid] = true
				continue
			}
			failures[uid]++
			_, permanent := errors.AsType[permanentError](err)
			if apierrors.IsForbidden(err) {
				permanent, err = true, fmt.Errorf("%w; add the pod to the chart's schedulerPods", err)
			}
			err = fmt.Errorf("pod %s: %w", s.pod.Name, err)
			switch {
			case !permanent && failures[uid] < maxAttempts && ctx.Err() == nil:
				r.Log.Warnf("%v; trying again", err)
				again, delay = true, pollInterval<<failures[uid]
			case mode == bestEffort:
				done[uid], undone = true, errors.Join(undone, err)
			default:
				return err
			}
		}

		switch {
		case !again && (len(done) > 0 || mode == bestEffort):
			return undone
		case !again && (late || r.DryRun):
			return fmt.Errorf("no scheduler is running: no pod that has started matches %s", metav1.FormatLabelSelector(&r.spec.Selector))
		case len(all) == 0:
			r.printOnce("waiting for a pod that matches %s", metav1.FormatLabelSelector(&r.spec.Selector))
		}
		if err := pause(ctx, delay); err != nil {
			return err
		}
	}
}

// awaitAgent says whether to go on waiting for a pod whose agent is not running.
func (r *run) awaitAgent(s scheduler, mode visitMode, late bool) (bool, error) {
	uid, reason := s.pod.UID, holdUp(s.pod, s.agent)
	if reason != "" {
		reason = ": " + reason
	}
	switch {
	case mode == bestEffort, r.DryRun, r.stuck[uid] && !s.runs(s.container):
		return false, nil
	case !late:
		r.printOnce("waiting for the agent in pod %s to start%s", s.pod.Name, reason)
		return true, nil
	case s.runs(s.container):
		return false, fmt.Errorf("pod %s runs a scheduler, but its agent did not start in %s%s", s.pod.Name, r.PodTimeout, reason)
	}
	// A replica that cannot start must not hold up those that serve.
	r.stuck[uid] = true
	r.Log.Warnf("pod %s did not start in %s, and is left out; run again once it has started", s.pod.Name, r.PodTimeout)
	return false, nil
}
