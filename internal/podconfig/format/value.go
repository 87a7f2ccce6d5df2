package format

import (
	"errors"
	"strings"
	"unicode/utf8"
)

// Kind is the type of a Value. Most dialects write all scalars alike.
type Kind int

// The kinds.
const (
	String Kind = iota
	Number
	// Boolean has the text "true" or "false".
	Boolean
	// List is only for a dialect that has NativeLists.
	List
)

// Value is what one line gives to an option.
type Value struct {
	Kind  Kind
	Text  Text
	Items []Value
}

// Encoded is a value that is ready for File.Set.
type Encoded struct {
	// Value is what Entry.Values will hold.
	Value  string
	source string
}

// Encode writes a value so that the reader gets it back exactly. The error says why that cannot be done,
// in words that follow a description of the value, and never quotes it.
func (x *Dialect) Encode(id Key, v Value) (Encoded, error) {
	references := x.References(id)
	if references != nil && v.Kind != List {
		escaped, err := references.Write(v.Text)
		if err != nil {
			return Encoded{}, err
		}
		v.Text = Literal(escaped)
	}
	if !utf8.ValidString(v.Text.String()) {
		return Encoded{}, errors.New("is not UTF-8 text; put binary data in a file of its own, with override")
	}
	source, err := x.encode(id, v)
	if err != nil {
		return Encoded{}, err
	}
	encoded, ok := x.AsWritten(source)
	if !ok {
		return Encoded{}, errors.New("cannot be written in this format; put it in a file of its own")
	}
	return encoded, nil
}

// AsWritten takes text that is already in the file's syntax. It reports false unless that is one whole value.
func (x *Dialect) AsWritten(source string) (Encoded, bool) {
	lines := x.assignmentLines("", "key", x.separator, source)
	s := x.scan(lines)
	whole := s.kind == assignment && s.extra == len(lines)-1 && s.comment == "" && !s.open
	return Encoded{Value: s.value, source: source}, whole
}

// assignmentLines returns the lines of an assignment, without their ends.
func (x *Dialect) assignmentLines(indent, key, separator, source string) []string {
	if x.escapeKey != nil {
		key = x.escapeKey(key)
	}
	lines := strings.Split(source, "\n")
	if lines[0] == "" {
		lines[0] = indent + key + strings.TrimRight(separator, " ")
	} else {
		lines[0] = indent + key + separator + lines[0]
	}
	for i := 1; i < len(lines) && x.Indented; i++ {
		if lines[i] != "" {
			lines[i] = indent + "    " + lines[i]
		}
	}
	return lines
}

// Decode returns the value that one of an entry's Values stands for.
func (x *Dialect) Decode(id Key, value string) Value {
	if x.decode != nil {
		return x.decode(id, value)
	}
	return Value{Text: x.References(id).Read(value)}
}

// DecodeList is Decode for an option that is known to be a list, in a dialect that has NativeLists.
func (x *Dialect) DecodeList(id Key, value string) Value {
	if x == Redis {
		return redisWordList(value)
	}
	v := x.Decode(id, value)
	if v.Kind == List {
		return v
	}
	return Value{Kind: List, Items: []Value{v}}
}

// QuoteAround returns the quote that the reader would take off both ends of source, or nothing.
func (x *Dialect) QuoteAround(source string) string {
	quotes := map[*Dialect][]string{MySQL: {`"`, `'`}, Grafana: {`"""`, "`", `"`, `'`}}
	for _, quote := range quotes[x] {
		if len(source) >= 2*len(quote) && strings.HasPrefix(source, quote) && strings.HasSuffix(source, quote) {
			return quote
		}
	}
	return ""
}

var (
	errCarriageReturn = errors.New("holds a carriage return, which would end the line; save it with Unix line ends")
	errNewline        = errors.New("holds a line break, which this format cannot write; " +
		"put the text in a file of its own")
	errNUL = errors.New("holds a NUL byte, which would end it; " +
		"put binary data in a file of its own, with override")
	errOuterSpace = errors.New("starts or ends with white space, which the reader drops; remove it")
)

// checkUnquoted rejects what cannot stand on one line in a format that has no quotes.
func checkUnquoted(value string) error {
	switch {
	case strings.Contains(value, "\r"):
		return errCarriageReturn
	case strings.Contains(value, "\n"):
		return errNewline
	case strings.Contains(value, "\x00"):
		return errNUL
	case strings.TrimFunc(value, isBlank) != value:
		return errOuterSpace
	}
	return nil
}

// firstThatReadsBack returns the first spelling from which read gets value.
func firstThatReadsBack(value string, read func(lines []string) statement, spellings ...string) (string, bool) {
	for _, spelling := range spellings {
		lines := strings.Split("key = "+spelling, "\n")
		s := read(lines)
		if s.kind == assignment && s.value == value && s.extra == len(lines)-1 && s.comment == "" && !s.open {
			return spelling, true
		}
	}
	return "", false
}
