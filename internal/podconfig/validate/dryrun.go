package validate

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// maxGenerateName is how much of a generateName the API server uses.
const maxGenerateName = 58

// DryRunPod asks the API server whether it would create a pod, which brings in its own validation, Pod Security
// and every other webhook. It returns the pod that would be stored.
//
// It returns neither a pod nor an error if all of those agree, but the name is taken or a quota is full.
// Both may be the doing of the pod that this one would replace.
func DryRunPod(ctx context.Context, writer client.Writer, pod *corev1.Pod) (*corev1.Pod, error) {
	pod, err := DryRunExtraPod(ctx, writer, pod)
	if exceedsQuota(err) {
		return nil, nil
	}
	return pod, err
}

// DryRunExtraPod is DryRunPod for a pod that must fit into the quotas beside the one that it would replace.
func DryRunExtraPod(ctx context.Context, writer client.Writer, pod *corev1.Pod) (*corev1.Pod, error) {
	pod = pod.DeepCopy()
	// Policies make exceptions by name, and quote it. A fixed one lets their messages be compared.
	if pod.Name == "" {
		pod.Name = pod.GenerateName[:min(len(pod.GenerateName), maxGenerateName)] + "trial"
	}
	for i := range pod.OwnerReferences {
		pod.OwnerReferences[i].BlockOwnerDeletion = nil // Setting it takes a right over the owner.
	}
	err := writer.Create(ctx, pod, client.DryRunAll)
	switch {
	case apierrors.IsAlreadyExists(err):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return pod, nil
}

// exceedsQuota goes by the text, because Kubernetes gives this refusal no reason or cause of its own.
func exceedsQuota(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota")
}

var podPrefix = regexp.MustCompile(`^(Pod|pods) "[^"]*" is \w+: `)

// Refusal returns why the API server refused a request. It is empty for an error that is no answer, such as a time-out.
func Refusal(err error) string {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		return ""
	}
	switch status.ErrStatus.Code {
	case http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity:
		return podPrefix.ReplaceAllString(status.Error(), "")
	}
	return ""
}

// ProbeWebhook tells whether the pods of a namespace reach a working webhook, by the dry run of one that
// requires a config that does not exist. Only Inlay refuses that pod with the config's name.
func ProbeWebhook(ctx context.Context, writer client.Writer, namespace string) (answers bool, detail string) {
	const absent = plan.Prefix + "status-probe"
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "probe", Image: "none"}}}}
	pod.Namespace, pod.GenerateName = namespace, plan.Prefix
	pod.Labels = map[string]string{v1alpha1.RequireLabel: absent}
	_, err := DryRunPod(ctx, writer, pod)
	switch {
	case err == nil:
		return false, "pods in namespace " + namespace + " are not sent to it"
	case strings.Contains(err.Error(), absent):
		return true, "answers for namespace " + namespace
	case Refusal(err) != "":
		return false, "could not be tried: " + Refusal(err)
	}
	return false, "does not answer: " + err.Error()
}
