package yamldoc

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	kubeyaml "sigs.k8s.io/yaml"
)

func toJSON(text string) (string, error) {
	root, err := ParseOne("f.yaml", []byte(text))
	if err != nil {
		return "", err
	}
	out, err := JSON("f.yaml", root)
	return string(out), err
}

func TestJSONAgreesWithKubectl(t *testing.T) {
	values := strings.Fields(
		`0440 0o440 0x1F 0b11 089 0 -0 +1 1_000 1e6 1.0 1.50 .5 -.5e-9 1e21 1e999 1. 1:30 0x 1.2.3 - + .
		yes No ON off y N true tRUE ~ null NULL nil 2001-01-02 2001-01-02T03:04:05Z 9223372036854775807 18446744073709551615
		"yes" '0440' << 日本語 "\u00e9\t" [] {}`)
	values = append(values, "", "!!str 12", "!!int '12'", "!!float 1", "!!binary aGk=", "!custom 12", "|\n  a\n  b",
		">-\n  a\n  b",
		"{yes: 1, 0440: 2, 1.5: 3}", "[&a {k: 1, l: 2}, {<<: *a, k: 3}, {k: 3, <<: *a}, {<<: [{k: 4}, *a]}, {'<<': *a}]")
	for _, value := range values {
		text := "v: " + value + "\n"
		reference, referenceErr := kubeyaml.YAMLToJSON([]byte(text))
		ours, err := toJSON(text)
		if err != nil || referenceErr != nil {
			if err == nil || referenceErr == nil {
				t.Errorf("%q: got error %v, kubectl %v", value, err, referenceErr)
			}
			continue
		}
		var got, want any
		if err := json.Unmarshal([]byte(ours), &got); err != nil {
			t.Fatalf("%q: %v", value, err)
		}
		if err := json.Unmarshal(reference, &want); err != nil {
			t.Fatal(err)
		}
		if !cmp.Equal(got, want) {
			t.Errorf("%q: got %s, kubectl reads %s", value, ours, reference)
		}
	}
}

