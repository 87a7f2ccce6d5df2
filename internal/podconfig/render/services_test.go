package render

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
	"github.com/inlay-k8s/inlay/test/oslo"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

// validValue returns a value that the option takes, which is also what the service must read.
func validValue(option *schema.Option) any {
	numeric := option.Type == schema.Integer || option.Type == schema.Port || option.Type == schema.Float
	text := "7"
	for _, candidate := range []string{option.Max, option.Min} {
		if candidate != "" {
			text = candidate
		}
	}
	if len(option.Choices) > 0 {
		text = option.Choices[len(option.Choices)-1].Value
	}
	switch {
	case numeric:
		number, _ := strconv.ParseFloat(text, 64)
		return number
	case len(option.Choices) > 0 && option.Type == schema.Multi:
		return []any{text}
	case len(option.Choices) > 0:
		return text
	case option.Type == schema.IPAddress && option.Repeats():
		return []any{"::1", "192.0.2.1"}
	case option.Type == schema.Dict && option.Repeats():
		return []any{map[string]any{"a": "1", "b": "2"}, map[string]any{"a": "3"}}
	}
	if value, found := map[schema.Type]any{
		schema.Boolean:     false,
		schema.List:        []any{"a", "b c"},
		schema.Multi:       []any{"a,b", "c"},
		schema.Dict:        map[string]any{"a": "b:c"},
		schema.URI:         "https://example.org/v3",
		schema.IPAddress:   "::1",
		schema.Hostname:    "example.org",
		schema.HostAddress: "10.0.0.1",
		schema.HostDomain:  "_a.example.org",
	}[option.Type]; found {
		return value
	}
	return ` "text" $1 # ` + option.Name
}

func TestEveryOptionOfEverySchema(t *testing.T) {
	for _, service := range oslo.Services {
		t.Run(service, func(t *testing.T) {
			t.Parallel()
			s := realSchema(t, service)
			given, want := map[string]map[string]any{}, map[string]any{}
			for _, section := range s.Sections() {
				given[section.Name] = map[string]any{}
				for _, option := range section.Options {
					// These are oslo.config's own, and would have it load other files.
					if section.Name != schema.DefaultSection || !strings.HasPrefix(option.Name, "config_") ||
						strings.HasPrefix(option.Name, "config_drive") {
						given[section.Name][option.Name] = validValue(option)
						want[section.Name+"."+option.Name] = validValue(option)
					}
				}
			}
			in := Input{Schema: s, Layers: []Layer{{File: "f", Conf: marshal(given)}}}
			result := mustRender(t, in)
			for _, warning := range result.Findings {
				if !strings.Contains(warning.Message, "deprecated for removal") {
					t.Error(warning)
				}
			}
			compare(t, want, oslo.Read(t, oslo.Generator(t, service), result.Content).Values)

			sample := mustRender(t, Input{Schema: s}).Content
			if lines := oslo.Read(t, nil, sample).Lines; len(lines) > 0 {
				t.Errorf("a file that sets nothing has active lines: %v", lines)
			}
			if listed := bytes.Count(sample, []byte("\n# from conf.file.")); listed < len(want) {
				t.Errorf("%d of %d options are listed", listed, len(want))
			}
		})
	}
}

func formatOf(name string) v1alpha1.Format {
	switch {
	case name == "api-paste.ini":
		return v1alpha1.FormatPaste
	case name == "logging.conf":
		return v1alpha1.FormatLogging
	case name == "policy.yaml":
		return v1alpha1.FormatPolicy
	case strings.HasSuffix(name, ".json"):
		return v1alpha1.FormatJSON
	case strings.HasSuffix(name, ".conf") && (strings.HasPrefix(name, "nova") || name == "keystone.conf"):
		return v1alpha1.FormatOslo
	}
	return v1alpha1.FormatINI
}

