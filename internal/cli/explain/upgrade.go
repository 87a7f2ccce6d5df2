package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// Upgrade is what differs between the schemas of two releases.
type Upgrade struct {
	// Changes has those to options that the input sets first, and within each part the most harmful first.
	Changes []Change `json:"changes"`
	// Warnings say what of the input could not be checked.
	Warnings []string `json:"warnings,omitempty"`
}

// Change is one difference, with what it means for the input.
type Change struct {
	Kind schema.ChangeKind `json:"kind"`
	// Option is the name in the older schema, unless the option is added.
	Option string `json:"option"`
	// NewName is set if the option goes on under another name.
	NewName string `json:"newName,omitzero"`
	// Old and New are the defaults, for NewDefault, and what the option takes, for Restricted.
	Old string `json:"old,omitzero"`
	New string `json:"new,omitzero"`
	// Reason is the newer schema's, for Deprecated.
	Reason string `json:"reason,omitzero"`
	// SetBy lists the configs, bases, files and variables of the input that set the option.
	SetBy []string `json:"setBy,omitempty"`
	// RefusedIn lists those of them whose value the newer schema refuses.
	RefusedIn []string `json:"refusedIn,omitempty"`
}

var kindOrder = []schema.ChangeKind{
	schema.Removed, schema.Restricted, schema.NewDefault, schema.Renamed, schema.Deprecated, schema.Added,
}

// Upgrade compares two schemas, and looks for the options that change in the input's files.
func (s *Source) Upgrade(ctx context.Context, oldArgument, newArgument string) (*Upgrade, error) {
	older, err := s.schema(ctx, oldArgument)
	if err != nil {
		return nil, err
	}
	newer, err := s.schema(ctx, newArgument)
	if err != nil {
		return nil, err
	}
	if older.IsJSON() != newer.IsJSON() {
		return nil, errors.New("one is a JSON Schema and the other is oslo's; give two schemas of one program")
	}
	used, warnings, err := findUses(s.Input, older, newer)
	if err != nil {
		return nil, err
	}

	upgrade := &Upgrade{Warnings: warnings}
	for _, difference := range schema.Compare(older, newer) {
		change := describeChange(older, difference)
		change.SetBy, change.RefusedIn = used.of(difference, newer)
		upgrade.Changes = append(upgrade.Changes, change)
	}
	slices.SortStableFunc(upgrade.Changes, func(a, b Change) int {
		return cmp.Or(
			cmp.Compare(min(len(b.SetBy), 1), min(len(a.SetBy), 1)),
			cmp.Compare(slices.Index(kindOrder, a.Kind), slices.Index(kindOrder, b.Kind)))
	})
	return upgrade, nil
}

func describeChange(names *schema.Schema, c schema.Change) Change {
	change := Change{Kind: c.Kind, Option: names.OptionName(c.Key)}
	if c.NewKey != c.Key && c.NewKey != (schema.Key{}) {
		change.NewName = names.OptionName(c.NewKey)
	}
	switch c.Kind {
	case schema.NewDefault:
		change.Old, change.New = defaultText(c.Old), defaultText(c.New)
	case schema.Restricted:
		change.Old, change.New = accepted(c.Old), accepted(c.New)
	case schema.Deprecated:
		change.Reason = oneLine(c.New.DeprecatedReason)
	case schema.Removed, schema.Renamed, schema.Added:
	}
	return change
}

// accepted sums up the values that an option takes.
func accepted(o *schema.Option) string {
	text := cmp.Or(string(o.Type), "any text")
	if o.Min != "" {
		text += " from " + o.Min
	}
	if o.Max != "" {
		text += " up to " + o.Max
	}
	var choices []string
	for _, choice := range o.Choices {
		choices = append(choices, choice.Value)
	}
	if choices != nil {
		text += " (" + strings.Join(choices, ", ") + ")"
	}
	return text
}

var kindWords = map[schema.ChangeKind]string{
	schema.Removed: "removed", schema.Restricted: "restricted", schema.NewDefault: "new default",
	schema.Renamed: "renamed", schema.Deprecated: "deprecated",
}

// String gives a line for each change, and counts the options that are added.
func (u *Upgrade) String() string {
	var touched, others strings.Builder
	added := 0
	for _, c := range u.Changes {
		switch {
		case c.SetBy != nil && c.Kind != schema.Added:
			fmt.Fprintf(&touched, "%s\n%14s%s\n", c.line(), "", c.effect())
		case c.Kind != schema.Added:
			fmt.Fprintln(&others, c.line())
		default:
			added++
		}
	}

	var out strings.Builder
	heading := "Changes:"
	if touched.Len() > 0 {
		fmt.Fprintf(&out, "Changes to options that the input sets:\n%s\n", &touched)
		heading = "Other changes:"
	}
	if others.Len() > 0 {
		fmt.Fprintf(&out, "%s\n%s\n", heading, &others)
	}
	fmt.Fprintf(&out, "Changes: %d. New options: %d.\n", len(u.Changes)-added, added)
	return out.String()
}

func (c Change) line() string {
	detail := ""
	switch {
	case c.Old != "":
		detail = ": " + oneLine(c.Old) + " -> " + oneLine(c.New)
	case c.Kind == schema.Renamed:
		detail = " -> " + c.NewName
	case c.Kind == schema.Removed && c.NewName != "":
		detail = ", an old name of " + c.NewName
	case c.Reason != "":
		detail = ": " + clip(c.Reason, helpWidth)
	}
	return fmt.Sprintf("  %-11s %s%s", kindWords[c.Kind], c.Option, detail)
}

func (c Change) effect() string {
	effect := "set by " + strings.Join(c.SetBy, "; ")
	if c.RefusedIn != nil {
		effect += "; the new release refuses the value in " + strings.Join(c.RefusedIn, "; ")
	}
	return effect
}
