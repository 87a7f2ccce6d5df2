package render

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// syntax is a way for one value to refer to another. A nil syntax has no references.
type syntax struct {
	// mark starts a reference, and escaped is how a file spells a plain one.
	mark, escaped string
	// token matches an escape or a reference. The group that matched, if any, is the name.
	token *regexp.Regexp
}

const osloName = `[A-Za-z_][\w.]*`

var (
	// oslo.config rewrites \$ to $$ before it looks at a value, so doubling is not a safe escape.
	dollars  = &syntax{mark: "$", escaped: `\$`, token: regexp.MustCompile(`[\\$]\$|\$(` + osloName + `)|\$\{(` + osloName + `)\}`)}
	percents = &syntax{mark: "%", escaped: "%%", token: regexp.MustCompile(`%%|%\(([^)\n]+)\)s`)}
)

// split divides s into references and literal parts, and passes each escape through unescape.
func (x *syntax) split(s string, unescape func(string) string) []segment {
	var parts []segment
	done := 0
	if x != nil && strings.Contains(s, x.mark) {
		for _, match := range x.token.FindAllStringSubmatchIndex(s, -1) {
			token := segment{text: s[match[0]:match[1]]}
			for group := 2; group < len(match); group += 2 {
				if match[group] >= 0 {
					token.reference = s[match[group]:match[group+1]]
				}
			}
			if token.reference == "" {
				token = segment{text: unescape(token.text), literal: true}
			}
			parts = append(parts, segment{text: s[done:match[0]], literal: true}, token)
			done = match[1]
		}
	}
	return append(parts, segment{text: s[done:], literal: true})
}

// read divides a value as a file holds it.
func (x *syntax) read(raw string) textValue {
	if x == dollars {
		raw = strings.ReplaceAll(raw, `\$`, "$$")
	}
	return textValue{segments: x.split(raw, func(string) string { return x.mark })}
}

// resolve finds the references in what a layer gave. What a file would take for an escape
// stays as typed, so that pa$$word reads back unchanged; escape is the last such, if any.
func (x *syntax) resolve(t textValue) (resolved textValue, escape string) {
	resolved.secretLabel = t.secretLabel
	for _, p := range t.segments {
		if p.literal {
			resolved.segments = append(resolved.segments, p)
			continue
		}
		resolved.segments = append(resolved.segments, x.split(p.text, func(typed string) string {
			escape = typed
			return typed
		})...)
	}
	return resolved, escape
}

// write is the inverse of read.
func (x *syntax) write(t textValue) (string, error) {
	if x == nil {
		return t.String(), nil
	}
	var b strings.Builder
	for i, p := range t.segments {
		switch {
		case p.reference == "":
			b.WriteString(strings.ReplaceAll(p.text, x.mark, x.escaped))
		case x == dollars && strings.HasSuffix(b.String(), `\`):
			return "", errors.New("has a backslash just before a reference, which would escape it; put something between them")
		case x == dollars && extendsName(t.segments[i+1:]):
			b.WriteString("${" + p.reference + "}")
		default:
			b.WriteString(p.text)
		}
	}
	return b.String(), nil
}

var nameRune = regexp.MustCompile(`^[\w.]`)

// extendsName reports whether parts could be taken for more of a $name just before them.
// Python's case folding lets a few letters beyond ASCII into names.
func extendsName(parts []segment) bool {
	for _, p := range parts {
		if p.text != "" {
			return p.text[0] >= utf8.RuneSelf || nameRune.MatchString(p.text[:1])
		}
	}
	return false
}

func (t textValue) references() []segment {
	var references []segment
	for _, p := range t.segments {
		if p.reference != "" {
			references = append(references, p)
		}
	}
	return references
}

// cycles finds the options whose references never end.
type cycles struct {
	targets func(schema.Key) []schema.Key
	// endless is also true for an option that is being visited.
	endless map[schema.Key]bool
}

func (c cycles) reachedFrom(key schema.Key) bool {
	if endless, seen := c.endless[key]; seen {
		return endless
	}
	c.endless[key] = true
	endless := slices.ContainsFunc(c.targets(key), c.reachedFrom)
	c.endless[key] = endless
	return endless
}

const endlessReferences = "its references lead in a circle, so the service cannot read it; write the value out in full"
