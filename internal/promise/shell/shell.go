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
	defer func() {
		// A fault in the analysis must not take the admission server with it.
		if reason := recover(); reason != nil {
			why, ok := reason.(stop)
			if !ok {
				why = stop(fmt.Sprint("the analysis failed: ", reason))
			}
			trace.BlindSpot = true
			trace.Sightings = append(trace.Sightings, evidence.Sighting{Use: evidence.Unfollowed, At: t.last, By: string(why)})
		}
	}()
	t.run()
	return trace
}

func (t *tracer) run() {
	s := &state{vars: map[string]variable{}, dir: t.Dir, wrote: t.Provided}
	for name, v := range t.Env {
		s.vars[name] = variable{Variable: expand.Variable{Set: true, Exported: true, Kind: expand.String, Str: v.Text}}
	}
	// A command is the Promise's own if any of it is.
	t.last = t.Argv[0].At
	argv := make([]word, len(t.Argv))
	for i, v := range t.Argv {
		argv[i] = word{text: v.Text, at: v.At}
		if t.last.InImage && !v.At.InImage || t.last.File == "" {
			t.last = v.At
		}
	}
	p := &process{tracer: t, functions: map[string]function{}}
	p.execute(s, &call{argv: argv, at: t.last, stdin: evidence.Unknown, out: &output{isLog: true}, isMain: true})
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
	// typeObscured says that the workflow's type has gone through code that is not followed, so that branches on it are no longer decided.
	typeObscured bool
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
	if s.Use == evidence.Query && t.typeObscured {
		s.Use = evidence.DoubtfulQuery
	}
	if s.Use != evidence.Unfollowed {
		s.By = path.Base(s.By)
	}
	same := func(old evidence.Sighting) bool {
		return old.At == s.At && old.Use == s.Use && old.Guarded == s.Guarded && old.ExcusedBy >= s.ExcusedBy && old.Wrote <= s.Wrote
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
