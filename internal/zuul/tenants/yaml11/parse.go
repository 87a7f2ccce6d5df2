package yaml11

import (
	"bytes"
	"fmt"
	"regexp"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/inlay-k8s/inlay/internal/text"
	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

// Document is a parsed file.
type Document struct {
	// Root is null for an empty file. Aliases and merge keys are expanded, and no two nodes share anything.
	Root Node
	// Repeats are keys written twice in a map. As in PyYAML, the last value counts.
	Repeats []*yamldoc.Error
	// Refusals are things whose meaning is clear, but which would stop PyYAML from loading these very bytes.
	Refusals []*yamldoc.Error
}

// Parse reads YAML or JSON with at most one document that is not empty. Its error is a *yamldoc.Error.
func Parse(file string, data []byte) (*Document, error) {
	roots, repeats, err := yamldoc.ParseWithRepeats(file, data)
	switch {
	case err != nil:
		return nil, err
	case len(roots) == 0:
		return &Document{Root: Node{File: &file}}, nil
	case len(roots) > 1:
		return nil, yamldoc.Errorf(file, roots[1], "a second document starts here, but the file must hold only one")
	}
	c := converter{file: &file, anchors: map[string]int{}, shared: map[*yaml.Node]bool{}}
	c.checkBytes(data, roots[0])
	c.findAnchors(roots[0], false)
	root := c.convert(roots[0])
	if c.err != nil {
		return nil, c.err
	}
	return &Document{Root: root, Repeats: repeats, Refusals: c.refusals}, nil
}

type converter struct {
	file     *string
	anchors  map[string]int      // the line of each
	shared   map[*yaml.Node]bool // the lists that an alias can reach
	refusals []*yamldoc.Error
	err      error
}

func (c *converter) refuse(line int, message string) {
	c.refusals = append(c.refusals, &yamldoc.Error{File: *c.file, Line: line, Message: message})
}

func (c *converter) checkBytes(data []byte, root *yaml.Node) {
	if !utf8.Valid(data) {
		c.refuse(0, "is not UTF-8; save it as UTF-8")
	}
	number, markers := 0, 0
	for line := range bytes.Lines(text.Decode(data)) {
		number++
		indent := line[:len(line)-len(bytes.TrimLeft(line, " \t-"))]
		if root.Style&yaml.FlowStyle == 0 && bytes.IndexByte(indent, '\t') >= 0 {
			c.refuse(number, "this line is indented with a tab; use spaces")
		}
		rest, ok := bytes.CutPrefix(line, []byte("---"))
		if ok && (len(rest) == 0 || rest[0] <= ' ') {
			markers++
			if markers > 1 || number > root.Line {
				c.refuse(number, "this --- adds an empty document, but the file must hold only one; remove it")
			}
		}
	}
}

var anchorName = regexp.MustCompile(`^[\w-]+$`)

func (c *converter) findAnchors(n *yaml.Node, anchored bool) {
	anchored = anchored || n.Anchor != ""
	if anchored && n.Kind == yaml.SequenceNode {
		c.shared[n] = true
	}
	if first, repeated := c.anchors[n.Anchor]; repeated {
		c.refuse(n.Line, fmt.Sprintf("anchor %q is also defined on line %d; rename one", n.Anchor, first))
	} else if n.Anchor != "" {
		c.anchors[n.Anchor] = n.Line
		if !anchorName.MatchString(n.Anchor) {
			c.refuse(n.Line, fmt.Sprintf("anchor %q may hold only letters, digits, - and _", n.Anchor))
		}
	}
	for _, child := range n.Content {
		c.findAnchors(child, anchored)
	}
}

var tags = map[string]Kind{
	"!!null": Null, "!!bool": Bool, "!!int": Int, "!!float": Float, "!!str": Text, "!!seq": List, "!!map": Map,
}

func (c *converter) convert(from *yaml.Node) Node {
	from = yamldoc.Resolve(from)
	n := Node{Kind: Text, Line: int32(from.Line), File: c.file, Text: from.Value}
	tagged := from.Style&yaml.TaggedStyle != 0
	switch {
	case from.Kind == yaml.SequenceNode:
		n.Kind, n.Items = List, make([]Node, len(from.Content))
		for i, item := range from.Content {
			// The parser's nodes are three times the size of ours, so a large file must not be held in both forms.
			n.Items[i] = c.convert(item)
			if !c.shared[from] {
				from.Content[i] = nil
			}
		}
	case from.Kind == yaml.MappingNode:
		pairs := yamldoc.Pairs(from)
		n.Kind, n.Items = Map, make([]Node, 0, 2*len(pairs))
		for _, pair := range pairs {
			n.Items = append(n.Items, c.convert(pair.Key), c.convert(pair.Value))
		}
	case from.Style == 0 || tagged && from.Tag != "!!str":
		n.Kind = resolve(from.Value)
	}
	kind, known := tags[from.Tag]
	if tagged && (!known || kind != n.Kind) && c.err == nil {
		c.err = yamldoc.Errorf(*c.file, from,
			"the tag %q is not supported here; remove it, or quote text that starts with !", from.Tag)
	}
	return n
}
