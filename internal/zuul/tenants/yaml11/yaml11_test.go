package yaml11

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inlay-k8s/inlay/test/python"
)

func randomTexts(n int, pieces ...string) []string {
	random := rand.New(rand.NewPCG(3, 4))
	texts := make([]string, n)
	for i := range texts {
		for range random.IntN(6) {
			texts[i] += pieces[random.IntN(len(pieces))]
		}
	}
	return texts
}

var lookAlikes = strings.Fields(`0 1 7 8 10 59 60 0x 0b 0o F _ . . - + : e E e+1 .inf .NaN
	~ null yes No ON off y n true = << 2001-12-14 T21:59:43 Z`)

func TestScalarsAreTypedAsPyYAMLTypesThem(t *testing.T) {
	const kind = `
def f(text):
    tag = yaml.SafeLoader("").resolve(yaml.ScalarNode, text, (True, False)).split(":")[-1]
    if tag == "int" and re.fullmatch("[-+]?0[bx]_+", text):
        return 4
    return {"null": 0, "bool": 1, "int": 2, "float": 3, "str": 5}.get(tag, 4)
`
	texts := randomTexts(20_000, lookAlikes...)
	for i, want := range python.Map[Kind](t, kind, texts...) {
		if got := resolve(texts[i]); got != want {
			t.Errorf("%q: got kind %d, want %d", texts[i], got, want)
		}
	}
}

func TestAnyTextReadsTheSameInPyYAML(t *testing.T) {
	pieces := append(strings.Fields(`a b/c # ' " \ , [ ] { } & * ! | > % @ ? --- ... é 日本 😀`), lookAlikes...)
	pieces = append(pieces, "`", " ", " ", ": ", " #", "- ", "\n", "\r", "\t",
		"\x00", "\x1b", "\x7f", "\u0085", "\u00a0", "\u2028", "\ufeff", "\uffff")
	texts := append(randomTexts(3000, pieces...),
		strings.Repeat("k", 1000), strings.Repeat("k", 1100), strings.Repeat("é", 200))

	var at Node
	root := at.NewList()
	var want []map[string][]string
	for _, text := range texts {
		root.Items = append(root.Items, at.NewMap(at.NewText(text), at.NewList(at.NewText(text))))
		want = append(want, map[string][]string{text: {text}})
	}
	data := Marshal(&root)
	if strings.ContainsFunc(string(data), func(r rune) bool { return r > '~' || r < ' ' && r != '\n' }) {
		t.Error("the output is not printable ASCII")
	}
	// Zuul uses the C loader where there is one. Returning keys through JSON would hide one that is not text.
	const load = `
def f(data):
    loaders = yaml.SafeLoader, getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    pure, fast = (yaml.load(data, loader) for loader in loaders)
    assert pure == fast and all(type(key) is str for item in pure for key in item)
    return pure
`
	if diff := cmp.Diff(want, python.Map[[]map[string][]string](t, load, string(data))[0]); diff != "" {
		t.Error(diff)
	}
}

func TestParse(t *testing.T) {
	for _, tc := range []struct{ name, input, want string }{
		{"empty", "# nothing\n", "null"},
		{"YAML 1.1", "[yes, off, y, 1.10, 010, 1:30, 1e3, ~, '1']", "[true, false, 'y', 1.10, 010, 1:30, '1e3', null, '1']"},
		{"tags", `[!!str 1, !!int "2", !!bool yes]`, "['1', 2, true]"},
		{"block text", "a: |\n  1\nb: >-\n  2\n", `{a: "1\n", b: '2'}`},
		{"merge keys", "- &a {k: 1, l: 2}\n- {l: 3, <<: *a}\n", "[{k: 1, l: 2}, {k: 1, l: 3}]"},
		{"a list used twice", "- &a {k: [[1]]}\n- {<<: *a}\n- *a\n", "[{k: [[1]]}, {k: [[1]]}, {k: [[1]]}]"},
		{"repeated key", "a: 1\nb: 2\na: 3\n", "{a: 3, b: 2}"},
		{"JSON", `{"a": ["\ud83d\ude00", "yes", true, 1.5]}`, `{a: ["\U0001f600", 'yes', true, 1.5]}`},
		{
			"unknown tag",
			"a:\n  !encrypted b",
			`f.yaml:2: the tag "!encrypted" is not supported here; remove it, or quote text that starts with !`,
		},
		{"two documents", "a\n---\nb\n", "f.yaml:3: a second document starts here, but the file must hold only one"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var got string
			if doc, err := Parse("f.yaml", []byte(tc.input)); err != nil {
				got = err.Error()
			} else {
				got = doc.Root.String()
			}
			if got != tc.want {
				t.Errorf("got  %s\nwant %s", got, tc.want)
			}
		})
	}
}

func TestRefusalsAreWhatPyYAMLRefuses(t *testing.T) {
	inputs := []string{
		"- a\n", "---\n- a\n...\n", "--- [a]\n", "# c\n---\n- a\n", "\ufeff---\r\n- a\r\n",
		"- |\n  ---\n", "- &x a\n- *x\n- *x\n",
		"- a:\tb\n", "[\n\t1\n]", "- \ta\n", "- a\n\t\n", "- &example.org a\n",
		"- a\n---\n", "---\n---\n- a\n", "\ufeff---\n---\n- a\n", "- &x a\n- &x b\n", "- {<<: &x {a: 1}}\n- &x b\n",
	}
	const loads = `
def f(data):
    try:
        return bool(yaml.load(data, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    except yaml.YAMLError:
        return False
`
	for i, want := range python.Map[bool](t, loads, inputs...) {
		doc, err := Parse("f.yaml", []byte(inputs[i]))
		if err != nil {
			t.Fatalf("%q: %v", inputs[i], err)
		}
		if got := len(doc.Refusals) == 0; got != want {
			t.Errorf("%q: refusals %v, but PyYAML loads it: %t", inputs[i], doc.Refusals, want)
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("- &a {k: [yes, 1.10, '1', 2001-01-01], ? 1 : ~}\n- <<: *a\n  l: |\n    é\n- [[], {}, [[a]]]\n")
	f.Fuzz(func(t *testing.T, input string) {
		first, err := Parse("f.yaml", []byte(input))
		if err != nil {
			return
		}
		data := Marshal(&first.Root)
		second, err := Parse("f.yaml", data)
		if err != nil {
			t.Fatalf("%v in\n%s", err, data)
		}
		// Keys such as yes and true are two to the parser and one when written, as they are one to Python.
		if got, want := second.Root.String(), first.Root.String(); got != want && len(second.Repeats) == 0 {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}
