package migrate_test

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/promise/migrate"
	"github.com/inlay-k8s/inlay/test/kratix"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/programs"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

const (
	file = kratix.StaticFile
	dir  = "/kratix/output/static"
	edit = "sed -i s/-system/-edited/ " + file
)

// destination is a directory of Kratix's state store. It gets the files of Works as Kratix lays them out.
type destination struct {
	t   *testing.T
	dir string
	// isFlat is filepath.mode none: all Works share the directory.
	isFlat bool
}

// install migrates a Promise whose dependency is the Namespace NAME-system, and schedules what it then emits.
// Each script is a configure pipeline.
func (d destination) install(name string, o migrate.Options, scripts ...string) {
	t := d.t
	t.Helper()
	text := kratix.Promise(name, "promise.configure", kratix.Running("localhost/x", scripts[0]))
	text = strings.Replace(text, "cache-system", name+"-system", 1)
	for i, script := range scripts[1:] {
		text = kratix.WithPipeline(text, fmt.Sprint("more", i), kratix.Running("localhost/x", script))
	}
	plan, err := migrate.New(t.Context(), new(promise.Checker), parse(t, []byte(text)).Node, o)
	must.Do(t, err)
	migrated, err := plan.Rewrite("localhost/dependencies")
	must.Do(t, err)
	p, err := promise.Decode(parse(t, migrated).JSON)
	must.Do(t, err)

	if len(p.Spec.Dependencies) > 0 {
		d.write(name, "static/"+name+"-dependencies.yaml", plan.Dependencies)
	}
	for _, pipeline := range p.Spec.Workflows.Promise.Configure {
		output := os.DirFS(runPipeline(t, name, pipeline, plan.Dependencies))
		must.Do(t, fs.WalkDir(output, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(output, path)
			d.write(name+"/"+pipeline.Metadata.Name, path, content)
			return err
		}))
	}
}

