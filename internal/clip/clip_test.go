package clip_test

import (
	"testing"

	"github.com/inlay-k8s/inlay/internal/clip"
)

func TestTo(t *testing.T) {
	for text, want := range map[string]string{
		"12345678":  "12345678",
		"123456789": "12345…",
		"日本語":       "日…",
		"a\xffb":    "a?b",
	} {
		if got := clip.To(text, 8); got != want {
			t.Errorf("To(%q, 8) = %q, want %q", text, got, want)
		}
	}
}
