package text_test

import (
	"testing"

	"github.com/inlay-k8s/inlay/internal/text"
)

func TestDecode(t *testing.T) {
	for saved, want := range map[string]string{
		"":                      "",
		"aé":                    "aé",
		"\xef\xbb\xbfaé":        "aé",
		"\xff\xfea\x00\xe9\x00": "aé",
		"\xfe\xff\x00a\x00\xe9": "aé",
		"a\xffb":                "a\xffb",
	} {
		if got := string(text.Decode([]byte(saved))); got != want {
			t.Errorf("Decode(%q) = %q, want %q", saved, got, want)
		}
	}
}
