package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// resolve returns the one path by which the analysis knows a file.
func (t *tracer) resolve(s *state, name string) string {
	const maxPath = 4096
	switch {
	case name == "" || len(name) > maxPath || strings.Contains(name, "\n"):
		return evidence.Unknown
	case !path.IsAbs(name) && !strings.HasPrefix(name, evidence.Unknown):
		name = s.dir + "/" + name
	}
	t.charge(len(name) * (4 + strings.Count(name, "/")))
	name = path.Clean(name)
	for prefix := name; len(s.files) > 0 && strings.Contains(prefix, "/") && prefix != "/"; prefix = path.Dir(prefix) {
		if f := s.files[prefix]; f.isLink {
			name = path.Clean(f.text + name[len(prefix):])
			break
		}
	}
	if !path.IsAbs(name) || len(name) > maxPath {
		return name
	}
	return t.container.Files.Resolve(name)
}

func (t *tracer) list(dir string) []string {
	files := t.container.Files.List(dir)
	t.charge(stepCost * len(files))
	return files
}

// open returns the file at a resolved path, and where its first line is.
func (t *tracer) open(s *state, resolved string) (evidence.File, evidence.Position, bool) {
	if f, ok := s.files[resolved]; ok && !f.removed {
		t.charge(len(f.text) / 16)
		file := evidence.File{Text: f.text, ContainsPath: evidence.ContainsPath([]byte(f.text)), InImage: f.at.InImage}
		return file, f.at, true
	}
	file, ok := t.container.Files.Open(resolved)
	return file, evidence.Position{File: resolved, Line: 1, InImage: file.InImage}, ok
}

// read records that a command reads the named file, and returns the content.
func (t *tracer) read(s *state, c *call, name string) string {
	resolved := t.resolve(s, name)
	t.recordAccess(s, c, resolved, evidence.Read)
	if !evidence.Known(resolved) {
		t.recordOpaque(s, "the files that "+path.Base(c.name())+" is given")
	}
	if evidence.IsObject(resolved) {
		return evidence.WholeObject
	}
	if file, _, _ := t.open(s, resolved); file.Text != "" {
		t.charge(len(file.Text))
		return file.Text
	}
	return evidence.Unknown
}

// recordAccess records a use of a resolved path, if that is the old file and this container has not written it.
func (t *tracer) recordAccess(s *state, c *call, resolved string, use evidence.AccessKind) {
	reach, requires, ok := evidence.MatchPath(resolved)
	if !ok || s.wrote.Satisfies(requires) {
		return
	}
	use = max(use, reach)
	if use == evidence.Unclear && requires == evidence.WroteOutput {
		return
	}
	t.record(evidence.Access{Kind: use, At: c.at, By: c.name(), Requires: requires, Wrote: s.wrote, Guarded: s.guarded})
	t.trace.MayHaveWritten = t.trace.MayHaveWritten || use == evidence.Unclear
}

// write records that a resolved path now holds f.
// extent is TouchedFile, AppendedFile, or WroteFile to replace the content.
func (t *tracer) write(s *state, resolved string, f localFile, extent evidence.WriteLevel) {
	if s.files[resolved].removed {
		extent = evidence.WroteFile
	}
	if strings.HasPrefix(resolved, evidence.OutputDir+"/") && strings.Contains(resolved, "/kustomization.") {
		t.recordOpaque(s, "the kustomization that the destination will build")
	}
	t.recordWrite(s, min(evidence.WriteLevelOf(resolved), extent))
	if old, at, ok := t.open(s, resolved); ok && extent.Partial() && len(old.Text) < maxText {
		if extent == evidence.TouchedFile {
			return
		}
		f = localFile{text: old.Text + f.text, at: at}
	}
	t.charge(len(f.text))
	if evidence.Known(resolved) && !strings.HasPrefix(resolved, "/dev/") {
		s.put(resolved, f)
	}
}

// remove notes that the old file is gone, so that what is appended to it from now on is all of it.
func (t *tracer) remove(s *state, name string) {
	if use, _, ok := evidence.MatchPath(t.resolve(s, name)); ok && use == evidence.Read {
		s.put(evidence.StaticFile, localFile{removed: true})
	}
}

func (t *tracer) recordWrite(s *state, level evidence.WriteLevel) {
	s.wrote = max(s.wrote, level)
	t.trace.Wrote = max(t.trace.Wrote, level)
}

// target is a file that a statement's output goes to.
type target struct {
	path   string
	extent evidence.WriteLevel
	out    *output
	at     evidence.Position
}

func (t *tracer) writeRedirect(s *state, to target) {
	t.writeThroughGlob(to.path)
	t.write(s, to.path, localFile{text: to.out.String(), at: to.at}, to.extent)
}

// redirect returns the frame that a statement's redirections give it, and the files that they write.
func (t *tracer) redirect(s *state, f frame, stmt *syntax.Stmt) (frame, []target) {
	var targets []target
	inner, codeAt := f, f.position(stmt)
	for _, r := range stmt.Redirs {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			inner.stdin = t.expandWith(expand.Document, s, f, r.Hdoc).text
			if r.Hdoc != nil && len(r.Hdoc.Parts) > 0 {
				// A quoted delimiter turns expansion off.
				if r.Word.Lit() == "" || strings.Contains(r.Word.Lit(), `\`) {
					inner.stdin = r.Hdoc.Lit()
				}
				codeAt = f.position(r.Hdoc)
			}
			inner.stdinAt = codeAt
		case syntax.WordHdoc:
			text := t.literal(s, f, r.Word)
			inner.stdin, inner.stdinAt = text.text+"\n", text.at
		case syntax.RdrIn, syntax.RdrInOut:
			name := t.literal(s, f, r.Word).text
			inner.stdin = t.read(s, &call{argv: []word{{text: "a redirection"}}, at: f.position(r)}, name)
			_, inner.stdinAt, _ = t.open(s, t.resolve(s, name))
		case syntax.DplOut:
			if r.N == nil {
				inner.out = new(output)
			}
		case syntax.DplIn:
		default:
			to := target{path: t.resolve(s, t.literal(s, f, r.Word).text), extent: evidence.WroteFile, out: new(output)}
			if r.Op == syntax.AppOut || r.Op == syntax.AppAll {
				to.extent = evidence.AppendedFile
			}
			to.out.discarded = to.path == "/dev/null"
			if r.N == nil || r.N.Value == "1" {
				inner.out = to.out
			}
			targets = append(targets, to)
		}
	}
	for i := range targets {
		targets[i].at = codeAt
	}
	return inner, targets
}
