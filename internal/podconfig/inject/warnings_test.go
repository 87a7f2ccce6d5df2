package inject_test

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
	"github.com/inlay-k8s/inlay/test/must"
)

// objects is a namespace's Secrets and ConfigMaps, by name.
type objects map[string]*plan.Object

func (o objects) Object(_ render.RefKind, name string) (*plan.Object, error) { return o[name], nil }
func (o objects) Keys(kind render.RefKind, name string) (*plan.Object, error) {
	return o.Object(kind, name)
}
func (objects) NodeLabels(string) (map[string]string, error) { return nil, nil }
func (objects) Schema(string) (*schema.Schema, error)        { return nil, nil }

func compile(t *testing.T, spec string) *plan.Config {
	t.Helper()
	pc := new(v1alpha1.PodConfig)
	pc.Name = "c"
	must.Do(t, yaml.UnmarshalStrict([]byte(spec), &pc.Spec))
	return plan.Compile(pc)
}

func TestMissingPullSecretIsReportedOnlyIfTheImageIsNeeded(t *testing.T) {
	options := &plan.Options{PullSecrets: []string{"pull"}}
	for name, test := range map[string]struct {
		file, conf string
		namespace  objects
		warns      bool
	}{
		"a base in the image": {`format: yaml`, `a: 1`, nil, true},
		"an owner":            {`owner: {uid: 1}`, `override: x`, nil, true},
		"the Secret is there": {`format: yaml`, `a: 1`, objects{"pull": {}}, false},
		"an empty base":       {`format: yaml, base: {empty: true}`, `a: 1`, nil, false},
		"an override":         {``, `override: x`, nil, false},
	} {
		t.Run(name, func(t *testing.T) {
			c := compile(t, `{selector: {}, files: {f: {path: /f, `+test.file+`}}, conf: {f: {`+test.conf+`}}}`)
			findings, err := new(inject.Renderer).CheckUnusedFiles(c, plan.NewConfigs(c), nil, test.namespace, options)
			must.Do(t, err)
			warnings := strings.Join(findings.Warnings(), "\n")
			if strings.Contains(warnings, `pull secret "pull" is not in this namespace`) != test.warns {
				t.Errorf("got the warnings %q", warnings)
			}
		})
	}
}

func (objects) Shared(render.RefKind, string) (*plan.Object, error) { return nil, nil }
