package shell

import (
	"mvdan.cc/sh/v3/syntax"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// frame is where code runs.
type frame struct {
	// source is where the code's first line is.
	source evidence.Position
	stdin  string
	// stdinAt is where stdin was written, if that is known.
	stdinAt evidence.Position
	out     *output
	// returned gathers the ends of the enclosing function or sourced file, and loop those of the enclosing loop.
	returned *outcome
	loop     *loop
	// locals holds the outer values of the enclosing function's local variables.
	locals map[string]variable
}

func (f frame) position(node syntax.Node) evidence.Position {
	return f.source.Below(max(int(node.Pos().Line()), 1) - 1)
}
