package pyre

import (
	"errors"
	"slices"
	"unicode"
)

// maxSteps bounds both the time and the stack of one match. Project names need a few hundred.
const maxSteps = 100_000

// ErrTooSlow means that a match backtracked too much to be decided.
var ErrTooSlow = errors.New("the pattern backtracks too much")

type span struct {
	from, to int
	matched  bool
}

type matcher struct {
	text   []rune
	groups []span
	steps  int
}

// FullMatch reports whether the pattern matches the whole of text.
func (p *Pattern) FullMatch(text string) (bool, error) {
	m := &matcher{text: []rune(text), groups: make([]span, p.groups)}
	matched := m.match(p.root, 0, func(end int) bool { return end == len(m.text) })
	if m.steps > maxSteps {
		return false, ErrTooSlow
	}
	return matched, nil
}

// match tries each way that e matches at at, in Python's order, until rest accepts where one ends.
func (m *matcher) match(e *expr, at int, rest func(int) bool) bool {
	m.steps++
	if m.steps > maxSteps {
		return false
	}
	switch e.op {
	case opChar:
		return at < len(m.text) && anyCase(m.text[at], e.flags, e.test) != e.negated && rest(at+1)
	case opAnchor:
		return m.anchored(e, at) && rest(at)
	case opSequence:
		return m.sequence(e.subs, at, rest)
	case opChoice:
		return slices.ContainsFunc(e.subs, func(sub *expr) bool { return m.match(sub, at, rest) })
	case opGroup:
		return m.match(e.subs[0], at, func(end int) bool {
			before := m.groups[e.group]
			m.groups[e.group] = span{at, end, true}
			if rest(end) {
				return true
			}
			m.groups[e.group] = before
			return false
		})
	case opAtomic:
		return m.once(func(found func(int) bool) bool { return m.match(e.subs[0], at, found) }, rest)
	case opRepeat:
		if e.possessive {
			return m.once(func(found func(int) bool) bool { return m.repeat(e, 0, at, found) }, rest)
		}
		return m.repeat(e, 0, at, rest)
	case opLook:
		return m.look(e, at, rest)
	case opReference:
		return m.reference(e, at, rest)
	default:
		if m.groups[e.group].matched {
			return m.match(e.subs[0], at, rest)
		}
		return m.match(e.subs[1], at, rest)
	}
}

func (m *matcher) sequence(items []*expr, at int, rest func(int) bool) bool {
	if len(items) == 0 {
		return rest(at)
	}
	return m.match(items[0], at, func(end int) bool { return m.sequence(items[1:], end, rest) })
}

// once goes on from the first match that try finds, and never comes back for another.
func (m *matcher) once(try func(found func(int) bool) bool, rest func(int) bool) bool {
	m.steps += len(m.groups)
	before, end := slices.Clone(m.groups), 0
	if try(func(at int) bool { end = at; return true }) && rest(end) {
		return true
	}
	copy(m.groups, before)
	return false
}

func (m *matcher) repeat(e *expr, done uint64, at int, rest func(int) bool) bool {
	again := func() bool {
		return done < e.max && m.match(e.subs[0], at, func(end int) bool {
			if end == at && done >= e.min {
				return rest(end) // an empty round is the last
			}
			return m.repeat(e, done+1, end, rest)
		})
	}
	switch {
	case done < e.min:
		return again()
	case e.lazy:
		return rest(at) || again()
	default:
		return again() || rest(at)
	}
}

func (m *matcher) look(e *expr, at int, rest func(int) bool) bool {
	from := int64(at)
	if e.behind {
		from -= int64(e.subs[0].widest)
	}
	found := false
	matched := m.once(
		func(first func(int) bool) bool { return from >= 0 && m.match(e.subs[0], int(from), first) },
		func(int) bool { found = true; return !e.negated && rest(at) })
	return matched || e.negated && !found && rest(at)
}

func (m *matcher) reference(e *expr, at int, rest func(int) bool) bool {
	group := m.groups[e.group]
	end := at + group.to - group.from
	same := func(a, b rune) bool { return anyCase(a, e.flags, between(b, b)) }
	return group.matched && end <= len(m.text) &&
		slices.EqualFunc(m.text[group.from:group.to], m.text[at:end], same) && rest(end)
}

func anyCase(r rune, flags flags, test func(rune) bool) bool {
	folds := flags&ignoreCase != 0 && (flags&ascii == 0 || r <= unicode.MaxASCII)
	return test(r) || folds && (test(unicode.ToLower(r)) || test(unicode.ToUpper(r)))
}

func (m *matcher) anchored(e *expr, at int) bool {
	end, lines := len(m.text), e.flags&multiline != 0
	switch e.anchor {
	case 'A':
		return at == 0
	case 'Z':
		return at == end
	case '^':
		return at == 0 || lines && m.text[at-1] == '\n'
	case '$':
		return at == end || m.text[at] == '\n' && (lines || at == end-1)
	default:
		word := func(i int) bool { return 0 <= i && i < end && inCategory('w', m.text[i], e.flags) }
		return end > 0 && (word(at-1) != word(at)) == (e.anchor == 'b')
	}
}
