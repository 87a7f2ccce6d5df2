package chart

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

type valuesSchema struct {
	Properties  map[string]valuesSchema
	Definitions map[string]valuesSchema
	Items       *valuesSchema
}

func fieldNames[T any](more ...string) []string {
	for field := range reflect.TypeFor[T]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		more = append(more, name)
	}
	slices.Sort(more)
	return more
}

func TestConfigChartTakesEveryFieldOfTheAPI(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(shareddata.Root(), "charts", "inlay-config", "values.schema.json"))
	must.Do(t, err)
	var schema valuesSchema
	must.Do(t, json.Unmarshal(data, &schema))

	for _, test := range []struct {
		values valuesSchema
		want   []string
	}{
		{schema, fieldNames[v1alpha1.PodConfigSpec]("global", "name", "namespaceSelector")},
		{schema.Definitions["file"], fieldNames[v1alpha1.File]()},
		{schema.Properties["rollout"], fieldNames[v1alpha1.Rollout]()},
		{*schema.Properties["mounts"].Items, fieldNames[v1alpha1.Mount]()},
		{*schema.Properties["args"].Items, fieldNames[v1alpha1.Args]()},
	} {
		if diff := cmp.Diff(test.want, slices.Sorted(maps.Keys(test.values.Properties))); diff != "" {
			t.Error(diff)
		}
	}
}
