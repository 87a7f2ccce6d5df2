package tree

import "fmt"

// The limits keep the memory for one file under 100 MiB, whatever its shape.
const (
	// MaxValues bounds the values of a file, with its aliases written out.
	MaxValues = 50_000
	// maxTextBytes bounds the text of its keys and values in the same way.
	maxTextBytes = 2 << 20
	// maxTOMLKeys bounds one table, since the library takes time in proportion to the square of its keys.
	maxTOMLKeys = 2000
	// maxFileBytes is the most that a Secret holds.
	maxFileBytes = 1 << 20
)

var (
	errTooManyValues = &Error{Message: fmt.Sprintf("it has more than the limit of %d values", MaxValues)}
	errTableTooWide  = &Error{Message: fmt.Sprintf("a table has more than the limit of %d keys", maxTOMLKeys)}
	errExpandsTooFar = &Error{Message: fmt.Sprintf(
		"its aliases expand past the limit of %d values or %d MiB", MaxValues, maxTextBytes>>20)}
)

// IsLimit reports whether the file is only too large. e may be nil.
func (e *Error) IsLimit() bool {
	return e == errTooManyValues || e == errTableTooWide || e == errExpandsTooFar
}

// extent is the size of a tree with its aliases written out.
type extent struct{ values, bytes int }

// fits adds a tree to the extent, and stops as soon as that is past a limit.
func (x *extent) fits(n *Node) bool {
	x.values++
	x.bytes += len(n.Text) + len(n.Tag)
	for _, entry := range n.Entries {
		if entry.Key != nil {
			x.bytes += len(entry.Key.Text) + len(entry.Key.Tag)
		}
		if !x.fits(entry.Value) {
			return false
		}
	}
	return x.values <= MaxValues && x.bytes <= maxTextBytes
}

// countYAMLIndicators counts the characters that can start a YAML value. The parser builds at most
// two nodes for each, and cannot be stopped half way, so it is not started on too many.
func countYAMLIndicators(content []byte) int {
	s := source{content: content}
	count := 0
	for i, c := range content {
		// A line break may also be U+0085, U+2028 or U+2029.
		next := s.at(i + 1)
		beforeSpace := next <= ' ' || next == 0xc2 || next == 0xe2
		switch c {
		case ',', '[', '{', '?':
			count++
		case '-':
			if beforeSpace {
				count++
			}
		case ':':
			if beforeSpace || !isWordByte(s.at(i-1)) || !isWordByte(next) && next != '/' {
				count++
			}
		}
	}
	return count
}

func isWordByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}
