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

	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/zuul/sidecar"
)

const (
	// cronJobLabel on a CronJob names the ZuulTenantConfig whose Job it is the template of.
	cronJobLabel = "inlay.dev/config-update"
	// outageTimeout is how long Wait retries an API server that does not answer.
	outageTimeout = 5 * time.Minute
)

// cronJob returns the CronJob that the chart installed.
func (u *Updater) cronJob(ctx context.Context) (*batchv1.CronJob, error) {
	selector := cronJobLabel + "=" + u.Name
	list, err := u.kube.BatchV1().CronJobs(u.Namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, err
	}
	if len(list.Items) != 1 {
		return nil, fmt.Errorf("namespace %s has %d CronJobs labelled %s, where the inlay-zuul chart installs one; "+
			"check --name and --namespace", u.Namespace, len(list.Items), selector)
	}
	return &list.Items[0], nil
}

// jobImage returns the image that the Job runs, which holds the agent too.
func (u *Updater) jobImage(ctx context.Context) (plan.Image, error) {
	cronJob, err := u.cronJob(ctx)
	if err != nil {
		return plan.Image{}, err
	}
	container := cronJob.Spec.JobTemplate.Spec.Template.Spec.Containers[0]
	return plan.Image{Name: container.Image, PullPolicy: container.ImagePullPolicy}, nil
}

// Trigger starts the Job, with more arguments for its run.
func (u *Updater) Trigger(ctx context.Context, args []string) (*batchv1.Job, error) {
	cronJob, err := u.cronJob(ctx)
	if err != nil {
		return nil, u.withRoleHint(err)
	}
	job := &batchv1.Job{ObjectMeta: cronJob.Spec.JobTemplate.ObjectMeta, Spec: cronJob.Spec.JobTemplate.Spec}
	job.GenerateName = cronJob.Name + "-"
	// The CronJob owns the Job without being its controller: deleting it deletes the Job, but it leaves the Job alone.
	owner := metav1.OwnerReference{APIVersion: "batch/v1", Kind: "CronJob", Name: cronJob.Name, UID: cronJob.UID}
	job.OwnerReferences = []metav1.OwnerReference{owner}
	container := &job.Spec.Template.Spec.Containers[0]
	for _, arg := range args {
		container.Args = append(container.Args, sidecar.Literal(arg))
	}
	job, err = u.kube.BatchV1().Jobs(u.Namespace).Create(ctx, job, metav1.CreateOptions{})
	return job, u.withRoleHint(err)
}

// withRoleHint adds the remedy to a Forbidden error.
func (u *Updater) withRoleHint(err error) error {
	if apierrors.IsForbidden(err) {
		return fmt.Errorf("%w; the caller needs the rights of Role %s-trigger", err, u.Name)
	}
	return err
}

// Wait copies the log of each of the Job's pods to out, and returns the exit code of the last.
// The error is nil if that pod's log says how the run ended.
func (u *Updater) Wait(ctx context.Context, job *batchv1.Job, out io.Writer) (int, error) {
	container := job.Spec.Template.Spec.Containers[0].Name
	copied := map[types.UID]bool{}
	for {
		current, pods, err := u.getJobAndPods(ctx, job)
		if err != nil {
			return exitFailed, fmt.Errorf("following job %s: %w", job.Name, u.withRoleHint(err))
		}
		var last corev1.ContainerState
		for _, pod := range pods {
			last = sidecar.Status(&pod, container).State
			if reason := waitingReason(&pod, container); reason != "" {
				u.log.warnOncef("pod %s is waiting: %s", pod.Name, reason)
			}
			started := last.Running != nil || last.Terminated != nil
			if !started || copied[pod.UID] {
				continue
			}
			if len(copied) > 0 {
				u.log.warnf("the run was stopped before it had a result; pod %s tries again", pod.Name)
			}
			copied[pod.UID] = true
			err := u.copyLog(ctx, pod.Name, container, out)
			if err != nil && ctx.Err() == nil {
				u.log.warnf("reading the log of pod %s: %v", pod.Name, err)
			}
		}

		for _, c := range current.Status.Conditions {
			switch {
			case c.Status != corev1.ConditionTrue:
			case c.Type == batchv1.JobComplete:
				return 0, nil
			case c.Type == batchv1.JobFailed && exitedWithResult(last):
				return int(last.Terminated.ExitCode), nil
			case c.Type == batchv1.JobFailed:
				// The run was killed, perhaps after it had sent its command.
				return exitUnconfirmed, fmt.Errorf("job %s ended without a result: %s", job.Name, c.Message)
			}
		}
		if err := sleep(ctx, 2*pollInterval); err != nil {
			return exitFailed, fmt.Errorf("job %s goes on: %w", job.Name, err)
		}
	}
}

func exitedWithResult(state corev1.ContainerState) bool {
	codes := []int32{exitFailed, exitRolledBack, exitUnconfirmed}
	return state.Terminated != nil && slices.Contains(codes, state.Terminated.ExitCode)
}

// getJobAndPods returns the Job and its pods, oldest first. It reads the Job first, so that if that has ended,
// the pods are seen in their last state. It retries, because a run can outlast a restart of the API server.
func (u *Updater) getJobAndPods(ctx context.Context, job *batchv1.Job) (*batchv1.Job, []corev1.Pod, error) {
	deadline := time.Now().Add(outageTimeout)
	ofJob := metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(job.Spec.Selector)}
	for {
		var pods *corev1.PodList
		current, err := u.kube.BatchV1().Jobs(u.Namespace).Get(ctx, job.Name, metav1.GetOptions{})
		if err == nil {
			pods, err = u.kube.CoreV1().Pods(u.Namespace).List(ctx, ofJob)
		}
		if err == nil {
			slices.SortFunc(pods.Items, func(a, b corev1.Pod) int {
				return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
			})
			return current, pods.Items, nil
		}
		permanent := apierrors.IsNotFound(err) || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)
		if permanent || ctx.Err() != nil || time.Now().After(deadline) {
			return nil, nil, err
		}
		u.log.warnOncef("%v; trying again", err)
		if err := sleep(ctx, 2*pollInterval); err != nil {
			return nil, nil, err
		}
	}
}

func (u *Updater) copyLog(ctx context.Context, pod, container string, out io.Writer) error {
	options := &corev1.PodLogOptions{Container: container, Follow: true}
	stream, err := u.kube.CoreV1().Pods(u.Namespace).GetLogs(pod, options).Stream(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	_, err = io.Copy(out, stream)
	return err
}
