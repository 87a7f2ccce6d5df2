package schema

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAJSONSchemasMapsAreSections(t *testing.T) {
	s := load(t, `
$schema: http://json-schema.org/draft-07/schema#
definitions:
  route: {properties: {to: {type: string}, routes: {items: {$ref: "#/definitions/route"}}}}
properties:
  port: {type: [integer, string], default: 80, minimum: 0.5, description: The port.}
  route: {$ref: "#/definitions/route"}
  sinks: {additionalProperties: {oneOf: [{properties: {a: {enum: [x, 1]}}}, {properties: {b: true}}]}}
`)
	var got []string
	for key, o := range s.options() {
		got = append(got, fmt.Sprintf("%s %s%v%s%v%s", s.OptionName(key), o.Type, o.Default, o.Min, o.Choices, o.Help))
	}
	const want = "port integer or string[80]0.5[]The port.|route any[][]|sinks any[][]|" +
		"route.routes any[][]|route.to string[][]|sinks.*.a any[][{x } {1 }]|sinks.*.b any[][]"
	if strings.Join(got, "|") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, "|"), want)
	}
	if keys := fmt.Sprint(s.KeysAt([]string{"route", "routes", "0", "routes", "3"})); keys != "[routes to]" {
		t.Errorf("a nested route has the keys %s", keys)
	}
}

func TestAJSONSchemaLoadsNoOtherDocument(t *testing.T) {
	other := filepath.Join(t.TempDir(), "other.json")
	if err := os.WriteFile(other, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	for document, want := range map[string]string{
		`{"$ref": "file://` + other + `"}`:             "Inlay loads no other document",
		`{"$ref": "other.json", /* c */}`:              "Inlay loads no other document",
		`{"$schema": "file://` + other + `"}`:          "Inlay loads no other document",
		`{"properties": {"a": {"type": "text"}}}`:      "/properties/a/type",
		`{"properties": {"a": {"pattern": "(?!x)."}}}`: "regexp",
		`{"$schema": "x", "a": [`:                      "the JSON Schema cannot be read",
		`{"kind": "ConfigMap"}`:                        "neither a JSON Schema",
	} {
		if _, err := Import("s", []byte(document)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", document, err, want)
		}
	}
}

func TestAJSONSchemaWithEndlessPathsLoadsQuickly(t *testing.T) {
	var definitions []string
	for i := range 40 {
		definitions = append(definitions, fmt.Sprintf(
			`"d%d": {"properties": {"a": {"$ref": "#/$defs/d%[2]d"}, "b": {"$ref": "#/$defs/d%[2]d"}}}`, i, i+1))
	}
	start := time.Now()
	s := load(t, `{"$ref": "#/$defs/d0", "$defs": {"d40": true, `+strings.Join(definitions, ",")+`}}`)
	if len(s.Sections()) > maxListedOptions || time.Since(start) > time.Minute {
		t.Errorf("%d sections in %s", len(s.Sections()), time.Since(start))
	}
}
