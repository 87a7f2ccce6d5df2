package promise

import (
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
	"github.com/inlay-k8s/inlay/internal/promise/image"
	"github.com/inlay-k8s/inlay/internal/promise/shell"
)

// Images fetches images.
type Images interface {
	Fetch(ctx context.Context, req image.Request) (*image.Image, error)
}

// Objects finds the ConfigMaps and pull secrets that pipelines name.
type Objects interface {
	ConfigMap(ctx context.Context, namespace, name string) (*corev1.ConfigMap, error)
	Secret(ctx context.Context, namespace, name string) (*corev1.Secret, error)
}

// Checker judges Promises. The zero Checker looks only at the Promise itself.
type Checker struct {
	Mode Mode
	// Images may be nil. Then no image is looked at, and none is warned of.
	Images Images
	// Objects may be nil. Then no ConfigMap is found.
	Objects Objects
}

// maxContainers is how many containers of one Promise are examined at once.
const maxContainers = 8

// tracing bounds the analyses that run at once in the process. Each is brief, but may build a large syntax tree.
var tracing = make(chan struct{}, 2)

// step is one container of one pipeline, and what was learnt of it.
type step struct {
	promise   *Promise
	workflow  Workflow
	pipeline  *Pipeline
	container *Container

	trace    evidence.Trace
	problems []Finding
	timedOut bool // of time
}

// Check judges a Promise. When ctx ends it stops waiting for images and ConfigMaps, and judges by what it has.
func (c *Checker) Check(ctx context.Context, p *Promise) *Report {
	var steps []*step
	for workflow, pipeline := range p.Spec.Pipelines() {
		for i := range pipeline.Spec.Containers {
			steps = append(steps, &step{promise: p, workflow: workflow, pipeline: pipeline, container: &pipeline.Spec.Containers[i]})
		}
	}
	objects := &objectCache{source: c.Objects, namespace: p.Spec.Namespace()}
	analysis, cancel := withGrace(ctx)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(maxContainers)
	for _, s := range steps {
		group.Go(func() error {
			container := s.assemble(ctx, c.fetch(ctx, s, objects), objects)
			select {
			case tracing <- struct{}{}:
				defer func() { <-tracing }()
			case <-analysis.Done(): // The trace then ends at once.
			}
			s.trace = shell.Trace(analysis, container)
			s.timedOut = analysis.Err() != nil
			return nil
		})
	}
	_ = group.Wait() // None fails.

	report := &Report{Kind: "Promise", Name: p.Metadata.Name, Findings: []Finding{}, Allowed: p.Allowed()}
	var before evidence.Trace
	for i, s := range steps {
		if i > 0 && steps[i-1].pipeline != s.pipeline {
			before = evidence.Trace{}
		}
		report.Findings = append(report.Findings, s.findings(before)...)
		before.Wrote, before.MayHaveWritten = max(before.Wrote, s.trace.Wrote), before.MayHaveWritten || s.trace.MayHaveWritten
	}
	report.applyMode(c.Mode)
	return report
}

// Grace is how long after its context ends Check may go on analysing what it has.
const Grace = 250 * time.Millisecond

func withGrace(ctx context.Context) (context.Context, func()) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(Grace, cancel) })
	return later, func() { stop(); cancel() }
}

// fetch returns a step's image, or nil.
func (c *Checker) fetch(ctx context.Context, s *step, objects *objectCache) *image.Image {
	if c.Images == nil || s.container.IsEmitter() {
		return nil
	}
	req := image.Request{Reference: s.container.Image, Architecture: s.pipeline.Spec.NodeSelector[corev1.LabelArchStable]}
	var unread []string
	for _, secret := range s.pipeline.Spec.ImagePullSecrets {
		credentials, err := objects.credentials(ctx, secret.Name)
		if err != nil {
			unread = append(unread, fmt.Sprintf("; pull secret %s/%s was not read: %v", objects.namespace, secret.Name, err))
		}
		req.Credentials = append(req.Credentials, credentials...)
	}
	im, err := c.Images.Fetch(ctx, req)
	switch {
	case err == nil:
		return im
	case ctx.Err() != nil:
		s.addProblem(ImageNotFetched, true, "image %s was not checked: it could not be fetched in time", req.Reference)
	default:
		s.addProblem(ImageNotFetched, image.IsTemporary(err), "image %s was not checked: %v%s", req.Reference, err, strings.Join(unread, ""))
	}
	return nil
}

// Unreadable returns the report on an object that could not be decoded.
func (c *Checker) Unreadable(kind, name string, err error) *Report {
	report := &Report{Kind: kind, Name: name, Findings: []Finding{{Verdict: Warn, Rule: NotAnalysed, Message: "not analysed: " + err.Error()}}}
	report.applyMode(c.Mode)
	return report
}
