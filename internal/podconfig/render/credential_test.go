package render

import (
	"fmt"
	"testing"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

func TestWhatADiffShowsOfASecretBase(t *testing.T) {
	const service = "[DEFAULT]\ndebug = false\n[api]\nname = old\nhost = h\npassword = 1\n" +
		"[cache]\nmemcache_secret_key = 2\nurl = redis://u:3@h\n"
	for _, c := range []struct {
		name, base, conf string
		format           v1alpha1.Format
		anyone, reader   string
	}{
		{"an option", service, `default: {debug: true}`, v1alpha1.FormatOslo,
			"[~ [DEFAULT] debug: (hidden) -> true]", "[~ [DEFAULT] debug: false -> true]"},
		{"credentials", service, `{api: {password: a}, cache: {memcache_secret_key: b, url: c}}`, v1alpha1.FormatOslo,
			"[~ [api] password: (hidden) -> a ~ [cache] memcache_secret_key: (hidden) -> b ~ [cache] url: (hidden) -> c]", ""},
		{"what a reference replaces", service, `api: {name: ` + fromSecret + `}`, v1alpha1.FormatOslo,
			"[~ [api] name: (hidden) -> (hidden)]", ""},
		{"names that only the Secret has", service, `cache: {unset: true}`, v1alpha1.FormatOslo,
			"[- [cache] (hidden): (hidden) - [cache] (hidden): (hidden)]", ""},
		{"a list's item", jobs, `jobs: {editList: {key: name, change: {b: {every: 5m}}, remove: [a]}}`, v1alpha1.FormatYAML,
			`[~ jobs: (hidden) -> (hidden) - jobs[name=a].every: (hidden) - jobs[name=a].name: (hidden) ` +
				`~ jobs[name=b].every: (hidden) -> "5m"]`,
			`[~ jobs: ["a", "b"] -> ["b"] - jobs[name=a].every: "1m" - jobs[name=a].name: "a" ` +
				`~ jobs[name=b].every: "1m" -> "5m"]`},
		{
			"keys of a map", "[tokens]\nhunter2 = 'admin'\n", `tokens: {unset: true}`, v1alpha1.FormatTOML,
			"[- tokens.(hidden): (hidden)]", "",
		},
		{"lines", "one\n", `override: two`, v1alpha1.FormatRaw, "[~ (content): (hidden) -> 3 bytes]", ""},
	} {
		in := Input{Format: c.format, Base: []byte(c.base), BaseSecret: true, Values: secret("4")}
		unchanged := mustRender(t, in)
		in.Layers = layers(c.conf)
		after := mustRender(t, in)
		if c.reader == "" {
			c.reader = c.anyone
		}
		for _, before := range []Result{unchanged, Stored(in.Base, true)} {
			if got := fmt.Sprint(Diff(before, after)); got != c.anyone {
				t.Errorf("%s: anyone sees\n%s, want\n%s", c.name, got, c.anyone)
			}
			if got := fmt.Sprint(DiffWithBase(before, after)); got != c.reader {
				t.Errorf("%s: the Secret's reader sees\n%s, want\n%s", c.name, got, c.reader)
			}
		}
	}
}
