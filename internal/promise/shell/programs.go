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

// execute follows a program: a known tool, a script, or one that cannot be analysed.
func (t *tracer) execute(s *state, c *call) outcome {
	if len(c.argv) == 0 || !t.enter(c.at) {
		return either(s)
	}
	defer t.leave()
	t.charge(16 * len(c.argv))
	if len(c.stdin) < 16 && strings.TrimSpace(c.stdin) == "promise" && !strings.HasSuffix(c.name(), "grep") {
		t.workflowTypeUnknown = true
	}
	file, at, found := t.lookPath(s, c.name())

	// A script of the user's may be called "test" or "install".
	dir, name := path.Split(c.name())
	isUsers := strings.Contains(file.Text, "kratix") || file.Text != "" && !strings.HasSuffix(path.Dir(at.File), "bin")
	if !isUsers && (dir == "" || strings.HasSuffix(dir, "bin/") || found) {
		if end, ok := t.runTool(s, c, name); ok {
			return end
		}
	}
	if file.Text != "" {
		return t.runFile(s, c, file, at)
	}
	t.runOpaque(s, c, file, at, found)
	return either(s)
}

// runSubcommand follows a command that a tool runs, whose success decides nothing.
func (t *tracer) runSubcommand(s *state, c *call) {
	if end := t.mergeOutcome(t.execute(s, c)); end != nil {
		*s = *end
	}
}

func (t *tracer) lookPath(s *state, name string) (evidence.File, evidence.Position, bool) {
	if strings.Contains(name, "/") {
		return t.open(s, t.resolve(s, name))
	}
	for dir := range strings.SplitSeq(cmp.Or(s.vars["PATH"].Str, defaultPath), ":") {
		if dir == evidence.Unknown {
			continue
		}
		if file, at, ok := t.open(s, t.resolve(s, cmp.Or(dir, ".")+"/"+name)); ok {
			return file, at, true
		}
	}
	return evidence.File{}, evidence.Position{}, false
}

// findScript returns the script that an interpreter is given as c.argv[0]. One with no text is treated as opaque.
func (t *tracer) findScript(s *state, c *call) (evidence.File, evidence.Position, bool) {
	if c.name() == "/dev/stdin" {
		return evidence.File{Text: c.stdin}, cmp.Or(c.stdinAt, c.at), true
	}
	file, at, found := t.open(s, t.resolve(s, c.name()))
	if !found {
		file, at, found = t.lookPath(s, c.name())
	}
	if file.Text == "" {
		t.runOpaque(s, c, file, at, found)
	}
	return file, at, file.Text != ""
}

// runFile follows an executable script through its #! line.
func (t *tracer) runFile(s *state, c *call, file evidence.File, at evidence.Position) outcome {
	line, _, _ := strings.Cut(file.Text, "\n")
	interpreter := "sh" // as a shell does with a file that has no such line
	if rest, ok := strings.CutPrefix(line, "#!"); ok {
		for field := range strings.FieldsSeq(rest) {
			interpreter = path.Base(field)
			if interpreter != "env" && interpreter != "busybox" && field[0] != '-' && !strings.Contains(field, "=") {
				break
			}
		}
	}
	if isShell(interpreter) {
		return t.spawn(s, c, word{text: file.Text, at: at})
	}
	t.runScript(s, c, script.ForInterpreter(interpreter), word{text: file.Text, at: at})
	return either(s)
}

func isShell(name string) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "ash", "ksh", "mksh", "zsh", "hush"}, name)
}

// spawn follows code in a new shell, whose $0 and arguments are c.argv.
func (t *tracer) spawn(parent *state, c *call, code word) outcome {
	s := t.clone(parent)
	maps.DeleteFunc(s.vars, func(_ string, v variable) bool { return !v.Exported })
	name := c.argv[0]
	if path.IsAbs(code.at.File) && code.at.Line == 1 && !strings.Contains(name.text, "/") &&
		name.text == path.Base(code.at.File) {
		name.text = code.at.File // found through PATH
	}
	s.set("0", name)
	s.setList("BASH_SOURCE", []word{name})
	s.setList("@", c.argv[1:])
	child := &process{functions: map[string]function{}}
	if len(t.process.functions) < 256 {
		maps.Copy(child.functions, t.process.functions) // They may have been exported.
	}
	f := frame{source: cmp.Or(code.at, c.at), stdin: c.stdin, out: c.out}
	defer t.fork(child)()
	return t.exitToParent(parent, f, t.interpret(s, f, code.text))
}

