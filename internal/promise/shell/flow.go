package shell

import (
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

func (t *tracer) stmts(s *state, f frame, stmts []*syntax.Stmt) outcome {
	result := outcome{ok: s}
	for _, stmt := range stmts {
		s = t.mergeOutcome(result)
		if s == nil {
			break
		}
		result = t.stmt(s, f, stmt)
	}
	return result
}

func (t *tracer) stmt(s *state, f frame, stmt *syntax.Stmt) outcome {
	if s == nil {
		return outcome{}
	}
	t.last = f.position(stmt)
	t.charge(0)
	t.nesting++
	if t.nesting > maxNesting {
		panic(abort(errTooDeep.Error()))
	}
	defer func() { t.nesting-- }()

	f, targets := t.redirect(s, f, stmt)
	result := t.command(s, f, stmt.Cmd)
	// Writing comes last, so that a command which reads a file and overwrites it is a reader.
	for _, target := range targets {
		for _, end := range slices.Compact([]*state{result.ok, result.failed}) {
			if end != nil {
				t.writeRedirect(end, target)
			}
		}
		t.trace.Wrote = max(t.trace.Wrote, min(evidence.WriteLevelOf(target.path), target.extent))
	}
	if stmt.Negated {
		return result.negated()
	}
	return result
}

func (t *tracer) command(s *state, f frame, command syntax.Command) outcome {
	switch c := command.(type) {
	case nil:
		f.out.print(f.stdin) // as in $(<file)
	case *syntax.CallExpr:
		return t.simpleCommand(s, f, c)
	case *syntax.Block:
		return t.stmts(s, f, c.Stmts)
	case *syntax.Subshell:
		return t.subshell(s, f, c.Stmts)
	case *syntax.BinaryCmd:
		return t.binary(s, f, c)
	case *syntax.IfClause:
		return t.ifClause(s, f, c)
	case *syntax.CaseClause:
		return t.caseClause(s, f, c)
	case *syntax.ForClause:
		return t.forClause(s, f, c)
	case *syntax.WhileClause:
		return t.whileClause(s, f, c)
	case *syntax.TestClause:
		return t.test(s, f, c.X)
	case *syntax.DeclClause:
		t.declare(s, f, c)
	case *syntax.FuncDecl:
		if c.Name != nil {
			t.process.functions[c.Name.Value] = function{c.Body, f.source}
		}
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return t.stmt(s, f, c.Stmt)
		}
	case *syntax.CoprocClause:
		return t.subshell(s, f, []*syntax.Stmt{c.Stmt})
	case *syntax.ArithmCmd:
		if n, ok := t.evalArithmetic(s, f, c.X); ok {
			return decided(s, n != 0)
		}
		t.forgetCounters(s, c)
	case *syntax.LetClause:
		t.forgetCounters(s, c)
	}
	return either(s)
}

// forgetCounters makes unknown every variable that arithmetic names.
func (t *tracer) forgetCounters(s *state, node syntax.Node) {
	t.walk(node, func(n syntax.Node) {
		if name, ok := n.(*syntax.Lit); ok && s.vars[name.Value].Set {
			s.set(name.Value, word{text: evidence.Unknown})
		}
	})
}

func (t *tracer) binary(s *state, f frame, c *syntax.BinaryCmd) outcome {
	if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
		left := f
		left.out = new(output)
		s = t.mergeOutcome(t.subshell(s, left, []*syntax.Stmt{c.X}))
		f.stdin = left.out.String()
		t.charge(len(f.stdin))
		return t.subshell(s, f, []*syntax.Stmt{c.Y})
	}
	left := f
	// A listing that only goes to the log, and is allowed to fail, is no more than a test for the file.
	call, ok := c.X.Cmd.(*syntax.CallExpr)
	isListing := ok && len(call.Args) > 0 && call.Args[0].Lit() == "ls"
	if isListing && c.Op == syntax.OrStmt && f.out.isLog {
		left.out = &output{discarded: true}
	}
	return t.andOr(c.Op == syntax.AndStmt, t.stmt(s, left, c.X), func(s *state) outcome { return t.stmt(s, f, c.Y) })
}

// andOr runs right after left has succeeded (and) or failed (or).
func (t *tracer) andOr(and bool, left outcome, right func(*state) outcome) outcome {
	ok, failed := t.split(left)
	next, skipped := ok, outcome{failed: failed}
	if !and {
		next, skipped = failed, outcome{ok: ok}
	}
	if next == nil {
		return skipped
	}
	return t.join(right(next), skipped)
}

func (t *tracer) ifClause(s *state, f frame, c *syntax.IfClause) outcome {
	var result outcome
	for ; c != nil && s != nil; c = c.Else {
		taken := s
		s = nil
		if len(c.Cond) > 0 {
			taken, s = t.split(t.stmts(taken, f, c.Cond))
		}
		result = t.join(result, t.stmts(taken, f, c.Then))
	}
	return t.join(result, outcome{ok: s})
}

