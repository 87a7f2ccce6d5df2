// Package yamldoc turns YAML and JSON bytes into node trees that are safe to walk, and those into JSON.
//
// A tree from this package is within the limits below even with every alias expanded, has no cycle,
// and has only mappings behind its merge keys. No error quotes a value, since the input may be a Secret.
package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
)

// Limits on one input.
const (
	// MaxBytes bounds the input's size.
	MaxBytes = 32 << 20
	// MaxItems bounds its lines, commas and opening brackets together, and so the memory that its tree takes.
	MaxItems = 2_000_000
	// MaxDepth bounds nesting, with aliases expanded.
	MaxDepth = 200
	// MaxAliasBytes bounds what aliases add when expanded, counting each value's text and nodeCost.
	MaxAliasBytes = 16 << 20
)

// Error is a fault at a place in a file.
type Error struct {
	File    string // empty if the text has no name
	Line    int    // zero if the fault is the whole file's
	Message string
}

func (e *Error) Error() string {
	switch {
	case e.File == "" && e.Line == 0:
		return e.Message
	case e.File == "":
		return fmt.Sprintf("line %d: %s", e.Line, e.Message)
	case e.Line == 0:
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// Errorf returns an Error at the node's line.
func Errorf(file string, at *yaml.Node, format string, args ...any) *Error {
	return &Error{File: file, Line: at.Line, Message: fmt.Sprintf(format, args...)}
}

// Parse returns the root node of each document that is not empty. It refuses repeated keys, listing all of them.
// file names the input in errors.
func Parse(file string, data []byte) ([]*yaml.Node, error) {
	roots, repeats, err := ParseWithRepeats(file, data)
	if err != nil {
		return nil, err
	}
	if len(repeats) > 0 {
		errs := make([]error, len(repeats))
		for i, repeat := range repeats {
			errs[i] = repeat
		}
		return nil, errors.Join(errs...)
	}
	return roots, nil
}

// ParseOne is Parse for an input of at most one document. It returns nil for an empty input.
func ParseOne(file string, data []byte) (*yaml.Node, error) {
	roots, err := Parse(file, data)
	switch {
	case err != nil || len(roots) == 0:
		return nil, err
	case len(roots) > 1:
		return nil, Errorf(file, roots[1], "a second document starts here, but the file must hold only one")
	}
	return roots[0], nil
}

// ParseWithRepeats is Parse for formats whose own reader lets the last of a repeated key win, as Pairs does.
// It reports the repeats instead of refusing them.
func ParseWithRepeats(file string, data []byte) (roots []*yaml.Node, repeats []*Error, err error) {
	if len(data) > MaxBytes {
		return nil, nil, &Error{File: file, Message: fmt.Sprintf("is larger than the limit of %d MiB; split it", MaxBytes>>20)}
	}
	if countItems(data) > MaxItems {
		return nil, nil, &Error{File: file, Message: fmt.Sprintf("has more than the limit of %d lines, commas and brackets; split it", MaxItems)}
	}
	roots, isJSON := composeJSON(bytes.TrimPrefix(data, []byte("\ufeff")))
	if !isJSON {
		if roots, err = composeYAML(data); err != nil {
			return nil, nil, syntaxError(file, data, err)
		}
	}
	c := checker{file: file, anchors: map[*yaml.Node]extent{}}
	for _, root := range roots {
		if _, err := c.check(root, 1); err != nil {
			return nil, nil, err
		}
	}
	return roots, c.repeats, nil
}

// Read reads r for Parse. It stops just past MaxBytes, so that Parse refuses an endless input.
func Read(r io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(r, MaxBytes+1))
}

// countItems estimates the size of a tree from above, before the parser has spent the memory.
func countItems(data []byte) int {
	n := max(bytes.Count(data, []byte("\n")), bytes.Count(data, []byte("\r")))
	for _, mark := range []string{",", "[", "{", "- -", "? "} {
		n += bytes.Count(data, []byte(mark))
	}
	return n
}

func composeYAML(data []byte) ([]*yaml.Node, error) {
	loader, err := yaml.NewLoader(bytes.NewReader(data), yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(MaxDepth))))
	if err != nil {
		return nil, err
	}
	var roots []*yaml.Node
	for {
		var document yaml.Node
		if err := loader.Load(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; !IsNull(root) {
			roots = append(roots, root)
		}
	}
}

func syntaxError(file string, data []byte, err error) error {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &Error{File: file, Message: err.Error()}
	}
	message := load.Message
	switch {
	case strings.HasPrefix(message, "unknown anchor"):
		// The library quotes the name, which may be an unquoted password.
		message = "this alias names no anchor; quote a value that starts with *"
	case load.ContextMsg != "" && load.ContextMark.Line != load.Mark.Line:
		message = fmt.Sprintf("%s, %s from line %d", message, load.ContextMsg, load.ContextMark.Line)
	}
	return &Error{File: file, Line: load.Mark.Line, Message: "not valid YAML: " + message + LikelyCause(data, load.Mark.Line)}
}

// LikelyCause names what cannot be seen in an editor, or is easily pasted in, on the faulty line or the one before.
// The result ends a message, and tells nothing of the text.
func LikelyCause(data []byte, line int) string {
	number := 0
	for text := range bytes.Lines(data) {
		switch number++; {
		case number < line-1:
		case number > line:
			return ""
		case bytes.HasPrefix(bytes.TrimLeft(text, " "), []byte("\t")):
			return fmt.Sprintf("; line %d is indented with a tab, and YAML needs spaces", number)
		case bytes.Contains(text, []byte("\u00a0")):
			return fmt.Sprintf("; line %d has a no-break space (U+00A0), where YAML needs a plain one", number)
		case bytes.HasPrefix(text, []byte("```")):
			return fmt.Sprintf("; remove the Markdown fence on line %d", number)
		}
	}
	return ""
}
