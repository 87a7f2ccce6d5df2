package script

import (
	"regexp"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// parser reads expressions loosely: what it does not know is an operator that yields something unknown.
type parser struct {
	walker *walker
	tokens []token
}

func (w *walker) eval(tokens []token) value {
	w.host.Charge(tokenCost * len(tokens))
	p := &parser{w, tokens}
	result := p.expression()
	for len(p.tokens) > 0 {
		p.tokens = p.tokens[1:]
		p.expression()
	}
	return result
}

func (p *parser) peek(words ...string) bool { return len(p.tokens) > 0 && p.tokens[0].is(words...) }

func (p *parser) accept(words ...string) bool {
	ok := p.peek(words...)
	if ok {
		p.tokens = p.tokens[1:]
	}
	return ok
}

func (p *parser) atEnd() bool { return len(p.tokens) == 0 || p.peek(",", ")", "]", "}") }

func (p *parser) expression() value {
	p.walker.nesting++
	if p.walker.nesting > maxNesting {
		p.walker.host.Charge(tooMuch)
	}
	defer func() { p.walker.nesting-- }()
	if chosen, ok := p.conditional(); ok {
		return chosen
	}
	left := p.comparison()
	for !p.atEnd() {
		and, or := p.peek("and", "&&"), p.peek("or", "||", "??")
		if p.tokens[0].kind == symbol || and || or || p.peek("if", "else", "for") {
			p.tokens = p.tokens[1:]
		}
		outer := p.walker.skipped
		p.walker.skipped = outer || and && left.truth == no || or && left.truth == yes
		right := p.comparison()
		p.walker.skipped = outer
		switch {
		case and && (left.truth == no || right.truth == no):
			left = value{text: evidence.Unknown, truth: no}
		case or && (left.truth == yes || right.truth == yes):
			left = value{text: evidence.Unknown, truth: yes}
		case (and || or) && left.truth == right.truth && left.truth != maybe:
		case or && left.fixed:
		case left.isRelevant():
			left = value{text: left.text}
		case right.isRelevant(), or && left.text == evidence.Unknown:
			left = value{text: right.text}
		default:
			left = unknown
		}
	}
	return left
}

func (p *parser) comparison() value {
	negated := false
	for p.accept("not", "!") {
		negated = !negated
	}
	left := p.sum()
	if p.peek("not") && len(p.tokens) > 1 && p.tokens[1].is("in") {
		p.tokens, negated = p.tokens[1:], !negated
	}
	if p.peek("==", "===", "eq", "!=", "!==", "ne", "in") {
		negated = negated != p.peek("!=", "!==", "ne")
		p.tokens = p.tokens[1:]
		right := p.sum()
		options := right.items
		if options == nil {
			options = []value{right}
		}
		result := unknown
		isUnknown := func(v value) bool { return !evidence.Known(v.text) }
		if (left.fixed || right.fixed) && !isUnknown(left) && !slices.ContainsFunc(options, isUnknown) {
			result.truth = truthOf(slices.ContainsFunc(options, func(v value) bool { return v.text == left.text }))
		}
		left = result
	}
	left.truth = left.truth.invertedIf(negated)
	return left
}

// sum reads strings joined by +, by pathlib's /, by Perl's dot, by % or by nothing.
func (p *parser) sum() value {
	left := p.term()
	for {
		switch {
		case p.accept("+"), p.walker.language.sigils && p.accept("."), len(p.tokens) > 0 && p.tokens[0].kind >= text:
			right := p.term()
			left = value{text: p.walker.concat(left.text, right.text), items: slices.Concat(left.items, right.items)}
			p.walker.host.Charge(tokenCost * len(left.items))
		case p.accept("/"):
			left = value{text: p.walker.concat(left.text, "/", p.term().text)}
		case p.accept("%"):
			right := p.term()
			left = p.walker.format(left.text, append(right.items, right))
		default:
			return left
		}
	}
}

func (w *walker) concat(parts ...string) string {
	for _, part := range parts {
		w.host.Charge(len(part))
	}
	return strings.Join(parts, "")
}

var placeholder = regexp.MustCompile(`%[sv]|\{\w*\}`)

func (w *walker) format(pattern string, args []value) value {
	w.host.Charge(len(pattern))
	return value{text: placeholder.ReplaceAllStringFunc(pattern, func(string) string {
		if len(args) == 0 {
			return evidence.Unknown
		}
		next := args[0]
		args = args[1:]
		return w.concat(next.text)
	})}
}

// list reads items up to the closing bracket, or to the end of the line.
func (p *parser) list() []value {
	items := []value{}
	for len(p.tokens) > 0 && !p.accept(")", "]", "}") {
		keyword := ""
		if len(p.tokens) > 2 && p.tokens[1].is("=", ":", "=>") {
			keyword, p.tokens = p.tokens[0].text, p.tokens[2:]
		}
		item := p.expression()
		item.keyword = keyword
		items = append(items, item)
		p.accept(",")
	}
	return items
}

// term reads an atom with the fields, indexes and calls that follow it.
func (p *parser) term() value {
	p.tokens = trimLeading(p.tokens, "await", "new", "my", "*", "&")
	if p.atEnd() {
		return unknown
	}
	first := p.tokens[0]
	p.tokens = p.tokens[1:]
	v, path := p.atom(first)
	var receiver value
	for {
		switch {
		case len(p.tokens) > 1 && p.tokens[1].kind == name &&
			(p.peek("->", "::", "?.", "&.") || p.peek(".") && !p.walker.language.sigils):
			member := p.tokens[1].text
			p.tokens = p.tokens[2:]
			receiver, path = v, append(path[max(0, len(path)-3):], member)
			v = p.walker.member(receiver, path)
			if p.walker.language == Ruby && !p.peek("(") && !p.startsBareCall() && !receiver.isObject() &&
				receiver.isRelevant() {
				v = p.walker.call(receiver, path, nil)
			}
		case p.accept("("):
			v, path = p.walker.call(receiver, path, p.list()), nil
		case p.accept("["), p.walker.language == Perl && p.accept("{"):
			v, path = p.walker.index(v, path, p.list()), nil
		case len(path) > 0 && p.startsBareCall():
			v, path = p.walker.call(receiver, path, p.list()), nil
		default:
			if len(path) > 0 {
				return p.reference(v, path[len(path)-1])
			}
			return v
		}
	}
}

// startsBareCall reports whether arguments follow with no parentheses, as Ruby and Perl allow.
func (p *parser) startsBareCall() bool {
	if len(p.tokens) == 0 || p.walker.language != Ruby && p.walker.language != Other && !p.walker.language.sigils {
		return false
	}
	return p.tokens[0].kind >= text || p.tokens[0].kind == name &&
		!p.peek("if", "unless", "and", "or", "do", "then", "eq", "ne", "in", "rescue")
}

// reference follows a name that is not called with arguments. If it is a function's, Ruby calls it and others pass
// it on.
func (p *parser) reference(v value, last string) value {
	switch fn := p.walker.functions[last]; {
	case fn == nil:
	case p.walker.language == Ruby || p.walker.language == Perl:
		return p.walker.invoke(fn, nil)
	case !fn.called:
		p.walker.referenced = append(p.walker.referenced, fn)
	}
	return v
}

// atom returns the value of a term's first token and, if that is a name, the start of a dotted path.
func (p *parser) atom(t token) (value, []string) {
	switch {
	case t.kind == text:
		return value{text: t.text}, nil
	case t.kind == template:
		return value{text: p.walker.interpolate(t.text)}, nil
	case t.kind == command:
		return value{text: p.walker.report(Run, "a command", "sh", "-c", p.walker.interpolate(t.text))}, nil
	case t.is("("):
		items := p.list()
		if len(items) == 1 {
			return items[0], nil
		}
		return value{text: evidence.Unknown, items: items}, nil
	case t.is("[", "{"):
		return value{text: evidence.Unknown, items: p.list()}, nil
	case t.is(":") && len(p.tokens) > 0 && p.tokens[0].kind == name && p.walker.language == Ruby:
		symbol := p.tokens[0].text
		p.tokens = p.tokens[1:]
		return value{text: symbol}, nil
	case t.kind != name:
		return unknown, nil
	case t.text[0] >= '0' && t.text[0] <= '9':
		return value{text: t.text}, nil
	}
	return p.walker.member(unknown, []string{t.text}), []string{t.text}
}

var sigilVariable = regexp.MustCompile(`\$\{?\w+\}?`)

func (w *walker) interpolate(s string) string {
	if w.language.sigils {
		return sigilVariable.ReplaceAllStringFunc(s, func(variable string) string {
			return w.concat(w.member(unknown, []string{"$" + strings.Trim(variable, "${}")}).text)
		})
	}
	var out strings.Builder
	for {
		before, after, ok := strings.Cut(s, w.language.interpolation)
		out.WriteString(before)
		inner, rest, closed := strings.Cut(after, "}")
		if !ok || !closed {
			return out.String()
		}
		for _, l := range w.language.split(inner) {
			out.WriteString(w.concat(w.eval(l.tokens).text))
		}
		s = rest
	}
}
