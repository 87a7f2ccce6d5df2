package pyre

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	unbounded = math.MaxUint32 // Python's own ceiling on a repeat count
	maxDepth  = 200            // Python runs out of stack somewhat later
)

// Pattern is a valid Python regular expression.
type Pattern struct {
	root   *expr
	groups int
}

type op uint8

const (
	opChar      op = iota // one character for which test is true
	opAnchor              // the position named by anchor
	opSequence            // subs in turn
	opChoice              // one of subs
	opGroup               // subs[0], captured if group is set
	opAtomic              // the first match of subs[0]
	opRepeat              // subs[0], min to max times
	opLook                // subs[0] ahead or behind
	opReference           // the text of group
	opCondition           // subs[0] if group has matched, else subs[1]
)

type expr struct {
	op                op
	flags             flags
	subs              []*expr
	test              func(rune) bool
	anchor            rune
	group             int
	min, max          uint64
	lazy, possessive  bool
	negated, behind   bool
	narrowest, widest uint64 // in characters; a look-behind needs the two equal
}

// syntaxError unwinds the parser; Compile turns it into its result.
type syntaxError struct {
	message  string
	position int
}

func (e *syntaxError) Error() string { return fmt.Sprintf("%s at position %d", e.message, e.position) }

type parser struct {
	text       []rune
	at, depth  int
	flags      flags
	groups     []*expr // by number; nil while open
	names      map[string]int
	behindFrom int // the first group number inside the outermost open look-behind, or 0
	highest    int // the highest group that a condition names; it may come later
}

// Compile parses pattern, and returns an error if Python 3.11 would.
func Compile(pattern string) (compiled *Pattern, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *syntaxError:
			err = r
		default:
			panic(r)
		}
	}()
	p := &parser{text: []rune(pattern), groups: []*expr{nil}, names: map[string]int{}}
	root := p.choice()
	if p.more() {
		p.fail("unbalanced parenthesis")
	}
	if p.highest >= len(p.groups) {
		p.fail("there is no group %d", p.highest)
	}
	return &Pattern{root: root, groups: len(p.groups)}, nil
}

func (p *parser) fail(format string, args ...any) {
	panic(&syntaxError{fmt.Sprintf(format, args...), p.at})
}

func (p *parser) more() bool { return p.at < len(p.text) }

func (p *parser) sees(set string) bool { return p.more() && strings.ContainsRune(set, p.text[p.at]) }

func (p *parser) accept(set string) bool {
	found := p.sees(set)
	if found {
		p.at++
	}
	return found
}

func (p *parser) next() rune {
	if !p.more() {
		p.fail("unexpected end of pattern")
	}
	p.at++
	return p.text[p.at-1]
}

// run takes up to limit characters of set.
func (p *parser) run(set string, limit int) string {
	start := p.at
	for p.at-start < limit && p.sees(set) {
		p.at++
	}
	return string(p.text[start:p.at])
}

// skipTo stops before the first unescaped end, or at the end of the pattern.
func (p *parser) skipTo(end string) {
	for p.more() && !p.sees(end) {
		if p.next() == '\\' {
			p.next()
		}
	}
}

// until returns the text before end, and takes both.
func (p *parser) until(end string) string {
	start := p.at
	p.skipTo(end)
	if !p.accept(end) {
		p.fail("missing %s", end)
	}
	return string(p.text[start : p.at-1])
}

func (p *parser) choice() *expr {
	branches := []*expr{p.sequence(p.depth == 0)}
	for p.accept("|") {
		branches = append(branches, p.sequence(false))
	}
	return either(opChoice, branches)
}

func either(op op, branches []*expr) *expr {
	e := &expr{op: op, subs: branches, narrowest: unbounded}
	for _, b := range branches {
		e.narrowest, e.widest = min(e.narrowest, b.narrowest), max(e.widest, b.widest)
	}
	return e
}

