package text

import "strings"

const ellipsis = "…"

// Clip returns at most limit bytes of valid UTF-8, ending in an ellipsis if s was cut.
// The API server replaces invalid bytes, so only valid text reads back equal.
func Clip(s string, limit int) string {
	s = strings.ToValidUTF8(s, "?")
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit-len(ellipsis)], "") + ellipsis
}
