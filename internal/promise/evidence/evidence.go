package evidence

import (
	"fmt"
	"strings"
)

// These are placeholders for what is known only when the pipeline runs. They are Unicode
// noncharacters, so they pass through variables, pipes and files like any other text.
const (
	Unknown     = "\ufdd0" // anything
	WholeObject = "\ufdd1" // the content of ObjectFile
	ObjectSpec  = "\ufdd2" // that object's spec
)

// Known reports whether text holds no placeholder.
func Known(text string) bool { return !strings.ContainsAny(text, Unknown+WholeObject+ObjectSpec) }

// AccessKind is what code does with the static dependencies.
type AccessKind int

// The kinds of access, from the most certain to the least.
const (
	Read          AccessKind = iota // it reads StaticFile, or its directory
	Query                           // it takes .spec.dependencies from ObjectFile
	PossibleQuery                   // the same, in code that may not run
	Unclear                         // it has the path, and what it does with it cannot be told
	NotAnalysed                     // it runs, and could not be analysed
)

// WriteLevel is how much of StaticFile and its directories the pipeline has written by itself.
// Each level implies those before it.
type WriteLevel int

// The levels.
const (
	WroteNothing WriteLevel = iota
	WroteOutput             // something under OutputDir
	WroteDir                // StaticDir
	WroteSibling            // another file in StaticDir
	TouchedFile             // StaticFile, created if missing and otherwise left as it is
	AppendedFile            // the end of StaticFile
	WroteFile               // all of StaticFile
)

// Partial reports whether StaticFile exists, and would still start with whatever Kratix put there.
func (w WriteLevel) Partial() bool { return w == TouchedFile || w == AppendedFile }

// Satisfies reports whether an access that requires a level would find only what the pipeline wrote.
func (w WriteLevel) Satisfies(required WriteLevel) bool {
	return w >= required && (required < WroteSibling || !w.Partial())
}

// Position is a place in code.
type Position struct {
	// File is a path in the container, or a field such as "args[1]".
	File string
	// Line counts from 1. It is 0 in a compiled program.
	Line int
	// InImage is false for code that the Promise or one of its ConfigMaps holds.
	InImage bool
}

// Below returns the position that is some lines further down.
func (p Position) Below(lines int) Position {
	p.Line = max(p.Line, 1) + lines
	return p
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Access is one use of the static dependencies.
type Access struct {
	Kind AccessKind
	At   Position
	// By names the command or function. For NotAnalysed it gives the reason.
	By string
	// Requires is what the pipeline must have written for the access not to depend on Kratix.
	Requires WriteLevel
	// Wrote is what its own container had written by then.
	Wrote WriteLevel
	// Guarded says that it runs only if the file was found to exist.
	Guarded bool
	// MaybeWritten says that code which ran before it may have written the file.
	MaybeWritten bool
	// AfterOpaque says that something which was not followed to its end ran before it.
	AfterOpaque bool
}

// Trace is what one container was seen to do.
type Trace struct {
	Accesses []Access
	Wrote    WriteLevel
	// MayHaveWritten says that it ran code which has the path, or is in an unknown image,
	// and may have written the file.
	MayHaveWritten bool
	// Opaque names the first thing that ran and was not followed to its end, such as a compiled program or a
	// library's function. WroteBeforeOpaque is what the container had written by then.
	Opaque            string
	WroteBeforeOpaque WriteLevel
	// Followed holds the File of each Position whose code was interpreted.
	Followed map[string]bool
}

// File is a regular file that a container sees.
type File struct {
	// Text is empty for a compiled program, and for a file that was not worth keeping.
	Text string
	// ContainsPath says that the old path occurs in the file, whether or not Text is kept.
	ContainsPath bool
	// TooLarge marks text that would have been kept if there had been room.
	TooLarge bool
	InImage  bool
}

// Files is a container's file system before it starts. Paths are absolute and clean.
type Files interface {
	// Resolve follows links, and gives Kratix's volumes their usual paths wherever they are mounted.
	Resolve(path string) string
	// Open returns the file at a resolved path.
	Open(path string) (File, bool)
	// List returns the paths of the scripts and links in a resolved directory, in order.
	List(dir string) []string
}
