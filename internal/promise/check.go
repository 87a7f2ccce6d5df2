package promise

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/inlay-k8s/inlay/internal/panics"
	"github.com/inlay-k8s/inlay/internal/promise/image"
)

// Images fetches images.
type Images interface {
	Fetch(ctx context.Context, req image.Request) (*image.Image, error)
}

// Checker checks Promises. The zero Checker looks only at the Promise itself.
type Checker struct {
	Mode Mode
	// Images may be nil. Then no image is looked at, and none is warned of.
	Images Images
	// Objects may be nil. Then no ConfigMap is found.
	Objects Objects
}

const (
	// Grace is how long after its context ends Check may go on analysing what it has.
	Grace = 250 * time.Millisecond
	// maxContainers is how many containers of one Promise are checked at once.
	maxContainers = 8
	// maxDepth bounds the nesting of Promises, since each level is decoded anew.
	maxDepth = 4
)

// Check checks a Promise, and the Promises among its dependencies.
// When ctx ends it stops waiting for images and ConfigMaps, and reports on what it has.
func (c *Checker) Check(ctx context.Context, p *Promise) *Report {
	var work workList
	outermost := scope{promise: p, allowed: p.Allowed() != ""}
	work.add(outermost, 0)

	objects := newObjectCache(ctx, c.Objects)
	analysis, cancel := withGrace(ctx)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(maxContainers)
	for _, steps := range work.pipelines {
		for _, s := range steps {
			run := panics.AsError(func() error {
				s.run(ctx, analysis, c.Images, objects)
				return nil
			})
			group.Go(func() error {
				if err := run(); err != nil {
					s.problems = append(s.problems, s.finding(InternalError, Reject, "%v", err))
					s.trace.MayHaveWritten = true
				}
				return nil
			})
		}
	}
	_ = group.Wait() // None fails.

	report := NewReport("Promise", p.Metadata.Name)
	report.Allowed = p.Allowed()
	for _, steps := range work.pipelines {
		report.Add(steps[0].scope.mode(c.Mode), classifyPipeline(steps)...)
	}
	report.Add(outermost.mode(c.Mode), work.unread...)
	return report
}

// Unreadable returns the report on an object that could not be analysed at all.
func (c *Checker) Unreadable(kind, name string, err error) *Report {
	report := NewReport(kind, name)
	report.Add(c.Mode, notAnalysed("", err))
	return report
}

func notAnalysed(nested string, err error) Finding {
	return Finding{Verdict: Warn, Rule: NotAnalysed, Nested: nested, Message: "not analysed: " + err.Error()}
}

// scope is the Promise that a pipeline belongs to: the one being checked, or one nested in it.
type scope struct {
	promise *Promise
	// nested is the Promise's name if it is a nested one.
	nested string
	// allowed says that it, or a Promise around it, has the annotation that admits it.
	allowed bool
}

func (s scope) mode(usual Mode) Mode {
	if s.allowed {
		return WarnOnly
	}
	return usual
}

// workList is the containers to check, by pipeline, and the nested Promises that cannot be checked.
type workList struct {
	pipelines [][]*step
	unread    []Finding
}

func (w *workList) add(in scope, depth int) {
	for workflow, pipeline := range in.promise.Spec.Pipelines() {
		var steps []*step
		for i := range pipeline.Spec.Containers {
			container := &pipeline.Spec.Containers[i]
			steps = append(steps, &step{scope: in, workflow: workflow, pipeline: pipeline, container: container})
		}
		if len(steps) > 0 {
			w.pipelines = append(w.pipelines, steps)
		}
	}
	for _, d := range in.promise.Spec.Dependencies {
		if d.promiseJSON == "" {
			continue
		}
		if depth == maxDepth {
			w.unread = append(w.unread, notAnalysed(d.promiseName, fmt.Errorf("it is nested more than %d deep", depth)))
			continue
		}
		p, err := Decode([]byte(d.promiseJSON))
		if err != nil {
			w.unread = append(w.unread, notAnalysed(d.promiseName, err))
			continue
		}
		w.add(scope{promise: p, nested: d.promiseName, allowed: in.allowed || p.Allowed() != ""}, depth+1)
	}
}

// withGrace returns a context that ends Grace after ctx does.
func withGrace(ctx context.Context) (context.Context, func()) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(Grace, cancel) })
	return later, func() {
		stop()
		cancel()
	}
}
