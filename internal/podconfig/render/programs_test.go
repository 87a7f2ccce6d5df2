package render

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/test/readers"
)

var full = flag.Bool("full", false, "read back 10,000 values and try each large base, in every format")

// programs has each format's real reader, and the section that it reads.
var programs = map[v1alpha1.Format]struct {
	read    readers.Reader
	section string
}{
	v1alpha1.FormatMySQL:      {readers.MySQL, "s"},
	v1alpha1.FormatUWSGI:      {readers.UWSGI, "uwsgi"},
	v1alpha1.FormatGrafana:    {readers.GoINI, "s"},
	v1alpha1.FormatProperties: {readers.Java, ""},
	v1alpha1.FormatPostgreSQL: {readers.PostgreSQL, "x"},
	v1alpha1.FormatRedis:      {readers.Redis, ""},
	v1alpha1.FormatRabbitMQ:   {readers.RabbitMQ, ""},
	v1alpha1.FormatLibvirt:    {readers.Libvirt, ""},
}

func wrapFor(name v1alpha1.Format) func(map[string]any) any {
	switch {
	case name == v1alpha1.FormatRedis:
		return asRedisUsers
	case programs[name].section == "":
		return func(options map[string]any) any { return options }
	}
	return inSection(programs[name].section)
}

// asRedisUsers makes each value the password of a user who is named after its option.
func asRedisUsers(options map[string]any) any {
	var users []any
	for name, given := range options {
		users = append(users, map[string]any{"template": name + " >{" + name + "}",
			"values": map[string]any{name: given}})
	}
	return map[string]any{"user": users}
}

func TestProgramsReadBack(t *testing.T) {
	// Some readers take quadratic time, so each file has only so many values.
	const valuesInAFile = 1000
	files := 1
	if *full {
		files = 10
	}
	for name, program := range programs {
		t.Run(string(name), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(11, 12))
			for range files {
				in := Input{Format: name, Values: map[Ref][]byte{}}
				content, want := sift(t, in, randomTrials(random, in, valuesInAFile), wrapFor(name))
				got := map[string]any{}
				for key, value := range program.read(t, content)[0] {
					got[key] = value
				}
				compare(t, want, got)
			}
		})
	}
}

func randomTrials(random *rand.Rand, in Input, count int) map[string]trial {
	references := fileFormats[in.Format].syntax.(*format.Dialect).References(format.Key{})
	trials := map[string]trial{}
	for i := range count {
		next := randomString(random, in.Values, references)
		if in.Format == v1alpha1.FormatRedis {
			next.want = fmt.Sprintf("%x", sha256.Sum256([]byte(next.want.(string))))
		}
		trials[fmt.Sprint(readers.Prefix, i)] = next
	}
	return trials
}

// TestAnEditLeavesWhatProgramsRead edits random files. PostgreSQL and Redis are left out: in their files no
// line reaches into the next, and they must be started for each.
func TestAnEditLeavesWhatProgramsRead(t *testing.T) {
	for name, program := range programs {
		if name == v1alpha1.FormatPostgreSQL || name == v1alpha1.FormatRedis {
			continue
		}
		t.Run(string(name), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(13, 14))
			edit := wrapFor(name)(map[string]any{"zqa": "new", "zqb": map[string]bool{"unset": true}, "zqz": "added"})
			var files [][]byte
			for range 200 {
				base := randomFile(random, program.section)
				result := File(Input{Format: name, Base: base, Layers: []Layer{{Conf: marshal(edit)}}})
				if len(result.Findings) == 0 {
					files = append(files, base, result.Content)
				}
			}
			read, compared := program.read(t, files...), 0
			for i := 0; i < len(files); i += 2 {
				if read[i] == nil {
					continue
				}
				compared++
				want := maps.Clone(read[i])
				want["zqa"], want["zqz"] = "new", "added"
				delete(want, "zqb")
				if diff := cmp.Diff(want, read[i+1]); diff != "" {
					t.Errorf("%q became %q: %s", files[i], files[i+1], diff)
				}
			}
			if compared < 50 {
				t.Errorf("only %d files were compared", compared)
			}
		})
	}
}

func randomFile(random *rand.Rand, section string) []byte {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var file strings.Builder
	if section != "" {
		file.WriteString("[" + section + "]\n")
	}
	lineEnd := pick("\n", "\n", "\r\n")
	for range random.IntN(6) {
		quote := pick("", `"`, `"`, "'", `"""`)
		value := quote + pick("1", "a", "a b", "a#b", "a;b", `a\`, "a"+lineEnd+"zqd = 1") + quote
		file.WriteString(pick("", "", "  ", "\t", "#", lineEnd) + pick("zqa", "zqb", "zqc") + pick("=", " = ") + value)
		file.WriteString(pick("", "", " # c") + lineEnd)
	}
	return []byte(strings.TrimSuffix(file.String(), pick("", lineEnd)))
}
