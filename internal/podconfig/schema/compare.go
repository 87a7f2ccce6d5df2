package schema

import (
	"math"
	"slices"
	"strconv"
)

// ChangeKind says what a newer schema does to an option.
type ChangeKind string

// The kinds of change, the most harmful first.
const (
	// Removed says that the program ignores the option, or refuses it.
	Removed ChangeKind = "Removed"
	// Restricted says that a value that was valid may no longer be, because the type, a bound or a choice differs.
	Restricted ChangeKind = "Restricted"
	// NewDefault says that the option has another value where nothing sets it.
	NewDefault ChangeKind = "NewDefault"
	// Renamed says that the program still reads the option, as the old name of another.
	Renamed ChangeKind = "Renamed"
	// Deprecated says that the option is due for removal.
	Deprecated ChangeKind = "Deprecated"
	// Added says that the option is new.
	Added ChangeKind = "Added"
)

// Change is one difference between two schemas. An option may have several.
type Change struct {
	Kind ChangeKind
	// Key is the option's name in the older schema, unless it is added.
	Key Key
	// NewKey is its name in the newer one.
	NewKey Key
	// Old is nil for an option that is added, and New for one that is removed.
	Old, New *Option
}

// Compare returns what differs between the schemas of two releases, in the order of the older one's options.
// An old name that the newer schema no longer reads counts as removed.
func Compare(older, newer *Schema) []Change {
	var changes []Change
	continued := map[Key]bool{}
	for key, old := range older.options() {
		successors := newer.readers(key)
		if len(successors) == 0 {
			changes = append(changes, Change{Kind: Removed, Key: key, Old: old})
		}
		for _, successor := range successors {
			continued[successor] = true
			change := Change{Key: key, NewKey: successor, Old: old, New: newer.option(successor)}
			for _, kind := range change.kinds() {
				change.Kind = kind
				changes = append(changes, change)
			}
		}
		for _, name := range old.OldNames {
			if len(successors) > 0 && older.option(name) == nil && len(newer.readers(name)) == 0 {
				changes = append(changes, Change{Kind: Removed, Key: name, NewKey: successors[0], Old: old})
			}
		}
	}
	for key, option := range newer.options() {
		if !continued[key] {
			changes = append(changes, Change{Kind: Added, Key: key, NewKey: key, New: option})
		}
	}
	return changes
}

// kinds lists what differs for an option that both schemas have.
func (c Change) kinds() []ChangeKind {
	var kinds []ChangeKind
	if c.New.restricts(c.Old) {
		kinds = append(kinds, Restricted)
	}
	if !slices.Equal(c.Old.Default, c.New.Default) {
		kinds = append(kinds, NewDefault)
	}
	if c.Key != c.NewKey {
		kinds = append(kinds, Renamed)
	}
	if c.New.Deprecated && !c.Old.Deprecated {
		kinds = append(kinds, Deprecated)
	}
	return kinds
}

// restricts reports whether o may refuse a value that old takes.
func (o *Option) restricts(old *Option) bool {
	dropped := func(choice Choice) bool {
		_, found := o.Choice(choice.Value)
		return !found
	}
	fewerChoices := len(o.Choices) > 0 && (len(old.Choices) == 0 || slices.ContainsFunc(old.Choices, dropped))
	newBound := bound(o.Min, -1) > bound(old.Min, -1) || bound(o.Max, 1) < bound(old.Max, 1)
	return o.Type != old.Type || fewerChoices || newBound
}

// bound reads a minimum or maximum. One that is absent is the infinity of that sign.
func bound(text string, sign int) float64 {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.Inf(sign)
	}
	return number
}

// readers returns the options that read a name: the one that has it, or else those that once did.
func (s *Schema) readers(name Key) []Key {
	if s.option(name) != nil {
		return []Key{name}
	}
	return s.Renamed(name)
}

func (s *Schema) option(key Key) *Option { return s.Section(key.Section).Option(key.Name) }
