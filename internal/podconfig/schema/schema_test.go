package schema

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/oslo"
	"github.com/inlay-k8s/inlay/test/python"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

const small = `{"options": {"DEFAULT": {"opts": [
  {"name": "my-ip", "dest": "my_ip", "type": "string value", "default": "10.1.2.3", "sample_default": "<host_ipv4>",
    "help": null,
   "deprecated_opts": [{"group": "NET", "name": "own-ip"}]},
  {"dest": "size", "type": "integer value", "default": 10000000, "min": 1, "max": null},
  {"dest": "size", "type": "integer value", "default": 1},
  {"dest": "model", "type": "string value", "choices": [["a", "The first."], [null, null]]}]},
 "empty": {"opts": []}, "auth": {"opts": [{"dest": "auth_type", "type": "string value"}]}}}`

func load[Text ~string | ~[]byte](t testing.TB, source Text) *Schema {
	t.Helper()
	config, err := Import("test", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	s, err := Load(config)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestImportKeepsWhatAFileNeeds(t *testing.T) {
	s := load(t, small)
	want := []*Option{
		{Name: "my_ip", Type: String, Default: []string{"<host_ipv4>"}, OldNames: []Key{{Section: "net", Name: "own_ip"}}},
		{Name: "size", Type: Integer, Default: []string{"10000000"}, Min: "1"},
		{Name: "model", Type: String, Choices: []Choice{{"a", "The first."}}},
	}
	if diff := cmp.Diff(want, s.Section("default").Options, cmpopts.IgnoreUnexported(Option{})); diff != "" {
		t.Error(diff)
	}
	diff := cmp.Diff([]Key{{Section: "DEFAULT", Name: "my_ip"}}, s.Renamed(Key{Section: "net", Name: "own_ip"}))
	if diff != "" {
		t.Error(diff)
	}
	if s.Section("auth").Option("password") == nil || s.Section("DEFAULT").Option("password") != nil {
		t.Error("a plugin's options belong to the sections that have auth_type, and to no others")
	}
}

func TestRealSchemasFitKubectlApply(t *testing.T) {
	for _, service := range oslo.Services {
		config, err := Import(service, oslo.Generator(t, service))
		if err != nil {
			t.Fatal(err)
		}
		// kubectl apply copies the object into an annotation.
		if object, _ := json.Marshal(config); len(object) > 256<<10 || config.Spec.Options < 300 {
			t.Errorf("%s: %d bytes for %d options", service, len(object), config.Spec.Options)
		}
		if _, err := Load(config); err != nil {
			t.Error(err)
		}
	}
}

func TestImportTakesWhatTheGeneratorPrints(t *testing.T) {
	var want *v1alpha1.ConfigSchema
	for _, format := range []string{"json", "yaml"} {
		output, err := exec.CommandContext(t.Context(), "oslo-config-generator", "--namespace", "oslo.config", "--namespace",
			"oslo.policy", "--format", format).Output()
		if err != nil {
			shareddata.Skip(t, "needs oslo-config-generator (python3-oslo.config): "+err.Error())
		}
		clean := string(output)
		for name, text := range map[string]string{
			"clean":    clean,
			"terminal": strings.ReplaceAll(clean, "\n", "\r\n"),
			"marked":   "\ufeff" + clean,
			"warnings": "Defaulted container \"api\" out of: api, init (init)\n" +
				"WARNING:stevedore.named:Could not load {x}: y\n" + clean + "\npod \"tmp\" deleted\n",
		} {
			got, err := Import("test", []byte(text))
			if err != nil {
				t.Fatalf("%s, %s: %v", format, name, err)
			}
			if want == nil {
				want = got
			}
			if !bytes.Equal(got.Spec.Data, want.Spec.Data) {
				t.Errorf("%s, %s: the schema differs from that of clean JSON", format, name)
			}
		}
	}
}

func TestYAMLGivesTheSameSchema(t *testing.T) {
	outputs := []jsontext.Value{oslo.Generator(t, "nova"), []byte(strings.Replace(small, `"a"`, `"n"`, 1))}
	for i, text := range python.Map[string](t,
		"def f(output): return yaml.dump(output, Dumper=getattr(yaml, 'CSafeDumper', yaml.SafeDumper))", outputs...) {
		diff := cmp.Diff(load(t, outputs[i]).Sections(), load(t, []byte(text)).Sections(),
			cmpopts.IgnoreUnexported(Section{}, Option{}))
		if diff != "" {
			t.Error(diff)
		}
	}
}

func TestImportRefuses(t *testing.T) {
	for output, want := range map[string]string{
		"":                                       "neither a JSON Schema nor the output of oslo-config-generator",
		"[DEFAULT]\n#debug = true\n":             "--format json",
		`{"options": {"DEFAULT": {"opts": []}}}`: "holds no options; check each --namespace",
		small[:200]:                              "cut short",
		"options: [\n":                           "not valid YAML",
		"options: 1\n":                           "damaged",
		`{"options": {"a]\n[b": {"opts": [{"dest": "x"}]}}}`: "cannot name a section",
		`{"options": {"a": {"opts": [{"dest": "x\ny"}]}}}`:   "cannot name an option",
	} {
		if _, err := Import("test", []byte(output)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", output, err, want)
		}
	}
	if _, err := Import("Nova Zed", []byte(small)); err == nil {
		t.Error("a name that Kubernetes rejects was accepted")
	}
}

func compressed(text string) *v1alpha1.ConfigSchema {
	var data bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&data, gzip.BestSpeed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return &v1alpha1.ConfigSchema{Spec: v1alpha1.ConfigSchemaSpec{Data: data.Bytes()}}
}

func TestLoadRefuses(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat(" ", maxStoredBytes+1):                                        "over the limit",
		`{"version":1,"sections":[` + strings.Repeat("{},", maxStoredObjects) + `]}`: "over the limit",
		`{"version":3,"sections":{}}`:                                                "has version 3",
		small:                                                                        "has no version",
		`{"version":1,"sections":[null]}`:                                            "null entry",
		`{"version":1}`:                                                              "no options",
	} {
		if _, err := Load(compressed(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
	if _, err := Load(&v1alpha1.ConfigSchema{}); err == nil || !strings.Contains(err.Error(), "inlay schema import") {
		t.Errorf("no data: got %v", err)
	}
}

func TestCheckAgreesWithOslo(t *testing.T) {
	kinds := []string{
		`"type":"boolean value"`,
		`"type":"integer value"`,
		`"type":"integer value","min":1,"max":1000`,
		`"type":"port value"`,
		`"type":"integer value","choices":[[10,null],[256,null]]`,
		`"type":"floating point value","min":0.1,"max":1e6`,
		`"type":"string value","choices":[["a",null],["",null]]`,
		`"type":"dict value"`,
		`"type":"list value"`,
		`"type":"uri value"`,
		`"type":"IP address value"`,
		`"type":"hostname value"`,
		`"type":"host address value"`,
		`"type":"host domain value"`,
	}
	values := append(
		strings.Fields(`true YES oFF y t 0 1 2 -1 +5 010 1_000 1__0 _1 1001 65535 65536 99999 123456789012345678901234567890
		1.0 0.1 0.09 .5 5. 1e+06 1e7 1e999 1_0.5 0x10 1,5 None a a,b a:1 a:1,b:2 a:1,a:2 a:1, :1 a=1 a:b:c
		10.0.0.1 10.0.0.0/8 1.2 1.2.3 010.0.0.1 256.1.1.1 ::1 [::1] ::ffff:1.2.3.4 fe80::1%eth0
		host host. host.. -host host- a_b _a.b a.b.c9 a.9 a..b host:80 é.com
		http://h http://h:80/p?q#f http://u:p@h/ http://u:p@ss@h/ http://u:p%40ss@h
		http://[::1]:80/ http://[x]/ http://h:x/ http://h:123456 http://999.1.1.1
		http://a_b http:// http://@h http://é.com unix:///x rabbit://a:b@h:1,a:b@g:1/v mysql+pymysql://h/db 1a://h //h`),
		"", " 1", "1 ", "http://h/a b", "a b", strings.Repeat("a", 63), strings.Repeat("a", 64),
		strings.Repeat("a.", 127)+"a")

	var opts []string
	file := []byte("[DEFAULT]\n")
	for k, kind := range kinds {
		for v, value := range values {
			opts = append(opts, fmt.Sprintf(`{"dest":"o%d_%d",%s}`, k, v, kind))
			file = fmt.Appendf(file, "o%d_%d = \"%s\"\n", k, v, value)
		}
	}
	generator := []byte(`{"options":{"DEFAULT":{"opts":[` + strings.Join(opts, ",") + `]}}}`)
	section := load(t, generator).Section(DefaultSection)
	config := oslo.Load(t, oslo.Service{Generator: generator, Files: [][]byte{file}})[0]
	if len(config.Values)+len(config.Errors) != len(opts) {
		t.Fatalf("oslo.config did not read every option: %s", config.Error)
	}
	for k, kind := range kinds {
		for v, value := range values {
			name := fmt.Sprintf("o%d_%d", k, v)
			if err, theirs := section.Option(name).Check(value), config.Errors["DEFAULT."+name]; (err == nil) != (theirs == "") {
				t.Errorf("%s, %q: Check gives %v, and oslo.config %q", kind, value, err, theirs)
			}
		}
	}
}

func FuzzImport(f *testing.F) {
	f.Add([]byte(small), "1")
	f.Add([]byte("noise\noptions:\n  a:\n    opts:\n    - {dest: x, type: floating point value, min: .5, max: nan}\n"),
		"-nan")
	f.Fuzz(func(t *testing.T, output []byte, value string) {
		config, err := Import("test", output)
		if err != nil {
			return
		}
		s, err := Load(config)
		if err != nil {
			t.Fatalf("an imported schema does not load: %v", err)
		}
		for _, section := range s.Sections() {
			for _, option := range section.Options {
				_ = option.Check(value)
			}
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	config, err := Import("nova", oslo.Generator(b, "nova"))
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Load(config); err != nil {
			b.Fatal(err)
		}
	}
}
