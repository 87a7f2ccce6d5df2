package controllers

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/store"
	"github.com/inlay-k8s/inlay/test/apiserver"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

var fleetSize = flag.Int("namespaces", 4, "how many namespaces, of five workloads each, the tests of scale have")

func TestClusterWideHarmReachesOneWorkload(t *testing.T) {
	t.Parallel()
	f := newFleet(t, *fleetSize)
	pods := 5 * *fleetSize
	f.start("good", 5)
	passes, seconds := reconciles(t)
	began := time.Now()
	f.whole.Put(f.config("crash"))
	t.Logf("The write for %d workloads was admitted in %v", pods, time.Since(began))

	status := f.await(fmt.Sprintf("Stalled RolledBack %d/0/0", pods), "Version 2 failed: in namespace ", "crash-loops")
	time.Sleep(2 * time.Second)
	if crashed, good := f.everStarted("crash"), f.everStarted("good"); crashed != 1 || good != pods {
		t.Errorf("%d pods got the harmful value and %d the good one, want 1 and %d", crashed, good, pods)
	}
	morePasses, moreSeconds := reconciles(t)
	t.Logf("%.0f reconciles took %.3f s each", morePasses-passes, (moreSeconds-seconds)/(morePasses-passes))
	text, err := json.Marshal(status)
	f.Must(err)
	t.Logf("The status takes %d bytes", len(text))
	if len(text) > 4096 {
		t.Errorf("the status is large: %s", text)
	}

	name := " clusterpodconfig/" + f.name
	began = time.Now()
	f.Holds(f.inlay(1, "", "rollout status --wait"+name),
		"version 2: RolledBack", "it has gone back", "Deployment/app-00 in ")
	t.Logf("inlay rollout status took %v", time.Since(began))
	f.Holds(f.inlay(0, "", "rollout history"+name), `~ conf.app.default.wide: "good" -> "crash"`)
	f.Holds(f.inlay(1, "", "rollout undo "+f.name), "did you mean"+name)
	f.Holds(f.inlay(0, "", "rollout undo"+name), "has the spec of version 1 again")
	f.await(fmt.Sprintf("Ready Applied %d/0/0", pods))
}

func TestClusterWideLaterPodsCostNoCall(t *testing.T) {
	proxy, err := cluster.Proxy(0)
	must.Do(t, err)
	t.Cleanup(proxy.Close)
	reinstall(t, apiserver.Options{Flags: []string{"--kubeconfig", proxy.Kubeconfig}})
	f := newFleet(t, *fleetSize)
	f.start(f.shared("good"), 5)
	pods := 5 * *fleetSize
	scale := func(replicas int) {
		f.Patch("app-00", deployment(), fmt.Sprintf(`{"spec":{"replicas":%d}}`, replicas))
		f.await(fmt.Sprintf("Ready Applied %d/0/0", pods-1+replicas))
	}

	// Pods are checked until one finds that the watches have caught up.
	scale(2)
	proxy.Requests("")
	scale(10)
	for _, call := range proxy.Requests("") {
		if !strings.HasSuffix(call, "/status") && !strings.Contains(call, "/events") && !strings.Contains(call, "/leases") {
			t.Errorf("later pods of a template cost %s", call)
		}
	}
}

func reconciles(t *testing.T) (count, seconds float64) {
	count, err := inlay.Metric(t.Context(), "controller_runtime_reconcile_time_seconds_count")
	must.Do(t, err)
	seconds, err = inlay.Metric(t.Context(), "controller_runtime_reconcile_time_seconds_sum")
	must.Do(t, err)
	return count, seconds
}

