package promise

import (
	"fmt"
	"slices"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

func (s *step) finding(rule Rule, verdict Verdict, message string) Finding {
	return Finding{
		Verdict: verdict, Rule: rule, Message: message,
		Workflow: s.workflow.String(), Pipeline: s.pipeline.Metadata.Name, Container: s.container.Name, Image: s.container.Image,
	}
}

func (s *step) addProblem(rule Rule, pending bool, format string, args ...any) {
	f := s.finding(rule, Warn, fmt.Sprintf(format, args...))
	f.Pending = pending
	s.problems = append(s.problems, f)
}

// findings weighs what the step was seen to do, given what the containers before it did.
func (s *step) findings(before evidence.Trace) []Finding {
	var findings []Finding
	for _, seen := range s.trace.Accesses {
		seen.MaybeWritten = seen.MaybeWritten || before.MayHaveWritten
		if f, ok := s.classify(seen, before.Wrote); ok {
			f.File, f.Line = seen.At.File, seen.At.Line
			if !slices.Contains(findings, f) {
				findings = append(findings, f)
			}
		}
	}
	return append(findings, s.problems...)
}

func (s *step) classify(seen evidence.Access, written evidence.WriteLevel) (Finding, bool) {
	isResource := s.workflow.Type == "resource"
	hasDependencies := len(s.promise.Spec.Dependencies) > 0
	written = max(written, seen.Wrote)
	switch {
	case seen.Kind == evidence.NotAnalysed:
		f := s.finding(NotAnalysed, Warn, "not analysed in full: "+seen.By)
		f.Pending = s.timedOut
		return f, true
	case isResource && (seen.Kind == evidence.Query || seen.Kind == evidence.PossibleQuery):
		return Finding{}, false // The object is the user's request.
	case seen.Kind == evidence.Query:
		return s.finding(ReadsObject, Reject, fmt.Sprintf("%s takes .spec.dependencies from %s", seen.By, evidence.ObjectFile)), true
	case seen.Kind == evidence.PossibleQuery:
		return s.finding(UnclearUse, Warn, "code that may run takes .spec.dependencies from "+evidence.ObjectFile), true
	case written.Satisfies(seen.Requires), isResource && seen.Requires == evidence.WroteOutput:
		return Finding{}, false
	case written.Partial() && (isResource || !hasDependencies):
		return Finding{}, false // Kratix never put anything in the file, so all of it is the pipeline's own.
	}

	what := evidence.StaticFile
	if seen.Requires == evidence.WroteDir {
		what = evidence.StaticDir
	}
	f := s.finding(ReadsFile, Reject, fmt.Sprintf("%s reads %s", seen.By, what))
	switch {
	case written == evidence.TouchedFile:
		f.Rule, f.Message = ReadsIfPresent, f.Message+", which the pipeline only touched, and which is now empty"
	case seen.Guarded:
		f.Rule, f.Message = ReadsIfPresent, f.Message+" if it exists, and is now silently skipped"
	}
	switch {
	case seen.Kind == evidence.Unclear:
		return s.finding(UnclearUse, Warn, fmt.Sprintf("%s has the path %s, and whether it reads it cannot be told", seen.By, what)), true
	case written.Partial() && (written == evidence.AppendedFile || seen.Requires < evidence.WroteFile):
		// It may mean to read only what the pipeline has put there.
		return s.finding(UnclearUse, Warn, fmt.Sprintf("%s reads %s, which now holds only what the pipeline added to it, and no static dependencies", seen.By, what)), true
	case seen.Guarded && !hasDependencies:
		f.Verdict, f.Message = Warn, f.Message+"; the Promise has no static dependencies"
	case isResource && seen.At.InImage && !s.container.mentionsPath():
		f.Verdict, f.Message = Warn, f.Message+" in the image of a resource workflow, which never had that file"
	case seen.MaybeWritten:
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
