package text

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// longest bounds the quadratic comparison. Nobody mistypes a longer name.
const longest = 200

// Nearest returns the candidate closest to name, ignoring case, if one is close enough to be a typo:
// one edit for every three characters, and at most three. Ties go to the candidate that sorts first,
// so the answer does not depend on the candidates' order.
func Nearest(name string, candidates []string) (string, bool) {
	length := utf8.RuneCountInString(name)
	if length == 0 || length > longest {
		return "", false
	}
	want := []rune(strings.ToLower(name))
	rows := make([]int, 3*(len(want)+1))
	best, limit, found := "", min(max(length/3, 1), 3), false
	for _, candidate := range candidates {
		if gap := utf8.RuneCountInString(candidate) - length; gap > limit || -gap > limit {
			continue
		}
		d := distance(want, []rune(strings.ToLower(candidate)), rows)
		if d < limit || d == limit && (!found || candidate < best) {
			best, limit, found = candidate, d, true
		}
	}
	return best, found
}

// Hint returns `; did you mean "x"?` to end a message with, or nothing if no candidate is near.
func Hint(name string, candidates []string) string {
	if nearest, ok := Nearest(name, candidates); ok {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}

// distance counts the insertions, deletions, substitutions and swaps of neighbours that turn a into b.
// rows is scratch space for three rows of len(a)+1.
func distance(a, b []rune, rows []int) int {
	n := len(a) + 1
	older, previous, row := rows[:n], rows[n:2*n], rows[2*n:]
	for i := range previous {
		previous[i] = i
	}
	for j := range b {
		row[0] = j + 1
		for i := range a {
			substitute := previous[i]
			if a[i] != b[j] {
				substitute++
			}
			row[i+1] = min(substitute, previous[i+1]+1, row[i]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[i+1] = min(row[i+1], older[i-1]+1)
			}
		}
		older, previous, row = previous, row, older
	}
	return previous[len(a)]
}
