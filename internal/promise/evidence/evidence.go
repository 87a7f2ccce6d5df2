// Package evidence is the vocabulary that the analyses of shell, scripts and images share:
// which paths matter, the files that a container sees, and what its code was seen to do.
package evidence

import (
	"fmt"
	"strings"
)

// These stand in a text for what is known only when the pipeline runs. They are Unicode
// noncharacters, so they pass through variables, pipes and files like any other text.
const (
	Unknown     = "\ufdd0" // anything
	WholeObject = "\ufdd1" // the content of ObjectFile
	ObjectSpec  = "\ufdd2" // that object's spec
)

// Known reports whether text holds no stand-in.
func Known(text string) bool { return !strings.ContainsAny(text, Unknown+WholeObject+ObjectSpec) }

// Use is what code does with the static dependencies.
type Use int

// The uses.
const (
	Read          Use = iota // it reads the old file, or its directory
	Query                    // it takes .spec.dependencies from ObjectFile
	DoubtfulQuery            // the same, in code that may not run
	Unclear                  // it has the path, and what it does with it cannot be told
	Unfollowed               // it runs, and could not be analysed
)

// Written is how much the pipeline has itself put in place of what Kratix used to.
// Each level implies those before it.
type Written int

// The levels.
const (
	Nothing       Written = iota
	SomeOutput            // something under OutputDir
	TheDirectory          // StaticDir
	ANeighbour            // a file in StaticDir
	Touched               // StaticFile, made if missing and otherwise left as it is
	Appended              // the end of StaticFile
	TheStaticFile         // all of StaticFile
)

// Partial reports whether StaticFile exists, and would still start with whatever Kratix put there.
func (w Written) Partial() bool { return w == Touched || w == Appended }

// Excuses reports whether a use that needs the pipeline to have written so much finds nothing of Kratix's.
func (w Written) Excuses(need Written) bool {
	return w >= need && (need < ANeighbour || !w.Partial())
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

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Sighting is one use.
type Sighting struct {
	Use Use
	At  Position
	// By names the command or function. For Unfollowed it gives the reason.
	By string
	// ExcusedBy is what an earlier container must have written to make this use innocent.
	ExcusedBy Written
	// Wrote is what its own container had written by then.
	Wrote Written
	// Guarded says that it runs only if the file was found to exist.
	Guarded bool
	// AfterBlindSpot says that code which ran before it may have written the file.
	AfterBlindSpot bool
}

// Trace is what one container was seen to do.
type Trace struct {
	Sightings []Sighting
	Wrote     Written
	// BlindSpot says that it ran code which may have written the file unseen.
	BlindSpot bool
}

// File is a regular file that a container sees.
type File struct {
	// Text is empty for a compiled program, and for a file that was not worth keeping.
	Text string
	// Mentions says that the old path occurs in the file, whether or not Text is kept.
	Mentions bool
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
