package configupdate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/zuul/sidecar"
)

// imageFailures are the reasons that the kubelet gives for a container whose image it cannot get.
var imageFailures = []string{
	"ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "ImageInspectError",
}

// adopter gives the agent, as an ephemeral container, to scheduler pods that were running before Inlay.
type adopter struct {
	pods   corev1client.PodInterface
	config *v1alpha1.ZuulTenantConfig
	// image is the agent's. If it has no name, defaultImage supplies it when first needed.
	image        plan.Image
	defaultImage func(context.Context) (plan.Image, error)
	// added holds the name of the agent that this run has added to each pod.
	added map[types.UID]string
	lease *lease
	log   *logger
}

// agentIn returns the name of the pod's agent, or "" if the pod needs one. An ephemeral container's image cannot
// be changed, so an agent whose image fails to be pulled is ignored once the run has another image to try.
func (a *adopter) agentIn(pod *corev1.Pod) string {
	name := sidecar.Agent(a.config, pod)
	waiting := sidecar.Status(pod, name).State.Waiting
	pullFailed := waiting != nil && slices.Contains(imageFailures, waiting.Reason)
	if !pullFailed || a.image.Name == "" || a.added[pod.UID] == name {
		return name
	}
	for _, c := range pod.Spec.EphemeralContainers {
		if c.Name == name && c.Image != a.image.Name {
			return ""
		}
	}
	return name
}

func podsWithoutAgent(schedulers []scheduler) []*corev1.Pod {
	var pods []*corev1.Pod
	for _, s := range schedulers {
		if s.agent == "" {
			pods = append(pods, s.pod)
		}
	}
	return pods
}

// checkAdoptable fails unless every pod can take an agent.
func (a *adopter) checkAdoptable(pods []*corev1.Pod) error {
	var errs []error
	for _, pod := range pods {
		if _, err := sidecar.Ephemeral(a.config, pod, a.image); err != nil {
			errs = append(errs, fmt.Errorf("pod %s has no agent: %w", pod.Name, err))
		}
	}
	return errors.Join(errs...)
}

// adopt adds an agent to each pod, provided that all of them can take one.
func (a *adopter) adopt(ctx context.Context, pods []*corev1.Pod) error {
	if err := a.checkAdoptable(pods); err != nil {
		return err
	}
	for _, pod := range pods {
		if a.image.Name == "" {
			image, err := a.defaultImage(ctx)
			if err != nil {
				return fmt.Errorf("pod %s needs an agent; name Inlay's image with --agent-image: %w", pod.Name, err)
			}
			a.image = image
		}
		if err := a.addAgent(ctx, pod); err != nil {
			return fmt.Errorf("adding an agent to pod %s: %w", pod.Name, err)
		}
	}
	return nil
}

func (a *adopter) addAgent(ctx context.Context, pod *corev1.Pod) error {
	// Ephemeral containers cannot be removed, so an agent that keeps exiting must not be added again and again.
	if name, ok := a.added[pod.UID]; ok {
		return fmt.Errorf("container %s has ended; see its log, and check that %s is Inlay's image", name, a.image.Name)
	}
	agent, err := sidecar.Ephemeral(a.config, pod, a.image)
	if err != nil {
		return err
	}
	container, err := json.Marshal(agent)
	if err != nil {
		return err
	}
	if err := a.lease.check(); err != nil {
		return err
	}
	// A patch, unlike an update, keeps the fields of other ephemeral containers that this client does not know.
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q},"spec":{"ephemeralContainers":[%s]}}`,
		pod.ResourceVersion, container)
	_, err = a.pods.Patch(ctx, pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{},
		"ephemeralcontainers")
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil // the next listing shows what became of the pod
	}
	if err != nil {
		return err
	}
	a.added[pod.UID] = agent.Name
	a.log.infof("adopting pod %s with ephemeral container %s", pod.Name, agent.Name)
	return nil
}
