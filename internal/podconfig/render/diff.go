package render

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/internal/text"
)

// ChangeKind says what happens to an option.
type ChangeKind string

// The kinds of change.
const (
	Added   ChangeKind = "Added"
	Changed ChangeKind = "Changed"
	Removed ChangeKind = "Removed"
)

const (
	wholeContent = "(content)"
	hiddenValue  = "(hidden)"
	// maxShownBytes keeps a change short enough for a status.
	maxShownBytes = 300
)

// Change is one option that differs between two versions of a file.
type Change struct {
	Kind ChangeKind `json:"kind"`
	// Option is "[section] option", a policy rule or a dotted path into YAML or JSON.
	// In a file that has no options it is "line N" or "(content)".
	Option string `json:"option"`
	// Old and New are ready to print: one line, quoted if need be, or "(hidden)".
	Old string `json:"old,omitzero"`
	New string `json:"new,omitzero"`
}

// String gives the change as one line that starts with +, - or ~.
func (c Change) String() string {
	switch c.Kind {
	case Added:
		return fmt.Sprintf("+ %s: %s", c.Option, c.New)
	case Removed:
		return fmt.Sprintf("- %s: %s", c.Option, c.Old)
	}
	return fmt.Sprintf("~ %s: %s -> %s", c.Option, c.Old, c.New)
}

// Stored wraps content that File did not just render, such as a base or an earlier
// revision, for Diff. If secret is set, none of its values is ever shown.
func Stored(content []byte, secret bool) Result { return Result{Content: content, public: !secret} }

// Diff returns what differs between two versions of a file, read in the format of after, or
// of before if after has none. It shows only the values and names that are inline, in a schema,
// or in content that is not secret.
// A change to comments or layout alone gives nothing.
func Diff(before, after Result) []Change {
	if bytes.Equal(before.Content, after.Content) {
		return nil
	}
	name := cmp.Or(after.Format, before.Format)
	old, current := before.settingsAs(name), after.settingsAs(name)
	if old == nil || current == nil {
		return diffLines(before, after)
	}

	names := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(current))
	slices.Sort(names)
	_, lineBased := fileFormats[name].syntax.(*format.Dialect)
	known := func(key string) bool { return before.names.has(key) || after.names.has(key) }
	var changes []Change
	for _, name := range slices.Compact(names) {
		a, b := old[name], current[name]
		if a.LastWins || b.LastWins {
			a.Values, b.Values = a.Values[max(0, len(a.Values)-1):], b.Values[max(0, len(b.Values)-1):]
		}
		if !slices.Equal(a.Values, b.Values) {
			secret := a.Credential || b.Credential
			if !hasPublicName(a) && !hasPublicName(b) {
				name = hideName(name, slices.MaxFunc([][]string{a.Keys, b.Keys}, slices.Compare), known, lineBased)
			}
			changes = append(changes, newChange(name, show(a, secret), show(b, secret)))
		}
	}
	// The order must not give away a hidden name.
	slices.SortStableFunc(changes, func(a, b Change) int { return strings.Compare(a.Option, b.Option) })
	return changes
}

func newChange(option, old, current string) Change {
	kind := Changed
	if old == "" {
		kind = Added
	} else if current == "" {
		kind = Removed
	}
	return Change{Kind: kind, Option: option, Old: old, New: current}
}

// settingsAs returns nil if the content has no options in that format.
func (r Result) settingsAs(name v1alpha1.Format) format.Settings {
	if r.document != nil && r.Format == name {
		return r.document.Settings()
	}
	row, found := fileFormats[name]
	if !found {
		return nil
	}
	settings := row.syntax.Parse(r.Content).Settings()
	for option, s := range settings {
		s.Secret = !r.public
		settings[option] = s
	}
	return settings
}

func show(s format.Setting, secret bool) string {
	switch {
	case len(s.Values) == 0:
		return ""
	case s.Secret || secret:
		return hiddenValue
	}
	shown := slices.Clone(s.Values)
	for i, value := range shown {
		if !s.Printable && (len(shown) > 1 || !format.IsPrintable(value) || format.TrimSpace(value) != value) {
			shown[i] = strconv.Quote(value)
		}
	}
	return text.Clip(strings.Join(shown, ", "), maxShownBytes)
}

// diffLines lists the lines that only one version has. Where either is secret it says only
// that the content changed, since a line that both have would give that line away.
func diffLines(before, after Result) []Change {
	isText := func(r Result) bool { return len(r.Content) == 0 || r.public && utf8.Valid(r.Content) }
	var changes []Change
	if isText(before) && isText(after) {
		for _, line := range linesOnlyIn(before.Content, after.Content) {
			changes = append(changes, newChange(line.Option, line.New, ""))
		}
		changes = append(changes, linesOnlyIn(after.Content, before.Content)...)
	}
	if len(changes) > 0 {
		return changes
	}
	size := func(r Result) string {
		switch {
		case len(r.Content) == 0:
			return ""
		case !r.public:
			return hiddenValue
		}
		return fmt.Sprintf("%d bytes", len(r.Content))
	}
	return []Change{newChange(wholeContent, size(before), size(after))}
}

// linesOnlyIn returns the lines that content has more often than other, as additions.
func linesOnlyIn(content, other []byte) []Change {
	left := map[string]int{}
	for line := range strings.Lines(string(other)) {
		left[line]++
	}
	var changes []Change
	number := 0
	for line := range strings.Lines(string(content)) {
		number++
		left[line]--
		if left[line] < 0 {
			shown := show(format.Setting{Values: []string{trimNewline(line)}}, false)
			changes = append(changes, newChange("line "+strconv.Itoa(number), "", shown))
		}
	}
	return changes
}
