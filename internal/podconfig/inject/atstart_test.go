package inject_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

type withSchema struct {
	objects
	schema *schema.Schema
}

func (w withSchema) Schema(string) (*schema.Schema, error) { return w.schema, nil }

func TestHelpTextIsNoSetting(t *testing.T) {
	generated, err := os.ReadFile(filepath.Join(shareddata.Root(), "manifests", "examples", "schema", "nova.json"))
	must.Do(t, err)
	var pod plan.Pod
	must.Do(t, json.Unmarshal([]byte(`{"spec": {"containers": [{"name": "main", "image": "app"}]}}`), &pod))
	revision := func(base, help, value string) *inject.Revision {
		imported, err := schema.Import("nova", []byte(strings.Replace(string(generated), "How guests are run.", help, 1)))
		must.Do(t, err)
		loaded, err := schema.Load(imported)
		must.Do(t, err)
		config := compile(t, `{selector: {}, files: {f: {path: /f, schema: nova, comments: All`+base+`}},
conf: {f: {libvirt: {virt_type: `+value+`}}}}`)
		o, err := new(inject.Renderer).Plan(&pod, plan.NewConfigs(config), withSchema{schema: loaded}, new(plan.Options))
		must.Do(t, err)
		must.Do(t, o.Findings.Err())
		return o.Revisions[0]
	}
	for name, base := range map[string]string{"rendered now": ", base: {empty: true}", "rendered at start": ""} {
		stored := revision(base, "Old help.", "kvm")
		newHelp, newValue := revision(base, "New help.", "kvm"), revision(base, "Old help.", "qemu")
		if stored.Equal(newHelp) || !newHelp.SameSettings(stored.Result().Content) {
			t.Errorf("%s: new help text must change the content, and no setting", name)
		}
		if newValue.SameSettings(stored.Result().Content) {
			t.Errorf("%s: a new value is no change", name)
		}
	}
}
