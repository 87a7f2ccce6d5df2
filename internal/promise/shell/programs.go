package shell

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
	"github.com/inlay-k8s/inlay/internal/promise/script"
)

// defaultPath is what container runtimes use when an image sets no PATH.
const defaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// execute follows a program: a tool whose ways are known, a script, or one that cannot be seen into.
func (p *process) execute(s *state, c *call) outcome {
	if len(c.argv) == 0 || !p.enter(c.at) {
		return either(s)
	}
	defer p.leave()
	p.charge(16 * len(c.argv))
	if c.name() == evidence.Emitter {
		p.achieve(s, evidence.TheStaticFile)
		return either(s)
	}
	if len(c.stdin) < 16 && strings.TrimSpace(c.stdin) == "promise" && !strings.HasSuffix(c.name(), "grep") {
		p.typeObscured = true
	}
	file, at, found := p.lookPath(s, c.name())

	// A script of the user's may be called "test" or "install".
	dir, name := path.Split(c.name())
	isUsers := strings.Contains(file.Text, "kratix") || file.Text != "" && !strings.HasSuffix(path.Dir(at.File), "bin")
	if !isUsers && (dir == "" || strings.HasSuffix(dir, "bin/") || found) {
		if end, ok := p.tool(s, c, name); ok {
			return end
		}
	}
	if file.Text != "" {
		return p.runFile(s, c, file, at)
	}
	p.opaque(s, c, file, at, found)
	return either(s)
}

// aside follows a command that a tool runs, whose success decides nothing.
func (p *process) aside(s *state, c *call) {
	if end := p.settle(p.execute(s, c)); end != nil {
		*s = *end
	}
}

func (p *process) lookPath(s *state, name string) (evidence.File, evidence.Position, bool) {
	if strings.Contains(name, "/") {
		return p.open(s, p.resolve(s, name))
	}
	for dir := range strings.SplitSeq(cmp.Or(s.vars["PATH"].Str, defaultPath), ":") {
		if dir == evidence.Unknown {
			continue
		}
		if file, at, ok := p.open(s, p.resolve(s, cmp.Or(dir, ".")+"/"+name)); ok {
			return file, at, true
		}
	}
	return evidence.File{}, evidence.Position{}, false
}

// findScript returns the script that an interpreter is given as c.argv[0]. One with no text is treated as opaque.
func (p *process) findScript(s *state, c *call) (evidence.File, evidence.Position, bool) {
	if c.name() == "/dev/stdin" {
		return evidence.File{Text: c.stdin}, cmp.Or(c.stdinAt, c.at), true
	}
	file, at, found := p.open(s, p.resolve(s, c.name()))
	if !found {
		file, at, found = p.lookPath(s, c.name())
	}
	if file.Text == "" {
		p.opaque(s, c, file, at, found)
	}
	return file, at, file.Text != ""
}

// runFile follows an executable script through its #! line.
func (p *process) runFile(s *state, c *call, file evidence.File, at evidence.Position) outcome {
	line, _, _ := strings.Cut(strings.TrimPrefix(file.Text, "\ufeff"), "\n")
	interpreter := "sh" // as a shell does with a file that has no such line
	if rest, ok := strings.CutPrefix(line, "#!"); ok {
		for field := range strings.FieldsSeq(rest) {
			if interpreter = path.Base(field); interpreter != "env" && interpreter != "busybox" && field[0] != '-' && !strings.Contains(field, "=") {
				break
			}
		}
	}
	if isShell(interpreter) {
		return p.spawn(s, c, word{text: file.Text, at: at})
	}
	p.runScript(s, c, script.ForInterpreter(interpreter), word{text: file.Text, at: at})
	return either(s)
}

func isShell(name string) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "ash", "ksh", "mksh", "zsh", "hush"}, name)
}

