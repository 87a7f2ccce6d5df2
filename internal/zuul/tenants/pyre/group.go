package pyre

import (
	"strconv"
	"strings"
	"unicode"
)

// flags holds one bit for each of flagLetters.
type flags uint8

const flagLetters = "imsxau"

const (
	ignoreCase flags = 1 << iota
	multiline
	dotAll
	verbose
	ascii
	unicodeText

	charsets = ascii | unicodeText
)

// parenthesis parses what follows an opening parenthesis.
func (p *parser) parenthesis(atStart bool) *expr {
	p.depth++
	if p.depth > maxDepth {
		p.fail("groups are nested over %d deep", maxDepth)
	}
	defer func() { p.depth-- }()
	switch {
	case !p.accept("?"):
		return p.capture()
	case p.accept("#"):
		p.until(")")
		return nil
	case p.accept("P"):
		return p.named()
	case p.accept(">"):
		return p.body(opAtomic)
	case p.accept("("):
		return p.condition()
	case p.sees("=!<"):
		return p.look()
	case p.sees(flagLetters + "-:"):
		return p.flagged(atStart)
	}
	p.fail("unknown extension %q", "?"+string(p.next()))
	return nil
}

func (p *parser) body(op op) *expr {
	sub := p.choice()
	p.closing()
	return &expr{op: op, subs: []*expr{sub}, narrowest: sub.narrowest, widest: sub.widest}
}

func (p *parser) closing() {
	if !p.accept(")") {
		p.fail("missing )")
	}
}

func (p *parser) capture() *expr {
	group := len(p.groups)
	p.groups = append(p.groups, nil)
	e := p.body(opGroup)
	e.group, p.groups[group] = group, e
	return e
}

func (p *parser) named() *expr {
	if p.accept("=") {
		return p.reference(p.groupNamed(p.until(")")))
	}
	if !p.accept("<") {
		p.fail("?P must be followed by < or =")
	}
	name := p.until(">")
	if !isIdentifier(name) {
		p.fail("bad group name %q", name)
	}
	if p.names[name] != 0 {
		p.fail("the group name %q is used twice", name)
	}
	p.names[name] = len(p.groups)
	return p.capture()
}

func isIdentifier(name string) bool {
	for i, r := range name {
		starts := r == '_' || unicode.In(r, unicode.L, unicode.Nl)
		if !starts && (i == 0 || !unicode.In(r, unicode.Nd, unicode.Mn, unicode.Mc, unicode.Pc)) {
			return false
		}
	}
	return name != ""
}

func (p *parser) groupNamed(name string) int {
	if p.names[name] == 0 {
		p.fail("there is no group %q", name)
	}
	return p.names[name]
}

// closed returns a group that may be referred to from here.
func (p *parser) closed(group int) *expr {
	switch {
	case group >= len(p.groups):
		p.fail("there is no group %d", group)
	case p.groups[group] == nil:
		p.fail("group %d is still open", group)
	case p.behindFrom != 0 && group >= p.behindFrom:
		p.fail("group %d is in the same look-behind", group)
	}
	return p.groups[group]
}

func (p *parser) reference(group int) *expr {
	target := p.closed(group)
	return &expr{op: opReference, group: group, flags: p.flags, narrowest: target.narrowest, widest: target.widest}
}

func (p *parser) condition() *expr {
	name := p.until(")")
	number, err := strconv.ParseUint(name, 10, 30)
	group := int(number)
	if err != nil || group == 0 {
		group = p.groupNamed(name)
	}
	p.highest = max(p.highest, group)
	if p.behindFrom != 0 {
		p.closed(group)
	}
	branches := []*expr{p.sequence(false), {op: opSequence}}
	if p.accept("|") {
		branches[1] = p.sequence(false)
	}
	p.closing()
	e := either(opCondition, branches)
	e.group = group
	return e
}

func (p *parser) look() *expr {
	behind := p.accept("<")
	negated := p.accept("!")
	if !negated && !p.accept("=") {
		p.fail("?< must be followed by = or !; a named group is written (?P<name>...)")
	}
	if behind && p.behindFrom == 0 {
		p.behindFrom = len(p.groups)
		defer func() { p.behindFrom = 0 }()
	}
	e := p.body(opLook)
	if behind && e.narrowest != e.widest {
		p.fail("a look-behind must have a fixed width")
	}
	e.behind, e.negated, e.narrowest, e.widest = behind, negated, 0, 0
	return e
}

// flagged parses (?flags), (?flags-flags:...) and (?:...).
func (p *parser) flagged(atStart bool) *expr {
	on := p.flagSet()
	whole := p.accept(")")
	if on&charsets == charsets || whole && (on|p.flags)&charsets == charsets {
		p.fail("the flags a and u exclude each other")
	}
	if whole {
		if !atStart {
			p.fail("flags for the whole pattern must come first")
		}
		p.flags |= on
		return nil
	}
	var off flags
	if p.accept("-") {
		off = p.flagSet()
		if off == 0 || off&(on|charsets) != 0 {
			p.fail("bad flags to turn off")
		}
	}
	if !p.accept(":") {
		p.fail("unknown flag, or missing :")
	}
	if on&charsets != 0 {
		off |= charsets
	}
	outer := p.flags
	p.flags = outer&^off | on
	defer func() { p.flags = outer }()
	return p.body(opGroup)
}

func (p *parser) flagSet() (set flags) {
	for p.sees(flagLetters) {
		set |= 1 << strings.IndexRune(flagLetters, p.next())
	}
	return set
}
