package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/promise/cluster"
	"github.com/inlay-k8s/inlay/internal/promise/image"
	"github.com/inlay-k8s/inlay/test/apiserver"
	"github.com/inlay-k8s/inlay/test/kratix"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

const readStatic = "cat " + kratix.StaticFile

func running(name, script string) string {
	return kratix.Promise(name, "promise.configure", kratix.Running("localhost/x", script))
}

func work(name, promise, workType string) string {
	return fmt.Sprintf(`apiVersion: platform.kratix.io/v1alpha1
kind: Work
metadata: {name: %s, namespace: kratix-platform-system, labels: {kratix.io/promise-name: %s, kratix.io/work-type: %s}}
spec: {promiseName: %[2]s}`, name, promise, workType)
}

func readingRevision(promise, workflow string) string {
	return fmt.Sprintf(`apiVersion: platform.kratix.io/v1alpha1
kind: PromiseRevision
metadata: {name: %s-v1}
spec: {version: v1, promiseRef: {name: %[1]s}, promiseSpec: {workflows: {%s: {configure: [{spec: {%s}}]}}}}`,
		promise, workflow, kratix.Running("localhost/x", readStatic))
}

const untypedWork = `apiVersion: platform.kratix.io/v1alpha1
kind: Work
metadata: {name: kratix-v066, namespace: kratix-platform-system, labels: {kratix-promise-id: kratix-v066}}
spec: {promiseName: kratix-v066}`

const flatDestination = `apiVersion: platform.kratix.io/v1alpha1
kind: Destination
metadata: {name: flat}
spec: {path: flat, filepath: {mode: none}, stateStoreRef: {name: git, kind: GitStateStore}}`

type fixture struct{ *apiserver.Server }

// The parts run in order, each on the cluster that the last one left.
func TestAgainstAnAPIServer(t *testing.T) {
	crds := shareddata.Path(t, "kratix/crds") + "/platform.kratix.io_"
	server, err := apiserver.Start(t.Context())
	must.Do(t, err)
	t.Cleanup(func() { must.Do(t, server.Stop()) })
	f, s := fixture{server}, kube.Space{Cluster: server.Cluster, T: t}
	s.Put("apiVersion: v1\nkind: Namespace\nmetadata: {name: " + promise.SystemNamespace + "}")

	t.Run("objects", f.testObjects)

	_, err = cluster.Audit(t.Context(), new(promise.Checker), f.Client)
	s.Refused(err, "does not have Kratix")

	s.Must(f.InstallCRDs(crds+"promises.yaml", crds+"works.yaml"))
	t.Run("a Kratix that has no revisions", func(t *testing.T) { f.expect(t, promise.Enforce, nil) })

	s.Must(f.InstallCRDs(crds+"promiserevisions.yaml", "testdata/destination-crd.yaml"))
	t.Run("verdicts", f.testVerdicts)
	t.Run("several pages", f.testPages)
}

