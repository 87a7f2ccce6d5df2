package format

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Text is a value that remembers which of its segments the reader may interpret.
type Text []Segment

// Segment is a piece of a Text.
type Segment struct {
	Text string
	// Literal says that no reference is looked for in it.
	Literal bool
	// Reference is the name that the segment stands for, once References has found it.
	Reference string
}

// Inline returns text in which references are looked for.
func Inline(s string) Text { return Text{{Text: s}} }

// Literal returns text that the reader must get as it is.
func Literal(s string) Text { return Text{{Text: s, Literal: true}} }

// String joins the segments.
func (t Text) String() string {
	if len(t) == 1 {
		return t[0].Text
	}
	var b strings.Builder
	for _, segment := range t {
		b.WriteString(segment.Text)
	}
	return b.String()
}

// References returns the segments that are references.
func (t Text) References() []Segment {
	var references []Segment
	for _, segment := range t {
		if segment.Reference != "" {
			references = append(references, segment)
		}
	}
	return references
}

// References is a way for a value to refer to another, or to a variable. A nil one finds no references.
type References struct {
	// Mark starts a reference, and Escaped is how a file spells a plain one. Both are empty if there is no escape.
	Mark, Escaped string
	// token matches an escape or a reference. The group that matched, if any, is the name.
	token *regexp.Regexp
	// unescapable matches the references that no escape can hide from the reader, and examples names them.
	unescapable *regexp.Regexp
	examples    string
}

const osloName = `[A-Za-z_][\w.]*`

var (
	// Dollars are oslo.config's. It rewrites \$ to $$ before it looks at a value, so doubling is not a safe escape.
	Dollars = &References{
		Mark: "$", Escaped: `\$`,
		token: regexp.MustCompile(`[\\$]\$|\$(` + osloName + `)|\$\{(` + osloName + `)\}`),
	}
	// Percents are configparser's.
	Percents = &References{Mark: "%", Escaped: "%%", token: regexp.MustCompile(`%%|%\(([^)\n]+)\)s`)}
)

// withoutEscape describes a reader that has no way to write a reference as plain text.
func withoutEscape(pattern, examples string) *References {
	token := regexp.MustCompile("(" + pattern + ")")
	return &References{token: token, unescapable: token, examples: examples}
}

// split divides s into references and literal segments, and passes each escape through unescape.
func (x *References) split(s string, unescape func(string) string) Text {
	if x == nil || !strings.ContainsAny(s, "$%@") {
		return Literal(s)
	}
	var segments Text
	var plain strings.Builder
	for match := x.token.FindStringSubmatch(s); match != nil; match = x.token.FindStringSubmatch(s) {
		before, after, _ := strings.Cut(s, match[0])
		plain.WriteString(before)
		s = after
		name := cmp.Or(match[1:]...)
		if name == "" {
			plain.WriteString(unescape(match[0]))
			continue
		}
		if plain.Len() > 0 {
			segments = append(segments, Segment{Text: plain.String(), Literal: true})
			plain.Reset()
		}
		segments = append(segments, Segment{Text: match[0], Reference: name})
	}
	return append(segments, Segment{Text: plain.String() + s, Literal: true})
}

// Read divides a value as a file holds it.
func (x *References) Read(value string) Text {
	if x == Dollars {
		value = strings.ReplaceAll(value, `\$`, "$$")
	}
	return x.split(value, func(string) string { return x.Mark })
}

// Resolve finds the references in text that a user typed. What a file would take for an escape
// stays as typed, so that pa$$word reads back unchanged; escape is the last such, if any.
func (x *References) Resolve(typed Text) (resolved Text, escape string) {
	if x == nil {
		return typed, ""
	}
	for _, segment := range typed {
		if segment.Literal {
			resolved = append(resolved, segment)
			continue
		}
		resolved = append(resolved, x.split(segment.Text, func(token string) string {
			escape = token
			return token
		})...)
	}
	return resolved, escape
}

// HasStrayMark reports whether a value holds a Mark that is neither a reference nor an escape.
func (x *References) HasStrayMark(value string) bool {
	return strings.Contains(x.token.ReplaceAllString(value, ""), x.Mark)
}

// Write is the inverse of Read.
func (x *References) Write(t Text) (string, error) {
	if x == nil {
		return t.String(), nil
	}
	// plain is the text without its references, in which the reader must find no other.
	var out, plain strings.Builder
	for i, segment := range t {
		switch {
		case segment.Reference == "":
			out.WriteString(strings.ReplaceAll(segment.Text, x.Mark, x.Escaped))
			plain.WriteString(segment.Text)
			continue
		case x == Dollars && strings.HasSuffix(out.String(), `\`):
			return "", errors.New("has a backslash just before a reference, which would escape it; " +
				"put something between them")
		case x == Dollars && extendsName(t[i+1:]):
			out.WriteString("${" + segment.Reference + "}")
		default:
			out.WriteString(segment.Text)
		}
		plain.WriteString("_")
	}
	if x.unescapable != nil && x.unescapable.MatchString(plain.String()) {
		return "", errors.New("holds text such as " + x.examples + ", " +
			"which the reader would expand and has no escape for; use another value")
	}
	return out.String(), nil
}

var nameRune = regexp.MustCompile(`^[\w.]`)

// extendsName reports whether text could be taken for more of a $name just before it.
// Python's case folding lets a few letters beyond ASCII into names.
func extendsName(t Text) bool {
	for _, segment := range t {
		if segment.Text != "" {
			return segment.Text[0] >= utf8.RuneSelf || nameRune.MatchString(segment.Text[:1])
		}
	}
	return false
}
