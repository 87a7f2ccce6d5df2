package render

import "bytes"

// SameSettings reports whether other, an earlier rendering of the same path, means the same to the
// program: the two differ at most in comments, help text and layout. Where the format cannot vouch for
// that, as for a raw file, only equal bytes are the same. It is false for a refused file.
func (r *Result) SameSettings(other []byte) bool {
	if r.Content == nil {
		return false
	}
	if bytes.Equal(r.Content, other) {
		return true
	}
	row, found := fileFormats[r.Format]
	if !found {
		return false
	}
	ours, oursKnown := row.syntax.Parse(r.Content).Canonical()
	theirs, theirsKnown := row.syntax.Parse(other).Canonical()
	return oursKnown && theirsKnown && ours == theirs
}
