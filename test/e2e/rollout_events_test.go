//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
)

// These tests are about what else happens in a cluster while a config is in force. Every setting is at its default.

const (
	fromDB = "{secretKeyRef: {name: db, key: password}}"
	// afterQuiet is long enough for a rollout to have begun.
	afterQuiet = quietPeriod + 3*time.Second
)

// optionConfig returns a config that sets one option. more holds other members of its spec, each with a comma.
func optionConfig(name, option, value, more string) string {
	return kube.PodConfig(name, more+`selector: {}, files: {app: {path: /etc/app.conf, format: oslo}},
		conf: {app: {default: {`+option+`: `+value+`}}}`)
}

func TestRolloutCatchesUpWithASecretThatKeepsChanging(t *testing.T) {
	t.Parallel()
	s := startFragile(t, kube.Secret("db", "password", "0")+optionConfig("db", "password", fromDB, "")+
		fragile("Deployment", "app", "replicas: 2"), 2)

	password := 0
	for deadline := time.Now().Add(kube.Timeout); strings.Contains(templates(s), "app:1"); {
		if time.Now().After(deadline) {
			t.Fatal("the rollout waits for the Secret to settle")
		}
		password++
		s.Put(kube.Secret("db", "password", fmt.Sprint(password)))
		time.Sleep(6 * time.Second)
	}
	s.Put(kube.Secret("db", "password", "last"))
	awaitConf(s, baseConf+"driver = good\npassword = last\n", 2, "app")
}

func TestRolloutOfARotationGoesAheadOfAnEditThatWaits(t *testing.T) {
	t.Parallel()
	waiting := func(value string) string { return optionConfig("waiting", "other", value, "onChange: None,") }
	s := startFragile(t, kube.Secret("db", "password", "one")+optionConfig("db", "password", fromDB, "")+
		waiting("old")+fragile("Deployment", "app", ""), 1)

	s.Put(waiting("new"))
	s.AwaitStatus("waiting", "Ready NotRestarted 0/1/0")
	s.Put(kube.Secret("db", "password", "two"))
	awaitConf(s, baseConf+"driver = good\npassword = two\nother = new\n", 1, "app")
}

func TestRolloutRestartsNothingWithoutADifference(t *testing.T) {
	t.Parallel()
	s := space(t)
	generated, err := os.ReadFile(inCheckout("manifests/examples/schema/nova.json"))
	must.Do(t, err)
	schemaWith := func(help string) *v1alpha1.ConfigSchema {
		imported, err := schema.Import(s.Name, []byte(strings.Replace(string(generated), "How guests are run.", help, 1)))
		must.Do(t, err)
		return imported
	}
	installed := schemaWith("Old help.")
	s.Create(installed)
	config := kube.PodConfig("app", `selector: {}, files: {app: {path: /etc/app.conf, schema: `+s.Name+`}},
		conf: {app: {libvirt: {virt_type: qemu}}}`)
	s.Put(kube.Secret("etc", "app.conf", "[DEFAULT]\n") + config + workload("Deployment", "app", ""))
	s.AwaitStatus("app", "Ready Applied 1/0/0")
	before := awaitPods(t, s.Name, "app=app", 1)
	s.Holds(execIn(t, &before[0], "main", "cat", "/etc/app.conf"), "Old help.")

	s.Delete("app", &v1alpha1.PodConfig{})
	time.Sleep(2 * time.Second)
	s.Put(config)
	installed.Spec = schemaWith("New help.").Spec
	s.Must(s.Client.Update(t.Context(), installed))
	time.Sleep(afterQuiet)
	s.AwaitStatus("app", "Ready Applied 1/0/0")
	if now := podNames(awaitPods(t, s.Name, "app=app", 1)); !slices.Equal(now, podNames(before)) {
		t.Errorf("the pod was %v, and is %v", podNames(before), now)
	}

	s.Delete(before[0].Name, new(corev1.Pod))
	s.Holds(execIn(t, &awaitPods(t, s.Name, "app=app", 1)[0], "main", "cat", "/etc/app.conf"), "New help.")
}

func TestRolloutThatIsDeniedAndThenRevertedSaysSo(t *testing.T) {
	t.Parallel()
	s := startFragile(t, fragile("Deployment", "app", ""), 1)
	allow := s.Forbid("apps", "deployments", "true")
	s.Put(driverConfig("goodness"))
	s.AwaitStatus("app", "Stalled PodsBehind 0/1/0", "the patch that restarts it is refused", "the policy forbids app")

	allow()
	awaitConf(s, baseConf+"driver = goodness\n", 1, "app")
	s.Patch("app", new(appsv1.Deployment), `{"spec":{"template":{"metadata":{"annotations":null}}}}`)
	s.AwaitStatus("app", "Stalled PodsBehind 0/1/0", "have the tool keep the annotation")
	time.Sleep(afterQuiet)
	awaitConf(s, baseConf+"driver = good\n", 1, "app")
}

func TestRolloutSaysThatAnEvictionIsDenied(t *testing.T) {
	t.Parallel()
	s := startFragile(t, fragile("StatefulSet", "db", "replicas: 2"), 2)
	allow := s.Forbid("", "pods/eviction", "true")
	const firstPod = "selector: {matchLabels: {" + appsv1.StatefulSetPodNameLabel + ": db-0}}"
	s.Put(strings.Replace(optionConfig("primary", "role", "primary", ""), "selector: {}", firstPod, 1))
	s.AwaitStatus("primary", "Stalled PodsBehind", "the eviction of pod db-0 is refused", "the policy forbids")
	allow()
	s.AwaitStatus("primary", "Ready Applied 1/0/0")
}

func TestStatusIsStalledWhilePodsCannotBeCreated(t *testing.T) {
	t.Parallel()
	s := space(t)
	s.Put(kube.Secret("etc", "app.conf", baseConf) + driverConfig("good") + optionConfig("rival", "driver", "other", ""))
	s.Put(fragile("Deployment", "app", ""))
	s.AwaitStatus("app", "Stalled Refused 0/0/0", "conf.app.default.driver")

	s.Put(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: full}, spec: {hard: {secrets: 1}}}`)
	kubectl(t, "wait", "resourcequota/full", "--namespace", s.Name, "--for", "jsonpath={.status.used.secrets}=1")
	s.Delete("rival", &v1alpha1.PodConfig{})
	s.AwaitStatus("app", "Stalled Refused 0/0/0", "exceeded quota")
}

func TestPodRestoredBeforeItsConfigRunsWithItsFile(t *testing.T) {
	t.Parallel()
	original := startFragile(t, fragile("Deployment", "app", ""), 1)
	saved := awaitPods(t, original.Name, "app=app", 1)[0]
	var secrets corev1.SecretList
	original.Must(original.Client.List(t.Context(), &secrets, client.InNamespace(original.Name)))

	s := space(t)
	for _, secret := range secrets.Items {
		secret.ResourceVersion, secret.UID, secret.OwnerReferences = "", "", nil
		secret.Namespace = s.Name
		s.Create(&secret)
	}
	pod := &corev1.Pod{Spec: saved.Spec}
	pod.Namespace, pod.Name, pod.Labels, pod.Annotations = s.Name, "restored", saved.Labels, saved.Annotations
	var warnings []string
	s.Must(s.Client.Create(kube.WithWarnings(t.Context(), &warnings), pod))
	s.Holds(strings.Join(warnings, "\n"), "so the pod keeps what it has")
	awaitConf(s, baseConf+"driver = good\n", 1, "app")
}
