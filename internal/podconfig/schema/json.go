package schema

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/jsonc"
)

// jsonSchemaURL is the address that the library needs for a schema. Nothing is ever loaded from it.
const jsonSchemaURL = "inlay:///schema.json"

// jsonSchemaKeywords tell a JSON Schema from any other document, all of which the standard would accept as one.
var jsonSchemaKeywords = []string{"$schema", "$ref", "properties", "items", "allOf", "anyOf", "oneOf"}

var errNotASchema = errors.New(
	"this is neither a JSON Schema nor the output of oslo-config-generator with --format json or --format yaml")

// IsJSON reports whether s is a JSON Schema, which describes a YAML, JSON or TOML file.
// Each of its maps is then a Section, whose name is the dotted path to it.
func (s *Schema) IsJSON() bool { return s.json != nil }

// readJSONSchema returns the JSON of a schema that is written in JSON, with or without comments, or in YAML.
func readJSONSchema(content []byte) (jsontext.Value, error) {
	document := jsontext.Value(jsonc.ToJSON(content))
	if !document.IsValid() {
		var err error
		document, err = yamlToJSON(content)
		if err != nil && bytes.Contains(content, []byte("$schema")) {
			return nil, fmt.Errorf("the JSON Schema cannot be read: %w", err)
		}
	}
	var members map[string]jsontext.Value
	err := json.Unmarshal(document, &members)
	has := func(keyword string) bool { return members[keyword] != nil }
	if err != nil || !slices.ContainsFunc(jsonSchemaKeywords, has) {
		return nil, errNotASchema
	}
	err = document.Compact()
	return document, err
}

func compileJSON(document jsontext.Value) (*jsonschema.Schema, error) {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	// The default loader reads local files. This one has no scheme, and so reads nothing.
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	err = compiler.AddResource(jsonSchemaURL, value)
	if err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(jsonSchemaURL)
	if remote, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return nil, fmt.Errorf("it refers to %s, and Inlay loads no other document; copy that schema into $defs",
			remote.URL)
	}
	return compiled, err
}

// OptionsOn returns the options that a file's keys lead through: for oslo, the one that a section and a name make.
func (s *Schema) OptionsOn(keys []string) []Key {
	if !s.IsJSON() {
		return []Key{{Section: keys[0], Name: keys[1]}}
	}
	var options []Key
	var path []string
	for _, key := range keys {
		name := Key{Section: sectionPath(path), Name: key}
		if s.option(name) == nil {
			key = AnyKey
		} else {
			options = append(options, name)
		}
		path = append(path, key)
	}
	return options
}

// KeysAt returns the keys that a JSON Schema lists for the map at a path, in which a list's item has its index.
func (s *Schema) KeysAt(path []string) []string {
	current := shapeOf(s.json)
	for _, step := range path {
		current = shapeOf(append(current.member(step), current.items()...)...)
	}
	return current.keys()
}
