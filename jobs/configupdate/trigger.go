package configupdate

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inlay-k8s/inlay/internal/zuul/sidecar"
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
		return nil, fmt.Errorf("namespace %s has %d CronJobs labelled %s, where the inlay-zuul chart installs one; check --name and --namespace", u.Namespace, len(list.Items), selector)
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

// outageTimeout is how long Wait bears with an API server that does not answer.
const outageTimeout = 5 * time.Minute

// Wait copies the log of each of the Job's pods to out, and returns the exit code of the last.
// The error is nil if that pod's log says how the run ended.
func (u *Updater) Wait(ctx context.Context, job *batchv1.Job, out io.Writer) (int, error) {
	container := job.Spec.Template.Spec.Containers[0].Name
	followed := map[types.UID]bool{}
	say := notices{u.Log, map[string]bool{}}
	for {
		current, pods, err := u.progress(ctx, job, say)
		if err != nil {
			return 1, fmt.Errorf("following job %s: %w", job.Name, err)
		}
		var last corev1.ContainerState
		for _, pod := range pods {
			last = sidecar.Status(&pod, container).State
			if cause := holdUp(&pod, container); cause != "" {
				say.warnOnce("pod %s is waiting: %s", pod.Name, cause)
			}
			if (last.Running != nil || last.Terminated != nil) && !followed[pod.UID] {
				if len(followed) > 0 {
					u.Log.Warnf("the run was stopped before it had a result; pod %s tries again", pod.Name)
				}
				followed[pod.UID] = true
				if err := u.copyLog(ctx, pod.Name, container, out); err != nil && ctx.Err() == nil {
					u.Log.Warnf("reading the log of pod %s: %v", pod.Name, err)
				}
			}
		}

		for _, c := range current.Status.Conditions {
			switch {
			case c.Status != corev1.ConditionTrue:
			case c.Type == batchv1.JobComplete:
				return 0, nil
			case c.Type == batchv1.JobFailed && last.Terminated != nil && slices.Contains([]int32{1, 3, 4}, last.Terminated.ExitCode):
				return int(last.Terminated.ExitCode), nil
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

// progress returns the Job and its pods, oldest first. The Job is read first, so that if it has ended
// its pods are seen in their last state. A run can outlast a restart of the API server, and so must this.
func (u *Updater) progress(ctx context.Context, job *batchv1.Job, say notices) (*batchv1.Job, []corev1.Pod, error) {
	for deadline := time.Now().Add(outageTimeout); ; {
		var pods *corev1.PodList
		current, err := u.kube.BatchV1().Jobs(u.Namespace).Get(ctx, job.Name, metav1.GetOptions{})
		if err == nil {
			pods, err = u.kube.CoreV1().Pods(u.Namespace).List(ctx, metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(job.Spec.Selector)})
		}
		if err == nil {
			slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
			return current, pods.Items, nil
		}
		if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) || ctx.Err() != nil || time.Now().After(deadline) {
			return nil, nil, err
		}
		say.warnOnce("%v; trying again", err)
		if err := pause(ctx, 2*pollInterval); err != nil {
			return nil, nil, err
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