// runShell follows sh and its like: the code is in an argument, in a file, or on standard input.
func (t *tracer) runShell(s *state, c *call) outcome {
	args, letters := c.argv[1:], ""
	for len(args) > 0 && (strings.HasPrefix(args[0].text, "-") || strings.HasPrefix(args[0].text, "+")) {
		option := args[0].text
		args = args[1:]
		if strings.HasPrefix(option, "--") {
			continue
		}
		letters += option
		if strings.ContainsAny(option, "oO") && len(args) > 0 {
			args = args[1:]
		}
	}
	switch {
	case strings.Contains(letters, "n"):
		return either(s)
	case strings.Contains(letters, "c") && len(args) > 1:
		return t.spawn(s, c.with(args[1:]), args[0])
	case strings.Contains(letters, "c") && len(args) == 1:
		return t.spawn(s, c.with(c.argv[:1]), args[0])
	case strings.Contains(letters, "s") || len(args) == 0:
		inner := c.with(append(c.argv[:1:1], args...))
		inner.stdin = evidence.Unknown
		return t.spawn(s, inner, word{text: c.stdin, at: c.stdinAt})
	}
	c = c.with(args)
	if file, at, ok := t.findScript(s, c); ok {
		return t.spawn(s, c, word{text: file.Text, at: at})
	}
	return either(s)
}

// runOpaque follows a program that cannot be analysed. It records only whether the program has or is given the path.
func (t *tracer) runOpaque(s *state, c *call, file evidence.File, at evidence.Position, found bool) {
	c.out.print(evidence.Unknown)
	if !evidence.Known(c.name()) {
		c = c.with(append([]word{{text: "a program"}}, c.argv[1:]...))
	}
	switch {
	case file.ContainsPath:
		t.recordUnclearFile(s, at)
	case file.TooLarge:
		t.recordSkipped(at, "it is too large, or its image has too many scripts")
	}

	args, writes := t.outputOptions(s, c.argv[1:])
	if path.Base(c.name()) == "make" {
		args = append(args, word{text: "Makefile"})
	}
	for _, arg := range args {
		resolved := t.resolve(s, optionValue(arg.text))
		t.recordAccess(s, c, resolved, evidence.Unclear)
		if given, at, _ := t.open(s, resolved); given.ContainsPath {
			t.recordUnclearFile(s, at)
		} else if strings.ContainsAny(arg.text, " \n") && evidence.ContainsPath([]byte(arg.text)) {
			t.recordAccess(s, c, evidence.StaticFile, evidence.Unclear)
		}
	}
	// Where a script is the main program, the container's variables are traced to their uses instead.
	t.charge(16 * len(t.container.Env))
	for _, name := range slices.Sorted(maps.Keys(t.container.Env)) {
		if v := t.container.Env[name]; c.isMain && path.IsAbs(v.Text) {
			inner := *c
			inner.at = v.At
			t.recordAccess(s, &inner, t.resolve(s, v.Text), evidence.Unclear)
		}
	}
	t.recordOpaque(s, path.Base(c.name()))
	t.recordWrite(s, max(writes, evidence.WroteOutput))
	if !found && t.container.ImageUnknown {
		t.trace.MayHaveWritten = true
	}
}

// recordUnclearFile records that a file which is used has the path in it.
func (t *tracer) recordUnclearFile(s *state, at evidence.Position) {
	at.Line = 0
	t.recordAccess(s, &call{argv: []word{{text: at.File}}, at: at}, evidence.StaticFile, evidence.Unclear)
}
