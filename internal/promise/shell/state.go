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
	// approximate says that text is only one of the values that the word may have. It finds paths, but decides no
	// branch.
	approximate bool
	// at is where the text starts, should it turn out to be code.
	at evidence.Position
}

func (w word) certain() bool { return !w.approximate && evidence.Known(w.text) }

func texts(words []word) []string {
	out := make([]string, len(words))
	for i, w := range words {
		out[i] = w.text
	}
	return out
}

type variable struct {
	expand.Variable
	approximate bool
}

// localFile is a file or link that the container has made, or removed.
type localFile struct {
	text            string
	isLink, removed bool
	at              evidence.Position
}

// state is what is known at one point of one path through the code. A nil state cannot be reached.
// A function that is given a state may change it.
type state struct {
	// vars also holds the positional parameters, under "@", and "0".
	vars  map[string]variable
	dir   string
	files map[string]localFile
	wrote evidence.WriteLevel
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

// mergeOutcome returns the state after a command, whether it succeeded or failed.
func (t *tracer) mergeOutcome(o outcome) *state { return t.merge(o.ok, o.failed) }

// join returns the outcome of code that ends as either a or b.
func (t *tracer) join(a, b outcome) outcome {
	if a.ok == a.failed && b.ok == b.failed {
		return either(t.merge(a.ok, b.ok))
	}
	aOK, aFailed := t.split(a)
	bOK, bFailed := t.split(b)
	return outcome{t.merge(aOK, bOK), t.merge(aFailed, bFailed)}
}

// merge folds b into a, where two paths meet. A file written on either counts as written, which avoids false
// rejections.
func (t *tracer) merge(a, b *state) *state {
	if a == nil {
		return b
	}
	if b == nil || a == b {
		return a
	}
	t.approximations++
	t.charge(16 * (len(a.vars) + len(b.vars) + len(b.files)))
	for name, av := range a.vars {
		if _, ok := b.vars[name]; !ok {
			av.approximate = true
			a.vars[name] = av
		}
	}
	for name, bv := range b.vars {
		av, ok := a.vars[name]
		differ := !ok || av.Set != bv.Set || av.Str != bv.Str || !slices.Equal(av.List, bv.List) ||
			!maps.Equal(av.Map, bv.Map)
		if differ && (!av.Set || bv.relevance() > av.relevance()) {
			av = bv
		}
		av.approximate = av.approximate || bv.approximate || differ
		a.vars[name] = av
	}
	for p, f := range b.files {
		if _, ok := a.files[p]; !ok {
			a.put(p, f)
		}
	}
	if relevance(b.dir) > relevance(a.dir) {
		a.dir = b.dir
	}
	a.wrote, a.guarded = max(a.wrote, b.wrote), a.guarded && b.guarded
	return a
}

func (v variable) relevance() int {
	best := relevance(v.Str)
	for _, item := range v.List {
		best = max(best, relevance(item))
	}
	return best
}

var relevantParts = []string{
	"kratix", "static", "dependencies", "object.yaml", evidence.WholeObject, evidence.ObjectSpec,
}

// relevance scores how likely a value is to name the dependencies. Where paths merge, the higher score is kept.
func relevance(text string) int {
	score := 0
	for _, part := range relevantParts {
		if strings.Contains(text[:min(len(text), 512)], part) {
			score += 2
		}
	}
	if text != "" && text != evidence.Unknown {
		score++
	}
	return score
}

func (s *state) put(path string, f localFile) {
	if s.files == nil {
		s.files = map[string]localFile{}
	}
	s.files[path] = f
}

func (s *state) set(name string, w word) {
	if len(w.text) > maxText {
		w.text = evidence.Unknown
	}
	value := expand.Variable{Set: true, Exported: s.vars[name].Exported, Kind: expand.String, Str: w.text}
	s.vars[name] = variable{value, w.approximate}
}

func (s *state) setList(name string, words []word) {
	words = words[:min(len(words), maxFields)]
	approximate := slices.ContainsFunc(words, func(w word) bool { return !w.certain() })
	s.vars[name] = variable{expand.Variable{Set: true, Kind: expand.Indexed, List: texts(words)}, approximate}
}

func (s *state) list(name string) []word {
	v := s.vars[name]
	words := make([]word, len(v.List))
	for i, text := range v.List {
		words[i] = word{text: text, approximate: v.approximate}
	}
	return words
}

func (s *state) export(name string) {
	v := s.vars[name]
	v.Exported = true
	s.vars[name] = v
}
