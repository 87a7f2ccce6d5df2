package evidence

import (
	"bytes"
	"path"
	"strings"
)

// The paths that Kratix gives a pipeline.
const (
	InputDir   = "/kratix/input"
	ObjectFile = InputDir + "/object.yaml"
	OutputDir  = "/kratix/output"
	StaticDir  = OutputDir + "/static"
	StaticFile = StaticDir + "/dependencies.yaml"
)

// MatchPath says whether reading a resolved path or glob reads StaticFile, as Read, or perhaps does, as Unclear.
// requires is what the pipeline must have written for the path to name the pipeline's own files.
func MatchPath(p string) (use AccessKind, requires WriteLevel, ok bool) {
	if !Known(p) {
		return matchUnknownPath(p)
	}
	switch {
	case p == StaticFile:
		return Read, WroteFile, true
	case p == StaticDir:
		return Read, WroteDir, true
	case !strings.ContainsAny(p, "*?["):
		return 0, 0, false
	}
	dir, name := path.Split(p)
	dir = path.Clean(dir)
	switch {
	case matches(p, StaticDir) && strings.HasPrefix(name, "s"):
		return Read, WroteOutput, true
	case !matches(p, StaticFile):
		return 0, 0, false
	case dir == StaticDir:
		return Read, WroteSibling, true
	}
	return Read, WroteOutput, true
}

func matchUnknownPath(p string) (AccessKind, WriteLevel, bool) {
	switch {
	case strings.HasSuffix(p, "/static/dependencies.yaml"):
		return Unclear, WroteFile, true
	case strings.HasPrefix(p, StaticDir+"/") && matches(strings.ReplaceAll(p, Unknown, "*"), StaticFile):
		return Unclear, WroteSibling, true
	}
	return 0, 0, false
}

// IsObject reports whether a resolved path or glob names ObjectFile.
func IsObject(p string) bool { return matches(p, ObjectFile) }

func matches(glob, name string) bool {
	if len(glob) > 4*len(name) {
		return false
	}
	ok, _ := path.Match(glob, name) // A bad pattern matches nothing, as in the shell.
	return ok
}

// WriteLevelOf returns the level that writing the file at a resolved path reaches.
func WriteLevelOf(p string) WriteLevel {
	switch use, requires, _ := MatchPath(p); {
	case p == StaticFile, use == Unclear && requires != WroteNothing:
		return WroteFile
	case strings.HasPrefix(p, StaticDir+"/"):
		return WroteSibling
	case p == StaticDir:
		return WroteDir
	case p == OutputDir, strings.HasPrefix(p, OutputDir+"/"):
		return WroteOutput
	}
	return WroteNothing
}

// PathSpan is the most bytes that ContainsPath needs to see together.
const PathSpan = 32

// ContainsPath reports whether the old path, or its directory, occurs in data.
// It asks for no boundary after it, since compilers pack strings end to end.
func ContainsPath(data []byte) bool {
	const word = "static"
	for from := 0; ; {
		i := bytes.Index(data[from:], []byte(word))
		if i < 0 {
			return false
		}
		before, after := data[:from+i], data[from+i+len(word):]
		if bytes.HasPrefix(after, []byte("/dependencies.yaml")) ||
			bytes.HasSuffix(before, []byte("kratix/output/")) && !bytes.HasPrefix(after, []byte("-")) {
			return true
		}
		from += i + len(word)
	}
}
