package render

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// RefKind is the kind of object that a value is read from.
type RefKind string

// The kinds.
const (
	Secret    RefKind = "Secret"
	ConfigMap RefKind = "ConfigMap"
)

// Ref names one key of a Secret or ConfigMap.
type Ref struct {
	Kind      RefKind
	Name, Key string
}

// Refs returns every key that a layer's Conf reads, sorted.
func Refs([]byte) []Ref { return nil }

// File renders a file. This first cut takes scalars and a text override.
func File(in Input) Result {
	out := append([]byte{}, in.Base...)
	for _, layer := range slices.SortedFunc(slices.Values(in.Layers), func(a, b Layer) int { return int(a.Priority) - int(b.Priority) }) {
		var conf map[string]any
		_ = json.Unmarshal(layer.Conf, &conf)
		if text, ok := conf["override"].(string); ok {
			out = []byte(text)
		}
		for _, name := range slices.Sorted(maps.Keys(conf)) {
			options, _ := conf[name].(map[string]any)
			if name == "default" {
				name = "DEFAULT"
			}
			for _, key := range slices.Sorted(maps.Keys(options)) {
				out = fmt.Appendf(out, "\n[%s]\n%s = %v\n", name, key, options[key])
			}
		}
	}
	return Result{Content: out, Format: in.Format}
}

// Stored wraps content that File did not just render, such as a base or an earlier
// revision, for Diff. If secret is set, none of its values is ever shown.
func Stored(content []byte, _ bool) Result { return Result{Content: content} }

// ChangeKind says what happens to an option.
type ChangeKind string

// The kinds of change.
const (
	Added   ChangeKind = "Added"
	Changed ChangeKind = "Changed"
	Removed ChangeKind = "Removed"
)

// Change is one option that differs between two versions of a file.
type Change struct {
	Kind ChangeKind `json:"kind"`
	// Option is "[section] option", a policy rule, a dotted path into YAML or JSON,
	// or "(content)" for a file that has no options.
	Option string `json:"option"`
	// Old and New are ready to print: one line, quoted if need be, or "(hidden)".
	Old string `json:"old,omitzero"`
	New string `json:"new,omitzero"`
}

// String gives the change as one line that starts with +, - or ~.
func (c Change) String() string { return c.Option }

// Diff returns what differs between two versions of a file, read in the format of after.
func Diff(_, _ Result) []Change { return nil }

// Import returns the JSON of a conf.<file> that renders to a file with the same meaning as content.
func Import(_ v1alpha1.Format, _ []byte) ([]byte, error) { return nil, errors.New("not written yet") }
