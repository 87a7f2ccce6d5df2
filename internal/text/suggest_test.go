package text

import (
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	names := []string{"debug", "local", "mountPath", "metadata_workers", "port", "host", "post", "größe"}
	for name, want := range map[string]string{
		"debgu":                  "debug",
		"locl":                   "local",
		"MOUNTPATH":              "mountPath",
		"metdata-worker":         "metadata_workers",
		"grüße":                  "größe",
		"pot":                    "port",
		"verbose":                "",
		"x":                      "",
		"":                       "",
		strings.Repeat("a", 1e6): "",
	} {
		if got, ok := Nearest(name, names); got != want || ok != (want != "") {
			t.Errorf("Nearest(%.20q) = %q, %v; want %q", name, got, ok, want)
		}
	}
}

func TestHint(t *testing.T) {
	if got, want := Hint("locl", []string{"local"}), `; did you mean "local"?`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Hint("other", []string{"local"}); got != "" {
		t.Errorf("got %q for a name that is near nothing", got)
	}
}
