package script

import (
	"regexp"
	"slices"
	"strings"
)

type tokenKind uint8

const (
	symbol tokenKind = iota
	name
	text     // a string, with its escapes undone
	template // a string that may have expressions in it
	command  // a string in backquotes that the shell runs
)

type token struct {
	kind tokenKind
	text string
	line int
}

func (t token) is(words ...string) bool { return t.kind <= name && slices.Contains(words, t.text) }

// line is a statement, or the header of a block.
type line struct {
	depth  int
	tokens []token
}

type lexer struct {
	language *Language
	src      string
	number   int
	lines    []line
	tokens   []token
	// open holds the brackets that have not closed. A block's brace is 'B'.
	open          []byte
	blocks        int
	indent, depth int
	heredocs      []heredoc
}

type heredoc struct {
	end         string
	line, token int // the token to fill in
}

func (l *Language) split(src string) []line {
	x := &lexer{language: l, src: src}
	x.startLine()
	for x.src != "" {
		x.next()
	}
	x.endStatement()
	return x.lines
}

func (x *lexer) skip(n int) string {
	skipped := x.src[:n]
	x.src, x.number = x.src[n:], x.number+strings.Count(skipped, "\n")
	return skipped
}

// until skips to the next end, or to the end of the source, and returns what it skipped.
func (x *lexer) until(end string) string {
	if i := strings.Index(x.src, end); i >= 0 {
		return x.skip(i)
	}
	return x.skip(len(x.src))
}

func (x *lexer) skipPast(end string) {
	x.until(end)
	x.skip(min(len(end), len(x.src)))
}

func (x *lexer) emit(kind tokenKind, text string, line int) {
	if len(x.tokens) == 0 {
		x.depth = x.indent
		if x.language.braces {
			x.depth = x.blocks
		}
	}
	x.tokens = append(x.tokens, token{kind, text, line})
}

func (x *lexer) endStatement() {
	if len(x.tokens) > 0 {
		x.lines = append(x.lines, line{x.depth, x.tokens})
		x.tokens = nil
	}
}

func (x *lexer) startLine() {
	if x.language == Ruby && strings.HasPrefix(x.src, "=begin") {
		x.skipPast("\n=end")
	}
	if x.language == Perl && (strings.HasPrefix(x.src, "=pod") || strings.HasPrefix(x.src, "=head")) {
		x.skipPast("\n=cut")
	}
	if strings.HasPrefix(x.src, "__END__") {
		x.src = ""
	}
	x.indent = len(x.src) - len(strings.TrimLeft(x.src, " \t"))
}

func (x *lexer) inBrackets() bool { return len(x.open) > 0 && x.open[len(x.open)-1] != 'B' }

func (x *lexer) newline() {
	x.skip(1)
	for _, doc := range x.heredocs {
		var body strings.Builder
		for x.src != "" {
			line := x.until("\n")
			x.skipPast("\n")
			if strings.TrimSpace(line) == doc.end {
				break
			}
			body.WriteString(line + "\n")
		}
		if doc.line < len(x.lines) {
			x.lines[doc.line].tokens[doc.token].text = body.String()
		} else {
			x.tokens[doc.token].text = body.String()
		}
	}
	x.heredocs = nil
	continues := len(x.tokens) > 0 && x.tokens[len(x.tokens)-1].is("+", ",", "=", ".", "&&", "||")
	if rest := strings.TrimLeft(x.src, " \t"); !x.inBrackets() && !continues && !strings.HasPrefix(rest, ".") {
		x.endStatement()
	}
	x.startLine()
}

var (
	namePattern    = regexp.MustCompile(`^[$@]*[\pL\pN_]+`)
	heredocPattern = regexp.MustCompile(`^<<[~-]?["']?([A-Z_]+)["']?`)
	operators      = []string{
		"===", "!==", "==", "!=", "<=", ">=", "=>", "->", ":=", "&&", "||", "::", "?.", "&.", "??", "+=",
	}
)

