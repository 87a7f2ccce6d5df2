package script

// conditional reads "a if c else b" or "c ? a : b", if that comes next and c is decided.
func (p *parser) conditional() (value, bool) {
	end := topLevel(p.tokens, ",", ")", "]", "}", "for")
	if end < 0 {
		end = len(p.tokens)
	}
	p.walker.host.Charge(end)
	tokens, opens, divides := p.tokens[:end], "?", ":"
	if p.walker.language == Python {
		opens, divides = "if", "else"
	}
	i, j := topLevel(tokens, opens), topLevel(tokens, divides)
	if i <= 0 || j < i {
		return unknown, false
	}
	condition, chosen := tokens[:i], tokens[i+1:j]
	if p.walker.language == Python {
		condition, chosen = chosen, condition
	}
	switch p.walker.eval(condition).truth {
	case maybe:
		return unknown, false
	case no:
		chosen = tokens[j+1:]
	case yes:
	}
	p.tokens = p.tokens[end:]
	return p.walker.eval(chosen), true
}
