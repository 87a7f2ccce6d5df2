package yamldoc

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Format writes a JSON object or array as block YAML, in the same order, such that JSON reads the same value back.
func Format(data []byte) ([]byte, error) {
	roots, ok := composeJSON(data)
	if !ok || len(roots) != 1 {
		return nil, errors.New("only one JSON object or array can be written as YAML")
	}
	restyle(roots[0])
	return yaml.Dump(roots[0], yaml.WithLineWidth(-1))
}

func restyle(n *yaml.Node) {
	n.Style = 0
	if n.Tag != "!!str" {
		n.Tag = ""
	} else if needsQuotes(n.Value) {
		n.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range n.Content {
		restyle(child)
	}
}

// needsQuotes covers what the library's YAML 1.2 rules leave bare but kubectl reads as something else,
// and text that does not survive as a literal block.
func needsQuotes(text string) bool {
	_, isString, _ := plain(text)
	return !isString || text == "<<" ||
		strings.ContainsAny(text[:1], "\t\n ") || strings.ContainsAny(text, "\u0085\u2028\u2029")
}