// TestRealFilesKeepTheirMeaning uses each file as a base, as a base saved on Windows, and through Import.
func TestRealFilesKeepTheirMeaning(t *testing.T) {
	const sections = `
    import configparser
    parser = configparser.RawConfigParser()
    parser.optionxform = str
    parser.read(path)
    return {name: dict(section) for name, section in parser.items()}`
	for _, service := range []string{"keystone", "nova"} {
		err := filepath.WalkDir(shareddata.Path(t, "openstack-helm/"+service+"/etc"),
			func(path string, file fs.DirEntry, err error) error {
				if err != nil || file.IsDir() {
					return err
				}
				original, err := os.ReadFile(path)
				t.Run(service+"/"+file.Name(), func(t *testing.T) {
					t.Parallel()
					in := Input{Path: path, Format: formatOf(file.Name()), Strict: true}
					if in.Format == v1alpha1.FormatOslo {
						in.Schema = realSchema(t, service)
					}
					contents := [][]byte{original}
					for _, in.Base = range [][]byte{
						original,
						append([]byte("\ufeff"), bytes.ReplaceAll(original, []byte("\n"), []byte("\r\n"))...),
					} {
						contents = append(contents, mustRender(t, in).Content)
					}
					imported, err := Import(in.Format, original)
					if err != nil || bytes.Contains(imported, []byte(`"override"`)) {
						t.Fatalf("Import gives %.100s, %v", imported, err)
					}
					in.Base, in.Strict, in.Layers = nil, false, []Layer{{File: "f", Conf: imported}}
					contents = append(contents, mustRender(t, in).Content)

					var meanings []any
					switch in.Format {
					case v1alpha1.FormatOslo:
						generator := oslo.Generator(t, service)
						configs := oslo.Load(t, oslo.Service{Generator: generator, Files: contents[:1]},
							oslo.Service{Files: contents[1:2]}, oslo.Service{Files: contents[2:3]},
							oslo.Service{Generator: generator, Files: contents[3:]})
						// Import moves an old name to the new one, so only its options can be compared.
						if diff := cmp.Diff(configs[0].Values, configs[3].Values); diff != "" || len(configs[0].Lines) == 0 {
							t.Error("imported:", diff)
						}
						meanings = []any{configs[0].Lines, configs[1].Lines, configs[2].Lines}
					case v1alpha1.FormatPolicy, v1alpha1.FormatJSON:
						meanings = withFile[any](t, pythonReaders[in.Format], contents...)
					default:
						meanings = withFile[any](t, sections, contents...)
					}
					for i, meaning := range meanings {
						if diff := cmp.Diff(meanings[0], meaning); diff != "" {
							t.Errorf("version %d: %s", i, diff)
						}
					}
				})
				return err
			})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestOldNamesNeverBeatAnOverride(t *testing.T) {
	t.Parallel()
	content := mustRender(t, Input{
		Schema: realSchema(t, "nova"),
		Base:   []byte("[DEFAULT]\nsql_connection = old\npci_alias = old\nquota_cores = 1\n[quota]\nram = 1\n"),
		Layers: layers(
			`{database: {connection: new}, pci: {alias: [new]}, quota: {cores: {unset: true}}, default: {quota_ram: 2}}`),
	}).Content
	// The API database shares the old name sql_connection, and was left alone.
	want := map[string]any{
		"database.connection":     "new",
		"api_database.connection": "old",
		"pci.alias":               []any{"new"},
		"quota.ram":               2.0,
	}
	if diff := cmp.Diff(want, oslo.Read(t, oslo.Generator(t, "nova"), content).Values); diff != "" {
		t.Error(diff)
	}
}

// TestFaultsThatOperatorsHaveMet holds what other tools have got wrong.
func TestFaultsThatOperatorsHaveMet(t *testing.T) {
	t.Parallel()
	const base = "[DEFAULT]\ndebug = true\nhost = kept\n[quota]\ncores = 20\n[pci]\nalias = old\n"
	render := func(text, password string) Result {
		return File(Input{Schema: realSchema(t, "nova"), Base: []byte(base), Layers: layers(text), Values: secret(password)})
	}

	content := mustRender(t, Input{
		Schema: realSchema(t, "nova"),
		Base:   []byte(base),
		Values: secret("p@ss/word $+\n"),
		Layers: []Layer{
			{File: "f", Conf: []byte(`{"quota": {"ram": 1e+06}}`)},
			{File: "f", Conf: conf(`
default: {debug: false, host: null, instance_name_template: "a\ndebug = true"}
quota: {cores: 0}
pci: {alias: ['{"name": "a", "vendor_id": "1"}', '{"name": "b"}']}
ironic: {password: {literal: pa$word}}
neutron: {password: ` + fromSecret + `}
database: {connection: {template: "mysql://nova:{p}@db/nova",
  values: {p: {secretKeyRef: {name: s, key: k}, urlEncode: true}}}}`)}},
	}).Content
	if diff := cmp.Diff(map[string]any{
		"quota.ram":                      1e6,
		"DEFAULT.debug":                  false,
		"quota.cores":                    0.0,
		"DEFAULT.host":                   "kept",
		"ironic.password":                "pa$word",
		"neutron.password":               "p@ss/word $+",
		"database.connection":            "mysql://nova:p%40ss%2Fword%20%24%2B@db/nova",
		"pci.alias":                      []any{`{"name": "a", "vendor_id": "1"}`, `{"name": "b"}`},
		"DEFAULT.instance_name_template": "a\ndebug = true",
	}, oslo.Read(t, oslo.Generator(t, "nova"), content).Values); diff != "" {
		t.Error(diff)
	}

	for text, want := range map[string]string{
		`ironic: {password: pa$word}`: `Refusal conf.f.ironic.password: $word names no option in schema "nova"; ` +
			`if it is plain text, write {literal: "pa$word"}`,
		`default: {host: {name: a}}`:     `Refusal conf.f.default.host: is a map, but one value belongs here`,
		`default: {metadata_workers: 0}`: `Refusal conf.f.default.metadata_workers: 0 is below the minimum 1`,
		`vnc: {server_listen: "http://a:5900"}`: `Refusal conf.f.vnc.server_listen: ` +
			`"http://a:5900" is not a host name or IP address`,
		`oslo_messaging_rabbit: {rabbit_quorum_queues: true}`: `Warning conf.f.oslo_messaging_rabbit.rabbit_quorum_queues: ` +
			`[oslo_messaging_rabbit] rabbit_quorum_queues is not in schema "nova"; did you mean "rabbit_quorum_queue"?`,
	} {
		got := render(text, "").Findings
		if len(got) != 1 || !strings.HasPrefix(string(got[0].Severity)+" "+got[0].Path+": "+got[0].Message, want) {
			t.Errorf("%s: got %v, want %s", text, got, want)
		}
	}

	// Pods restart when the bytes change, so the bytes must follow what is read, and nothing else.
	two := Input{
		Format: v1alpha1.FormatOslo,
		Layers: layers(`s: {a: ` + fromSecret + `, b: {secretKeyRef: {name: second, key: k}}}`),
		Values: secret("a"),
	}
	two.Values[Ref{Kind: Secret, Name: "second", Key: "k"}] = []byte("old")
	first := mustRender(t, two).Content
	two.Values[Ref{Kind: Secret, Name: "s", Key: "unrelated"}] = []byte("changed")
	if !bytes.Equal(first, mustRender(t, two).Content) || len(Refs(podconfig.Key{}, two.Layers[0].Conf)) != 2 {
		t.Error("the file changed though nothing that it reads did")
	}
	two.Values[Ref{Kind: Secret, Name: "second", Key: "k"}] = []byte("new")
	if bytes.Equal(first, mustRender(t, two).Content) {
		t.Error("a changed password in a second Secret left the file as it was")
	}
}

func BenchmarkNova(b *testing.B) {
	in := Input{
		Schema: realSchema(b, "nova"),
		Base:   shareddata.Read(b, "openstack-helm/nova/etc/nova.conf"),
		Layers: layers(`default: {debug: true}`),
	}
	b.ReportAllocs()
	for b.Loop() {
		mustRender(b, in)
	}
}