func (t *tracer) caseClause(s *state, f frame, c *syntax.CaseClause) outcome {
	subject := t.literal(s, f, c.Word)
	var result outcome
	var fallen *state
	for _, item := range c.Items {
		var taken *state
		for _, pattern := range item.Patterns {
			if s == nil {
				break
			}
			var matched *state
			matched, s = t.split(t.match(s, subject, t.pattern(s, f, pattern)))
			taken = t.merge(taken, matched)
		}
		end := t.stmts(t.merge(taken, fallen), f, item.Stmts)
		fallen = nil
		switch item.Op {
		case syntax.Fallthrough:
			fallen = t.mergeOutcome(end)
		case syntax.Resume, syntax.ResumeKorn:
			s = t.merge(s, t.mergeOutcome(end))
		default:
			result = t.join(result, end)
		}
	}
	return t.join(result, outcome{ok: t.merge(s, fallen)})
}

// loop gathers the states that leave a loop's body early.
type loop struct{ broke, continued *state }

func (t *tracer) iterate(s *state, f frame, body []*syntax.Stmt) *state {
	s = t.mergeOutcome(t.stmts(s, f, body))
	s, f.loop.continued = t.merge(s, f.loop.continued), nil
	return s
}

func (t *tracer) forClause(s *state, f frame, c *syntax.ForClause) outcome {
	f.loop = new(loop)
	iter, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		t.forgetCounters(s, c.Loop)
		return t.repeat(s, f, either, c.Do)
	}
	items := s.list("@")
	if iter.InPos.IsValid() {
		items = t.expandGlobs(s, t.fields(s, f, iter.Items))
	}
	// A long list is of names or numbers, and only the first few and those that may matter are followed.
	const alwaysFollowed = 16
	for i, item := range items {
		if s == nil {
			break
		}
		if i >= alwaysFollowed && !strings.Contains(item.text, "/") && relevance(item.text) <= 1 {
			continue
		}
		item.approximate = item.approximate || len(items) > alwaysFollowed || strings.ContainsAny(item.text, "*?[")
		s.set(iter.Name.Value, item)
		if item.certain() {
			s = t.iterate(s, f, c.Do)
		} else {
			s = t.mergeOutcome(t.repeat(s, f, either, c.Do))
		}
	}
	return either(t.merge(s, f.loop.broke))
}

// expandGlobs expands the globs that match scripts. Any other stays as it is, and is matched when it is used.
func (t *tracer) expandGlobs(s *state, words []word) []word {
	var out []word
	for _, w := range words {
		before := len(out)
		if dir, glob := path.Split(w.text); strings.ContainsAny(glob, "*?[") {
			for _, file := range t.list(t.resolve(s, dir+".")) {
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

func (t *tracer) whileClause(s *state, f frame, c *syntax.WhileClause) outcome {
	return t.repeat(s, f, func(s *state) outcome {
		if c.Until {
			return t.stmts(s, f, c.Cond).negated()
		}
		return t.stmts(s, f, c.Cond)
	}, c.Do)
}

// repeat follows a loop. While its condition is known, as when it shifts through arguments, it is unrolled.
// After that, it is followed until its variables have settled, at most twice.
func (t *tracer) repeat(s *state, f frame, condition func(*state) outcome, body []*syntax.Stmt) outcome {
	const unrolled = 16
	f.loop = new(loop)
	var done *state
	for round, undecided := 0, 0; s != nil && undecided < 2; round++ {
		var left *state
		s, left = t.split(condition(s))
		sure := left == nil && round < unrolled
		done = t.merge(done, left)
		if s == nil {
			break
		}
		before := t.clone(s)
		s = t.iterate(s, f, body)
		if s != nil && maps.EqualFunc(before.vars, s.vars, sameVariable) {
			break
		}
		if !sure && s != nil {
			undecided++
			s = t.merge(s, before)
		}
	}
	return either(t.merge(t.merge(done, s), f.loop.broke))
}

func sameVariable(a, b variable) bool {
	return a.approximate == b.approximate && a.Str == b.Str && slices.Equal(a.List, b.List)
}

func (t *tracer) subshell(s *state, f frame, stmts []*syntax.Stmt) outcome {
	if s == nil {
		return outcome{}
	}
	t.charge(16 * len(t.process.functions))
	child := &process{functions: maps.Clone(t.process.functions), exportAll: t.process.exportAll}
	defer t.fork(child)()
	f.loop, f.returned, f.locals = nil, &child.exited, nil
	return t.exitToParent(s, f, t.stmts(t.clone(s), f, stmts))
}

// exitToParent ends a child process, and gives its parent what outlives it: files, and whether it succeeded.
func (t *tracer) exitToParent(parent *state, f frame, end outcome) outcome {
	end, t.process.exited = t.join(end, t.process.exited), outcome{}
	for _, trap := range t.process.traps {
		f.source = trap.at
		if s := t.merge(t.clone(end.ok), t.clone(end.failed)); s != nil {
			t.interpret(s, f, trap.text)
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
	return outcome{adopt(t.clone(parent), end.ok), adopt(parent, end.failed)}
}
