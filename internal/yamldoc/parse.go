package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"

	"github.com/inlay-k8s/inlay/internal/text"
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
	if err := checkSize(file, data); err != nil {
		return nil, nil, err
	}
	data = text.Decode(data)
	roots, isJSON := composeJSON(data)
	if !isJSON {
		roots, err = composeYAML(data)
		if err != nil {
			return nil, nil, syntaxError(file, data, err)
		}
		roots = slices.DeleteFunc(roots, IsNull)
	}
	repeats, err = checkTrees(file, roots)
	if err != nil {
		return nil, nil, err
	}
	return roots, repeats, nil
}

// ParseStream is Parse for a caller that edits the text, which must be UTF-8. It returns the empty
// documents too, lets keys repeat, and gives every node its line and column.
func ParseStream(data []byte) ([]*yaml.Node, error) {
	if err := checkSize("", data); err != nil {
		return nil, err
	}
	roots, err := composeYAML(data)
	if err != nil {
		return nil, syntaxError("", data, err)
	}
	if _, err := checkTrees("", roots); err != nil {
		return nil, err
	}
	return roots, nil
}

func checkSize(file string, data []byte) error {
	var message string
	switch {
	case len(data) > MaxBytes:
		message = fmt.Sprintf("is larger than the limit of %d MiB; split it", MaxBytes>>20)
	case countItems(data) > MaxItems:
		message = fmt.Sprintf("has more than the limit of %d lines, commas and brackets; split it", MaxItems)
	default:
		return nil
	}
	return &Error{File: file, Message: message}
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
	limits := loaderlimits.New(loaderlimits.DepthValue(MaxDepth))
	loader, err := yaml.NewLoader(bytes.NewReader(data), yaml.WithPlugin(limits))
	if err != nil {
		return nil, err
	}
	var roots []*yaml.Node
	for {
		var document yaml.Node
		err := loader.Load(&document)
		if errors.Is(err, io.EOF) {
			return roots, nil
		}
		if err != nil {
			return nil, err
		}
		roots = append(roots, document.Content[0])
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
	line := load.Mark.Line
	return &Error{File: file, Line: line, Message: "not valid YAML: " + message + LikelyCause(data, line)}
}

// LikelyCause names what cannot be seen in an editor, or is easily pasted in, on the faulty line or the one before.
// The result ends a message, and tells nothing of the text.
func LikelyCause(data []byte, line int) string {
	number := 0
	for content := range bytes.Lines(data) {
		number++
		switch {
		case number < line-1:
		case number > line:
			return ""
		case bytes.HasPrefix(bytes.TrimLeft(content, " "), []byte("\t")):
			return fmt.Sprintf("; line %d is indented with a tab, and YAML needs spaces", number)
		case bytes.Contains(content, []byte("\u00a0")):
			return fmt.Sprintf("; line %d has a no-break space (U+00A0), where YAML needs a plain one", number)
		case bytes.HasPrefix(content, []byte("```")):
			return fmt.Sprintf("; remove the Markdown fence on line %d", number)
		}
	}
	return ""
}
