package pyre

import (
	"strconv"
	"strings"
	"unicode"
)

const (
	octalDigits = "01234567"
	digits      = "0123456789"
	hexDigits   = "0123456789abcdefABCDEF"
)

// escape parses what follows a backslash outside a character class.
func (p *parser) escape() *expr {
	if p.sees("AZbB") {
		return &expr{op: opAnchor, anchor: p.next(), flags: p.flags}
	}
	if p.sees(digits[1:]) {
		start := p.at
		isOctal := len(p.run(octalDigits, 3)) == 3
		p.at = start
		if !isOctal {
			group, _ := strconv.Atoi(p.run(digits, 2))
			return p.reference(group)
		}
	}
	c, category := p.escapedChar()
	if category == nil {
		category = between(c, c)
	}
	return p.char(category, false)
}

// escapedChar parses the escapes that mean the same inside and outside a class.
func (p *parser) escapedChar() (rune, func(rune) bool) {
	if octal := p.run(octalDigits, 3); octal != "" {
		return p.code(octal, 8, 0o377), nil
	}
	c := p.next()
	if i := strings.IndexRune("afnrtv", c); i >= 0 {
		return rune("\a\f\n\r\t\v"[i]), nil
	}
	if i := strings.IndexRune("xuU", c); i >= 0 {
		hex := p.run(hexDigits, 2<<i)
		if len(hex) != 2<<i {
			p.fail(`incomplete escape \%c%s`, c, hex)
		}
		return p.code(hex, 16, unicode.MaxRune), nil
	}
	switch {
	case strings.ContainsRune("dswDSW", c):
		flags := p.flags
		return 0, func(r rune) bool { return inCategory(unicode.ToLower(c), r, flags) == unicode.IsLower(c) }
	case c == 'N':
		// Unicode's table of names would add a megabyte to the sidecar, so any name is taken on trust.
		if !p.accept("{") || p.until("}") == "" {
			p.fail(`\N needs a character name in braces`)
		}
		return unicode.ReplacementChar, nil
	case c <= unicode.MaxASCII && (unicode.IsLetter(c) || unicode.IsDigit(c)):
		p.fail(`bad escape \%c`, c)
	}
	return c, nil
}

func (p *parser) code(text string, base int, limit int64) rune {
	n, err := strconv.ParseInt(text, base, 32)
	if err != nil || n > limit {
		p.fail("the character code %s is too large", text)
	}
	return rune(n)
}

// inCategory reports whether r is in \d, \s or \w.
func inCategory(category, r rune, flags flags) bool {
	if flags&ascii != 0 && r > unicode.MaxASCII {
		return false
	}
	switch category {
	case 'd':
		return unicode.IsDigit(r)
	case 's':
		return unicode.IsSpace(r) || flags&ascii == 0 && 0x1c <= r && r <= 0x1f
	default:
		return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r)
	}
}
