package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

func (t *tracer) assign(s *state, f frame, a *syntax.Assign) {
	name := a.Name.Value
	old := s.vars[name]
	switch {
	case a.Array != nil && old.Kind == expand.Associative:
		for _, element := range a.Array.Elems {
			t.assignKey(s, f, name, element.Index, element.Value)
		}
	case a.Index != nil && old.Kind == expand.Associative:
		t.assignKey(s, f, name, a.Index, a.Value)
	case a.Array != nil:
		var items []word
		if a.Append {
			items = s.list(name)
		}
		for _, element := range a.Array.Elems {
			if element.Value != nil {
				items = append(items, t.fields(s, f, []*syntax.Word{element.Value})...)
			}
		}
		t.charge(16 * len(items))
		s.setList(name, items)
	case a.Index != nil:
		item := t.literal(s, f, a.Value)
		item.approximate = true // It is appended, whatever its index.
		t.charge(16 * len(old.List))
		s.setList(name, append(s.list(name), item))
	default:
		value := t.literal(s, f, a.Value)
		if a.Append {
			t.charge(len(old.Str))
			value.text, value.approximate = old.Str+value.text, value.approximate || old.approximate
		}
		s.set(name, value)
	}
	if t.process.exportAll {
		s.export(name)
	}
}

func (t *tracer) assignKey(s *state, f frame, name string, index syntax.ArithmExpr, value *syntax.Word) {
	key, item := t.literal(s, f, asKey(index)), t.literal(s, f, value)
	v := s.vars[name]
	t.charge(16 * len(v.Map))
	entries := map[string]string{}
	maps.Copy(entries, v.Map)
	entries[key.text] = item.text
	v.Set, v.Map, v.approximate = true, entries, true
	s.vars[name] = v
}

// asKey returns an associative array's index as a word. The parser takes one such as my-key for a subtraction.
func asKey(index syntax.ArithmExpr) *syntax.Word {
	switch index := index.(type) {
	case *syntax.Word:
		return index
	case *syntax.BinaryArithm:
		operator := &syntax.Lit{Value: index.Op.String(), ValuePos: index.OpPos}
		parts := slices.Concat(asKey(index.X).Parts, []syntax.WordPart{operator}, asKey(index.Y).Parts)
		return &syntax.Word{Parts: parts}
	}
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: evidence.Unknown}}}
}

// declare follows export, local, declare and readonly.
func (t *tracer) declare(s *state, f frame, c *syntax.DeclClause) {
	variant, options := c.Variant.Value, ""
	for _, a := range c.Args {
		if a.Name == nil {
			for _, w := range t.fields(s, f, []*syntax.Word{a.Value}) {
				if name, value, ok := strings.Cut(w.text, "="); ok {
					s.set(name, word{text: value, approximate: w.approximate})
					s.export(name)
				} else {
					options += w.text
				}
			}
			continue
		}
		name := a.Name.Value
		if f.locals != nil && variant != "export" && variant != "readonly" && !strings.Contains(options, "g") {
			if _, saved := f.locals[name]; !saved {
				f.locals[name] = s.vars[name]
			}
		}
		if strings.Contains(options, "A") {
			s.vars[name] = variable{Variable: expand.Variable{Kind: expand.Associative}}
		}
		if !a.Naked {
			t.assign(s, f, a)
		}
		if _, ok := s.vars[name]; ok && (variant == "export" || strings.Contains(options, "x")) {
			s.export(name)
		}
	}
}
