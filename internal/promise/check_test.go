package promise_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/promise/image"
	"github.com/inlay-k8s/inlay/test/kratix"
	"github.com/inlay-k8s/inlay/test/must"
)

func inline(t testing.TB, scripts ...string) *promise.Promise {
	t.Helper()
	return decode(t, kratix.Promise("cache", "promise.configure", kratix.Running("localhost/x", scripts...)))
}

func TestAFindingSaysWhereAndWhat(t *testing.T) {
	report := new(promise.Checker).Check(t.Context(), inline(t, "true", "set -e\n"+edit))
	want := `workflow promise.configure, pipeline "main", container "step2", command[2]:2: yq reads ` + file
	hasRemedy := strings.Contains(report.Remedy, "inlay promise migrate")
	if len(report.Findings) != 1 || report.Findings[0].String() != want || !hasRemedy {
		t.Errorf("got %+v, want one finding %q and the remedy", report, want)
	}
}

func TestModesAndTheAnnotation(t *testing.T) {
	for _, test := range []struct {
		mode           promise.Mode
		reason, script string
		want           promise.Verdict
	}{
		{promise.Enforce, "", edit, promise.Reject},
		{promise.Enforce, "", "tool " + file, promise.Warn},
		{promise.WarnOnly, "", edit, promise.Warn},
		{promise.Strict, "", "tool " + file, promise.Reject},
		{promise.Strict, "", "true", promise.Admit},
		{promise.Strict, "still on v0.66", edit, promise.Warn},
		{promise.Enforce, " ", edit, promise.Reject},
	} {
		p := inline(t, test.script)
		p.Metadata.Annotations = map[string]string{v1alpha1.AllowStaticDependenciesAnnotation: test.reason}
		if got := (&promise.Checker{Mode: test.mode}).Check(t.Context(), p).Verdict; got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestWithoutDependenciesOnlyAGuardedReadIsLetOff(t *testing.T) {
	for script, want := range map[string]promise.Verdict{
		"[ -f " + file + " ] && " + edit:                                  promise.Warn,
		"[[ ! -d " + dir + " ]] && exit; " + edit:                         promise.Warn,
		"if ls " + file + " >/dev/null 2>&1; then " + edit + ";fi":        promise.Warn,
		"for f in " + dir + `/*; do test -e $f || continue; cat $f; done`: promise.Warn,
		"[ -f " + file + " ] && echo found; " + edit:                      promise.Reject,
		"[ -f /other ] && " + edit:                                        promise.Reject,
		edit:                                                              promise.Reject,
	} {
		p := inline(t, script)
		p.Spec.Dependencies = nil
		if report := new(promise.Checker).Check(t.Context(), p); report.Verdict != want {
			t.Errorf("%s: got %v, want %s", script, report.Findings, want)
		}
	}
}

func TestAFileThatIsOnlyTouchedOrAppendedToStillHeldTheDependencies(t *testing.T) {
	python := func(code string) string { return `python3 -c 'F = "` + file + `"; ` + code + `'` }
	for _, test := range []struct {
		write string
		want  promise.Verdict
	}{
		{"touch " + file, promise.Reject},
		{"mkdir -p " + dir + "; [ -f " + file + " ] || touch " + file, promise.Reject},
		{python("Path(F).touch()"), promise.Reject},

		{"echo a >> " + file, promise.Warn},
		{"touch " + file + "; for f in /d/*; do cat $f >> " + file + "; done", promise.Warn},
		{"echo a | tee -a " + file, promise.Warn},
		{python(`open(F, "a").write(x)`), promise.Warn},
		{`node -e 'fs.appendFileSync("` + file + `", x)'`, promise.Warn},
		{`perl -e 'open(my $h, ">>", "` + file + `")'`, promise.Warn},

		{"touch " + file + "; echo a > " + file, promise.Admit},
		{": > " + file + "; echo a >> " + file, promise.Admit},
		{"truncate -s 0 " + file + "; echo a >> " + file, promise.Admit},
		{"rm -f " + file + "; (echo a >> " + file + "); echo b >> " + file, promise.Admit},
		{"rm -rf " + dir + "; mkdir " + dir + "; touch " + file, promise.Admit},
		{python(`os.remove(F); open(F, "a").write(x)`), promise.Admit},
	} {
		for _, p := range []*promise.Promise{inline(t, test.write+"; "+edit), inline(t, test.write, edit)} {
			if report := new(promise.Checker).Check(t.Context(), p); report.Verdict != test.want {
				t.Errorf("%s: got %v, want %s", test.write, report.Findings, test.want)
			}
			p.Spec.Dependencies = nil
			if report := new(promise.Checker).Check(t.Context(), p); report.Verdict != promise.Admit {
				t.Errorf("%s, with no dependencies: got %v", test.write, report.Findings)
			}
		}
	}
	for script, want := range map[string]promise.Verdict{
		"touch " + file + "; cat " + dir + "/*.yaml":     promise.Warn,
		"touch " + file + "; ls " + dir:                  promise.Admit,
		"[ -n \"$(date)\" ] || rm " + file + "; " + edit: promise.Reject,
	} {
		if report := new(promise.Checker).Check(t.Context(), inline(t, script)); report.Verdict != want {
			t.Errorf("%s: got %v, want %s", script, report.Findings, want)
		}
	}
}

func TestEachPipelineStartsWithEmptyVolumes(t *testing.T) {
	p := inline(t, "echo a > "+file)
	workflow := &p.Spec.Workflows.Promise
	workflow.Configure = append(workflow.Configure, inline(t, edit).Spec.Workflows.Promise.Configure...)
	if report := new(promise.Checker).Check(t.Context(), p); report.Verdict != promise.Reject {
		t.Errorf("got %+v", report)
	}
}

func TestWithoutImages(t *testing.T) {
	for spec, want := range map[string]promise.Verdict{
		`{name: a, image: x, args: [sh, -c, "cat ` + file + `"]}`:                         promise.Reject,
		`{name: a, image: x, args: [-ec, "cat ` + file + `"]}`:                            promise.Reject,
		`{name: a, image: x, args: [` + file + `]}`:                                       promise.Warn,
		`{name: a, image: x, env: [{name: F, value: ` + file + `}]}`:                      promise.Warn,
		`{name: a, image: x}, {name: b, image: x, command: [cat, ` + file + `]}`:          promise.Warn,
		`{name: a, image: x, command: [cat, ` + file + `]}, {name: b, image: x}`:          promise.Reject,
		`{name: a, command: ["true"]}, {name: b, image: x, command: [cat, ` + file + `]}`: promise.Reject,
	} {
		p := decode(t, kratix.Promise("cache", "promise.configure", "containers: ["+spec+"]"))
		if report := new(promise.Checker).Check(t.Context(), p); report.Verdict != want {
			t.Errorf("%s: got %v, want %s", spec, report.Findings, want)
		}
	}
}

type silentRegistry struct{}

func (silentRegistry) Fetch(ctx context.Context, _ image.Request) (*image.Image, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestPastTheDeadlineTheSpecIsStillJudged(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	report := (&promise.Checker{Images: silentRegistry{}}).Check(ctx, inline(t, edit))
	var rules []promise.Rule
	for _, f := range report.Findings {
		rules = append(rules, f.Rule)
	}
	want := []promise.Rule{promise.ReadsFile, promise.ImageNotFetched}
	if diff := cmp.Diff(want, rules); diff != "" || !report.Pending() {
		t.Errorf("pending is %v; %s", report.Pending(), diff)
	}
}

func TestDecodeNamesAWrongField(t *testing.T) {
	const text = `{"spec": {"workflows": {"promise": {"configure": [{"spec": {"containers": [{"args": [1]}]}}]}}}}`
	const want = "spec.workflows.promise.configure.0.spec.containers.0.args.0 must be a string; quote it"
	if _, err := promise.Decode([]byte(text)); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestKratixsWriteBackChangesNothing(t *testing.T) {
	read := func(text string) *promise.Promise {
		p, err := promise.Decode([]byte(text))
		must.Do(t, err)
		return p
	}
	written := read(`{"spec": {"workflows": {"promise": {"configure": [{"spec": {"containers": [{"name": "a"}]}}]}}}}`)
	back := `{"metadata": {"labels": {"a": "b"}}, "spec": {"dependencies": [], "workflows": {
		"config": {}, "resource": {"delete": null},
		"promise": {"delete": [], "configure": [{"spec": {"volumes": [], "containers": [{"name": "a", "args": []}]}}]}}}}`
	changed := strings.Replace(back, `"args": []`, `"args": ["x"]`, 1)
	if !written.Equivalent(read(back)) || written.Equivalent(read(changed)) {
		t.Error("missing, null and empty must be alike, and a new argument must not")
	}
}

func TestKubernetesVariablesCannotDoubleForEver(t *testing.T) {
	env := []string{"{name: V0, value: aaaaaaaa}"}
	for i := range 100 {
		env = append(env, fmt.Sprintf(`{name: V%d, value: "$(V%d)$(V%[2]d)"}`, i+1, i))
	}
	spec := "containers: [{name: a, command: [cat, " + file + "], env: [" + strings.Join(env, ", ") + "]}]"
	p := decode(t, kratix.Promise("cache", "promise.configure", spec))
	if report := new(promise.Checker).Check(t.Context(), p); report.Verdict != promise.Reject {
		t.Errorf("got %+v", report)
	}
}

func BenchmarkLargePromise(b *testing.B) {
	text := kratix.Enlarged(kratix.Promise("cache", "promise.configure", kratix.Running("localhost/x", edit)), 1400<<10)
	documents, err := manifest.Parse("promise.yaml", []byte(text))
	must.Do(b, err)
	b.SetBytes(int64(len(documents[0].JSON)))
	for b.Loop() {
		p, err := promise.Decode(documents[0].JSON)
		if err != nil || new(promise.Checker).Check(b.Context(), p).Verdict != promise.Reject {
			b.Fatal("not rejected", err)
		}
	}
}

// nest returns a Promise that has child as its one dependency.
func nest(t *testing.T, name, child string) string {
	t.Helper()
	documents, err := manifest.Parse("child.yaml", []byte(child))
	must.Do(t, err)
	const format = "{apiVersion: %s, kind: Promise, metadata: {name: %s}, spec: {dependencies: [%s]}}"
	return fmt.Sprintf(format, promise.Kratix, name, documents[0].JSON)
}

func TestANestedPromiseIsCheckedWithItsParent(t *testing.T) {
	child := kratix.Promise("child", "promise.configure", kratix.Running("localhost/x", edit))
	allowed := "name: child\n  annotations: {" + v1alpha1.AllowStaticDependenciesAnnotation + ": old}"
	deep := child
	for range 4 {
		deep = nest(t, "middle", deep)
	}
	for _, test := range []struct {
		child   string
		verdict promise.Verdict
		finding string
	}{
		{child, promise.Reject, `nested Promise "child", workflow promise.configure, pipeline "main", container "step1"`},
		{nest(t, "middle", child), promise.Reject, `nested Promise "child", workflow`},
		{strings.Replace(child, "name: child", allowed, 1), promise.Warn, "yq reads"},
		{kratix.Promise("child", "promise.configure", "containers: [{args: [1]}]"), promise.Warn, "must be a string"},
		{deep, promise.Warn, `nested Promise "child": not analysed: it is nested more than 4 deep`},
		{strings.Replace(child, promise.Kratix.Group, "example.org", 1), promise.Admit, "[]"},
	} {
		report := new(promise.Checker).Check(t.Context(), decode(t, nest(t, "parent", test.child)))
		if report.Verdict != test.verdict || !strings.Contains(fmt.Sprint(report.Findings), test.finding) {
			t.Errorf("got %s %v, want %s %s", report.Verdict, report.Findings, test.verdict, test.finding)
		}
	}
}

// faultyImages panics on one image.
type faultyImages struct{}

func (faultyImages) Fetch(_ context.Context, req image.Request) (*image.Image, error) {
	if req.Reference == "faulty" {
		panic("a bug")
	}
	return new(image.Image), nil
}

func TestAPanicFailsOnlyItsOwnContainer(t *testing.T) {
	spec := "containers: [{name: a, image: x, command: [cat, " + file + "]}, {name: b, image: faulty}]"
	p := decode(t, kratix.Promise("cache", "promise.configure", spec))
	report := (&promise.Checker{Images: faultyImages{}}).Check(t.Context(), p)
	if f := report.Findings; len(f) != 2 || f[0].Rule != promise.ReadsFile || f[1].Rule != promise.InternalError {
		t.Errorf("got %v", f)
	}
}
