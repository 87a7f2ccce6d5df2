package configupdate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inlay-k8s/inlay/internal/zuul/sidecar"
)

// agentIn returns the pod's agent, or "" if it needs one. An ephemeral container's image cannot be changed,
// so one that fails to be pulled is given up once the run has another image to try.
func (r *run) agentIn(pod *corev1.Pod) string {
	name := sidecar.Agent(r.config, pod)
	waiting := sidecar.Status(pod, name).State.Waiting
	if waiting == nil || !strings.Contains(waiting.Reason, "Image") || r.AgentImage.Name == "" || r.adopted[pod.UID] == name {
		return name
	}
	if slices.ContainsFunc(pod.Spec.EphemeralContainers, func(c corev1.EphemeralContainer) bool { return c.Name == name && c.Image != r.AgentImage.Name }) {
		return ""
	}
	return name
}

// orphans returns the schedulers that have no agent, and fails unless all of them can take one.
func (r *run) orphans(all []scheduler) ([]*corev1.Pod, error) {
	var orphans []*corev1.Pod
	var errs []error
	for _, s := range all {
		if s.agent != "" {
			continue
		}
		orphans = append(orphans, s.pod)
		if _, err := sidecar.Ephemeral(r.config, s.pod, r.AgentImage); err != nil {
			errs = append(errs, fmt.Errorf("pod %s has no agent: %w", s.pod.Name, err))
		}
	}
	return orphans, errors.Join(errs...)
}

// adopt adds an agent to the schedulers that have none.
func (r *run) adopt(ctx context.Context, all []scheduler) error {
	orphans, err := r.orphans(all)
	if err != nil || len(orphans) == 0 {
		return err
	}
	if r.AgentImage.Name == "" {
		template, err := r.template(ctx)
		if err != nil {
			return fmt.Errorf("pod %s needs an agent; name Inlay's image with --agent-image: %w", orphans[0].Name, err)
		}
		c := template.Spec.JobTemplate.Spec.Template.Spec.Containers[0]
		r.AgentImage = sidecar.Image{Name: c.Image, PullPolicy: c.ImagePullPolicy}
	}
	for _, pod := range orphans {
		if err := r.addAgent(ctx, pod); err != nil {
			return fmt.Errorf("adding an agent to pod %s: %w", pod.Name, err)
		}
	}
	return nil
}

func (r *run) addAgent(ctx context.Context, pod *corev1.Pod) error {
	// Ephemeral containers cannot be removed, so one that keeps ending must not be added without end.
	if name, ok := r.adopted[pod.UID]; ok {
		return fmt.Errorf("container %s has ended; see its log, and check that %s is Inlay's image", name, r.AgentImage.Name)
	}
	agent, err := sidecar.Ephemeral(r.config, pod, r.AgentImage)
	if err = errors.Join(err, r.lease.check()); err != nil {
		return err
	}
	// A patch, unlike an update, keeps the fields of other ephemeral containers that this client does not know.
	container, err := json.Marshal(agent)
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q},"spec":{"ephemeralContainers":[%s]}}`, pod.ResourceVersion, container)
	_, err = r.kube.CoreV1().Pods(r.Namespace).Patch(ctx, pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "ephemeralcontainers")
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil // the next listing shows what became of the pod
	} else if err != nil {
		return err
	}
	r.adopted[pod.UID] = agent.Name
	r.Log.Printf("adopting pod %s with ephemeral container %s\n", pod.Name, agent.Name)
	return nil
}
