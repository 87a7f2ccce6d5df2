package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
	"github.com/inlay-k8s/inlay/internal/promise/script"
)

// runInterpreter follows python, ruby and their like: the code is in an argument, a module, a file, or on standard
// input.
func (t *tracer) runInterpreter(s *state, c *call, language *script.Language) {
	args := c.argv[1:]
	for ; len(args) > 0; args = args[1:] {
		option := args[0].text
		switch isOption := strings.HasPrefix(option, "-") && option != "-"; {
		case option == "run": // go, deno, bun
		case !isOption && option != "-":
			c = c.with(args)
			if file, at, ok := t.findScript(s, c); ok {
				t.runScript(s, c, language, word{text: file.Text, at: at})
			}
			return
		case option == "-":
			t.runScript(s, c.with(args), language, word{text: c.stdin, at: c.stdinAt})
			return
		case len(args) == 1:
		case slices.Contains([]string{"-r", "-I", "-W", "-X"}, option):
			args = args[1:]
		case option == "-m":
			t.runModule(s, c.with(args[1:]), language)
			return
		case option == "-c", option == "--eval", strings.Trim(option, "-lanpi0") == "e":
			t.runScript(s, c.with(append(c.argv[:1:1], args[2:]...)), language, args[1])
			if slices.ContainsFunc(c.argv, loopsOverFiles) {
				t.passThrough(s, c, args[2:], true)
			}
			return
		}
	}
	t.runScript(s, c.with(c.argv[:1]), language, word{text: c.stdin, at: c.stdinAt})
}

// loopsOverFiles reports whether an argument holds the -p or -n of perl and ruby.
func loopsOverFiles(w word) bool {
	return slices.ContainsFunc([]string{"-p", "-n", "-lp", "-ln"}, func(option string) bool {
		return strings.HasPrefix(w.text, option)
	})
}

func (t *tracer) runModule(s *state, c *call, language *script.Language) {
	base := strings.ReplaceAll(c.name(), ".", "/")
	for _, name := range []string{base + ".py", base + "/__main__.py"} {
		if code, ok := (scriptHost{t, s}).Import(s.dir, name); ok {
			t.runScript(s, c, language, word{text: code.Text, at: code.At})
			return
		}
	}
	t.runOpaque(s, c, evidence.File{}, c.at, !t.container.ImageUnknown)
}

// runScript follows code in another language, whose arguments are c.argv[1:].
func (t *tracer) runScript(parent *state, c *call, language *script.Language, code word) {
	s := t.clone(parent)
	source := script.Code{Text: code.text, At: cmp.Or(code.at, c.at)}
	t.trace.Followed[source.At.File] = true
	script.Follow(scriptHost{t, s}, language, source, texts(c.argv), c.stdin)
	parent.files, parent.wrote = s.files, s.wrote
	c.out.print(evidence.Unknown)
}

// scriptHost gives a script the container's files and variables, and records what it does.
type scriptHost struct {
	t *tracer
	s *state
}

func (h scriptHost) Charge(work int) { h.t.charge(work) }

func (h scriptHost) Getenv(name string) (string, bool) {
	v := h.s.vars[name]
	return v.Str, v.Set && v.Exported
}

func (h scriptHost) Import(dir, name string) (script.Code, bool) {
	searchPath := strings.Split(h.s.vars["PYTHONPATH"].Str+":"+h.s.vars["RUBYLIB"].Str, ":")
	for _, dir := range append([]string{dir}, searchPath...) {
		if file, at, _ := h.t.open(h.s, h.t.resolve(h.s, path.Join(dir, name))); file.Text != "" {
			h.t.trace.Followed[at.File] = true
			return script.Code{Text: file.Text, At: at}, true
		}
	}
	return script.Code{}, false
}

func (h scriptHost) Do(a script.Action) string {
	t, s := h.t, h.s
	c := &call{argv: []word{{text: a.By}}, at: a.At, stdin: evidence.Unknown, out: new(output)}
	t.last = a.At
	for _, arg := range a.Args {
		c.argv = append(c.argv, word{text: arg, at: a.At})
	}
	switch a.Verb {
	case script.Read:
		return t.read(s, c, a.Args[0])
	case script.Write:
		t.write(s, t.resolve(s, a.Args[0]), localFile{text: evidence.Unknown, at: a.At}, evidence.WroteFile)
	case script.Append:
		t.write(s, t.resolve(s, a.Args[0]), localFile{text: evidence.Unknown, at: a.At}, evidence.AppendedFile)
	case script.Touch:
		t.write(s, t.resolve(s, a.Args[0]), localFile{at: a.At}, evidence.TouchedFile)
	case script.Remove:
		t.remove(s, a.Args[0])
	case script.MakeDir:
		t.runTool(s, c, "mkdir")
	case script.Copy:
		t.copy(s, c, "cp")
	case script.Test:
		s.guarded = t.exists(s, a.Args[0]).ok.guarded
	case script.ChangeDir:
		s.dir = t.resolve(s, a.Args[0])
	case script.Run:
		t.runSubcommand(s, c.with(c.argv[1:]))
	case script.Query:
		t.record(evidence.Access{Kind: evidence.Query, At: a.At, By: a.By})
	case script.PossibleQuery:
		t.record(evidence.Access{Kind: evidence.PossibleQuery, At: a.At, By: a.By})
	case script.CallLibrary:
		t.recordOpaque(s, "the call of "+a.By)
	case script.Escape:
		resolved := t.resolve(s, a.Args[0])
		_, _, matched := evidence.MatchPath(resolved)
		if !matched && evidence.ContainsPath([]byte(a.Args[0])) {
			resolved = evidence.StaticFile
		}
		t.recordAccess(s, c, resolved, evidence.Unclear)
		if evidence.IsObject(resolved) {
			return evidence.WholeObject
		}
	}
	return cmp.Or(c.out.String(), evidence.Unknown)
}
