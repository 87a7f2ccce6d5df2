package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/inlay-k8s/inlay/internal/cli/explain"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

func explainedPaths(t *testing.T, schema, line string) []string {
	t.Helper()
	var answer explain.Answer
	if err := json.Unmarshal([]byte(runOffline(t, schema, "explain -f - -o json "+line).ok(t)), &answer); err != nil {
		t.Fatal(err)
	}
	var paths []string
	for _, option := range answer.Options {
		paths = append(paths, option.Path)
	}
	return paths
}

func TestExplainFindsAnOptionByAnyOfItsNames(t *testing.T) {
	schema := readExample(t, "nova/configschema.yaml")
	for _, query := range []string{
		"api_database.max_retries",
		"API_DATABASE.max_retries",
		"max_retries",
		"api_database.db_max_retries",
		"conf.nova_example_conf.api_database.max_retries",
		"--search RETRIES",
		"--search start-up",
		"api_database --search limit",
	} {
		diff := cmp.Diff([]string{"conf.nova_example_conf.api_database.max_retries"},
			explainedPaths(t, schema, "nova-example "+query))
		if diff != "" {
			t.Errorf("%s: %s", query, diff)
		}
	}
}

// Glance has dots in its sections' names.
func TestExplainGivesPathsThatSetTakes(t *testing.T) {
	unzipped, err := gzip.NewReader(bytes.NewReader(shareddata.Read(t, "oslo-schemas/glance.json.gz")))
	if err != nil {
		t.Fatal(err)
	}
	generated, err := io.ReadAll(unzipped)
	if err != nil {
		t.Fatal(err)
	}
	schema := runOffline(t, string(generated), "schema import --name glance -").ok(t)
	paths := explainedPaths(t, schema, "glance glance.store.rbd.store.rbd_store_pool")
	if len(paths) != 1 {
		t.Fatalf("got %v", paths)
	}
	input := schema + "---\n" + podConfigHead + "  files: {glance_conf: {path: /a, schema: glance, strict: true}}"
	got := runOffline(t, input, "render -f - --file glance_conf --set "+paths[0]+"=fast").ok(t)
	if !strings.Contains(strings.Join(activeLines(got), "\n"), "[glance.store.rbd.store]\nrbd_store_pool = fast") {
		t.Errorf("--set %s gave %v", paths[0], activeLines(got))
	}
}

func TestTheExampleSchemaIsTheGeneratorsOutput(t *testing.T) {
	const everything = "explain nova-example -f - --search . -o json"
	imported := runOffline(t, "", "schema import --name nova-example @schema/nova.json").ok(t)
	diff := cmp.Diff(runOffline(t, imported, everything).ok(t),
		runOffline(t, readExample(t, "nova/configschema.yaml"), everything).ok(t))
	if diff != "" {
		t.Errorf("run manifests/examples/schema/generate: %s", diff)
	}
}
