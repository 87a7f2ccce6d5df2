package render

import (
	"bytes"
	"errors"

	"github.com/inlay-k8s/inlay/internal/text"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

func isJSON(content []byte) bool {
	return jsontext.Value(text.Decode(content)).IsValid(jsontext.AllowDuplicateNames(true))
}

const notJSON = "not valid JSON, which has no comments, trailing commas or bare words"

// jsonError finds the line at which content stops being JSON. The library's own message would quote it.
func jsonError(content []byte) error {
	content = text.Decode(content)
	value := jsontext.Value(bytes.Clone(content))
	fault := &yamldoc.Error{Message: notJSON}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](value.Format(jsontext.AllowDuplicateNames(true))); ok {
		fault.Line = 1 + bytes.Count(content[:syntax.ByteOffset], []byte("\n"))
	}
	return fault
}

// writeJSON writes a tree that came from JSON, so that its numbers keep every digit.
func writeJSON(root *yaml.Node) ([]byte, error) {
	var out bytes.Buffer
	err := encodeJSON(jsontext.NewEncoder(&out, jsontext.WithIndent("  ")), root)
	return out.Bytes(), err
}

func encodeJSON(encoder *jsontext.Encoder, n *yaml.Node) error {
	begin, end := jsontext.BeginArray, jsontext.EndArray
	switch {
	case n.Kind == yaml.MappingNode:
		begin, end = jsontext.BeginObject, jsontext.EndObject
	case n.Kind == yaml.SequenceNode:
	case !isString(n):
		return encoder.WriteValue(jsontext.Value(n.Value))
	default:
		return encoder.WriteToken(jsontext.String(n.Value))
	}
	if err := encoder.WriteToken(begin); err != nil {
		return err
	}
	for _, child := range n.Content {
		if err := encodeJSON(encoder, child); err != nil {
			return err
		}
	}
	return encoder.WriteToken(end)
}
