package shell

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// expansion is the environment in which one word is expanded.
type expansion struct {
	t *tracer
	s *state
	// defaulted names the variables that the word gives a default. Unset, they stay so; any other is unknown.
	defaulted []string
	// growth is how many times over the word may repeat a value, through ${x//a/b}.
	growth      int
	approximate bool
}

func (e *expansion) Get(name string) expand.Variable {
	text := func(s string) expand.Variable { return expand.Variable{Set: true, Kind: expand.String, Str: s} }
	v, ok := e.s.vars[name]
	switch n, err := strconv.Atoi(name); {
	case name == "IFS":
		return v.Variable
	case name == "PWD":
		return text(e.s.dir)
	case name == "*":
		v, ok = e.s.vars["@"], true
	case name == "#":
		v, ok = variable{text(strconv.Itoa(len(e.s.vars["@"].List))), e.s.vars["@"].approximate}, true
	case err == nil && n > 0:
		v, ok = (variable{approximate: e.s.vars["@"].approximate}), true
		if n <= len(e.s.vars["@"].List) {
			v.Variable = text(e.s.vars["@"].List[n-1])
		}
	}
	size := len(v.Str)
	for _, item := range v.List {
		size += len(item) + 16
	}
	e.t.charge(size)
	e.approximate = e.approximate || v.approximate || !evidence.Known(v.Str)
	switch {
	case !ok && slices.Contains(e.defaulted, name):
		e.approximate = e.approximate || e.t.container.EnvIncomplete
	case !ok, size*e.growth > maxText:
		e.approximate = true
		return text(evidence.Unknown)
	}
	return v.Variable
}

func (e *expansion) Set(name string, v expand.Variable) error {
	if v.Kind == expand.String {
		e.s.set(name, word{text: v.Str, approximate: e.approximate})
	}
	return nil
}

func (e *expansion) Each(func(string, expand.Variable) bool) {}

// walk visits the nodes under root, but not the commands that it substitutes.
func (t *tracer) walk(root syntax.Node, visit func(syntax.Node)) {
	depth := 0
	syntax.Walk(root, func(n syntax.Node) bool {
		switch n.(type) {
		case nil:
			depth--
			return true
		case *syntax.CmdSubst, *syntax.ProcSubst:
			visit(n)
			return false
		}
		depth++
		if depth > maxNesting {
			panic(abort(errTooDeep.Error()))
		}
		t.work += 8
		visit(n)
		return true
	})
}

func (t *tracer) expander(s *state, f frame, w *syntax.Word) (*expand.Config, *expansion) {
	e := &expansion{t: t, s: s, growth: 1}
	t.walk(w, func(n syntax.Node) {
		switch n := n.(type) {
		case *syntax.Lit:
			t.charge(len(n.Value) - stepCost/2)
		case *syntax.SglQuoted:
			t.charge(len(n.Value))
		case *syntax.ParamExp:
			if n.Exp != nil && n.Exp.Op == syntax.OtherParamOps {
				n.Exp = nil // The expander panics on some of ${x@…}, and none changes which file is meant.
			}
			if n.Exp != nil && n.Param != nil && n.Exp.Op >= syntax.AlternateUnset &&
				n.Exp.Op <= syntax.AssignUnsetOrNull &&
				n.Exp.Op != syntax.ErrorUnset && n.Exp.Op != syntax.ErrorUnsetOrNull {
				e.defaulted = append(e.defaulted, n.Param.Value)
			}
			if n.Index != nil && n.Param != nil && s.vars[n.Param.Value].Kind == expand.Associative {
				n.Index = asKey(n.Index)
			}
			if n.Repl != nil && n.Repl.All && n.Repl.With != nil {
				// A replacement that is not literal is itself held to maxText/growth.
				e.growth = min(maxText, e.growth*max(4096, len(n.Repl.With.Lit())))
			}
		}
	})
	capture := func(stmts []*syntax.Stmt) string {
		inner := f
		inner.out = new(output)
		if end := t.mergeOutcome(t.subshell(s, inner, stmts)); end != nil && end != s {
			s.files, s.wrote = end.files, end.wrote
		}
		t.charge(len(inner.out.text))
		if len(inner.out.text)*e.growth > maxText {
			return evidence.Unknown
		}
		return inner.out.String()
	}
	return &expand.Config{
		Env: e,
		CmdSubst: func(out io.Writer, c *syntax.CmdSubst) error {
			before := t.approximations
			_, err := io.WriteString(out, capture(c.Stmts))
			e.approximate = e.approximate || t.approximations != before
			return err
		},
		ProcSubst: func(c *syntax.ProcSubst) (string, error) {
			name := "/dev/fd/" + strconv.Itoa(63+len(s.files))
			text := capture(c.Stmts)
			s.put(name, localFile{text: text, at: f.position(c)})
			return name, nil
		},
	}, e
}

func (t *tracer) fields(s *state, f frame, words []*syntax.Word) []word {
	var out []word
	for _, w := range words {
		at := t.origin(f, w)
		if text := w.Lit(); text != "" && !strings.ContainsAny(text, `\{~`) {
			t.charge(len(text) - stepCost/2)
			out = append(out, word{text: text, at: at})
			continue
		}
		config, e := t.expander(s, f, w)
		err := catchExpandPanic(func() error {
			for text, err := range expand.FieldsSeq(config, w) {
				t.charge(len(text))
				if err != nil || len(out) >= maxFields {
					return errUnexpanded
				}
				out = append(out, word{text: text, approximate: e.approximate, at: at})
			}
			return nil
		})
		if err != nil {
			out = append(out, word{text: evidence.Unknown, at: at})
		}
	}
	return out
}

var errUnexpanded = errors.New("the word cannot be expanded")

// catchExpandPanic keeps a word on which the expander panics, as it does on $((++a++)), from ending the whole analysis.
func catchExpandPanic(expand func() error) (err error) {
	defer func() {
		switch reason := recover().(type) {
		case nil:
		case abort:
			panic(reason)
		default:
			err = errUnexpanded
		}
	}()
	return expand()
}

// origin returns where a word's text was written: in the container's env if it is just such a variable, else here.
func (t *tracer) origin(f frame, w *syntax.Word) evidence.Position {
	parts := w.Parts
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(parts) == 1 {
		parts = quoted.Parts
	}
	if len(parts) == 1 {
		if param, ok := parts[0].(*syntax.ParamExp); ok && param.Param != nil {
			if v, ok := t.container.Env[param.Param.Value]; ok && v.At.File != "" {
				return v.At
			}
		}
	}
	return f.position(w)
}

func (t *tracer) expandWith(
	how func(*expand.Config, *syntax.Word) (string, error), s *state, f frame, w *syntax.Word,
) word {
	if w == nil || len(w.Parts) == 0 {
		return word{}
	}
	config, e := t.expander(s, f, w)
	var text string
	err := catchExpandPanic(func() (err error) {
		text, err = how(config, w)
		return err
	})
	if err != nil {
		text = evidence.Unknown
	}
	return word{text: text, approximate: e.approximate, at: t.origin(f, w)}
}

func (t *tracer) literal(s *state, f frame, w *syntax.Word) word {
	return t.expandWith(expand.Literal, s, f, w)
}

func (t *tracer) pattern(s *state, f frame, w *syntax.Word) word {
	return t.expandWith(expand.Pattern, s, f, w)
}
