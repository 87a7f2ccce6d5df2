package render

import (
	"bytes"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/inlay-k8s/inlay/internal/text"

	"go.yaml.in/yaml/v4"

	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

var (
	errSeveralDocuments = errors.New("it holds several documents")
	errExpandsTooFar    = errors.New("its aliases expand past the limit of 1 MiB")
)

// parseTree returns a file's one document, with aliases and merge keys expanded.
func parseTree(content []byte, json bool) (*yaml.Node, []*yamldoc.Error, error) {
	if json && len(bytes.TrimSpace(content)) > 0 && !isJSON(content) {
		return nil, nil, jsonError(content)
	}
	roots, repeats, err := yamldoc.ParseWithRepeats("", content)
	switch {
	case err != nil || len(roots) == 0:
		return nil, nil, err
	case len(roots) > 1:
		return nil, nil, errSeveralDocuments
	}
	budget := MaxBytes
	root := expand(roots[0], &budget)
	if budget < 0 {
		return nil, nil, errExpandsTooFar
	}
	return root, repeats, nil
}

// expand copies a tree without its anchors and comments. It gives up once budget,
// which counts less than the bytes that the tree takes to write, is spent.
func expand(n *yaml.Node, budget *int) *yaml.Node {
	n = yamldoc.Resolve(n)
	// A plain scalar stays plain and keeps its spelling, so each reader resolves it as before.
	copied := &yaml.Node{Kind: n.Kind, Tag: n.Tag, Value: n.Value, Line: n.Line, Style: n.Style & yaml.TaggedStyle}
	if *budget -= 1 + len(n.Value); *budget < 0 {
		return copied
	}
	switch n.Kind {
	case yaml.MappingNode:
		for _, pair := range yamldoc.Pairs(n) {
			copied.Content = append(copied.Content, expand(pair.Key, budget), expand(pair.Value, budget))
		}
	case yaml.SequenceNode:
		for _, item := range n.Content {
			copied.Content = append(copied.Content, expand(item, budget))
		}
	default:
		switch {
		case n.Style&^yaml.TaggedStyle != 0 || strings.Contains(n.Value, "\n"):
			copied.Style |= yaml.DoubleQuotedStyle
		case n.Value == "" && n.Tag == "!!null":
			copied.Value = "null"
		}
	}
	return copied
}

// Readers of YAML 1.1 and 1.2 disagree on plain text; none takes these for anything but a string.
var (
	plainWord    = regexp.MustCompile(`^[A-Za-z_/][\w./-]*$`)
	reservedWord = regexp.MustCompile(`^(?i)(y|n|yes|no|on|off|true|false|null|_[\d_.]*)$`)
)

func stringNode(s string, quote bool) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s}
	if quote || !plainWord.MatchString(s) || reservedWord.MatchString(s) {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

func isString(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!str" }

// leadingComments may mean something to the reader, as #cloud-config does.
var leadingComments = regexp.MustCompile(`^(#[^\n\x{85}\x{2028}\x{2029}]*\n)*`)

func writeYAML(base []byte, root *yaml.Node) ([]byte, error) {
	// Dump strips the tags from the tree that it is given.
	unlimited := math.MaxInt
	body, err := yaml.Dump(expand(root, &unlimited), yaml.WithIndent(2), yaml.WithLineWidth(-1))
	head := leadingComments.FindString(lineEnds.Replace(string(text.Decode(base))) + "\n")
	return append([]byte(head), body...), err
}

// flowText gives a tree as one line, the same for each spelling of a string.
func flowText(n *yaml.Node) string { return string(appendFlow(nil, n)) }

func appendFlow(out []byte, n *yaml.Node) []byte {
	if n.Style&yaml.TaggedStyle != 0 && !isString(n) {
		out = append(out, printable(n.Tag)+" "...)
	}
	switch {
	case isString(n):
		return strconv.AppendQuote(out, n.Value)
	case n.Kind == yaml.ScalarNode:
		return append(out, printable(n.Value)...)
	}
	brackets := "[]"
	if n.Kind == yaml.MappingNode {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 1 {
			out = append(out, ": "...)
		} else if i > 0 {
			out = append(out, ", "...)
		}
		out = appendFlow(out, child)
	}
	return append(out, brackets[1])
}
