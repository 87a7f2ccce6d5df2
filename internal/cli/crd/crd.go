package crd

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/inlay-k8s/inlay/internal/text"
)

// Rule is the part of a CRD's schema that decoding into the Go types does not enforce.
type Rule struct {
	Properties map[string]*Rule `json:"properties,omitempty"`
	Values     *Rule            `json:"additionalProperties,omitempty"`
	Items      *Rule            `json:"items,omitempty"`

	Required  []string `json:"required,omitempty"`
	Enum      []string `json:"enum,omitempty"`
	Pattern   string   `json:"pattern,omitempty"`
	MinLength int      `json:"minLength,omitzero"`
	MaxLength *int     `json:"maxLength,omitzero"`
	Minimum   *float64 `json:"minimum,omitzero"`
	Maximum   *float64 `json:"maximum,omitzero"`
	// ListType is "set" for items that must differ, and "map" for items whose ListKeys must.
	ListType string   `json:"x-kubernetes-list-type,omitempty"`
	ListKeys []string `json:"x-kubernetes-list-map-keys,omitempty"`
}

// Fault is a broken rule. Its Path starts below spec.
type Fault struct{ Path, Message string }

//go:embed rules.json
var rulesJSON []byte

// specs holds the rule for each kind's spec.
var specs = sync.OnceValue(func() (rules map[string]*Rule) {
	utilruntime.Must(json.Unmarshal(rulesJSON, &rules))
	return rules
})

// Check returns the faults of an object that has been decoded into its Go type without error.
func Check(kind string, object jsontext.Value) []Fault {
	spec := members(object)["spec"]
	if spec == nil {
		return []Fault{{"spec", "is missing"}}
	}
	var c checker
	c.check(specs()[kind], "", spec)
	return c.faults
}

// members leaves out nulls, as the API server does.
func members(object jsontext.Value) map[string]jsontext.Value {
	all := decode[map[string]jsontext.Value](object)
	maps.DeleteFunc(all, func(_ string, value jsontext.Value) bool { return value.Kind() == 'n' })
	return all
}

func decode[T any](value jsontext.Value) (decoded T) {
	_ = json.Unmarshal(value, &decoded) // The object's Go type has vouched for the kind of each value.
	return decoded
}

type checker struct{ faults []Fault }

func (c *checker) refuse(path, format string, args ...any) {
	c.faults = append(c.faults, Fault{strings.TrimPrefix(path, "."), fmt.Sprintf(format, args...)})
}

func (c *checker) check(rule *Rule, path string, value jsontext.Value) {
	if rule == nil {
		return
	}
	switch value.Kind() {
	case '{':
		c.object(rule, path, members(value))
	case '[':
		c.list(rule, path, decode[[]jsontext.Value](value))
	case '"':
		c.text(rule, path, decode[string](value))
	case '0':
		number := decode[float64](value)
		if rule.Minimum != nil && number < *rule.Minimum {
			c.refuse(path, "%s is below the minimum %.0f", value, *rule.Minimum)
		} else if rule.Maximum != nil && number > *rule.Maximum {
			c.refuse(path, "%s is above the maximum %.0f", value, *rule.Maximum)
		}
	}
}

func (c *checker) object(rule *Rule, path string, fields map[string]jsontext.Value) {
	for _, name := range rule.Required {
		if fields[name] == nil {
			c.refuse(path+"."+name, "is missing")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		c.check(cmp.Or(rule.Properties[name], rule.Values), path+"."+name, fields[name])
	}
}

func (c *checker) list(rule *Rule, path string, items []jsontext.Value) {
	seen := map[string]bool{}
	for i, item := range items {
		at := fmt.Sprintf("%s[%d]", path, i)
		c.check(rule.Items, at, item)

		var identity []string
		if rule.ListType == "set" {
			identity = []string{string(item)}
		}
		for _, key := range rule.ListKeys {
			identity = append(identity, key, string(members(item)[key]))
		}
		id := strings.Join(identity, " ")
		if id != "" && seen[id] {
			c.refuse(at, "repeats %s", id)
		}
		seen[id] = true
	}
}

func (c *checker) text(rule *Rule, path, value string) {
	switch length := utf8.RuneCountInString(value); {
	case len(rule.Enum) > 0 && !slices.Contains(rule.Enum, value):
		c.refuse(path, "%q is not one of %s%s", value, strings.Join(rule.Enum, ", "), text.Hint(value, rule.Enum))
	case length < rule.MinLength:
		c.refuse(path, "has %d characters, and needs at least %d", length, rule.MinLength)
	case rule.MaxLength != nil && length > *rule.MaxLength:
		c.refuse(path, "has %d characters, and may have %d", length, *rule.MaxLength)
	case rule.Pattern != "" && !regexp.MustCompile(rule.Pattern).MatchString(value):
		c.refuse(path, "%q does not match %s", value, rule.Pattern)
	}
}
