package format

import (
	"regexp"
	"strings"
)

// DefaultSection is the section that Python's parsers treat as special.
const DefaultSection = "DEFAULT"

// Key names an option. Section is empty before the first section, and in a file that has none.
type Key struct {
	Section string `json:"section"`
	Name    string `json:"name"`
}

// String gives the key as "[section] name".
func (k Key) String() string {
	if k.Section == "" {
		return k.Name
	}
	return "[" + k.Section + "] " + k.Name
}

// Sections says whether a dialect's options stand under [section] headers.
type Sections int

// The choices for Sections.
const (
	SectionsRequired Sections = iota
	SectionsOptional
	SectionsNone
)

// Repeats says what a reader does with a key that is set twice.
type Repeats int

// The choices for Repeats.
const (
	// RepeatsAllowed: the last value wins, or the values add up.
	RepeatsAllowed Repeats = iota
	// RepeatsUnreliable: a base may have them, but a line that is added later may not take effect.
	RepeatsUnreliable
	// RepeatsFatal: the file does not load, nor does one that repeats a section.
	RepeatsFatal
)

// Dialect is a line-based format. All of them share one parser and one editor, and differ in these fields.
type Dialect struct {
	Sections Sections
	Repeats  Repeats
	// Repeating matches the options that take a list as one line for each item. It may be nil.
	Repeating *regexp.Regexp
	// Ordered says that the order of different options can matter.
	Ordered bool
	// DottedKeys says that a dot in a key stands for nesting, as in log.retention.hours.
	DottedKeys bool
	// NativeLists says that the syntax has lists of its own, so that their items are not joined with commas.
	NativeLists bool
	// Indented says that an indented line continues the value above it.
	Indented bool

	// comments holds the characters that start a comment line.
	comments string
	// directive matches a line that is neither an option nor a comment, such as an include. It may be nil.
	directive *regexp.Regexp
	space     func(rune) bool
	// loneCR says that a carriage return ends a line by itself.
	loneCR bool
	// flushLeft says that only a continuation line may be indented.
	flushLeft bool
	// needsUTF8 says that other bytes stop the file from loading.
	needsUTF8 bool

	// header returns the name in a line that starts with a bracket, if that line is a header.
	header func(line string) (string, bool)
	// assignment reads the option that starts at the first line.
	assignment func(lines []string) statement
	// foldSection and foldKey give the form in which the reader compares names. Nil means as written.
	foldSection, foldKey func(string) string
	// references gives the references that an option's value may hold. Nil means none.
	references func(Key) *References

	// key matches the names that can be written, and keyRule says so in words.
	key     *regexp.Regexp
	keyRule string
	// escapeKey may be nil.
	escapeKey func(string) string
	separator string
	// encode returns the text that follows the separator. The value's references are already escaped.
	encode func(Key, Value) (string, error)
	// decode turns one of an entry's Values into a typed value. Nil means that each is plain text.
	decode func(Key, string) Value
}

// SectionID returns the form in which the reader compares a section's name.
func (x *Dialect) SectionID(name string) string {
	if x.foldSection == nil {
		return name
	}
	return x.foldSection(name)
}

// ID returns the form in which the reader compares an option's name.
func (x *Dialect) ID(section, key string) Key {
	if x.foldKey != nil {
		key = x.foldKey(key)
	}
	return Key{x.SectionID(section), key}
}

// References returns the references that an option's value may hold, or nil.
func (x *Dialect) References(id Key) *References {
	if x.references == nil {
		return nil
	}
	return x.references(id)
}

// IsRepeating reports whether the reader is known to take an option once for each item.
func (x *Dialect) IsRepeating(id Key) bool {
	return x.Repeating != nil && x.Repeating.MatchString(id.Name)
}

// KeyRule returns the rule that a name breaks, or nothing if it can name an option.
func (x *Dialect) KeyRule(key string) string {
	switch {
	case x.isDirective(key + x.separator + "value"):
		return "it is a directive, whose place in the file matters; write it with misc or edits"
	case !x.key.MatchString(key) || TrimSpace(key) != key:
		return x.keyRule
	}
	return ""
}

func (x *Dialect) isComment(line string) bool {
	return line != "" && strings.IndexByte(x.comments, line[0]) >= 0
}

func (x *Dialect) isDirective(line string) bool {
	return x.directive != nil && x.directive.MatchString(line)
}
