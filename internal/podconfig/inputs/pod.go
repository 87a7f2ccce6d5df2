package inputs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
	"github.com/inlay-k8s/inlay/internal/text"
)

// PodKind is the kind of pods.
var PodKind = corev1.SchemeGroupVersion.WithKind("Pod")

// Unfinished selects the pods that may still run a container.
var Unfinished = fields.ParseSelectorOrDie("status.phase!=Succeeded,status.phase!=Failed")

// Pod is a pod's labels, record, owner and health.
type Pod struct {
	Metadata
	// Owner is zero for a bare pod.
	Owner plan.Owner
	Node  string
	rollout.Health
}

// Record returns the text of the pod's record, or "".
func (p *Pod) Record() string { return p.Annotations[v1alpha1.RevisionsAnnotation] }

// Exempt reports whether the pod asks to be left alone, or only stands for a static one.
func (p *Pod) Exempt() bool {
	_, mirror := p.Annotations[corev1.MirrorPodAnnotationKey]
	return mirror || p.Labels[v1alpha1.IgnoreLabel] == "true"
}

// Template returns the ID of the pod's template.
func (p *Pod) Template() string { return TemplateID(p.Owner, p.Labels) }

// TemplateID identifies what a pod is made from: its owner, and the owner's revision if it has several.
// It is empty for a bare pod.
func TemplateID(owner plan.Owner, podLabels map[string]string) string {
	if owner.Is(StatefulSetKind) || owner.Is(DaemonSetKind) {
		return revisionID(owner.UID, podLabels[appsv1.ControllerRevisionHashLabelKey])
	}
	return string(owner.UID)
}

func revisionID(owner types.UID, hash string) string { return string(owner) + "/" + hash }

func ownerOf(object client.Object) plan.Owner {
	ref := metav1.GetControllerOfNoCopy(object)
	if ref == nil {
		return plan.Owner{}
	}
	return plan.Owner{APIVersion: ref.APIVersion, Kind: ref.Kind, Name: ref.Name, UID: ref.UID, Controller: true}
}

var podKind = kind[*Pod]{gvk: PodKind, fields: Unfinished, keep: keepPod}

func keepPod(object client.Object) *Pod {
	pod := object.(*corev1.Pod)
	p := &Pod{Metadata: identity(pod, PodKind), Owner: ownerOf(pod), Node: pod.Spec.NodeName, Health: healthOf(pod)}
	p.Labels = intern(pod.Labels)
	p.Annotations = intern(only(pod.Annotations, v1alpha1.RevisionsAnnotation, corev1.MirrorPodAnnotationKey))
	return p
}

// crashLoopRestarts is how often a container has been restarted when its third run fails.
const crashLoopRestarts = 2

func healthOf(pod *corev1.Pod) rollout.Health {
	health := rollout.Health{Since: pod.CreationTimestamp.Time}
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodReady {
			health.Ready = c.Status == corev1.ConditionTrue
			health.Since = cmp.Or(c.LastTransitionTime.Time, health.Since)
		}
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
			health.Detail = "it is not scheduled: " + text.Clip(c.Message, 200)
		}
	}
	inits := slices.DeleteFunc(slices.Clone(pod.Status.InitContainerStatuses), func(c corev1.ContainerStatus) bool {
		return c.State.Terminated != nil && c.State.Terminated.ExitCode == 0
	})
	for _, c := range slices.Concat(inits, pod.Status.ContainerStatuses) {
		health.Restarted = health.Restarted || c.RestartCount > 0
		// Without a probe, a quick restart need not show in the Ready condition.
		if running := c.State.Running; health.Ready && c.RestartCount > 0 && running != nil &&
			running.StartedAt.After(health.Since) {
			health.Since = running.StartedAt.Time
		}
		crashes := c.RestartCount >= crashLoopRestarts && c.State.Running == nil
		if !health.CrashLoop && (crashes || !c.Ready && health.Container == "") {
			health.CrashLoop, health.Container, health.Detail = crashes, c.Name, describeContainer(&c)
			health.LastRun = lastRun(&c)
		}
	}
	health.Ready = health.Ready && !health.CrashLoop
	return health
}

// lastRun returns when the last run of a container that has ended began, or zero.
func lastRun(c *corev1.ContainerStatus) time.Time {
	ended := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated, new(corev1.ContainerStateTerminated))
	return ended.StartedAt.Time
}

// describeContainer gives reasons and exit codes only. A termination message may quote a secret.
func describeContainer(c *corev1.ContainerStatus) string {
	ended := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
	switch {
	case c.State.Running != nil:
		return fmt.Sprintf("container %s runs, but its probe does not pass", c.Name)
	case ended != nil:
		return fmt.Sprintf("container %s ended with exit code %d (%s)", c.Name, ended.ExitCode, ended.Reason)
	case c.State.Waiting != nil:
		return fmt.Sprintf("container %s is waiting (%s)", c.Name, c.State.Waiting.Reason)
	}
	return ""
}

// CheckPod is a one-off pod that runs a file's check.
type CheckPod struct {
	Metadata
	// ExitCode is nil until the command has ended.
	ExitCode *int32
	// Detail says why it has not started, or is empty.
	Detail string
}

var checkPodKind = kind[*CheckPod]{
	gvk:    PodKind,
	labels: labels.SelectorFromSet(labels.Set{v1alpha1.CheckLabel: "true"}),
	keep: func(object client.Object) *CheckPod {
		pod := object.(*corev1.Pod)
		check := &CheckPod{Metadata: identity(pod, PodKind), Detail: healthOf(pod).Detail}
		// Another webhook may have added a sidecar, so the pod's own phase says nothing.
		for _, c := range pod.Status.ContainerStatuses {
			switch {
			case c.Name != pod.Annotations[DefaultContainerAnnotation]:
			case c.State.Terminated != nil:
				check.ExitCode, check.Detail = &c.State.Terminated.ExitCode, ""
				if c.State.Terminated.Reason == "StartError" {
					check.Detail = "its command did not start; is that in the container's image?"
				}
			case c.State.Running != nil:
				check.Detail = ""
			}
		}
		return check
	},
}

// DefaultContainerAnnotation names the container that runs the check, for Inlay and for `kubectl logs`.
const DefaultContainerAnnotation = "kubectl.kubernetes.io/default-container"

// CheckPrefix begins the name of each check's pod.
const CheckPrefix = plan.Prefix + "check-"

// IsInlays is false for a pod that someone else has given the label.
func (p *CheckPod) IsInlays() bool { return strings.HasPrefix(p.Name, CheckPrefix) }