// spawn follows code in a new shell, whose $0 and arguments are c.argv.
func (p *process) spawn(parent *state, c *call, code word) outcome {
	s := p.clone(parent)
	maps.DeleteFunc(s.vars, func(_ string, v variable) bool { return !v.Exported })
	name := c.argv[0]
	if path.IsAbs(code.at.File) && code.at.Line == 1 && !strings.Contains(name.text, "/") && name.text == path.Base(code.at.File) {
		name.text = code.at.File // found through PATH
	}
	s.set("0", name)
	s.setList("BASH_SOURCE", []word{name})
	s.setList("@", c.argv[1:])
	child := &process{tracer: p.tracer, functions: map[string]function{}}
	if len(p.functions) < 256 {
		maps.Copy(child.functions, p.functions) // They may have been exported.
	}
	f := frame{source: cmp.Or(code.at, c.at), stdin: c.stdin, out: c.out}
	return child.rejoin(parent, f, child.interpret(s, f, code.text))
}

// shell follows sh and its like: the code is in an argument, in a file, or on standard input.
func (p *process) shell(s *state, c *call) outcome {
	args, letters := c.argv[1:], ""
	for len(args) > 0 && (strings.HasPrefix(args[0].text, "-") || strings.HasPrefix(args[0].text, "+")) {
		option := args[0].text
		if args = args[1:]; strings.HasPrefix(option, "--") {
			continue
		}
		if letters += option; strings.ContainsAny(option, "oO") && len(args) > 0 {
			args = args[1:]
		}
	}
	switch {
	case strings.Contains(letters, "n"):
		return either(s)
	case strings.Contains(letters, "c") && len(args) > 1:
		return p.spawn(s, c.with(args[1:]), args[0])
	case strings.Contains(letters, "c") && len(args) == 1:
		return p.spawn(s, c.with(c.argv[:1]), args[0])
	case strings.Contains(letters, "s") || len(args) == 0:
		inner := c.with(append(c.argv[:1:1], args...))
		inner.stdin = evidence.Unknown
		return p.spawn(s, inner, word{text: c.stdin, at: c.stdinAt})
	}
	c = c.with(args)
	if file, at, ok := p.findScript(s, c); ok {
		return p.spawn(s, c, word{text: file.Text, at: at})
	}
	return either(s)
}

// opaque follows a program that cannot be seen into. All that can be told is whether it has the path.
func (p *process) opaque(s *state, c *call, file evidence.File, at evidence.Position, found bool) {
	c.out.print(evidence.Unknown)
	if !evidence.Known(c.name()) {
		c = c.with(append([]word{{text: "a program"}}, c.argv[1:]...))
	}
	switch {
	case file.Mentions:
		p.mentioned(s, at)
	case file.TooLarge:
		p.unfollowed(at, "it is too large, or its image has too many scripts")
	}

	args, writes := p.outputOptions(s, c.argv[1:])
	if path.Base(c.name()) == "make" {
		args = append(args, word{text: "Makefile"})
	}
	for _, arg := range args {
		resolved := p.resolve(s, optionValue(arg.text))
		p.sight(s, c, resolved, evidence.Unclear)
		if given, at, _ := p.open(s, resolved); given.Mentions {
			p.mentioned(s, at)
		} else if strings.ContainsAny(arg.text, " \n") && evidence.Mentions([]byte(arg.text)) {
			p.sight(s, c, evidence.StaticFile, evidence.Unclear)
		}
	}
	// Where a script is the main program, the container's variables are traced to their uses instead.
	p.charge(16 * len(p.Env))
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		if v := p.Env[name]; c.isMain && path.IsAbs(v.Text) {
			inner := *c
			inner.at = v.At
			p.sight(s, &inner, p.resolve(s, v.Text), evidence.Unclear)
		}
	}
	p.achieve(s, max(writes, evidence.SomeOutput))
	if !found && p.OpenFiles {
		p.trace.BlindSpot = true
	}
}

// mentioned records that a file which is used has the path in it.
func (p *process) mentioned(s *state, at evidence.Position) {
	at.Line = 0
	p.sight(s, &call{argv: []word{{text: at.File}}, at: at}, evidence.StaticFile, evidence.Unclear)
}
