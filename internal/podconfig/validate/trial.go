package validate

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// trialContext ends early enough for the write to be answered even if another webhook is slow.
func trialContext(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, limited := ctx.Deadline()
	if !limited {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Until(deadline)*3/4)
}

// tryNextPod has the API server judge the pod that would replace one of a group's.
func (t *trial) tryNextPod(ctx context.Context, g *observe.Group) (podconfig.Findings, error) {
	pod, err := g.NextPod(t.view)
	if pod == nil {
		return nil, err
	}
	after, refusals, err := t.injected(pod, t.after)
	if err != nil {
		return nil, err
	}
	before, oldRefusals, err := t.injected(pod, t.before)
	if err != nil {
		return nil, err
	}
	if after == nil {
		return refusals.DowngradeToWarnings(sets.New(oldRefusals...).Has), nil
	}
	if before == nil {
		before = pod
	}

	var findings podconfig.Findings
	cannotTell := func(why string) {
		findings.Warn(t.config.Key, "spec", fmt.Sprintf("could not be tried on %s: %s", g.Workload, why))
	}
	_, answer := DryRunPod(ctx, t.view.Client, after)
	switch refusal := Refusal(answer); {
	case answer == nil:
		return t.checkQuotas(g, before, after)
	case refusal == "":
		cannotTell(answer.Error())
	case t.refusedAlready(ctx, before, refusal):
		cannotTell("its pods are refused without this change too: " + refusal)
	default:
		findings.Refuse(t.config.Key, "spec", fmt.Sprintf("%s could not be created again: %s", subject(g), refusal))
	}
	return findings, nil
}

func subject(g *observe.Group) string {
	if g.Workload.Object == nil {
		return g.String()
	}
	return "the pods of " + g.Workload.String()
}

func (t *trial) refusedAlready(ctx context.Context, before *corev1.Pod, refusal string) bool {
	_, answer := DryRunPod(ctx, t.view.Client, before)
	return Refusal(answer) == refusal
}

// injected returns a pod as some configs would leave it, labelled so that Inlay's webhook changes it no more.
// If they refuse it, it returns nil and their findings.
func (t *trial) injected(pod *corev1.Pod, configs *plan.Configs) (*corev1.Pod, podconfig.Findings, error) {
	data, planned, err := observe.Encode(pod)
	if err != nil {
		return nil, nil, err
	}
	o, err := t.view.Plan(planned, configs, t.view, t.options)
	if err != nil {
		return nil, nil, err
	}
	if o.Findings.Refused() {
		return nil, o.Findings, nil
	}
	patched, err := observe.Patched(data, o.Patch())
	if err != nil {
		return nil, nil, err
	}
	patched.Labels = labels.Merge(patched.Labels, labels.Set{v1alpha1.IgnoreLabel: "true"})
	return patched, nil, nil
}

// checkQuotas does the sums itself, because a dry run counts the new pod on top of the one that it replaces.
func (t *trial) checkQuotas(g *observe.Group, before, after *corev1.Pod) (podconfig.Findings, error) {
	if len(growth(before, after)) == 0 {
		return nil, nil
	}
	var quotas corev1.ResourceQuotaList
	if err := t.view.Client.List(t.view.Context(), &quotas, client.InNamespace(t.view.Namespace)); err != nil {
		return nil, fmt.Errorf("listing ResourceQuotas: %w", err)
	}
	running := 0
	for _, other := range g.Workload.Groups {
		running += len(other.Pods)
	}
	var findings podconfig.Findings
	for _, quota := range quotas.Items {
		over := overQuota(&quota, before, after, running)
		switch {
		case over == "":
		case scoped(&quota):
			findings.Warn(t.config.Key, "spec", fmt.Sprintf("if its scopes cover %s: %s", subject(g), over))
		default:
			findings.Refuse(t.config.Key, "spec", fmt.Sprintf("%s could not be created again: %s", subject(g), over))
		}
	}
	return findings, nil
}

// tryExamplePod has the API server validate the mounts and variables of a config that selects nothing yet.
func (t *trial) tryExamplePod(ctx context.Context) (podconfig.Findings, error) {
	spec := t.config.Spec.DeepCopy()
	if len(spec.Mounts)+len(spec.Env) == 0 {
		return nil, nil
	}
	example := &v1alpha1.PodConfig{
		Spec: v1alpha1.PodConfigSpec{Selector: &metav1.LabelSelector{}, Mounts: spec.Mounts, Env: spec.Env},
	}
	for i := range spec.Mounts {
		spec.Mounts[i].Containers, spec.Mounts[i].MountPath = nil, "/"+spec.Mounts[i].Name
	}
	for i := range spec.Env {
		spec.Env[i].Containers = nil
	}
	pod := &corev1.Pod{
		Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "example", Image: t.options.Image.Name}}},
	}
	pod.Namespace, pod.GenerateName = t.view.Namespace, plan.Prefix
	pod, _, err := t.injected(pod, plan.NewConfigs(plan.Compile(example)))
	if pod == nil {
		return nil, err
	}

	// Only invalid fields count: a policy that forbids this pod may well allow the real ones.
	var findings podconfig.Findings
	if _, answer := DryRunPod(ctx, t.view.Client, pod); apierrors.IsInvalid(answer) {
		findings.Refuse(t.config.Key, "spec",
			"no pod could be created with these mounts and variables: "+Refusal(answer))
	}
	return findings, nil
}
