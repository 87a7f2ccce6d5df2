// Package shell follows what a container's command would do, and runs none of it.
//
// It is an abstract interpreter. Text that is known only at run time is a stand-in from package evidence.
// A branch whose condition is known is taken or skipped; any other is followed both ways, and the results are merged.
package shell

import (
	"context"
	"fmt"
	"path"
	"slices"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// Limits on the analysis of one container.
const (
	maxWork      = 64 << 20 // about one unit for each byte handled
	stepCost     = 128
	maxCallDepth = 48
	maxNesting   = 2000
	maxText      = 1 << 20
	maxFields    = 4096
	maxSightings = 100
)

// Container is what starts when a container does.
type Container struct {
	// Argv is the command. It starts with evidence.Unknown if the entrypoint is not known.
	Argv []Value
	Env  map[string]Value
	// OpenEnv says that there may be variables beyond Env.
	OpenEnv bool
	Dir     string
	Files   evidence.Files
	// OpenFiles says that there may be programs beyond Files.
	OpenFiles bool
	// Provided is what the container's own volumes put at the old path.
	Provided evidence.Written
}

// Value is an argument or a variable, and where it was written.
type Value struct {
	Text string
	At   evidence.Position
}

// Trace follows a container's command. It stops early, and says so in the trace, at a limit or when ctx ends.
func Trace(ctx context.Context, c Container) (trace evidence.Trace) {
	if len(c.Argv) == 0 {
		return trace
	}
	t := &tracer{ctx: ctx, Container: c, trace: &trace, parsed: map[string]parsed{}}
	s := &state{vars: map[string]variable{}, dir: c.Dir, wrote: c.Provided}
	for name, v := range c.Env {
		s.vars[name] = variable{Variable: expand.Variable{Set: true, Exported: true, Kind: expand.String, Str: v.Text}}
	}
	at := c.Argv[0].At
	argv := make([]word, len(c.Argv))
	for i, v := range c.Argv {
		argv[i] = word{text: v.Text, at: v.At}
		if at.InImage && !v.At.InImage || at.File == "" {
			at = v.At
		}
	}
	defer func() {
		// Besides stop, this catches the expander's panics on syntax that it parses and does not support.
		if reason := recover(); reason != nil {
			why, ok := reason.(stop)
			if !ok {
				why = "it uses syntax that the analysis does not support"
			}
			trace.BlindSpot = true
			trace.Sightings = append(trace.Sightings, evidence.Sighting{Use: evidence.Unfollowed, At: t.last, By: string(why)})
		}
	}()
	t.last = at
	p := &process{tracer: t, functions: map[string]function{}}
	p.execute(s, &call{argv: argv, at: at, stdin: evidence.Unknown, out: new(output), isMain: true})
	return trace
}

// stop unwinds the whole analysis, with the reason.
type stop string

// tracer is what all of a container's processes share.
type tracer struct {
	Container
	ctx    context.Context
	trace  *evidence.Trace
	parsed map[string]parsed

	work, steps, callDepth, nesting int
	// guesses counts the steps whose output is only one of several possible, such as a branch followed both ways.
	guesses int
	last    evidence.Position
}

// process is one shell. What depends on the path taken through its code is in state.
type process struct {
	*tracer
	functions map[string]function
	traps     []word
	exportAll bool
	exited    outcome
}

type function struct {
	body   *syntax.Stmt
	source evidence.Position
}

func (t *tracer) charge(work int) {
	if t.work += work + stepCost; t.work > maxWork {
		panic(stop("it is too long or too intricate"))
	}
	if t.steps++; t.steps%64 == 1 && t.ctx.Err() != nil {
		panic(stop("time ran out"))
	}
}

// enter counts one more call of a function or script. At the limit it reports false, and the call is skipped.
func (t *tracer) enter(at evidence.Position) bool {
	if t.callDepth >= maxCallDepth {
		t.unfollowed(at, fmt.Sprintf("its calls nest more than %d deep", maxCallDepth))
		return false
	}
	t.callDepth++
	return true
}

func (t *tracer) leave() { t.callDepth-- }

func (t *tracer) unfollowed(at evidence.Position, why string) {
	t.record(evidence.Sighting{Use: evidence.Unfollowed, At: at, By: why})
	t.trace.BlindSpot = true
}

func (t *tracer) record(s evidence.Sighting) {
	s.AfterBlindSpot = t.trace.BlindSpot
	if s.Use != evidence.Unfollowed {
		s.By = path.Base(s.By)
	}
	same := func(old evidence.Sighting) bool {
		return old.At == s.At && old.Use == s.Use && old.Guarded == s.Guarded && old.ExcusedBy >= s.ExcusedBy
	}
	// Doubts get half of the room, so that they cannot crowd out a reader.
	room := maxSightings
	if s.Use >= evidence.DoubtfulQuery {
		room /= 2
	}
	if len(t.trace.Sightings) < room && !slices.ContainsFunc(t.trace.Sightings, same) {
		t.trace.Sightings = append(t.trace.Sightings, s)
	}
}
