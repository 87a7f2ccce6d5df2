package tree

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// samples hold each spelling that the readers know.
var samples = map[Syntax][]string{
	YAML: {
		"", "# only a comment", "---\n", "null\n", "{}", "--- {}\n", "[]\n",
		"- a\n- - b\n  - c\n- d: 1\n  e: 2\n-\n- # c\n  f: 1",
		"%YAML 1.1\n" +
			"---\n" +
			"# top\n" +
			"a:   1   # one\n\n" +
			"b:\n" +
			"    # about c\n" +
			"    c: 'x''y'  # two\n" +
			"    d: \"q\\\"\n" +
			"      r\"\n" +
			"    e:\n" +
			"...\n",
		"é: 密 😀\r\nlist:\r\n  - a # c\r\n  - {k: v, é: [1, 2 , 3,], bare}\r\nend: x\r\n",
		"a: &x {k: on, l: &l [1]}\n" +
			"b: *x\n" +
			"c:\n" +
			"  <<: *x\n" +
			"  m: 0440\n" +
			"  k: 1\n" +
			"d: {<<: [*x, {z: 1}], y: *l}\n" +
			"&k e: &s text\n" +
			"f: [*s, *k]\n",
		"base: &b\n  a: &i\n    - 1\n  b: 2\none:\n  <<: *b\ntwo:\n- *b\n- <<: *b\n  c: *i\n",
		"a: |\n  x\n\n  # y\n\nb: >-  # c\n  folded\n  text\nc: plain\n  more\nd: |2\n    e\ne:\n  f: |\n    last",
		"a: [\n  1, # one\n  2\n]\nb: {\n  c: 1,\n  d: 2,\n }\ne: [a: b, c]\nf: [ ]\ng: [1,\n  2, 3,\n  4]\n",
		"a: !env X\nb: !!str 1\nc: !m\n  d: 1\ne: !s [1]\nf: &e\ng: *e\n? h\n: i\n80: p\nj: 2001-01-01\nk: 1:30\nl: !t a b\n",
		"a: 1\nb: 2\na: {c: 3}\n", "  a:\n  - 1\n  b: 2\n", "a: 1\n---\n# two\nb: [1]\n---\n---\n- c\n",
	},
	JSON: {
		"", "// c", "{}", "[]", "{\n}\n", "{ /* c */ }", `{"a":1,"b":[1,2,{"c":null}],"a":{"d":"\ud83d\ude00"}}`,
		"// top\n" +
			"{\n" +
			"\t\"a\": 1, // one\n" +
			"\t/* two\n" +
			"\t*/ \"b\": [\n" +
			"\t\t1,\n" +
			"\t\t2, /* x\n" +
			" y */\n" +
			"\t],\n" +
			"\t\"c\": {\"d\": [], \"e\": {}} // last\n" +
			"}\n",
		"{\r\n  \"a\": [ 1, 2 ]\r\n  , \"b\": true\r\n  , \"c\": 1.0e3}",
	},
	TOML: {
		"", "# c", "a = 1", "#:schema x\n\n# about t\n[t]\nk = 1\n",
		"a = 'x' # c\n" +
			"d.e.f = 1\n" +
			"d.g = 2\n" +
			"h = 1979-05-27T07:32:00Z\n\n" +
			"[t] # c\n" +
			"  k = \"\"\"\n" +
			"x\"\"\"\n" +
			"  l = [\n" +
			"    1, # c\n" +
			"    [2, 3],\n" +
			"  ]\n" +
			"[u.v.w]\n" +
			"[t.\"s s\"]\n" +
			"x = {a = 1, b = {c = []}, d = {}}\n" +
			"y = {a.b = 1, a.c = 2}",
		"[[p]]\r\n" +
			"n = 1\r\n" +
			"[p.sub]\r\n" +
			"x = 1\r\n" +
			"[other]\r\n" +
			"\r\n" +
			"# second\r\n" +
			"[[p]]\r\n" +
			"n = 2\r\n" +
			"[[p.q]]\r\n" +
			"[[p.q]]\r\n" +
			"z.z = 0x1f\r\n" +
			"[p.i.j]\r\n",
		"[a.b.c]\nx = 1\n[a]\ny = [{k = 1}, {k = 2}]\n",
	},
}

// mutator makes the kinds of edit that layers make.
type mutator struct {
	*rand.Rand
	syntax Syntax
}

func (m mutator) value(depth int) *Node {
	switch choice := m.IntN(7 - min(depth, 1)*m.IntN(4)); {
	case choice == 0 && m.syntax != TOML:
		return &Node{Kind: Null, Text: "null"}
	case choice <= 1:
		return &Node{Kind: Number, Text: "7"}
	case choice <= 3 || depth > 2:
		return Text([]string{"word", "no", "a: b # c", "two\nlines\n", "", "<<"}[m.IntN(6)])
	case choice == 4:
		return m.add(&Node{Kind: List}, depth+1)
	}
	return m.add(&Node{Kind: Map}, depth+1)
}

