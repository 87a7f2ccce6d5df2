package promise

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// maxMentions is how many of a container's mentions are reported.
const maxMentions = 3

// classifyPipeline turns what a pipeline's containers do into findings, with the verdicts of the Enforce mode.
func classifyPipeline(steps []*step) []Finding {
	var findings []Finding
	var before evidence.Trace // of all the earlier containers together
	for _, s := range steps {
		found := s.classifyAccesses(before)
		if !slices.ContainsFunc(found, func(f Finding) bool { return f.Rule != NotAnalysed }) {
			found = append(found, s.classifyMentions(before.Wrote)...)
		}
		findings = append(append(findings, found...), s.problems...)

		before.Wrote = max(before.Wrote, s.trace.Wrote)
		before.MayHaveWritten = before.MayHaveWritten || s.trace.MayHaveWritten
		before.Opaque = cmp.Or(before.Opaque, s.trace.Opaque)
	}
	if first := steps[0]; first.workflow == PromiseConfigure && first.pipeline.leavesSharedName() {
		findings = append(findings, first.finding(SharedFileName, Warn,
			"it leaves the dependencies in static/dependencies.yaml, a name that Promises overwrite for each other "+
				"on a Destination with filepath.mode none; run `inlay promise migrate` on the Promise again"))
	}
	return findings
}

func (s *step) classifyAccesses(before evidence.Trace) []Finding {
	var findings []Finding
	for _, a := range s.trace.Accesses {
		a.Wrote = max(a.Wrote, before.Wrote)
		a.MaybeWritten = a.MaybeWritten || before.MayHaveWritten
		a.AfterOpaque = a.AfterOpaque || before.Opaque != ""
		f, ok := s.classifyAccess(a)
		f.File, f.Line = a.At.File, a.At.Line
		if ok && !slices.Contains(findings, f) {
			findings = append(findings, f)
		}
	}
	return findings
}

func (s *step) classifyAccess(a evidence.Access) (Finding, bool) {
	isResource := s.workflow.IsResource()
	switch {
	case a.Kind == evidence.NotAnalysed:
		f := s.finding(NotAnalysed, Warn, "not analysed in full: %s", a.By)
		f.Pending = s.timedOut
		return f, true
	case isResource && (a.Kind == evidence.Query || a.Kind == evidence.PossibleQuery):
		return Finding{}, false // The object is the user's request.
	case a.Kind == evidence.Query:
		return s.finding(ReadsObject, Reject, "%s takes .spec.dependencies from %s", a.By, evidence.ObjectFile), true
	case a.Kind == evidence.PossibleQuery:
		const message = "code that may run takes .spec.dependencies from " + evidence.ObjectFile
		return s.finding(UnclearUse, Warn, message), true
	case a.Wrote.Satisfies(a.Requires), isResource && a.Requires == evidence.WroteOutput:
		return Finding{}, false
	case a.Wrote.Partial() && (isResource || !s.hasDependencies()):
		return Finding{}, false // Kratix never put anything in the file, so all of it is the pipeline's own.
	}
	return s.classifyRead(a), true
}

// classifyRead decides on a use of the file, or of its directory, that the pipeline has not written in full.
func (s *step) classifyRead(a evidence.Access) Finding {
	what := evidence.StaticFile
	if a.Requires == evidence.WroteDir {
		what = evidence.StaticDir
	}
	if a.Kind == evidence.Unclear {
		return s.finding(UnclearUse, Warn, "%s has the path %s, and whether it reads it cannot be told", a.By, what)
	}
	if a.Wrote.Partial() && (a.Wrote == evidence.AppendedFile || a.Requires < evidence.WroteFile) {
		// It may mean to read only what the pipeline has put there.
		const message = "%s reads %s, which now holds only what the pipeline added to it, and no static dependencies"
		return s.finding(UnclearUse, Warn, message, a.By, what)
	}

	f := s.finding(ReadsFile, Reject, "%s reads %s", a.By, what)
	switch {
	case a.Wrote == evidence.TouchedFile:
		f.Rule = ReadsIfPresent
		f.Message += ", which the pipeline only touched, and which is now empty"
	case a.Guarded:
		f.Rule = ReadsIfPresent
		f.Message += " if it exists, and is now silently skipped"
	}
	// Even a tool that is followed may write files that its arguments do not name, once their directory exists.
	mayBeOwn := a.AfterOpaque || a.Wrote >= evidence.WroteDir
	switch {
	case a.Guarded && !s.hasDependencies():
		f.Message += "; the Promise has no static dependencies"
	case s.workflow.IsResource() && a.At.InImage && !s.container.containsPath():
		f.Message += " in the image of a resource workflow, which never had that file"
	case a.MaybeWritten, mayBeOwn && !s.hasDependencies():
		f.Message += ", unless an earlier step that could not be analysed writes it"
	default:
		return f
	}
	f.Verdict = Warn
	return f
}

// classifyMentions covers the readers that the analysis cannot see. If the container runs something that was not
// followed to its end, then any place where its code names the static dependencies may be a read.
func (s *step) classifyMentions(wroteBefore evidence.WriteLevel) []Finding {
	if s.trace.Opaque == "" {
		return nil
	}
	if s.workflow.IsResource() && !s.container.containsPath() {
		return nil // Its image may serve the promise workflows too.
	}
	wroteBefore = max(wroteBefore, s.trace.WroteBeforeOpaque)
	var findings []Finding
	for _, file := range slices.Sorted(maps.Keys(s.mentions)) {
		m := s.mentions[file]
		if len(findings) < maxMentions && s.mayBeRead(file, m.Target, wroteBefore) {
			const message = "names %s, and may read it: the analysis could not follow %s"
			f := s.finding(UnclearUse, Warn, message, m.Target, s.trace.Opaque)
			f.File, f.Line = file, m.Line
			findings = append(findings, f)
		}
	}
	return findings
}

// mayBeRead reports false for a mention that what the analysis did follow explains.
func (s *step) mayBeRead(file string, target evidence.Target, wroteBefore evidence.WriteLevel) bool {
	// A script may name a path because the container writes it. So may an argument or a variable, but if there are
	// static dependencies, it may as well be there for a read that comes before the write.
	var wrote evidence.WriteLevel
	if s.trace.Followed[file] || !path.IsAbs(file) && !s.hasDependencies() {
		wrote = s.trace.Wrote
	}
	switch target {
	case evidence.TargetFile:
		return !wroteBefore.Satisfies(evidence.WroteFile) && wrote < evidence.TouchedFile
	case evidence.TargetDir:
		return max(wroteBefore, wrote) < evidence.WroteDir
	case evidence.TargetField:
		// An interpreted script's uses of the object are traced, on the branches that a promise workflow takes.
		return s.hasDependencies() && !s.workflow.IsResource() && !s.trace.Followed[file]
	default:
		return false
	}
}

func (s *step) hasDependencies() bool { return len(s.scope.promise.Spec.Dependencies) > 0 }

// containsPath reports whether the Promise itself hands the container the old path.
func (c *Container) containsPath() bool {
	texts := slices.Concat(c.Command, c.Args)
	for _, v := range c.Env {
		texts = append(texts, v.Value)
	}
	return slices.ContainsFunc(texts, func(text string) bool { return evidence.ContainsPath([]byte(text)) })
}
