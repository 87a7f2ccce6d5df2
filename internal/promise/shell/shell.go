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
	maxAccesses  = 100
)

// Container is what starts when a container does.
type Container struct {
	// Argv is the command. It starts with evidence.Unknown if the entrypoint is not known.
	Argv []Value
	Env  map[string]Value
	// EnvIncomplete says that there may be variables beyond Env.
	EnvIncomplete bool
	Dir           string
	Files         evidence.Files
	// ImageUnknown says that there may be programs beyond Files.
	ImageUnknown bool
	// Provided is what the container's own volumes put at the old path.
	Provided evidence.WriteLevel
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
	t := &tracer{ctx: ctx, container: c, trace: &trace, parsed: map[string]parsed{}}
	defer func() {
		switch reason := recover().(type) {
		case nil:
		case abort:
			trace.MayHaveWritten = true
			skipped := evidence.Access{Kind: evidence.NotAnalysed, At: t.last, By: string(reason)}
			trace.Accesses = append(trace.Accesses, skipped)
		default:
			panic(reason)
		}
	}()
	t.run()
	return trace
}

func (t *tracer) run() {
	t.trace.Followed = map[string]bool{}
	s := &state{vars: map[string]variable{}, dir: t.container.Dir, wrote: t.container.Provided}
	for name, v := range t.container.Env {
		s.vars[name] = variable{Variable: expand.Variable{Set: true, Exported: true, Kind: expand.String, Str: v.Text}}
	}
	// A command is the Promise's own if any of it is.
	t.last = t.container.Argv[0].At
	argv := make([]word, len(t.container.Argv))
	for i, v := range t.container.Argv {
		argv[i] = word{text: v.Text, at: v.At}
		if t.last.InImage && !v.At.InImage || t.last.File == "" {
			t.last = v.At
		}
	}
	t.process = &process{functions: map[string]function{}}
	t.execute(s, &call{argv: argv, at: t.last, stdin: evidence.Unknown, out: &output{isLog: true}, isMain: true})
}

// abort unwinds the whole analysis, with the reason.
type abort string

// tracer interprets one container.
type tracer struct {
	container Container
	ctx       context.Context
	trace     *evidence.Trace
	parsed    map[string]parsed
	// process is the shell that is running.
	process *process

	work, steps, callDepth, nesting int
	// workflowTypeUnknown says that the workflow's type has gone through code that is not followed, so that branches
	// on it are no longer decided.
	workflowTypeUnknown bool
	// approximations counts the steps whose output is only one of several possible, such as a branch followed both
	// ways.
	approximations int
	last           evidence.Position
}

// process is one shell. What depends on the path taken through its code is in state.
type process struct {
	functions map[string]function
	traps     []word
	exportAll bool
	exited    outcome
}

// fork makes child the running process, until the returned function is called.
func (t *tracer) fork(child *process) (resumeParent func()) {
	parent := t.process
	t.process = child
	return func() { t.process = parent }
}

type function struct {
	body   *syntax.Stmt
	source evidence.Position
}

// charge counts work, and aborts the analysis at its limit or when its context ends.
func (t *tracer) charge(work int) {
	t.work += work + stepCost
	if t.work > maxWork {
		panic(abort("it is too long or too intricate"))
	}
	t.steps++
	if t.steps%64 == 1 && t.ctx.Err() != nil {
		panic(abort("time ran out"))
	}
}

// enter counts one more call of a function or script. At the limit it reports false, and the call is skipped.
func (t *tracer) enter(at evidence.Position) bool {
	if t.callDepth >= maxCallDepth {
		t.recordSkipped(at, fmt.Sprintf("its calls nest more than %d deep", maxCallDepth))
		return false
	}
	t.callDepth++
	return true
}

func (t *tracer) leave() { t.callDepth-- }

func (t *tracer) recordSkipped(at evidence.Position, why string) {
	t.record(evidence.Access{Kind: evidence.NotAnalysed, At: at, By: why})
	t.trace.MayHaveWritten = true
}

// recordOpaque notes that something runs which is not followed to its end.
func (t *tracer) recordOpaque(s *state, what string) {
	if t.trace.Opaque == "" {
		t.trace.Opaque, t.trace.WroteBeforeOpaque = what, s.wrote
	}
}

func (t *tracer) record(a evidence.Access) {
	a.AfterOpaque = t.trace.Opaque != ""
	a.MaybeWritten = t.trace.MayHaveWritten
	if a.Kind == evidence.Query && t.workflowTypeUnknown {
		a.Kind = evidence.PossibleQuery
	}
	if a.Kind != evidence.NotAnalysed {
		a.By = path.Base(a.By)
	}
	same := func(old evidence.Access) bool {
		return old.At == a.At && old.Kind == a.Kind && old.Guarded == a.Guarded && old.Requires >= a.Requires &&
			old.Wrote <= a.Wrote
	}
	// Uncertain accesses get half of the room, so that they cannot crowd out a reader.
	room := maxAccesses
	if a.Kind >= evidence.PossibleQuery {
		room /= 2
	}
	if len(t.trace.Accesses) < room && !slices.ContainsFunc(t.trace.Accesses, same) {
		t.trace.Accesses = append(t.trace.Accesses, a)
	}
}
