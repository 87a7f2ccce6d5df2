package format

import (
	"bytes"
	"maps"
	"slices"
	"testing"
)

func FuzzOslo(f *testing.F)       { fuzzDialect(f, Oslo) }
func FuzzINI(f *testing.F)        { fuzzDialect(f, INI) }
func FuzzPaste(f *testing.F)      { fuzzDialect(f, Paste) }
func FuzzLogging(f *testing.F)    { fuzzDialect(f, Logging) }
func FuzzMySQL(f *testing.F)      { fuzzDialect(f, MySQL) }
func FuzzUWSGI(f *testing.F)      { fuzzDialect(f, UWSGI) }
func FuzzGrafana(f *testing.F)    { fuzzDialect(f, Grafana) }
func FuzzProperties(f *testing.F) { fuzzDialect(f, Properties) }
func FuzzPostgreSQL(f *testing.F) { fuzzDialect(f, PostgreSQL) }
func FuzzRedis(f *testing.F)      { fuzzDialect(f, Redis) }
func FuzzRabbitMQ(f *testing.F)   { fuzzDialect(f, RabbitMQ) }
func FuzzLibvirt(f *testing.F)    { fuzzDialect(f, Libvirt) }

var seedFiles = []string{
	"[s]\r\na = 1 # c\r\n  b: '2'\r\n[t]\r\nc", "[s]\nif-env = A\na = %d\nendif =\n",
	"[s]\na = \"\"\"1\n2\"\"\"\nb = 1\\\n",
	"a = 1\nb = [\n \"2\", # c\n]\n", "a \"1\\x00\" b\ninclude 'c'\n", "a.b : \\u00e9\\\n c\n",
}

// fuzzDialect checks that a file is written back as it was, and that an edit changes one setting and no other.
func fuzzDialect(f *testing.F, x *Dialect) {
	f.Helper()
	for _, file := range seedFiles {
		f.Add([]byte(file), `a "b" #c\`)
		f.Add([]byte(file), "1")
	}
	section := "s"
	if x.Sections == SectionsNone {
		section = ""
	}
	f.Fuzz(func(t *testing.T, content []byte, text string) {
		file := x.ParseFile(content)
		file.IsForeign()
		if file.Marked {
			return
		}
		if !bytes.Equal(file.Bytes(), content) {
			t.Fatalf("%q is written back as %q", content, file.Bytes())
		}
		id := x.ID(section, "a")
		encoded, err := x.Encode(id, Value{Text: Literal(text)})
		if err != nil || len(file.Problems) > 0 {
			return
		}
		if got := x.Decode(id, encoded.Value).Text.String(); got != text && x != UWSGI {
			t.Fatalf("%q reads back as %q", text, got)
		}

		file.Set(section, "a", []Encoded{encoded})
		file.Remove(x.ID(section, "b"))
		again := x.ParseFile(file.Bytes())
		same := maps.EqualFunc(file.Settings(), again.Settings(), func(a, b Setting) bool {
			return slices.Equal(a.Values, b.Values)
		})
		if !again.Marked && (!same || len(again.Problems) > 0) {
			t.Fatalf("%q became %q, which sets %v and not %v", content, file.Bytes(), again.Settings(), file.Settings())
		}
	})
}