// sequence parses one branch. Flags for the whole pattern may only open the first one.
func (p *parser) sequence(first bool) *expr {
	e := &expr{op: opSequence}
	for p.more() && !p.sees("|)") {
		if p.flags&verbose != 0 && p.accept(" \t\n\r\v\f") {
			continue
		}
		if p.flags&verbose != 0 && p.accept("#") {
			p.skipTo("\n")
			continue
		}
		if low, high, ok := p.quantifier(); ok {
			p.repeatLast(e.subs, low, high)
		} else if atom := p.atom(first && len(e.subs) == 0); atom != nil {
			e.subs = append(e.subs, atom)
		}
	}
	for _, sub := range e.subs {
		e.narrowest, e.widest = min(e.narrowest+sub.narrowest, unbounded-1), min(e.widest+sub.widest, unbounded)
	}
	return e
}

func (p *parser) quantifier() (low, high uint64, ok bool) {
	start := p.at
	switch p.next() {
	case '?':
		return 0, 1, true
	case '*':
		return 0, unbounded, true
	case '+':
		return 1, unbounded, true
	case '{':
		from := p.run(digits, math.MaxInt)
		to, comma := from, p.accept(",")
		if comma {
			to = p.run(digits, math.MaxInt)
		}
		if (comma || from != "") && p.accept("}") {
			low, high = p.count(from, 0), p.count(to, unbounded)
			if high < low {
				p.fail("the least repeat count is above the greatest")
			}
			return low, high, true
		}
	}
	p.at = start // any other brace is an ordinary character
	return 0, 0, false
}

func (p *parser) count(text string, absent uint64) uint64 {
	if text == "" {
		return absent
	}
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil || n >= unbounded {
		p.fail("the repeat count is too large")
	}
	return n
}

func (p *parser) repeatLast(items []*expr, low, high uint64) {
	if len(items) == 0 || items[len(items)-1].op == opAnchor {
		p.fail("nothing to repeat")
	}
	last := items[len(items)-1]
	if last.op == opRepeat {
		p.fail("a repeat is repeated")
	}
	e := &expr{op: opRepeat, subs: []*expr{last}, min: low, max: high, lazy: p.accept("?")}
	e.possessive = !e.lazy && p.accept("+")
	e.narrowest, e.widest = min(last.narrowest*low, unbounded-1), min(last.widest*high, unbounded)
	items[len(items)-1] = e
}

// atom returns nil for a comment, and for flags that cover the whole pattern.
func (p *parser) atom(atStart bool) *expr {
	switch c := p.next(); c {
	case '(':
		return p.parenthesis(atStart)
	case '[':
		return p.class()
	case '\\':
		return p.escape()
	case '^', '$':
		return &expr{op: opAnchor, anchor: c, flags: p.flags}
	case '.':
		all := p.flags&dotAll != 0
		return p.char(func(r rune) bool { return all || r != '\n' }, false)
	default:
		return p.char(between(c, c), false)
	}
}

func (p *parser) char(test func(rune) bool, negated bool) *expr {
	return &expr{op: opChar, test: test, negated: negated, flags: p.flags, narrowest: 1, widest: 1}
}

func between(low, high rune) func(rune) bool {
	return func(r rune) bool { return low <= r && r <= high }
}

func (p *parser) class() *expr {
	negated := p.accept("^")
	var tests []func(rune) bool
	for len(tests) == 0 || !p.accept("]") {
		low, category := p.classMember()
		switch {
		case p.sees("-") && p.at+1 < len(p.text) && p.text[p.at+1] != ']':
			p.at++
			high, endCategory := p.classMember()
			if category != nil || endCategory != nil || high < low {
				p.fail("bad character range")
			}
			tests = append(tests, between(low, high))
		case category != nil:
			tests = append(tests, category)
		default:
			tests = append(tests, between(low, low))
		}
	}
	return p.char(func(r rune) bool {
		return slices.ContainsFunc(tests, func(test func(rune) bool) bool { return test(r) })
	}, negated)
}

// classMember returns a character, or else a category such as \d.
func (p *parser) classMember() (rune, func(rune) bool) {
	if !p.more() {
		p.fail("missing ]")
	}
	if c := p.next(); c != '\\' {
		return c, nil
	}
	if p.accept("b") {
		return '\b', nil
	}
	return p.escapedChar()
}
