package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// resolve returns the one path by which the analysis knows a file.
func (p *process) resolve(s *state, name string) string {
	const maxPath = 4096
	switch {
	case name == "" || len(name) > maxPath || strings.Contains(name, "\n"):
		return evidence.Unknown
	case !path.IsAbs(name) && !strings.HasPrefix(name, evidence.Unknown):
		name = s.dir + "/" + name
	}
	p.charge(len(name) * (4 + strings.Count(name, "/")))
	name = path.Clean(name)
	for prefix := name; len(s.files) > 0 && strings.LastIndexByte(prefix, '/') >= 0 && prefix != "/"; prefix = path.Dir(prefix) {
		if f := s.files[prefix]; f.isLink {
			name = path.Clean(f.text + name[len(prefix):])
			break
		}
	}
	if !path.IsAbs(name) || len(name) > maxPath {
		return name
	}
	return p.Files.Resolve(name)
}

func (p *process) list(dir string) []string {
	files := p.Files.List(dir)
	p.charge(stepCost * len(files))
	return files
}

// open returns the file at a resolved path, and where its first line is.
func (p *process) open(s *state, resolved string) (evidence.File, evidence.Position, bool) {
	if f, ok := s.files[resolved]; ok && !f.removed {
		p.charge(len(f.text) / 16)
		return evidence.File{Text: f.text, Mentions: evidence.Mentions([]byte(f.text)), InImage: f.at.InImage}, f.at, true
	}
	file, ok := p.Files.Open(resolved)
	return file, evidence.Position{File: resolved, Line: 1, InImage: file.InImage}, ok
}

// read records that a command reads the named file, and returns the content.
func (p *process) read(s *state, c *call, name string) string {
	resolved := p.resolve(s, name)
	p.sight(s, c, resolved, evidence.Read)
	if evidence.IsObject(resolved) {
		return evidence.WholeObject
	}
	if file, _, _ := p.open(s, resolved); file.Text != "" {
		p.charge(len(file.Text))
		return file.Text
	}
	return evidence.Unknown
}

// sight records a use of a resolved path, if that is the old file and this container has not written it.
func (p *process) sight(s *state, c *call, resolved string, use evidence.Use) {
	reach, excusedBy, ok := evidence.Reach(resolved)
	if !ok || s.wrote.Excuses(excusedBy) {
		return
	}
	use = max(use, reach)
	if use == evidence.Unclear && excusedBy == evidence.SomeOutput {
		return
	}
	p.record(evidence.Sighting{Use: use, At: c.at, By: c.name(), ExcusedBy: excusedBy, Wrote: s.wrote, Guarded: s.guarded})
	p.trace.BlindSpot = p.trace.BlindSpot || use == evidence.Unclear
}

// write records that a resolved path now holds f. extent is Touched, Appended, or TheStaticFile to replace the content.
func (p *process) write(s *state, resolved string, f made, extent evidence.Written) {
	if s.files[resolved].removed {
		extent = evidence.TheStaticFile
	}
	p.achieve(s, min(evidence.Writing(resolved), extent))
	if old, at, ok := p.open(s, resolved); ok && extent.Partial() && len(old.Text) < maxText {
		if extent == evidence.Touched {
			return
		}
		f = made{text: old.Text + f.text, at: at}
	}
	p.charge(len(f.text))
	if evidence.Known(resolved) && !strings.HasPrefix(resolved, "/dev/") {
		s.put(resolved, f)
	}
}

// remove notes that the old file is gone, so that what is appended to it from now on is all of it.
func (p *process) remove(s *state, name string) {
	if use, _, ok := evidence.Reach(p.resolve(s, name)); ok && use == evidence.Read {
		s.put(evidence.StaticFile, made{removed: true})
	}
}

func (p *process) achieve(s *state, level evidence.Written) {
	s.wrote = max(s.wrote, level)
	p.trace.Wrote = max(p.trace.Wrote, level)
}

// target is a file that a statement's output goes to.
type target struct {
	path   string
	extent evidence.Written
	out    *output
	at     evidence.Position
}

func (p *process) finish(s *state, t target) {
	p.writeThroughGlob(t.path)
	p.write(s, t.path, made{text: t.out.String(), at: t.at}, t.extent)
}

// redirect returns the frame that a statement's redirections give it, and the files that they write.
func (p *process) redirect(s *state, f frame, stmt *syntax.Stmt) (frame, []target) {
	var targets []target
	inner, codeAt := f, f.position(stmt)
	for _, r := range stmt.Redirs {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			inner.stdin = p.expandWith(expand.Document, s, f, r.Hdoc).text
			if r.Hdoc != nil && len(r.Hdoc.Parts) > 0 {
				if r.Word.Lit() == "" || strings.Contains(r.Word.Lit(), `\`) { // A quoted delimiter turns expansion off.
					inner.stdin = r.Hdoc.Lit()
				}
				codeAt = f.position(r.Hdoc)
			}
			inner.stdinAt = codeAt
		case syntax.WordHdoc:
			text := p.literal(s, f, r.Word)
			inner.stdin, inner.stdinAt = text.text+"\n", text.at
		case syntax.RdrIn, syntax.RdrInOut:
			name := p.literal(s, f, r.Word).text
			inner.stdin = p.read(s, &call{argv: []word{{text: "a redirection"}}, at: f.position(r)}, name)
			_, inner.stdinAt, _ = p.open(s, p.resolve(s, name))
		case syntax.DplOut:
			if r.N == nil {
				inner.out = new(output)
			}
		case syntax.DplIn:
		default:
			t := target{path: p.resolve(s, p.literal(s, f, r.Word).text), extent: evidence.TheStaticFile, out: new(output)}
			if r.Op == syntax.AppOut || r.Op == syntax.AppAll {
				t.extent = evidence.Appended
			}
			t.out.discarded = t.path == "/dev/null"
			if r.N == nil || r.N.Value == "1" {
				inner.out = t.out
			}
			targets = append(targets, t)
		}
	}
	for i := range targets {
		targets[i].at = codeAt
	}
	return inner, targets
}