func (m mutator) add(n *Node, depth int) *Node {
	entries := slices.Clone(n.Entries)
	for i := range m.IntN(3) {
		entry := Entry{Value: m.value(depth)}
		switch key := fmt.Sprint([]string{"new", "n w."}[m.IntN(2)], i); {
		case n.Kind == List && m.IntN(2) == 0:
			entries = slices.Insert(entries, 0, entry)
		case n.Kind == List:
			entries = append(entries, entry)
		case n.Get(key) == nil:
			entry.Key = Text(key)
			entries = append(entries, entry)
		}
	}
	return n.With(entries)
}

func (m mutator) edit(n *Node) *Node {
	if !n.isCollection() {
		return m.value(0)
	}
	var entries []Entry
	for _, entry := range n.Entries {
		switch m.IntN(7) {
		case 0:
			continue
		case 1:
			entry.Value = m.value(0)
		case 2, 3:
			entry.Value = m.edit(entry.Value)
		}
		entries = append(entries, entry)
	}
	return m.add(n.With(entries), 0)
}

func (m mutator) editDocument(d *Document) *Node {
	switch {
	case d.Root == nil || !d.Root.isCollection():
		return m.add(&Node{Kind: Map}, 0)
	case !d.Stream:
		return m.edit(d.Root)
	}
	documents := slices.Clone(d.Root.Entries)
	for i := range documents {
		if documents[i].Value.isCollection() {
			documents[i].Value = m.edit(documents[i].Value)
		}
	}
	return d.Root.With(documents)
}

// Write parses its result and compares the values, so an error is the only way for an edit to be wrong.
func TestRandomEditsAreMadeInPlace(t *testing.T) {
	for syntax, files := range samples {
		for i, file := range files {
			d := syntax.Read([]byte(file))
			if d.Err != nil {
				t.Fatalf("%q: %v", file, d.Err)
			}
			m := mutator{rand.New(rand.NewPCG(uint64(syntax), uint64(i))), syntax}
			for range 300 {
				root := m.editDocument(d)
				if _, err := d.Write(root); err != nil {
					content, _ := d.splice(root)
					t.Errorf("%s: %v\n%s\n--- became\n%s\n--- want %s", syntax, err, file, content, root)
					break
				}
			}
		}
	}
}

func fuzz(f *testing.F, syntax Syntax) {
	for _, file := range samples[syntax] {
		f.Add([]byte(file), uint64(1))
	}
	f.Fuzz(func(t *testing.T, content []byte, seed uint64) {
		d := syntax.Read(content)
		if d.Err != nil {
			return
		}
		root := mutator{rand.New(rand.NewPCG(seed, 0)), syntax}.editDocument(d)
		written, err := d.Write(root)
		if err != nil {
			return
		}
		if got := syntax.Read(written); !Equal(got.Root, root) {
			t.Fatalf("%q became %q, which reads as %v, not %s", content, written, got.Root, root)
		}
	})
}

func FuzzYAML(f *testing.F) { fuzz(f, YAML) }
func FuzzJSON(f *testing.F) { fuzz(f, JSON) }
func FuzzTOML(f *testing.F) { fuzz(f, TOML) }

func TestLimits(t *testing.T) {
	deep := strings.Repeat("[", 201) + strings.Repeat("]", 201)
	many := "[" + strings.Repeat("1,", MaxValues) + "1]"
	for _, c := range []struct {
		syntax        Syntax
		content, want string
	}{
		{YAML, "a: " + deep, "200"},
		{JSON, deep, "nesting is deeper than the limit of 200"},
		{TOML, "a = " + deep, "nesting is deeper than the limit of 200"},
		{TOML, strings.Repeat("a.", 200) + "a = 1", "nesting is deeper than the limit of 200"},
		{YAML, "a: " + many, "more than the limit of 50000 values"},
		{JSON, many, "more than the limit of 50000 values"},
		{TOML, "a = " + many, "more than the limit of 50000 values"},
		{
			YAML, "a: &a [" + strings.Repeat("x,", 400) + "]\nb: [" + strings.Repeat("*a,", 400) + "]",
			"its aliases expand past",
		},
		{TOML, "a = 1\n[a]", "line 2: not valid TOML"},
		{JSON, "{}\n{}", "line 2: not valid JSON"},
	} {
		err := c.syntax.Read([]byte(c.content)).Err
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %.20q: got %v, want %q", c.syntax, c.content, err, c.want)
		}
	}
}
