package integration

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	eventsv1 "k8s.io/api/events/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/test/apiserver"
	"github.com/inlay-k8s/inlay/test/kratix"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/programs"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

const readStatic = "cat " + kratix.StaticFile

// withKratix installs Kratix's CRDs. Inlay is running by then, so each test also shows that it picks them up.
func withKratix(t *testing.T) kube.Space {
	t.Helper()
	s := kube.Space{Cluster: cluster.Cluster, T: t}
	s.Must(cluster.InstallCRDs(shareddata.Path(t, "kratix/crds")))
	return s
}

func inlinePromise(name, script string) string {
	return kratix.Promise(name, "promise.configure", kratix.Running("example.org/pipeline", script))
}

func readerImage(t *testing.T, registry *kratix.Registry) string {
	t.Helper()
	// The test's name makes the layer one that no replica has cached.
	files := kratix.Files{"/job": "#!/bin/sh\n" + readStatic + " # " + t.Name()}
	return registry.Push(t, "reader", kratix.Image(t, v1.Config{Cmd: []string{"/job"}}, files))
}

func TestPromiseReaderIsRejectedAndRealPromisesAreAdmitted(t *testing.T) {
	t.Parallel()
	s := withKratix(t)
	_, err := s.Write(inlinePromise("reader", readStatic))
	const place = `workflow promise.configure, pipeline "main", container "step1", command[2]:1`
	s.Refused(err, place+": cat reads "+kratix.StaticFile, "inlay promise migrate")

	kratix.AdmitRealPromises(t, s.Client)
	if logs := inlay.Logs(); strings.Contains(logs, "no matches for kind") {
		t.Errorf("Inlay looked for Kratix:\n%s", logs)
	}
}

func TestPromiseOfGreatSizeIsJudgedOnUpdate(t *testing.T) {
	t.Parallel()
	s := withKratix(t)
	// An update's review holds both versions.
	s.Put(kratix.Enlarged(inlinePromise("large", "true"), 1_400_000))
	_, err := s.Write(kratix.Enlarged(inlinePromise("large", readStatic), 1_400_000))
	s.Refused(err, "cat reads")
	_, err = cluster.Kubectl(t.Context(), "delete", "promise", "large")
	s.Must(err)
}

func TestPromiseConfigMapsAndPullSecretsComeFromThePipelinesNamespace(t *testing.T) {
	t.Parallel()
	s := withKratix(t)
	s.Name = namespace(t)
	registry := kratix.StartRegistry(t, "127.0.0.1")
	reference := readerImage(t, registry)
	registry.Intercept(func(w http.ResponseWriter, req *http.Request) bool {
		if _, password, _ := req.BasicAuth(); password == "right" {
			return false
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
		return true
	})
	write := func(spec string) (string, error) {
		text := kratix.Promise("private", "promise.configure", spec) + "    config: {pipelineNamespace: " + s.Name + "}\n"
		return kube.Space{Cluster: s.Cluster, T: t}.Write(text, client.DryRunAll)
	}
	private := "imagePullSecrets: [{name: pull}], " + kratix.Using(reference)
	warnings, err := write(private)
	s.Must(err)
	s.Holds(warnings, "401 Unauthorized", "pull secret "+s.Name+"/pull was not read")

	login := base64.StdEncoding.EncodeToString([]byte("u:right"))
	s.Put(kube.Secret("pull", ".dockerconfigjson", fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, registry.Host, login)))
	_, err = write(private)
	s.Refused(err, "/job:2: cat reads")

	s.Put("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: s}\ndata: {run: " + readStatic + "}")
	_, err = write(kratix.RunningConfigMap)
	s.Refused(err, "/s/run:1: cat reads")
}

func TestPromiseWithASlowImageIsAdmittedAndReportedLater(t *testing.T) {
	t.Parallel()
	s := withKratix(t)
	registry := kratix.StartRegistry(t, "127.0.0.1")
	reference := readerImage(t, registry)
	slow, answer := context.WithCancel(t.Context())
	defer answer()
	registry.Intercept(func(http.ResponseWriter, *http.Request) bool { <-slow.Done(); return false })

	warnings := s.Put(kratix.Promise("slow", "promise.configure", kratix.Using(reference)))
	s.Holds(warnings, "could not be fetched in time", "in the background")
	answer()
	kube.Eventually(t, func() error {
		var events eventsv1.EventList
		regarding := client.MatchingFields{"regarding.name": "slow"}
		s.Must(s.Client.List(t.Context(), &events, client.InNamespace("default"), regarding))
		if len(events.Items) != 1 {
			return fmt.Errorf("%d events", len(events.Items))
		}
		s.Holds(events.Items[0].Reason+" "+events.Items[0].Note, "ReadsStaticDependencies", "/job:2: cat reads")
		return nil
	})
	count, err := inlay.Metric(t.Context(), "inlay_promise_background_scans_total", `result="reader"`)
	if err != nil || count != 1 {
		t.Errorf("the metric is %v: %v", count, err)
	}
	_, err = cluster.Kubectl(t.Context(), "delete", "promise", "slow")
	s.Must(err)
}

