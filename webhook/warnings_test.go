package webhook

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFitWarnings(t *testing.T) {
	hundred := strings.Repeat("a", 100)
	for name, c := range map[string]struct{ warnings, want []string }{
		"none":               {},
		"control characters": {[]string{"a\nb\x1b"}, []string{"a b"}},
		"a long one":         {[]string{strings.Repeat("a", 5000), "b"}, []string{strings.Repeat("a", 1021) + "…", "b"}},
		"as many as fit":     {slices.Repeat([]string{hundred}, 35), slices.Repeat([]string{hundred}, 35)},
		"too many": {
			slices.Repeat([]string{hundred}, 40),
			append(slices.Repeat([]string{hundred}, 35), "and 5 more that did not fit; fix the warnings above to see them"),
		},
	} {
		if diff := cmp.Diff(c.want, fitWarnings(c.warnings)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}
