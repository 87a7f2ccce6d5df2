// Package clip shortens text for places that limit its size, such as events and statuses.
package clip

import "strings"

const ellipsis = "…"

// To returns at most limit bytes of valid UTF-8, ending in an ellipsis if text was cut.
// The API server replaces invalid bytes, so only valid text reads back equal.
func To(text string, limit int) string {
	if text = strings.ToValidUTF8(text, "?"); len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len(ellipsis)], "") + ellipsis
}
