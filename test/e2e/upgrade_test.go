//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
)

// previousRelease is where make puts the charts, manifests and image of the previous release.
const previousRelease = "bin/previous/"

// pastQuietPeriod is longer than the controller waits for inputs to settle before it starts a rollout.
const pastQuietPeriod = 8 * time.Second

// upgradeWorkloads are the workloads of testdata/upgrade.yaml that an upgrade must leave alone.
var upgradeWorkloads = []string{"api", "db", "node", "manual"}

// TestUpgradeFromPreviousRelease runs workloads and Zuul's schedulers under the previous release, and upgrades it.
func TestUpgradeFromPreviousRelease(t *testing.T) {
	installPreviousRelease(t)
	s := space(t)
	schedulers := newSite(t, sfOperator, loadZuulImage(t), 2)
	schedulers.installChart(t, inCheckout(previousRelease+"charts/inlay-zuul"), "job.runOnChange=true",
		"image.tag=previous")
	schedulers.deploy(t, "", "")
	startUpgradeWorkloads(s)
	schedulers.pods(t)
	schedulers.awaitJobs(t)
	schedulers.wantLoaded(t)
	schedulers.zuul.TakeCommands()

	pods := podIdentities(t, s.Name)
	schedulerPods := schedulers.identities(t)
	contents := injectedContents(s)
	s.Holds(contents["api"], "osapi_compute_workers = 4", "nova:sesame@", "from = base", "42424 440", "MODE=fast",
		"our CA")
	s.Holds(contents["db"], "replicas: 3", `"level": "debug"`, "os_compute_api:servers:create")
	s.Holds(contents["node"], "processes = 4", "created = true", "any text")
	s.Holds(contents["manual"], "round = 1")

	t.Log("The upgrade restarts nothing.")
	must.Do(t, installInlay(t.Context()))
	awaitCounted(t, s.Name, "api", "db", "node")
	time.Sleep(pastQuietPeriod)
	if diff := cmp.Diff(pods, podIdentities(t, s.Name)); diff != "" {
		t.Fatalf("the upgrade changed pods or their workloads:\n%s", diff)
	}
	wantMountedSecretsToExist(s)
	for _, name := range []string{"api", "db", "node"} {
		s.AwaitStatus(name, "Ready", "1/0/0")
	}
	s.AwaitStatus("manual", "0/1/0")

	t.Log("New pods get the same files from the stored configs and schema, and an edit is still rolled out.")
	editRound(s, "edited", 3)
	kubectl(t, "delete", "pods", "--namespace", s.Name, "--selector", "app in ("+strings.Join(upgradeWorkloads, ",")+")")
	contents["manual"] = strings.Replace(contents["manual"], "round = 1", "round = 2", 1)
	newContents := injectedContents(s)
	// The previous release laid YAML and JSON out anew, and this one keeps the base's layout.
	s.Holds(newContents["db"], "    replicas: 3", "size: 64", `    "level": "debug"`, "os_compute_api:servers:create")
	contents["db"] = newContents["db"]
	if diff := cmp.Diff(contents, newContents); diff != "" {
		t.Errorf("new pods have other content:\n%s", diff)
	}

	t.Log("The Job reads its old record and the kept main.yaml, and updates a scheduler that has the old agent.")
	schedulers.install(t, "job.runOnChange=false")
	schedulers.run(t).want(t, 0)
	schedulers.wantCommands(t)
	if now := schedulers.identities(t); now != schedulerPods {
		t.Errorf("the schedulers were %s, and are %s", schedulerPods, now)
	}
	schedulers.restart(t, "zuul-scheduler-1")
	schedulers.wantLoaded(t)
	schedulers.commit("second")
	schedulers.run(t).want(t, 0)
	schedulers.wantLoaded(t)

	awaitConf(s, "[DEFAULT]\nround = 3\n", 1, "edited")
}

// installPreviousRelease replaces the shared release until the test ends.
func installPreviousRelease(t *testing.T) {
	t.Helper()
	image := inCheckout(previousRelease + "image.tar")
	if _, err := os.Stat(image); err != nil {
		t.Skip("needs the previous release, which make builds if the clone has its commit")
	}
	must.Do(t, nodeCluster(t.Context(), "load", image))
	restoreInlay(t)
	uninstall(t)
	release(t, "install", inCheckout(previousRelease+"charts/inlay"), "--wait",
		"--set", "image.tag=previous,webhook.shutdownDelaySeconds=1")
	must.Do(t, awaitRollout(t.Context()))
}

