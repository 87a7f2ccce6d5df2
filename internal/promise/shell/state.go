package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// word is an expanded field.
type word struct {
	text string
	// guess says that text is only one of the values that the word may have. It finds paths, but decides no branch.
	guess bool
	// at is where the text starts, should it turn out to be code.
	at evidence.Position
}

func (w word) certain() bool { return !w.guess && evidence.Known(w.text) }

func texts(words []word) []string {
	out := make([]string, len(words))
	for i, w := range words {
		out[i] = w.text
	}
	return out
}

type variable struct {
	expand.Variable
	guess bool
}

// made is a file or link that the container has made, or removed.
type made struct {
	text            string
	isLink, removed bool
	at              evidence.Position
}

// state is what is known at one point of one path through the code. A nil state cannot be reached.
// Whoever is handed a state may change it.
type state struct {
	// vars also holds the positional parameters, under "@", and "0".
	vars  map[string]variable
	dir   string
	files map[string]made
	wrote evidence.Written
	// guarded says that a test has found the old file to exist.
	guarded bool
}

// outcome holds the states in which a command succeeds and fails. They may be one and the same.
type outcome struct{ ok, failed *state }

func either(s *state) outcome { return outcome{s, s} }

func (o outcome) negated() outcome { return outcome{o.failed, o.ok} }

func (t *tracer) clone(s *state) *state {
	if s == nil {
		return nil
	}
	t.charge(16 * (len(s.vars) + len(s.files)))
	c := *s
	c.vars, c.files = maps.Clone(s.vars), maps.Clone(s.files)
	return &c
}

// split returns states that can be changed independently.
func (t *tracer) split(o outcome) (ok, failed *state) {
	if o.ok == o.failed {
		return o.ok, t.clone(o.ok)
	}
	return o.ok, o.failed
}

// settle forgets whether the command succeeded.
func (t *tracer) settle(o outcome) *state { return t.merge(o.ok, o.failed) }

// join returns the outcome of code that ends as either a or b.
func (t *tracer) join(a, b outcome) outcome {
	if a.ok == a.failed && b.ok == b.failed {
		return either(t.merge(a.ok, b.ok))
	}
	aOK, aFailed := t.split(a)
	bOK, bFailed := t.split(b)
	return outcome{t.merge(aOK, bOK), t.merge(aFailed, bFailed)}
}

// merge folds b into a, where two paths meet. A file written on either counts as written, so as to accuse no innocent.
func (t *tracer) merge(a, b *state) *state {
	if a == nil {
		return b
	}
	if b == nil || a == b {
		return a
	}
	t.guesses++
	t.charge(16 * (len(a.vars) + len(b.vars) + len(b.files)))
	for name, av := range a.vars {
		if _, ok := b.vars[name]; !ok {
			av.guess = true
			a.vars[name] = av
		}
	}
	for name, bv := range b.vars {
		av, ok := a.vars[name]
		differ := !ok || av.Set != bv.Set || av.Str != bv.Str || !slices.Equal(av.List, bv.List) || !maps.Equal(av.Map, bv.Map)
		if differ && (!av.Set || bv.interest() > av.interest()) {
			av = bv
		}
		av.guess = av.guess || bv.guess || differ
		a.vars[name] = av
	}
	for p, f := range b.files {
		if _, ok := a.files[p]; !ok {
			a.put(p, f)
		}
	}
	if interest(b.dir) > interest(a.dir) {
		a.dir = b.dir
	}
	a.wrote, a.guarded = max(a.wrote, b.wrote), a.guarded && b.guarded
	return a
}

func (v variable) interest() int {
	best := interest(v.Str)
	for _, item := range v.List {
		best = max(best, interest(item))
	}
	return best
}

// interest ranks the values that a variable may have, since only one is kept.
func interest(text string) int {
	score := 0
	for _, part := range []string{"kratix", "static", "dependencies", "object.yaml", evidence.WholeObject, evidence.ObjectSpec} {
		if strings.Contains(text[:min(len(text), 512)], part) {
			score += 2
		}
	}
	if text != "" && text != evidence.Unknown {
		score++
	}
	return score
}

func (s *state) put(path string, f made) {
	if s.files == nil {
		s.files = map[string]made{}
	}
	s.files[path] = f
}

func (s *state) set(name string, w word) {
	if len(w.text) > maxText {
		w.text = evidence.Unknown
	}
	s.vars[name] = variable{expand.Variable{Set: true, Exported: s.vars[name].Exported, Kind: expand.String, Str: w.text}, w.guess}
}

func (s *state) setList(name string, words []word) {
	words = words[:min(len(words), maxFields)]
	guess := slices.ContainsFunc(words, func(w word) bool { return !w.certain() })
	s.vars[name] = variable{expand.Variable{Set: true, Kind: expand.Indexed, List: texts(words)}, guess}
}

func (s *state) list(name string) []word {
	v := s.vars[name]
	words := make([]word, len(v.List))
	for i, text := range v.List {
		words[i] = word{text: text, guess: v.guess}
	}
	return words
}

func (s *state) export(name string) {
	v := s.vars[name]
	v.Exported = true
	s.vars[name] = v
}