func TestClusterWideFollowsLabelsAndItsSecret(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 2)
	late := newSerialSpace(t)
	late.start(config("own", ""), late.deployments(1), 1)
	f.start(f.shared("first"), 1)
	f.awaitPods(1, 1, "wide = first")

	f.Holds(f.inlay(0, f.config("edited"), "diff -f -"), "app-00 in "+f.Name, "app-00 in "+f.spaces[1].Name, "edited")
	rotation := strings.Replace(kube.Secret(f.name, "key", "x"), "{name:", "{namespace: inlay-system, name:", 1)
	f.Holds(f.inlay(0, rotation, "diff -f -"), "app-00 in "+f.spaces[1].Name+" (1 pod) would restart")
	labelled := fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {fleet: %s}}}",
		late.Name, f.name)
	f.Holds(f.inlay(0, labelled, "diff -f -"), "app-00 in "+late.Name+" (1 pod) would restart")
	f.Holds(f.inlay(0, "", "status"), "ClusterPodConfig/"+f.name+"   True")
	f.Holds(f.inlay(0, "", "get "+f.running()[0].Name+" DEFAULT.wide"), `ClusterPodConfig "`+f.name+`", version 1`)

	f.add(late)
	f.shared("second")
	for _, s := range f.spaces {
		s.awaitPods(1, 1, "wide = second")
	}
	late.awaitPods(1, 1, "driver = own")
	f.await("Ready Applied 3/0/0")

	// Until the rollout moves it, a template keeps the config that its namespace has lost.
	f.inlay(0, "", "rollout pause clusterpodconfig/"+f.name)
	f.Label("fleet", "none")
	f.await("Paused 2/1/0", "Deployment/app-00 in "+f.Name)
	f.deletePods()
	f.awaitPods(1, 1, "wide = second")
	f.inlay(0, "", "rollout resume clusterpodconfig/"+f.name)
	f.awaitPods(1, 0, "wide")
	f.await("Ready Applied 2/0/0")

	f.whole.Delete(f.name, new(v1alpha1.ClusterPodConfig))
	late.awaitPods(1, 0, "wide")
	late.AwaitStatus("app", "Ready Applied 1/0/0")
	f.spaces[1].awaitPods(1, 0, "wide")
	f.awaitMarks(false)
	f.spaces[1].awaitMarks(false)

	// The namespace is reconciled by itself again.
	late.Put(config("later", ""))
	late.awaitPods(1, 1, "driver = later")
}

func TestClusterWideIsToldOfToANamespacesUser(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 2)
	f.whole.Put(f.config(f.shared("first")))
	f.space.start(config("own", ""), f.deployments(1), 1)
	f.spaces[1].awaitMarks(true)
	f.Holds(f.spaces[1].tenant().inlay(0, "", "status"), "ClusterPodConfig/"+f.name, "It applies to this namespace")

	tenant := f.tenant()
	status := tenant.inlay(0, "", "status")
	f.Holds(status, "ClusterPodConfig/"+f.name, "unknown: it has this config")
	if strings.Contains(status, "stale") || strings.Contains(status, "Deleted") {
		t.Errorf("the status guesses:\n%s", status)
	}
	f.Holds(tenant.inlay(0, config("new", ""), "diff -f -"),
		`leaves out ClusterPodConfig "`+f.name, "own -> new", "would restart")
	f.Holds(tenant.inlay(0, f.config("new"), "diff -f -"), "This leaves out what would come of ClusterPodConfig")
	f.Holds(tenant.inlay(0, "", "get --show-secrets "+f.running()[0].Name), "you may not read this config", "first")
	f.Holds(tenant.inlay(1, "", "rollout status clusterpodconfig/"+f.name), "cannot be read")
}

func TestClusterWideOpensNothingElseInInlaysNamespace(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 1)
	f.start(f.shared("granted"), 1)
	tenant := f.tenant()

	// A namespace's own config reads its own namespace, even in a file that it shares with a ClusterPodConfig.
	ref := fmt.Sprintf("{secretKeyRef: {name: %s, key: other}}", f.name)
	_, err := tenant.Write(config(ref, ""))
	f.Refused(err, "does not exist in this namespace")
	_, err = tenant.Write(kube.PodConfig("app", "selector: {}, files: {app: {path: /etc/app.conf, base: "+ref+"}}"))
	f.Refused(err, "does not exist in this namespace")
	tenant.Put(kube.Secret(f.name, "key", "mine") + config(strings.Replace(ref, "other", "key", 1), ""))
	f.awaitPods(1, 1, "driver = mine")
	f.awaitPods(1, 1, "wide = granted")

	// A version that is planted in another namespace, or a pin to a real one, gives that namespace nothing.
	outsider := newSerialSpace(t)
	outsider.start(config("own", ""), outsider.deployments(1), 1)
	key := podconfig.ClusterKeyOf(f.name)
	var version appsv1.ControllerRevision
	f.Must(f.own.Get(store.VersionName(key, 1), &version))
	var data struct{ Hash string }
	f.Must(json.Unmarshal(version.Data.Raw, &data))
	planted := &appsv1.ControllerRevision{Revision: 2}
	planted.Name, planted.Labels = "planted", version.Labels
	everywhere := strings.NewReplacer(`{"fleet":"`+f.name+`"}`, "{}", data.Hash, "planted")
	planted.Data.Raw = []byte(everywhere.Replace(string(version.Data.Raw)))
	outsider.Create(planted)
	outsider.inlay(0, "", "rollout pause app")
	for _, hash := range []string{data.Hash, "planted"} {
		kube.Eventually(t, func() error {
			var states v1alpha1.WorkloadStateList
			f.Must(f.Client.List(t.Context(), &states, client.InNamespace(outsider.Name)))
			for _, pins := range states.Items[0].Spec.Templates {
				pins[key.ID()] = hash
			}
			return f.Client.Update(t.Context(), &states.Items[0])
		})
		outsider.deletePods()
		outsider.awaitPods(1, 1, "driver = own")
	}
	outsider.expectStarted(0, "wide")
	pod := outsider.barePod("x")
	pod.Labels[v1alpha1.RequireLabel] = f.name
	outsider.Refused(outsider.Client.Create(t.Context(), pod), "no config named")
}

