package yamldoc

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

// composeJSON builds trees from a stream of JSON objects or arrays, and reports false for any other text.
// YAML parsers refuse some valid JSON, such as the surrogate pairs that Python writes.
func composeJSON(data []byte) ([]*yaml.Node, bool) {
	text := bytes.TrimLeft(data, " \t\r\n")
	if len(text) == 0 || text[0] != '{' && text[0] != '[' {
		return nil, false
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))
	stream := &yaml.Node{}
	open := []*yaml.Node{stream}
	line, counted := 1, int64(0)
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return stream.Content, errors.Is(err, io.EOF)
		}
		kind := token.Kind()
		if kind == '}' || kind == ']' {
			open = open[:len(open)-1]
			continue
		}
		line += bytes.Count(data[counted:decoder.InputOffset()], []byte("\n"))
		counted = decoder.InputOffset()

		n := jsonNode(token)
		n.Line = line
		parent := open[len(open)-1]
		parent.Content = append(parent.Content, n)
		if n.Kind != yaml.ScalarNode {
			open = append(open, n)
		}
	}
}

func jsonNode(token jsontext.Token) *yaml.Node {
	switch token.Kind() {
	case '{':
		return &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Style: yaml.FlowStyle}
	case '[':
		return &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Style: yaml.FlowStyle}
	}
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: token.String()}
	switch kind := token.Kind(); {
	case kind == '"':
		n.Tag, n.Style = "!!str", yaml.DoubleQuotedStyle
	case kind == 'n':
		n.Tag = "!!null"
	case kind == 't' || kind == 'f':
		n.Tag = "!!bool"
	case strings.ContainsAny(n.Value, ".eE"):
		n.Tag = "!!float"
	default:
		n.Tag = "!!int"
	}
	return n
}
