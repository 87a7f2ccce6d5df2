package main

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/test/kratix"
	"github.com/inlay-k8s/inlay/test/must"
)

func promiseRunning(scripts ...string) string {
	return kratix.Promise("cache", "promise.configure", kratix.Running("localhost/x", scripts...))
}

// migrateOffline runs migrate with a base and an archive, unless flags name others.
func migrateOffline(t *testing.T, input, flags string) offlineRun {
	t.Helper()
	dir := t.TempDir()
	must.Do(t, kratix.SaveBase(filepath.Join(dir, "base.tar"), nil))
	files := fmt.Sprintf("--base %s/base.tar --archive %[1]s/image.tar ", dir)
	return runOffline(t, input, "promise migrate -f - --no-images --image localhost/deps:v1 "+files+flags)
}

// commands returns the program of each container of the promise workflows, by pipeline.
func commands(t *testing.T, text string) []string {
	t.Helper()
	var pipelines []string
	for workflow, pipeline := range decodePromise(t, text).Spec.Pipelines() {
		words := []string{workflow.Action()}
		for _, c := range pipeline.Spec.Containers {
			words = append(words, strings.TrimSuffix(path.Base(c.Command[0]), "-dependencies"))
		}
		pipelines = append(pipelines, strings.Join(words, " "))
	}
	return pipelines
}

func decodePromise(t *testing.T, text string) *promise.Promise {
	t.Helper()
	documents, err := manifest.Parse("promise.yaml", []byte(text))
	must.Do(t, err)
	p, err := promise.Decode(documents[0].JSON)
	must.Do(t, err)
	return p
}

func wantCommands(t *testing.T, text string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, commands(t, text)); diff != "" {
		t.Error(diff)
	}
}

func TestPromiseMigrateInTwoSteps(t *testing.T) {
	const original = `# The cache.
apiVersion: platform.kratix.io/v1alpha1
kind: Promise
metadata:
  name: cache
spec:
  dependencies:
    - {apiVersion: v1, kind: Namespace, metadata: {name: &name cache}}
  workflows:
    promise:
      configure:
        - metadata: {name: *name}
          spec:
            Containers: &shared
              - name: static-deps # reads
                command: [sh, -c, '[ $KRATIX_WORKFLOW_TYPE = resource ] || ` + readStatic + `']
    resource:
      configure:
        - spec: {containers: *shared}
`
	first := migrateOffline(t, original, "--keep-dependencies")
	second := migrateOffline(t, first.ok(t), "")
	if diff := cmp.Diff(migrateOffline(t, original, "").ok(t), second.ok(t)); diff != "" {
		t.Errorf("two steps differ from one:\n%s", diff)
	}
	for text, want := range map[string][2]int{
		"kind: Namespace":     {1, 0},
		"dependencies: []":    {0, 1},
		"name: static-deps-2": {1, 1},
		"# The cache.":        {1, 1},
		"{name: cache}":       {2, 1},
	} {
		if got := [2]int{strings.Count(first.stdout, text), strings.Count(second.stdout, text)}; got != want {
			t.Errorf("%q occurs %v times, want %v:\n%s", text, got, want, first.stdout)
		}
	}
	if !strings.Contains(first.stderr, "Flux would stop applying") {
		t.Errorf("keeping the dependencies must warn of the duplicates:\n%s", first.stderr)
	}
	if !strings.Contains(second.stderr, "suspend syncing") || strings.Contains(second.stderr, "--keep-dependencies") {
		t.Errorf("the advice must be to suspend, and not to make duplicates:\n%s", second.stderr)
	}
	for _, result := range []string{first.stdout, second.stdout, migrateOffline(t, original, "-o json").ok(t)} {
		runOffline(t, result, "promise check -f - --no-images --mode Strict").ok(t)
	}
}

func TestPromiseMigrateKeepsTheDependenciesScheduled(t *testing.T) {
	spec := "imagePullSecrets: [{name: pull}], " + kratix.Running("localhost/x", readStatic)
	original := kratix.Promise("cache", "promise.delete", spec)
	first := migrateOffline(t, original, "-o json --keep-dependencies").ok(t)
	second := migrateOffline(t, first, "-o json").ok(t)
	for _, out := range []string{first, second, migrateOffline(t, original, "-o json").ok(t)} {
		wantCommands(t, out, "configure write rename", "delete write sh")
		if len(decodePromise(t, out).Spec.Workflows.Promise.Configure[0].Spec.ImagePullSecrets) != 1 {
			t.Errorf("the added pipeline cannot pull the image:\n%s", out)
		}
	}
}

