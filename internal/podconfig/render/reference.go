package render

import (
	"fmt"
	"slices"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// cycles finds the options whose references never end.
type cycles struct {
	targets func(format.Key) []format.Key
	// endless is also true for an option that is being visited.
	endless map[format.Key]bool
}

func (c cycles) reachedFrom(key format.Key) bool {
	if endless, seen := c.endless[key]; seen {
		return endless
	}
	c.endless[key] = true
	endless := slices.ContainsFunc(c.targets(key), c.reachedFrom)
	c.endless[key] = endless
	return endless
}

const endlessReferences = "its references lead in a circle, so the service cannot read it; write the value out in full"

// offerLiteral ends a message about a reference that may not have been meant as one.
func offerLiteral(e *entry, x *format.References, value textValue) string {
	switch {
	case e.at.line > 0:
		return fmt.Sprintf("write %s for a plain %s", x.Escaped, x.Mark)
	case e.secretLabel != "":
		return "if it is plain text, move it to the template's values"
	}
	return fmt.Sprintf("if it is plain text, write {literal: %s}", value.describe())
}

// describeReference names a reference, unless it is part of a hidden line. In a value
// that a layer gave, references are only ever found in the inline segments.
func describeReference(e *entry, reference format.Segment) string {
	if e.secretLabel != "" && (e.at.line > 0 || e.edited) {
		return "a reference in " + e.secretLabel
	}
	return format.Printable(reference.Text)
}
