package promise

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
	"github.com/inlay-k8s/inlay/internal/promise/image"
	"github.com/inlay-k8s/inlay/internal/promise/shell"
)

// traceSlots bounds the analyses that run at once in the process. Each is brief, but may build a large syntax tree.
var traceSlots = make(chan struct{}, 2)

// step is one container of one pipeline, and the result of its analysis.
type step struct {
	scope     scope
	workflow  Workflow
	pipeline  *Pipeline
	container *Container

	trace evidence.Trace
	// mentions holds the places that name the static dependencies, by file or by field such as "args[1]".
	mentions map[string]evidence.Mention
	// problems are the findings on what could not be read.
	problems         []Finding
	unreadConfigMaps []string
	timedOut         bool
}

// run analyses the container. It waits for images and objects until ctx ends, and analyses until analysis does.
func (s *step) run(ctx, analysis context.Context, images Images, objects *objectCache) {
	if s.container.IsMigration() {
		if s.container.WritesDependencies() {
			s.trace.Wrote = evidence.WroteFile
		}
		return
	}
	container := s.assemble(ctx, s.fetch(ctx, images, objects), objects)
	select {
	case traceSlots <- struct{}{}:
		defer func() { <-traceSlots }()
	case <-analysis.Done(): // The trace then ends at once.
	}
	s.trace = shell.Trace(analysis, container)
	s.timedOut = analysis.Err() != nil
}

// fetch returns the container's image, or nil.
func (s *step) fetch(ctx context.Context, images Images, objects *objectCache) *image.Image {
	if images == nil {
		return nil
	}
	credentials, unread := s.credentials(ctx, objects)
	reference := s.container.Image
	im, err := images.Fetch(ctx, image.Request{
		Reference:    reference,
		Architecture: s.pipeline.Spec.NodeSelector[corev1.LabelArchStable],
		Credentials:  credentials,
	})
	switch {
	case err == nil:
		return im
	case ctx.Err() != nil:
		s.addProblem(ImageNotFetched, true, "image %s was not checked: it could not be fetched in time", reference)
	default:
		reasons := strings.Join(append([]string{err.Error()}, unread...), "; ")
		s.addProblem(ImageNotFetched, image.IsTemporary(err), "image %s was not checked: %s", reference, reasons)
	}
	return nil
}

// credentials returns the logins in the pull secrets of the pipeline's pod, and says which could not be read.
func (s *step) credentials(ctx context.Context, objects *objectCache) (logins []image.Credential, unread []string) {
	var names []string
	adapter, err := objects.adapterPullSecret()
	if err != nil {
		unread = append(unread, fmt.Sprintf("Kratix's own pull secret was not looked up: %v", err))
	}
	if adapter != "" {
		names = append(names, adapter)
	}
	for _, secret := range s.pipeline.Spec.ImagePullSecrets {
		names = append(names, secret.Name)
	}
	for _, name := range names {
		key := s.objectKey(name)
		found, err := objects.credentials(ctx, key)
		if err != nil {
			unread = append(unread, fmt.Sprintf("pull secret %s was not read: %v", key, err))
		}
		logins = append(logins, found...)
	}
	return logins, unread
}

// objectKey names an object in the namespace in which the pipeline runs.
func (s *step) objectKey(name string) objectKey {
	return objectKey{s.scope.promise.Spec.Namespace(s.workflow), name}
}

func (s *step) finding(rule Rule, verdict Verdict, format string, args ...any) Finding {
	return Finding{
		Verdict: verdict, Rule: rule, Message: fmt.Sprintf(format, args...),
		Nested: s.scope.nested, Workflow: s.workflow, Pipeline: s.pipeline.Metadata.Name,
		Container: s.container.Name, Image: s.container.Image,
	}
}

func (s *step) addProblem(rule Rule, pending bool, format string, args ...any) {
	f := s.finding(rule, Warn, format, args...)
	f.Pending = pending
	s.problems = append(s.problems, f)
}
