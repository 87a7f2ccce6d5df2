package promise

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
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

// Workflow is one of a Promise's four lists of pipelines.
type Workflow struct {
	// Type is "promise" or "resource", and Action "configure" or "delete".
	Type, Action string
}

func (w Workflow) String() string { return w.Type + "." + w.Action }

// Pipelines yields every pipeline with its workflow.
func (s *Spec) Pipelines() iter.Seq2[Workflow, *Pipeline] {
	return func(yield func(Workflow, *Pipeline) bool) {
		for _, list := range []struct {
			Workflow
			pipelines []Pipeline
		}{
			{Workflow{"promise", "configure"}, s.Workflows.Promise.Configure},
			{Workflow{"promise", "delete"}, s.Workflows.Promise.Delete},
			{Workflow{"resource", "configure"}, s.Workflows.Resource.Configure},
			{Workflow{"resource", "delete"}, s.Workflows.Resource.Delete},
		} {
			for i := range list.pipelines {
				if !yield(list.Workflow, &list.pipelines[i]) {
					return
				}
			}
		}
	}
}

// step is one container of one pipeline, and what was learnt of it.
type step struct {
	promise   *Promise
	workflow  Workflow
	pipeline  *Pipeline
	container *Container

	trace    evidence.Trace
	problems []Finding
	ranOut   bool // of time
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
			container := s.start(ctx, c.fetch(ctx, s, objects), objects)
			select {
			case tracing <- struct{}{}:
				defer func() { <-tracing }()
			case <-analysis.Done(): // The trace then ends at once.
			}
			s.trace = shell.Trace(analysis, container)
			s.ranOut = analysis.Err() != nil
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
		before.Wrote, before.BlindSpot = max(before.Wrote, s.trace.Wrote), before.BlindSpot || s.trace.BlindSpot
	}
	report.judge(c.Mode)
	return report
}

// Grace is how long after its context ends Check may go on analysing what it has.
const Grace = 250 * time.Millisecond

func withGrace(ctx context.Context) (context.Context, func()) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(Grace, cancel) })
	return later, func() { stop(); cancel() }
}

// Allowed returns the reason that the Promise gives for being admitted whatever it reads, if any.
func (p *Promise) Allowed() string {
	return strings.TrimSpace(p.Metadata.Annotations[v1alpha1.AllowStaticDependenciesAnnotation])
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
		s.problem(ImageNotFetched, true, "image %s was not checked: it could not be fetched in time", req.Reference)
	default:
		s.problem(ImageNotFetched, image.IsTemporary(err), "image %s was not checked: %v%s", req.Reference, err, strings.Join(unread, ""))
	}
	return nil
}

// IsEmitter reports whether this is the container that a migration adds.
func (c *Container) IsEmitter() bool { return slices.Equal(c.Command, []string{evidence.Emitter}) }

func (s *step) finding(rule Rule, verdict Verdict, message string) Finding {
	return Finding{
		Verdict: verdict, Rule: rule, Message: message,
		Workflow: s.workflow.String(), Pipeline: s.pipeline.Metadata.Name, Container: s.container.Name, Image: s.container.Image,
	}
}

func (s *step) problem(rule Rule, pending bool, format string, args ...any) {
	f := s.finding(rule, Warn, fmt.Sprintf(format, args...))
	f.Pending = pending
	s.problems = append(s.problems, f)
}

// findings weighs what the step was seen to do, given what the containers before it did.
func (s *step) findings(before evidence.Trace) []Finding {
	var findings []Finding
	for _, seen := range s.trace.Sightings {
		seen.AfterBlindSpot = seen.AfterBlindSpot || before.BlindSpot
		if f, ok := s.weigh(seen, before.Wrote); ok {
			f.File, f.Line = seen.At.File, seen.At.Line
			if !slices.Contains(findings, f) {
				findings = append(findings, f)
			}
		}
	}
	return append(findings, s.problems...)
}

func (s *step) weigh(seen evidence.Sighting, written evidence.Written) (Finding, bool) {
	isResource := s.workflow.Type == "resource"
	hasDependencies := len(s.promise.Spec.Dependencies) > 0
	written = max(written, seen.Wrote)
	switch {
	case seen.Use == evidence.Unfollowed:
		f := s.finding(NotAnalysed, Warn, "not analysed in full: "+seen.By)
		f.Pending = s.ranOut
		return f, true
	case isResource && (seen.Use == evidence.Query || seen.Use == evidence.DoubtfulQuery):
		return Finding{}, false // The object is the user's request.
	case seen.Use == evidence.Query:
		return s.finding(ReadsObject, Reject, fmt.Sprintf("%s takes .spec.dependencies from %s", seen.By, evidence.ObjectFile)), true
	case seen.Use == evidence.DoubtfulQuery:
		return s.finding(UnclearUse, Warn, "code that may run takes .spec.dependencies from "+evidence.ObjectFile), true
	case written.Excuses(seen.ExcusedBy), isResource && seen.ExcusedBy == evidence.SomeOutput:
		return Finding{}, false
	case written.Partial() && (isResource || !hasDependencies):
		return Finding{}, false // Kratix never put anything in the file, so all of it is the pipeline's own.
	}

	what := evidence.StaticFile
	if seen.ExcusedBy == evidence.TheDirectory {
		what = evidence.StaticDir
	}
	f := s.finding(ReadsFile, Reject, fmt.Sprintf("%s reads %s", seen.By, what))
	switch {
	case written == evidence.Touched:
		f.Rule, f.Message = ReadsIfPresent, f.Message+", which the pipeline only touched, and which is now empty"
	case seen.Guarded:
		f.Rule, f.Message = ReadsIfPresent, f.Message+" if it exists, and is now silently skipped"
	}
	switch {
	case seen.Use == evidence.Unclear:
		return s.finding(UnclearUse, Warn, fmt.Sprintf("%s has the path %s, and whether it reads it cannot be told", seen.By, what)), true
	case written.Partial() && (written == evidence.Appended || seen.ExcusedBy < evidence.TheStaticFile):
		// It may mean to read only what the pipeline has put there.
		return s.finding(UnclearUse, Warn, fmt.Sprintf("%s reads %s, which now holds only what the pipeline added to it, and no static dependencies", seen.By, what)), true
	case seen.Guarded && !hasDependencies:
		f.Verdict, f.Message = Warn, f.Message+"; the Promise has no static dependencies"
	case isResource && seen.At.InImage && !s.container.mentionsPath():
		f.Verdict, f.Message = Warn, f.Message+" in the image of a resource workflow, which never had that file"
	case seen.AfterBlindSpot:
		f.Verdict, f.Message = Warn, f.Message+", unless an earlier step that could not be analysed writes it"
	}
	return f, true
}

// mentionsPath reports whether the Promise itself hands the container the old path.
func (c *Container) mentionsPath() bool {
	texts := slices.Concat(c.Command, c.Args)
	for _, v := range c.Env {
		texts = append(texts, v.Value)
	}
	return slices.ContainsFunc(texts, func(text string) bool { return evidence.Mentions([]byte(text)) })
}

// Unreadable returns the report on an object that could not be decoded.
func (c *Checker) Unreadable(kind, name string, err error) *Report {
	report := &Report{Kind: kind, Name: name, Findings: []Finding{{Verdict: Warn, Rule: NotAnalysed, Message: "not analysed: " + err.Error()}}}
	report.judge(c.Mode)
	return report
}
