package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/inlay-k8s/inlay/internal/text"
)

// maxChoicesBytes keeps a long list of choices from filling a message.
const maxChoicesBytes = 300

// Violation is one way in which a value breaks a JSON Schema.
type Violation struct {
	// Path leads to the value. A list's item has its index.
	Path []string
	// Message completes a sentence about the value ("is below the minimum 1"). It quotes only the schema.
	Message string
	// UnknownKey says that the fault is the last key of Path, whatever its value.
	UnknownKey bool
	// WrongType says that no value of this type would do.
	WrongType bool

	// wanted are the types that would.
	wanted []string
}

// Validate checks a value, as encoding/json decodes one, against a JSON Schema. The violations are sorted by path.
func (s *Schema) Validate(value any) []Violation {
	failure, failed := errors.AsType[*jsonschema.ValidationError](s.json.Validate(value))
	if !failed {
		return nil
	}
	found := violations(failure)
	slices.SortFunc(found, func(a, b Violation) int {
		return cmp.Or(slices.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message))
	})
	return found
}

func violations(failure *jsonschema.ValidationError) []Violation {
	path := failure.InstanceLocation
	unknown := func(key string) Violation {
		return Violation{Path: append(slices.Clip(path), key), Message: "is not allowed", UnknownKey: true}
	}
	var found []Violation
	switch k := failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range failure.Causes {
			found = append(found, violations(cause)...)
		}
	case *kind.AnyOf, *kind.OneOf:
		found = closestAlternative(failure)
	case *kind.AdditionalProperties:
		for _, key := range k.Properties {
			found = append(found, unknown(key))
		}
	case *kind.Type:
		found = []Violation{wrongType(path, k.Want)}
	}
	if len(found) == 0 {
		found = []Violation{{Path: path, Message: brokenRule(failure.ErrorKind)}}
	}
	return found
}

func wrongType(path, wanted []string) Violation {
	return Violation{Path: path, Message: "is not of type " + typeNames(wanted), WrongType: true, wanted: wanted}
}

// closestAlternative returns the violations of the alternative that was most likely meant: among those
// that take the value's type, the one that it breaks least.
func closestAlternative(failure *jsonschema.ValidationError) []Violation {
	var closest []Violation
	var wanted []string
	for _, cause := range failure.Causes {
		found := violations(cause)
		switch first := found[0]; {
		case first.WrongType && len(first.Path) == len(failure.InstanceLocation):
			wanted = append(wanted, first.wanted...)
		case closest == nil || len(found) < len(closest):
			closest = found
		}
	}
	if closest == nil && wanted != nil {
		return []Violation{wrongType(failure.InstanceLocation, wanted)}
	}
	return closest
}

// brokenRule stands in for the library's messages, which quote the value.
func brokenRule(rule jsonschema.ErrorKind) string {
	switch k := rule.(type) {
	case *kind.Enum:
		choices := make([]string, len(k.Want))
		for i, choice := range k.Want {
			choices[i] = strconv.Quote(plainJSON(choice))
		}
		return "is not one of " + text.Clip(strings.Join(choices, ", "), maxChoicesBytes)
	case *kind.Const:
		return fmt.Sprintf("is not %q", text.Clip(plainJSON(k.Want), maxChoicesBytes))
	case *kind.Minimum:
		return "is below the minimum " + decimal(k.Want)
	case *kind.Maximum:
		return "is above the maximum " + decimal(k.Want)
	case *kind.ExclusiveMinimum:
		return "is not above " + decimal(k.Want)
	case *kind.ExclusiveMaximum:
		return "is not below " + decimal(k.Want)
	case *kind.MultipleOf:
		return "is not a multiple of " + decimal(k.Want)
	case *kind.Pattern:
		return fmt.Sprintf("does not match the pattern %#q", k.Want)
	case *kind.Format:
		return fmt.Sprintf("is not in the format %q", k.Want)
	case *kind.MinLength:
		return fmt.Sprintf("is shorter than %d characters", k.Want)
	case *kind.MaxLength:
		return fmt.Sprintf("is longer than %d characters", k.Want)
	case *kind.MinItems:
		return fmt.Sprintf("has fewer than %d items", k.Want)
	case *kind.MaxItems:
		return fmt.Sprintf("has more than %d items", k.Want)
	case *kind.UniqueItems:
		return "has the same item twice"
	case *kind.Required:
		return fmt.Sprintf("lacks the required keys %q", k.Missing)
	case *kind.DependentRequired:
		return fmt.Sprintf("lacks the keys %q, which go with %q", k.Missing, k.Prop)
	case *kind.FalseSchema, *kind.Not:
		return "is not allowed"
	}
	return "breaks the rule " + strings.Join(rule.KeywordPath(), "/")
}
