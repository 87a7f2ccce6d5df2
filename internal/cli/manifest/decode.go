package manifest

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v4"

	"github.com/inlay-k8s/inlay/internal/text"
	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

// Decode fills a typed object. It reports every field that the type lacks, with its line and the nearest name.
// No error quotes a value.
func (d Document) Decode(into any) error {
	return errors.Join(append(d.unknownFields(d.Node, reflect.TypeOf(into), ""), d.DecodeKnown(into))...)
}

// DecodeKnown is Decode for objects that may be newer than their Go type: it skips unknown fields.
func (d Document) DecodeKnown(into any) error {
	err := json.Unmarshal(d.JSON, into)
	mismatch, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	at, path := d.Node, ""
	for token := range mismatch.JSONPointer.Tokens() {
		if i, err := strconv.Atoi(token); err == nil && at.Kind == yaml.SequenceNode {
			at, path = yamldoc.Resolve(at.Content[i]), fmt.Sprintf("%s[%d]", path, i)
		} else if next := yamldoc.Get(at, token); next != nil {
			at, path = next, join(path, token)
		}
	}
	return d.errorAt(at, path+" must be "+describe(mismatch.GoType))
}

func describe(t reflect.Type) string {
	switch {
	case t == nil:
		return "of another type"
	case decodesItself(t):
		return "a valid " + t.Name()
	}
	switch t.Kind() {
	case reflect.String:
		return "a string; put it in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int32, reflect.Int64:
		return fmt.Sprintf("a whole number that fits in %d bits", t.Bits())
	case reflect.Map, reflect.Struct:
		return "a mapping"
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return "base64 text"
		}
		return "a list"
	default:
		return "a " + t.Kind().String()
	}
}

func decodesItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}

// unknownFields walks a node beside its type. The JSON decoder would stop at the first such field, and knows no lines.
func (d Document) unknownFields(n *yaml.Node, t reflect.Type, path string) []error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	var errs []error
	switch {
	case decodesItself(t):
	case t.Kind() == reflect.Slice && n.Kind == yaml.SequenceNode:
		for i, item := range n.Content {
			errs = append(errs, d.unknownFields(yamldoc.Resolve(item), t.Elem(), fmt.Sprintf("%s[%d]", path, i))...)
		}
	case t.Kind() == reflect.Map:
		for _, pair := range yamldoc.Pairs(n) {
			errs = append(errs, d.unknownFields(pair.Value, t.Elem(), join(path, pair.Key.Value))...)
		}
	case t.Kind() == reflect.Struct:
		known := fields(t)
		for _, pair := range yamldoc.Pairs(n) {
			name := pair.Key.Value
			if field, ok := known[name]; ok {
				errs = append(errs, d.unknownFields(pair.Value, field, join(path, name))...)
				continue
			}
			hint := text.Hint(name, slices.Collect(maps.Keys(known)))
			errs = append(errs, d.errorAt(pair.Key, fmt.Sprintf("unknown field %q%s", join(path, name), hint)))
		}
	}
	return errs
}

// fields returns a struct's fields by their JSON names, with those of its embedded structs.
func fields(t reflect.Type) map[string]reflect.Type {
	known := map[string]reflect.Type{}
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct:
			maps.Copy(known, fields(field.Type))
		case name != "" && name != "-":
			known[name] = field.Type
		}
	}
	return known
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}
