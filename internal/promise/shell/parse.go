package shell

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// parsed holds a script's statements up to its first error, which a shell would run too.
type parsed struct {
	stmts []*syntax.Stmt
	err   error
}

func (t *tracer) parse(code string) parsed {
	t.charge(len(code) / 16)
	if p, ok := t.parsed[code]; ok {
		return p
	}
	t.charge(len(code) + nodeCost*nodes(code))
	var best parsed
	for i, language := range []syntax.LangVariant{syntax.LangBash, syntax.LangPOSIX} {
		var p parsed
		source := shallowReader{strings.NewReader(strings.TrimPrefix(code, "\ufeff"))}
		for stmt, err := range syntax.NewParser(syntax.Variant(language)).StmtsSeq(source) {
			if err != nil {
				p.err = err
			} else if p.err == nil {
				p.stmts = append(p.stmts, stmt)
			}
		}
		if i == 0 || p.err == nil {
			best = p
		}
		if p.err == nil {
			break
		}
	}
	t.parsed[code] = best
	return best
}

// nodeCost is more than the bytes that a word or an operator takes in a syntax tree.
const nodeCost = 384

// nodes estimates the size of code's syntax tree, so that one too large for memory is never built.
func nodes(code string) (count int) {
	for i := range len(code) {
		if strings.IndexByte(";&|()<>$`\"'+-*,=![", code[i]) >= 0 || code[i] <= ' ' && i > 0 && code[i-1] > ' ' {
			count++
		}
	}
	return count
}

// problem returns the line of the error and the reason to give. The parser's own message may quote a secret.
func (p parsed) problem() (line int, why string) {
	if syntaxError, ok := errors.AsType[syntax.ParseError](p.err); ok {
		line = int(syntaxError.Pos.Line())
	}
	if errors.Is(p.err, errTooDeep) {
		return 1, errTooDeep.Error()
	}
	return max(line, 1), "it does not parse as shell"
}

var errTooDeep = errors.New("it is nested too deeply")

// shallowReader stops the parser before deep nesting overflows the stack, which no recover could catch.
// The parser has no limit of its own, but it reads a kilobyte at a time, from as deep as it has got.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	const maxFrames = 10 * maxNesting
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	return r.Reader.Read(p)
}

// interpret runs code in this shell.
func (p *process) interpret(s *state, f frame, code string) outcome {
	if !p.enter(f.source) {
		return either(s)
	}
	defer p.leave()
	script := p.parse(code)
	result := p.stmts(s, f, script.stmts)
	if script.err != nil {
		line, why := script.problem()
		at := f.source
		at.Line = max(at.Line, 1) + line - 1
		if evidence.Mentions([]byte(code)) {
			why = fmt.Sprintf("%s, and it mentions %s", why, evidence.StaticDir)
		}
		p.unfollowed(at, why)
	}
	return result
}
