package controller

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
	"github.com/inlay-k8s/inlay/internal/podconfig/reload"
	"github.com/inlay-k8s/inlay/internal/text"
)

// A sidecar's log is not watched. It is read often while a request is new, and then more and more rarely.
const (
	firstPoll = 300 * time.Millisecond
	lastPoll  = 15 * time.Second
)

// poll is the controller's wait for one pod's answer to one request.
type poll struct {
	request    string
	began, due time.Time
}

// collectReports reads the answers of the sidecars that have been asked, and puts them into their pods' records.
func (r *run) collectReports(ctx context.Context) {
	pods := r.podsToPoll()
	// One kubelet that hangs must not always be ahead of the same pods.
	rand.Shuffle(len(pods), func(i, j int) { pods[i], pods[j] = pods[j], pods[i] })
	reading, cancel := context.WithTimeout(ctx, kubeletTimeout)
	defer cancel()
	logs := make([][]byte, len(pods))
	var reads errgroup.Group
	reads.SetLimit(observe.ParallelRequests)
	for i, pod := range pods {
		reads.Go(func() error {
			options := &corev1.PodLogOptions{Container: reload.Container, TailLines: new(int64(5))}
			lines, err := r.Logs.Pods(pod.Namespace).GetLogs(pod.Name, options).DoRaw(reading)
			if err == nil {
				logs[i] = lines
			}
			return nil
		})
	}
	_ = reads.Wait() // A log that cannot be read is tried again, until the rollout's timeout.

	for i, pod := range pods {
		record := r.delivery.record(pod)
		report := reload.LastReport(logs[i], record.Request)
		// A request that only cancels another is done once the old file is back, even if the program is down.
		cancelled := report.Result == reload.Waiting && !record.AsksForFiles()
		switch {
		case report.Result == reload.Applied || cancelled:
			record.Confirm()
		case report.Result == reload.Refused:
			record.Refuse(text.Clip(report.Message, 300))
		case logs[i] != nil && time.Since(r.polls[pod.UID].began) > time.Second:
			// The kubelet may have refreshed the volume before it had seen the live Secret change.
			err := r.annotate(ctx, pod, v1alpha1.RefreshAnnotation, time.Now().UTC().Format(time.RFC3339))
			if err != nil {
				log.FromContext(ctx).Error(err, "A pod's volumes were not refreshed")
			}
		}
	}
}

// podsToPoll returns the pods whose answer is due to be looked for, and asks for a run when the next is.
func (r *run) podsToPoll() []*inputs.Pod {
	var due []*inputs.Pod
	now, previous := time.Now(), r.polls
	r.polls = map[types.UID]poll{}
	for _, g := range r.Groups {
		record := g.Record()
		if !record.Waiting() {
			continue
		}
		for _, pod := range g.Pods {
			p := previous[pod.UID]
			if p.request != record.Request {
				p = poll{request: record.Request, began: now}
			}
			// This run may have just given it another request.
			asked := cmp.Or(r.delivery.records[pod.UID], record)
			if !now.Before(p.due) && asked.Request == record.Request {
				p.due = now.Add(min(firstPoll+now.Sub(p.began)/4, lastPoll))
				due = append(due, pod)
			}
			r.polls[pod.UID] = p
			r.requeueAt(p.due)
		}
	}
	return due
}
