package text_test

import (
	"testing"

	"github.com/inlay-k8s/inlay/internal/text"
)

func TestClip(t *testing.T) {
	for s, want := range map[string]string{
		"12345678":  "12345678",
		"123456789": "12345…",
		"日本語":       "日…",
		"a\xffb":    "a?b",
	} {
		if got := text.Clip(s, 8); got != want {
			t.Errorf("Clip(%q, 8) = %q, want %q", s, got, want)
		}
	}
}
