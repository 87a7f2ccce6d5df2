package script

import (
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

const (
	maxNesting = 200
	tokenCost  = 32
	// tooMuch is more work than any host allows.
	tooMuch = 1 << 30
)

// walker follows one script and what it imports. They share one scope, but for functions' parameters.
type walker struct {
	host     Host
	language *Language
	argv     value
	stdin    string

	vars      map[string]value
	functions map[string]*function
	imported  map[string]bool
	// referenced lists the functions that were mentioned without being called.
	referenced []*function

	source   evidence.Position // of the running file's first line
	at       evidence.Position
	nesting  int
	returned value
	// mayNotRun says that the code being followed may not run in this workflow.
	mayNotRun bool
	// skipped says that it surely does not: it is past an "and" or an "or" that is already decided.
	skipped bool
}

type function struct {
	params          []parameter
	body            []line
	source          evidence.Position
	called, running bool
}

type parameter struct {
	name string
	// fallback is the expression for its default.
	fallback []token
}

func (w *walker) file(code Code) {
	w.host.Charge(tokenCost * len(code.Text))
	outer := w.source
	w.source = code.At
	lines := w.language.split(code.Text)
	for i, l := range lines {
		if name, params, ok := w.definition(l.tokens); ok {
			fn := &function{params: params, body: body(lines, i), source: code.At}
			w.host.Charge(len(fn.body))
			w.functions[name] = fn
			if i > 0 && w.language == Python && strings.HasPrefix(lines[i-1].tokens[0].text, "@") {
				w.referenced = append(w.referenced, fn)
			}
		}
	}
	w.block(lines)
	w.source = outer
}

// body returns the lines nested under lines[i].
func body(lines []line, i int) []line {
	end := i + 1
	for end < len(lines) && lines[end].depth > lines[i].depth {
		end++
	}
	return lines[i+1 : end]
}

// definition recognises the header of a named function.
func (w *walker) definition(tokens []token) (fn string, params []parameter, ok bool) {
	tokens = trimLeading(tokens, "export", "default", "async", "const", "let", "var", "static", "private", "public")
	switch {
	case len(tokens) > 1 && tokens[0].is("def", "function", "func", "sub"):
		tokens = tokens[1:]
		if len(tokens) > 2 && tokens[1].is(".") {
			tokens = tokens[2:]
		}
	case w.language == JavaScript && len(tokens) > 2 && tokens[1].is("=") &&
		(tokens[len(tokens)-1].is("=>") || tokens[2].is("function")):
	default:
		return "", nil, false
	}
	for rest := tokens[slices.IndexFunc(tokens, func(t token) bool { return t.is("(") })+1:]; len(rest) > 0; {
		end := topLevel(rest, ",", ")")
		if end < 0 {
			break
		}
		if one := rest[:end]; end > 0 && one[0].kind == name && !one[0].is("self", "cls") {
			params = append(params, parameter{name: one[0].text})
			if i := topLevel(one, "="); i > 0 {
				params[len(params)-1].fallback = one[i+1:]
			}
		}
		rest = rest[end+1:]
	}
	return tokens[0].text, params, tokens[0].kind == name
}

func trimLeading(tokens []token, words ...string) []token {
	for len(tokens) > 0 && tokens[0].is(words...) {
		tokens = tokens[1:]
	}
	return tokens
}

// block follows lines, and reports whether they surely leave the function or the script.
func (w *walker) block(lines []line) (leaves bool) {
	w.nesting++
	if w.nesting > maxNesting {
		w.host.Charge(tooMuch)
	}
	defer func() { w.nesting-- }()

	var chain chain
	for i := 0; i < len(lines); i++ {
		tokens, nested := lines[i].tokens, body(lines, i)
		i += len(nested)
		w.host.Charge(len(nested))
		w.at = w.source.Below(tokens[0].line)
		if _, _, ok := w.definition(tokens); ok {
			continue
		}
		switch first := tokens[0]; {
		case first.is("switch", "match") && len(nested) > 0, first.is("case") && w.language == Ruby:
			chain.start()
			w.vars[subjectName] = w.eval(tokens[1:])
			w.block(nested)
		case first.is("case", "default") && w.language.braces:
			chain.inLabel, chain.skipping = true, chain.enter(w, tokens) == no
			if !chain.skipping {
				w.statement(tokens[topLevel(tokens, ":")+1:])
			}
		case chain.skipping:
		case first.is("if", "unless", "elif", "elsif", "else", "when", "case"):
			if runs := chain.enter(w, tokens); runs != no && w.block(nested) && runs == yes && !chain.inLabel {
				return true
			}
		default:
			if w.statement(tokens) && len(nested) == 0 && !chain.inLabel {
				return true
			}
			w.block(nested)
		}
	}
	return false
}

// chain is the arms of one if or switch.
type chain struct {
	// taken says that an earlier arm surely ran, and open that one may have.
	taken, open bool
	// The arms of a switch in braces are not nested under their labels.
	inLabel, skipping bool
}

func (c *chain) start() { c.taken, c.open = false, false }

// enter says whether the arm with this header runs.
func (c *chain) enter(w *walker, header []token) truth {
	if header[0].is("if", "unless") {
		c.start()
	}
	if c.taken {
		return no
	}
	runs := w.branchCondition(header, w.vars[subjectName])
	c.taken = runs == yes
	if runs == yes && c.open {
		return maybe
	}
	c.open = c.open || runs == maybe
	return runs
}

// subjectName is the variable that holds what the nearest case or switch is on. No script can name it.
const subjectName = " subject"

// branchCondition returns the truth of a header's own condition.
func (w *walker) branchCondition(tokens []token, subject value) truth {
	rest := trimLeading(tokens, "else", "elif", "elsif", "if", "unless")
	switch {
	case tokens[0].is("when", "case") && subject.fixed:
		labels := slices.DeleteFunc(slices.Clone(tokens[1:]), func(t token) bool { return t.kind < text })
		if len(labels) == 0 {
			return maybe
		}
		return truthOf(slices.ContainsFunc(labels, func(t token) bool { return t.text == subject.text }))
	case tokens[0].is("when", "case"):
		return maybe
	case tokens[0].is("default"), len(rest) == 0:
		return yes
	}
	return w.eval(rest).truth.invertedIf(tokens[0].is("unless"))
}

// statement follows one line, and reports whether it surely leaves the function or the script.
func (w *walker) statement(tokens []token) bool {
	w.host.Charge(tokenCost * len(tokens))
	tokens = trimLeading(tokens, "export", "const", "let", "var", "my", "our", "await", "async", "with", "try", "begin")
	if len(tokens) == 0 {
		return false
	}
	sure := true
	hasModifiers := w.language == Ruby || w.language == Perl
	if i := topLevel(tokens, "if", "unless"); hasModifiers && i > 0 && !tokens[i-1].is("=") {
		runs := w.eval(tokens[i+1:]).truth.invertedIf(tokens[i].is("unless"))
		if runs == no {
			return false
		}
		tokens, sure = tokens[:i], runs == yes
	}
	switch first := tokens[0]; {
	case first.is("import", "from") && w.language != Go,
		first.is("require", "require_relative", "load") && (w.language == Ruby || w.language.sigils):
		w.importAll(tokens)
	case first.is("return"):
		if result := w.eval(tokens[1:]); w.returned.text == "" || result.isRelevant() {
			w.returned = result
		} else {
			w.returned.fixed, w.returned.truth = false, maybe
		}
		return sure
	case removes(tokens):
	case first.is("for", "foreach"):
		w.loop(tokens)
	default:
		w.assignment(tokens)
		return sure && exits(tokens)
	}
	return false
}

// removes reports whether a line only drops a key, with del or pop, and does nothing with its value.
func removes(tokens []token) bool {
	if len(tokens) > 1 && tokens[0].is("del", "delete") && tokens[1].kind == name {
		return true
	}
	i := topLevel(tokens, "pop", "=", ":=")
	return i > 0 && i+2 < len(tokens) && tokens[i].is("pop") && tokens[i+2].text == "dependencies" &&
		topLevel(tokens[i+2:], ")") == len(tokens)-i-3
}

func exits(tokens []token) bool {
	tokens = trimLeading(tokens, "sys", "process", "os", ".")
	return len(tokens) > 0 && tokens[0].is("exit", "Exit", "abort", "raise", "throw")
}

// topLevel returns the index of the first of words outside brackets, or -1.
func topLevel(tokens []token, words ...string) int {
	depth := 0
	for i, t := range tokens {
		switch {
		case depth == 0 && t.is(words...):
			return i
		case t.is("(", "[", "{"):
			depth++
		case t.is(")", "]", "}"):
			depth--
		}
	}
	return -1
}

func (w *walker) assignment(tokens []token) {
	if i := topLevel(tokens, "as", "do"); i > 0 && i < len(tokens)-1 { // with open(…) as f; File.open(…) do |f|
		result := w.eval(tokens[:i])
		rest := trimLeading(tokens[i+1:], "|")
		if len(rest) > 0 {
			w.vars[rest[0].text] = result.element()
			if len(rest) > 2 && rest[1].is(",") && tokens[i].is("as") {
				w.statement(rest[2:])
			}
		}
		return
	}
	i := topLevel(tokens, "=", ":=")
	if i <= 0 {
		w.eval(tokens)
		return
	}
	result := w.eval(tokens[i+1:])
	target := tokens[:i]
	if target[0].is("{") && result.isObject() { // const { a, b } = result
		for _, key := range target {
			w.vars[key.text] = w.field(result, key.text)
		}
		return
	}
	if end := topLevel(target, ",", ":"); end > 0 {
		target = target[:end]
	}
	// self.path and config.path are both known as path.
	if last := target[len(target)-1]; last.kind == name {
		w.vars[last.text] = result
	} else {
		w.escapesAnalysis(result, "an assignment")
	}
}

func (w *walker) loop(tokens []token) {
	tokens = trimLeading(tokens[1:], "(", "const", "let", "var", "my")
	if i := slices.IndexFunc(tokens, func(t token) bool { return t.is("in", "of", "range") }); i > 0 {
		w.vars[tokens[0].text] = w.eval(tokens[i+1:]).element()
	} else {
		w.eval(tokens)
	}
}

// invoke follows a call of one of the script's own functions.
func (w *walker) invoke(fn *function, args []value) value {
	if fn.running {
		return unknown
	}
	fn.called, fn.running = true, true
	outer := map[string]value{}
	for i, param := range fn.params {
		outer[param.name] = w.vars[param.name]
		if i < len(args) && args[i].keyword == "" {
			w.vars[param.name] = args[i]
		} else {
			w.vars[param.name] = w.eval(param.fallback)
		}
	}
	for _, arg := range args {
		if _, ok := outer[arg.keyword]; ok {
			w.vars[arg.keyword] = value{text: arg.text, items: arg.items, fixed: arg.fixed}
		}
	}
	source, at, returned := w.source, w.at, w.returned
	w.source, w.returned = fn.source, value{}
	w.block(fn.body)
	result := w.returned
	if result.text == "" && result.items == nil {
		result = unknown
	}
	w.source, w.at, w.returned, fn.running = source, at, returned, false
	for param, v := range outer {
		if v.text != "" {
			w.vars[param] = v
		}
	}
	return result
}
