package shell

import (
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

func (p *process) stmts(s *state, f frame, stmts []*syntax.Stmt) outcome {
	result := outcome{ok: s}
	for _, stmt := range stmts {
		if s = p.settle(result); s == nil {
			break
		}
		result = p.stmt(s, f, stmt)
	}
	return result
}

func (p *process) stmt(s *state, f frame, stmt *syntax.Stmt) outcome {
	if s == nil {
		return outcome{}
	}
	p.last = f.position(stmt)
	p.charge(0)
	if p.nesting++; p.nesting > maxNesting {
		panic(stop(errTooDeep.Error()))
	}
	defer func() { p.nesting-- }()

	f, targets := p.redirect(s, f, stmt)
	result := p.command(s, f, stmt.Cmd)
	// Writing comes last, so that a command which reads a file and overwrites it is a reader.
	for _, target := range targets {
		for _, end := range []*state{result.ok, result.failed} {
			if end != nil {
				p.finish(end, target)
			}
			if result.ok == result.failed {
				break
			}
		}
		p.trace.Wrote = max(p.trace.Wrote, min(evidence.Writing(target.path), target.extent))
	}
	if stmt.Negated {
		return result.negated()
	}
	return result
}

func (p *process) command(s *state, f frame, command syntax.Command) outcome {
	switch c := command.(type) {
	case nil:
		f.out.print(f.stdin) // as in $(<file)
	case *syntax.CallExpr:
		return p.simple(s, f, c)
	case *syntax.Block:
		return p.stmts(s, f, c.Stmts)
	case *syntax.Subshell:
		return p.subshell(s, f, c.Stmts)
	case *syntax.BinaryCmd:
		return p.binary(s, f, c)
	case *syntax.IfClause:
		return p.ifClause(s, f, c)
	case *syntax.CaseClause:
		return p.caseClause(s, f, c)
	case *syntax.ForClause:
		return p.forClause(s, f, c)
	case *syntax.WhileClause:
		return p.whileClause(s, f, c)
	case *syntax.TestClause:
		return p.test(s, f, c.X)
	case *syntax.DeclClause:
		p.declare(s, f, c)
	case *syntax.FuncDecl:
		if c.Name != nil {
			p.functions[c.Name.Value] = function{c.Body, f.source}
		}
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return p.stmt(s, f, c.Stmt)
		}
	case *syntax.CoprocClause:
		return p.subshell(s, f, []*syntax.Stmt{c.Stmt})
	case *syntax.ArithmCmd:
		if n, ok := p.flag(s, f, c.X); ok {
			return decided(s, n != 0)
		}
		p.forgetCounters(s, c)
	case *syntax.LetClause:
		p.forgetCounters(s, c)
	}
	return either(s)
}

// forgetCounters makes unknown every variable that arithmetic names.
func (p *process) forgetCounters(s *state, node syntax.Node) {
	p.walk(node, func(n syntax.Node) {
		if name, ok := n.(*syntax.Lit); ok && s.vars[name.Value].Set {
			s.set(name.Value, word{text: evidence.Unknown})
		}
	})
}

func (p *process) binary(s *state, f frame, c *syntax.BinaryCmd) outcome {
	if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
		left := f
		left.out = new(output)
		s = p.settle(p.subshell(s, left, []*syntax.Stmt{c.X}))
		f.stdin = left.out.String()
		p.charge(len(f.stdin))
		return p.subshell(s, f, []*syntax.Stmt{c.Y})
	}
	left := f
	// A listing that only goes to the log, and is allowed to fail, is no more than a test for the file.
	if call, ok := c.X.Cmd.(*syntax.CallExpr); ok && c.Op == syntax.OrStmt && f.out.isLog && len(call.Args) > 0 && call.Args[0].Lit() == "ls" {
		left.out = &output{discarded: true}
	}
	return p.andOr(c.Op == syntax.AndStmt, p.stmt(s, left, c.X), func(s *state) outcome { return p.stmt(s, f, c.Y) })
}

// andOr runs right after left has succeeded (and) or failed (or).
func (p *process) andOr(and bool, left outcome, right func(*state) outcome) outcome {
	ok, failed := p.split(left)
	next, skipped := ok, outcome{failed: failed}
	if !and {
		next, skipped = failed, outcome{ok: ok}
	}
	if next == nil {
		return skipped
	}
	return p.join(right(next), skipped)
}

func (p *process) ifClause(s *state, f frame, c *syntax.IfClause) outcome {
	var result outcome
	for ; c != nil && s != nil; c = c.Else {
		taken := s
		if s = nil; len(c.Cond) > 0 {
			taken, s = p.split(p.stmts(taken, f, c.Cond))
		}
		result = p.join(result, p.stmts(taken, f, c.Then))
	}
	return p.join(result, outcome{ok: s})
}

