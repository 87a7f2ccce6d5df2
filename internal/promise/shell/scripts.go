package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
	"github.com/inlay-k8s/inlay/internal/promise/script"
)

// interpreter follows python, ruby and their like: the code is in an argument, a module, a file, or on standard input.
func (p *process) interpreter(s *state, c *call, language *script.Language) {
	args := c.argv[1:]
	for ; len(args) > 0; args = args[1:] {
		option := args[0].text
		switch isOption := strings.HasPrefix(option, "-") && option != "-"; {
		case option == "run": // go, deno, bun
		case !isOption && option != "-":
			c = c.with(args)
			if file, at, ok := p.findScript(s, c); ok {
				p.runScript(s, c, language, word{text: file.Text, at: at})
			}
			return
		case option == "-":
			p.runScript(s, c.with(args), language, word{text: c.stdin, at: c.stdinAt})
			return
		case len(args) == 1:
		case slices.Contains([]string{"-r", "-I", "-W", "-X"}, option):
			args = args[1:]
		case option == "-m":
			p.module(s, c.with(args[1:]), language)
			return
		case option == "-c", option == "--eval", strings.Trim(option, "-lanpi0") == "e":
			p.runScript(s, c.with(append(c.argv[:1:1], args[2:]...)), language, args[1])
			if slices.ContainsFunc(c.argv, loopsOverFiles) {
				p.pass(s, c, args[2:], true)
			}
			return
		}
	}
	p.runScript(s, c.with(c.argv[:1]), language, word{text: c.stdin, at: c.stdinAt})
}

// loopsOverFiles reports whether an argument holds the -p or -n of perl and ruby.
func loopsOverFiles(w word) bool {
	return strings.HasPrefix(w.text, "-p") || strings.HasPrefix(w.text, "-n") || strings.HasPrefix(w.text, "-lp") || strings.HasPrefix(w.text, "-ln")
}

func (p *process) module(s *state, c *call, language *script.Language) {
	base := strings.ReplaceAll(c.name(), ".", "/")
	for _, name := range []string{base + ".py", base + "/__main__.py"} {
		if code, ok := (scriptHost{p, s}).Import(s.dir, name); ok {
			p.runScript(s, c, language, word{text: code.Text, at: code.At})
			return
		}
	}
	p.opaque(s, c, evidence.File{}, c.at, !p.OpenFiles)
}

// runScript follows code in another language, whose arguments are c.argv[1:].
func (p *process) runScript(parent *state, c *call, language *script.Language, code word) {
	s := p.clone(parent)
	script.Follow(scriptHost{p, s}, language, script.Code{Text: code.text, At: cmp.Or(code.at, c.at)}, texts(c.argv), c.stdin)
	parent.files, parent.wrote = s.files, s.wrote
	c.out.print(evidence.Unknown)
}

// scriptHost gives a script the container's files and variables, and records what it does.
type scriptHost struct {
	p *process
	s *state
}

func (h scriptHost) Charge(work int) { h.p.charge(work) }

func (h scriptHost) Getenv(name string) (string, bool) {
	v := h.s.vars[name]
	return v.Str, v.Set && v.Exported
}

func (h scriptHost) Import(dir, name string) (script.Code, bool) {
	for _, dir := range append([]string{dir}, strings.Split(h.s.vars["PYTHONPATH"].Str+":"+h.s.vars["RUBYLIB"].Str, ":")...) {
		if file, at, _ := h.p.open(h.s, h.p.resolve(h.s, path.Join(dir, name))); file.Text != "" {
			return script.Code{Text: file.Text, At: at}, true
		}
	}
	return script.Code{}, false
}

func (h scriptHost) Do(a script.Action) string {
	p, s := h.p, h.s
	c := &call{argv: []word{{text: a.By}}, at: a.At, stdin: evidence.Unknown, out: new(output)}
	p.last = a.At
	for _, arg := range a.Args {
		c.argv = append(c.argv, word{text: arg, at: a.At})
	}
	switch a.Verb {
	case script.Read:
		return p.read(s, c, a.Args[0])
	case script.Write:
		p.write(s, p.resolve(s, a.Args[0]), made{text: evidence.Unknown, at: a.At}, evidence.TheStaticFile)
	case script.Append:
		p.write(s, p.resolve(s, a.Args[0]), made{text: evidence.Unknown, at: a.At}, evidence.Appended)
	case script.Touch:
		p.write(s, p.resolve(s, a.Args[0]), made{at: a.At}, evidence.Touched)
	case script.Remove:
		p.remove(s, a.Args[0])
	case script.MakeDir:
		p.tool(s, c, "mkdir")
	case script.Copy:
		p.copy(s, c, "cp")
	case script.Test:
		s.guarded = p.exists(s, a.Args[0]).ok.guarded
	case script.ChangeDir:
		s.dir = p.resolve(s, a.Args[0])
	case script.Run:
		p.aside(s, c.with(c.argv[1:]))
	case script.Query:
		p.record(evidence.Sighting{Use: evidence.Query, At: a.At, By: a.By})
	case script.DoubtfulQuery:
		p.record(evidence.Sighting{Use: evidence.DoubtfulQuery, At: a.At, By: a.By})
	case script.Handle:
		resolved := p.resolve(s, a.Args[0])
		if _, _, ok := evidence.Reach(resolved); !ok && strings.ContainsAny(a.Args[0], " \n") && evidence.Mentions([]byte(a.Args[0])) {
			resolved = evidence.StaticFile
		}
		p.sight(s, c, resolved, evidence.Unclear)
		if evidence.IsObject(resolved) {
			return evidence.WholeObject
		}
	}
	return cmp.Or(c.out.String(), evidence.Unknown)
}