func TestJSON(t *testing.T) {
	const want = `{"b":"é","a":[123456789012345678901234567890,1000000]}`
	const clean = "b: é\na:\n- 123456789012345678901234567890\n- 1e6\n"
	for name, text := range map[string]string{
		"clean":            clean,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":              "\ufeff" + clean,
		"no final newline": strings.TrimSpace(clean),
		"empty documents":  "---\n# nothing\n---\n" + clean + "---\n",
		"JSON":             "\ufeff{\n\t\"b\": \"\\u00e9\",\r\n\t\"a\": [123456789012345678901234567890, 1e6]}",
		"flow YAML":        "{b: é, a: [123456789012345678901234567890, 1e6]}",
	} {
		if got, err := toJSON(text); got != want || err != nil {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
	if got, err := toJSON(`["\ud83d\ude00", "a\/b", "yes", null]`); got != `["😀","a/b","yes",null]` {
		t.Errorf("JSON that YAML cannot read: got %s, %v", got, err)
	}
}

func TestErrors(t *testing.T) {
	bomb := []byte("a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n")
	ladder := []byte("a0: &a0 x\n")
	for i := 1; i < 300; i++ {
		bomb = fmt.Appendf(bomb, "a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
		ladder = fmt.Appendf(ladder, "a%d: &a%[1]d [*a%d]\n", i, i-1)
	}
	for _, test := range []struct{ text, want string }{
		{
			"a: 1\nb: 2\na: 3\nb: 4",
			"f.yaml:3: key \"a\" is repeated; it is first set on line 1\n" +
				"f.yaml:4: key \"b\" is repeated; it is first set on line 2",
		},
		{"{\"a\": 1,\n\"a\": 2}", `f.yaml:2: key "a" is repeated; it is first set on line 1`},
		{"yes: 1\non: 2", `f.yaml:2: key "on" and key "yes" on line 1 are both read as true; quote them`},
		{"a: *hunter2", "f.yaml:1: not valid YAML: this alias names no anchor; quote a value that starts with *"},
		{"a: &a [*a]", "f.yaml:1: this alias is inside its own anchor, or refers to an empty document"},
		{
			"a: {{ .Values.a }}",
			"f.yaml:1: a key must be plain text, not a list or mapping; quote text that starts with { or [",
		},
		{"a:\n  <<: 1", "f.yaml:2: << takes a mapping or a list of mappings"},
		{"a: 1\n---\nb: 2", "f.yaml:3: a second document starts here, but the file must hold only one"},
		{"a: .inf", "f.yaml:1: JSON has no infinity or NaN; quote the value to make it text"},
		{"a: !!binary /w==", "f.yaml:1: this value is not UTF-8 text, so Kubernetes cannot carry it as a string"},
		{"a: 1\n b: 2", "f.yaml:2: not valid YAML: mapping values are not allowed in this context"},
		{
			"a:\n\tb: 2",
			"f.yaml:2: not valid YAML: found character that cannot start any token; " +
				"line 2 is indented with a tab, and YAML needs spaces",
		},
		{
			"a:\u00a01\nb: 2",
			"f.yaml:2: not valid YAML: mapping values are not allowed in this context; " +
				"line 1 has a no-break space (U+00A0), where YAML needs a plain one",
		},
		{
			"```yaml\na: 1",
			"f.yaml:1: not valid YAML: found character that cannot start any token; remove the Markdown fence on line 1",
		},
		{string(bomb), "f.yaml:7: aliases expand to more than the limit of 16 MiB"},
		{string(ladder), "f.yaml:200: nesting is deeper than the limit of 200"},
		{strings.Repeat("[", 300) + strings.Repeat("]", 300), "f.yaml:1: nesting is deeper than the limit of 200"},
		{strings.Repeat("{a: ", 20000), "f.yaml:1: not valid YAML: exceeded max depth of 200"},
		{strings.Repeat("a", MaxBytes+1), "f.yaml: is larger than the limit of 32 MiB; split it"},
		{
			"[" + strings.Repeat("a,", MaxItems+1),
			"f.yaml: has more than the limit of 2000000 lines, commas and brackets; split it",
		},
	} {
		if _, err := toJSON(test.text); err == nil || err.Error() != test.want {
			t.Errorf("%.40q:\n got %v\nwant %s", test.text, err, test.want)
		}
	}
}

func TestPairs(t *testing.T) {
	roots, repeats, err := ParseWithRepeats("",
		[]byte("own: 1\n<<: [{a: first, own: 2}, {a: second, b: 3}]\nlast: 4\nlast: 5\n"))
	if err != nil || len(repeats) != 1 {
		t.Fatalf("got %v, %v; want one repeat", repeats, err)
	}
	var got []string
	for _, pair := range Pairs(roots[0]) {
		got = append(got, pair.Key.Value+"="+pair.Value.Value)
	}
	if diff := cmp.Diff([]string{"a=first", "b=3", "own=1", "last=5"}, got); diff != "" {
		t.Error(diff)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"a: &a {b: [1, 0440, yes]}\nc: {<<: *a}\n---\n- !!binary aGk=",
		`{"a": [1.5, "\ud83d\ude00", null]} []`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		roots, _ := Parse("", data)
		for _, root := range roots {
			if out, err := JSON("", root); err == nil && !jsontext.Value(out).IsValid() {
				t.Errorf("wrote invalid JSON %q", out)
			}
		}
	})
}

func TestFormat(t *testing.T) {
	got, err := Format([]byte(
		`{"b": ["yes", "0440", "é", 288, null, {}], "a": "one\ntwo\n", "n": 123456789012345678901234567890}`))
	if err != nil {
		t.Fatal(err)
	}
	want := "b:\n" +
		"- \"yes\"\n" +
		"- \"0440\"\n" +
		"- é\n" +
		"- 288\n" +
		"- null\n" +
		"- {}\n" +
		"a: |\n" +
		"  one\n" +
		"  two\n" +
		"\"n\": 123456789012345678901234567890\n"
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Error(diff)
	}
}

func FuzzFormat(f *testing.F) {
	for _, seed := range []string{
		"", "<<", "1_0", "\ta\nb", " a\n\n", "\n", "a\u0085b\n", "a\r\nb", "# a", "2001-01-02", "\ufeff", "a\n\tb",
	} {
		f.Add(seed)
	}
	f.Fuzz(checkRoundTrip)
}

func TestFormatKeepsAwkwardText(t *testing.T) {
	texts := []string{""}
	for i := 0; utf8.RuneCountInString(texts[i]) < 3; i++ {
		for _, r := range " \t\n\r#:-'a\u00a0\ufeff" {
			texts = append(texts, texts[i]+string(r))
		}
	}
	for _, text := range texts {
		checkRoundTrip(t, text)
	}
}

func checkRoundTrip(t *testing.T, text string) {
	want, err := json.Marshal(map[string][]string{text: {text}})
	if err != nil {
		return
	}
	written, err := Format(want)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := toJSON(string(written)); got != string(want) {
		t.Errorf("%s was written as %q and read back as %s, %v", want, written, got, err)
	}
}