func (d destination) write(work, path string, content []byte) {
	if d.isFlat {
		work = ""
	}
	path = filepath.Join(d.dir, work, path)
	if _, err := os.Stat(path); err == nil {
		d.t.Errorf("two Works have the file %s, so deleting either deletes both", path)
	}
	must.Do(d.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must.Do(d.t, os.WriteFile(path, content, 0o644))
}

// build returns the names of the objects that Flux would apply: it lists every file, and has kustomize build them.
func (d destination) build() ([]string, error) {
	kustomize, err := programs.Find(d.t.Context(), "kustomize")
	must.Do(d.t, err)
	run := func(args ...string) (string, error) {
		cmd := exec.CommandContext(d.t.Context(), kustomize, args...)
		cmd.Dir = d.dir
		return programs.Output(cmd)
	}
	_, err = run("create", "--autodetect", "--recursive")
	must.Do(d.t, err)
	out, err := run("build")
	if err != nil {
		return nil, err
	}
	documents, err := manifest.Parse("the output", []byte(out))
	var names []string
	for _, document := range documents {
		names = append(names, document.Name)
	}
	slices.Sort(names)
	return names, err
}

func parse(t *testing.T, text []byte) manifest.Document {
	t.Helper()
	documents, err := manifest.Parse("promise.yaml", text)
	must.Do(t, err)
	return documents[0]
}

// runPipeline runs the containers with BusyBox, and returns their output directory. It takes no privilege, so the
// image is unpacked in a directory, and the paths in its scripts are moved there.
func runPipeline(t *testing.T, name string, pipeline promise.Pipeline, dependencies []byte) string {
	t.Helper()
	busybox, err := exec.LookPath("busybox")
	if err != nil {
		shareddata.Skip(t, "needs busybox")
	}
	root := t.TempDir()
	moved := strings.NewReplacer(
		"/kratix/output/static/dependencies.yaml", root+file, "/kratix/", root+"/kratix/",
		"/inlay/", root+"/inlay/", " /dependencies.yaml", " "+root+"/dependencies.yaml", "#!/bin/", "#!"+root+"/bin/")
	unpackImage(t, root, dependencies, moved)
	for _, program := range append(kratix.BasePrograms, "cp") {
		must.Do(t, os.Symlink(busybox, filepath.Join(root, "bin", program)))
	}
	for _, c := range pipeline.Spec.Containers {
		argv := slices.Clone(c.Command)
		for i := range argv {
			argv[i] = moved.Replace(argv[i])
		}
		cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
		cmd.Env = []string{"PATH=" + root + "/bin", "KRATIX_PROMISE_NAME=" + name}
		_, err := programs.Output(cmd)
		must.Do(t, err)
	}
	return root + "/kratix/output"
}

func unpackImage(t *testing.T, root string, dependencies []byte, moved *strings.Replacer) {
	t.Helper()
	for _, dir := range []string{"bin", "inlay", "kratix/output", "kratix/metadata"} {
		must.Do(t, os.MkdirAll(filepath.Join(root, dir), 0o755))
	}
	archive := filepath.Join(root, "base.tar")
	must.Do(t, kratix.SaveBase(archive, nil))
	base, err := migrate.OpenBase(archive, t.TempDir())
	must.Do(t, err)
	index, err := migrate.Image(base, dependencies)
	must.Do(t, err)
	list, err := index.IndexManifest()
	must.Do(t, err)
	image, err := index.Image(list.Manifests[0].Digest)
	must.Do(t, err)

	files := mutate.Extract(image)
	defer files.Close()
	r := tar.NewReader(files)
	for {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		must.Do(t, err)
		content, err := io.ReadAll(r)
		must.Do(t, err)
		if header.Typeflag == tar.TypeReg {
			content = []byte(moved.Replace(string(content)))
			must.Do(t, os.WriteFile(filepath.Join(root, header.Name), content, fs.FileMode(header.Mode)))
		}
	}
}

func TestTwoMigratedPromisesShareAFlatDestination(t *testing.T) {
	edited := []string{"a-edited", "b-edited"}
	for name, test := range map[string]struct {
		reader string
		want   []string
	}{
		"read":     {"cat " + file, []string{"a-system", "b-system"}},
		"edited":   {edit, edited},
		"replaced": {"sed s/-system/-edited/ " + file + " > /kratix/new; mv /kratix/new " + file, edited},
		"moved":    {edit + "; mv " + file + " /kratix/output", edited},
		"renamed":  {edit + "; mv " + file + " /kratix/output/deps.yaml", edited},
		"hidden":   {edit + "; mv " + file + " /kratix/output/.deps.yaml", edited},
		"copied":   {edit + "; cp " + file + " " + dir + "/all.yaml; rm " + file, edited},
		"in a directory of its own": {
			edit + "; mv " + dir + " '/kratix/output/-my platform'", edited,
		},
		"beside the name that it would get": {
			edit + "; cd /kratix/output; mv " + file + " A.yaml; : > ${KRATIX_PROMISE_NAME}_A.yaml", edited,
		},
		"rewritten": {"sed s/-system/-edited/ " + file + " > /kratix/output/ns.yaml; rm -r " + dir, edited},
	} {
		t.Run(name, func(t *testing.T) {
			d := destination{t: t, dir: t.TempDir(), isFlat: true}
			d.install("a", migrate.Options{}, test.reader)
			d.install("b", migrate.Options{}, test.reader)
			got, err := d.build()
			must.Do(t, err)
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// finish runs a script and then the last container of the Promise "a", and returns the directory /kratix.
func finish(t *testing.T, script string) string {
	t.Helper()
	var pipeline promise.Pipeline
	for _, command := range [][]string{{promise.WriteCommand}, {"sh", "-c", script}, {promise.RenameCommand}} {
		pipeline.Spec.Containers = append(pipeline.Spec.Containers, promise.Container{Command: command})
	}
	return filepath.Dir(runPipeline(t, "a", pipeline, []byte("{apiVersion: v1, kind: Namespace, metadata: {name: a}}")))
}

func TestDestinationSelectorsFollowTheirDirectories(t *testing.T) {
	const selectors = `- directory: static
  matchLabels: {active-directory: static}
- {matchLabels: {env: dev}, directory: './c++/'}
- {"directory":"dev","matchLabels":{"env":"dev"}}
- directory: dev-eu # a comment
- directory: .
`
	const want = `- directory: a_static
  matchLabels: {active-directory: static}
- {matchLabels: {env: dev}, directory: 'a_c++/'}
- {"directory":"a_dev","matchLabels":{"env":"dev"}}
- directory: a_dev-eu # a comment
- directory: .
`
	root := finish(t, "cd /kratix/output; mkdir c++ dev dev-eu\n"+
		"cat > /kratix/metadata/destination-selectors.yaml <<EOF\n"+selectors+"EOF")
	got, err := os.ReadFile(root + "/metadata/destination-selectors.yaml")
	must.Do(t, err)
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Error(diff)
	}
	for _, name := range []string{"a_static", "a_c++", "a_dev", "a_dev-eu"} {
		_, err := os.Stat(filepath.Join(root, "output", name))
		must.Do(t, err)
	}
}

func TestAKustomizationStillFindsItsFiles(t *testing.T) {
	root := finish(t, "echo 'resources: [static/dependencies.yaml]' > /kratix/output/kustomization.yaml")
	d := destination{t: t, dir: t.TempDir()}
	must.Do(t, os.CopyFS(d.dir+"/a/main", os.DirFS(root+"/output")))
	got, err := d.build()
	must.Do(t, err)
	if diff := cmp.Diff([]string{"a"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestSeveralReadersScheduleTheDependenciesOnce(t *testing.T) {
	for _, isFlat := range []bool{false, true} {
		d := destination{t: t, dir: t.TempDir(), isFlat: isFlat}
		d.install("a", migrate.Options{ScheduleFrom: "more0"}, "cat "+file, edit, "cat "+file)
		got, err := d.build()
		must.Do(t, err)
		if diff := cmp.Diff([]string{"a-edited"}, got); diff != "" {
			t.Error(diff)
		}
	}
}

// This is why the advice is to suspend syncing, and why keeping the dependencies comes with a warning.
func TestKustomizeRefusesKeptDependencies(t *testing.T) {
	for _, isFlat := range []bool{false, true} {
		d := destination{t: t, dir: t.TempDir(), isFlat: isFlat}
		d.install("a", migrate.Options{KeepDependencies: true}, "cat "+file)
		if _, err := d.build(); err == nil || !strings.Contains(err.Error(), "already registered id") {
			t.Errorf("got %v", err)
		}
	}
}
