package schema

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// maxListedOptions bounds the sections of a JSON Schema, in which a definition can be reached by very many paths.
// The deepest are left out. Validation does not depend on them.
const maxListedOptions = 20_000

// The steps of a Section's path that are not a key of the schema's.
const (
	// AnyItem stands for each item of a list.
	AnyItem = "[]"
	// AnyKey stands for each key of a map whose keys the user chooses.
	AnyKey = "*"
)

// shape is every schema that may apply to one value, through references and combinations.
type shape []*jsonschema.Schema

func shapeOf(schemas ...*jsonschema.Schema) shape {
	var all shape
	seen := map[*jsonschema.Schema]bool{nil: true}
	for queue := slices.Clone(schemas); len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if seen[s] {
			continue
		}
		seen[s] = true
		all = append(all, s)
		queue = append(queue, s.Ref, s.Then, s.Else)
		queue = append(queue, slices.Concat(s.AllOf, s.AnyOf, s.OneOf)...)
	}
	return all
}

// keys returns the keys that a map of this shape is known to have, sorted.
func (sh shape) keys() []string {
	var keys []string
	for _, s := range sh {
		keys = slices.AppendSeq(keys, maps.Keys(s.Properties))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// member returns the schemas of a key's value.
func (sh shape) member(key string) []*jsonschema.Schema {
	var found []*jsonschema.Schema
	for _, s := range sh {
		if s.Properties[key] != nil {
			found = append(found, s.Properties[key])
		}
	}
	if found == nil {
		return sh.otherMembers()
	}
	return found
}

// otherMembers returns the schemas of the values whose keys are not listed.
func (sh shape) otherMembers() []*jsonschema.Schema {
	var found []*jsonschema.Schema
	for _, s := range sh {
		if other, ok := s.AdditionalProperties.(*jsonschema.Schema); ok {
			found = append(found, other)
		}
		found = slices.AppendSeq(found, maps.Values(s.PatternProperties))
	}
	slices.SortFunc(found, func(a, b *jsonschema.Schema) int { return strings.Compare(a.Location, b.Location) })
	return found
}

// items returns the schemas of a list's items.
func (sh shape) items() []*jsonschema.Schema {
	var found []*jsonschema.Schema
	for _, s := range sh {
		earlyDraft, _ := s.Items.(*jsonschema.Schema)
		item := cmp.Or(s.Items2020, earlyDraft)
		if item != nil {
			found = append(found, item)
		}
	}
	return found
}

// option describes a value of this shape. The nearest schema that says something is believed.
func (sh shape) option(name string) *Option {
	option := &Option{Name: name}
	var types []string
	for _, s := range sh {
		option.Help = cmp.Or(option.Help, strings.TrimSpace(s.Description), s.Title)
		option.Min = cmp.Or(option.Min, decimal(s.Minimum))
		option.Max = cmp.Or(option.Max, decimal(s.Maximum))
		option.Deprecated = option.Deprecated || s.Deprecated
		option.Secret = option.Secret || s.WriteOnly
		if option.Default == nil && s.Default != nil && *s.Default != nil {
			option.Default = []string{plainJSON(*s.Default)}
		}
		if s.Types != nil {
			types = append(types, s.Types.ToStrings()...)
		}
		if s.Enum != nil {
			for _, value := range s.Enum.Values {
				option.Choices = append(option.Choices, Choice{Value: plainJSON(value)})
			}
		}
	}
	option.Type = Type(cmp.Or(typeNames(types), "any"))
	return option
}

// typeNames joins JSON Schema's names for types, as in "integer or string".
func typeNames(types []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(types))), " or ")
}

func decimal(number *big.Rat) string {
	if number == nil {
		return ""
	}
	digits, _ := number.FloatPrec()
	return number.FloatString(digits)
}

// plainJSON writes a schema's value, with no quotes around a string or a number.
func plainJSON(value any) string {
	switch value.(type) {
	case nil, []any, map[string]any:
		encoded, _ := json.Marshal(value, json.Deterministic(true)) // It was decoded from JSON.
		return string(encoded)
	}
	return fmt.Sprint(value)
}

// jsonSections lists a JSON Schema's maps, nearest the top first.
func jsonSections(root *jsonschema.Schema) []*Section {
	type visit struct {
		path  []string
		shape shape
		// above are the schemas with keys on the way here. A definition that holds itself is listed once.
		above []*jsonschema.Schema
	}
	sections := map[string]*Section{}
	budget := maxListedOptions
	for queue := []visit{{shape: shapeOf(root)}}; len(queue) > 0 && budget > 0; queue = queue[1:] {
		v := queue[0]
		fresh := slices.DeleteFunc(slices.Clone(v.shape), func(s *jsonschema.Schema) bool {
			return slices.Contains(v.above, s)
		})
		above := slices.Concat(v.above, fresh)
		descend := func(step string, schemas []*jsonschema.Schema) shape {
			inner := shapeOf(schemas...)
			if len(inner) > 0 {
				queue = append(queue, visit{append(slices.Clip(v.path), step), inner, above})
				budget--
			}
			return inner
		}

		name := sectionPath(v.path)
		for _, key := range fresh.keys() {
			if sections[name] == nil {
				sections[name] = &Section{
					Name:   name,
					Help:   v.shape.option("").Help,
					Path:   v.path,
					byName: map[string]*Option{},
				}
			}
			// A value that is either a map or a list of maps is visited twice.
			section, option := sections[name], descend(key, fresh.member(key)).option(key)
			if section.byName[key] == nil {
				section.Options, section.byName[key] = append(section.Options, option), option
			}
		}
		descend(AnyItem, fresh.items())
		descend(AnyKey, fresh.otherMembers())
	}
	return slices.SortedFunc(maps.Values(sections), func(a, b *Section) int { return strings.Compare(a.Name, b.Name) })
}

// sectionPath joins a path with dots. A list's items go by the name of the list.
func sectionPath(path []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(path), func(step string) bool { return step == AnyItem }), ".")
}
