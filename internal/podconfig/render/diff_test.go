package render

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

func TestDiff(t *testing.T) {
	base := []byte("[api]\nport = 1\nname = a\\$b\nmode = fast\nalias = a\nhost = h\n")
	edit := layers(`api: {port: 2, name: {literal: a$b}, mode: {unset: true}, alias: [a, b], password: inline,
		ratio: ` + fromSecret + `, misc: "host = g"}`)
	in := Input{Schema: app, Base: base, Layers: edit, Values: secret("1.5")}
	override := func(text string) Result {
		return mustRender(t, Input{Layers: layers("override: " + text), Values: secret("b\n")})
	}
	tree := Input{
		Format:     v1alpha1.FormatYAML,
		Base:       []byte("a: {b: 1, c: [x]}\nd: 'x'\n"),
		BaseSecret: true,
		Values:     secret("s"),
		Layers:     layers(`{a: {b: "1", c: [z, ` + fromSecret + `], e.f: {g: true}}, d: x}`),
	}
	names := Input{Format: v1alpha1.FormatINI, Base: []byte("[a]\nb = 1\nnew = 1\n"), BaseSecret: true,
		Layers: layers(`a: {B: {unset: true}}`)}

	for name, test := range map[string]struct {
		before, after Result
		want          []string
	}{
		"a public base": {Stored(base, false), mustRender(t, in), []string{
			`~ [api] alias: a -> "a", "b"`, `~ [api] host: h -> g`, `- [api] mode: fast`, `+ [api] password: (hidden)`,
			`~ [api] port: 1 -> 2`, `+ [api] ratio: (hidden)`,
		}},
		"a stored revision": {
			Stored(base, true),
			mustRender(t, Input{Schema: app, Base: base, BaseSecret: true, Layers: layers(`api: {port: 2}`)}),
			[]string{`~ [api] port: (hidden) -> 2`},
		},
		"undone": {
			mustRender(t, Input{Schema: app, Base: base, BaseSecret: true, Layers: layers(`api: {port: 2}`)}),
			Stored(base, true), []string{`~ [api] port: 2 -> (hidden)`},
		},
		"comments alone": {Stored(base, false), mustRender(t, Input{Schema: app, Base: base}), nil},
		"a tree": {
			Stored(tree.Base, true), mustRender(t, tree),
			[]string{`+ a."e.f".g: true`, `~ a.b: (hidden) -> "1"`, `~ a.c: (hidden) -> (hidden)`},
		},
		"names from a Secret": {Stored([]byte("[a]\nb = 1\nold = 1\n[tok]\nen = 1\n"), true), mustRender(t, names), []string{
			`- [(hidden)] (hidden): (hidden)`, `+ [a] (hidden): (hidden)`, `- [a] (hidden): (hidden)`, `- [a] b: (hidden)`}},
		"keys from a Secret": {Stored([]byte("a: {token: x}"), true), mustRender(t, tree), []string{
			`+ a."e.f".g: true`, `- a.(hidden): (hidden)`, `+ a.b: "1"`, `+ a.c: (hidden)`, `+ d: "x"`}},
		"lines":        {override(`"a\nb\n"`), override(`"b\n\e[0m\n"`), []string{`- line 1: a`, `+ line 2: "\x1b[0m"`}},
		"secret lines": {override(fromSecret), override(`"b\nc\n"`), []string{`~ (content): (hidden) -> 4 bytes`}},
		"binary":       {Result{}, override(`{base64: /w==}`), []string{`+ (content): 1 bytes`}},
	} {
		var got []string
		for _, change := range Diff(test.before, test.after) {
			got = append(got, change.String())
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
