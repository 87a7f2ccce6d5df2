package update

import (
	"context"
	"fmt"
	"io"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inlay-k8s/inlay/internal/sidecar"
)

// templateLabel on a CronJob names the ZuulTenantConfig whose Job it is the template of.
const templateLabel = "inlay.dev/config-update"

func (u *Updater) template(ctx context.Context) (*batchv1.CronJob, error) {
	selector := templateLabel + "=" + u.Name
	list, err := u.kube.BatchV1().CronJobs(u.Namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, err
	}
	if len(list.Items) != 1 {
		return nil, fmt.Errorf("namespace %s has %d CronJobs labelled %s, where the inlay-zuul chart installs one", u.Namespace, len(list.Items), selector)
	}
	return &list.Items[0], nil
}

// Trigger starts the Job, with more arguments for its run.
func (u *Updater) Trigger(ctx context.Context, args []string) (*batchv1.Job, error) {
	template, err := u.template(ctx)
	if err != nil {
		return nil, err
	}
	job := &batchv1.Job{ObjectMeta: template.Spec.JobTemplate.ObjectMeta, Spec: template.Spec.JobTemplate.Spec}
	job.GenerateName = template.Name + "-"
	// As an owner but not the controller, the CronJob takes the Job along when it is deleted, and otherwise leaves it alone.
	job.OwnerReferences = []metav1.OwnerReference{{APIVersion: "batch/v1", Kind: "CronJob", Name: template.Name, UID: template.UID}}
	container := &job.Spec.Template.Spec.Containers[0]
	for _, arg := range args {
		container.Args = append(container.Args, sidecar.Literal(arg))
	}
	return u.kube.BatchV1().Jobs(u.Namespace).Create(ctx, job, metav1.CreateOptions{})
}

// Wait copies the log of each of the Job's pods to out, and returns the exit code of the last.
// The error is nil if that pod's log says how the run ended.
func (u *Updater) Wait(ctx context.Context, job *batchv1.Job, out io.Writer) (int, error) {
	container := job.Spec.Template.Spec.Containers[0].Name
	followed, told := map[types.UID]bool{}, ""
	for {
		// The Job is read first, so that if it has ended its pods are seen in their last state.
		current, err := u.kube.BatchV1().Jobs(u.Namespace).Get(ctx, job.Name, metav1.GetOptions{})
		if err != nil {
			return 1, err
		}
		pods, err := u.kube.CoreV1().Pods(u.Namespace).List(ctx, metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(job.Spec.Selector)})
		if err != nil {
			return 1, err
		}
		slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })

		code := -1
		for _, pod := range pods.Items {
			state := status(&pod, container).State
			if w := state.Waiting; w != nil && w.Message != "" && w.Message != told {
				told = w.Message
				u.Log.Warnf("pod %s is waiting: %s: %s", pod.Name, w.Reason, w.Message)
			}
			if (state.Running != nil || state.Terminated != nil) && !followed[pod.UID] {
				followed[pod.UID] = true
				if err := u.copyLog(ctx, pod.Name, container, out); err != nil && ctx.Err() == nil {
					u.Log.Warnf("reading the log of pod %s: %v", pod.Name, err)
				}
			}
			if code = -1; state.Terminated != nil {
				code = int(state.Terminated.ExitCode)
			}
		}

		for _, c := range current.Status.Conditions {
			switch {
			case c.Status != corev1.ConditionTrue:
			case c.Type == batchv1.JobComplete:
				return 0, nil
			case c.Type == batchv1.JobFailed && (code == 1 || code == 3 || code == 4):
				return code, nil
			case c.Type == batchv1.JobFailed:
				// A run that was killed may have been anywhere.
				return 4, fmt.Errorf("job %s ended without a result: %s", job.Name, c.Message)
			}
		}
		if err := pause(ctx, 2*pollInterval); err != nil {
			return 1, fmt.Errorf("job %s goes on: %w", job.Name, err)
		}
	}
}

func (u *Updater) copyLog(ctx context.Context, pod, container string, out io.Writer) error {
	stream, err := u.kube.CoreV1().Pods(u.Namespace).GetLogs(pod, &corev1.PodLogOptions{Container: container, Follow: true}).Stream(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	_, err = io.Copy(out, stream)
	return err
}