func TestPromiseThatAlreadyOffendsStaysManageable(t *testing.T) {
	s := withKratix(t)
	reinstall(t, apiserver.Options{Set: []string{"promises.mode=Warn"}})
	for _, name := range []string{"offends-up", "offends-down"} {
		s.Holds(s.Put(inlinePromise(name, readStatic)), "cat reads", "inlay promise migrate")
	}
	reinstall(t, apiserver.Options{})

	kubectl := func(args ...string) error {
		_, err := cluster.Kubectl(t.Context(), args...)
		return err
	}
	patch := func(name, patch string, flags ...string) error {
		return kubectl(append([]string{"patch", "promise", name, "--type=merge", "--patch", patch}, flags...)...)
	}
	const newDependency = `{"spec": {"dependencies": [
		{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "b"}}]}}`
	liveAndDie := func(name string) {
		t.Helper()
		s.Must(patch(name, `{
			"metadata": {
				"finalizers": ["kratix.io/cleanup"], "labels": {"a": "b"}, "annotations": {"kratix.io/traceparent": "1"}},
			"spec": {"workflows": {"config": {}, "resource": {}}}}`))
		const status = `{"status": {"workflows": 1, "workflowsSucceeded": 1, "workflowsFailed": 0}}`
		s.Must(patch(name, status, "--subresource=status"))
		s.Must(kubectl("delete", "promise", name, "--wait=false"))
		s.Must(patch(name, `{"metadata": {"finalizers": null}}`))
		s.Refused(kubectl("get", "promise", name), "NotFound")
	}

	const allow = `{"metadata": {"annotations": {"inlay.dev/allow-static-dependencies": %s}}}`
	s.Refused(patch("offends-up", newDependency), "cat reads")
	s.Must(patch("offends-up", fmt.Sprintf(allow, `"still on v0.66"`), "--dry-run=server"))
	liveAndDie("offends-up")

	s.Must(inlay.Replicas[0].Stop())
	s.Refused(patch("offends-down", newDependency), "failed calling webhook")
	liveAndDie("offends-down")
}

func TestPromiseIsMigratedFromWhatTheClusterHolds(t *testing.T) {
	t.Parallel()
	s := withKratix(t)
	binary, err := cluster.Binary()
	s.Must(err)
	pipe := func(input, program string, args ...string) string {
		t.Helper()
		cmd := cluster.Command(t.Context(), program, args...)
		cmd.Stdin = strings.NewReader(input)
		out, err := programs.Output(cmd)
		s.Must(err)
		return out
	}
	kubectl, err := programs.Find(t.Context(), "kubectl")
	s.Must(err)
	base, archive := filepath.Join(t.TempDir(), "base.tar"), filepath.Join(t.TempDir(), "image.tar")
	s.Must(kratix.SaveBase(base, nil))
	migrate := []string{
		"promise", "migrate", "-f", "-", "--no-images", "--base", base, "--image", "localhost/deps", "--archive", archive,
	}

	for name, apply := range map[string][]string{
		"client-side": {"apply", "-f", "-"},
		"server-side": {"apply", "-f", "-", "--server-side", "--force-conflicts"},
	} {
		// The annotation stands for a Promise that was installed before Inlay.
		const annotated = "metadata:\n  annotations: {inlay.dev/allow-static-dependencies: old}\n"
		installed := strings.Replace(inlinePromise(name, readStatic), "metadata:\n", annotated, 1)
		pipe(installed, kubectl, "create", "-f", "-")
		exported := pipe("", kubectl, "get", "promise", name, "-o", "yaml", "--show-managed-fields")
		first := pipe(exported, binary, append(migrate, "--keep-dependencies")...)
		pipe(first, kubectl, apply...)
		pipe(pipe(first, binary, migrate...), kubectl, apply...)
		stored := pipe("", kubectl, "get", "promise", name, "-o", "jsonpath={.spec.dependencies} {..containers[*].name}")
		s.Holds(stored, "[] static-deps step1 static-deps-finish")
		pipe("", kubectl, "delete", "promise", name)
	}
}

func TestPromiseAudit(t *testing.T) {
	s := withKratix(t)
	s.Put("apiVersion: v1\nkind: Namespace\nmetadata: {name: kratix-platform-system}")
	work := func(name, promise string) {
		s.Put(fmt.Sprintf(`apiVersion: platform.kratix.io/v1alpha1
kind: Work
metadata:
  name: %s
  namespace: kratix-platform-system
  labels: {kratix.io/promise-name: %s, kratix.io/work-type: static-dependency}
spec: {promiseName: %[2]s}`, name, promise))
	}
	for _, name := range []string{"one-work", "no-work", "two-works"} {
		s.Put(inlinePromise(name, "true"))
	}
	work("a", "one-work")
	work("b", "two-works")
	work("c", "two-works")
	s.Put(`apiVersion: platform.kratix.io/v1alpha1
kind: PromiseRevision
metadata: {name: one-work-v1}
spec:
  version: v1
  promiseRef: {name: one-work}
  promiseSpec:
    workflows:
      resource:
        configure: [{metadata: {name: old}, spec: {` + kratix.Running("example.org/x", readStatic) + `}}]`)

	binary, err := cluster.Binary()
	s.Must(err)
	out, err := cluster.Command(t.Context(), binary, "promise", "audit", "--no-images").Output()
	s.Refused(err, "exit status 1")
	s.Holds(strings.Join(strings.Fields(string(out)), " "),
		"Promise one-work admit 0",
		"Promise no-work reject 1", "no Work in kratix-platform-system",
		"Promise two-works reject 1", "2 Works in kratix-platform-system claim its static dependencies (b, c)",
		"PromiseRevision one-work-v1 reject 1", `pipeline "old"`)
}
