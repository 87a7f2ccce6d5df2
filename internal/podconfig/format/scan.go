package format

import (
	"strings"
	"unicode"
)

type statementKind int

const (
	assignment statementKind = iota
	comment                  // or a blank line
	header
	directive
	unreadable
)

// statement is one or more lines that the reader takes together.
type statement struct {
	kind statementKind
	// extra counts the lines after the first.
	extra int
	// name is a key or a section.
	name string
	// source is an assignment's value as it is written, and value what the reader makes of it.
	source, value string
	// comment is what follows the value on its last line, with the space before it.
	comment string
	// bare marks a key that has no value.
	bare bool
	// open says that the file ends where the value would go on, so that it would swallow a line added below.
	open bool
	// unclosed marks a block that takes in the rest of its section.
	unclosed bool
	// problem says why a statement is unreadable.
	problem string
}

const notAnAssignment = "is not a key = value line, a [section] or a comment; mend or remove it"
const notAnOption = "is not an option or a comment; mend or remove it"

func unreadableLine(problem string) statement { return statement{kind: unreadable, problem: problem} }

// scan reads the statement that starts at the first of lines, which have no line ends.
func (x *Dialect) scan(lines []string) statement {
	line := strings.TrimRightFunc(lines[0], x.space)
	if !x.flushLeft {
		line = strings.TrimLeftFunc(line, x.space)
	}
	switch {
	case line == "" || x.isComment(line):
		return statement{kind: comment}
	case line[0] == ' ' || line[0] == '\t':
		return unreadableLine("is indented, but there is no value above it to continue; remove the indent")
	case x.isDirective(line):
		return x.scanDirective(line, lines)
	case line[0] != '[' || x.Sections == SectionsNone:
		return x.assignment(lines)
	}
	name, ok := x.header(line)
	if ok {
		return statement{kind: header, name: name}
	}
	if x.Indented && !x.flushLeft {
		return x.assignment(lines) // configparser takes it for a key
	}
	return unreadableLine("is not a section header; write [name] with nothing after it")
}

// scanDirective reads one line, or a whole conditional block of uWSGI's.
func (x *Dialect) scanDirective(line string, lines []string) statement {
	end := strings.IndexAny(line+" ", " \t='")
	s := statement{kind: directive, name: line[:end], value: strings.TrimLeft(line[end:], " \t=")}
	if x.directive == uwsgiLogic {
		var closed bool
		s.extra, closed = uwsgiBlockEnd(lines)
		if !closed {
			const problem = "opens a block that is never closed; add endif or endfor"
			return statement{kind: unreadable, extra: s.extra, unclosed: true, problem: problem}
		}
	}
	s.value = joinContinued(s.value, lines[1:1+s.extra],
		func(inner string) bool { return inner == "" || x.isComment(inner) })
	s.source = s.value
	return s
}

// splitLines returns the lines of content with their ends, and without them.
func (x *Dialect) splitLines(content string) (whole, bare []string) {
	ends := "\n"
	if x.loneCR {
		ends = "\r\n"
	}
	count := strings.Count(content, "\n") + 1
	whole, bare = make([]string, 0, count), make([]string, 0, count)
	for content != "" {
		end := strings.IndexAny(content, ends) + 1
		if end == 0 {
			end = len(content)
		} else if strings.HasPrefix(content[end-1:], "\r\n") {
			end++
		}
		whole, bare = append(whole, content[:end]), append(bare, TrimLineEnd(content[:end]))
		content = content[end:]
	}
	return whole, bare
}

// TrimLineEnd removes one LF, CRLF or CR from the end of a line.
func TrimLineEnd(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}

// LineEnd returns CRLF if that is how the first line of content ends, and else LF.
func LineEnd(content string) string {
	first, _, found := strings.Cut(content, "\n")
	if found && strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}

func wholeLineHeader(line string) (string, bool) {
	name, closed := strings.CutSuffix(line[1:], "]")
	return name, closed && name != ""
}

func headerToLastBracket(line string) (string, bool) {
	return wholeLineHeader(line[:max(1, strings.LastIndexByte(line, ']')+1)])
}

func headerToFirstBracket(line string) (string, bool) {
	name, _, closed := strings.Cut(line[1:], "]")
	name = strings.TrimRightFunc(name, isASCIISpace)
	return name, closed && name != ""
}

// IsSpace is Python's idea of white space.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

// TrimSpace removes what Python's strip does.
func TrimSpace(s string) string { return strings.TrimFunc(s, IsSpace) }

func isASCIISpace(r rune) bool { return r == ' ' || r >= '\t' && r <= '\r' }
func isBlank(r rune) bool      { return r == ' ' || r == '\t' || r == '\r' }
func isJavaSpace(r rune) bool  { return r == ' ' || r == '\t' || r == '\f' }

// cutComment divides a value at index i, where a comment starts. The comment keeps the space before it.
func cutComment(value string, i int, space func(rune) bool) (source, comment string) {
	if i < 0 {
		return strings.TrimRightFunc(value, space), ""
	}
	source = strings.TrimRightFunc(value[:i], space)
	return source, value[len(source):]
}

// IsQuoted reports whether s starts and ends with the same quote character.
func IsQuoted(s string) bool {
	return s != "" && s[0] == s[len(s)-1] && (s[0] == '"' || s[0] == '\'')
}

// quotedLines reads up to the last quote on the first line that has one.
func quotedLines(first string, lines []string, quote string) statement {
	var above strings.Builder
	for i, line := range lines {
		if i == 0 {
			line = first[len(quote):]
		}
		end := strings.LastIndex(line, quote)
		if end < 0 {
			above.WriteString(line + "\n")
			continue
		}
		value := above.String() + line[:end]
		s := statement{extra: i, value: value, source: quote + value + quote}
		if after := line[end+len(quote):]; isPythonComment(strings.TrimSpace(after)) {
			s.comment = after
		}
		return s
	}
	return statement{kind: unreadable, extra: len(lines) - 1, problem: "opens a quote that is never closed; close it"}
}