func (f fixture) testObjects(t *testing.T) {
	s := kube.Space{Cluster: f.Cluster, T: t, Name: "default"}
	s.Put("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {k: text}")
	s.Put(kube.Secret("a", "k", "password"))
	objects := cluster.Objects{Reader: f.Client}
	if got, err := objects.ConfigMap(t.Context(), s.Name, "a"); err != nil || got.Data["k"] != "text" {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := objects.Secret(t.Context(), s.Name, "a"); err != nil || string(got.Data["k"]) != "password" {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := objects.ConfigMap(t.Context(), promise.SystemNamespace, "a"); !errors.Is(err, promise.ErrNotFound) {
		t.Errorf("in another namespace: got %v", err)
	}

	stranger, err := f.User("stranger")
	s.Must(err)
	_, err = cluster.Objects{Reader: stranger.Client}.Secret(t.Context(), s.Name, "a")
	s.Refused(err, "reading it is forbidden")
}

// expect compares each report's verdict and rules, by name.
func (f fixture) expect(t *testing.T, mode promise.Mode, want []string) {
	t.Helper()
	reports, err := cluster.Audit(t.Context(), &promise.Checker{Mode: mode}, f.Client)
	must.Do(t, err)
	var got []string
	for _, r := range reports {
		words := []string{r.Name, string(r.Verdict)}
		for _, finding := range r.Findings {
			words = append(words, string(finding.Rule))
		}
		got = append(got, strings.Join(words, " "))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func (f fixture) testVerdicts(t *testing.T) {
	s := kube.Space{Cluster: f.Cluster, T: t}
	withMetadata := func(promise, field string) string {
		return strings.Replace(promise, "metadata:\n", "metadata:\n  "+field+"\n", 1)
	}
	for _, object := range []string{
		withMetadata(running("allowed", readStatic), "annotations: {inlay.dev/allow-static-dependencies: old}"),
		readingRevision("allowed", "resource"),
		withMetadata(running("deleted", "true"), "finalizers: [kratix.io/cleanup]"),
		"{apiVersion: platform.kratix.io/v1alpha1, kind: Promise, metadata: {name: no-dependencies}, spec: {}}",
		running("no-work", "true"), work("a", "no-work", "promise"),
		running("one-work", "true"), work("b", "one-work", "static-dependency"), readingRevision("one-work", "resource"),
		readingRevision("migrated", "promise"),
		kratix.Promise("migrated", "promise.configure", "containers: [{command: [/inlay-emit-dependencies]}]"),
		work("e", "migrated", "static-dependency"),
		running("kratix-v066", "true"), untypedWork,
		running("two-works", "true"),
		work("c", "two-works", "static-dependency"), work("d", "two-works", "static-dependency"),
		kratix.Promise("unreadable", "promise.configure", "containers: [{args: [1]}]"),
	} {
		s.Put(object)
	}
	_, err := f.Kubectl(t.Context(), "delete", "promise", "deleted", "--wait=false")
	s.Must(err)

	want := []string{
		"allowed reject reads-file static-work",
		"deleted admit",
		"kratix-v066 admit",
		"migrated warn shared-file-name",
		"no-dependencies admit",
		"no-work reject static-work",
		"one-work admit",
		"two-works reject static-work",
		"unreadable warn not-analysed",
		"allowed-v1 warn reads-file",
		"migrated-v1 admit",
		"one-work-v1 reject reads-file",
	}
	f.expect(t, promise.Enforce, want)
	s.Put(flatDestination)
	want[3] = "migrated reject shared-file-name"
	f.expect(t, promise.Enforce, want)
	for i := range want {
		want[i] = strings.Replace(want[i], "reject", "warn", 1)
	}
	f.expect(t, promise.WarnOnly, want)
	_, err = f.Kubectl(t.Context(), "delete", "promise", "migrated")
	s.Must(err)
}

// witness is a cluster and a registry, and notices a list that waits for an image.
type witness struct {
	client.Reader
	fetched, listedAfterwards atomic.Bool
}

func (w *witness) Fetch(context.Context, image.Request) (*image.Image, error) {
	w.fetched.Store(true)
	return new(image.Image), nil
}

func (w *witness) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	w.listedAfterwards.Store(w.fetched.Load())
	return w.Reader.List(ctx, list, options...)
}

func (f fixture) testPages(t *testing.T) {
	const count = 45
	for i := range count {
		kube.Space{Cluster: f.Cluster, T: t}.Put(running(fmt.Sprint("many-", i), "true"))
	}
	w := &witness{Reader: f.Client}
	reports, err := cluster.Audit(t.Context(), &promise.Checker{Images: w}, w)
	must.Do(t, err)
	found := 0
	for _, r := range reports {
		if strings.HasPrefix(r.Name, "many-") {
			found++
		}
	}
	if found != count || !w.fetched.Load() || w.listedAfterwards.Load() {
		t.Errorf("found %d of %d; fetched: %v; listed afterwards: %v",
			found, count, w.fetched.Load(), w.listedAfterwards.Load())
	}
}
