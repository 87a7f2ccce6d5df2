package render

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
	"github.com/inlay-k8s/inlay/test/oslo"
)

// generator is a small service that has one option of each kind.
const generator = `{"options": {
 "DEFAULT": {"opts": [
  {"dest": "debug", "type": "boolean value", "default": false, "help": "Log more.\n\nIt is verbose."},
  {"dest": "workers", "type": "integer value", "default": 4, "min": 1},
  {"dest": "state_path", "type": "string value", "default": "/var/lib/app"},
  {"dest": "instances_path", "type": "string value", "default": "$state_path/instances"},
  {"dest": "enabled_backends", "type": "list value"}]},
 "api": {"help": "The API.", "opts": [
  {"dest": "port", "type": "port value", "deprecated_opts": [{"group": "DEFAULT", "name": "api_port"}]},
  {"dest": "host", "type": "host address value"},
  {"dest": "ratio", "type": "floating point value"},
  {"dest": "name", "type": "string value"},
  {"dest": "password", "type": "string value", "secret": true},
  {"dest": "mode", "type": "string value", "choices": [["fast", null], ["safe", null]]},
  {"dest": "filters", "type": "list value", "deprecated_opts": [{"group": "DEFAULT", "name": "shared"}]},
  {"dest": "labels", "type": "dict value"},
  {"dest": "reserved_huge_pages", "type": "dict value"},
  {"dest": "enabled_import_methods", "type": "list value"},
  {"dest": "alias", "type": "multi valued",
    "deprecated_opts": [{"group": "DEFAULT", "name": "pci_alias"}, {"group": "DEFAULT", "name": "shared"}]},
  {"dest": "legacy", "type": "string value", "deprecated_for_removal": true,
    "deprecated_reason": "Nothing\nreads it."}]},
 "backend_defaults": {"opts": [{"dest": "size", "type": "integer value"}]}}}`

func loadSchema(name string, output []byte) *schema.Schema {
	config, err := schema.Import(name, output)
	if err != nil {
		panic(err)
	}
	s, err := schema.Load(config)
	if err != nil {
		panic(err)
	}
	return s
}

var (
	app         = loadSchema("app", []byte(generator))
	realSchemas sync.Map
)

func realSchema(t testing.TB, service string) *schema.Schema {
	t.Helper()
	if _, found := realSchemas.Load(service); !found {
		realSchemas.Store(service, loadSchema(service, oslo.Generator(t, service)))
	}
	s, _ := realSchemas.Load(service)
	return s.(*schema.Schema)
}

// conf converts YAML as kubectl and Helm do.
func conf(text string) []byte {
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		panic(err)
	}
	return data
}

// layers gives PodConfigs a, b, … of rising priority.
func layers(confs ...string) []Layer {
	var list []Layer
	for i, text := range confs {
		list = append(list, Layer{
			Config:   podconfig.KeyOf(string(rune('a' + i))),
			File:     "f",
			Priority: int32(i),
			Conf:     conf(text),
		})
	}
	return list
}

// peers gives PodConfigs of one priority.
func peers(confs ...string) []Layer {
	list := layers(confs...)
	for i := range list {
		list[i].Priority = 0
	}
	return list
}

const fromSecret = "{secretKeyRef: {name: s, key: k}}"

func secret(value string) map[Ref][]byte {
	return map[Ref][]byte{{Kind: Secret, Name: "s", Key: "k"}: []byte(value)}
}

// example is an input and all that must come of it.
type example struct {
	name string
	in   Input
	base string
	// conf is a short way to give one layer.
	conf string
	want string
	// findings has the start of each finding, after "refused " or "warned ".
	findings []string
}

func run(t *testing.T, format v1alpha1.Format, s *schema.Schema, examples []example) {
	t.Helper()
	for _, ex := range examples {
		t.Run(ex.name, func(t *testing.T) {
			in := ex.in
			in.Format, in.Schema, in.Base = format, s, []byte(ex.base)
			if in.Path == "" {
				in.Path = "/etc/f"
			}
			if in.Comments == "" {
				in.Comments = v1alpha1.CommentsNone
			}
			if ex.conf != "" {
				in.Layers = layers(ex.conf)
			}
			result := File(in)
			var got []string
			for i, finding := range result.Findings {
				line := fmt.Sprintf("%s %s: %s",
					map[podconfig.Severity]string{podconfig.Refusal: "refused", podconfig.Warning: "warned"}[finding.Severity],
					finding.Path, finding.Message)
				if i < len(ex.findings) && strings.HasPrefix(line, ex.findings[i]) {
					line = ex.findings[i]
				}
				got = append(got, line)
			}
			if !cmp.Equal(ex.findings, got) {
				t.Errorf("findings:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(ex.findings, "\n"))
			}
			if (result.Content == nil) != (len(result.Findings.Refusals()) > 0) {
				t.Error("content must be nil exactly when the file is refused")
			}
			if string(result.Content) != ex.want {
				t.Errorf("content:\n%q\nwant:\n%q", result.Content, ex.want)
			}
		})
	}
}

func mustRender(t testing.TB, in Input) Result {
	t.Helper()
	result := File(in)
	if result.Content == nil {
		t.Fatalf("refused: %v", result.Findings.Refusals())
	}
	return result
}

func found(findings ...string) []string { return findings }
