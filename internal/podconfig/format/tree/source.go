package tree

import (
	"bytes"
	"strings"
)

// source is the text of a file that a parser has accepted. Its methods look at what lies between tokens.
type source struct {
	content []byte
	// slashes says that comments are JSON's // and /* */, and not #.
	slashes bool
}

// at returns the byte at pos, or zero outside the text.
func (s source) at(pos int) byte {
	if pos < 0 || pos >= len(s.content) {
		return 0
	}
	return s.content[pos]
}

func isSpace(c byte) bool   { return c == ' ' || c == '\t' }
func isNewline(c byte) bool { return c == '\n' || c == '\r' }

func (s source) skipSpaces(pos int) int {
	for isSpace(s.at(pos)) {
		pos++
	}
	return pos
}

func (s source) skipSpacesBack(pos int) int {
	for isSpace(s.at(pos - 1)) {
		pos--
	}
	return pos
}

// skipComments skips spaces and comments, up to the next token or line break.
func (s source) skipComments(pos int) int {
	for {
		pos = s.skipSpaces(pos)
		switch c := s.at(pos); {
		case !s.slashes && c == '#', s.slashes && c == '/' && s.at(pos+1) == '/':
			return s.lineEnd(pos)
		case s.slashes && c == '/' && s.at(pos+1) == '*':
			comment, _, _ := bytes.Cut(s.content[pos+len("/*"):], []byte("*/"))
			pos += len("/**/") + len(comment)
		default:
			return pos
		}
	}
}

// nextToken skips white space and comments.
func (s source) nextToken(pos int) int {
	pos = s.skipComments(pos)
	for isNewline(s.at(pos)) {
		pos = s.skipComments(pos + 1)
	}
	return pos
}

// nextItem skips to a bracketed collection's next entry, or to its closing bracket.
func (s source) nextItem(pos int) int {
	pos = s.nextToken(pos)
	if s.at(pos) == ',' {
		return s.nextToken(pos + 1)
	}
	return pos
}

func (s source) lineStart(pos int) int {
	for pos > 0 && !isNewline(s.at(pos-1)) {
		pos--
	}
	return pos
}

// lineEnd returns the offset of the line break that follows pos.
func (s source) lineEnd(pos int) int {
	for pos < len(s.content) && !isNewline(s.content[pos]) {
		pos++
	}
	return pos
}

// nextLine returns the start of the line that follows pos, or the end of the text.
func (s source) nextLine(pos int) int {
	pos = s.lineEnd(pos)
	if s.at(pos) == '\r' && s.at(pos+1) == '\n' {
		pos++
	}
	return min(pos+1, len(s.content))
}

// beginsLine reports whether only spaces stand before pos on its line.
func (s source) beginsLine(pos int) bool {
	pos = s.skipSpacesBack(pos)
	return pos == 0 || isNewline(s.at(pos-1))
}

// endsLine reports whether only spaces and comments follow pos on its line.
func (s source) endsLine(pos int) bool {
	pos = s.skipComments(pos)
	return pos >= len(s.content) || isNewline(s.at(pos))
}

// indentation returns the white space at the start of the line that holds pos.
func (s source) indentation(pos int) string {
	start := s.lineStart(pos)
	return string(s.content[start:s.skipSpaces(start)])
}

// column returns the spaces that put text below pos.
func (s source) column(pos int) string { return strings.Repeat(" ", pos-s.lineStart(pos)) }

// aboveComments returns the start of the # comment lines that stand directly above the line of pos,
// and are indented as it is. Those at the top of the file may be directives, and are not counted.
func (s source) aboveComments(pos int) int {
	line := s.lineStart(pos)
	indent := s.skipSpaces(line) - line
	for start := line; start > 0; {
		above := bytes.LastIndexByte(s.content[:start-1], '\n') + 1
		if s.skipSpaces(above) != above+indent || s.at(above+indent) != '#' {
			return start
		}
		start = above
	}
	return line
}

// lineCounter gives the line numbers of rising offsets.
type lineCounter struct {
	content []byte
	offset  int
	breaks  int
}

func (c *lineCounter) line(offset int) int32 {
	if offset > c.offset {
		c.breaks += bytes.Count(c.content[c.offset:offset], []byte("\n"))
		c.offset = offset
	}
	return int32(c.breaks + 1)
}
