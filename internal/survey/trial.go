package survey

import (
	"context"
	k8sjson "encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// Try asks the API server, by a dry run, whether it would create a pod, which brings in its own
// validation, Pod Security and every other webhook. The result is what it would store, or nil if that
// cannot be told because a quota is full, which it would not be once the pod's forerunner had gone.
func Try(ctx context.Context, writer client.Writer, pod *corev1.Pod) (*corev1.Pod, error) {
	pod = pod.DeepCopy()
	pod.Name, pod.GenerateName = "", plan.Prefix+"trial-"
	for i := range pod.OwnerReferences {
		pod.OwnerReferences[i].BlockOwnerDeletion = nil // Setting it takes a right over the owner.
	}
	switch err := writer.Create(ctx, pod, client.DryRunAll); {
	case apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota"):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return pod, nil
}

// TryPatched is Try for a pod with a patch applied, which Inlay's webhook is kept from changing.
func TryPatched(ctx context.Context, writer client.Writer, pod, patch []byte) error {
	data, err := plan.Apply(pod, patch)
	if err != nil {
		return err
	}
	var patched corev1.Pod
	if err := k8sjson.Unmarshal(data, &patched); err != nil {
		return err
	}
	patched.Labels = labels.Merge(patched.Labels, labels.Set{v1alpha1.IgnoreLabel: "true"})
	_, err = Try(ctx, writer, &patched)
	return err
}

// Refusal returns why the API server refused a trial, without the trial's random name. It is empty
// for an error that is no answer, such as a time-out.
func Refusal(err error) string {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		return ""
	}
	switch status.ErrStatus.Code {
	case http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity:
		return trialName.ReplaceAllString(status.Error(), "")
	}
	return ""
}

var trialName = regexp.MustCompile(`^\w+ "` + plan.Prefix + `trial-\w*" is \w+: `)
