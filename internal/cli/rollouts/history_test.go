package rollouts

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/test/must"
)

func TestSpecChanges(t *testing.T) {
	var before, after v1alpha1.PodConfigSpec
	must.Do(t, yaml.Unmarshal([]byte(`{priority: 1, conf: {f: {edits: [{after: a, insert: b}], same: 1}}}`), &before))
	must.Do(t, yaml.Unmarshal([]byte(`{selector: {}, conf: {f: {edits: [{after: a, insert: c}], same: 1}}}`), &after))
	want := []string{`~ conf.f.edits[0].insert: "b" -> "c"`, "- priority: 1", "+ selector: {}"}
	if diff := cmp.Diff(want, specChanges(versionOf(&before), versionOf(&after))); diff != "" {
		t.Error(diff)
	}
}

func versionOf(spec *v1alpha1.PodConfigSpec) *inputs.Version {
	return &inputs.Version{VersionData: inputs.VersionData{Spec: spec}}
}
