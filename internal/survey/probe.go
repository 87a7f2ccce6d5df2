package survey

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// Probe tells whether the pods of a namespace reach a working webhook, by the dry run of one that
// requires a config that does not exist. Only Inlay refuses that pod with the config's name.
func Probe(ctx context.Context, writer client.Writer, namespace string) (answers bool, detail string) {
	const absent = plan.Prefix + "status-probe"
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "probe", Image: "none"}}}}
	pod.Namespace, pod.Labels = namespace, map[string]string{v1alpha1.RequireLabel: absent}
	switch _, err := Try(ctx, writer, pod); {
	case err == nil:
		return false, "pods in namespace " + namespace + " are not sent to it"
	case strings.Contains(err.Error(), absent):
		return true, "answers for namespace " + namespace
	case Refusal(err) != "":
		return false, "could not be tried: " + Refusal(err)
	default:
		return false, "does not answer: " + err.Error()
	}
}