func TestPromiseMigrateSchedulesFromOnePipeline(t *testing.T) {
	original := kratix.WithPipeline(promiseRunning(readStatic), "second", kratix.Running("localhost/x", readStatic))
	migrateOffline(t, original, "").fails(t, 1, "main, second all get the dependencies")
	migrateOffline(t, original, "--schedule-from secnd").fails(t, 1, `did you mean "second"?`)
	first := migrateOffline(t, original, "--schedule-from second --keep-dependencies").ok(t)
	wantCommands(t, migrateOffline(t, first, "").ok(t), "configure write sh discard", "configure write sh rename")
}

func TestPromiseMigrateMendsWhatTheFirstReleaseMigrated(t *testing.T) {
	const spec = "containers: [{name: static-deps, image: 'localhost/deps:v1', command: [/inlay-emit-dependencies]}, " +
		"{name: reader, command: [cat, " + kratix.StaticFile + "]}]"
	firstStep := kratix.Promise("cache", "promise.configure", spec)
	wantCommands(t, migrateOffline(t, firstStep, "").ok(t), "configure write cat rename")

	finished := strings.Replace(firstStep, "dependencies:\n    - ", "dependencies: []\n    # ", 1)
	runOffline(t, finished, "promise check -f - --no-images --mode Strict").fails(t, 1, "1 of 1 rejected")
	migrateOffline(t, finished, "").fails(t, 2, "localhost/deps:v1 holds the dependencies")
	mended := migrateOffline(t, finished, "--image localhost/deps").ok(t)
	wantCommands(t, mended, "configure inlay-emit cat rename")
	runOffline(t, mended, "promise check -f - --no-images --mode Strict").ok(t)
}

func TestPromiseMigrateDropsWhatIsNoLongerNeeded(t *testing.T) {
	const metadata = "metadata:\n  finalizers: [kratix.io/workflows-cleanup, example.org/mine]\n" +
		"  annotations: {inlay.dev/allow-static-dependencies: old}\n"
	original := strings.Replace(promiseRunning(readStatic), "metadata:\n", metadata, 1)
	out := migrateOffline(t, original, "").ok(t)
	if !strings.Contains(out, "finalizers: [example.org/mine]") || strings.Contains(out, "annotations") {
		t.Error(out)
	}

	documents, err := manifest.Parse("child.yaml", []byte(promiseRunning(readStatic)))
	must.Do(t, err)
	nested := fmt.Sprintf("dependencies:\n    - %s\n", documents[0].JSON)
	for _, withReaderLeft := range []string{
		kratix.WithPipeline(original, "unclear", kratix.Running("localhost/x", "tool "+kratix.StaticFile)),
		strings.Replace(original, "dependencies:\n", nested, 1),
	} {
		if out := migrateOffline(t, withReaderLeft, "").ok(t); decodePromise(t, out).Allowed() != "old" {
			t.Errorf("the annotation is still needed:\n%s", out)
		}
	}
	parent := strings.Replace(promiseRunning("true"), "dependencies:\n", nested, 1)
	migrateOffline(t, parent, "").fails(t, 1, "migrate it by itself")
}

func TestPromiseMigrateAsksOnlyAboutPipelinesThatItLeaves(t *testing.T) {
	run := migrateOffline(t, promiseRunning(readStatic, "tool "+kratix.StaticFile), "")
	run.ok(t)
	if strings.Contains(run.stderr, "--pipeline") {
		t.Error(run.stderr)
	}
}

func TestPromiseMigrateFindsKeysAsKratixDoes(t *testing.T) {
	original := promiseRunning(readStatic)
	migrated := migrateOffline(t, original+"  Workflows: {config: {}}\n", "").ok(t)
	runOffline(t, migrated, "promise check -f - --no-images").ok(t)
	misspelt := strings.Replace(original, "dependencies:", "_dependencies:", 1)
	migrateOffline(t, misspelt, "").fails(t, 1, "no spec.dependencies")
}

