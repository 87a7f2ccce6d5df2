package kratix

import (
	"fmt"
	"strings"
)

// StaticFile is where Kratix used to write a Promise's dependencies.
const StaticFile = "/kratix/output/static/dependencies.yaml"

// Promise returns the YAML of a Promise with one dependency, and one pipeline, "main", in a workflow such as
// "promise.configure". spec is the pipeline's, as the entries of a flow mapping.
func Promise(name, workflow, spec string) string {
	kind, action, _ := strings.Cut(workflow, ".")
	return fmt.Sprintf(`apiVersion: platform.kratix.io/v1alpha1
kind: Promise
metadata:
  name: %s
spec:
  dependencies:
    - {apiVersion: v1, kind: Namespace, metadata: {name: cache-system}}
  workflows:
    %s:
      %s:
        - apiVersion: platform.kratix.io/v1alpha1
          kind: Pipeline
          metadata: {name: main}
          spec: {%s}
`, name, kind, action, spec)
}

// WithPipeline returns a Promise from this package with one more pipeline at the end of its workflow.
func WithPipeline(promise, name, spec string) string {
	return fmt.Sprintf("%s        - {metadata: {name: %s}, spec: {%s}}\n", promise, name, spec)
}

// Running returns a pipeline's spec with a container for each shell script, named step1 and so on.
func Running(image string, scripts ...string) string {
	containers := make([]string, len(scripts))
	for i, script := range scripts {
		containers[i] = fmt.Sprintf("{name: step%d, image: %q, command: [sh, -c, %q]}", i+1, image, script)
	}
	return "containers: [" + strings.Join(containers, ", ") + "]"
}

// RunningConfigMap is a pipeline's spec with one container, which runs the key "run" of the ConfigMap "s" as /s/run.
const RunningConfigMap = "volumes: [{name: s, configMap: {name: s}}], " +
	"containers: [{name: c, command: [/s/run], volumeMounts: [{name: s, mountPath: /s}]}]"

// Using returns a pipeline's spec with one container, step1, that runs what its image says.
func Using(image string) string { return fmt.Sprintf("containers: [{name: step1, image: %q}]", image) }

// Enlarged returns a Promise from this package with ConfigMaps added to its dependencies, up to size bytes.
func Enlarged(promise string, size int) string {
	var more strings.Builder
	for i := 0; more.Len() < size; i++ {
		const item = "    - {apiVersion: v1, kind: ConfigMap, metadata: {name: c%d, labels: {a: b}}, data: {text: %s}}\n"
		fmt.Fprintf(&more, item, i, strings.Repeat("words ", 30))
	}
	return strings.Replace(promise, "  workflows:\n", more.String()+"  workflows:\n", 1)
}
