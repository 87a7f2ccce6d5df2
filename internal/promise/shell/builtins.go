package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// call is one command, expanded.
type call struct {
	argv    []word
	at      evidence.Position
	stdin   string
	stdinAt evidence.Position
	out     *output
	// isMain marks the container's own command.
	isMain bool
}

func (c *call) name() string { return c.argv[0].text }

// with returns the call of another command with the same input and output.
func (c *call) with(argv []word) *call {
	inner := *c
	inner.argv = argv
	return &inner
}

// simpleCommand follows a command with its assignments.
func (t *tracer) simpleCommand(s *state, f frame, expr *syntax.CallExpr) outcome {
	argv := t.fields(s, f, expr.Args)
	outer := map[string]variable{}
	for _, a := range expr.Assigns {
		if _, saved := outer[a.Name.Value]; len(argv) > 0 && !saved {
			outer[a.Name.Value] = s.vars[a.Name.Value]
		}
		t.assign(s, f, a)
	}
	if len(argv) == 0 {
		return either(s)
	}
	for name := range outer {
		s.export(name)
	}
	c := &call{argv: argv, at: f.position(expr), stdin: f.stdin, stdinAt: f.stdinAt, out: f.out}
	if fn, ok := t.process.functions[c.name()]; ok {
		return restore(t.callFunction(s, f, c, fn), outer)
	}
	return restore(t.builtin(s, f, c), outer)
}

func restore(o outcome, outer map[string]variable) outcome {
	for _, s := range []*state{o.ok, o.failed} {
		for name, v := range outer {
			switch {
			case s == nil:
			case v.Declared():
				s.vars[name] = v
			default:
				delete(s.vars, name)
			}
		}
	}
	return o
}

func (t *tracer) callFunction(s *state, f frame, c *call, fn function) outcome {
	if !t.enter(c.at) {
		return either(s)
	}
	defer t.leave()
	f.source, f.returned, f.loop = fn.source, new(outcome), nil
	f.locals = map[string]variable{"@": s.vars["@"]}
	s.setList("@", c.argv[1:])
	end := t.stmt(s, f, fn.body)
	return restore(t.join(end, *f.returned), f.locals)
}

// builtin follows the commands that act on the shell itself, and hands the rest to execute.
func (t *tracer) builtin(s *state, f frame, c *call) outcome {
	args := c.argv[1:]
	switch c.name() {
	case "exit":
		t.process.exited = t.join(t.process.exited, status(s, args))
		return outcome{}
	case "return":
		if f.returned != nil {
			*f.returned = t.join(*f.returned, status(s, args))
			return outcome{}
		}
	case "break", "continue":
		return t.leaveLoop(s, f, c.name() == "break")
	case "exec":
		args = operands(args, "-a")
		if len(args) > 0 {
			end := t.execute(s, c.with(args))
			t.process.exited = t.join(t.process.exited, end)
			return outcome{}
		}
	case "command", "builtin":
		if len(args) == 0 || strings.EqualFold(args[0].text, "-v") {
			c.out.print(strings.Join(texts(operands(args)), "\n"))
		} else if command := operands(args); len(command) > 0 {
			return t.builtin(s, f, c.with(command))
		}
	case "eval":
		if len(args) > 0 {
			f.source = args[0].at
			return t.interpret(s, f, strings.Join(texts(args), " "))
		}
	case ".", "source":
		return t.source(s, f, c)
	case "cd", "pushd":
		t.changeDir(s, c)
	case "popd":
		t.popDir(s)
	case "set":
		t.setOptions(s, args)
	case "shift":
		n := 1
		if len(args) > 0 {
			n, _ = strconv.Atoi(args[0].text)
		}
		v := s.vars["@"]
		v.List = v.List[min(max(n, 0), len(v.List)):]
		s.vars["@"] = v
	case "unset":
		for _, name := range operands(args) {
			s.vars[name.text] = variable{}
		}
	case "getopts":
		t.recordOpaque(s, "getopts")
		t.readInto(s, c)
	case "read", "mapfile", "readarray":
		t.readInto(s, c)
	case "trap":
		args = operands(args)
		if len(args) > 1 && len(t.process.traps) < 8 {
			t.process.traps = append(t.process.traps, args[0])
		}
	default:
		return t.execute(s, c)
	}
	return either(s)
}

