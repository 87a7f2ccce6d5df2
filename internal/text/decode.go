package text

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode removes a byte-order mark, and converts to UTF-8 if the mark is UTF-16's. Data with no mark is unchanged.
func Decode(data []byte) []byte {
	// The decoders replace what they cannot read, and so never fail.
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return decoded
}
