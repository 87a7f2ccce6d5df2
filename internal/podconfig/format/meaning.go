package format

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Settings implements Document. A directive counts as an option of its own name.
func (f *File) Settings() Settings { return f.AnnotatedSettings(func(*Entry, *Setting) {}) }

// AnnotatedSettings is Settings, and calls annotate with each entry and the setting that it belongs to.
func (f *File) AnnotatedSettings(annotate func(*Entry, *Setting)) Settings {
	if f.Truncated {
		return nil
	}
	settings := Settings{}
	for b, e := range f.statements() {
		id := e.ID
		if e.kind == unreadable {
			continue
		}
		if e.kind == directive {
			id = Key{f.Dialect.SectionID(b.Name), e.Key}
		}
		name := SettingName(id)
		s := settings[name]
		s.Keys = []string{id.Section, id.Name}
		for _, value := range e.Values {
			s.Values = append(s.Values, f.Dialect.normalize(id, value))
		}
		if e.Bare && e.Values[0] == "" {
			s.Values[len(s.Values)-1] = "(no value)"
		}
		annotate(e, &s)
		settings[name] = s
	}
	return settings
}

// SameOrder reports whether two files set the same options in the same order.
func (x *Dialect) SameOrder(a, b []byte) bool {
	options := func(content []byte) []*Entry { return slices.Collect(x.ParseFile(content).Options()) }
	return slices.EqualFunc(options(a), options(b), func(a, b *Entry) bool { return a.ID == b.ID })
}

// SettingName returns an option's name in Settings.
func SettingName(id Key) string {
	if id.Section != "" {
		id.Section = Printable(id.Section)
	}
	return Key{id.Section, Printable(id.Name)}.String()
}

// normalize gives one spelling to the values that differ only in how they escape references.
func (x *Dialect) normalize(id Key, value string) string {
	references := x.References(id)
	normalized, err := references.Write(references.Read(value))
	if err != nil {
		return value
	}
	return normalized
}

// activeComment matches the comments that some reader acts on: an interpreter line, an include,
// Spring's document separator, and for uWSGI a final %, which joins the next line to it.
var activeComment = regexp.MustCompile(`^#(!|%|(try)?include|exec)|^[#!]---$|%$`)

// Canonical implements Document. It keeps the order of the statements, and each value's own spelling.
func (f *File) Canonical() (string, bool) {
	if len(f.Problems) > 0 || f.Marked {
		return "", false
	}
	if f.Dialect == Oslo || f.Dialect == Grafana {
		return f.canonicalSorted(), true
	}
	var out []byte
	addComments := func(comments []string) {
		for _, line := range comments {
			if activeComment.MatchString(TrimSpace(line)) {
				out = appendFields(out, "comment", TrimSpace(line))
			}
		}
	}
	for _, b := range f.Blocks {
		addComments(b.Comments)
		if b.Header != "" {
			out = appendFields(out, "section", TrimSpace(b.Header))
		}
		for _, e := range b.Entries {
			addComments(e.Comments)
			out = f.appendCanonical(out, e)
		}
	}
	addComments(f.Comments)
	return string(out), true
}

func (f *File) appendCanonical(out []byte, e *Entry) []byte {
	// Not knowing the reader, we cannot tell which parts of a plain ini line are layout.
	if f.Dialect == INI {
		for _, line := range e.Lines {
			out = appendFields(out, "line", TrimSpace(line))
		}
	}
	if len(e.Lines) == 0 {
		return out
	}
	for _, source := range e.sources {
		out = appendFields(out, "option", e.Key, source, strconv.FormatBool(e.Bare))
	}
	return f.appendLineEnds(out, e)
}

// appendLineEnds adds the lines of a value that has several, since go-ini and libvirt keep their carriage returns.
func (f *File) appendLineEnds(out []byte, e *Entry) []byte {
	if !f.Dialect.Indented && strings.Contains(e.Values[0], "\n") {
		out = appendFields(out, e.Lines[:len(e.Lines)-1]...)
	}
	return out
}

// canonicalSorted sorts the options, for a reader that minds their order only within one option.
// It leaves out empty sections, which help text brings with it.
func (f *File) canonicalSorted() string {
	options := slices.Collect(f.Options())
	slices.SortStableFunc(options, func(a, b *Entry) int {
		return cmp.Or(strings.Compare(a.ID.Section, b.ID.Section), strings.Compare(a.ID.Name, b.ID.Name))
	})
	var out []byte
	for _, e := range options {
		for _, value := range e.Values {
			out = appendFields(out, e.ID.Section, e.ID.Name, value)
		}
		out = f.appendLineEnds(out, e)
	}
	return string(out)
}

func appendFields(out []byte, fields ...string) []byte {
	for _, field := range fields {
		out = strconv.AppendInt(out, int64(len(field)), 10)
		out = append(append(out, ':'), field...)
	}
	return append(out, '\n')
}

// Printable quotes a name that could break a line or drive a terminal.
func Printable(name string) string {
	if !IsPrintable(name) {
		return strconv.Quote(name)
	}
	return name
}

// IsPrintable reports whether name can be shown as it is.
func IsPrintable(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsPrint(r) || r == '\ufffd' })
}