// startUpgradeWorkloads leaves one workload that Inlay has restarted, and one with an edit waiting
// under onChange: None.
func startUpgradeWorkloads(s kube.Space) {
	s.T.Helper()
	for _, path := range []string{
		previousRelease + "manifests/examples/nova/configschema.yaml",
		"test/e2e/testdata/upgrade.yaml",
	} {
		manifests, err := os.ReadFile(inCheckout(path))
		s.Must(err)
		s.Put(strings.ReplaceAll(string(manifests), "nova-example", "nova-upgrade"))
	}
	s.Put(workload("Deployment", "manual", "") + workload("Deployment", "edited", ""))
	awaitConf(s, "[DEFAULT]\nround = 1\n", 1, "manual", "edited")
	editRound(s, "manual", 2)
	editRound(s, "edited", 2)
	awaitConf(s, "[DEFAULT]\nround = 2\n", 1, "edited")
	for _, name := range []string{"api", "db", "node", "edited"} {
		s.AwaitStatus(name, "Ready Applied 1/0/0")
	}
	s.AwaitStatus("manual", "0/1/0")
}

func editRound(s kube.Space, config string, round int) {
	s.T.Helper()
	patch := fmt.Sprintf(`{"spec": {"conf": {"app": {"default": {"round": %d}}}}}`, round)
	_, err := s.Kubectl(s.T.Context(), "patch", "podconfig", config, "--namespace", s.Name, "--type", "merge",
		"--patch", patch)
	s.Must(err)
}

// podIdentities changes if a pod is replaced, a container restarts, or a workload's spec is edited.
func podIdentities(t *testing.T, namespace string) []string {
	t.Helper()
	const columns = "custom-columns=:.metadata.name,:.metadata.uid,:.metadata.generation," +
		":.status.containerStatuses[*].restartCount"
	var lines []string
	kube.Eventually(t, func() error {
		out := kubectl(t, "get", "pods,deployments,statefulsets,daemonsets", "--namespace", namespace, "--no-headers",
			"--output", columns)
		lines = strings.Split(strings.TrimSpace(out), "\n")
		if want := 2 * (len(upgradeWorkloads) + 1); len(lines) != want {
			return fmt.Errorf("want %d pods and workloads, got:\n%s", want, out)
		}
		return nil
	})
	return lines
}

// injectedContents returns, by workload, what its pod sees of the injected files, variables and mounts.
func injectedContents(s kube.Space) map[string]string {
	t := s.T.(*testing.T)
	t.Helper()
	const script = `for file in /etc/app.conf /etc/app/* /etc/ssl/corp/*; do
		if [ -f $file ]; then stat -Lc "%n %u %a" $file; cat $file; fi
	done; env | grep -e ^MODE= -e ^PASSWORD= | sort`
	contents := map[string]string{}
	for _, name := range upgradeWorkloads {
		contents[name] = execIn(t, &awaitPods(t, s.Name, "app="+name, 1)[0], "main", "sh", "-c", script)
	}
	return contents
}

// awaitCounted waits until the leader has found a current pod for each config. Status cannot show that,
// because the previous release may have written it.
func awaitCounted(t *testing.T, namespace string, configs ...string) {
	t.Helper()
	replicas := awaitReplicas(t)
	for _, config := range configs {
		labels := []string{`namespace="` + namespace + `"`, `config="` + config + `"`, `state="current"`}
		kube.Eventually(t, func() error {
			for _, replica := range replicas {
				current, _ := kube.Metric(t.Context(), metricsURL(&replica), "inlay_pods", labels...)
				if current == 1 {
					return nil
				}
			}
			return fmt.Errorf("no replica counts a current pod for PodConfig %s", config)
		})
	}
}

// wantMountedSecretsToExist checks that no revision was deleted under a running pod.
func wantMountedSecretsToExist(s kube.Space) {
	s.T.Helper()
	var pods corev1.PodList
	s.Must(s.Client.List(s.T.Context(), &pods, client.InNamespace(s.Name)))
	for _, pod := range pods.Items {
		for _, volume := range pod.Spec.Volumes {
			if volume.Secret != nil {
				s.Must(s.Get(volume.Secret.SecretName, &corev1.Secret{}))
			}
			if volume.Projected == nil {
				continue
			}
			for _, source := range volume.Projected.Sources {
				if source.Secret != nil {
					s.Must(s.Get(source.Secret.Name, &corev1.Secret{}))
				}
			}
		}
	}
}
