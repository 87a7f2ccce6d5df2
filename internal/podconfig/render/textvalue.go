package render

import "strings"

// textValue is a value that remembers which of its segments a format may interpret.
type textValue struct {
	segments []segment
	// secretLabel is what messages call the value if it must not be shown.
	secretLabel string
}

type segment struct {
	text string
	// literal says that no reference is looked for in it.
	literal bool
	// reference is the option that the segment stands for, once a syntax has found it.
	reference string
}

func inline(s string) textValue  { return textValue{segments: []segment{{text: s}}} }
func literal(s string) textValue { return textValue{segments: []segment{{text: s, literal: true}}} }

func (t textValue) String() string {
	var b strings.Builder
	for _, p := range t.segments {
		b.WriteString(p.text)
	}
	return b.String()
}

func (t textValue) describe() string { return describe(t.String(), t.secretLabel) }

func (t *textValue) append(more ...textValue) {
	for _, other := range more {
		t.segments = append(t.segments, other.segments...)
		if t.secretLabel == "" {
			t.secretLabel = other.secretLabel
		}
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