func (p *process) caseClause(s *state, f frame, c *syntax.CaseClause) outcome {
	subject := p.literal(s, f, c.Word)
	var result outcome
	var fallen *state
	for _, item := range c.Items {
		var taken *state
		for _, pattern := range item.Patterns {
			if s == nil {
				break
			}
			var matched *state
			matched, s = p.split(p.match(s, subject, p.pattern(s, f, pattern)))
			taken = p.merge(taken, matched)
		}
		end := p.stmts(p.merge(taken, fallen), f, item.Stmts)
		switch fallen = nil; item.Op {
		case syntax.Fallthrough:
			fallen = p.settle(end)
		case syntax.Resume, syntax.ResumeKorn:
			s = p.merge(s, p.settle(end))
		default:
			result = p.join(result, end)
		}
	}
	return p.join(result, outcome{ok: p.merge(s, fallen)})
}

// loop gathers the states that leave a loop's body early.
type loop struct{ broke, continued *state }

func (p *process) iterate(s *state, f frame, body []*syntax.Stmt) *state {
	s = p.settle(p.stmts(s, f, body))
	s, f.loop.continued = p.merge(s, f.loop.continued), nil
	return s
}

func (p *process) forClause(s *state, f frame, c *syntax.ForClause) outcome {
	f.loop = new(loop)
	iter, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		p.forgetCounters(s, c.Loop)
		return p.repeat(s, f, either, c.Do)
	}
	items := s.list("@")
	if iter.InPos.IsValid() {
		items = p.globbed(s, p.fields(s, f, iter.Items))
	}
	// A long list is of names or numbers, and only the first few and those that may matter are followed.
	const alwaysFollowed = 16
	for i, item := range items {
		if s == nil {
			break
		}
		if i >= alwaysFollowed && !strings.Contains(item.text, "/") && interest(item.text) <= 1 {
			continue
		}
		item.guess = item.guess || len(items) > alwaysFollowed || strings.ContainsAny(item.text, "*?[")
		s.set(iter.Name.Value, item)
		if item.certain() {
			s = p.iterate(s, f, c.Do)
		} else {
			s = p.settle(p.repeat(s, f, either, c.Do))
		}
	}
	return either(p.merge(s, f.loop.broke))
}

// globbed expands the globs that match scripts. Any other stays as it is, and is matched when it is used.
func (p *process) globbed(s *state, words []word) []word {
	var out []word
	for _, w := range words {
		before := len(out)
		if dir, glob := path.Split(w.text); strings.ContainsAny(glob, "*?[") {
			for _, file := range p.list(p.resolve(s, dir+".")) {
				if ok, _ := path.Match(glob, path.Base(file)); ok {
					out = append(out, word{text: dir + path.Base(file)})
				}
			}
		}
		if len(out) == before {
			out = append(out, w)
		}
	}
	return out
}

func (p *process) whileClause(s *state, f frame, c *syntax.WhileClause) outcome {
	return p.repeat(s, f, func(s *state) outcome {
		if c.Until {
			return p.stmts(s, f, c.Cond).negated()
		}
		return p.stmts(s, f, c.Cond)
	}, c.Do)
}

// repeat follows a loop. While its condition is known, as when it shifts through arguments, it is unrolled.
// After that, it is followed until its variables have settled, at most twice.
func (p *process) repeat(s *state, f frame, condition func(*state) outcome, body []*syntax.Stmt) outcome {
	const unrolled = 16
	f.loop = new(loop)
	var done *state
	for round, doubts := 0, 0; s != nil && doubts < 2; round++ {
		var left *state
		s, left = p.split(condition(s))
		sure := left == nil && round < unrolled
		if done = p.merge(done, left); s == nil {
			break
		}
		before := p.clone(s)
		s = p.iterate(s, f, body)
		if s != nil && maps.EqualFunc(before.vars, s.vars, sameVariable) {
			break
		}
		if !sure && s != nil {
			doubts++
			s = p.merge(s, before)
		}
	}
	return either(p.merge(p.merge(done, s), f.loop.broke))
}

func sameVariable(a, b variable) bool {
	return a.guess == b.guess && a.Str == b.Str && slices.Equal(a.List, b.List)
}

func (p *process) subshell(s *state, f frame, stmts []*syntax.Stmt) outcome {
	if s == nil {
		return outcome{}
	}
	p.charge(16 * len(p.functions))
	child := &process{tracer: p.tracer, functions: maps.Clone(p.functions), exportAll: p.exportAll}
	f.loop, f.returned, f.locals = nil, &child.exited, nil
	return child.rejoin(s, f, child.stmts(p.clone(s), f, stmts))
}

// rejoin ends a child process, and gives its parent what outlives it: files, and whether it succeeded.
func (p *process) rejoin(parent *state, f frame, end outcome) outcome {
	end, p.exited = p.join(end, p.exited), outcome{}
	for _, trap := range p.traps {
		f.source = trap.at
		if s := p.merge(p.clone(end.ok), p.clone(end.failed)); s != nil {
			p.interpret(s, f, trap.text)
		}
	}
	adopt := func(parent, child *state) *state {
		if child == nil {
			return nil
		}
		parent.files, parent.wrote, parent.guarded = child.files, child.wrote, child.guarded
		return parent
	}
	switch {
	case end == outcome{}:
		return either(parent)
	case end.ok == end.failed:
		return either(adopt(parent, end.ok))
	}
	return outcome{adopt(p.clone(parent), end.ok), adopt(parent, end.failed)}
}
