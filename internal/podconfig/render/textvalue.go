package render

import (
	"cmp"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// textValue is text, and whether it may be shown.
type textValue struct {
	segments format.Text
	// secretLabel is what messages call the value if it must not be shown.
	secretLabel string
}

func inline(s string) textValue  { return textValue{segments: format.Inline(s)} }
func literal(s string) textValue { return textValue{segments: format.Literal(s)} }

func (t textValue) String() string { return t.segments.String() }

func (t textValue) describe() string { return describe(t.String(), t.secretLabel) }

func (t textValue) references() []format.Segment { return t.segments.References() }

func (t *textValue) append(more ...textValue) {
	for _, other := range more {
		t.segments = append(t.segments, other.segments...)
		t.secretLabel = cmp.Or(t.secretLabel, other.secretLabel)
	}
}

func join(items []textValue, separator string) textValue {
	var joined textValue
	for i, item := range items {
		if i > 0 {
			joined.append(literal(separator))
		}
		joined.append(item)
	}
	return joined
}