func (x *lexer) next() {
	switch c := x.src[0]; {
	case c == '\n':
		x.newline()
	case c == ' ' || c == '\t' || c == '\r':
		x.skip(1)
	case c == '\\':
		x.skip(1)
		x.skip(len(x.src) - len(strings.TrimPrefix(strings.TrimPrefix(x.src, "\r"), "\n")))
	case slices.ContainsFunc(x.language.comments, func(start string) bool { return strings.HasPrefix(x.src, start) }):
		x.until("\n")
	case x.language.braces && x.language != Perl && strings.HasPrefix(x.src, "/*"):
		x.skipPast("*/")
	case c == '"' || c == '\'' || c == '`':
		x.quoted()
	case c == '<' && (x.language == Ruby || x.language == Perl) && heredocPattern.MatchString(x.src):
		match := heredocPattern.FindStringSubmatch(x.src)
		x.heredocs = append(x.heredocs, heredoc{match[1], len(x.lines), len(x.tokens)})
		x.emit(template, "", x.number)
		x.skip(len(match[0]))
	default:
		if word := namePattern.FindString(x.src); word != "" {
			x.emit(name, x.skip(len(word)), x.number)
			if x.language == Ruby && (strings.HasPrefix(x.src, "?") ||
				strings.HasPrefix(x.src, "!") && !strings.HasPrefix(x.src, "!=")) {
				x.skip(1)
			}
			return
		}
		x.punctuation()
	}
}

func (x *lexer) punctuation() {
	size := 1
	if i := slices.IndexFunc(operators, func(op string) bool { return strings.HasPrefix(x.src, op) }); i >= 0 {
		size = len(operators[i])
	}
	mark := x.skip(size)
	top := len(x.open) - 1
	switch {
	case mark == ";" && !x.inBrackets():
		x.endStatement()
		return
	case mark == ":" && x.language == Python && top < 0 && len(x.tokens) > 0 && x.tokens[0].is(pythonHeaders...):
		x.endStatement()
		x.indent++ // for a body on the same line
		return
	case mark == "{" && x.opensBlock():
		x.endStatement()
		x.open, x.blocks = append(x.open, 'B'), x.blocks+1
		return
	case mark == "(" || mark == "[" || mark == "{":
		x.open = append(x.open, mark[0])
	case top >= 0 && (mark == ")" || mark == "]" || mark == "}"):
		closed := x.open[top]
		x.open = x.open[:top]
		if closed == 'B' {
			x.endStatement()
			x.blocks--
			return
		}
	}
	x.emit(symbol, mark, x.number)
}

var pythonHeaders = []string{
	"if", "elif", "else", "for", "while", "with", "try", "except", "finally", "def", "async", "class", "match", "case",
}

func (x *lexer) opensBlock() bool {
	if !x.language.braces {
		return false
	}
	return len(x.tokens) == 0 || x.tokens[len(x.tokens)-1].is(")", "=>") ||
		!x.inBrackets() && !x.tokens[len(x.tokens)-1].is("=", "$ENV") &&
			x.tokens[0].is("if", "else", "for", "switch", "try", "catch", "finally", "do", "func", "sub", "class",
				"function")
}

func (x *lexer) quoted() {
	start, quote := x.number, x.src[:1]
	kind := text
	switch last := len(x.tokens) - 1; {
	case quote == "`" && (x.language == Ruby || x.language.sigils):
		kind = command
	case strings.Contains(x.language.interpolating, quote), x.language.sigils && quote == `"`:
		kind = template
	case x.language == Python && last >= 0 && x.tokens[last].is("f", "rf", "fr", "F"):
		kind, x.tokens = template, x.tokens[:last]
	case x.language == Python && last >= 0 && x.tokens[last].is("r", "b", "rb", "br", "u"):
		x.tokens = x.tokens[:last]
	}
	if triple := quote + quote + quote; x.language == Python && strings.HasPrefix(x.src, triple) {
		quote = triple
	}
	x.skip(len(quote))
	// A lone quote, as in a regular expression, must not swallow the rest of the script.
	spansLines := len(quote) == 3 || quote == "`"
	var content strings.Builder
	for x.src != "" && !strings.HasPrefix(x.src, quote) && (spansLines || x.src[0] != '\n') {
		switch {
		case strings.HasPrefix(x.src, `\n`):
			x.skip(2)
			content.WriteByte('\n')
		case x.src[0] == '\\' && len(x.src) > 1:
			content.WriteString(x.skip(2)[1:])
		default:
			content.WriteString(x.skip(1))
		}
	}
	x.src = strings.TrimPrefix(x.src, quote)
	x.emit(kind, content.String(), start)
}
