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
	if script, ok := t.parsed[code]; ok {
		return script
	}
	t.charge(len(code) + nodeCost*nodes(code))
	var best parsed
	for i, language := range []syntax.LangVariant{syntax.LangBash, syntax.LangPOSIX} {
		var script parsed
		source := shallowReader{strings.NewReader(code)}
		for stmt, err := range syntax.NewParser(syntax.Variant(language)).StmtsSeq(source) {
			if err != nil {
				script.err = err
			} else if script.err == nil {
				script.stmts = append(script.stmts, stmt)
			}
		}
		if i == 0 || script.err == nil {
			best = script
		}
		if script.err == nil {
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

// describeError returns the line of the error and the reason to give. The parser's own message may quote a secret.
func (script parsed) describeError() (line int, why string) {
	if syntaxError, ok := errors.AsType[syntax.ParseError](script.err); ok {
		line = int(syntaxError.Pos.Line())
	}
	if errors.Is(script.err, errTooDeep) {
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
func (t *tracer) interpret(s *state, f frame, code string) outcome {
	if !t.enter(f.source) {
		return either(s)
	}
	defer t.leave()
	t.trace.Followed[f.source.File] = true
	script := t.parse(code)
	result := t.stmts(s, f, script.stmts)
	if script.err != nil {
		line, why := script.describeError()
		if evidence.ContainsPath([]byte(code)) {
			why = fmt.Sprintf("%s, and it mentions %s", why, evidence.StaticDir)
		}
		t.recordSkipped(f.source.Below(line-1), why)
	}
	return result
}