func TestClusterWideWriteIsTried(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 2)
	other := f.spaces[1]
	other.start(namedConfig("app", "wide", "own", "", ""), other.deployments(1), 1)
	_, err := f.whole.Write(f.config("clash"))
	f.Refused(err, `PodConfig "app"`, "(for namespace "+other.Name+")")
	_, err = f.whole.Write(f.config("{configMapKeyRef: {name: absent, key: k}}"))
	f.Refused(err, `ConfigMap "absent" does not exist in Inlay's namespace`)
	f.Holds(f.whole.Put(strings.Replace(f.config("x"), "fleet:", "flet:", 1)), "selects no namespace")

	f.whole.Put(strings.ReplaceAll(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: NAME}
rules: [{apiGroups: [inlay.dev], resources: [clusterpodconfigs], verbs: ["*"]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: NAME}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: NAME}
subjects: [{kind: User, name: NAME}]`, "NAME", f.name))
	tenant := f.tenant()
	f.Refused(tenant.Apply(t.Context(), "", f.config("own")), "allowed to create pods or Deployments in every namespace")

	f.whole.Delete(f.name, new(v1alpha1.ClusterPodConfig))
	chart := filepath.Join(shareddata.Root(), "charts", "inlay-config")
	_, err = f.Helm(t.Context(), "install", f.name, chart, "-n", f.Name,
		"--set-json", "selector={}", "--set", "namespaceSelector.matchLabels.fleet="+f.name+",priority=1,preview=true",
		"--set", "files.app.path=/etc/app.conf,conf.app.default.wide=helm")
	f.Must(err)
	f.Holds(strings.Join(f.await("Ready Preview").Preview, "\n"), "In namespace "+other.Name, "own -> helm")
}

func TestClusterWideWithLateWatchesAListAndAnOutage(t *testing.T) {
	f := newFleet(t, 2)
	listed, unlisted, relabelled := f.space, f.spaces[1], newSerialSpace(t)
	proxy, err := cluster.Proxy(time.Second)
	f.Must(err)
	t.Cleanup(proxy.Close)
	reinstall(t, apiserver.Options{
		Set:   []string{"namespaces={" + listed.Name + "," + relabelled.Name + "}"},
		Flags: []string{"--kubeconfig", proxy.Kubeconfig},
	})

	f.whole.Put(f.config(f.shared("first")))
	f.Holds(listed.runJob(0), "wide = first")
	f.add(relabelled)
	f.Holds(relabelled.runJob(0), "wide = first")
	f.shared("second")
	f.Holds(listed.runJob(1), "wide = second")

	unlisted.Put(unlisted.deployments(1))
	listed.Put(listed.deployments(1))
	f.await("Ready Applied 1/0/0")
	unlisted.awaitPods(1, 0, "wide")
	if status := unlisted.inlay(0, "", "status"); strings.Contains(status, "ClusterPodConfig") {
		t.Errorf("a namespace that is not listed has:\n%s", status)
	}

	listed.awaitMarks(true)
	f.Must(inlay.Replicas[0].Stop())
	defer func() { f.Must(inlay.Replicas[0].Start(context.WithoutCancel(t.Context()))) }()
	critical := func() *corev1.Pod {
		pod := listed.barePod("cni")
		pod.Spec.PriorityClassName = "system-node-critical"
		return pod
	}
	listed.Create(critical())
	f.Refused(f.Client.Create(t.Context(), listed.barePod("x")), "failed calling webhook")
	requiring := critical()
	requiring.Labels[v1alpha1.RequireLabel] = f.name
	f.Refused(f.Client.Create(t.Context(), requiring), "failed calling webhook")
}
