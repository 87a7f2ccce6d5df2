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

// Stored wraps content that File did not just render, such as a base. secret says that it is in a Secret.
func Stored(content []byte, secret bool) Result { return Result{Content: content, public: !secret} }

// Diff returns what differs between two versions of a file, read in the format of after, or of before if after
// has none. It shows only the values and names that are inline, in a schema, or in content that is not secret.
// A change to comments or layout alone gives nothing.
func Diff(before, after Result) []Change { return diff(before, after, false) }

// DiffWithBase is Diff for a user who may read the Secret that holds the base. It also shows the base's values
// for the options that a config names, unless they may be credentials.
func DiffWithBase(before, after Result) []Change { return diff(before, after, true) }

func diff(before, after Result, showBase bool) []Change {
	if bytes.Equal(before.Content, after.Content) {
		return nil
	}
	name := cmp.Or(after.Format, before.Format)
	old, current := before.settingsAs(name), after.settingsAs(name)
	if old == nil || current == nil {
		return diffLines(before, after)
	}
	var readableOld, readableCurrent format.Settings
	if showBase {
		readableOld, readableCurrent = before.withPublicBase().settingsAs(name), after.withPublicBase().settingsAs(name)
	}
	_, lineBased := fileFormats[name].syntax.(*format.Dialect)
	known := nameSet{}
	maps.Copy(known, before.names)
	maps.Copy(known, after.names)

	var changes []Change
	for _, option := range differingOptions(old, current) {
		a, b := lastIfItWins(old[option], current[option])
		present := b
		if len(b.Values) == 0 {
			present = a
		}
		shownName := option
		if !HasPublicName(a) && !HasPublicName(b) {
			shownName = known.hideName(option, present, lineBased)
		}
		// An old value is as secret as the reference that replaces it.
		referenced := readableOld[option].Secret || readableCurrent[option].Secret
		if showBase && known.spells(present) && !referenced && !mayBeCredential(a) && !mayBeCredential(b) {
			a.Secret, b.Secret = false, false
		}
		secret := a.Credential || b.Credential
		changes = append(changes, newChange(shownName, show(a, secret), show(b, secret)))
	}
	// The order must not give away a hidden name.
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Option, b.Option), cmp.Compare(a.Old, b.Old), cmp.Compare(a.New, b.New))
	})
	return changes
}

// differingOptions returns the names of the options that differ.
func differingOptions(old, current format.Settings) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(current))
	names = slices.DeleteFunc(names, func(name string) bool {
		a, b := lastIfItWins(old[name], current[name])
		return slices.Equal(a.Values, b.Values)
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// lastIfItWins drops the values that do not count from two versions of a setting.
func lastIfItWins(a, b format.Setting) (format.Setting, format.Setting) {
	if a.LastWins || b.LastWins {
		a.Values, b.Values = a.Values[max(0, len(a.Values)-1):], b.Values[max(0, len(b.Values)-1):]
	}
	return a, b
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
		s.Secret, s.SecretLabel = !r.public, !r.public && len(s.Labels) > 0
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
	return text.Clip(joinValues(s), maxShownBytes)
}

// joinValues gives a setting's values on one line.
func joinValues(s format.Setting) string {
	shown := slices.Clone(s.Values)
	for i, value := range shown {
		if !s.Printable && (len(shown) > 1 || !format.IsPrintable(value) || format.TrimSpace(value) != value) {
			shown[i] = strconv.Quote(value)
		}
	}
	return strings.Join(shown, ", ")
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