func TestPromiseMigrateChangesNoValue(t *testing.T) {
	long := strings.Repeat("word ", 40) + "end"
	input := strings.Replace(promiseRunning(readStatic), "spec:\n", `spec:
  api:
    long: `+long+`
    values: [0440, no, '1.10', 2026-01-01, 荻沼]
    folded: >
      a
        b

      c
`, 1)
	api := func(text string) string {
		documents, err := manifest.Parse("", []byte(text))
		must.Do(t, err)
		before, _, _ := strings.Cut(string(documents[0].JSON), `"dependencies"`)
		return before
	}
	out := migrateOffline(t, "\ufeff"+strings.ReplaceAll(input, "\n", "\r\n"), "--keep-dependencies").ok(t)
	if diff := cmp.Diff(api(input), api(out)); diff != "" || !strings.Contains(out, long) {
		t.Errorf("%s\n%s", diff, out)
	}
}

func TestPromiseMigrateRefusals(t *testing.T) {
	readsObject := promiseRunning("yq .spec.dependencies /kratix/input/object.yaml")
	migrateOffline(t, readsObject, "").fails(t, 1, "would find nothing")
	migrateOffline(t, promiseRunning("true"), "").fails(t, 1, "name it with --pipeline")
	migrateOffline(t, promiseRunning("true"), "--pipeline other").fails(t, 1, `no pipeline "other"`)
	migrateOffline(t, promiseRunning("true"), "--pipeline mainn").fails(t, 1, `did you mean "main"?`)
	migrateOffline(t, promiseRunning("true"), "").fails(t, 1, "images were not looked at")
	migrated := migrateOffline(t, promiseRunning("true"), "--pipeline main").ok(t)
	migrateOffline(t, migrated, "").fails(t, 1, "no spec.dependencies")
	reader := promiseRunning(readStatic)
	migrateOffline(t, reader+"---\n"+reader, "").fails(t, 1, "2 Promises")
	runOffline(t, reader, "promise migrate -f - --no-images --image localhost/deps").fails(t, 2, "--push, or --archive")
	runOffline(t, reader, "promise migrate -f - --no-images --push").fails(t, 2, "--image must name")
}

func TestPromiseMigrateBuildsForEachPlatformOfItsBase(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	registry := kratix.StartRegistry(t, "127.0.0.1")
	architectures := []string{"amd64", "arm64"}
	// Registries list an image's attestations as if they were another platform.
	attestation := v1.Descriptor{Platform: &v1.Platform{OS: "unknown", Architecture: "unknown"}}
	index := mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: empty.Image, Descriptor: attestation})
	for _, architecture := range architectures {
		image, err := kratix.Base(architecture, nil)
		must.Do(t, err)
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image})
	}
	archive := filepath.Join(t.TempDir(), "first.tar")

	// The second base is the OCI archive that the first run writes.
	for _, flags := range []string{
		"--archive " + archive + " --base " + registry.Push(t, "base", index),
		"--base " + archive,
	} {
		flags += " --push --image " + registry.Host + "/deps"
		out := migrateOffline(t, promiseRunning(readStatic), flags).ok(t)
		if again := migrateOffline(t, promiseRunning(readStatic), flags).ok(t); again != out {
			t.Errorf("the same input gave another image:\n%s\n%s", out, again)
		}
		pinned, err := name.NewDigest(decodePromise(t, out).Spec.Workflows.Promise.Configure[0].Spec.Containers[0].Image)
		must.Do(t, err)
		for _, architecture := range architectures {
			image, err := remote.Image(pinned, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: architecture}))
			must.Do(t, err)
			must.Do(t, validate.Image(image))
		}
	}
}

func TestPromiseMigrateRefusesABaseThatWouldNotWork(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	base, err := kratix.Base("amd64", nil)
	must.Do(t, err)
	noShell, err := mutate.AppendLayers(base, kratix.Files{"/bin/.wh.sh": ""}.Layer(t))
	must.Do(t, err)
	dir := t.TempDir()
	must.Do(t, os.WriteFile(filepath.Join(dir, "text"), []byte("no archive"), 0o644))
	must.Do(t, os.WriteFile(filepath.Join(dir, "files"), kratix.Files{"/a": "b"}.Tar(t), 0o644))
	for base, message := range map[string]string{
		kratix.StartRegistry(t, "127.0.0.1").Push(t, "base", noShell): "it lacks the programs sh;",

		filepath.Join(dir, "missing.tar"): "no such file",
		filepath.Join(dir, "text"):        "not a whole, uncompressed tar file",
		filepath.Join(dir, "files"):       "neither an OCI archive nor",
	} {
		migrateOffline(t, promiseRunning(readStatic), "--base "+base).fails(t, 1, message)
	}
	migrateOffline(t, promiseRunning(readStatic), "--base=").fails(t, 2, "name an image or an archive with --base")
}