func status(s *state, args []word) outcome {
	if len(args) == 0 || !args[0].certain() {
		return either(s)
	}
	return decided(s, args[0].text == "0")
}

func (t *tracer) leaveLoop(s *state, f frame, breaks bool) outcome {
	switch {
	case f.loop == nil:
		return either(s)
	case breaks:
		f.loop.broke = t.merge(f.loop.broke, s)
	default:
		f.loop.continued = t.merge(f.loop.continued, s)
	}
	return outcome{}
}

func (t *tracer) source(s *state, f frame, c *call) outcome {
	if len(c.argv) < 2 {
		return either(s)
	}
	c = c.with(c.argv[1:])
	file, at, ok := t.findScript(s, c)
	if !ok {
		// A library that is not seen may have the functions that test the workflow's type.
		t.workflowTypeUnknown = t.workflowTypeUnknown || t.container.ImageUnknown
		return either(s)
	}
	outer := map[string]variable{"BASH_SOURCE": s.vars["BASH_SOURCE"]}
	s.setList("BASH_SOURCE", []word{{text: at.File}})
	if len(c.argv) > 1 {
		outer["@"] = s.vars["@"]
		s.setList("@", c.argv[1:])
	}
	f.source, f.returned = at, new(outcome)
	end := t.interpret(s, f, file.Text)
	return restore(t.join(end, *f.returned), outer)
}

func (t *tracer) changeDir(s *state, c *call) {
	to := s.vars["HOME"].Str
	if args := c.argv[1:]; len(args) > 0 {
		to = args[len(args)-1].text
	}
	if to == "-" {
		to = s.vars["OLDPWD"].Str
	}
	if c.name() == "pushd" {
		t.charge(16 * len(s.vars["DIRSTACK"].List))
		s.setList("DIRSTACK", append(s.list("DIRSTACK"), word{text: s.dir}))
	}
	s.set("OLDPWD", word{text: s.dir})
	s.dir = t.resolve(s, to)
}

func (t *tracer) popDir(s *state) {
	if stack := s.list("DIRSTACK"); len(stack) > 0 {
		t.charge(16 * len(stack))
		s.dir = stack[len(stack)-1].text
		s.setList("DIRSTACK", stack[:len(stack)-1])
	}
}

func (t *tracer) setOptions(s *state, args []word) {
	for i := 0; i < len(args); i++ {
		switch option := args[i].text; {
		case option == "--":
			s.setList("@", args[i+1:])
			return
		case !strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "+"):
			s.setList("@", args[i:])
			return
		case strings.HasSuffix(option, "o"):
			i++
			if i < len(args) && args[i].text == "allexport" {
				t.process.exportAll = option[0] == '-'
			}
		case strings.Contains(option, "a"):
			t.process.exportAll = option[0] == '-'
		}
	}
}

// readInto follows the builtins that set variables from their input. read gets the most relevant line.
func (t *tracer) readInto(s *state, c *call) {
	t.charge(len(c.stdin))
	lines := []word{{text: evidence.Unknown}}
	for line := range strings.Lines(c.stdin) {
		line = strings.Trim(line, " \t\n\x00")
		if relevance(line) > 1 && len(lines) < maxFields {
			lines = append(lines, word{text: line, approximate: true})
		}
	}
	best := slices.MaxFunc(lines, func(a, b word) int { return relevance(a.text) - relevance(b.text) })
	for _, name := range c.argv[1:] {
		switch {
		case !syntax.ValidName(name.text):
		case c.name() == "read":
			s.set(name.text, best)
		case c.name() == "getopts":
			s.set(name.text, word{text: evidence.Unknown})
		default:
			s.setList(name.text, lines)
		}
	}
}
